"""Converts AG-UI's interrupts, which end a run, to interrupts inside a turn."""

from typing import Any

from ...events.argument_fields import build_form_fields
from ...events.payloads import ArgumentField, CallProgress, InterruptRequested, InterruptResumed
from ...events.wire import Event, create_custom_event, parse_arguments
from ...utils.json_codec import encode_json
from .turn_writer import TurnWriter


def assign_interrupt_calls(interrupts: list[Event], writer: TurnWriter) -> dict[str, str]:
    """Map each interrupt ID to a call ID, adding a placeholder call if needed: interrupts render on cards."""
    calls: dict[str, str] = {}
    for interrupt in {entry["id"]: entry for entry in interrupts}.values():
        call = interrupt.get("toolCallId")
        if call is None or not writer.is_call_pending(call) or call in calls.values():
            call = writer.start_placeholder_call(interrupt["reason"].rpartition(":")[2] or "question")
            if question := interrupt.get("message"):
                writer.add_arguments(call, encode_json({"question": question}).decode())
        calls[interrupt["id"]] = call
    return calls


class InterruptTracker:
    def __init__(self, writer: TurnWriter) -> None:
        self.calls: dict[str, str] = {}
        """The call ID of each open interrupt."""
        self._writer = writer
        self._placeholder_calls: set[str] = set()

    def open_interrupts(self, interrupts: list[Event], usage: list[Event] | None) -> None:
        writer = self._writer
        self.calls |= assign_interrupt_calls(interrupts, writer)
        self._placeholder_calls |= set(self.calls.values()) - {
            entry.get("toolCallId") for entry in interrupts
        }
        writer.end_round(usage=usage)
        for interrupt in interrupts:
            call = self.calls[interrupt["id"]]
            args = _parse_arguments_or_empty("".join(writer.arguments.get(call, ())))
            request = InterruptRequested(
                toolCallId=call,
                args=args,
                fields=_build_fields(args),
                showFields=bool(args),
                labels=["Approve", "Reject"],
                question=interrupt.get("message", ""),
                note="",
                options=[],
            )
            writer.sequencer.write(create_custom_event("INTERRUPT_REQUESTED", request))

    def resume_interrupts(self, entries: list[Event]) -> None:
        """Apply the resume `entries`. A server-side capture has none, so calls resume with no decision."""
        writer, responses = self._writer, {entry["interruptId"]: entry for entry in entries}
        for interrupt, call in self.calls.items():
            if response := responses.get(interrupt):
                decision = _to_decision(call, response)
                writer.sequencer.write(create_custom_event("INTERRUPT_RESUMED", decision))
                if decision["action"] != "approved":
                    writer.statuses[call] = "rejected" if decision["action"] == "rejected" else "cancelled"
            else:
                writer.sequencer.write(
                    create_custom_event("TOOL_STATUS", CallProgress(toolCallId=call, status="running"))
                )
            if call in self._placeholder_calls:
                text = (
                    encode_json(response.get("payload")).decode()
                    if response
                    else "The answer was not recorded."
                )
                writer.write_call_result(call, f"{call}-result", text)
        self.calls.clear()


def _to_decision(call: str, response: Event) -> InterruptResumed:
    if response["status"] == "cancelled":
        return {"toolCallId": call, "action": "cancelled"}
    match response.get("payload"):
        case {"approved": False, "reason": str(note)}:
            return {"toolCallId": call, "action": "rejected", "note": note}
        case False | {"approved": False}:
            return {"toolCallId": call, "action": "rejected"}
        case {"editedArgs": dict(args)}:
            return {"toolCallId": call, "action": "approved", "args": args, "fields": _build_fields(args)}
    return {"toolCallId": call, "action": "approved"}


def _parse_arguments_or_empty(text: str) -> dict[str, Any]:
    try:
        return parse_arguments(text)
    except ValueError:
        return {}


def _build_fields(args: dict[str, Any]) -> list[ArgumentField]:
    return build_form_fields({"properties": {}}, args)
