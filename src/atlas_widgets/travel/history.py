"""Flattens a conversation's messages to a sequence of user messages and tool calls."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from atlas_widgets import Prompt, Reply, ToolCall

_MAX_MESSAGE_LENGTH = 2_000


@dataclass(frozen=True)
class UserMessage:
    text: str
    is_rejection_note: bool = False
    """Whether the text is the note of a rejection, which continues the same turn."""


def iter_history_entries(messages: Iterable[Prompt | Reply]) -> Iterator[UserMessage | ToolCall]:
    """Yield the user messages and tool calls in `messages` (`ToolContext.history` or `Request.messages`)."""
    for message in messages:
        if isinstance(message, Prompt):
            if not message.is_notice:
                yield UserMessage(message.text[:_MAX_MESSAGE_LENGTH])
            continue
        yield from message.calls
        for call in message.calls:
            if call.decision and (note := call.decision.get("note", "").strip()):
                yield UserMessage(note[:_MAX_MESSAGE_LENGTH], is_rejection_note=True)


def parse_result(call: ToolCall | None) -> Any:
    """Parse the last output line of `call` as JSON, or return `None`. Earlier lines are notices."""
    last_line = (call.output or "").rpartition("\n")[2] if call and call.status == "done" else ""
    return json.loads(last_line) if last_line.startswith("{") else None


def get_error_message(call: ToolCall) -> str:
    return (call.output or "").partition("Error: ")[2]
