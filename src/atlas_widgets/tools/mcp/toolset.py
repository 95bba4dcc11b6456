"""`mcp_tools`, and the set of tools that it returns."""

import importlib.util
import os
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

lazy from mcp import StdioServerParameters, types
lazy from mcp.server import MCPServer, Server

from ...errors import AtlasError, ValidationError
from ..tool import AnyTool
from .naming import map_tool_names, validate_tool_names
lazy from .connection import Connection
lazy from .targets import create_target
lazy from .tool import McpTool


class McpTools:
    """A server's tools, for `Agent(tools=[...])`. Iterate over it for the tools themselves."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._tools: list[AnyTool] = []
        # Otherwise each re-run of a cell would leak a running server.
        weakref.finalize(self, connection.start_closing)

    def close(self) -> None:
        """Disconnect, and stop the server if it is a child process. Later calls get an error."""
        self._connection.close()

    def _create_tools(
        self,
        definitions: list[types.Tool],
        trusted: Iterable[str],
        only: Iterable[str] | None,
        prefix: str,
        timeout: float | None,
    ) -> None:
        definitions_by_name = {tool.name: tool for tool in definitions}
        trusted_names = validate_tool_names("trusted", trusted, definitions_by_name)
        selected_names = (
            definitions_by_name if only is None else validate_tool_names("only", only, definitions_by_name)
        )
        self._tools = [
            McpTool(
                name,
                definitions_by_name[server_name],
                self._send_call,
                is_trusted=server_name in trusted_names,
                timeout=timeout,
            )
            for name, server_name in map_tool_names(
                (server_name for server_name in definitions_by_name if server_name in selected_names), prefix
            ).items()
        ]

    async def _send_call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        """Each tool references this bound method, which keeps the connection open while any tool exists."""
        return await self._connection.call_tool(name, arguments)

    def __iter__(self) -> Iterator[AnyTool]:
        return iter(self._tools)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<McpTools {self._connection.label}: {', '.join(tool.name for tool in self)}>"


def mcp_tools(
    target: str | Sequence[str | os.PathLike[str]] | StdioServerParameters | MCPServer | Server[Any],
    *,
    trusted: Iterable[str] = (),
    only: Iterable[str] | None = None,
    prefix: str = "",
    headers: Mapping[str, str] | None = None,
    env: Mapping[str, str] | None = None,
    start_timeout: float = 30,
    timeout: float | None = None,
) -> McpTools:
    """Connect to an MCP server, and return its tools: `Agent(tools=[mcp_tools(target)])`.

    Args:
        target: A URL, a command as a list or a string, `StdioServerParameters`, or a server in this process.
        trusted: The tools that run without approval, by the server's names for them.
        only: The tools to offer, by the same names. By default all.
        prefix: Prepended to each name, to distinguish the tools of two servers.
        headers: HTTP headers for a URL. Their values are redacted from errors and the log.
        env: Variables for a command, which otherwise gets only basic ones such as `PATH` and `HOME`.
        start_timeout: Seconds for the server to start and list its tools.
        timeout: Seconds for the server to respond to a call. By default there is no limit.
    """
    if importlib.util.find_spec("mcp") is None:
        raise AtlasError(
            'mcp_tools needs the mcp package. Run `pip install ".[mcp]"` in your clone of Atlas, '
            "or `pip install mcp`."
        )
    if not (isinstance(start_timeout, int | float) and start_timeout > 0):
        raise ValidationError(f"start_timeout takes a number of seconds above 0; got {start_timeout!r:.60}.")
    if not isinstance(prefix, str):
        raise ValidationError(f"prefix must be text; got {prefix!r:.60}.")

    connection = Connection(create_target(target, headers, env))
    tools = McpTools(connection)
    try:
        tools._create_tools(connection.open(start_timeout), trusted, only, prefix, timeout)
    except BaseException:
        tools.close()
        raise
    return tools
