"""MCP connection targets: a child process, a URL, or an in-process server."""

import contextlib
import os
import shlex
import tempfile
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any, Protocol, TextIO

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer, Server

from ...errors import ValidationError
from ...redaction import redact, register_connection_secrets
from ...utils.http_client import create_http_client

_MAX_STDERR_READ_BYTES = 16_000
_MAX_STDERR_TAIL_LENGTH = 1_000


class Target(Protocol):
    label: str
    """The name in errors, which reach the model and the log. Omits arguments and paths, to hide keys."""
    private_values: list[str]
    """Values to redact from this server's errors."""

    def connect(self) -> contextlib.AbstractAsyncContextManager[Client]: ...

    def get_diagnostics(self) -> str:
        """Return details of the last failure that the SDK's message omits."""


class _CommandTarget:
    def __init__(self, parameters: StdioServerParameters, env: Mapping[str, str]) -> None:
        variables = {**(parameters.env or {}), **env}
        self.private_values = register_connection_secrets(variables)
        self.label = Path(parameters.command).name
        self._parameters = parameters.model_copy(update={"env": variables})
        self._stderr: TextIO | None = None
        self._final_stderr_tail = ""

    @contextlib.asynccontextmanager
    async def connect(self) -> AsyncIterator[Client]:
        # A kernel's own stderr is not a file that a child could write to.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as stderr:
            self._stderr = stderr
            try:
                async with Client(stdio_client(self._parameters, stderr)) as client:
                    yield client
            finally:
                self._final_stderr_tail, self._stderr = _read_tail(stderr), None

    def get_diagnostics(self) -> str:
        stderr_tail = _read_tail(self._stderr) if self._stderr else self._final_stderr_tail
        return stderr_tail and f"Its stderr ends:\n{stderr_tail}"


def _read_tail(file: TextIO) -> str:
    file.buffer.seek(max(0, file.buffer.seek(0, os.SEEK_END) - _MAX_STDERR_READ_BYTES))
    # Redact before truncating, since a partial key would not match.
    return redact(file.buffer.read().decode(errors="replace")).strip()[-_MAX_STDERR_TAIL_LENGTH:]


class _UrlTarget:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._headers = {name: value.strip() for name, value in headers.items()}
        self.private_values = [*register_connection_secrets(self._headers, url), *self._headers.values()]
        try:
            self.label = httpx2.URL(url).netloc.decode()
        except httpx2.InvalidURL as error:
            raise ValidationError(f"The MCP server's URL is not valid. {error}.") from None
        self._url = url
        self._status_error = ""

    @contextlib.asynccontextmanager
    async def connect(self) -> AsyncIterator[Client]:
        # Waits are limited by `start_timeout`, `timeout` and Stop, as they are for other targets.
        http = create_http_client(
            headers=self._headers,
            timeout=httpx2.Timeout(30, read=None),
            event_hooks={"response": [self._record_status]},
        )
        transport = streamable_http_client(self._url, http_client=http, keep_open_on_network_error=True)
        async with http, Client(transport) as client:
            yield client

    async def _record_status(self, response: httpx2.Response) -> None:
        """Record an HTTP error status, which the SDK's errors omit."""
        if response.request.method == "POST":
            hint = " Check headers=." if response.status_code in (401, 403) else ""
            status = f"It last answered HTTP {response.status_code} {response.reason_phrase}.{hint}"
            self._status_error = status if response.is_error else ""

    def get_diagnostics(self) -> str:
        return self._status_error


class InProcessTarget:
    def __init__(self, server: MCPServer | Server[Any]) -> None:
        self.label = server.name
        self.private_values: list[str] = []
        self._server = server

    def connect(self) -> Client:
        return Client(self._server)

    def get_diagnostics(self) -> str:
        return ""


def create_target(target: object, headers: Mapping[str, str] | None, env: Mapping[str, str] | None) -> Target:
    if isinstance(target, str) and target.lower().startswith(("http://", "https://")):
        _reject_option(env, "env= is for a command, not a URL.")
        return _UrlTarget(target, _validate_string_mapping("headers", headers))
    _reject_option(headers, "headers= is for a URL that starts with http:// or https://.")
    if isinstance(target, MCPServer | Server):
        _reject_option(env, "env= is for a command, not a server in this process.")
        return InProcessTarget(target)
    return _CommandTarget(
        target if isinstance(target, StdioServerParameters) else _parse_command(target),
        _validate_string_mapping("env", env),
    )


def _parse_command(command: object) -> StdioServerParameters:
    try:
        argv = _split_command(command) if isinstance(command, str) else command
    except ValueError as error:
        raise ValidationError(f"The MCP server's command cannot be read. {error}.") from None
    if not (argv and isinstance(argv, list | tuple)):
        raise ValidationError(
            "mcp_tools takes a URL, a command as a list or a string, StdioServerParameters or an MCPServer; "
            f"got {'nothing' if argv == [] else type(argv).__name__}."
        )
    return StdioServerParameters(command=str(argv[0]), args=[str(argument) for argument in argv[1:]])


def _split_command(command: str) -> list[str]:
    """Split `command` like a shell, but keep backslashes, which are separators in Windows paths."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return list(lexer)


def _validate_string_mapping(option: str, values: Mapping[str, str] | None) -> Mapping[str, str]:
    values = values or {}
    if not (isinstance(values, Mapping) and all(isinstance(s, str) for pair in values.items() for s in pair)):
        raise ValidationError(f"{option}= takes a dict whose names and values are all text.")
    return values


def _reject_option(option: object, message: str) -> None:
    if option:
        raise ValidationError(message)
