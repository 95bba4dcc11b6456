"""Finds and describes the first difference between a live history and a recorded one."""

import re
from collections.abc import Iterator, Sequence

from ..events.records import Message, Prompt, Reply, ToolCall
from ..events.wire import Event
from ..normalization.sequencer import EXTERNAL_PROVIDER
from ..utils.json_codec import dump_json, parse_json

_WORD = re.compile(r"([\w-]+)")
_GENERATED_ID = re.compile(r"(?=.*\d).{6,}")
_CONTEXT_LENGTH, _EXCERPT_LENGTH = 40, 160


class HistoryComparer:
    def __init__(self, recorded: list[Event], *, check_outputs: bool) -> None:
        self._check_outputs = check_outputs
        self._generated_ids = set(filter(_GENERATED_ID.match, _extract_ids(recorded)))

    def find_first_difference(self, recorded: Sequence[Message], live: Sequence[Message]) -> tuple[int, str]:
        """Return the count of matching messages and the next difference, or "" if either history ends."""
        for index, (expected, actual) in enumerate(zip(recorded, live, strict=False)):
            if difference := self._compare_message(expected, actual):
                return index, difference
        return min(len(recorded), len(live)), ""

    def _compare_message(self, expected: Message, actual: Message) -> str:
        if isinstance(expected, Prompt) and isinstance(actual, Prompt):
            if len(expected.pictures) != len(actual.pictures):  # image bytes vary with the rendering library
                counts = str(len(expected.pictures)), str(len(actual.pictures))
                return _format_difference("The prompt's number of images", *counts)
            return self._compare_text("The prompt", expected.text, actual.text)
        if (
            isinstance(expected, Reply)
            and expected.provider == EXTERNAL_PROVIDER
            and isinstance(actual, Prompt)
        ):
            return (
                f"It has no prompt before {describe_message(expected)}. "
                "A capture holds its prompts only if RUN_STARTED has `input`, or in a MESSAGES_SNAPSHOT."
            )
        if not (
            isinstance(expected, Reply)
            and isinstance(actual, Reply)
            and _get_requested_calls(expected) == _get_requested_calls(actual)
        ):
            return _format_difference("The history", describe_message(expected), describe_message(actual))
        is_external = expected.provider == EXTERNAL_PROVIDER
        calls = (
            self._compare_call(*pair, is_external) for pair in zip(expected.calls, actual.calls, strict=True)
        )
        return self._compare_text("An earlier reply", expected.text, actual.text) or next(
            filter(None, calls), ""
        )

    def _compare_call(self, expected: ToolCall, actual: ToolCall, is_external: bool) -> str:
        if expected.output is None:
            return (
                f"The recording has ended, before {expected.name} had a result. Assign another model "
                "to go on."
            )
        # An external log may lack decisions, and does not mark failed results.
        if _describe_decision(expected) != _describe_decision(actual) and (
            expected.decision or not is_external
        ):
            return _format_difference(
                f"The decision on {expected.name}", _describe_decision(expected), _describe_decision(actual)
            )
        if expected.status != actual.status and not is_external:
            outcomes = (f"{call.status}: {call.output}" for call in (expected, actual))
            return _format_difference(f"The outcome of {expected.name}", *outcomes)
        if not self._check_outputs or _is_same_json(expected.output, actual.output or ""):
            return ""
        difference = self._compare_text(
            f"The output of {expected.name}", expected.output, actual.output or ""
        )
        return difference and f"{difference}\nIf it varies, use as_model(check_outputs=False)."

    def _compare_text(self, subject: str, expected: str, actual: str) -> str:
        if expected == actual:
            return ""
        old, new = _WORD.split(expected), _WORD.split(actual)
        for index, word in enumerate(old[: len(new)]):
            if word in self._generated_ids:
                old[index] = new[index]
        return "" if old == new else _format_difference(subject, "".join(old), actual)


def describe_message(message: Message) -> str:
    if isinstance(message, Prompt):
        return f"the prompt {_format_excerpt(message.text, 0)}"
    calls = ", ".join(f"{call.name}({call.args_text[:_EXCERPT_LENGTH]})" for call in message.calls[:3])
    return f"a call of {calls}" if calls else f"the reply {_format_excerpt(message.text, 0)}"


def _get_requested_calls(reply: Reply) -> list[object]:
    return [(call.name, call.original_args) for call in reply.calls]


def _describe_decision(call: ToolCall) -> str:
    if call.decision is None:
        return "none was asked for"
    if edit := call.decision.get("args"):
        detail = dump_json(edit, sort_keys=True)
    else:
        detail = call.decision.get("optionId", "")
    return f"{call.decision['action']} {detail}".strip()


def _is_same_json(expected: str, actual: str) -> bool:
    try:
        return (
            expected == actual
            or len({dump_json(parse_json(text), sort_keys=True) for text in (expected, actual)}) == 1
        )
    except ValueError, RecursionError:
        return False


def _extract_ids(events: list[Event]) -> Iterator[str]:
    for source in events:
        if source["type"] == "TOOL_CALL_START":
            yield source["toolCallId"]
        elif source["type"] == "ACTIVITY_SNAPSHOT":
            for operation in source["content"]["a2ui_operations"]:
                match operation:
                    case {"createSurface": {"surfaceId": str(name)}}:
                        yield name


def _format_difference(subject: str, expected: str, actual: str) -> str:
    mismatch_indexes = (
        index for index, (old, new) in enumerate(zip(expected, actual, strict=False)) if old != new
    )
    start = max(next(mismatch_indexes, min(len(expected), len(actual))) - _CONTEXT_LENGTH, 0)
    return (
        f"{subject} differs.\n  recorded: {_format_excerpt(expected, start)}\n  now:      "
        f"{_format_excerpt(actual, start)}"
    )


def _format_excerpt(text: str, start: int) -> str:
    prefix = "…" if start else ""
    suffix = "…" if len(text) > start + _EXCERPT_LENGTH else ""
    return repr(prefix + text[start : start + _EXCERPT_LENGTH] + suffix)
