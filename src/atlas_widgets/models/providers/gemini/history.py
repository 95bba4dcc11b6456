"""Converts the history to Gemini's `contents` JSON, with each signature on its original part."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from ....events.records import Message, Prompt, Reply, TextPart, ToolCall
from ....utils.json_codec import round_exact_numbers

Part = dict[str, Any]

_SKIP_VALIDATION = b64encode(b"skip_thought_signature_validator").decode()
_ROLES = frozendict({"prompt": "user", "reply": "model", "results": "user"})


def to_contents(messages: Sequence[Message], is_own_reply: Callable[[Reply], bool]) -> list[dict[str, Any]]:
    # Merge adjacent parts of one kind: Gemini rejects a call that follows another model turn.
    return [
        {"role": _ROLES[kind], "parts": [part for _, part in group]}
        for kind, group in groupby(_iter_parts_with_kind(messages, is_own_reply), key=itemgetter(0))
    ]


def _iter_parts_with_kind(
    messages: Sequence[Message], is_own_reply: Callable[[Reply], bool]
) -> Iterator[tuple[str, Part]]:
    for message in messages:
        if isinstance(message, Prompt):
            if message.text:
                yield "prompt", {"text": message.text}
            for image in message.pictures:
                yield "prompt", {"inlineData": {"mimeType": image["mimeType"], "data": image["data"]}}
            continue
        is_own_message = is_own_reply(message)
        for part in _convert_own_reply(message) if is_own_message else _convert_other_model_reply(message):
            yield "reply", part
        for call in message.calls:
            yield "results", _build_result_part(call, call.provider_id if is_own_message else None)


def _convert_own_reply(reply: Reply) -> Iterator[Part]:
    for part in reply.parts:
        if isinstance(part, ToolCall):
            yield _build_call_part(part, part.provider_id, part.signature)
        else:
            yield from _split_at_signatures(part)


def _split_at_signatures(text_part: TextPart) -> Iterator[Part]:
    """Yield `text_part` split at its signed spans. Unsigned thinking is only a summary, and is omitted."""
    is_visible, offset = text_part.kind == "text", 0
    for start, end, signature in text_part.signed_spans:
        if is_visible and start > offset:
            yield {"text": text_part.text[offset:start]}
        yield _omit_none(
            text=text_part.text[start:end], thought=None if is_visible else True, thoughtSignature=signature
        )
        offset = end
    if is_visible and text_part.text[offset:]:
        yield {"text": text_part.text[offset:]}


def _convert_other_model_reply(reply: Reply) -> Iterator[Part]:
    if reply.text:
        yield {"text": reply.text}
    for index, call in enumerate(reply.calls):
        yield _build_call_part(call, None, None if index else _SKIP_VALIDATION)


def _build_call_part(call: ToolCall, call_id: str | None, signature: str | None) -> Part:
    # The API represents every number as a double.
    function_call = _omit_none(id=call_id, name=call.name, args=round_exact_numbers(call.original_args))
    return _omit_none(functionCall=function_call, thoughtSignature=signature)


def _build_result_part(call: ToolCall, call_id: str | None) -> Part:
    response = {"error" if call.status == "error" else "output": call.output}
    return {"functionResponse": _omit_none(id=call_id, name=call.name, response=response)}


def _omit_none(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
