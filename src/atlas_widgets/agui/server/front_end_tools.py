"""Tools that the front end runs. Each call waits at the approval gate until the client sends its result."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ag_ui import core

from ...errors import ToolError, ValidationError
from ...runtime.agent import HANDOFF_TOOL
from ...runtime.interrupt import Interrupt
from ...tools.context import ToolContext
from ...tools.json_schema.normalize import normalize_schema
from ...tools.results.summary import format_result
from ...tools.signature import Arguments, Signature
from ...tools.tool import AnyTool, Tool
from .messages import get_message_text

MAX_TOOL_COUNT = 128


class _UnvalidatedSignature(Signature):
    """The front end validates the arguments: a client's regular expressions must not run on the server."""

    def __init__(self, declaration: core.Tool) -> None:
        self.context_name = None
        try:
            self.schema = normalize_schema({"type": "object"} | (declaration.parameters or {}))
        except AttributeError, TypeError, ValueError:
            raise ValidationError(
                f"The parameters of {declaration.name} are not a JSON Schema object."
            ) from None

    def validate(self, given: Mapping[str, Any]) -> Arguments:
        return Arguments(dict(given), dict(given))

    def call(self, function: Callable[..., Any], arguments: Arguments, context: ToolContext) -> Any:
        return function(context.call_id)


class FrontEndTools:
    def __init__(self) -> None:
        self.tools_by_name: dict[str, AnyTool] = {}
        self._results: dict[str, core.ToolMessage] = {}

    def set_tools(self, declarations: Sequence[core.Tool]) -> None:
        if len(declarations) > MAX_TOOL_COUNT:
            raise ValidationError(f"A run takes up to {MAX_TOOL_COUNT} tools; got {len(declarations):,}.")
        self.tools_by_name = {
            declaration.name: self._create_tool(declaration)
            for declaration in declarations
            if declaration.name != HANDOFF_TOOL
        }

    def submit_result(self, interrupt: Interrupt, result: core.ToolMessage) -> None:
        self._results[interrupt.id] = result
        interrupt.approve()

    def _create_tool(self, declaration: core.Tool) -> AnyTool:
        description = declaration.description or declaration.name
        tool = Tool(self._pop_result, name=declaration.name, description=description, requires_approval=True)
        tool.signature = _UnvalidatedSignature(declaration)
        return tool

    def _pop_result(self, call_id: str) -> str:
        result = self._results.pop(call_id)
        if result.error:
            raise ToolError(f"{result.error} {get_message_text(result)}".strip())
        return format_result(get_message_text(result))


def is_for_front_end(interrupt: Interrupt) -> bool:
    return interrupt.proposal is not None and isinstance(interrupt.proposal.signature, _UnvalidatedSignature)
