"""Access control: checks of the Host and Origin headers and of the bearer token."""

import re
import secrets
from collections.abc import Collection
from typing import Literal
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...errors import ValidationError
from ...redaction import register_secret
from ...utils.loopback import LOOPBACK_NAMES

_TOKEN = re.compile(r"[!-~]+")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/*\s]+")
_HOST = re.compile(r"[\w.-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*|\*")


class RequestGuard:
    def __init__(
        self, token: str | Literal[False] | None, hosts: Collection[str], origins: Collection[str]
    ) -> None:
        self.token = _resolve_token(token)
        self.origins = _validate_allowlist("allowed_origins", origins, _ORIGIN, "http://localhost:3000")
        self._hosts = {
            *LOOPBACK_NAMES,
            *_validate_allowlist("allowed_hosts", hosts, _HOST, "agent.example.com"),
        }

    def check_source(self, request: Request) -> None:
        """Check Host and Origin, since a web page can reach loopback directly or by DNS rebinding."""
        host = request.headers.get("host", "").lower()
        if "*" not in self._hosts and _parse_hostname(host) not in self._hosts:
            raise HTTPException(400, "This Host is not allowed. Add it to allowed_hosts (--allow-host).")
        origin = request.headers.get("origin", "").lower()
        if origin and origin not in self.origins and origin.partition("://")[2] != host:
            raise HTTPException(
                403, "This Origin is not allowed. Add it to allowed_origins (--allow-origin)."
            )

    def check_token(self, request: Request) -> None:
        scheme, _, client_token = request.headers.get("authorization", "").partition(" ")
        if self.token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(client_token.encode(), self.token.encode())
        ):
            message = "The token is missing or wrong. Send the header `Authorization: Bearer <token>`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _parse_hostname(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _resolve_token(token: str | Literal[False] | None) -> str | None:
    if token is False:
        return None
    token = secrets.token_urlsafe(32) if token is None else token
    if not isinstance(token, str) or not _TOKEN.fullmatch(token):
        raise ValidationError("A token is printable ASCII with no spaces. Leave it out to have one made.")
    register_secret(token)
    return token


def _validate_allowlist(
    option: str, values: Collection[str], pattern: re.Pattern[str], example: str
) -> list[str]:
    if isinstance(values, str):
        raise ValidationError(f'{option} takes a list, as in {option}=["{example}"].')
    normalized = [str(value).lower().removesuffix("/") for value in values]
    for value in normalized:
        if not pattern.fullmatch(value):
            raise ValidationError(f"{value!r:.80} cannot be in {option}. Write it like {example}.")
    return normalized
