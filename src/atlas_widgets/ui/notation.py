"""Writes JSON Schema in a short notation, for the catalog's description and for error messages."""

import json
from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

# The catalog description defines these types once, so they are referenced by name.
NAMED_TYPES = ("Str", "Num", "Bool", "StrList", "Rows", "Id", "Children", "Check", "OnPress", "Tone")


def get_model_schema(model: type[BaseModel]) -> tuple[Schema, Schema]:
    """Return the JSON Schema of `model` and its `$defs`."""
    schema = model.model_json_schema()
    definitions = schema.get("$defs", {})
    # The top-level schema of a recursive model is only a `$ref`.
    return definitions[model.__name__] if "$ref" in schema else schema, definitions


def format_schema(schema: Schema, definitions: Schema, named_types: Collection[str] = NAMED_TYPES) -> str:
    if "$ref" in schema:
        name: str = schema["$ref"].rpartition("/")[2]
        if name in named_types:
            return name
        # Expand a recursive model only once.
        return format_schema(definitions[name], definitions, [*named_types, name])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        formatted_options = [format_schema(option, definitions, named_types) for option in options]
        return "|".join(dict.fromkeys(option for option in formatted_options if option != "null"))
    if "const" in schema or "enum" in schema:
        return "|".join(json.dumps(value) for value in schema.get("enum", [schema.get("const")]))
    if "properties" in schema:
        return "{" + ", ".join(format_properties(schema, definitions, named_types).values()) + "}"
    if schema.get("type") == "array":
        return f"[{format_schema(schema.get('items', {}), definitions, named_types)}]"
    bounds = f" {schema.get('minimum', '')}..{schema.get('maximum', '')}"
    return str(schema.get("type", "any")) + ("" if bounds == " .." else bounds)


def format_properties(
    schema: Schema, definitions: Schema, named_types: Collection[str] = NAMED_TYPES
) -> dict[str, str]:
    """Format each property as `name: type`, with `?` after an optional name."""
    required = schema.get("required", ())
    return {
        name: f"{name}{'' if name in required else '?'}: {format_schema(value, definitions, named_types)}"
        for name, value in schema["properties"].items()
    }
