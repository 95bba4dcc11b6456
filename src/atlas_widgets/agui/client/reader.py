"""Writes one remote run's events into the conversation's open turn as they arrive."""

import asyncio
import time
from collections.abc import Collection

from ...errors import ProviderError, ValidationError
from ...events.payloads import CallProgress, CallStatus
from ...events.records import ToolCall
from ...events.remote_payloads import ProtocolNote, RemoteMessages
from ...events.wire import Event, create_custom_event
from ...normalization.external.surfaces import Activity
from ...normalization.external.translator import RUN_END_TYPES, Translator
from ...normalization.external.turn_writer import TurnWriter
from ...normalization.limits import MAX_EVENT_COUNT, MAX_REPLAY_BYTES
from ...normalization.patchable_json import PatchableJson
from ...normalization.sequencer import EventSequencer
from ...normalization.validation import validate_ag_ui_event
from ...redaction import redact
from ...runtime.session import Session
from ...runtime.tool_calls.restore import parse_logged_result
from ...utils.json_codec import dump_json, parse_json
from ...utils.json_values import MAX_DATA_DEPTH, check_depth
from .conformance import ConformanceChecker
from .delta_coalescer import DeltaCoalescer
from .langgraph import extract_interrupt

# Parts of a remote event are nested in Atlas's events, which must stay within the replay depth limit.
_MAX_EVENT_DEPTH = MAX_DATA_DEPTH + 10
_MAX_NOTE_COUNT = 100
_MAX_EXCERPT_LENGTH = 2_000
_MAX_RAW_LENGTH = 4_000
_NOT_JSON = "This is not JSON."
# A call open for longer than this is running on the server. One that needs a response ends the run at once.
_RUNNING_AFTER_SECONDS = 0.15


