"""Writes an external agent's output as Atlas's turns, rounds, messages and calls."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...events.payloads import CallInfo, CallOutcome, CallStatus, ToolIcon
from ...events.wire import Event, create_event
from ...utils.json_codec import parse_json
from ...utils.labels import humanize_name
from ..limits import MAX_SAFE_INTEGER
from ..sequencer import EventSequencer

DEFAULT_AGENT_NAME = "agent"
_USAGE_FIELDS = frozendict(
    {
        "input_tokens": "inputTokens",
        "cached_tokens": "cachedInputTokens",
        "output_tokens": "outputTokens",
        "thinking_tokens": "reasoningTokens",
    }
)


@dataclass
class _Message:
    id: str
    role: str
    deltas: list[str] = field(default_factory=list)
    is_open: bool = True


class TurnWriter:
    """External logs have no round boundaries, so a round ends when output follows a tool result."""

    def __init__(self, sequencer: EventSequencer, *, is_live: bool = False) -> None:
        self.sequencer = sequencer
        self.is_live = is_live
        """In a live session, the agent's user-role messages are ignored and its cards are interactive."""
        self.thread, self.run_name = "thread", "run"
        self.message_counts: Counter[tuple[str, str]] = Counter()
        """The number of written messages for each (role, text) pair."""
        self.written_message_ids: set[str] = set()
        self.arguments: dict[str, list[str]] = {}
        self.statuses: dict[str, CallStatus] = {}
        """The result status of calls that were rejected or cancelled, and so did not run."""
        self._calls_by_result_id: dict[str, str] = {}
        """The call ID of each tool message ID."""
        self._has_result = False
        self._result_at: int | None = None
        self._messages: dict[tuple[str, str], _Message] = {}
        self._has_output = False

    def ensure_turn(self) -> None:
        if self.sequencer.run is None:
            self.sequencer.start_run({"turn": True, "agent": DEFAULT_AGENT_NAME}, self.thread, self.run_name)

    def end_turn(self, end_event: Event | None = None) -> None:
        self.end_round()
        if self.sequencer.run:
            self.sequencer.write(end_event or create_run_finished("STOP"))
        self._has_output = False
        self._messages.clear()
        self.arguments.clear()
        self.statuses.clear()

    def end_round(
        self, reason: str = "STOP", usage: list[Event] | None = None, **outcome_fields: Any
    ) -> None:
        """End the round. It stays open while its tools run, so that it can hold the run's final `usage`."""
        for stream, source_id in list(self._messages):
            self.end_message(stream, source_id)
        self._messages.clear()
        reason = "STOP" if self._has_result else reason
        self.sequencer.end_step(reason, self._result_at, usage=sum_usage(usage), **outcome_fields)
        self._has_result, self._result_at = False, None

    def is_writing(self, stream: str, source_id: str) -> bool:
        message = self._messages.get((stream, source_id))
        return message is not None and message.is_open

    def start_message(self, role: str, source_id: str) -> None:
        stream = get_event_prefix(role)
        self.end_message(stream, source_id)
        if role == "user":
            if self._has_output:
                self.end_turn()
            self.ensure_turn()
        else:
            self._prepare_output()
        message = self._messages[stream, source_id] = _Message(self.sequencer.allocate_id(source_id), role)
        self.written_message_ids.add(source_id)
        if role == "reasoning":
            self.sequencer.write(create_event("REASONING_START", messageId=message.id))
        self.sequencer.write(create_event(f"{stream}_START", messageId=message.id, role=role))

    def add_text(self, stream: str, source_id: str, text: str) -> None:
        message = self._messages[stream, source_id]
        message.deltas.append(text)
        self.sequencer.write({"type": f"{stream}_CONTENT", "messageId": message.id, "delta": text})

    def end_message(self, stream: str, source_id: str) -> None:
        if not self.is_writing(stream, source_id):
            return
        message = self._messages[stream, source_id]
        message.is_open = False
        self.message_counts[message.role, "".join(message.deltas).strip()] += 1
        self.sequencer.write(create_event(f"{stream}_END", messageId=message.id))
        if message.role == "reasoning":
            self.sequencer.write(create_event("REASONING_END", messageId=message.id))

    def write_signature(self, subtype: str, source_id: str, signature: str) -> None:
        entity = source_id
        info: dict[str, Any] | None = None
        if subtype == "message" and source_id in self._calls_by_result_id:
            subtype, entity, info = "tool-call", self._calls_by_result_id[source_id], {"isOnResult": True}
        elif subtype == "message":
            thought = self._messages.get(("REASONING_MESSAGE", source_id))
            message = thought or self._messages.get(("TEXT_MESSAGE", source_id))
            if message is None:
                return
            entity, info = message.id, {"span": [0, sum(map(len, message.deltas))]}
        fields = {"subtype": subtype, "entityId": entity, "encryptedValue": signature}
        self.write_in_turn(create_event("REASONING_ENCRYPTED_VALUE", info, **fields))

    def is_call_pending(self, source_id: str) -> bool:
        call = self.sequencer.calls.get(source_id)
        return call is not None and call.id in self.sequencer.pending_calls

    def start_call(self, source_id: str, name: str, *, parent: str = "", subagent: str = "") -> None:
        if self.is_call_pending(source_id):  # some agents repeat the start event when they resume a call
            return
        info = CallInfo(title=humanize_name(name), icon=None, providerId=source_id)
        if subagent:
            info["subagentRunId"] = subagent
        parent_message = self._messages.get(("TEXT_MESSAGE", parent))
        parent_fields = (
            {"parentMessageId": parent_message.id if parent_message else self.sequencer.allocate_id(parent)}
            if parent
            else {}
        )
        self._open_call(source_id, name, info, **parent_fields)

    def start_placeholder_call(self, name: str, icon: ToolIcon | None = None) -> str:
        """Start a call that only provides a card, such as for a question, and return its ID."""
        call = self.sequencer.allocate_id("aside") + "-call"
        while call in self.sequencer.calls:
            call = self.sequencer.allocate_id("aside") + "-call"
        self._open_call(call, name, CallInfo(title=humanize_name(name), icon=icon, providerId=None))
        return call

    def _open_call(self, source_id: str, name: str, info: CallInfo, **fields: str) -> None:
        self._prepare_output()
        self.arguments[source_id] = []
        self.sequencer.write(
            create_event("TOOL_CALL_START", info, toolCallId=source_id, toolCallName=name, **fields)
        )

    def add_arguments(self, source_id: str, text: str) -> None:
        if self.sequencer.is_accepting_arguments(source_id):
            self.arguments[source_id].append(text)
            self.sequencer.write({"type": "TOOL_CALL_ARGS", "toolCallId": source_id, "delta": text})

    def end_call(self, source_id: str) -> None:
        self.write_in_turn(create_event("TOOL_CALL_END", toolCallId=source_id))

    def write_call_result(self, source_id: str, message_id: str, text: str, *, failed: bool = False) -> None:
        if not self.is_call_pending(source_id):
            return
        outcome = CallOutcome(status=self.statuses.pop(source_id, "error" if failed else "done"))
        if _is_json(text):
            outcome["isJson"] = True
        self.written_message_ids.add(message_id)
        self._calls_by_result_id[message_id] = source_id
        fields = {
            "messageId": self.sequencer.allocate_id(message_id),
            "toolCallId": source_id,
            "role": "tool",
        }
        self.sequencer.write(create_event("TOOL_CALL_RESULT", outcome, content=text, **fields))
        if self.sequencer.step and not self._has_result:
            self._has_result, self._result_at = True, self.sequencer.current_timestamp

    def write_in_turn(self, new_event: Event) -> None:
        if self.sequencer.run:
            self.sequencer.write(new_event)

    def _prepare_output(self) -> None:
        self.ensure_turn()
        if self._has_result and not self.sequencer.is_streaming:
            self.end_round(countedLater=True)
        self._has_output = True


def get_event_prefix(role: str) -> str:
    """Return the event type prefix for messages of `role`."""
    return "REASONING_MESSAGE" if role == "reasoning" else "TEXT_MESSAGE"


def create_run_finished(reason: str) -> Event:
    outcome = "cancelled" if reason == "CANCELLED" else "success"
    return create_event("RUN_FINISHED", result={"finishReason": reason}, outcome={"type": outcome})


def extract_text(content: Any) -> str:
    """Return the text of a string or of content parts. Media parts become placeholders, never loaded."""
    if not isinstance(content, list):
        return str(content or "")
    return "\n".join(part["text"] if part["type"] == "text" else f"[{part['type']}]" for part in content)


def sum_usage(usage: list[Event] | None) -> dict[str, int] | None:
    if not usage or not any(ag_ui_name in entry for entry in usage for ag_ui_name in _USAGE_FIELDS.values()):
        return None
    return {
        name: min(sum(entry.get(ag_ui_name, 0) for entry in usage), MAX_SAFE_INTEGER)
        for name, ag_ui_name in _USAGE_FIELDS.items()
    }


def _is_json(text: str) -> bool:
    try:
        return isinstance(parse_json(text), dict | list)
    except ValueError, RecursionError:
        return False
