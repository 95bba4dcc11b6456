"""Groups external runs into turns."""

from ...events.payloads import ErrorInfo
from ...events.wire import Event, create_event
from ..sequencer import EventSequencer
from .interrupts import InterruptTracker
from .translator import RUN_END_TYPES, Translator
from .turn_writer import TurnWriter, create_run_finished


class ExternalRunReader:
    """A run that ends with an interrupt or with pending client calls shares its turn with the next run."""

    def __init__(self, sequencer: EventSequencer) -> None:
        self._sequencer = sequencer
        self._writer = TurnWriter(sequencer)
        self._translator = Translator(self._writer)
        self._interrupts = InterruptTracker(self._writer)
        self._buffered_events: list[Event] = []
        """The events of a run without `input`, whose prompt may arrive later in a snapshot."""
        self._in_run = False
        self._owns_turn = False

    def read_event(self, source: Event) -> None:
        kind = source["type"]
        if kind == "RUN_STARTED":
            self._flush_buffer()
        if self._buffered_events or (kind == "RUN_STARTED" and "input" not in source):
            self._buffered_events.append(source)
            if kind in RUN_END_TYPES:
                self._flush_buffer()
        else:
            self._translate_event(source)

    def finish(self) -> None:
        """End the external input. The turn stays open if it has interrupts or its run was truncated."""
        self._flush_buffer()
        if self._owns_turn:
            if self._in_run or self._interrupts.calls:
                self._writer.end_round("ERROR")
            else:
                self._writer.end_turn()
        self._interrupts.calls.clear()
        self._in_run = self._owns_turn = False

    def _flush_buffer(self) -> None:
        buffered_events, self._buffered_events = self._buffered_events, []
        if buffered_events:
            self._sequencer.current_timestamp = buffered_events[0].get(
                "timestamp", self._sequencer.current_timestamp
            )
            self._start_run(buffered_events, _get_leading_messages(buffered_events))
        for source in buffered_events[1:]:
            self._translate_event(source)

    def _translate_event(self, source: Event) -> None:
        self._sequencer.current_timestamp = source.get("timestamp", self._sequencer.current_timestamp)
        if source["type"] == "RUN_STARTED":
            self._start_run([source], source["input"]["messages"])
        elif source["type"] in RUN_END_TYPES:
            self._end_run(source)
        else:
            self._translator.read_event(source)
        self._owns_turn = self._sequencer.run is not None

    def _start_run(self, run: list[Event], messages: list[Event]) -> None:
        """Start a run. `run` holds its events received so far, and `messages` the history before it."""
        source, writer, history = run[0], self._writer, self._translator.history
        run_input = source.get("input", {})
        is_waiting = self._owns_turn and not self._in_run and source["threadId"] == writer.thread
        has_new_prompt = history.ends_with_new_prompt(
            messages, trust_ids=bool(run_input) and not run_input.get("resume")
        )
        if is_waiting and self._interrupts.calls and (run_input.get("resume") or not has_new_prompt):
            self._interrupts.resume_interrupts(run_input.get("resume", []))
        elif not (is_waiting and any(map(writer.is_call_pending, _get_answered_call_ids(messages, run)))):
            self._abandon_turn()
        self._interrupts.calls.clear()
        writer.thread, writer.run_name = source["threadId"], source["runId"]
        self._translator.start_run()
        writer.ensure_turn()
        history.write_new_messages(messages, ends_in_prompt=has_new_prompt)
        writer.end_round()
        if isinstance(state := run_input.get("state"), dict) and state:
            self._sequencer.write(create_event("STATE_SNAPSHOT", snapshot=state))
        self._in_run = self._owns_turn = True

    def _abandon_turn(self) -> None:
        if self._owns_turn and not self._in_run:
            self._writer.end_turn(create_run_finished("CANCELLED" if self._interrupts.calls else "STOP"))
        else:
            self._writer.end_round("ERROR")
            self._sequencer.abort_run()
            self._writer.end_turn()

    def _end_run(self, source: Event) -> None:
        writer, usage = self._writer, source.get("usage")
        outcome = source.get("outcome", {})
        if source["type"] == "RUN_ERROR":
            writer.ensure_turn()
            writer.end_round("ERROR", usage)
            fields = {"message": source["message"], "code": source.get("code", "provider")}
            self._end_turn(create_event("RUN_ERROR", ErrorInfo(retryAfter=None), **fields))
        elif outcome.get("type") == "interrupt":
            self._interrupts.open_interrupts(outcome["interrupts"], usage)
        elif outcome.get("type") == "cancelled":
            writer.end_round("CANCELLED", usage)
            self._end_turn(create_run_finished("CANCELLED"))
        else:
            writer.end_round("STOP", usage)
            if not self._sequencer.pending_calls:
                self._end_turn(create_run_finished("STOP"))
        self._translator.start_run()
        self._in_run = False

    def _end_turn(self, end_event: Event) -> None:
        self._writer.end_turn(end_event)
        self._interrupts.calls.clear()


def _get_leading_messages(run: list[Event]) -> list[Event]:
    """Return the messages of the last snapshot in `run`, up to the prompt or the first streamed message."""
    messages: list[Event] = []
    streamed_ids = set()
    for source in run:
        if source["type"] == "MESSAGES_SNAPSHOT":
            messages = source["messages"]
        elif source["type"] in ("TEXT_MESSAGE_START", "TEXT_MESSAGE_CHUNK"):
            if source.get("role") == "user":
                return []
            streamed_ids.add(source.get("messageId"))
    end = max((index + 1 for index, entry in enumerate(messages) if entry["role"] == "user"), default=0)
    if not any(source["type"].startswith("TOOL_CALL") for source in run):
        end = next(
            (index for index in range(end, len(messages)) if messages[index]["id"] in streamed_ids), end
        )
    return messages[:end]


def _get_answered_call_ids(messages: list[Event], run: list[Event]) -> list[str]:
    results = [entry for entry in messages if entry["role"] == "tool"]
    results += [entry for entry in run if entry["type"] == "TOOL_CALL_RESULT"]
    return [result["toolCallId"] for result in results]
