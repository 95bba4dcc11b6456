"""Executes a turn as AG-UI runs: builds each run's input, streams its events and logs its outcome."""

import asyncio
import copy
import uuid
from typing import Any

from ag_ui.core import PROTOCOL_VERSION

from ...concurrency.threads import run_in_thread
from ...errors import AtlasError, AtlasTimeoutError, ProviderError, StorageError
from ...events.payloads import InterruptRequested
from ...events.records import RemoteRun, ToolCall, TurnRecord
from ...events.wire import Event
from ...redaction import redact, redact_json, redact_schema
from ...runtime.agent import Agent
from ...runtime.budget import Budget, BudgetExceeded, check_rounds, check_spending
from ...runtime.interrupt import Proposal
from ...runtime.session import Session
from ...utils.json_codec import encode_json
from . import langgraph
from .endpoint import Endpoint, RunRejectedError
from .messages import build_messages, get_pending_action, restore_arguments
from .prices import compute_run_cost
from .reader import RunReader
from .resume import Resumption
from .run_finalizer import RunFinalizer
from .run_limit import RunLimit
lazy from .interrupts import RemoteInterruptAdapter

# Disconnecting at the terminal event could cancel the server's remaining work, such as saving the thread.
_LINGER_SECONDS = 1.0


class RemoteStepExecutor:
    """Has no conversation state: the log contains all that is needed to continue."""

    def __init__(self, endpoint: Endpoint, fixed_input: dict[str, Any]) -> None:
        self.host = endpoint.host
        self._endpoint, self._fixed_input = endpoint, fixed_input

    def build_interrupt_request(self, call: ToolCall) -> tuple[InterruptRequested, Proposal | None]:
        return RemoteInterruptAdapter(call).build_request()

    async def run(self, session: Session, agent: Agent, turn: TurnRecord) -> None:
        budget = session.budget or Budget()
        check_rounds(budget, turn)
        limit = RunLimit(session, budget, turn)
        last_run = _find_run_to_continue(session, turn)
        resumption: Resumption = await run_in_thread(lambda: Resumption(session, turn, last_run))
        run_input = self._build_run_input(session, agent, last_run, resumption)
        reader = RunReader(
            session, self.host, run_input["messages"], [tool["name"] for tool in run_input["tools"]]
        )
        finalizer = RunFinalizer(session, turn, reader, run_input, last_run)
        try:
            if resumption.mark_calls_running(reader) and not await run_in_thread(session.flush_journal):
                # After a crash the library would offer these approvals again, as if they had never been sent.
                raise RunRejectedError(
                    StorageError("The decision was not sent, as it could not be saved to the library.")
                )
            terminal_event = await self._stream_run(
                reader, run_input, limit, session.timeout_policy.round_timeout
            )
            usage = terminal_event.get("usage")
            cost = (
                await run_in_thread(lambda: compute_run_cost(usage), wait_on_cancel=True) if usage else None
            )
        except RunRejectedError as rejection:
            finalizer.handle_rejection(rejection)
            raise rejection.error from None
        except BaseException as error:
            finalizer.handle_disconnect(error)
            raise
        if terminal_event["type"] == "RUN_ERROR":
            provider_error = ProviderError(
                f"{self.host} reported an error: "
                f"{self._endpoint.format_error_message(terminal_event['message'])}"
            )
            finalizer.handle_error(provider_error, terminal_event, cost)
            raise provider_error
        finalizer.handle_finish(terminal_event, cost)
        try:
            check_spending(budget, turn, f"the run at {self.host}")
        except BudgetExceeded as budget_error:
            budget_error.args = (f"{budget_error} A remote agent reports its usage only when a run ends.",)
            raise
        if resumption.log_notes() and turn.remote_run and not turn.remote_run.awaited_calls:
            await self.run(session, agent, turn)

    def _build_run_input(
        self, session: Session, agent: Agent, last_run: RemoteRun | None, resumption: Resumption
    ) -> Event:
        tools = [
            {
                "name": tool.name,
                "description": redact(tool.description),
                "parameters": redact_schema(tool.signature.schema),
            }
            for tool in session.get_agent_tools(agent).values()
        ]
        with session.log.lock:
            resumption.log_answers()
            session.state.publish_changes()
            reducer, unredacted = session.log.reducer, session.log.unredacted_calls
            messages = build_messages(reducer, session.added_instructions, resumption.calls)
            redacted_calls = [
                unredacted.restore_call(c) for c in resumption.calls if unredacted.has_arguments(c)
            ]
            run_input: Event = self._fixed_input | {
                "threadId": last_run.thread_id if last_run else str(uuid.uuid4()),
                "runId": str(uuid.uuid4()),
                "protocolVersion": PROTOCOL_VERSION,
                "context": redact_json(self._fixed_input["context"]),
                "state": copy.deepcopy(redact_json(reducer.state or {})),
                "messages": restore_arguments(redact_json(messages), redacted_calls),
                "tools": tools,
            }
            if action := get_pending_action(reducer):
                run_input["forwardedProps"] = run_input["forwardedProps"] | {
                    "a2uiAction": {"userAction": action}
                }
        return run_input | ({"resume": resumption.entries} if resumption.entries else {})

    async def _stream_run(
        self, reader: RunReader, run_input: Event, limit: RunLimit, timeout: float
    ) -> Event:
        """Returns the event that ended the run."""
        try:
            limit.start()
            async with (
                asyncio.timeout(timeout) as deadline,
                self._endpoint.post(encode_json(run_input)) as stream,
            ):
                async for message in stream:
                    had_ended = reader.terminal_event is not None
                    reader.read(message.data)
                    if reader.terminal_event is None:
                        limit.check(reader.coalescer.buffered_length)
                    elif not had_ended:
                        deadline.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
        except TimeoutError, AtlasError, asyncio.CancelledError:
            if reader.terminal_event is None:  # otherwise the run is complete, and the turn loop handles Stop
                if deadline.expired():
                    raise AtlasTimeoutError(
                        f"{self.host} had not finished after {timeout:g} s. "
                        "Raise round_timeout if the agent is just slow."
                    ) from None
                raise
        finally:
            reader.coalescer.flush()
        if reader.terminal_event is None:
            raise self._endpoint.create_disconnect_error()
        return reader.terminal_event


def _find_run_to_continue(session: Session, turn: TurnRecord) -> RemoteRun | None:
    """Return `None` to start a new thread, as for a loaded history that does not end in an interrupt."""
    reducer = session.log.reducer
    last_run = turn.remote_run or reducer.remote_runs.get(reducer.agent)
    if last_run is None or last_run.thread_id is None:
        return None
    if last_run is turn.remote_run:
        return last_run
    is_loaded = last_run.position < session.loaded_end_position
    cannot_cancel = turn.prompt is not None and langgraph.has_langgraph_interrupt(last_run.awaited_calls)
    return None if is_loaded or cannot_cancel else last_run
