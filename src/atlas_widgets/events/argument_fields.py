"""Converts tool arguments to approval form fields, and edited fields back to arguments."""

from collections.abc import Mapping
from typing import Any

from ..utils.json_codec import dump_json, parse_argument_number, parse_json
from ..utils.labels import humanize_name
from .payloads import ArgumentField


def build_form_fields(schema: Mapping[str, Any], json_values: Mapping[str, Any]) -> list[ArgumentField]:
    return [_build_field(name, value, schema) for name, value in json_values.items()]


def parse_form(
    schema: Mapping[str, Any], json_values: Mapping[str, Any], field_texts: Mapping[str, str]
) -> dict[str, Any]:
    """Parse `field_texts`. Unparsable text stays a string, so that validation reports the expected type."""
    return {
        name: _parse_field(text, _get_variants(name, schema), isinstance(json_values.get(name), str))
        for name, text in field_texts.items()
    }


def _build_field(name: str, value: Any, schema: Mapping[str, Any]) -> ArgumentField:
    variants = _get_variants(name, schema)
    types = {variant.get("type") for variant in variants} - {"null"}
    field: ArgumentField = {
        "name": name,
        "label": humanize_name(name),
        "kind": "json",
        "text": format_field_value(value),
    }
    if choices := _get_choices(variants):
        field["kind"], field["choices"] = "choice", [format_field_value(choice) for choice in choices]
    elif types == {"string"} or isinstance(value, str):
        field["kind"] = "text"
    elif types <= {"integer", "number"}:
        field["kind"] = "number"
    if description := schema["properties"].get(name, {}).get("description"):
        field["description"] = description
    return field


def _parse_field(text: str, variants: list[Mapping[str, Any]], was_string: bool) -> Any:
    types = {variant.get("type") for variant in variants}
    for choice in _get_choices(variants):
        if format_field_value(choice) == text:
            return choice
    if not text and "null" in types:
        return None
    if was_string or types - {"null"} == {"string"}:
        return text
    try:
        return parse_json(text, parse_float=parse_argument_number)
    except ValueError, RecursionError:
        return text


def format_field_value(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    line = dump_json(value)
    return line if len(line) <= 60 else dump_json(value, indent=2)


def _get_variants(name: str, schema: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    property_schema = schema["properties"].get(name, {})
    return [
        schema["$defs"][variant["$ref"].rpartition("/")[2]] if "$ref" in variant else variant
        for variant in property_schema.get("anyOf", [property_schema])
    ]


def _get_choices(variants: list[Mapping[str, Any]]) -> list[Any]:
    """Return every value that `variants` allow, or an empty list if they are not enumerable."""
    values_by_type: dict[Any, list[Any]] = {"boolean": [True, False], "null": [None]}
    variant_choices = [
        variant.get("enum") or values_by_type.get(str(variant.get("type"))) for variant in variants
    ]
    return [choice for choices in variant_choices for choice in choices or ()] if all(variant_choices) else []
