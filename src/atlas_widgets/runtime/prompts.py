"""Validates a prompt and appends it to the log."""

from collections.abc import Sequence

from ..errors import ValidationError
from ..events.log import Log
from ..events.payloads import ImageContent, ImageContents, PromptInfo
from ..events.wire import create_custom_event, create_event

MAX_PROMPT_LENGTH = 4_000_000


def check_prompt(prompt: object, images: Sequence[ImageContent]) -> None:
    if not isinstance(prompt, str) or not (prompt.strip() or images):
        raise ValidationError(f"A prompt must be text that is not empty; got {prompt!r:.60}.")
    check_length("prompt", prompt)


def check_length(label: str, text: str) -> None:
    if len(text) > MAX_PROMPT_LENGTH:
        raise ValidationError(
            f"The {label} has {len(text):,} characters; the limit is {MAX_PROMPT_LENGTH:,}."
        )


def log_prompt(log: Log, text: str, images: Sequence[ImageContent], info: PromptInfo | None) -> None:
    message_id = log.generate_id("m")
    log.append(create_event("TEXT_MESSAGE_START", info, messageId=message_id, role="user"))
    if text:
        log.append(create_event("TEXT_MESSAGE_CONTENT", messageId=message_id, delta=text))
    if images:
        log.append(create_custom_event("PICTURES", ImageContents(owner=message_id, pictures=list(images))))
    log.append(create_event("TEXT_MESSAGE_END", messageId=message_id))
