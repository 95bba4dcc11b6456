"""Adds tool result images to a request, and removes images when the server rejects them."""

from collections.abc import Iterator, Sequence

from ..events.records import Message, Prompt, Reply

_IMAGES_OMITTED_NOTICE = (
    "[Notice, not from the user] Images were attached here, but you cannot be shown them."
)


def insert_result_images(messages: Sequence[Message]) -> Iterator[Message]:
    """Yield each call's images as a user message after its reply: few models accept them in a result."""
    for message in messages:
        yield message
        for call in message.calls if isinstance(message, Reply) else ():
            if call.pictures:
                text = f"[Notice, not from the user] The call of {call.name} returned these images."
                yield Prompt(text, is_notice=True, pictures=call.pictures)


def has_images(message: Message) -> bool:
    return isinstance(message, Prompt) and bool(message.pictures)


def is_missing_user_images(sent: Sequence[Message], original: Sequence[Message]) -> bool:
    """Whether `sent` omits user images of `original`. Tool images are ignored: the result text is sent."""

    def count_image_prompts(messages: Sequence[Message]) -> int:
        return sum(has_images(message) and not _is_notice(message) for message in messages)

    return count_image_prompts(sent) < count_image_prompts(original)


def _is_notice(message: Message) -> bool:
    return isinstance(message, Prompt) and message.is_notice


def reduce_images(messages: Sequence[Message]) -> list[Message] | None:
    """Remove all but the newest images, or else all optional ones. Return `None` if none can be removed."""
    last_index = max((index for index, message in enumerate(messages) if has_images(message)), default=0)
    if any(map(has_images, messages[:last_index])):
        return [*remove_images(messages[:last_index]), *messages[last_index:]]
    minimal_messages = remove_optional_images(messages)
    return (
        minimal_messages if sum(map(has_images, minimal_messages)) < sum(map(has_images, messages)) else None
    )


def remove_optional_images(messages: Sequence[Message]) -> list[Message]:
    """Remove all images but those of the last user prompt, without which the reply would be misleading."""
    non_notice_indices = [index for index, message in enumerate(messages) if not _is_notice(message)]
    if not non_notice_indices:
        return remove_images(messages)
    last_index = non_notice_indices[-1]
    return [
        *remove_images(messages[:last_index]),
        messages[last_index],
        *remove_images(messages[last_index + 1 :]),
    ]


def remove_images(messages: Sequence[Message]) -> list[Message]:
    text_messages: list[Message] = []
    for message in messages:
        if not (isinstance(message, Prompt) and message.pictures):
            text_messages.append(message)
        elif not message.is_notice:
            text_messages.append(Prompt(f"{message.text}\n\n{_IMAGES_OMITTED_NOTICE}".lstrip()))
    return text_messages
