"""A connection to an MCP server. It runs on a background event loop and is usable from any thread."""

import asyncio
import atexit
import concurrent.futures
import contextlib
import contextvars
import functools
import math
import os
from typing import Any

import anyio
from mcp import Client, ConnectionClosedError, types

from ...concurrency.event_loop import get_core_loop, is_on_core_loop, start_event_loop
from ...concurrency.fork import register_fork_hooks
from ...redaction import redact
from ..context import ToolContext, current_tool_context
from .errors import McpServerError, get_error_message
from .targets import InProcessTarget, Target

MAX_PAGE_COUNT = 100
MAX_TOOL_COUNT = 1_000
# Longer than the SDK takes to close a child process's stdin, then terminate it, then kill it.
_SHUTDOWN_TIMEOUT_SECONDS = 10
_LOOP_STOP_DELAY_SECONDS = 1

_open_connections: dict[Connection, concurrent.futures.Future[None]] = {}


class Connection:
    def __init__(self, target: Target) -> None:
        self.label = target.label
        self._target = target
        # An in-process server's handlers are user code, which may block.
        self._has_own_loop = isinstance(target, InProcessTarget)
        self._loop = start_event_loop("atlas-mcp") if self._has_own_loop else get_core_loop()
        self._process_id = os.getpid()
        self._client: Client | None = None
        self._startup_scope: anyio.CancelScope | None = None
        self._closing = asyncio.Event()
        self._close_reason = "it has been closed"

    def open(self, start_timeout: float) -> list[types.Tool]:
        """Connect, and return the server's tools."""
        tools_future: concurrent.futures.Future[list[types.Tool]] = concurrent.futures.Future()
        # Use an empty context: the caller's would route later output to its cell.
        _open_connections[self] = client_future = contextvars.Context().run(
            asyncio.run_coroutine_threadsafe, self._run_client(tools_future, start_timeout), self._loop
        )
        client_future.add_done_callback(self._on_closed)
        return tools_future.result()

    def start_closing(self) -> None:
        """Schedule the close. Takes no lock, since the garbage collector may call this at any point."""
        if self in _open_connections:
            with contextlib.suppress(RuntimeError):  # its own loop has just closed
                self._loop.call_soon_threadsafe(self._signal_close)

    def _on_closed(self, _: object) -> None:
        del _open_connections[self]
        if self._has_own_loop:
            # Delay the stop, so that in-flight calls can report that the connection has closed.
            self._loop.call_soon_threadsafe(self._loop.call_later, _LOOP_STOP_DELAY_SECONDS, self._loop.stop)

    def close(self) -> None:
        _close_connections([self])

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Cancelling this cancels the request on the server."""
        if self._process_id != os.getpid():
            raise self._create_error(
                f"cannot run {name}", "it was connected before a fork. Call mcp_tools again"
            )
        if self._client is None or self._closing.is_set():
            raise self._create_error(f"cannot run {name}", f"{self._close_reason}. Call mcp_tools again")
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(self._send_call(name, arguments), self._loop)
        )

    async def _run_client(
        self, tools_future: concurrent.futures.Future[list[types.Tool]], start_timeout: float
    ) -> None:
        """Run the client until the connection closes. The SDK requires one task to enter and exit it."""
        cause = f"it did not answer in {start_timeout:g} s. Raise start_timeout= if it is just slow"
        try:
            # `asyncio.timeout` would also cancel the SDK's shutdown of the child process.
            with anyio.move_on_after(start_timeout) as self._startup_scope:
                async with self._target.connect() as client:
                    tools = await _list_tools(client)
                    self._startup_scope.deadline = math.inf
                    self._client = client
                    tools_future.set_result(tools)
                    await self._closing.wait()
        except Exception as error:
            cause = self._close_reason = get_error_message(error)
        finally:
            self._closing.set()
            if not tools_future.done():
                tools_future.set_exception(self._create_error("could not be connected", cause))

    def _signal_close(self) -> None:
        self._closing.set()
        if self._startup_scope and self._client is None:
            self._startup_scope.cancel()

    async def _send_call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        assert self._client
        progress_callback = functools.partial(_report_progress, current_tool_context.get())
        request = asyncio.create_task(
            self._client.call_tool(name, arguments, progress_callback=progress_callback)
        )
        closing = asyncio.create_task(self._closing.wait())
        try:
            await asyncio.wait([request, closing], return_when=asyncio.FIRST_COMPLETED)
        finally:
            request.cancel()
            closing.cancel()
        unfinished_message = f"did not finish {name}, which may or may not have done its work"
        if not request.done():
            raise self._create_error(unfinished_message, self._close_reason)
        try:
            return request.result()
        except ConnectionClosedError as error:
            raise self._create_error(
                unfinished_message, f"it has exited or is out of reach ({get_error_message(error)})"
            ) from None
        except Exception as error:
            raise self._create_error(f"failed on {name}", get_error_message(error)) from None

    def _create_error(self, summary: str, cause: str) -> McpServerError:
        details = redact(
            f"{cause}. {self._target.get_diagnostics()}", extra_secrets=self._target.private_values
        )
        return McpServerError(f"MCP server {self.label} {summary}: {details}".strip())


async def _report_progress(
    context: ToolContext | None, progress: float, total: float | None, message: str | None
) -> None:
    if context:
        context.progress(progress / total if total else None, message)


async def _list_tools(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(MAX_PAGE_COUNT):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if len(tools) > MAX_TOOL_COUNT:
            raise McpServerError(f"it lists over {MAX_TOOL_COUNT:,} tools")
        if (cursor := page.next_cursor) is None:
            return tools
    raise McpServerError(f"its list of tools had not ended after {MAX_PAGE_COUNT} pages")


def _close_connections(connections: list[Connection]) -> None:
    client_futures = [future for connection in connections if (future := _open_connections.get(connection))]
    for connection in connections:
        connection.start_closing()
    if not is_on_core_loop():  # waiting on the core loop would deadlock
        concurrent.futures.wait(client_futures, _SHUTDOWN_TIMEOUT_SECONDS)


register_fork_hooks(after_in_child=_open_connections.clear)  # the parent process owns the connections
atexit.register(lambda: _close_connections(list(_open_connections)))
