"""Substitutes values into a parsed template. The result is not parsed again, so values stay data."""

from collections.abc import Mapping
from typing import Any

from ...errors import ToolError
from ...utils.json_codec import dump_json
from .syntax import PLACEHOLDER

MAX_INSERTED_LENGTH = 10_000


def render_template(template: Any, values: Mapping[str, Any]) -> Any:
    return _TemplateRenderer(values).render_node(template)


class _TemplateRenderer:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._remaining_length = MAX_INSERTED_LENGTH

    def render_node(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.render_node(item) for item in node]
        if isinstance(node, dict):
            fields = {self._render_string(name): self.render_node(item) for name, item in node.items()}
            if len(fields) < len(node):
                raise ToolError("With these values, two fields of the result would have the same name.")
            return fields
        if not isinstance(node, str):
            return node
        full_match = PLACEHOLDER.fullmatch(node)
        return self._consume_value(full_match[1]) if full_match else self._render_string(node)

    def _render_string(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda match: _format_value(self._consume_value(match[1])), text)

    def _consume_value(self, name: str) -> Any:
        value = self._values[name.strip()]
        self._remaining_length -= len(_format_value(value))
        if self._remaining_length < 0:
            raise ToolError(
                f"These values would add more than {MAX_INSERTED_LENGTH:,} characters to the template. "
                "Use shorter ones."
            )
        return value


def _format_value(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else dump_json(value)
