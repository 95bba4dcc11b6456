"""Closes the round of a remote run, and either awaits each open call or logs a result for it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ...errors import AtlasError
from ...events.records import RemoteRun, ToolCall, TurnRecord
from ...events.remote_payloads import AwaitedCall, RemoteInterrupt, RemoteRunEnded
from ...events.wire import Event, create_custom_event
from ...normalization.external.interrupts import assign_interrupt_calls
from ...runtime.budget import BudgetExceeded
from ...runtime.session import Session
from ...runtime.tool_calls import results
from ...runtime.tool_calls.call_run import log_result
from .endpoint import RunRejectedError
from .reader import RunReader

_NO_RESULT = results.ToolCallResult("unknown", "The remote agent sent no result for this call.")


class RunFinalizer:
    def __init__(
        self,
        session: Session,
        turn: TurnRecord,
        reader: RunReader,
        run_input: Event,
        last_run: RemoteRun | None,
    ) -> None:
        self._session, self._turn, self._reader = session, turn, reader
        self._thread_id: str | None = run_input["threadId"]
        self._tool_names = {tool["name"] for tool in run_input["tools"]}
        self._resumed_calls = [call for call in last_run.awaited_calls if call.interrupt] if last_run else []
        self._may_have_open_interrupts = bool(self._resumed_calls) or (
            last_run is not None and last_run.outcome == "cut"
        )

    def handle_rejection(self, rejection: RunRejectedError) -> None:
        """Keep interrupts pending; discard the thread ID if the server rejected the run input."""
        self._end_round("ERROR", error=str(rejection.error))
        if rejection.is_input_rejected and self._may_have_open_interrupts:
            self._thread_id = None
            self._log_run_end("error")

    def handle_disconnect(self, error: BaseException) -> None:
        """Handle cancellation, a disconnect, a timeout or an exceeded budget."""
        self._mark_open_calls_unknown()
        if isinstance(error, asyncio.CancelledError | BudgetExceeded):
            self._end_round("CANCELLED")
        else:
            self._end_round("ERROR", error=str(error))
        self._log_run_end("cut")

    def handle_error(self, error: AtlasError, terminal_event: Event, cost: float | None) -> None:
        self._mark_open_calls_unknown()
        self._end_round("ERROR", terminal_event.get("usage"), cost=cost, error=str(error))
        if self._may_have_open_interrupts and not self._reader.has_output:
            self._thread_id = None  # the thread may have open interrupts that this client cannot resume
        self._log_run_end("error")

    def handle_finish(self, terminal_event: Event, cost: float | None) -> None:
        outcome = terminal_event.get("outcome", {"type": "success"})
        if outcome["type"] == "success" and self._reader.announced_interrupts:
            outcome = {"type": "interrupt", "interrupts": self._reader.announced_interrupts}
        interrupts = {entry["id"]: entry for entry in outcome.get("interrupts", ())}
        turn_writer = self._reader.turn_writer
        for source_id in {entry.get("toolCallId", "") for entry in interrupts.values()}:
            self._reopen_call(source_id)
        interrupts_by_call_id = {
            turn_writer.sequencer.calls[call].id: _to_remote_interrupt(interrupts[interrupt])
            for interrupt, call in assign_interrupt_calls(list(interrupts.values()), turn_writer).items()
        }
        self._end_round(
            "CANCELLED" if outcome["type"] == "cancelled" else "STOP", terminal_event.get("usage"), cost=cost
        )
        awaited_calls = []
        for call in self._turn.open_calls:
            if is_awaited := call.id in interrupts_by_call_id or self._is_client_call(call, outcome):
                awaited_calls.append(
                    AwaitedCall(toolCallId=call.id, interrupt=interrupts_by_call_id.get(call.id))
                )
            if is_awaited or (interrupts and not call.was_refused):  # server-side calls continue on resume
                self._reader.set_status(call, "pending")
            else:
                log_result(
                    self._session,
                    call,
                    results.create_decision_result(call) if call.was_refused else _NO_RESULT,
                )
        self._log_run_end(
            outcome["type"],
            awaited_calls,
            **({"result": terminal_event["result"]} if "result" in terminal_event else {}),
        )

    def _reopen_call(self, source_id: str) -> None:
        """Start a new call if an interrupt refers to one that was cancelled when its turn failed."""
        turn_writer = self._reader.turn_writer
        known_call = turn_writer.sequencer.calls.get(source_id)
        if known_call and (call := self._session.log.reducer.calls[known_call.id]).status == "cancelled":
            turn_writer.start_call(source_id, call.name)
            turn_writer.add_arguments(source_id, call.args_text)

    def _is_client_call(self, call: ToolCall, outcome: Event) -> bool:
        if outcome["type"] == "cancelled" or call.provider_id is None or call.was_refused:
            return False
        if call.name in self._tool_names:
            return True
        # An unknown tool gets an error result if the agent awaits it. Some agents omit their tools' results.
        if outcome["type"] == "interrupt" or call in self._resumed_calls:
            return False
        if pending := outcome.get("pendingToolCallIds"):
            return call.provider_id in pending
        last_parts = self._turn.replies[-1].parts
        return call in last_parts and all(
            isinstance(part, ToolCall) for part in last_parts[last_parts.index(call) :]
        )

    def _end_round(self, reason: str, usage: list[Event] | None = None, **fields: Any) -> None:
        self._reader.update_clock()
        self._reader.turn_writer.end_round(reason, usage, **fields)
        self._reader.close()

    def _mark_open_calls_unknown(self) -> None:
        """Log an unknown result for each open server-side call, which keeps its round in the history."""
        turn_writer = self._reader.turn_writer
        for call in self._turn.open_calls:
            if call.name not in self._tool_names and not call.was_refused:
                source_id = call.provider_id or call.id
                turn_writer.statuses[source_id] = results.UNKNOWN_RESULT.status
                turn_writer.write_call_result(source_id, f"{call.id}-result", results.UNKNOWN_RESULT.text)

    def _log_run_end(
        self, outcome: Any, awaited_calls: Sequence[AwaitedCall] = (), **extra_fields: Any
    ) -> None:
        ended = RemoteRunEnded(threadId=self._thread_id, outcome=outcome, awaited=list(awaited_calls))
        self._session.log.append(create_custom_event("REMOTE_RUN_ENDED", {**ended, **extra_fields}))


def _to_remote_interrupt(interrupt: Event) -> RemoteInterrupt:
    return RemoteInterrupt(
        id=interrupt["id"],
        message=interrupt.get("message", ""),
        responseSchema=interrupt.get("responseSchema"),
        metadata=interrupt.get("metadata", {}),
    )
