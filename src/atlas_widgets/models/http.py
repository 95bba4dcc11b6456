"""The HTTP client that both SDKs use."""

from collections.abc import Awaitable, Callable
from typing import Any

import httpx2

from ..utils.http_client import create_http_client
from .errors import ConnectError, ConnectionLostError

CONNECT_TIMEOUT_SECONDS = 4.0


def create_client(*on_response: Callable[[httpx2.Response], Awaitable[None]]) -> httpx2.AsyncClient:
    hooks: dict[str, list[Any]] = {"request": [_set_connect_timeout], "response": list(on_response)}
    return create_http_client(event_hooks=hooks)


def to_connection_error(error: BaseException) -> Exception:
    if isinstance(error, httpx2.ConnectTimeout):
        return ConnectError(f"no answer in {CONNECT_TIMEOUT_SECONDS:g} s", is_timeout=True)
    detail = str(error) or type(error).__name__
    return (
        ConnectError(detail, is_timeout=False)
        if isinstance(error, httpx2.ConnectError)
        else ConnectionLostError(detail)
    )


async def _set_connect_timeout(request: httpx2.Request) -> None:
    # Set per request, since the SDKs override the client's timeouts. The runtime applies stream timeouts.
    request.extensions["timeout"] = httpx2.Timeout(None, connect=CONNECT_TIMEOUT_SECONDS).as_dict()
