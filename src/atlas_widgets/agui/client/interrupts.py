"""Converts a remote interrupt to an approval, a choice or a form, and the decision to a resume entry."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from ...events.argument_fields import build_form_fields, format_field_value
from ...events.payloads import InterruptRequested, OptionRow
from ...events.records import ToolCall
from ...events.wire import Event, parse_arguments
from ...normalization.limits import MAX_JSON_DEPTH
from ...normalization.validation import check_json
from ...runtime.interrupt import Proposal
from ...runtime.tool_calls.gate import create_default_request
from ...tools.choice import MAX_OPTION_COUNT
from ...tools.signature import Arguments
from . import langgraph
from .forms import (
    UNTYPED_SCHEMA,
    EditValidator,
    FormValidator,
    ReadOnlyValidator,
    get_initial_value,
    get_signature,
    infer_schema,
    omit_empty_values,
    remove_patterns,
)

_NOTE_NAMES = ("reason", "note", "comment", "feedback")
_APPROVAL_SCHEMA: Event = {"properties": {"approved": {}}}
_FREE_FORM_SCHEMA: Event = {"description": "Optional: text or JSON, to send in place of true."}
_ANSWER_FIELD = "answer"
"""The name of the form's only field, if the response schema is not an object."""


class RemoteInterruptAdapter:
    """Maps the schema's `approved`, `editedArgs` and `reason` to the card's buttons, editor and note."""

    def __init__(self, call: ToolCall) -> None:
        assert call.interrupt
        self._call, self._interrupt = call, call.interrupt
        self._args, self._message = _parse_args_and_message(call, call.interrupt["message"])
        self._reviewed_actions = langgraph.get_reviewed_actions(call.interrupt)
        self._is_langgraph = langgraph.is_from_langgraph(call.interrupt)
        default_schema = _APPROVAL_SCHEMA if call.provider_id or self._reviewed_actions else _FREE_FORM_SCHEMA
        self._has_schema = bool(call.interrupt["responseSchema"])
        self._root_schema = schema = remove_patterns(call.interrupt["responseSchema"] or default_schema)
        self._is_single_value = not isinstance(schema.get("properties"), dict)
        if self._is_single_value:
            name = "approved" if schema.get("type") == "boolean" else _ANSWER_FIELD
            schema = {"properties": {name: schema}, "required": [name] if self._has_schema else []}
        self._schema = get_signature(schema, self._root_schema, call.name).schema
        self._form_fields = dict(self._schema["properties"])
        self._has_approved_field = self._form_fields.pop("approved", None) is not None
        self._edits_schema = self._form_fields.pop("editedArgs", None) if self._has_approved_field else None
        self._note_field = next((name for name in _NOTE_NAMES if self._is_note_field(name)), None)
        self._form_fields.pop(self._note_field or "", None)
        self._required_fields = [
            name for name in self._schema.get("required", ()) if name in self._form_fields
        ]

    def build_request(self) -> tuple[InterruptRequested, Proposal | None]:
        request = create_default_request(self._call, self._args)
        details = (
            langgraph.get_details(self._interrupt) if self._is_langgraph else self._interrupt["metadata"]
        )
        request["question"], request["facts"] = (
            self._message,
            build_form_fields(UNTYPED_SCHEMA, details | self._args),
        )
        if options := self._get_options():
            request["options"] = [_build_option_row(name, option) for name, option in options.items()]
            return request, None
        is_plain_form = self._has_schema and not self._has_approved_field
        request["labels"] = ["Submit", "Decline"] if is_plain_form else ["Approve", "Reject"]
        form: EditValidator
        if self._form_fields:
            request["isForm"] = True
            request["args"] = {
                name: get_initial_value(field_schema) for name, field_schema in self._form_fields.items()
            }
            schema = self._schema | {"properties": self._form_fields, "required": self._required_fields}
            form = FormValidator(get_signature(schema, self._root_schema, self._call.name))
        elif self._edits_schema is not None:
            request["facts"] = build_form_fields(UNTYPED_SCHEMA, details)
            form = EditValidator(
                get_signature(
                    infer_schema(self._args) | self._edits_schema, self._root_schema, self._call.name
                )
            )
        else:
            return request, Proposal(ReadOnlyValidator(), {}, Arguments({}, {}))
        request["showFields"], request["fields"] = True, build_form_fields(form.schema, request["args"])
        for field in request["fields"]:
            if field["name"] in self._required_fields:
                field["description"] = f"Required. {field.get('description', '')}".strip()
        return request, Proposal(form, {}, Arguments(request["args"], request["args"]))

    def build_resume_entry(self) -> Event:
        """Return the `resume` entry for the call's decision."""
        decision = self._call.decision
        assert decision
        if self._reviewed_actions:
            rejection = {"type": "reject"} | ({"message": decision["note"]} if decision.get("note") else {})
            action_decision = rejection if self._call.was_refused else {"type": "approve"}
            return self._build_resolved_entry({"decisions": [action_decision] * len(self._reviewed_actions)})
        if self._call.was_refused:
            if not (self._has_approved_field and self._has_schema) or self._required_fields:
                # The schema cannot express a rejection, and the entry must not be read as an approval.
                return (
                    self._build_resolved_entry(False) if self._is_langgraph else self.build_cancelled_entry()
                )
            payload = {"approved": False} | (
                {self._note_field: decision["note"]} if self.can_send_note() else {}
            )
        elif decision["action"] == "selected":
            payload = {next(iter(self._form_fields)): self._get_options()[decision["optionId"]]["const"]}
        else:
            payload = self._build_approval_payload(decision.get("args"))
        # With no schema, an approval without a value has the payload `true`.
        return self._build_resolved_entry(
            next(iter(payload.values()), True) if self._is_single_value else payload
        )

    def _build_resolved_entry(self, payload: Any) -> Event:
        return {"interruptId": self._interrupt["id"], "status": "resolved", "payload": payload}

    def build_cancelled_entry(self) -> Event:
        return {"interruptId": self._interrupt["id"], "status": "cancelled"}

    def can_send_note(self) -> bool:
        decision = self._call.decision
        has_note_field = self._reviewed_actions or (self._note_field and not self._required_fields)
        return bool(decision and decision.get("note") and has_note_field)

    def _build_approval_payload(self, edited_args: dict[str, Any] | None) -> dict[Any, Any]:
        approval = {"approved": True} if self._has_approved_field else {}
        if not self._form_fields:
            return approval | ({} if edited_args is None else {"editedArgs": edited_args})
        assert self._call.pause
        return approval | omit_empty_values(self._call.pause["args"] if edited_args is None else edited_args)

    def _is_note_field(self, name: str) -> bool:
        return (
            self._has_approved_field
            and name in self._form_fields
            and name not in self._schema.get("required", ())
        )

    def _get_options(self) -> dict[str, dict[str, Any]]:
        """Return each option's schema by id if the response is a single choice, or else an empty dict."""
        if self._has_approved_field or len(self._form_fields) != 1:
            return {}
        [field_schema] = self._form_fields.values()
        if "enum" in field_schema:
            option_schemas = [{"const": option} for option in field_schema["enum"]]
        else:
            option_schemas = field_schema.get("oneOf", field_schema.get("anyOf", []))
        are_constants = all(isinstance(option, dict) and "const" in option for option in option_schemas)
        if len(option_schemas) > MAX_OPTION_COUNT or not are_constants:
            return {}
        return {format_field_value(option["const"]): option for option in option_schemas}


def _parse_args_and_message(call: ToolCall, message: str) -> tuple[dict[str, Any], str]:
    """Parse a message of the form "Approve name(args)?" into arguments, which the card lists instead."""
    args = call.original_args if call.provider_id else {}
    if call_match := re.fullmatch(rf"Approve {re.escape(call.name)}\((.*)\)\?", message, re.DOTALL):
        with contextlib.suppress(ValueError):
            check_json(validated_args := parse_arguments(call_match[1]), MAX_JSON_DEPTH - 2)
            return args | validated_args, ""
    return args, message


def _build_option_row(name: str, option: Mapping[str, Any]) -> OptionRow:
    details = {"Details": option["description"]} if option.get("description") else {}
    return OptionRow(id=name, title=option.get("title") or name, details=details, badge=None)
