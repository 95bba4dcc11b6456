"""Runs a validated and approved call on its thread or loop, until it returns, is stopped or times out."""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from ...concurrency.event_loop import get_core_loop
from ...concurrency.main_thread import main_thread
from ...concurrency.threads import run_in_thread
from ...concurrency.user_loops import tool_loops
from ...errors import ToolError
from ...events.payloads import CallProgress, CallStatus
from ...events.records import ToolCall
from ...events.wire import create_custom_event
from ...tools.capture.figures import FigureCapture
from ...tools.capture.output import OutputCapture
from ...tools.choice import Choice
from ...tools.context import ToolContext, current_tool_context
from ...tools.tool import AnyTool
from ...utils.memory_size import estimate_size
from ..session import Session
from . import results
from .gate import ApprovalGate
from .progress import ToolProgressThrottle
from .result_rendering import attach_captured_output, render_image, render_result
from .results import ToolCallResult
lazy from ...tools.signature import Arguments

# Long enough for a tool that watches `stopped` to return, short enough for Stop to feel instant.
_STOP_GRACE_SECONDS = 0.15

_ToolTask = asyncio.Task[ToolCallResult]


class ToolExecution:
    def __init__(
        self,
        session: Session,
        gate: ApprovalGate,
        call: ToolCall,
        tool: AnyTool,
        arguments: Arguments,
        context: ToolContext,
        loop_owners: list[object],
    ) -> None:
        self._loop_owners = loop_owners
        self._session = session
        self._gate = gate
        self._call = call
        self._tool = tool
        self._arguments = arguments
        self._progress_throttle = ToolProgressThrottle(session.log, call)
        approved = arguments.json_values if call.decision and call.decision["action"] == "approved" else {}
        self._context = replace(context, approved=approved, on_progress=self._progress_throttle.set_progress)
        self._capture = OutputCapture(self._progress_throttle.append_output)
        self._figures = FigureCapture()
        self._started = get_core_loop().create_future()

    async def run(self, on_result: Callable[[ToolCallResult], None]) -> ToolCallResult | None:
        """Return the result. On a stop or timeout, call `on_result`: twice if the tool keeps running."""
        task = asyncio.create_task(self._run_with_capture())
        try:
            if (timeout := self._tool.timeout) is not None:
                await asyncio.wait([task, self._started], return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([task], timeout=timeout)
            if task.done():
                return task.result()
        except asyncio.CancelledError:
            await self._stop_task(
                task, on_result, results.STILL_RUNNING_RESULT, self._create_result_after_stop
            )
            raise
        assert timeout is not None

        def create_result_after_timeout(task: _ToolTask) -> ToolCallResult:
            return results.create_final_timeout_result(
                timeout, _get_task_result(task), is_late=self._call.status == "still_running"
            )

        await self._stop_task(
            task, on_result, results.create_timeout_result(timeout), create_result_after_timeout
        )
        return None

    async def _stop_task(
        self,
        task: _ToolTask,
        on_result: Callable[[ToolCallResult], None],
        interim_result: ToolCallResult,
        create_result: Callable[[_ToolTask], ToolCallResult],
    ) -> None:
        self._context.stopped.set()
        task.cancel()
        try:
            await asyncio.wait([task], timeout=_STOP_GRACE_SECONDS)
        finally:  # the turn may be cancelled during the grace period of a timeout
            if task.done():
                on_result(create_result(task))
            else:
                self._progress_throttle.flush()
                on_result(interim_result)
                task.add_done_callback(lambda _: on_result(create_result(task)))

    def _create_result_after_stop(self, task: _ToolTask) -> ToolCallResult:
        if call_result := _get_task_result(task):
            return call_result.prepend_note("The user pressed Stop while this tool was running.")
        has_started = self._call.status in ("running", "still_running")
        return results.STOPPED_RESULT if has_started else results.create_not_run_result("CANCELLED")

    async def _run_with_capture(self) -> ToolCallResult:
        current_tool_context.set(self._context)
        try:
            with self._session.state.defer_conversion():
                call_result = await self._dispatch_call()
            if self._figures.managers:
                await run_in_thread(self._show_open_figures, wait_on_cancel=True)
        finally:
            self._figures.is_open = False
            self._capture.close()
            self._progress_throttle.close()
        return attach_captured_output(call_result, self._capture, sends_output=self._tool.sends_output)

    async def _dispatch_call(self) -> ToolCallResult:
        call_result: ToolCallResult
        try:
            if self._tool.main_thread:
                self._set_status("queued")
                call_result = await main_thread.call(self._run_sync_tool, wait_on_cancel=True)
            elif inspect.iscoroutinefunction(self._tool.function):
                await run_in_thread(self._record_start)
                call_result = await tool_loops.run(self._invoke_tool, self._loop_owners, cancel_timeout=None)
            else:
                call_result = await run_in_thread(self._run_sync_tool, wait_on_cancel=True)
            # A sync function may return an awaitable, as a wrapper of an async one does.
            call_result = await tool_loops.resolve_awaitable(
                call_result, self._loop_owners, cancel_timeout=None
            )
        except BaseException as error:
            if isinstance(error, asyncio.CancelledError):
                self._gate.raise_if_closed()
                if self._context.stopped.is_set():
                    raise
            call_result = results.create_error_result(error)
        return call_result

    def _run_sync_tool(self) -> Any:
        self._record_start()
        try:
            return self._invoke_tool()
        finally:
            self._show_open_figures()  # here, since a window's figure is bound to its thread

    def _invoke_tool(self) -> Any:
        tool, arguments, context = self._tool, self._arguments, self._context

        def render(result: Any) -> ToolCallResult:
            call_result = render_result(self._session.surfaces, tool, arguments, context, result)
            return replace(call_result, result_bytes=estimate_size(call_result.result))

        async def render_when_done(awaitable: Awaitable[Any]) -> Any:
            self._begin_capture()
            return await run_in_thread(functools.partial(render, await awaitable), wait_on_cancel=True)

        self._begin_capture()
        result = tool.signature.call(tool.function, arguments, context)
        # Render on this thread, since the result may be bound to it, as a database cursor is.
        return render_when_done(result) if inspect.isawaitable(result) else render(result)

    def _begin_capture(self) -> None:
        self._capture.start()
        self._figures.start()

    def _show_open_figures(self) -> None:
        for figure in self._figures.collect_figures():
            try:
                if figure.axes:
                    self._capture.add_display(functools.partial(render_image, figure))
            except Exception as error:  # a rendering error must not fail a tool that has already run
                self._capture.write(f"A figure could not be drawn. {type(error).__name__}: {error}\n")

    def _record_start(self) -> None:
        """Log and flush the `running` status. It may block on disk I/O, so call it off the event loop."""
        self._set_status("running")
        if not self._session.flush_journal() and self._call.decision:
            # After a crash, the stored log would request this approval again, as if the tool had never run.
            raise ToolError(
                "Not run: its start could not be saved to the library. Ask again once that works."
            )
        self._gate.raise_if_closed()
        get_core_loop().call_soon_threadsafe(self._started.set_result, None)

    def _set_status(self, status: CallStatus) -> None:
        progress = CallProgress(toolCallId=self._call.id, status=status)
        with self._session.log.lock:
            self._gate.raise_if_closed()
            self._session.log.append(create_custom_event("TOOL_STATUS", progress))


def _get_task_result(task: _ToolTask) -> ToolCallResult | None:
    """Return the result of a stopped `task`, or `None` if it was cancelled or returned a `Choice`."""
    return None if task.cancelled() or isinstance(task.result().result, Choice) else task.result()
