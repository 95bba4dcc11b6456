"""The interrupts of one turn."""

import asyncio
import contextvars
from typing import Any

from ...concurrency.change_notifier import notify_waiters
from ...events.argument_fields import build_form_fields
from ...events.payloads import InterruptRequested
from ...events.records import ToolCall
from ...events.wire import create_custom_event
from ...tools.approval import Approval
from ...tools.choice import Choice
from ...tools.tool import AnyTool
from ..callback_queue import resolve_awaitable
from ..interrupt import Interrupt, Proposal
lazy from ...tools.signature import Arguments
lazy from ..session import Session


class ApprovalGate:
    """Opens interrupts, passes them to `on_interrupt`, and waits until a decision is logged."""

    def __init__(self, session: Session, caller_context: contextvars.Context) -> None:
        self._caller_context = caller_context
        self.interrupts: list[Interrupt] = []
        self.validating_calls: set[ToolCall] = set()
        """Calls that may still open an interrupt before they run."""
        self._session = session
        self._dispatched_interrupts: set[Interrupt] = set()
        self._is_closed = False

    @property
    def pending(self) -> list[Interrupt]:
        return [interrupt for interrupt in self.interrupts if not interrupt.is_decided]

    def get_unhandled_interrupt(self) -> Interrupt | None:
        """Return the first pending interrupt, once no call is validating and `on_interrupt` has seen all."""
        with self._session.log.lock:
            pending = self.pending
            are_all_dispatched = not self.validating_calls and self._dispatched_interrupts.issuperset(pending)
            return pending[0] if pending and are_all_dispatched else None

    def finish_validation(self, call: ToolCall) -> None:
        """Record that `call` has opened an interrupt, or will open none before it runs."""
        if call in self.validating_calls:
            self.validating_calls.remove(call)
            notify_waiters()

    def close(self) -> None:
        """Cancel the pending interrupts. After this, no call starts, even if it was approved."""
        with self._session.log.lock:
            self._is_closed = True
            for interrupt in self.pending:
                interrupt.mark_cancelled()

    def release_caller_context(self) -> None:
        self._caller_context = contextvars.Context()

    def raise_if_closed(self) -> None:
        """Raise `CancelledError` if closed: another thread calls `close` before the task is cancelled."""
        if self._is_closed:
            raise asyncio.CancelledError

    async def request_approval(
        self, call: ToolCall, tool: AnyTool, approval: Approval, proposed: Arguments
    ) -> Arguments:
        """Return the displayed arguments, or the user's edit of them. The decision is in `call.decision`."""
        requested_args = self._session.log.unredacted_calls.restore_call(call).original_args
        proposal = Proposal(tool.signature, requested_args, proposed)
        request = create_default_request(call, proposed.json_values)
        request["fields"] = build_form_fields(tool.signature.schema, proposed.json_values)
        request["showFields"], request["labels"] = approval.show_arguments, list(approval.labels)
        if approval.editor:
            request["editor"] = approval.editor
        await self.request_decision(call, request, proposal)
        return proposal.arguments

    async def request_choice(self, call: ToolCall, arguments: Arguments, choice: Choice) -> None:
        request = create_default_request(call, arguments.json_values)
        request["question"], request["note"] = str(choice.question), str(choice.note)
        request["options"] = choice.rows()
        await self.request_decision(call, request, None)

    async def request_decision(
        self, call: ToolCall, request: InterruptRequested, proposal: Proposal | None
    ) -> None:
        session = self._session
        if call.pause and call.pause.get("isCopy"):
            request = request | {"isCopy": True}
        interrupt = Interrupt(call.name, request, session.log, session.callbacks, proposal)
        with session.log.lock:
            self.raise_if_closed()
            self.interrupts.append(interrupt)
            session.log.append(create_custom_event("INTERRUPT_REQUESTED", request))
            self.finish_validation(call)
        session.callbacks.submit(
            "on_interrupt", lambda: self._dispatch_interrupt(interrupt), self._caller_context
        )
        await interrupt.wait_for_decision()

    def _dispatch_interrupt(self, interrupt: Interrupt) -> None:
        try:
            if self._session.on_interrupt is not None and not interrupt.is_decided:
                resolve_awaitable(self._session.on_interrupt(interrupt))
        finally:
            self._dispatched_interrupts.add(interrupt)
            notify_waiters()


def create_default_request(call: ToolCall, args: dict[str, Any]) -> InterruptRequested:
    return {
        "toolCallId": call.id,
        "args": args,
        "fields": [],
        "showFields": False,
        "labels": ["Choose", "None of these"],
        "question": "",
        "note": "",
        "options": [],
    }
