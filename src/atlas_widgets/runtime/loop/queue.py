"""Turns run one at a time, in the order started."""

import collections

from ...errors import AtlasError
from ..session import Session
lazy from .turn_run import TurnRun


class TurnQueue:
    def __init__(self, session: Session) -> None:
        self.active: TurnRun | None = None
        self.waiting: collections.deque[TurnRun] = collections.deque()
        self.close_reason = ""
        self._is_inherited = False
        self._session = session

    @property
    def is_stopping(self) -> bool:
        """Whether the active turn has been cancelled but has not ended yet."""
        active = self.active
        return active is not None and active.is_stopping

    def reset_after_fork(self) -> None:
        self._is_inherited = self.active is not None

    def end_inherited_turns(self) -> None:
        """In a forked child, end the parent's turns. Done lazily, since most children never use them."""
        if self._is_inherited:
            with self._session.log.lock:
                self._is_inherited = False
                for run in list(self.waiting):
                    self._cancel_run(run)
                if self.active and self.active.record.has_started and not self.active.record.finish_reason:
                    self.active.close_inherited_turn()
                self.active = None

    def check_open(self) -> None:
        if self.close_reason:
            raise AtlasError(self.close_reason)

    def close(self, reason: str) -> None:
        with self._session.log.lock:
            self.close_reason = reason
            self.cancel_all()
            self._session.notify_changed()

    def add(self, run: TurnRun) -> None:
        with self._session.log.lock:
            self.check_open()
            self.end_inherited_turns()
            self.waiting.append(run)
            self._start_next_run()

    def cancel(self, run: TurnRun) -> None:
        """Cancel `run`. If it has not started, no events are logged."""
        self._session.log.run_atomically(lambda: self._cancel_run(run))

    def cancel_all(self) -> None:
        def cancel_runs() -> None:
            for run in filter(None, [*self.waiting, self.active]):
                self._cancel_run(run)

        self._session.log.run_atomically(cancel_runs)

    def _cancel_run(self, run: TurnRun) -> None:
        self.end_inherited_turns()
        if run is self.active:
            run.stop()
        elif run.record.finish_reason is None:  # it is queued, or about to be
            if run in self.waiting:
                self.waiting.remove(run)
            run.record.finish_reason = "CANCELLED"
            self._session.notify_changed()

    def _start_next_run(self) -> None:
        while self.active is None and self.waiting:
            run = self.active = self.waiting.popleft()
            try:
                run.start(on_end=self._on_end)
            except AtlasError as error:  # the agent became invalid while this turn was queued
                self.active, run.error, run.record.finish_reason = None, error, "ERROR"
        self._session.notify_changed()

    def _on_end(self) -> None:
        self.active = None
        self._start_next_run()
