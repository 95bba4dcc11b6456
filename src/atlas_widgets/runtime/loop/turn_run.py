"""The agent loop: selects and runs each step of a turn, and logs its finish reason."""

import asyncio
import contextvars
import time
from collections.abc import Callable, Sequence
from typing import Any

from ...concurrency.event_loop import schedule_on_core_loop
from ...errors import AtlasError, create_error_from_kind, log_failure
from ...events.payloads import ErrorInfo, ImageContent, PromptInfo, RunInfo
from ...events.records import ToolCall, TurnRecord
from ...events.wire import create_event
from ...tools.context import copy_caller_context, current_thread_id
from ..agent import MAX_TURN_ROUND_COUNT, Agent
from ..budget import BudgetExceeded
from ..prompts import log_prompt
from ..session import Session
from ..tool_calls import results
from ..tool_calls.call_run import CallRun, log_result
from ..tool_calls.gate import ApprovalGate
from ..tool_calls.handoffs import select_initial_agent
from ..tool_calls.restore import close_open_streams
from .model_executor import get_step_executor

_TRUNCATED_TURN_MESSAGE = "This turn was cut off before it finished. Retry goes on from here."

_active_tasks: set[asyncio.Task[None]] = set()
"""Strong references: asyncio holds tasks weakly, and an interrupted turn may have no other referrer."""


def get_next_step(turn: TurnRecord, agent: Agent) -> str:
    """Return `round`, `tools` or a finish reason, based only on the logged `turn` and `agent.max_rounds`."""
    if not turn.replies:
        return "round"
    if turn.replies[-1].finish_reason == "MAX_TOKENS":
        return "MAX_TOKENS"  # the last call may be truncated, so no call runs
    if turn.remote_run and turn.remote_run.outcome == "cancelled":
        return "CANCELLED"
    if not _get_awaited_calls(turn):
        return "STOP"
    if any(
        call.output is None and not (call.interrupt and call.decision) for call in _get_awaited_calls(turn)
    ):
        return "tools"
    round_count = sum(not reply.is_counted_later for reply in turn.replies)
    is_at_round_limit = turn.rounds_since_interrupt >= agent.max_rounds or round_count >= MAX_TURN_ROUND_COUNT
    return "MAX_AGENT_ROUNDS" if is_at_round_limit and not turn.just_handed_off else "round"


def _get_awaited_calls(turn: TurnRecord) -> list[ToolCall]:
    """Return the calls to resolve locally. A remote agent resolves its own calls."""
    return turn.remote_run.awaited_calls if turn.remote_run else turn.replies[-1].calls


