"""Converts pending interrupts to AG-UI interrupts, and `resume` entries to decisions."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from ag_ui.core import ResumeEntry

from ...errors import ValidationError
from ...redaction import redact_schema
from ...runtime.conversation import Conversation
from ...runtime.interrupt import Interrupt
from ...runtime.prompts import check_length
from ...utils.json_codec import encode_json
from ...utils.labels import humanize_name
from .front_end_tools import is_for_front_end

DecisionCallback = Callable[[], object]
_REASON_SCHEMA = {"type": "string", "description": "Why not. The agent reads it."}


class ResumeError(ValidationError):
    kind = "invalid_resume"


def get_open_interrupts(conversation: Conversation) -> dict[str, Interrupt]:
    """Return the pending interrupts by AG-UI id, in call order.

    An id identifies one interrupt in one turn. It is stable across restarts, unless the tool's arguments
    differ from those sent to the client.
    """
    reducer = conversation.session.log.reducer
    interrupts_by_call_id = {
        interrupt.id: interrupt for interrupt in conversation.pending if not is_for_front_end(interrupt)
    }
    interrupts_by_id = {}
    for interrupt in (
        interrupts_by_call_id[call_id] for call_id in reducer.calls if call_id in interrupts_by_call_id
    ):
        identity = [
            reducer.open_run_id,
            interrupt.id,
            interrupt.tool,
            interrupt.args,
            [option.id for option in interrupt.options],
        ]
        interrupts_by_id[hashlib.sha256(encode_json(identity)).hexdigest()[:32]] = interrupt
    return interrupts_by_id


def describe_interrupts(conversation: Conversation) -> list[dict[str, Any]]:
    return [
        {"id": interrupt_id, "toolCallId": interrupt.id}
        | (_describe_choice(interrupt) if interrupt.options else _describe_approval(interrupt))
        for interrupt_id, interrupt in get_open_interrupts(conversation).items()
    ]


def parse_resume(
    entries: Sequence[ResumeEntry], interrupts_by_id: dict[str, Interrupt]
) -> list[DecisionCallback]:
    """Validate `entries`, and return a callback that resolves each open interrupt, or an empty list."""
    # A client whose resume was disconnected still has stale ids, and can clear them only by cancelling.
    entries = [
        entry for entry in entries if entry.interrupt_id in interrupts_by_id or entry.status != "cancelled"
    ]
    answered_ids = [entry.interrupt_id for entry in entries]
    if unknown := [interrupt_id for interrupt_id in answered_ids if interrupt_id not in interrupts_by_id]:
        error_message = (
            f"{unknown[0]!r:.80} is not an open interrupt of this thread; it may have been answered"
        )
    elif len(set(answered_ids)) < len(answered_ids):
        error_message = "an interrupt is answered twice"
    elif answered_ids and (
        missing := [interrupt_id for interrupt_id in interrupts_by_id if interrupt_id not in answered_ids]
    ):
        error_message = f"`resume` must answer every open interrupt, and leaves out {', '.join(missing)}"
    else:
        try:
            return [_parse_decision(entry, interrupts_by_id[entry.interrupt_id]) for entry in entries]
        except ValidationError as error:
            error_message = str(error).rstrip(".")
    raise ResumeError(f"Nothing was resumed: {error_message}.")


def _describe_approval(interrupt: Interrupt) -> dict[str, Any]:
    assert interrupt.proposal
    args_schema = dict(redact_schema(interrupt.proposal.signature.schema))
    # `$ref` paths are relative to the schema root.
    definitions = {key: args_schema.pop(key) for key in ("$defs", "definitions") if key in args_schema}
    fields = {"approved": {"type": "boolean"}, "editedArgs": args_schema, "reason": _REASON_SCHEMA}
    return {
        "reason": "tool_call",
        "message": f"Approve {interrupt.tool}({encode_json(interrupt.args).decode()})?",
        "responseSchema": {"type": "object", "properties": fields, "required": ["approved"], **definitions},
    }


def _describe_choice(interrupt: Interrupt) -> dict[str, Any]:
    options = []
    for option in interrupt.options:
        details = ", ".join(f"{column}: {value}" for column, value in option.details.items())
        options.append(
            {"const": option.id, "title": option.title} | ({"description": details} if details else {})
        )
    field = {"type": "string", "oneOf": options}
    return {
        "reason": "input_required",
        "message": interrupt.request["question"] or humanize_name(interrupt.tool),
        "responseSchema": {"type": "object", "properties": {"optionId": field}, "required": ["optionId"]},
    }


def _parse_decision(entry: ResumeEntry, interrupt: Interrupt) -> DecisionCallback:
    payload = entry.payload if isinstance(entry.payload, dict) else {}
    note = payload.get("reason") or ""
    if not isinstance(note, str):
        raise ValidationError("`reason` must be text")
    if entry.status == "cancelled" or payload.get("approved") is False:
        check_length("note", note)
        return functools.partial(interrupt.reject, note)
    if interrupt.proposal is None:
        if payload.get("optionId") not in (ids := [option.id for option in interrupt.options]):
            raise ValidationError(
                f"the payload for {interrupt.tool} needs an `optionId` out of {', '.join(ids)}"
            )
        return functools.partial(interrupt.select, payload["optionId"])
    if payload.get("approved") is not True:
        raise ValidationError(f"the payload for {interrupt.tool} needs `approved`, as true or false")
    # Otherwise a misspelt `editedArgs` would run the call with its original arguments.
    if unknown_keys := sorted(payload.keys() - {"approved", "editedArgs", "reason"}):
        raise ValidationError(
            f"an approval has `approved`, `editedArgs` and `reason`, not {unknown_keys[0]!r:.60}"
        )
    edit = payload.get("editedArgs")
    if not isinstance(edit, dict | None):
        raise ValidationError("`editedArgs` must be an object")
    interrupt.check_edit(edit)
    return functools.partial(interrupt.approve, edit)
