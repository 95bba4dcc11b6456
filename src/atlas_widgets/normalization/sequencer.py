"""Enforces valid event order: every start event has an end event, and every referenced ID exists."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..events.payloads import CallOutcome, ErrorInfo, RoundInfo, RoundOutcome, RunInfo
from ..events.reducer import EventReducer
from ..events.wire import DELTA_ID_FIELDS, Event, create_custom_event, create_event, get_atlas_metadata
from .patchable_json import PatchableJson
from .validation import CUSTOM_PAYLOADS, wrap_as_raw_event

EXTERNAL_PROVIDER = "ag-ui"
NO_RESULT_MESSAGE = "The recording holds no result for this call."
_END_EVENT_TYPES = frozendict(
    {
        "TEXT_MESSAGE_START": "TEXT_MESSAGE_END",
        "TEXT_MESSAGE_CONTENT": "TEXT_MESSAGE_END",
        "REASONING_START": "REASONING_END",
        "REASONING_MESSAGE_START": "REASONING_MESSAGE_END",
        "REASONING_MESSAGE_CONTENT": "REASONING_MESSAGE_END",
        "TOOL_CALL_ARGS": "TOOL_CALL_END",
    }
)


@dataclass
class TrackedCall:
    id: str
    """Unique in the log, even if its source used one id twice."""
    name: str
    interrupt: Event | None = None
    """The interrupt request, while the call waits for a decision."""
    still_running: bool = False


class EventSequencer:
    """`write` appends each validated event to `output_events`, or drops it if it is out of sequence."""

    def __init__(self) -> None:
        self.output_events: list[Event] = []
        self.current_timestamp = 0
        self.run: Event | None = None
        self.step: Event | None = None
        self.calls: dict[str, TrackedCall] = {}
        """Keyed by the source's call ID."""
        self.pending_calls: dict[str, TrackedCall] = {}
        self._pending_ends: dict[tuple[str, str], None] = {}
        """The type and ID of each pending end event, in the order of their start events."""
        self._message_ids: set[str] = set()
        self._prompt_ids: set[str] = set()
        self._surface_ids: set[str] = set()
        self._state = PatchableJson({})
        self._id_counters: dict[str, int] = {}
        self._agent = self._model = ""
        self._handlers: dict[str, Callable[[Event], None]] = {
            "RUN_STARTED": self._start_run,
            "STEP_STARTED": self._start_step,
            "STEP_FINISHED": self._finish_step,
            "TOOL_CALL_START": self._start_call,
            "TOOL_CALL_RESULT": self._handle_call_result,
            "REASONING_ENCRYPTED_VALUE": self._handle_signature,
            "MESSAGES_SNAPSHOT": self._replace_history,
            "CUSTOM": self._handle_custom_event,
            "RAW": self._emit_event,
            **dict.fromkeys(("RUN_FINISHED", "RUN_ERROR"), self._end_run),
            **dict.fromkeys(("STATE_SNAPSHOT", "STATE_DELTA"), self._update_state),
            **dict.fromkeys(("ACTIVITY_SNAPSHOT", "ACTIVITY_DELTA"), self._update_surface),
            **dict.fromkeys(_END_EVENT_TYPES, self._start_message),
            **dict.fromkeys((*DELTA_ID_FIELDS, *_END_EVENT_TYPES.values()), self._continue_stream),
        }

    def write(self, new_event: Event) -> None:
        if self.run is None and new_event["type"] != "RUN_STARTED":
            self.start_run({"turn": False}, "atlas", "between")
            self.write(new_event)
            self.write(create_event("RUN_FINISHED"))
        elif handler := self._handlers.get(new_event["type"]):
            handler(new_event)
        else:
            self._emit_event(wrap_as_raw_event(new_event))

    def drain_events(self) -> list[Event]:
        events, self.output_events = self.output_events, []
        return events

    def resume_from(self, reducer: EventReducer, host: str) -> None:
        """Continue the open turn of the live log in `reducer`, and start a round of the agent at `host`."""
        self.run, self._agent, self._model = (
            create_event("RUN_STARTED", runId=reducer.open_run_id),
            reducer.agent,
            host,
        )
        self._id_counters = dict.fromkeys((*reducer.calls, *reducer.surfaces), 1)
        for logged_call in reducer.calls.values():
            call = self.calls[logged_call.provider_id or logged_call.id] = TrackedCall(
                logged_call.id, logged_call.name
            )
            self.calls.setdefault(logged_call.id, call)  # a local model's call is sent under this id
            if logged_call.output is None:
                self.pending_calls[call.id] = call
        self._surface_ids = set(reducer.surfaces)
        self._state = PatchableJson(reducer.state or {})
        self._ensure_step()

    @property
    def is_streaming(self) -> bool:
        return bool(self._pending_ends)

    def is_accepting_arguments(self, source_id: str) -> bool:
        return source_id in self.calls and ("TOOL_CALL_END", self.calls[source_id].id) in self._pending_ends

    def allocate_id(self, requested_id: str) -> str:
        candidate_id = requested_id
        while candidate_id in self._id_counters or not candidate_id:
            self._id_counters[requested_id] = self._id_counters.get(requested_id, 1) + 1
            candidate_id = f"{requested_id}-{self._id_counters[requested_id]}"
        self._id_counters[candidate_id] = 1
        return candidate_id

    def start_run(self, info: RunInfo, thread: str, run: str) -> None:
        self._start_run(create_event("RUN_STARTED", info, threadId=thread, runId=self.allocate_id(run)))

    def abort_run(self) -> None:
        if self.run:
            message = "The recording of this turn stops before its end."
            self._end_run(create_event("RUN_ERROR", ErrorInfo(retryAfter=None), message=message))

    def end_step(self, reason: str, end_time: int | None = None, **outcome_fields: Any) -> None:
        """Finish the open step, if any. `outcome_fields` are additional keys of the `RoundOutcome`."""
        self._close_all_streams()
        if self.step:
            start_time = self.step["timestamp"]
            latency = max((end_time or self.current_timestamp) - start_time, 0) if start_time else 0
            outcome = RoundOutcome(finishReason=reason, latencyMs=latency, usage=None, cost=None)
            self._finish_step(create_event("STEP_FINISHED", {**outcome, **outcome_fields}))

    def _emit_event(self, new_event: Event) -> None:
        if new_event.get("timestamp") is None:
            new_event["timestamp"] = self.current_timestamp
        self.output_events.append(new_event)

    def _start_run(self, new_event: Event) -> None:
        self.abort_run()
        if get_atlas_metadata(new_event)["turn"]:
            self._agent = get_atlas_metadata(new_event).setdefault("agent", "")
        self.run = new_event
        self._emit_event(new_event)

    def _end_run(self, new_event: Event) -> None:
        assert self.run
        self.end_step("ERROR" if new_event["type"] == "RUN_ERROR" else "STOP")
        for call in self.pending_calls.values():
            if call.interrupt:
                call.interrupt = None
                self._emit_event(
                    create_custom_event("INTERRUPT_RESUMED", {"toolCallId": call.id, "action": "cancelled"})
                )
            fields = {
                "messageId": self.allocate_id(f"{call.id}-result"),
                "toolCallId": call.id,
                "role": "tool",
            }
            self._emit_event(
                create_event(
                    "TOOL_CALL_RESULT", CallOutcome(status="cancelled"), content=NO_RESULT_MESSAGE, **fields
                )
            )
        if new_event["type"] == "RUN_ERROR":
            new_event.setdefault("code", "error")
        else:
            new_event["threadId"], new_event["runId"] = self.run["threadId"], self.run["runId"]
        self._emit_event(new_event)
        self.run = None
        self.pending_calls.clear()
        self._message_ids.clear()
        self._prompt_ids.clear()

    def _split_run(self, run_info: RunInfo) -> None:
        """Finish the open run, and start one with `run_info` in the same thread."""
        assert self.run
        thread_id = self.run["threadId"]
        self._end_run(create_event("RUN_FINISHED"))
        self.start_run(run_info, thread_id, "run")

    def _start_step(self, new_event: Event) -> None:
        # Only a turn has rounds, which are billed to it.
        if self.run and get_atlas_metadata(self.run).get("turn") is False:
            self._split_run({"turn": True, "agent": get_atlas_metadata(new_event)["agent"]})
        if self.step:
            self.end_step("STOP")
        self.step = new_event
        self._emit_event(new_event)

    def _ensure_step(self) -> None:
        if self.step is None:
            info = RoundInfo(agent=self._agent, provider=EXTERNAL_PROVIDER, model=self._model)
            self._start_step(create_event("STEP_STARTED", info, stepName=self.allocate_id("round")))

    def _finish_step(self, new_event: Event) -> None:
        if self.step:
            self._close_all_streams()
            new_event["stepName"], self.step = self.step["stepName"], None
            self._emit_event(new_event)

    def _start_message(self, new_event: Event) -> None:
        end_key = (_END_EVENT_TYPES[new_event["type"]], new_event["messageId"])
        if end_key in self._pending_ends:
            return
        if new_event["type"] == "TEXT_MESSAGE_START" and new_event.get("role") == "user":
            self._prompt_ids.add(new_event["messageId"])
        else:
            self._ensure_step()
        if new_event["type"] != "REASONING_START":
            self._message_ids.add(new_event["messageId"])
        self._pending_ends[end_key] = None
        self._emit_event(new_event)

    def _continue_stream(self, new_event: Event) -> None:
        """Emit a delta or end event only if its message or call is open."""
        kind = new_event["type"]
        if not kind.startswith("TOOL"):
            owner = new_event["messageId"]
        elif call := self.calls.get(new_event["toolCallId"]):
            owner = new_event["toolCallId"] = call.id
        else:
            return
        if kind in DELTA_ID_FIELDS:
            if new_event["delta"] and (_END_EVENT_TYPES[kind], owner) in self._pending_ends:
                self._emit_event(new_event)
        elif (kind, owner) in self._pending_ends:
            del self._pending_ends[kind, owner]
            self._emit_event(new_event)

    def _close_stream(self, kind: str, owner: str) -> None:
        if (kind, owner) in self._pending_ends:
            del self._pending_ends[kind, owner]
            self._emit_event({"type": kind, "toolCallId" if kind == "TOOL_CALL_END" else "messageId": owner})

    def _close_all_streams(self) -> None:
        for kind, owner in reversed(list(self._pending_ends)):
            self._close_stream(kind, owner)

    def _start_call(self, new_event: Event) -> None:
        self._ensure_step()
        call = self.calls[new_event["toolCallId"]] = TrackedCall(
            self.allocate_id(new_event["toolCallId"]), new_event["toolCallName"]
        )
        new_event["toolCallId"] = call.id
        self.pending_calls[call.id] = call
        self._pending_ends["TOOL_CALL_END", call.id] = None
        self._emit_event(new_event)

    def _resolve_call(self, payload: Event, field: str = "toolCallId") -> TrackedCall | None:
        if call := self.calls.get(payload[field]):
            payload[field] = call.id
        return call

    def _handle_call_result(self, new_event: Event) -> None:
        if (call := self._resolve_call(new_event)) and self.pending_calls.pop(call.id, None):
            self._close_stream("TOOL_CALL_END", call.id)
            call.interrupt, call.still_running = (
                None,
                get_atlas_metadata(new_event)["status"] == "still_running",
            )
            self._emit_event(new_event)

    def _handle_signature(self, new_event: Event) -> None:
        is_for_call = new_event["subtype"] == "tool-call"
        is_known = (
            self._resolve_call(new_event, "entityId")
            if is_for_call
            else new_event["entityId"] in self._message_ids
        )
        if is_known:
            self._emit_event(new_event)

    def _handle_custom_event(self, new_event: Event) -> None:
        name, value = new_event["name"], new_event["value"]
        if name not in CUSTOM_PAYLOADS:
            self._emit_event(wrap_as_raw_event(new_event) if EventReducer.has_handler(name) else new_event)
        elif name == "PICTURES":
            is_open = ("TEXT_MESSAGE_END", value["owner"]) in self._pending_ends
            if self._resolve_call(value, "owner") or (is_open and value["owner"] in self._prompt_ids):
                self._emit_event(new_event)
        elif name == "TOOL_UPDATE":  # it leaves an interrupt open, and may follow the result
            if self._resolve_call(value):
                self._emit_event(new_event)
        elif "toolCallId" in value:
            if (call := self._resolve_call(value)) and self._apply_call_transition(call, name, value):
                self._close_stream("TOOL_CALL_END", call.id)
                self._emit_event(new_event)
        elif name == "REMOTE_RUN_ENDED":
            value["awaited"] = [entry for entry in value["awaited"] if self._resolve_call(entry)]
            self._emit_event(new_event)
        elif name == "CONTEXT_TRIMMED":
            value["toolCallIds"] = [
                self.calls[entry].id for entry in value["toolCallIds"] if entry in self.calls
            ]
            if value["toolCallIds"]:
                self._emit_event(new_event)
        elif "messageId" not in value or value["messageId"] in self._surface_ids:
            self._emit_event(new_event)

    def _apply_call_transition(self, call: TrackedCall, name: str, value: Event) -> bool:
        """Return whether the event `name` is valid for `call`. If so, update the state of `call`."""
        if name == "TOOL_LATE_RESULT":
            was_running, call.still_running = call.still_running, False
            return was_running
        if call.id not in self.pending_calls:
            return False
        if name == "INTERRUPT_RESUMED":
            if call.interrupt is None:
                return False
            option_ids = [option["id"] for option in call.interrupt["options"]]
            if value["action"] == "selected" and value.get("optionId") not in option_ids:
                return False
        call.interrupt = value if name == "INTERRUPT_REQUESTED" else None
        return True

    def _replace_history(self, new_event: Event) -> None:
        """Discard the surfaces and the finished calls, as the reducer does. Ignored during a step or call."""
        if not (self.step or self.pending_calls):
            # Loaded messages belong to no turn. A later round starts a new one.
            if self.run and get_atlas_metadata(self.run).get("turn"):
                self._split_run({"turn": False})
            self.calls = {source_id: call for source_id, call in self.calls.items() if call.still_running}
            self._id_counters = {call.id: 1 for call in self.calls.values()}
            self._surface_ids.clear()
            self._emit_event(new_event)

    def _update_state(self, new_event: Event) -> None:
        if new_event["type"] == "STATE_SNAPSHOT":
            self._state = PatchableJson(new_event["snapshot"])
        elif not self._state.apply_patch(new_event["delta"]):
            return
        self._emit_event(new_event)

    def _update_surface(self, new_event: Event) -> None:
        if new_event["type"] == "ACTIVITY_DELTA":
            if new_event["messageId"] in self._surface_ids:
                self._emit_event(new_event)
        elif get_atlas_metadata(new_event)["toolCallId"] is None or self._resolve_call(
            get_atlas_metadata(new_event)
        ):
            self._surface_ids.add(new_event["messageId"])
            self._emit_event(new_event)
