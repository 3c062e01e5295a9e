"""The service with few file descriptors, and with a full disk."""

import json
import resource
import shutil
import socket
from contextlib import ExitStack
from functools import partial

import httpx

from hsystem.service import limits

BRIEF = {"text": "GCS 7"}


def test_silent_connections_make_room_and_are_timed_out(serving):
    few = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, 256))
    with serving(before=few) as server, ExitStack() as stack:
        address, openings = ("127.0.0.1", httpx.URL(server.url).port), [b"", b"GET /health HTTP/1.1\r\nHo"]
        silent = [stack.enter_context(socket.create_connection(address)) for _ in range(260)]
        for number, connection in enumerate(silent):
            connection.sendall(openings[number % 2])
        assert server.client.get("/health").status_code == 200
        assert server.client.post("/v1/plan", json=BRIEF).status_code == 200
        for connection in silent:
            connection.settimeout(6 * limits.SILENT_SECONDS)
            assert connection.recv(1) == b""
        assert server.client.get("/health").status_code == 200
    assert server.log.read_text() == ""


def test_the_audit_log_of_the_release_goes_on_with_the_same_fields(serving, root, tmp_path):
    log = shutil.copyfile(root / "tests/data/released/audit.jsonl", tmp_path / "audit.jsonl")
    with serving("--audit-log", log) as server:
        assert server.client.post("/v1/plan", json=BRIEF).status_code == 200
    then, now = map(json.loads, log.read_text().splitlines())
    assert then.keys() <= now.keys() and then["audit_version"] == now["audit_version"]


def test_a_full_disk_costs_the_audit_log_one_record(serving, tmp_path):
    """A limit on the size of files stands in for the disk."""
    (log := tmp_path / "audit.jsonl").write_text('{"audit_version": 1, "time": "20')
    with serving("--audit-log", log) as server:
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        assert server.client.post("/v1/plan", json=BRIEF).status_code == 200
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (log.stat().st_size + 40, unlimited[1]))
        assert server.client.post("/v1/plan", json=BRIEF).status_code == 200
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert server.client.post("/v1/extract", json=BRIEF).status_code == 200
    _, *lines = log.read_text().splitlines()
    assert [json.loads(line)["route"] for line in lines] == ["/v1/plan", "/v1/extract"]
    assert "audit log could not be written" in server.log.read_text()
