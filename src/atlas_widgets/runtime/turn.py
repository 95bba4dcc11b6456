"""`Turn`: the handle for waiting on one turn and reading its results."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any, Literal, Self

lazy from ag_ui.core import BaseEvent

from ..errors import ApprovalRequired, AtlasError
from ..events.payloads import ImageContent
from ..events.records import Reply, ToolCall, TurnRecord, Usage
from ..events.timeline import build_timeline_rows
from ..events.wire import to_models
from ..tools.context import current_thread_id, current_tool_context
from .interrupt import Interrupt
from .loop.queue import TurnQueue
from .loop.turn_run import TurnRun
from .wait import block_until, suspend_until

# After a turn ends, a wait continues until the callback queue drains, for at most this long.
_CALLBACK_GRACE_SECONDS = 1.0


class Turn:
    """One prompt and the agent's response to it. Its properties can be read while it runs."""

    def __init__(self, run: TurnRun, queue: TurnQueue) -> None:
        self._run = run
        self._queue = queue
        self._session = run.session
        self._returned_interrupt_count = 0

    @property
    def prompt(self) -> str | None:
        return self._run.prompt

    @property
    def images(self) -> list[ImageContent]:
        """The images sent with the prompt. They can be passed as `images=` again."""
        return [image.copy() for image in self._run.images]

    @property
    def record(self) -> TurnRecord:
        """For hosts: the event reducer's record of the turn."""
        return self._run.record

    @property
    def done(self) -> bool:
        return self.finish_reason is not None

    @property
    def finish_reason(self) -> str | None:
        """`STOP`, `MAX_TOKENS`, `MAX_AGENT_ROUNDS`, `BUDGET_EXCEEDED:<kind>`, `CANCELLED` or `ERROR`."""
        with self._session.log.lock:
            return self._run.record.finish_reason

    @property
    def error(self) -> AtlasError | None:
        return self._run.error

    @property
    def text(self) -> str:
        """The agent's text, without its thinking. A blank line separates rounds."""
        return self._join_text("text")

    @property
    def thoughts(self) -> str:
        return self._join_text("thought")

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [call for reply in self._get_replies() for call in reply.calls]

    @property
    def usage(self) -> Usage | None:
        """Total tokens of the finished rounds, or `None` if any of them reported no usage."""
        return self.record.usage

    @property
    def cost(self) -> float | None:
        """In USD, or `None` if any round's usage or price is unknown."""
        return self.record.cost

    @property
    def events(self) -> list[BaseEvent]:
        record = self._run.record
        return to_models(self._session.log.get_events(record.start, record.end))

    def timeline(self) -> list[dict[str, Any]]:
        """Return a row for each round, tool call and wait for the user, suitable for a DataFrame."""
        record = self._run.record
        return build_timeline_rows(self._session.log.get_events(record.start, record.end))

    def create_retry_run(self) -> TurnRun:
        """For hosts: create a run that continues this turn after the provider's Retry-After delay."""
        run = TurnRun(self._session, None)
        run.retry_at = self._run.retry_at
        return run

    def cancel(self) -> None:
        """Stop this turn, or remove it from the queue."""
        self._queue.cancel(self._run)

    def wait(self, timeout: float | None = None) -> Self:
        """Wait for the turn to end with any finish reason, and return it.

        After `timeout` seconds, raise `TimeoutError`; the turn keeps running. With no `timeout`, an
        interrupt that no widget can answer raises `ApprovalRequired`.
        """
        return self._wait_for_end(timeout, requires_user=timeout is None)

    def __await__(self) -> Generator[Any, None, Self]:
        with self._handle_wait_errors():
            yield from suspend_until(self._create_end_predicate(requires_user=True)).__await__()
        self._session.flush_journal_or_raise()
        return self

    def next_interrupt(self, timeout: float | None = None) -> Interrupt | None:
        """Wait for the next interrupt. Each is returned once; `None` means that the turn has ended."""
        interrupts = self._run.gate.interrupts

        def has_interrupt_or_ended() -> bool:
            self._queue.end_inherited_turns()
            if self._queue.active is not self._run and timeout is None and not self.done:
                self._raise_if_deadlocked(requires_user=True)  # the active turn may be interrupted
            return self.done or len(interrupts) > self._returned_interrupt_count

        with self._handle_wait_errors():
            block_until(has_interrupt_or_ended, timeout)
        self._session.flush_journal()
        with self._session.log.lock:
            if not self.done and len(interrupts) > self._returned_interrupt_count:
                self._returned_interrupt_count += 1
                return interrupts[self._returned_interrupt_count - 1]
        self._session.flush_journal_or_raise()
        return None

    def wait_or_raise(self) -> Self:
        """For hosts: wait as `ask` does, raising the turn's error or `ApprovalRequired`."""
        self._wait_for_end(None, requires_user=True)
        if self.error is not None:
            raise self.error
        return self

    def _wait_for_end(self, timeout: float | None, *, requires_user: bool) -> Self:
        with self._handle_wait_errors():
            try:
                block_until(self._create_end_predicate(requires_user), timeout)
            except TimeoutError:
                if not self.done:
                    raise
        self._session.flush_journal_or_raise()
        return self

    def _create_end_predicate(self, requires_user: bool) -> Callable[[], bool]:
        ended_at: float | None = None

        def has_ended() -> bool:
            nonlocal ended_at
            self._queue.end_inherited_turns()
            if not self.done:
                self._raise_if_deadlocked(requires_user)
                return False
            ended_at = ended_at or time.monotonic()
            is_overdue = time.monotonic() - ended_at > _CALLBACK_GRACE_SECONDS
            return is_overdue or self._session.callbacks.is_drained

        return has_ended

    def _raise_if_deadlocked(self, requires_user: bool) -> None:
        if current_thread_id.get() == self._session.log.thread_id:
            self.cancel()
            raise AtlasError("A tool cannot wait for its own conversation, which is waiting for the tool.")
        if (caller := current_tool_context.get()) is not None and caller.stopped.is_set():
            self.cancel()  # a tool that waits for this turn has been stopped
        active = self._queue.active
        interrupt = active.gate.get_unhandled_interrupt() if active else None
        if active is None or interrupt is None:
            return
        can_click = self._session.interrupt_host.display_interrupt(self)
        if can_click or not requires_user:
            return
        subject = "This turn"
        if active is not self._run:
            self.cancel()  # otherwise a caller that retries would run its prompt twice
            subject = "This prompt was not sent, because an earlier turn"
        raise ApprovalRequired(
            f"{subject} is waiting for a decision on {interrupt.tool}, and no click can reach it here. "
            "The pause is still open: answer it through `pending`, use start() and next_interrupt(), "
            "or pass on_interrupt=.",
            interrupt=interrupt,
            turn=Turn(active, self._queue) if active is not self._run else self,
        )

    @contextlib.contextmanager
    def _handle_wait_errors(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt, asyncio.CancelledError:
            self.cancel()
            raise
        except ApprovalRequired, TimeoutError:
            self._session.flush_journal()  # the state that the exception reports must survive a crash
            raise

    def _get_replies(self) -> list[Reply]:
        _ = self._session.log.reducer  # reading this property applies pending deltas to the record
        return list(self._run.record.replies)

    def _join_text(self, kind: Literal["text", "thought"]) -> str:
        return "\n\n".join(text for reply in self._get_replies() if (text := reply.written(kind)).strip())

    def __repr__(self) -> str:
        text = self.text
        text_preview = repr(text if len(text) <= 80 else text[:79] + "…")
        return f"<Turn {self.finish_reason or 'running'}, {len(self.tool_calls)} tool calls: {text_preview}>"
