"""Normalizes external JSON Schemas to the form that pydantic generates and the approval form reads."""

from typing import Any

from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012


def normalize_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Convert each property to an inline schema or an `anyOf` of them. Nested schemas are unchanged."""
    properties = {
        name: _normalize_parameter(subschema, schema)
        for name, subschema in schema.get("properties", {}).items()
    }
    return {key: value for key, value in schema.items() if key != "$schema"} | {"properties": properties}


def _normalize_parameter(subschema: Any, root: dict[str, Any]) -> dict[str, Any]:
    resolved = _inline_references(subschema, root)
    if "anyOf" in resolved:
        variants = [
            typed_variant
            for variant in resolved["anyOf"]
            for typed_variant in _split_by_type(_inline_references(variant, root))
        ]
        return resolved | {"anyOf": variants}
    if isinstance(resolved.get("type"), list):
        annotation_keywords = {
            key: resolved.pop(key) for key in ("title", "description", "default") if key in resolved
        }
        return annotation_keywords | {"anyOf": _split_by_type(resolved)}
    return resolved


def _split_by_type(variant: dict[str, Any]) -> list[dict[str, Any]]:
    type_names = variant.get("type")
    if not isinstance(type_names, list):
        return [variant]
    return [
        {"type": type_name} if type_name == "null" else variant | {"type": type_name}
        for type_name in type_names
    ]


def _inline_references(subschema: Any, root: dict[str, Any]) -> dict[str, Any]:
    resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(root))
    resolved, visited_references = _to_dict(subschema), set()
    while (reference := resolved.pop("$ref", None)) and reference not in visited_references:
        visited_references.add(reference)
        try:
            resolved = _to_dict(resolver.lookup(reference).contents) | resolved
        except Unresolvable:  # validation reports it if a call uses this parameter
            break
    return resolved


def _to_dict(subschema: Any) -> dict[str, Any]:
    """Return `subschema` as a new dict, converting the boolean schemas `true` and `false`."""
    if isinstance(subschema, dict):
        return dict(subschema)
    return {} if subschema else {"not": {}}
