"""MCP server tools. The `mcp` package is an extra, so it is imported only on connection."""

from .errors import McpServerError
from .toolset import McpTools, mcp_tools

__all__ = ["McpServerError", "McpTools", "mcp_tools"]
