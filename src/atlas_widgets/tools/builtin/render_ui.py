"""Tool results that are generated UI."""

import secrets
import sys
from typing import Any

from ..tool import tool
lazy from ... import ui
lazy from ...ui.components.surface import messages_for
lazy from ...ui.describe import describe_catalog


class ModelGeneratedMessages(list[dict[str, Any]]):
    """A2UI messages that the model generated, which need not be sent back to it."""


def is_surface(result: object) -> bool:
    if isinstance(result, list):
        return bool(result) and isinstance(result[0], dict) and "createSurface" in result[0]
    # No tree can exist before `ui` is imported, and importing it is slow.
    if "atlas_widgets.ui" not in sys.modules:
        return False
    return isinstance(result, ui.Component | ui.Surface)


def _describe_render_ui() -> str:
    return (
        "Show the user a card that you compose from the catalog below, such as a form, table or chart. "
        "Use it when structure helps more than prose. If the card has a button, end your turn after showing "
        "it; a click comes back to you as the next message, with the action's context. A button here "
        "approves nothing. If the card is refused, correct what the error names and call again.\n\n"
        + describe_catalog()
    )


@tool(description=_describe_render_ui, title="Composed by the agent", icon="sparkles")
def render_ui(components: list[dict[str, Any]], data: dict[str, Any] | None = None) -> ModelGeneratedMessages:
    """A ready-made tool with which the model composes its own cards."""
    return ModelGeneratedMessages(messages_for(f"ui-{secrets.token_hex(4)}", components, data))
