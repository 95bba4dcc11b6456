"""Converts the history to AG-UI messages, with the ids that the remote agent assigned."""

import itertools
from collections.abc import Collection, Iterator, Sequence

from ...events.payloads import ImageContent
from ...events.records import Prompt, RemoteSnapshot, Reply, TextPart, ToolCall
from ...events.reducer import EventReducer
from ...events.wire import Event
from ...normalization.sequencer import EXTERNAL_PROVIDER


def build_messages(
    reducer: EventReducer, instructions: str, resumed_calls: Collection[ToolCall]
) -> list[Event]:
    """Return the last snapshot plus later messages. The agent supplies the results of `resumed_calls`."""
    snapshot = reducer.remote_snapshots.get(reducer.agent)
    if snapshot is None:
        system = {"id": "instructions", "role": "system", "content": instructions}
        snapshot = RemoteSnapshot([system] if instructions else [], -1)
    messages = list(snapshot.messages)
    for index, message in enumerate(reducer.history):
        if isinstance(message, Reply):
            messages += _convert_reply(message, f"reply-{index}", snapshot.position, resumed_calls)
        elif message.origin.position > snapshot.position and message.action is None:
            content = _build_content(message.text, message.pictures)
            messages.append(
                {"id": message.origin.message_id or f"prompt-{index}", "role": "user", "content": content}
            )
    return messages


def restore_arguments(messages: list[Event], calls: Collection[ToolCall]) -> list[Event]:
    """Put the `args_text` of `calls` in `messages`, since an agent may read the arguments from there."""
    arguments = {call.provider_id: call.args_text for call in calls}

    def restore_call(tool_call: Event) -> Event:
        text = arguments.get(tool_call["id"], tool_call["function"]["arguments"])
        return tool_call | {"function": tool_call["function"] | {"arguments": text}}

    return [
        message | {"toolCalls": list(map(restore_call, message["toolCalls"]))}
        if "toolCalls" in message
        else message
        for message in messages
    ]


def get_pending_action(reducer: EventReducer) -> Event | None:
    """Return the A2UI action of the last message, if that is a prompt."""
    last = reducer.history[-1] if reducer.history else None
    return last.action if isinstance(last, Prompt) else None


def _convert_reply(
    reply: Reply, fallback_id: str, snapshot_position: int, resumed_calls: Collection[ToolCall]
) -> Iterator[Event]:
    is_remote = reply.provider == EXTERNAL_PROVIDER
    ids = {call: call.provider_id if is_remote else call.id for call in reply.calls}
    calls = [call for call in reply.calls if ids[call]]  # placeholder calls have no id
    text_parts = [
        part
        for part in reply.parts
        if isinstance(part, TextPart) and part.origin.position > snapshot_position
    ]
    messages = [
        _convert_text_part(text_part, fallback_id, is_remote)
        for text_part in text_parts
        if text_part.kind == "text" or is_remote
    ]
    unsent = (call for call in calls if call.origin.position > snapshot_position)
    for subagent, group in itertools.groupby(unsent, lambda call: call.subagent):
        group_calls = list(group)
        subagent_fields = {"subagentRunId": subagent} if subagent else {}
        if not messages or messages[-1]["role"] != "assistant" or "toolCalls" in messages[-1] or subagent:
            message_id = group_calls[0].origin.message_id or f"{group_calls[0].id}-asked"
            messages.append({"id": message_id, "role": "assistant", **subagent_fields})
        messages[-1]["toolCalls"] = [_convert_call(call, str(ids[call]), is_remote) for call in group_calls]
    yield from messages
    for call in calls:
        if (
            call.output is not None
            and call.result_origin.position > snapshot_position
            and call not in resumed_calls
        ):
            yield _convert_result(call, str(ids[call]))


def _convert_text_part(text_part: TextPart, fallback_id: str, is_remote: bool) -> Event:
    role = "assistant" if text_part.kind == "text" else "reasoning"
    message = {"id": text_part.origin.message_id or fallback_id, "role": role, "content": text_part.text}
    if is_remote and text_part.signed_spans:
        message["encryptedValue"] = text_part.signed_spans[-1].signature
    return message


def _convert_call(call: ToolCall, call_id: str, is_remote: bool) -> Event:
    function = {"name": call.name, "arguments": call.args_text if call.original_args else "{}"}
    signature_fields = {"encryptedValue": call.signature} if is_remote and call.signature else {}
    return {"id": call_id, "type": "function", "function": function, **signature_fields}


def _convert_result(call: ToolCall, call_id: str) -> Event:
    content = _build_content(call.output or "", call.pictures)
    message = {"id": call.result_origin.message_id, "role": "tool", "toolCallId": call_id, "content": content}
    if call.result_signature:
        message["encryptedValue"] = call.result_signature
    if call.status == "error":
        message["error"] = call.output or ""
    return message | ({"subagentRunId": call.subagent} if call.subagent else {})


def _build_content(text: str, images: Sequence[ImageContent]) -> str | list[Event]:
    image_parts: list[Event] = [
        {
            "type": "image",
            "source": {"type": "data", "value": image["data"], "mimeType": image["mimeType"]},
        }
        for image in images
    ]
    if not image_parts:
        return text
    return [{"type": "text", "text": text}, *image_parts] if text else image_parts
