"""MCP connection errors."""

from ...errors import ToolError


class McpServerError(ToolError):
    """An MCP server could not be started or reached, did not respond, or disconnected."""


def get_error_message(error: BaseException) -> str:
    """Return the message of `error`, unwrapping the SDK's nested exception groups."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or type(error).__name__).rstrip(".")
