"""What is kept of a request: counts for Prometheus and, if asked for, a line in the audit log."""

import json
import logging
import os
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from fastapi import Request
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from hsystem.core.errors import InputError
from hsystem.service.access import is_public
from hsystem.service.backend import Backend

_AUDIT_OPENING = b'{"audit_version": 1'
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_log = logging.getLogger(__name__)


class RequestLog:
    def __init__(self, backend: Backend, audit: Path | None) -> None:
        self.registry, self._audit = CollectorRegistry(), audit
        ProcessCollector(registry=self.registry)
        self._requests = Counter("hsystem_requests", "Requests", ["method", "route", "status"], registry=self.registry)
        self._seconds = Histogram("hsystem_request_seconds", "Time to answer", ["route"], registry=self.registry)
        Gauge("hsystem_workers", "Live workers", registry=self.registry).set_function(lambda: backend.workers.alive)
        queued = Gauge("hsystem_queued", "Requests running or waiting", ["queue"], registry=self.registry)
        for queue in backend.plans, backend.batches, backend.queries:
            queued.labels(queue.name).set_function(partial(getattr, queue, "taken"))
        if audit:
            _check_log(audit)

    def add(self, request: Request, status: int, seconds: float) -> None:
        """The route's pattern stands for the URL, which is the client's text."""
        route = getattr(request.scope.get("route"), "path", "other")
        method = request.method if request.method in _METHODS else "other"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        if self._audit and not (is_public(request.scope["path"]) or route == "/metrics"):
            line = {
                "audit_version": 1,
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "caller": getattr(request.state, "caller", None),
                "address": request.client and request.client.host,
                "method": method,
                "route": route,
                "status": status,
            }
            try:
                _append(self._audit, json.dumps(line | getattr(request.state, "audit", {})) + "\n")
            except OSError as error:  # A full disk must not keep a plan from the doctor.
                _log.error("the audit log could not be written: %s", error.strerror)


def _check_log(path: Path) -> None:
    last = b""
    if path.is_file():
        with path.open("rb") as file:
            if not _AUDIT_OPENING.startswith(file.read(len(_AUDIT_OPENING))):
                raise InputError(f"{path} exists and is not an audit log: name another file")
            file.seek(max(path.stat().st_size - 1, 0))
            last = file.read(1)
    _append(path, "" if last in (b"", b"\n") else "\n")  # A crash may have left half a line.


def _append(path: Path, line: str) -> None:
    """Opened for each line, so that the log can be rotated. Half a line is taken back, or it would spoil the next."""
    with open(path, "ab", buffering=0, opener=partial(os.open, mode=0o600)) as file:
        data, written = line.encode(), 0
        try:
            while written < len(data):
                written += file.write(data[written:])
        except OSError:
            if written:
                file.truncate(file.tell() - written)
            raise
