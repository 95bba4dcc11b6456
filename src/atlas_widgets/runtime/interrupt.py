"""An interrupt in a turn, and the decision that resolves it."""

import asyncio
import concurrent.futures
import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ..errors import ValidationError
from ..events.argument_fields import build_form_fields, parse_form
from ..events.log import Log
from ..events.payloads import InterruptRequested, InterruptResumed
from ..events.wire import create_custom_event
from ..redaction import redact_json, restore_redacted
from ..tools.choice import Option
from ..tools.context import copy_caller_context
from ..utils.json_values import check_depth
from .callback_queue import CallbackQueue
from .prompts import check_length
lazy from ..tools.signature import Arguments

type _Arguments = Arguments  # a dataclass evaluates its annotations, but not an alias


@dataclass(frozen=True)
class Decision:
    action: Literal["approved", "rejected", "selected", "cancelled"]
    args: dict[str, Any] | None = None
    """The arguments that the tool runs with, if the call was approved."""
    note: str = ""
    option_id: str | None = None

    @property
    def approved(self) -> bool:
        return self.action == "approved"

    def __bool__(self) -> bool:
        """False if rejected or cancelled, so that `if interrupt.future.result():` tests for consent."""
        return self.action in ("approved", "selected")


class _DecisionFuture(concurrent.futures.Future[Decision]):
    """Runs done callbacks on `callbacks`, since the kernel thread or the core loop may set the result."""

    def __init__(self, callbacks: CallbackQueue) -> None:
        super().__init__()
        self._callbacks = callbacks
        self.set_running_or_notify_cancel()  # a cancelled waiter must not cancel the shared future

    def add_done_callback(self, fn: Callable[[concurrent.futures.Future[Decision]], object]) -> None:
        context = copy_caller_context()
        super().add_done_callback(
            lambda future: self._callbacks.submit("A decision's callback", lambda: fn(future), context)
        )


class EditValidator(Protocol):
    """Validates edited arguments: a tool's signature, or a remote agent's form."""

    schema: dict[str, Any]

    def apply_edit(
        self, proposed: Arguments, requested_args: Mapping[str, Any], edit: Mapping[str, Any]
    ) -> Arguments: ...


@dataclass
class Proposal:
    """A call that awaits approval. It runs with `arguments`: those displayed, or the user's edit of them."""

    signature: EditValidator
    requested_args: dict[str, Any]
    arguments: _Arguments


class Interrupt:
    """A call that awaits a decision. Only the first applies; each method returns whether it was first."""

    def __init__(
        self,
        tool: str,
        request: InterruptRequested,
        log: Log,
        callbacks: CallbackQueue,
        proposal: Proposal | None,
    ) -> None:
        request = redact_json(request)
        self.id = request["toolCallId"]
        self.is_copy = request.get("isCopy", False)
        """Whether it was loaded from another conversation, where the call may have run or may still run."""
        self.tool = tool
        self.args = copy.deepcopy(request["args"])
        self.options = [Option(**copy.deepcopy(row)) for row in request["options"]]
        self.future: concurrent.futures.Future[Decision] = _DecisionFuture(callbacks)
        self.request = request
        """For hosts: the payload that the card displays."""
        self.proposal = proposal
        """For hosts: the call to approve, or `None` if this is a choice."""
        self._log = log
        self._is_decided = False
        self._decision_logged: concurrent.futures.Future[None] = concurrent.futures.Future()
        self._decision_logged.set_running_or_notify_cancel()

    @property
    def is_decided(self) -> bool:
        """For hosts: whether a decision is recorded. Unlike `future`, external code cannot set it."""
        return self._is_decided

    def approve(self, args: Mapping[str, Any] | None = None) -> bool:
        """Approve the call. `args` overrides the arguments that it names; an invalid edit raises."""
        if self.is_decided:
            return False
        revised, proposal = self.check_edit(args), self.proposal
        assert proposal
        decision: InterruptResumed = {"toolCallId": self.id, "action": "approved"}
        if revised is not proposal.arguments:
            decision["args"] = revised.json_values
            decision["fields"] = build_form_fields(proposal.signature.schema, revised.json_values)
        return self._apply_decision(decision, revised)

    def approve_form(self, typed: Mapping[str, str]) -> bool:
        """For hosts: `approve`, with the edits in `typed` as the text of the card's fields."""
        schema = self.proposal.signature.schema if self.proposal else None
        return self.approve(schema and parse_form(schema, self.request["args"], typed))

    def reject(self, note: str = "") -> bool:
        """Reject the call, or every option. `note` is sent to the model."""
        check_length("note", note := str(note or ""))
        return self._apply_decision({"toolCallId": self.id, "action": "rejected", "note": note})

    def select(self, option_id: str) -> bool:
        """Choose one of `options`."""
        if self.is_decided:
            return False
        if not self.request["options"]:
            raise ValidationError(f"{self.tool} asks for approval. Use approve() or reject().")
        if all(row["id"] != str(option_id) for row in self.request["options"]):
            raise ValidationError(
                f"There is no option {option_id!r}. The options are: {self._format_option_ids()}."
            )
        return self._apply_decision({"toolCallId": self.id, "action": "selected", "optionId": str(option_id)})

    def check_edit(self, args: Mapping[str, Any] | None) -> Arguments:
        """For hosts: validate `args` as `approve` does and return the result, without deciding."""
        if (proposal := self.proposal) is None:
            raise ValidationError(
                f"{self.tool} asks for a choice. Use select() with one of: {self._format_option_ids()}."
            )
        if args is not None and not isinstance(args, Mapping):
            raise ValidationError(f"args must be a dict of arguments, not a {type(args).__name__}.")
        try:
            check_depth(dict(args or {}))
            displayed_args = proposal.arguments.json_values
            edit = {
                name: restore_redacted(value, displayed_args.get(name))
                for name, value in (args or {}).items()
            }
        except ValueError as error:
            raise ValidationError(f"The edit was refused: {error}.") from None
        return proposal.signature.apply_edit(proposal.arguments, proposal.requested_args, edit)

    def mark_cancelled(self) -> None:
        """For hosts: cancel the interrupt, as Stop does."""
        self._apply_decision({"toolCallId": self.id, "action": "cancelled"})

    async def wait_for_decision(self) -> None:
        """For hosts: wait until the decision is logged."""
        await asyncio.wrap_future(self._decision_logged)

    def _apply_decision(self, decision: InterruptResumed, revised: Arguments | None = None) -> bool:
        return self._log.run_atomically(lambda: self._record_decision(decision, revised))

    def _record_decision(self, decision: InterruptResumed, revised: Arguments | None) -> bool:
        if self.is_decided:
            return False
        self._is_decided = True
        if self.proposal and revised:
            self.proposal.arguments = revised
        self._log.append(create_custom_event("INTERRUPT_RESUMED", decision))
        args = decision.get("args", self.request["args"]) if decision["action"] == "approved" else None
        public_decision = Decision(
            decision["action"],
            copy.deepcopy(redact_json(args)),
            decision.get("note", ""),
            decision.get("optionId"),
        )
        self._decision_logged.set_result(None)
        if not self.future.done():
            self.future.set_result(public_decision)
        return True

    def _format_option_ids(self) -> str:
        return ", ".join(row["id"] for row in self.request["options"])

    def __repr__(self) -> str:
        return (
            f"<Interrupt {self.tool} {self._format_option_ids() or self.args}"
            f"{', a copy' if self.is_copy else ''}>"
        )
