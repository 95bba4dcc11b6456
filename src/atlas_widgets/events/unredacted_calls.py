"""The originals of tool arguments and edits that were redacted in the log. Stored in memory only."""

import contextlib
import dataclasses
from collections import defaultdict

from ..redaction import contains_secret, redact_json
from .payloads import InterruptResumed
from .records import ToolCall
from .wire import Event, parse_arguments


class UnredactedCalls:
    def __init__(self) -> None:
        self._open_arguments: defaultdict[str, list[str]] = defaultdict(list)
        self._arguments: dict[str, str] = {}
        self._decisions: dict[str, InterruptResumed] = {}

    def record_event(self, event: Event, calls: dict[str, ToolCall]) -> None:
        """Record the unredacted `event`. `calls` is from the reducer, after it has applied the event."""
        match event:
            case {"type": "TOOL_CALL_ARGS"}:
                self._open_arguments[event["toolCallId"]].append(event["delta"])
            case {"type": "TOOL_CALL_END", "toolCallId": call_id}:
                text = "".join(self._open_arguments.pop(call_id, ()))
                if contains_secret(text) or text != calls[call_id].args_text:
                    self._arguments[call_id] = text
            case {"type": "CUSTOM", "name": "INTERRUPT_RESUMED", "value": decision}:
                self._decisions.pop(decision["toolCallId"], None)
                if redact_json(decision) is not decision:
                    self._decisions[decision["toolCallId"]] = decision
            case {"type": "MESSAGES_SNAPSHOT"}:  # the next history may use the same call ids
                self._arguments.clear()
                self._decisions.clear()

    def has_arguments(self, call: ToolCall) -> bool:
        return call.id in self._arguments

    def restore_call(self, call: ToolCall) -> ToolCall:
        """Return `call`, or a copy with its unredacted arguments and edit."""
        if (text := self._arguments.get(call.id)) is not None:
            call = dataclasses.replace(call, args_text=text)
            with contextlib.suppress(ValueError):  # the runtime reports it as the call's result
                call.original_args = parse_arguments(text)
        if call.decision and (decision := self._decisions.get(call.id)) and "args" in decision:
            call = dataclasses.replace(call, decision=call.decision | {"args": decision["args"]})
        return call
