"""Compares the client's `messages` with a thread. Only text and images are used, never tool calls."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from ag_ui import core

from ...errors import ValidationError
from ...events.payloads import ImageContent
from ...events.records import Message, Prompt
from ...redaction import redact
from ...runtime.prompts import check_prompt
from ...runtime.state.surfaces import CLICK_PREFIX
from ...tools.results.images import encode_images

_ATTACHMENT_PLACEHOLDER = "[An attachment]"
_CONTEXT_HEADING = "The application that the user is in supplies this context."


@dataclass
class MessageDiff:
    prompts: list[Prompt] = field(default_factory=list)
    history: list[dict[str, str]] | None = None
    """Set if the client's history differs from the server's: the thread is new, or a message was edited."""


def diff_messages(
    messages: Sequence[core.Message], server_history: Sequence[Message], *, is_continuation: bool
) -> MessageDiff:
    """Prompts are matched by text, since not every client keeps message ids stable between runs.

    If `messages` ends with the last prompt of `server_history`, it is resubmitted unless `is_continuation`.
    """
    chat_messages = [
        m for m in messages if m.role in ("user", "assistant", "tool") and not _is_click(get_message_text(m))
    ]
    client_prompts = [
        _normalize_text(get_message_text(message)) for message in chat_messages if message.role == "user"
    ]
    server_prompts = [
        _normalize_text(message.text)
        for message in server_history
        if isinstance(message, Prompt) and not (message.is_notice or _is_click(message.text))
    ]
    unanswered_count = len(
        list(itertools.takewhile(lambda message: message.role == "user", reversed(chat_messages)))
    )
    added_count = len(client_prompts) - len(server_prompts)
    if (
        server_prompts
        and client_prompts[: len(server_prompts)] == server_prompts
        and 0 < added_count <= unanswered_count
    ):
        return MessageDiff([_to_prompt(message) for message in chat_messages[-added_count:]])
    if not unanswered_count or (
        is_continuation and client_prompts[-1:] == server_prompts[-1:] and added_count <= 0
    ):
        return MessageDiff()
    history = [
        {"role": message.role, "content": _normalize_text(get_message_text(message))}
        for message in chat_messages[:-unanswered_count]
        if message.role == "user" or (message.role == "assistant" and get_message_text(message).strip())
    ]
    return MessageDiff(
        [_to_prompt(message) for message in chat_messages[-unanswered_count:]],
        history if history or server_history else None,
    )


def describe_context(run_input: core.RunAgentInput) -> str:
    """Return the text to append to the agent's instructions for this run."""
    entries = [f"{entry.description}:\n{entry.value}" for entry in run_input.context or ()]
    entries += [
        get_message_text(message) for message in run_input.messages if message.role in ("system", "developer")
    ]
    return "\n\n".join([_CONTEXT_HEADING, *entries]) if entries else ""


def get_message_text(message: core.Message) -> str:
    if isinstance(message.content, list):
        return "\n".join(part.text for part in message.content if isinstance(part, core.TextPart))
    return message.content if isinstance(message.content, str) else ""


def _normalize_text(text: str) -> str:
    return redact(text).strip() or _ATTACHMENT_PLACEHOLDER


def _is_click(text: str) -> bool:
    return text.startswith(CLICK_PREFIX)


def _to_prompt(message: core.Message) -> Prompt:
    text, images = get_message_text(message), _extract_images(message)
    check_prompt(text, images)
    return Prompt(text, pictures=images)


def _extract_images(message: core.Message) -> list[ImageContent]:
    images = []
    for part in message.content if isinstance(message.content, list) else ():
        match part:
            case core.TextPart():
                pass
            case core.ImagePart(source=core.DataSource(value=data)):
                images.append({"data": data})
            case core.ImagePart(source=core.UrlSource(value=url)) if url.startswith("data:"):
                images.append({"data": url.partition(",")[2]})
            case core.ImagePart():
                raise ValidationError("Send an image as data: this server fetches no URL or file.")
            case _:
                raise ValidationError(f"A prompt takes text and images, not {part.type}.")
    return encode_images(images)
