"""A tool's approval options."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Approval:
    """The long form of `@tool(requires_approval=...)`.

    `when` and `preview` take any of the tool's parameters by name, or one dict of all the arguments.
    """

    when: Callable[..., Any] | None = None
    """Require approval only if this returns true. By default every call requires it."""
    preview: Callable[..., Any] | None = None
    """Returns a `ui` tree that previews the call. Raising `ToolError` rejects the call."""
    labels: tuple[str, str] = ("Approve", "Reject")
    show_arguments: bool = True
    """If false, the arguments are collapsed. Use it only if `preview` shows every relevant value."""
    one_at_a_time: bool = False
    """If a round has several calls, request approval only for the first."""
    editor: Literal["tool"] | None = None
    """A built-in editor that replaces the card's default fields."""
