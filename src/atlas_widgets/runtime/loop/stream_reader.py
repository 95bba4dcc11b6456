"""Reading one round's stream, within its timeouts and its budget."""

import asyncio
import contextlib
import contextvars
import time
from collections.abc import Awaitable, Callable
from typing import Any

from ...concurrency.user_loops import model_loops
from ...errors import AtlasError, AtlasTimeoutError, ProviderError
from ...models.base import CallArgs, CallStart, Chunk, Model, Request, Text, Thought
from ..session import TimeoutAndRetryPolicy
from .round_writer import RoundWriter
from .token_estimates import count_min_tokens

# Without yielding, a model that never awaits would block cancellation and frontend updates.
_YIELD_INTERVAL_SECONDS = 0.005
_CANCEL_TIMEOUT_SECONDS = 0.5
_MIN_CHECK_INTERVAL_SECONDS = 0.01
_HEARTBEAT_FACTOR = 10
"""Chunks with no content keep a stream open for this multiple of the chunk timeout."""


async def run_model_code(model: Model, create_awaitable: Callable[[], Awaitable[Any]]) -> None:
    """Await `create_awaitable()` on the loop for `model`, where it cannot block other conversations."""
    if model.runs_on_core_loop:
        await create_awaitable()
    else:
        await model_loops.run(create_awaitable, [model.loop_owner], cancel_timeout=_CANCEL_TIMEOUT_SECONDS)


class StreamReader:
    """Writes a model's chunks to `writer`. Timeouts run on the core loop, so a blocked model times out."""

    def __init__(
        self, model: Model, request: Request, writer: RoundWriter, policy: TimeoutAndRetryPolicy
    ) -> None:
        self.output_tokens = 0
        """An estimate, which is updated only if the request has `max_output_tokens`."""
        self.is_over_budget = False
        """Whether the stream was closed for exceeding `max_output_tokens`."""
        self._model, self._request, self._writer, self._policy = model, request, writer, policy
        self._start_time = self._last_chunk_time = self._last_content_time = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None
        self._timeout_error: AtlasTimeoutError | None = None

    async def read(self) -> None:
        try:
            async with asyncio.timeout(None) as deadline:
                self._check_timeouts(deadline)
                await run_model_code(self._model, self._read_chunks)
        except AtlasError:
            raise
        except (Exception, SystemExit) as error:
            if self._timeout_error:
                raise self._timeout_error from None
            raise ProviderError(f"{self._model.label} failed. {type(error).__name__}: {error}") from error
        finally:
            if self._timer:
                self._timer.cancel()

    async def _read_chunks(self) -> None:
        last_yield_time, limit = self._start_time, self._request.max_output_tokens
        async with contextlib.aclosing(self._model.stream(self._request)) as chunks:
            async for chunk in chunks:
                now = self._last_chunk_time = time.monotonic()
                if text := _get_content(chunk):
                    self._last_content_time = now
                    if limit is not None and not self._count_output(text, limit):
                        return
                if not self._writer.write(chunk):
                    return
                # Never yield after `CallStart`: one signature covers the call and its arguments.
                if now - last_yield_time > _YIELD_INTERVAL_SECONDS and not isinstance(chunk, CallStart):
                    await asyncio.sleep(0)
                    last_yield_time = time.monotonic()

    def _count_output(self, text: str, limit: int) -> bool:
        """Count `text`, unless `limit` is already reached: not every server or model honours it."""
        reported = self._writer.usage.output_tokens if self._writer.usage else 0
        self.is_over_budget = self.output_tokens >= limit or reported > limit
        if not self.is_over_budget:
            self.output_tokens += count_min_tokens(text)
        return not self.is_over_budget

    def _check_timeouts(self, deadline: asyncio.Timeout) -> None:
        """One timer that re-arms itself is much cheaper than a new one for every chunk."""
        policy, label = self._policy, self._model.label
        # An empty first chunk does not count as output: the model may still reason before sending any.
        setting_name = "chunk_timeout" if self._writer.has_output else "first_chunk_timeout"
        chunk_timeout, content_timeout = (
            getattr(policy, setting_name),
            getattr(policy, setting_name) * _HEARTBEAT_FACTOR,
        )
        end_time, description, setting_name, is_retryable = min(
            (
                self._last_chunk_time + chunk_timeout,
                f"sent nothing for {chunk_timeout:g} s",
                setting_name,
                True,
            ),
            (
                self._last_content_time + content_timeout,
                f"sent only empty chunks for {content_timeout:g} s",
                setting_name,
                False,
            ),
            (
                self._start_time + policy.round_timeout,
                f"had not finished after {policy.round_timeout:g} s",
                "round_timeout",
                False,
            ),
        )
        if (remaining := end_time - time.monotonic()) > 0:
            # The first output switches to `chunk_timeout`, which may expire earlier.
            delay = min(remaining, max(policy.chunk_timeout, _MIN_CHECK_INTERVAL_SECONDS))
            # Use an empty context: a cancelled timer retains its context variables until it is due.
            self._timer = asyncio.get_running_loop().call_later(
                delay, self._check_timeouts, deadline, context=contextvars.Context()
            )
        else:
            message = f"{label} {description}. Try again, or raise {setting_name} if the model is just slow."
            self._timeout_error = AtlasTimeoutError(message, retryable=is_retryable)
            deadline.reschedule(0)


def _get_content(chunk: Chunk) -> str:
    if isinstance(chunk, (Text, Thought, CallArgs)):
        return chunk.text
    return chunk.name if isinstance(chunk, CallStart) else ""