class TurnRun:
    """One queued or running turn. If `prompt` is `None`, it continues from the current history."""

    def __init__(
        self,
        session: Session,
        prompt: str | None,
        display_text: str = "",
        images: Sequence[ImageContent] = (),
    ) -> None:
        self.session = session
        self.prompt = prompt
        self.display_text = display_text
        self.images = images
        self.action: dict[str, Any] | None = None
        """The action on a remote agent's card that `prompt` represents."""
        self._caller_context = copy_caller_context()
        self.gate = ApprovalGate(session, self._caller_context)
        self.record = TurnRecord(end=0)
        self.error: AtlasError | None = None
        self.retry_at = 0.0
        """The earliest time for the next request: after this turn's error, or before its first round."""
        self._was_loaded = False
        self._loop_task: asyncio.Task[str] | None = None
        self.is_stopping = False

    @classmethod
    def from_record(cls, session: Session, record: TurnRecord) -> TurnRun:
        """Create the run of a loaded turn. If it is unfinished, `start` continues from the end of the log."""
        run = cls(session, record.prompt.text if record.prompt else None)
        run.record = record
        run.error = create_error_from_kind(*record.error) if record.error else None
        run.images = record.prompt.pictures if record.prompt else ()
        run._was_loaded = True
        return run

    def start(self, on_end: Callable[[], None]) -> None:
        """Start the turn. The caller holds `log.lock`; `on_end` is also called under it."""
        team = self.session.agent.team()
        if not self.record.has_started:
            self._open_run(team)

        def create_tasks() -> None:
            current_thread_id.set(self.session.log.thread_id)
            self._loop_task = asyncio.create_task(self._run_loop(team))
            _active_tasks.add(task := asyncio.create_task(self._finalize_turn(self._loop_task, on_end)))
            task.add_done_callback(_active_tasks.discard)

        schedule_on_core_loop(create_tasks, context=self._caller_context.copy())

    def close_truncated_turn(self) -> None:
        """Close a loaded turn that has no pending interrupt, so that it incurs no cost unattended."""
        last_reply = self.record.replies[-1] if self.record.replies else None
        if last_reply is None or last_reply.calls or last_reply.finish_reason != "STOP":
            self.error = AtlasError(_TRUNCATED_TURN_MESSAGE)
        self._close_run("CUT" if self.error else "STOP")

    def close_inherited_turn(self) -> None:
        """In a forked child, close a turn whose task runs in the parent."""
        self.error = AtlasError("This turn was under way when the process forked. It goes on in the parent.")
        close_open_streams(self.session.log, self.record)
        self._close_run("CUT")

    def _open_run(self, team: dict[str, Agent]) -> None:
        log = self.session.log
        is_continuation = self.prompt is None and log.reducer.agent in team
        agent = (
            team[log.reducer.agent]
            if is_continuation
            else select_initial_agent(self.session.agent, log.reducer.agent)
        )
        run_info = RunInfo(turn=True, agent=agent.name)
        if len(team) > 1:
            run_info["team"] = {
                name: [target.name for target in member.handoffs] for name, member in team.items()
            }
        log.start_run(run_info)
        self.record = log.reducer.turns[-1]
        if self.prompt is not None:
            info = PromptInfo(shown=self.display_text)
            if self.action:
                info["action"] = self.action
            log_prompt(log, self.prompt, self.images, info if self.display_text or self.action else None)

    def stop(self) -> None:
        with self.session.log.lock:
            if not self.is_stopping:  # a second cancellation would abort the cleanup of the first
                self.is_stopping = True
                self.gate.close()
                schedule_on_core_loop(lambda: self._loop_task and self._loop_task.cancel())

    async def _run_loop(self, team: dict[str, Agent]) -> str:
        if (delay := self.retry_at - time.monotonic()) > 0:
            await asyncio.sleep(delay)
        entry_agent = next(iter(team.values()))
        if self._was_loaded:  # recorded approvals are not trusted, so request each decision again
            await self._resolve_calls(team.get(self.session.log.reducer.agent, entry_agent))
            if not self.gate.interrupts:
                # No interrupt was reopened, so continuing is not authorised.
                raise AtlasError(_TRUNCATED_TURN_MESSAGE)
        while not self.is_stopping:
            agent = team.get(self.session.log.reducer.agent, entry_agent)
            step = get_next_step(self.record, agent)
            if step == "round":
                await get_step_executor(agent).run(self.session, agent, self.record)
            elif step == "tools":
                await self._resolve_calls(agent)
            else:
                return step
        return "CANCELLED"

    async def _resolve_calls(self, agent: Agent) -> None:
        awaited = _get_awaited_calls(self.record)
        async with asyncio.TaskGroup() as task_group:
            for call in [call for call in awaited if call.output is None]:
                call_run = CallRun(self.session, self.gate, agent, get_step_executor(agent), awaited, call)
                task_group.create_task(call_run.run())

    async def _finalize_turn(self, loop_task: asyncio.Task[str], on_end: Callable[[], None]) -> None:
        message = ""
        try:
            reason = await loop_task
        except BudgetExceeded as budget_error:
            reason, message = budget_error.finish_reason, str(budget_error)
        except asyncio.CancelledError:
            reason = "CANCELLED"
        except AtlasError as error:
            reason, self.error = "ERROR", error
        except Exception as error:
            reason, self.error = "ERROR", AtlasError(f"The turn failed. {type(error).__name__}: {error}")
            self.error.__cause__ = error
        with self.session.log.lock:
            self._close_run(reason, message)
            on_end()
        # The turn lives as long as the conversation, so release the caller's context variables.
        self._loop_task, self._caller_context = None, contextvars.Context()
        self.gate.release_caller_context()

    def _close_run(self, reason: str, message: str = "") -> None:
        log = self.session.log
        self.gate.close()
        for call in self.record.open_calls:
            was_rejected = call.decision is not None and call.decision["action"] == "rejected"
            call_result = (
                results.create_decision_result(call)
                if was_rejected
                else results.create_not_run_result(reason)
            )
            log_result(self.session, call, call_result)
        if error := self.error:
            log_failure("A turn", error)
            self.retry_at = time.monotonic() + (error.retry_after or 0)
            info = ErrorInfo(retryAfter=error.retry_after)
            if error.is_final:
                info["isFinal"] = True
            log.append(create_event("RUN_ERROR", info, message=str(error), code=error.kind))
        else:
            outcome = "cancelled" if reason == "CANCELLED" else "success"
            result = {"finishReason": reason} | ({"message": message} if message else {})
            log.finish_run(result=result, outcome={"type": outcome})
