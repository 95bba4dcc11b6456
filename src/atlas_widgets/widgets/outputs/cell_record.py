"""The static transcript that a chat writes to its cell's output, so that saving the notebook stores it."""

import itertools
import secrets
import threading
from collections.abc import Callable
from typing import Any

from IPython.display import display, update_display

from ...events.log import Log
from ...events.wire import Event
from ...redaction import redact
from ...runtime.session import Session
from ...utils.json_codec import copy_json
from ...utils.markup import join_html
from ..hosts.kernel import get_current_cell_id
lazy from ...replay.html.transcript import render_record, render_runs

# An output can only be replaced in full, so a single output would be resent after every turn. The record is
# split into outputs that grow by these turn counts, so each turn is resent only a few dozen times.
_CHUNK_TURN_COUNTS = (512, 64, 8)
_MAX_CELL_COUNT = 4


class CellRecord:
    def __init__(self, session: Session, before_sending: Callable[[], None]) -> None:
        self._session = session
        self._before_sending = before_sending
        self._display_ids_by_cell: dict[str | None, list[str]] = {}
        """The display IDs for each cell that has displayed the chat."""
        self._output_markups = [""] * (len(_CHUNK_TURN_COUNTS) + 1)
        self._history_start = 0
        self._read_position = 0
        self._read_turn_count = 0
        self._turn_markups: list[str] = []
        """The markup of each finished turn, including the events since the previous turn."""
        self._refresh_lock = threading.Lock()
        self._is_refresh_scheduled = False

    def display_record(self) -> None:
        """Add the record's outputs to the running cell."""
        with self._refresh_lock:
            self._render_record()
            cell_id, display_ids = get_current_cell_id(), [secrets.token_hex(8) for _ in self._output_markups]
            self._display_ids_by_cell.pop(cell_id, None)
            self._display_ids_by_cell = dict(
                [*self._display_ids_by_cell.items(), (cell_id, display_ids)][-_MAX_CELL_COUNT:]
            )
            for display_id, markup in zip(display_ids, self._output_markups, strict=True):
                display(to_mime_bundle(markup), raw=True, display_id=display_id)  # type: ignore[no-untyped-call]

    def on_event(self, event: Event) -> None:
        if (
            self._display_ids_by_cell
            and not self._is_refresh_scheduled
            and event["type"] in ("RUN_FINISHED", "RUN_ERROR")
        ):
            reducer = self._session.log.reducer
            # A run between turns, such as a state change, is recorded with the next turn.
            if len(reducer.turns) > self._read_turn_count or reducer.history_start != self._history_start:
                self._is_refresh_scheduled = True
                self._session.callbacks.submit("Refreshing the record", self._refresh_record)

    def _refresh_record(self) -> None:
        self._is_refresh_scheduled = False
        self._before_sending()
        with self._refresh_lock:
            self._render_record()

    def _render_record(self) -> None:
        with self._session.log.lock:
            is_new_history = self._history_start != self._session.log.reducer.history_start
            new_turns = self._read_finished_turns(self._session.log)
        if not new_turns and not (is_new_history and any(self._output_markups)):
            return
        self._turn_markups += map(render_runs, new_turns)
        last_index = max(len(self._turn_markups) - 1, 0)
        boundaries = [
            0,
            *(last_index - last_index % step for step in _CHUNK_TURN_COUNTS),
            len(self._turn_markups),
        ]
        first_new_index = 0 if is_new_history else len(self._turn_markups) - len(new_turns)
        for output_index, (start, end) in enumerate(itertools.pairwise(boundaries)):
            # Outputs that end before `first_new_index` are unchanged.
            if end >= first_new_index or start == end:
                self._update_output(output_index, self._render_turn_range(start, end))

    def _read_finished_turns(self, log: Log) -> list[list[Event]]:
        reducer, new_turns = log.reducer, []
        if self._history_start != reducer.history_start:
            self._history_start = self._read_position = reducer.history_start
            self._turn_markups = []
        for turn in reducer.turns[self._read_turn_count :]:
            if turn.end is None:
                break
            self._read_turn_count += 1
            if turn.start >= self._read_position:
                new_turns.append(log.get_events(self._read_position, turn.end))
                self._read_position = turn.end
        return new_turns

    def _render_turn_range(self, start: int, end: int) -> str:
        if start == end:
            return ""
        span = f"turn {end}" if end - start == 1 else f"turns {start + 1} to {end}"
        state = _copy_displayed_state(self._session.log) if end == len(self._turn_markups) else None
        summary = f"Record of this chat: {span}"
        return render_record(
            join_html(self._turn_markups[start:end]), summary=summary, is_open=False, state=state
        )

    def _update_output(self, output_index: int, markup: str) -> None:
        if markup != self._output_markups[output_index]:
            self._output_markups[output_index] = markup
            for display_ids in self._display_ids_by_cell.values():
                update_display(to_mime_bundle(markup), raw=True, display_id=display_ids[output_index])  # type: ignore[no-untyped-call]


def to_mime_bundle(markup: str) -> dict[str, str]:
    # Any HTML output, even an empty one, makes JupyterLab load its typesetter before rendering the chat.
    return {"text/html": redact(markup)} if markup else {"text/plain": ""}


def _copy_displayed_state(log: Log) -> dict[str, Any]:
    """Return a copy of the itinerary, the only part of the state that a record displays."""
    with log.lock:
        return {"itinerary": copy_json((log.reducer.state or {}).get("itinerary"))}
