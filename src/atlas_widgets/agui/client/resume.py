"""Builds a run's `resume` entries for the interrupts that ended the previous run."""

from ...events.records import RemoteRun, TurnRecord
from ...events.wire import Event
from ...runtime.prompts import log_prompt
from ...runtime.session import Session
from ...runtime.tool_calls import results
from ...runtime.tool_calls.call_run import log_result
from ...utils.json_codec import encode_json
from . import langgraph
from .reader import RunReader
lazy from .interrupts import RemoteInterruptAdapter


class Resumption:
    """AG-UI requires an entry for every interrupt. A new prompt cancels those of an earlier turn."""

    def __init__(self, session: Session, turn: TurnRecord, last_run: RemoteRun | None) -> None:
        is_same_turn = last_run is turn.remote_run
        # Retry sends no entries, so that an agent that still has the interrupts raises them again.
        should_resume = last_run is not None and (is_same_turn or turn.prompt is not None)
        self.calls = (
            [call for call in last_run.awaited_calls if call.interrupt] if last_run and should_resume else []
        )
        self.entries: list[Event] = []
        self._session = session
        self._notes: dict[str, None] = {}
        """Rejection notes for which the response schema has no field."""
        for call in self.calls:
            adapter = RemoteInterruptAdapter(session.log.unredacted_calls.restore_call(call))
            # An approval whose call has a result came from a recording, or from before a failure.
            is_current = is_same_turn and call.decision and (call.output is None or call.was_refused)
            self.entries.append(
                adapter.build_resume_entry() if is_current else adapter.build_cancelled_entry()
            )
            if is_current and call.decision and call.decision.get("note") and not adapter.can_send_note():
                self._notes[call.decision["note"]] = None

    def log_answers(self) -> None:
        """Log the response as the result of each placeholder call, since the agent sends none for it."""
        for call, entry in zip(self.calls, self.entries, strict=True):
            if call.output is None and call.provider_id is None:
                payload = entry.get("payload")
                answer_result = results.ToolCallResult("done", encode_json(payload).decode(), result=payload)
                log_result(
                    self._session,
                    call,
                    results.create_decision_result(call) if call.was_refused else answer_result,
                )
        if not langgraph.has_langgraph_interrupt(self.calls):
            self.log_notes()

    def log_notes(self) -> bool:
        """Log the pending notes as prompts, and return whether there were any."""
        notes, self._notes = self._notes, {}
        for note in notes:
            log_prompt(self._session.log, note, [], None)
        return bool(notes)

    def mark_calls_running(self, reader: RunReader) -> bool:
        """Mark approved calls as running and the others as rejected. Return whether any will run."""
        has_approved_call = False
        for call in self.calls:
            if call.output is None and call.provider_id and call.was_refused:
                reader.turn_writer.statuses[call.provider_id] = "rejected"
            elif call.output is None:
                reader.set_status(call, "running")
                has_approved_call = True
        return has_approved_call
