"""Which hosts, origins and callers are answered."""

import socket
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from fastapi import Request
from starlette.exceptions import HTTPException

from hsystem.core.errors import InputError
from hsystem.service.credentials import Credentials

# These hold nothing but the program, and a browser cannot send a token when it opens them.
_PUBLIC = {"/", "/health", "/docs", "/openapi.json", "/favicon.ico"}
_PUBLIC_FOLDERS = ("/static/", "/docs/")


@dataclass(frozen=True)
class Access:
    address: str = "127.0.0.1"
    hosts: tuple[str, ...] = ()  # Further names for this server.
    origins: tuple[str, ...] = ()  # Of other sites whose pages may call it.
    credentials: Credentials = field(default_factory=lambda: Credentials({}, {}))

    def __post_init__(self) -> None:
        if not self.is_local and not self.credentials:
            raise InputError(
                "other machines could reach this address: set HSYSTEM_TOKEN, or give --token-file or --jwt-keys"
            )
        for origin in self.origins:
            scheme, _, host = origin.partition("://")
            if scheme not in ("http", "https") or not host or set(host) & set("/*"):
                raise InputError("--cors takes one origin, as in --cors https://ehr.example.org")
        if any(_hostname(host) != host for host in self.hosts):
            raise InputError("--allow-host takes a name alone, as in --allow-host cds.example.org")

    @property
    def is_local(self) -> bool:
        return is_loopback(self.address)

    def check_host(self, request: Request) -> None:
        """Another site's page can point a name of its own at this server, or post a form to it."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name = _hostname(host)
        reached = not self.is_local and (_address(name) or name in (self.address.lower(), socket.gethostname().lower()))
        if not (is_loopback(name) or name in self.hosts or reached):
            raise HTTPException(400, "the Host header is not this server's name: add it with --allow-host")
        if origin is not None and origin not in self.origins:
            site = origin.partition("://")[2]
            if site != host and _hostname(site) not in self.hosts:
                raise HTTPException(403, "pages of that origin may not call this server: add it with --cors")

    def caller(self, request: Request) -> str | None:
        path = request.scope["path"]
        if not self.credentials or (request.method in ("GET", "HEAD") and is_public(path)):
            return None
        # Behind a proxy that ends TLS, the URL that was called has the other scheme.
        urls = [f"{scheme}://{request.headers['host']}{path}" for scheme in ("https", "http")]
        return self.credentials.caller(request.headers.get("authorization", ""), urls)


def is_public(path: str) -> bool:
    return path in _PUBLIC or path.startswith(_PUBLIC_FOLDERS)


def _hostname(host: str) -> str:
    with suppress(ValueError):
        if (parts := urlsplit(f"//{host}")).netloc == host and "@" not in host:
            return parts.hostname or ""
    return ""


def _address(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None


def is_loopback(name: str) -> bool:
    return name == "localhost" or bool((address := _address(name)) and address.is_loopback)
