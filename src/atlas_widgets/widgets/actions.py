"""Applies front-end actions to the conversation."""

import contextlib
from typing import Any

from ..errors import ValidationError
from ..events.payloads import ImageContent
from ..runtime.conversation import Conversation
from ..runtime.interrupt import Interrupt
from ..runtime.prompts import log_prompt
from .transport.protocol import Action


def handle_action(conversation: Conversation, action: Action) -> None:
    if action["type"] == "stop":
        conversation.cancel()
    elif action["type"] == "retry":
        conversation.retry()
    elif action["type"] == "approve":
        for interrupt in _find_interrupts(conversation, action["toolCallId"]):
            interrupt.approve_form(action["edits"])
    elif action["type"] == "reject":
        for interrupt in _find_interrupts(conversation, action["toolCallId"]):
            interrupt.reject(action["note"])
    elif action["type"] == "select":
        for interrupt in _find_interrupts(conversation, action["toolCallId"]):
            interrupt.select(action["optionId"])
    elif action["type"] == "surface":
        conversation.click(action["messageId"], action["action"])
    elif action["type"] == "remove_stop":
        _remove_stop(conversation, action["index"], action["stop"])


def send_message(conversation: Conversation, text: str, images: list[ImageContent]) -> None:
    """Start a turn, or reject pending interrupts with `text` as the note and add `images` to that turn."""
    log = conversation.session.log
    with log.lock:
        rejected = [interrupt.reject(text) for interrupt in conversation.pending]
        if any(rejected) and images:
            log_prompt(log, "", images, {"shown": ""})
    if not any(rejected):
        conversation.start(text, images=images)


def _find_interrupts(conversation: Conversation, call_id: str) -> list[Interrupt]:
    """Return the pending interrupts for `call_id`; empty if another view or cell resolved them first."""
    return [interrupt for interrupt in conversation.pending if interrupt.id == call_id]


def _remove_stop(conversation: Conversation, index: int, expected_stop: Any) -> None:
    path = f"/itinerary/stops/{index}"
    with contextlib.suppress(ValidationError):  # the stop at `index` is not `expected_stop`
        conversation.patch_state(
            [{"op": "test", "path": path, "value": expected_stop}, {"op": "remove", "path": path}]
        )
