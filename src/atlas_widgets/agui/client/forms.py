"""Validates a user's response against a remote agent's schema."""

import contextlib
import functools
import json
from collections.abc import Mapping
from typing import Any

from ...errors import ValidationError
from ...tools.json_schema.signature import InvalidSchemaError, SchemaSignature
from ...tools.signature import Arguments
from ...utils.json_codec import ExactNumber, dump_json

UNTYPED_SCHEMA: dict[str, Any] = {"properties": {}}
_JSON_TYPES = {bool: "boolean", str: "string", list: "array", dict: "object"} | dict.fromkeys(
    (int, float, ExactNumber), "number"
)


class ReadOnlyValidator:
    schema = UNTYPED_SCHEMA

    def apply_edit(self, proposed: Arguments, asked: Mapping[str, Any], edit: Mapping[str, Any]) -> Arguments:
        if edit:
            raise ValidationError(
                "This remote agent takes no edits. Approve the call as it is, or reject it."
            )
        return proposed


class EditValidator:
    def __init__(self, signature: SchemaSignature) -> None:
        self.schema, self._signature = signature.schema, signature

    def apply_edit(self, proposed: Arguments, asked: Mapping[str, Any], edit: Mapping[str, Any]) -> Arguments:
        is_same = {**proposed.json_values, **edit} == proposed.json_values
        return proposed if is_same else self._signature.apply_edit(proposed, asked, edit)


class FormValidator(EditValidator):
    def apply_edit(self, proposed: Arguments, asked: Mapping[str, Any], edit: Mapping[str, Any]) -> Arguments:
        if unknown := edit.keys() - proposed.json_values.keys():
            raise ValidationError(
                f"The form has no field {min(unknown)!r}. It has: {', '.join(proposed.json_values)}."
            )
        return self._signature.validate(omit_empty_values({**proposed.json_values, **edit}))


def get_signature(schema: dict[str, Any], root: dict[str, Any], name: str) -> SchemaSignature:
    """If `schema` is invalid, use only its property names, and leave validation to the remote agent."""
    definitions = {key: root[key] for key in ("$defs", "definitions") if key in root}
    return _build_signature(dump_json(definitions | schema), name)


@functools.lru_cache(maxsize=32)
def _build_signature(text: str, name: str) -> SchemaSignature:
    """Cached, since schema validation is slow and an agent sends the same schema with every call."""
    schema = json.loads(text)
    with contextlib.suppress(InvalidSchemaError):
        signature = SchemaSignature(schema, name)
        SchemaSignature(schema | signature.schema, name)  # the card uses the resolved references
        return signature
    properties = schema.get("properties")
    return SchemaSignature(
        {"properties": dict.fromkeys(properties if isinstance(properties, dict) else (), True)}, name
    )


def infer_schema(args: Mapping[str, Any]) -> dict[str, Any]:
    properties = {
        name: {"type": _JSON_TYPES[type(value)]} for name, value in args.items() if value is not None
    }
    return {"properties": properties}


def get_initial_value(field_schema: Mapping[str, Any]) -> Any:
    return field_schema.get("default", False if field_schema.get("type") == "boolean" else None)


def omit_empty_values(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None and value != ""}


def remove_patterns(schema: Any) -> Any:
    """Remove regular expressions, which the agent checks itself: an untrusted one can backtrack forever."""
    if isinstance(schema, list):
        return list(map(remove_patterns, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: value if key in ("const", "default", "enum") else remove_patterns(value)
        for key, value in schema.items()
        if key != "patternProperties" and not (key == "pattern" and isinstance(value, str))
    }
