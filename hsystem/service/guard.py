"""Middleware: what every request must pass, and what every response carries."""

import asyncio
import logging
import time
from contextlib import ExitStack

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hsystem.service.access import Access, is_public
from hsystem.service.backend import QueueLimit
from hsystem.service.faults import describe
from hsystem.service.limits import BODY_BYTES, BODY_SECONDS, HELD_BYTES, LONG_BYTES
from hsystem.service.problems import problem
from hsystem.service.request_log import RequestLog

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp, access: Access, request_log: RequestLog) -> None:
        self._app, self._access, self._request_log = app, access, request_log
        self._held = QueueLimit("large requests", HELD_BYTES)
        # A preflight carries no token, and a refusal must be readable by the page that caused it.
        cors = CORSMiddleware(self._admit, access.origins, ["GET", "POST"], ["Authorization", "Content-Type"])
        self._next: ASGIApp = cors if access.origins else self._admit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started, answered = Request(scope), time.perf_counter(), False

        async def respond(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                MutableHeaders(scope=message).update(_HEADERS)
                self._request_log.add(request, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            self._access.check_host(request)
            await self._next(scope, receive, respond)
        except HTTPException as error:
            await problem(scope["path"], error)(scope, receive, respond)
        except ClientDisconnect:
            pass
        except Exception as error:
            _log.error("a request failed: %s", describe(error))
            if not answered:
                fault = HTTPException(500, "a fault in hsystem: see its log")
                await problem(scope["path"], fault)(scope, receive, respond)
        return None

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        with ExitStack() as held:
            try:
                request.state.caller = self._access.caller(request)
                unread = [{"type": "http.request", "body": await self._body(request, held)}]
            except HTTPException as error:
                return await problem(scope["path"], error)(scope, receive, send)
            if not is_public(scope["path"]):  # FHIR clients end the base with a slash.
                scope["path"] = scope["path"].removesuffix("/")

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            return await self._app(scope, replay, send)

    async def _body(self, request: Request, held: ExitStack) -> bytes:
        too_large = HTTPException(413, f"the body is too large: the limit is {BODY_BYTES:,} bytes")
        if int(request.headers.get("content-length", 0)) > BODY_BYTES:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > BODY_BYTES:
                        raise too_large
                    if len(body) > LONG_BYTES:  # Large bodies never crowd out an ordinary note.
                        held.enter_context(self._held.hold(len(chunk)))
        except TimeoutError:
            raise HTTPException(408, f"the body did not arrive within {BODY_SECONDS} seconds") from None
        return bytes(body)
