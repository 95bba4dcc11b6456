"""A conversation's list of turns, with operations to record and replace it."""

import contextlib
from collections.abc import Callable, Iterable, Sequence

from ...concurrency.event_loop import is_on_core_loop
from ...errors import ValidationError
from ...events.records import TurnRecord, sum_spending
from ...events.wire import Event, create_custom_event
from ...redaction import redact_json
from ..loop.queue import TurnQueue
from ..session import Session
from ..wait import block_until
from .recording import extract_events
lazy from ...replay.normalise import normalise
lazy from ...replay.replay import Replay
lazy from ..loop.turn_run import TurnRun
lazy from ..tool_calls.restore import append_recording, close_unfinished_calls
lazy from ..turn import Turn

type Turns = Turn | int | slice | Iterable[Turn | int] | None

_WAIT_TIMEOUT_SECONDS = 5


class TurnHistory:
    def __init__(self, session: Session, queue: TurnQueue) -> None:
        self.turns: list[Turn] = []
        self._session = session
        self._queue = queue

    def create_replay(
        self, turns: Sequence[TurnRecord] | None = None, *, before: TurnRecord | None = None
    ) -> Replay:
        log = self._session.log
        with log.lock:
            self._session.state.publish_changes()
            if turns is None:
                events = extract_events(log, [(log.reducer.history_start, before.start if before else None)])
            else:
                spans = sorted({(turn.start, turn.end) for turn in turns if turn.has_started})
                # A remote agent's message snapshot also contains the turns that were not selected.
                events = [
                    event for event in extract_events(log, spans) if event.get("name") != "REMOTE_MESSAGES"
                ]
            is_complete_log = turns is None and log.reducer.history_start == 0 and not log.reducer.open_run_id
        events = redact_json(events)  # for keys that were registered after they were logged
        # A partial log may refer to omitted events, or end inside a message.
        return Replay(
            events if is_complete_log else normalise(events), modules=self._session.surfaces.modules
        )

    def select_turn_records(self, turns: Turn | int | slice | Iterable[Turn | int]) -> list[TurnRecord]:
        all_turns = list(self.turns)
        known_turns = set(all_turns)
        if isinstance(turns, slice):
            return [turn.record for turn in all_turns[turns]]
        records = []
        for turn in turns if isinstance(turns, Iterable) else [turns]:
            selected = (
                all_turns[turn]
                if isinstance(turn, int) and -len(all_turns) <= turn < len(all_turns)
                else turn
            )
            if not isinstance(selected, Turn) or selected not in known_turns:
                raise ValidationError(
                    f"{turn!r:.80} is not one of this conversation's {len(all_turns)} turns."
                )
            records.append(selected.record)
        return records

    def load_snapshot(self, snapshot: Event) -> None:
        def append_snapshot() -> None:
            with self._session.log.ensure_open_run():
                self._session.log.append(snapshot)

        self._replace_history(append_snapshot)

    def load_events(self, recorded: Sequence[Event], *, is_copy: bool = True) -> None:
        """Load `recorded`. `is_copy` means that its source conversation may still decide its interrupts."""

        def import_recording() -> TurnRun | None:
            if (unfinished := self.import_events(recorded)) and is_copy:
                # Log `isCopy` here, so that it is stored with the recording and survives a crash.
                for call in unfinished.record.open_calls:
                    if call.pause and call.status in ("waiting", "pending") and not call.was_refused:
                        self._session.log.append(
                            create_custom_event("INTERRUPT_REQUESTED", call.pause | {"isCopy": True})
                        )
            self._session.loaded_end_position = self._session.log.position
            return unfinished

        self._replace_history(import_recording)

    def rewind_to_turn(self, turn: TurnRecord) -> None:
        log = self._session.log
        discarded_spending = [
            reply.spending
            for record in log.reducer.turns
            if record.start >= turn.start
            for reply in record.billed_replies
        ]
        discarded_spending += [
            event["value"]
            for event in log.get_events(turn.start)
            if event.get("name") == "DISCARDED_SPENDING"
        ]
        self.load_events(self.create_replay(before=turn).wire)
        if discarded_spending:
            with log.ensure_open_run():
                log.append(create_custom_event("DISCARDED_SPENDING", sum_spending(discarded_spending)))

    def _replace_history(self, replace: Callable[[], TurnRun | None]) -> None:
        """Call `replace`, which returns the turn to resume. A named conversation starts a new entry."""
        session, log = self._session, self._session.log

        def replace_and_resume() -> None:
            with log.lock:
                self._queue.check_open()
                self._queue.end_inherited_turns()
                if self._queue.active:
                    raise ValidationError("A turn is under way. Wait for it, or cancel it, first.")
                if journal := session.journal:
                    journal.unsubscribe_from_log()
                self.turns = []
                unfinished = replace()
                if journal:
                    journal.subscribe_to_log(
                        initial_events=extract_events(log, [(log.reducer.history_start, None)])
                    )
                self._resume_or_close_turn(unfinished)

        self.wait_for_stop()
        log.run_atomically(replace_and_resume)
        self._wait_for_interrupts()
        session.flush_journal_or_raise()

    def import_events(self, recorded: Sequence[Event]) -> TurnRun | None:
        """Append `recorded`; the caller holds `log.lock`. Return its unfinished last turn, if any."""
        session, reducer = self._session, self._session.log.reducer
        append_recording(session, recorded)
        runs = [
            TurnRun.from_record(session, turn)
            for turn in reducer.turns
            if turn.start >= reducer.history_start
        ]
        self.turns = [Turn(run, self._queue) for run in runs]
        return runs[-1] if runs and runs[-1].record.finish_reason is None else None

    def resume_turn(self, run: TurnRun | None) -> None:
        """Reopen the pending interrupts of the loaded turn `run`; finish it if there are none."""
        self._session.log.run_atomically(lambda: self._resume_or_close_turn(run))
        self._wait_for_interrupts()

    def _resume_or_close_turn(self, run: TurnRun | None) -> None:
        log = self._session.log
        if run is None and log.reducer.open_run_id:
            log.finish_run()
        has_pending_interrupts = close_unfinished_calls(self._session, run.record if run else None)
        if run and has_pending_interrupts:
            self._queue.add(run)
        elif run:
            run.close_truncated_turn()

    def _wait_for_interrupts(self) -> None:
        """Wait until the resumed turn has reopened its interrupts, so that `pending` is complete."""
        if run := self._queue.active:
            self._wait_until(
                lambda: bool((run.gate.interrupts and not run.gate.validating_calls) or run.record.end)
            )

    def wait_for_stop(self) -> None:
        self._wait_until(lambda: not self._queue.is_stopping)

    def _wait_until(self, predicate: Callable[[], bool]) -> None:
        if not is_on_core_loop():
            with contextlib.suppress(TimeoutError):
                block_until(predicate, _WAIT_TIMEOUT_SECONDS)
