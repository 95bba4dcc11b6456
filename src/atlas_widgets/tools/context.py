"""The context that a tool receives from the calling conversation."""

import contextvars
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..events.records import Message


@dataclass(frozen=True)
class ToolContext:
    """A tool gets this through a parameter annotated `ToolContext`. The model never sees that parameter."""

    state: dict[str, Any]
    """The conversation's shared state. Changes are published when the tool returns."""
    patch_state: Callable[[Sequence[dict[str, Any]]], None]
    """Applies a JSON Patch atomically and publishes it immediately."""
    call_id: str
    agent: str
    history: Sequence[Message] = field(repr=False)
    """The prompts and replies so far, as sent to the model."""
    stopped: threading.Event = field(default_factory=threading.Event)
    """Set by Stop or a timeout. A thread cannot be killed, so a long sync tool should check it."""
    approved: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The approved arguments; empty if no approval was requested."""
    on_progress: Callable[[float | None, str | None], None] = field(default=lambda *_: None, repr=False)

    def progress(self, fraction: float | None = None, message: str | None = None) -> None:
        """Update the progress bar; `fraction` is 0 to 1. Omitted values are unchanged. Safe to call often."""
        clamped_fraction = (
            None if fraction is None or math.isnan(fraction) else min(max(float(fraction), 0.0), 1.0)
        )
        self.on_progress(clamped_fraction, None if message is None else str(message)[:200])


current_tool_context: contextvars.ContextVar[ToolContext | None] = contextvars.ContextVar(
    "calling_tool", default=None
)
"""The `ToolContext` of the running tool, if any."""

preserve_iterators = contextvars.ContextVar("spares_iterators", default=False)
"""Whether summaries must not consume iterators, as a result may hold the user's cursor or reader."""

current_thread_id: contextvars.ContextVar[str | None] = contextvars.ContextVar("running_in", default=None)
"""The `thread_id` of the log of the running turn, if any.

It is an ID because timers and connections copy the context, and would keep a conversation alive.
"""


def copy_caller_context() -> contextvars.Context:
    """Return a copy of the current context with the tool and turn variables reset."""
    context = contextvars.copy_context()
    context.run(current_tool_context.set, None)
    context.run(preserve_iterators.set, False)
    context.run(current_thread_id.set, None)
    return context
