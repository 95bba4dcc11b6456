"""Converts the history to chat completion messages."""

import hashlib
import re
from collections.abc import Callable, Iterator
from typing import Any

from ....events.records import Prompt, Reply, ToolCall
from ....utils.json_codec import dump_json
from ...base import Request
from .compatibility import NEEDS_REASONING, NO_PROMPT_AFTER_RESULT, NO_REASONING
from .reasoning_metadata import ReasoningMetadata

ChatMessage = dict[str, Any]
_MAX_TOOL_NAME_LENGTH = 64


def to_messages(
    request: Request, is_own_reply: Callable[[Reply], bool], quirks: frozenset[str]
) -> list[ChatMessage]:
    messages: list[ChatMessage] = []
    if request.instructions:
        messages.append({"role": "system", "content": request.instructions})
    used_ids: set[str] = set()
    for message in request.messages:
        if isinstance(message, Prompt):
            if NO_PROMPT_AFTER_RESULT in quirks and messages and messages[-1]["role"] == "tool":
                placeholder = "(Waiting for the images.)" if message.pictures else "(Interrupted.)"
                messages.append({"role": "assistant", "content": placeholder})
            _append_message(messages, {"role": "user", "content": _build_content(message)})
        elif message.text or message.calls:
            for part in _convert_reply(message, is_own_reply(message), quirks, used_ids):
                _append_message(messages, part)
    return messages


def _append_message(messages: list[ChatMessage], message: ChatMessage) -> None:
    """Append `message`, merging equal adjacent roles: many chat templates require roles to alternate."""
    if messages and messages[-1]["role"] == message["role"] != "tool":
        contents = list(filter(None, [messages.pop()["content"], message["content"]]))
        if all(isinstance(content, str) for content in contents):
            message["content"] = "\n\n".join(contents)
        else:
            message["content"] = [part for content in contents for part in _to_parts(content)]
    messages.append(message)


def _build_content(prompt: Prompt) -> str | list[dict[str, Any]]:
    """Return a string unless `prompt` has images, since servers for text-only models reject part lists."""
    images = [
        {"type": "image_url", "image_url": {"url": f"data:{image['mimeType']};base64,{image['data']}"}}
        for image in prompt.pictures
    ]
    return [*_to_parts(prompt.text or []), *images] if images else prompt.text


def _to_parts(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _convert_reply(
    reply: Reply, is_own_reply: bool, quirks: frozenset[str], used_ids: set[str]
) -> Iterator[ChatMessage]:
    metadata = ReasoningMetadata.from_reply(reply) if is_own_reply else ReasoningMetadata()
    ids = [_assign_call_id(call, is_own_reply, used_ids) for call in reply.calls]
    message: ChatMessage = {"role": "assistant", "content": reply.text or None}
    if ids:
        extras = dict(enumerate(metadata.call_extras))
        message["tool_calls"] = [
            _convert_call(call, ids[n], extras.get(n)) for n, call in enumerate(reply.calls)
        ]
    if NEEDS_REASONING in quirks:
        message["reasoning_content"] = reply.written("thought") or " "
    elif NO_REASONING not in quirks:
        if metadata.reasoning_details:
            message["reasoning_details"] = metadata.reasoning_details
        if metadata.reasoning_field:
            message[metadata.reasoning_field] = reply.written("thought")
    yield message
    for call_id, call in zip(ids, reply.calls, strict=True):
        yield {"role": "tool", "tool_call_id": call_id, "content": call.output or "(No output.)"}


def _assign_call_id(call: ToolCall, is_own_reply: bool, used_ids: set[str]) -> str:
    call_id = call.provider_id if is_own_reply else None
    if not call_id or call_id in used_ids:
        # Mistral accepts only ids of nine alphanumeric characters, which other servers also accept.
        call_id = hashlib.sha256(call.id.encode()).hexdigest()[:9]
    used_ids.add(call_id)
    return call_id


def _convert_call(call: ToolCall, call_id: str, extra_content: object) -> dict[str, Any]:
    # Servers validate past calls, so resending an invalid name or JSON would fail every later round.
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:_MAX_TOOL_NAME_LENGTH] or "_"
    function = {"name": name, "arguments": dump_json(call.original_args)}
    tool_call = {"id": call_id, "type": "function", "function": function}
    return tool_call | {"extra_content": extra_content} if extra_content else tool_call
