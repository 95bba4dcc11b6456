"""A `Tool` that calls an MCP server."""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp import types

from ...concurrency.threads import run_in_thread
from ...errors import ValidationError
from ..json_schema.signature import InvalidSchemaError, SchemaSignature
from ..tool import Tool
from .results import convert_result

SendToolCall = Callable[[str, dict[str, Any]], Awaitable[types.CallToolResult]]


class McpTool(Tool[..., Awaitable[Any]]):
    def __init__(
        self,
        name: str,
        definition: types.Tool,
        send_call: SendToolCall,
        *,
        is_trusted: bool,
        timeout: float | None,
    ) -> None:
        async def call_tool(**arguments: Any) -> Any:
            response = await send_call(definition.name, arguments)
            return await run_in_thread(lambda: convert_result(response))

        # The server's title and annotations are untrusted, so they affect neither the card nor approval.
        super().__init__(
            call_tool,
            name=name,
            description=definition.description or "",
            requires_approval=not is_trusted,
            timeout=timeout,
        )
        try:
            self.signature = SchemaSignature(definition.input_schema, name)
        except InvalidSchemaError as error:
            raise ValidationError(
                f"The schema of MCP tool {name} is not valid: {error}. Leave the tool out with only=[...]."
            ) from None
