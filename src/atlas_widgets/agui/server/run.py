"""One run over HTTP. An interrupt ends the run but not the turn, which the next run continues."""

import asyncio
from collections.abc import AsyncGenerator, Iterable

from ag_ui.core import PROTOCOL_VERSION, RunAgentInput

from ...concurrency.threads import run_in_thread
from ...errors import AtlasError, ValidationError, log_failure
from ...events.wire import Event, create_event
from ...redaction import redact_json
from ...runtime.conversation import Conversation
from ...utils.json_codec import encode_json
from .interrupts import describe_interrupts
from .outbound_events import OutboundEventFilter, create_input_error_event, create_server_error_event
from .run_input import RunInputResult, apply_run_input
from .thread import Thread
from .thread_cache import ThreadCache

HEARTBEAT_SECONDS = 15.0
_COALESCE_SECONDS = 0.01  # deltas that arrive within this interval are sent as one event


class Run:
    def __init__(self, thread_cache: ThreadCache, run_input: RunAgentInput, *, reveal_errors: bool) -> None:
        self._thread_cache = thread_cache
        self._run_input = run_input
        self._reveal_errors = reveal_errors
        self._ids = {"threadId": run_input.thread_id, "runId": run_input.run_id}
        self._loop = asyncio.get_running_loop()
        self._log_changed = asyncio.Event()
        self._is_notified = False
        self._thread: Thread | None = None
        self._input_result: RunInputResult | None = None
        self._error_event: Event = {}
        self._has_ended = False

    async def start(self) -> None:
        """Raises `HTTPException` if no thread can be acquired. Invalid input becomes a RUN_ERROR event."""
        await run_in_thread(self._start_blocking, wait_on_cancel=True)

    async def stream(self) -> AsyncGenerator[bytes]:
        started = create_event("RUN_STARTED", **self._ids, protocolVersion=PROTOCOL_VERSION)
        if not (self._thread and (input_result := self._input_result)):
            yield _encode_frames([started, self._error_event])
            return
        yield _encode_frames(
            [
                started,
                *(
                    [create_event("STATE_SNAPSHOT", snapshot=input_result.state)]
                    if input_result.state
                    else []
                ),
            ]
        )
        conversation, position = self._thread.conversation, input_result.position
        log = conversation.session.log
        event_filter = OutboundEventFilter(input_result.answered_calls, reveal_errors=self._reveal_errors)
        while True:
            with log.lock:
                self._is_notified = False
                self._log_changed.clear()
                is_handled = not input_result.awaits_handler or conversation.session.callbacks.is_drained
                frames = _encode_frames(event_filter.translate_events(log.get_events(position), log.reducer))
                position = log.position
                is_finished = is_handled and self._thread.is_idle_or_paused
                terminal_event = (
                    self._create_terminal_event(conversation, event_filter) if is_finished else None
                )
            if frames:
                yield frames
            if terminal_event:
                await run_in_thread(self._thread.save)
                self._has_ended = True
                yield _encode_frames([terminal_event | event_filter.get_usage_fields()])
                return
            try:
                if is_handled:  # otherwise poll, since no event is logged when a handler returns
                    await asyncio.wait_for(self._log_changed.wait(), HEARTBEAT_SECONDS)
                await asyncio.sleep(_COALESCE_SECONDS)
            except TimeoutError:
                yield b": waiting\n\n"  # a heartbeat, so that proxies do not close an idle connection

    async def close(self) -> None:
        """Release the thread. If the client disconnected early, cancel the work that this run started."""
        await run_in_thread(self._close_blocking, wait_on_cancel=True)

    def _start_blocking(self) -> None:
        try:
            self._thread = self._thread_cache.acquire(self._run_input)
            log = self._thread.conversation.session.log
            with log.lock:
                log.listeners.append(self._notify_stream)
            self._input_result = apply_run_input(self._thread, self._run_input)
            if self._thread_cache.is_closed and self._input_result.has_acted:
                self._thread.conversation.cancel()
        except ValidationError as error:
            self._error_event = create_input_error_event(error)
        except AtlasError as error:
            log_failure("Starting a run", error)
            self._error_event = create_server_error_event(error.kind, str(error), reveal=self._reveal_errors)

    def _close_blocking(self) -> None:
        if (thread := self._thread) is None:
            return
        try:
            log = thread.conversation.session.log
            with log.lock:
                log.listeners.remove(self._notify_stream)
            if self._input_result and self._input_result.has_acted and not self._has_ended:
                thread.conversation.cancel()
                thread.save()
        finally:
            self._thread_cache.release(self._run_input)

    def _notify_stream(self, _: Event) -> None:
        if not self._is_notified:
            self._is_notified = True
            self._loop.call_soon_threadsafe(self._log_changed.set)

    def _create_terminal_event(self, conversation: Conversation, event_filter: OutboundEventFilter) -> Event:
        outcome: Event = {"type": "success"}
        if interrupts := describe_interrupts(conversation):
            outcome = {"type": "interrupt", "interrupts": interrupts}
        elif pending := {interrupt.id for interrupt in conversation.pending}:
            if pending_call_ids := [call for call in event_filter.started_calls if call in pending]:
                outcome["pendingToolCallIds"] = pending_call_ids
        elif terminal_event := event_filter.terminal_event:
            return terminal_event if terminal_event["type"] == "RUN_ERROR" else terminal_event | self._ids
        return create_event("RUN_FINISHED", **self._ids, outcome=outcome)


def _encode_frames(events: Iterable[Event]) -> bytes:
    return b"".join(
        b"data: " + encode_json(redact_json(outbound_event)) + b"\n\n" for outbound_event in events
    )
