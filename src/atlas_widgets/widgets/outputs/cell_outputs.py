"""A chat's cell outputs: its static record, and turn views under the cells that wait for a turn."""

import contextlib
from collections.abc import Callable, Iterator

from ...concurrency.threads import is_on_main_thread
from ...events.wire import Event
from ...runtime.session import Session
from ...runtime.wait import InterruptHost
from ..hosts import comm_interceptor
from ..hosts.kernel import get_current_execution_id, get_current_kernel, is_headless, is_interactive
from ..hosts.marimo_cells import is_marimo_cell_thread
from .cell_record import CellRecord
lazy from ...runtime.turn import Turn
lazy from .turn_view import TurnOutput


class CellOutputs(InterruptHost["Turn"]):
    def __init__(self, session: Session, chat_id: str, flush: Callable[[], None], *, record: bool) -> None:
        self.is_recording = record
        self.record_client_id = ""
        """The client whose copy of the record can be updated. A page reload creates a new client ID."""
        self._hidden_turns: set[Turn] = set()
        self._session = session
        self._chat_id = chat_id
        self._cell_record = CellRecord(session, flush)
        self._latest_client_id = ""
        self._has_record = False
        self._display_execution_id: object = None
        self._active_outputs: list[TurnOutput] = []

    def on_event(self, event: Event) -> None:
        self._cell_record.on_event(event)

    def on_change(self) -> None:
        """Called under the log's lock whenever a turn may have ended."""
        for output in [output for output in self._active_outputs if output.turn.done]:
            self._active_outputs.remove(output)
            self._session.callbacks.submit("Recording a turn", output.finalize_output)

    def register_client(self, client_id: str) -> None:
        self._latest_client_id = client_id
        if self._has_record and not self.record_client_id:
            self.record_client_id = client_id
            self._session.notify_changed()

    def on_chat_displayed(self) -> None:
        self._display_execution_id = get_current_execution_id()
        if self.is_recording and get_current_kernel() is not None:
            self._cell_record.display_record()
            self._has_record, self.record_client_id = True, self._latest_client_id
            self._session.notify_changed()

    @contextlib.contextmanager
    def display_while_waiting(self, turn: Turn, *, show: bool) -> Iterator[None]:
        """Wrap a wait for `turn`. Without `show`, display interrupts only if the chat was never displayed."""
        if show:
            self._display_turn(turn)
        elif self._display_execution_id is not None:
            self._hidden_turns.add(turn)
        try:
            yield
        finally:
            self._hidden_turns.discard(turn)

    def _display_turn(self, turn: Turn) -> None:
        """Display `turn` under the running cell, unless that cell already displays the chat."""
        if (
            get_current_kernel() is None
            or not is_on_main_thread()
            or self._display_execution_id == get_current_execution_id()
        ):
            return
        output = TurnOutput(self._session, self._chat_id, turn, record=self.is_recording)
        with self._session.log.lock:
            self._active_outputs.append(output)
            self.on_change()

    def display_interrupt(self, turn: Turn) -> bool:
        if self._is_unattended() or not (is_interactive() or self._latest_client_id):
            return False
        is_visible = any(output.turn is turn for output in self._active_outputs) or turn in self._hidden_turns
        if not is_visible:
            self._display_turn(turn)
        return True

    def _is_unattended(self) -> bool:
        return (
            is_headless()
            or is_marimo_cell_thread()
            or (is_interactive() and not comm_interceptor.is_available())
        )
