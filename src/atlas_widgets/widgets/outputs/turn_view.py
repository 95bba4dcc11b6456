"""A live view of one turn, under the cell that waits for it."""

import secrets

import traitlets
from IPython.display import display, update_display

from ...concurrency.event_loop import schedule_on_core_loop
from ...runtime.session import Session
from ...runtime.turn import Turn
from ..hosts.kernel import is_interactive
from ..transport.base_widget import AtlasWidget
from .cell_record import to_mime_bundle
lazy from ...replay.html.transcript import render_record, render_runs

_CLOSE_DELAY_SECONDS = 10


class TurnView(AtlasWidget):
    """Has no event or action transport: in the front end it uses its chat's store and connection."""

    _turns = traitlets.List(traitlets.Int(allow_none=True)).tag(sync=True)
    """The start index and exclusive end index of the displayed turns. The end is `None` until known."""

    def __repr__(self) -> str:
        return "<A turn, shown while it runs>"


class TurnOutput:
    """The output that shows a turn: live while it runs, and then its static record."""

    def __init__(self, session: Session, chat_id: str, turn: Turn, *, record: bool) -> None:
        self.turn = turn
        self._session = session
        self._is_recording = record
        self._display_id = secrets.token_hex(8)
        # For a queued turn, start at the running turn, whose interrupts must be visible too.
        with session.log.lock:
            turns = session.log.reducer.turns
            first_index = len(turns) - 1
            while turn.record.has_started and turns[first_index] is not turn.record:
                first_index -= 1
        self._view = TurnView(_chat_id=chat_id, _turns=[first_index, None]) if is_interactive() else None
        bundle = self._view._repr_mimebundle_() if self._view else None
        if bundle or record:
            data, metadata = bundle or (to_mime_bundle(""), {})
            display(data, metadata=metadata, raw=True, display_id=self._display_id)  # type: ignore[no-untyped-call]

    def finalize_output(self) -> None:
        """Replace the finished turn's widget with a static record: widgets reopen as "model not found"."""
        log, record = self._session.log, self.turn.record
        if not self._is_recording:
            if self._view:
                end_index = sum(other_turn.start <= record.start for other_turn in log.reducer.turns)
                self._view._turns = [self._view._turns[0], end_index]
            return
        events = log.get_events(record.start, record.end)
        markup = events and render_record(render_runs(events), summary="Record of this turn", is_open=True)
        update_display(to_mime_bundle(markup or ""), raw=True, display_id=self._display_id)  # type: ignore[no-untyped-call]
        if view := self._view:
            # Delay closing: after a short turn the front end may still be initialising the widget.
            schedule_on_core_loop(view.close, delay=_CLOSE_DELAY_SECONDS)
