"""Event loops for user coroutines, so that a blocking one stalls neither the runtime nor other agents.

Async clients and locks are bound to the loop that first used them, so a coroutine runs on the loop that
its owners last used, unless that loop is blocked. With new owners, it runs on the oldest idle loop.
"""

import asyncio
import concurrent.futures
import contextlib
import contextvars
import inspect
import weakref
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from .event_loop import start_event_loop
from .fork import register_for_fork
from .threads import Outcome, unwrap_outcome

_BLOCKED_AFTER_SECONDS = 0.5
_MAX_UNBLOCKED_LOOP_COUNT = 16  # each loop uses a thread and three file descriptors


class _UserLoop:
    def __init__(self, thread_name: str) -> None:
        self.loop = start_event_loop(thread_name)
        self.task_count = 0

    def finish_task(self, _: object) -> None:
        self.task_count -= 1

    async def is_responsive(self) -> bool:
        probe: concurrent.futures.Future[None] = concurrent.futures.Future()
        self.loop.call_soon_threadsafe(probe.set_result, None, context=contextvars.Context())
        await asyncio.wait([asyncio.wrap_future(probe)], timeout=_BLOCKED_AFTER_SECONDS)
        return probe.done()


class UserLoopPool:
    """A pool of event loops. Call its methods only from the core loop."""

    def __init__(self, thread_name: str) -> None:
        self._thread_name = thread_name
        self._loops: list[_UserLoop] = []
        self._loop_by_owner: dict[int, _UserLoop] = {}
        """Keyed by `id(owner)`, since an owner need not be hashable."""
        register_for_fork(self)

    def reset_after_fork(self) -> None:
        self._loops, self._loop_by_owner = [], {}

    async def run(
        self,
        create_awaitable: Callable[[], Awaitable[Any]],
        owners: Sequence[object],
        *,
        cancel_timeout: float | None,
    ) -> Any:
        """Await `create_awaitable()` on one of the loops, in a copy of the current context.

        Args:
            owners: The functions and objects that may share a client or a lock with this coroutine.
            cancel_timeout: Seconds to wait for the coroutine to end after cancellation; `None` for no limit.
        """
        user_loop = await self._select_loop(owners)
        user_loop.task_count += 1
        self._assign_loop(owners, user_loop)
        remote = _RemoteTask(user_loop.loop, create_awaitable)
        pending = asyncio.wrap_future(remote.future)
        pending.add_done_callback(user_loop.finish_task)
        try:
            await asyncio.shield(pending)
        except asyncio.CancelledError:
            remote.cancel()
            await asyncio.wait([pending], timeout=cancel_timeout)
            if cancel_timeout is not None:
                raise
        return unwrap_outcome(pending.result())

    async def resolve_awaitable(
        self, value: Any, owners: Sequence[object], *, cancel_timeout: float | None
    ) -> Any:
        """Return `value`, awaited with `run` if it is awaitable."""
        if not inspect.isawaitable(value):
            return value
        return await self.run(lambda: value, owners, cancel_timeout=cancel_timeout)

    async def _select_loop(self, owners: Sequence[object]) -> _UserLoop:
        blocked: list[_UserLoop] = []
        while True:
            assigned = (self._loop_by_owner.get(id(owner)) for owner in owners)
            candidate = next(
                (user_loop for user_loop in assigned if user_loop and user_loop not in blocked), None
            )
            if candidate is None:
                loops = [user_loop for user_loop in self._loops if user_loop not in blocked]
                if len(loops) < _MAX_UNBLOCKED_LOOP_COUNT and all(
                    user_loop.task_count for user_loop in loops
                ):
                    self._loops.append(_UserLoop(self._thread_name))
                    return self._loops[-1]
                candidate = min(loops, key=lambda user_loop: user_loop.task_count)
            if not candidate.task_count or await candidate.is_responsive():
                return candidate
            blocked.append(candidate)

    def _assign_loop(self, owners: Sequence[object], user_loop: _UserLoop) -> None:
        for owner in owners:
            with contextlib.suppress(TypeError):  # without a weak reference, its id could be reused
                if id(owner) not in self._loop_by_owner:
                    weakref.finalize(owner, self._loop_by_owner.pop, id(owner), None)
                self._loop_by_owner[id(owner)] = user_loop


class _RemoteTask:
    """A task on another thread's loop. Unlike `run_coroutine_threadsafe`, it has an outcome if cancelled."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, create_awaitable: Callable[[], Awaitable[Any]]
    ) -> None:
        self.future: concurrent.futures.Future[Outcome] = concurrent.futures.Future()
        self.future.set_running_or_notify_cancel()
        self._loop = loop
        self._task: asyncio.Task[None] | None = None
        self._is_cancelled = False
        loop.call_soon_threadsafe(self._create_task, create_awaitable)

    def cancel(self) -> None:
        self._is_cancelled = True
        self._loop.call_soon_threadsafe(lambda: self._task and self._task.cancel())

    def _create_task(self, create_awaitable: Callable[[], Awaitable[Any]]) -> None:
        self._task = self._loop.create_task(self._run_coroutine(create_awaitable))
        self._task.add_done_callback(self._report_cancellation)

    async def _run_coroutine(self, create_awaitable: Callable[[], Awaitable[Any]]) -> None:
        if not self._is_cancelled:
            try:
                self.future.set_result((await create_awaitable(), None))
            except BaseException as error:
                self.future.set_result((None, error))

    def _report_cancellation(self, _: object) -> None:
        with contextlib.suppress(concurrent.futures.InvalidStateError):  # it had started, and has an outcome
            self.future.set_result((None, asyncio.CancelledError()))


# Separate, so that a tool that blocks never delays a model's stream.
tool_loops = UserLoopPool("atlas-tools")
model_loops = UserLoopPool("atlas-models")
