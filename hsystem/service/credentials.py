"""Who is asking: the holder of a token, or a CDS Hooks client with a signed JWT."""

import hashlib
import heapq
import json
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import jwt
from starlette.exceptions import HTTPException

from hsystem.core.decoding import decode
from hsystem.core.errors import InputError

_SHORTEST_TOKEN = 16
_ALGORITHMS = [f"{family}{bits}" for family in ("ES", "RS", "PS") for bits in (256, 384, 512)]
_CLOCK_SKEW, _LONGEST_LIFE = 60, 3600  # Seconds. The second bounds how long a `jti` is remembered.


def _unauthorised(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})


class Credentials:
    def __init__(self, tokens: Mapping[str, str], issuers: Mapping[str, Mapping[str, jwt.PyJWK]]) -> None:
        """`tokens` gives each token's holder, and `issuers` their public keys by `kid`."""
        if any(len(token) < _SHORTEST_TOKEN or not token.isascii() for token in tokens):
            raise InputError(f"a token needs {_SHORTEST_TOKEN} or more ASCII characters: try `openssl rand -hex 32`")
        # Looking up a digest takes a time that says nothing of the token.
        self._holders = {_digest(token): holder for token, holder in tokens.items()}
        self._issuers = issuers
        self._used: set[tuple[str, str]] = set()
        self._expiries: list[tuple[float, tuple[str, str]]] = []

    def __bool__(self) -> bool:
        return bool(self._holders or self._issuers)

    def caller(self, authorization: str, urls: Sequence[str]) -> str:
        """The caller's name, or else 401. A JWT's audience must be one of `urls`."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorised("send the header Authorization: Bearer, with a token")
        if holder := self._holders.get(_digest(token.strip())):
            return holder
        try:
            return self._signer(token.strip(), urls)
        except (jwt.DecodeError, TypeError, ValueError, RecursionError):
            raise _unauthorised("the token is not valid") from None
        except jwt.PyJWTError as error:
            raise _unauthorised(f"the JWT is refused ({type(error).__name__})") from None

    def _signer(self, token: str, urls: Sequence[str]) -> str:
        """Only configured keys count: a `jku` is never fetched."""
        unchecked = jwt.decode_complete(token, options={"verify_signature": False})
        issuer, header = unchecked["payload"].get("iss"), unchecked["header"]
        key = self._issuers.get(issuer, {}).get(header.get("kid"))
        if key is None or header.get("typ") != "JWT":
            raise _unauthorised("the JWT needs typ JWT, and an iss and kid that the server was given")
        required = ["iss", "aud", "exp", "iat", "jti"]
        claims = jwt.decode(token, key.key, _ALGORITHMS, {"require": required}, audience=urls, leeway=_CLOCK_SKEW)
        self._use_once((issuer, claims["jti"]), float(claims["exp"]))
        return f"{issuer} {claims['sub']}" if "sub" in claims else str(issuer)

    def _use_once(self, nonce: tuple[str, str], expiry: float) -> None:
        now = time.time()
        if expiry > now + _LONGEST_LIFE + _CLOCK_SKEW:
            raise _unauthorised("the JWT must expire within an hour")
        while self._expiries and self._expiries[0][0] < now - _CLOCK_SKEW:
            self._used.discard(heapq.heappop(self._expiries)[1])
        if nonce in self._used:
            raise _unauthorised("the JWT was used before: each call needs a new jti")
        self._used.add(nonce)
        heapq.heappush(self._expiries, (expiry, nonce))


def read_credentials(token_file: Path | None, jwt_keys: Sequence[str]) -> Credentials:
    """Each of `jwt_keys` is ISSUER=FILE."""
    tokens, issuers = _read_tokens(token_file) if token_file else {}, dict[str, dict[str, jwt.PyJWK]]()
    if "HSYSTEM_TOKEN" in os.environ:  # Not an option, which other users of the machine could read.
        tokens[os.environ["HSYSTEM_TOKEN"].strip()] = "HSYSTEM_TOKEN"
    for issuer, _, file in (pair.rpartition("=") for pair in jwt_keys):
        if not issuer:
            raise InputError("--jwt-keys takes ISSUER=FILE, as in --jwt-keys https://ehr.example.org=jwks.json")
        issuers.setdefault(issuer, {}).update(_read_keys(Path(file)))  # While keys are changed, it has two sets.
    return Credentials(tokens, issuers)


def _read_tokens(path: Path) -> dict[str, str]:
    """A line is a token, or a holder's name and then the token."""
    tokens = {}
    for number, line in enumerate(decode(path.read_bytes(), str(path)).splitlines(), 1):
        if (words := line.split()) and not words[0].startswith("#"):
            tokens[words[-1]] = " ".join(words[:-1]) or f"token on line {number}"
    if not tokens:
        raise InputError(f"{path} holds no token")
    return tokens


def _read_keys(path: Path) -> dict[str, jwt.PyJWK]:
    try:
        listed = json.loads(decode(path.read_bytes(), str(path)))["keys"]
        keys = {key["kid"]: jwt.PyJWK(key) for key in listed if key["kty"] in ("EC", "RSA") and "d" not in key}
    except (ValueError, KeyError, TypeError, jwt.PyJWTError):
        keys = {}
    if not keys:
        raise InputError(f"{path} must be a JWK Set of public EC or RSA keys, each with a kid")
    return keys


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