class RunReader:
    """Use it on the core loop. Remote events are normalised in the same way as events from a file."""

    def __init__(
        self, session: Session, host: str, sent_messages: list[Event], tool_names: Collection[str]
    ) -> None:
        self.terminal_event: Event | None = None
        self.has_output = False
        self.announced_interrupts: list[Event] = []
        self._session, self._log = session, session.log
        self._host, self._tool_names = host, tool_names
        self._sequencer = EventSequencer()
        self.turn_writer = TurnWriter(self._sequencer, is_live=True)
        self._translator = Translator(self.turn_writer)
        self._timers: list[asyncio.TimerHandle] = []
        self.coalescer = DeltaCoalescer(lambda merged: self._read_event(merged, dump_json(merged)))
        self._note_count = self._character_count = 0
        self._first_event_index = session.log.length
        self.update_clock()
        self._sequencer.resume_from(reducer := session.log.reducer, host)
        self._conformance = ConformanceChecker(self._sequencer.calls)
        self._translator.history.mark_logged(sent_messages)
        self._translator.surfaces.activities = {
            message_id: record.activity
            or Activity(PatchableJson({"a2ui_operations": record.operations}), list(record.operations))
            for message_id, record in reducer.surfaces.items()
            if record.is_remote and record.operations
        }
        self.flush()

    def read(self, data: str) -> None:
        if not data.strip() or data == "[DONE]":
            return
        self._character_count += len(data)
        if (
            self._character_count > MAX_REPLAY_BYTES
            or self._log.length - self._first_event_index > MAX_EVENT_COUNT
        ):
            raise ProviderError(
                f"{self._host} sent over {MAX_EVENT_COUNT:,} events or {MAX_REPLAY_BYTES:,} bytes in one run."
            )
        try:
            source = parse_json(data)
        except ValueError, RecursionError:
            self.coalescer.flush()
            self._log_protocol_note(None, data, _NOT_JSON, is_violation=True)
            return
        if not self.coalescer.try_buffer(source):
            self.coalescer.flush()
            self._read_event(source, data)

    def _read_event(self, source: Event, data: str) -> None:
        self.update_clock()
        try:
            violation = self._process_event(source, data)
        except (ValueError, RecursionError) as error:
            violation = f"{error}." if isinstance(error, ValidationError) else _NOT_JSON
        self.coalescer.set_template(None if violation else source)
        if violation:
            self._log_protocol_note(source, data, violation[:1].upper() + violation[1:], is_violation=True)

    def update_clock(self) -> None:
        """Timestamp events with the local arrival time, since the server's clock may be wrong."""
        self._sequencer.current_timestamp = time.time_ns() // 1_000_000

    def flush(self) -> None:
        for log_event in self._sequencer.drain_events():
            log_event["timestamp"] = self._sequencer.current_timestamp
            self._log.append(log_event)
            if log_event["type"] == "TOOL_CALL_RESULT":
                call = self._log.reducer.calls[log_event["toolCallId"]]
                self._session.result_cache.add(
                    call, parse_logged_result(log_event), len(log_event["content"])
                )
            elif log_event["type"] == "TOOL_CALL_END":
                call = self._log.reducer.calls[log_event["toolCallId"]]
                if call.name not in self._tool_names:
                    call_later = asyncio.get_running_loop().call_later
                    self._timers.append(call_later(_RUNNING_AFTER_SECONDS, self.set_status, call, "running"))

    def set_status(self, call: ToolCall, status: CallStatus) -> None:
        if call.output is None and call.status != status:
            self._log.append(
                create_custom_event("TOOL_STATUS", CallProgress(toolCallId=call.id, status=status))
            )

    def close(self) -> None:
        self.update_clock()
        self._translator.subagents.flush()
        self.flush()
        for timer in self._timers:
            timer.cancel()
        for message_id, activity in self._translator.surfaces.activities.items():
            if record := self._log.reducer.surfaces.get(message_id):
                record.activity = activity

    def _process_event(self, source: Event, data: str) -> str | None:
        """Process `source`, and return its protocol violation, if any. Its valid parts are still logged."""
        if len(data) > 2 * _MAX_EVENT_DEPTH:
            try:
                check_depth(source, _MAX_EVENT_DEPTH)
            except ValueError as error:
                return f"{error}."
        event = validate_ag_ui_event(source)
        kind = event["type"]
        if self.terminal_event:
            return "The run had already ended."
        violation = self._conformance.find_violation(event)
        if kind in RUN_END_TYPES:
            self.terminal_event = event
        elif kind != source["type"] and not source["type"].startswith("THINKING"):
            self._log_protocol_note(
                source, data, "AG-UI 1.0 has no such event, so it was left alone.", is_violation=False
            )
        elif kind != "RUN_STARTED":
            self.has_output = True
            if interrupt := extract_interrupt(event, len(self.announced_interrupts)):
                self.announced_interrupts.append(interrupt)
            if kind == "RAW" and len(data) > _MAX_RAW_LENGTH:  # some agents put their whole history in each
                event = {"type": "RAW", "event": f"{redact(data)[:_MAX_RAW_LENGTH]}…"}
            return self._translate_event(event) or violation
        return violation

    def _translate_event(self, event: Event) -> str | None:
        match event:
            case {"type": "STATE_SNAPSHOT" | "STATE_DELTA"}:
                return self._apply_state_event(event)
            case {"type": "ACTIVITY_DELTA", "messageId": activity, "activityType": kind, "patch": patch}:
                if not self._translator.surfaces.apply_patch(activity, kind, patch):
                    return "Its activity is unknown, or the patch does not apply to it."
            case _:
                self._translator.read_event(event)
        self.flush()
        if event["type"] == "MESSAGES_SNAPSHOT":
            self._log_snapshot([message for message in event["messages"] if message["role"] != "activity"])
        return None

    def _apply_state_event(self, event: Event) -> str | None:
        """Apply `event` through `session.state`, which cells and tools may also be changing."""
        self._translator.read_event(event)
        for log_event in self._sequencer.drain_events():
            if log_event["type"] == "STATE_SNAPSHOT":
                self._session.state.replace(log_event["snapshot"])
            elif log_event["type"] == "STATE_DELTA":
                self._session.state.apply_patch(log_event["delta"])
            else:
                self._log.append(log_event)
            return None
        return "The patch does not apply to the state, so nothing changed."

    def _log_snapshot(self, messages: list[Event]) -> None:
        reducer = self._log.reducer
        previous_messages = last.messages if (last := reducer.remote_snapshots.get(reducer.agent)) else []
        pairs = list(zip(previous_messages, messages, strict=False))
        prefix_length = next((index for index, (old, new) in enumerate(pairs) if old != new), len(pairs))
        self._log.append(
            create_custom_event(
                "REMOTE_MESSAGES", RemoteMessages(kept=prefix_length, messages=messages[prefix_length:])
            )
        )

    def _log_protocol_note(self, source: object, data: str, message: str, *, is_violation: bool) -> None:
        self.flush()
        self._note_count += 1
        if self._note_count <= _MAX_NOTE_COUNT:
            kind = source.get("type") if isinstance(source, dict) else None
            message = redact(message)[:_MAX_EXCERPT_LENGTH]
            if self._note_count == _MAX_NOTE_COUNT:
                message += " Later ones in this run are not listed."
            note = ProtocolNote(
                isViolation=is_violation,
                eventType=kind[:80] if isinstance(kind, str) else "Not an event",
                message=message,
                received=redact(data)[:_MAX_EXCERPT_LENGTH],
            )
            self._log.append(create_custom_event("PROTOCOL_NOTE", note))
