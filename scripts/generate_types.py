"""Writes js/src/generated/: TypeScript types for the catalog and for Atlas's own payloads."""

import importlib
import json
import subprocess
from pathlib import Path
from typing import Any, Literal, get_origin, is_typeddict

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from atlas_widgets.ui.components.component import CATALOG

JS = Path(__file__).parents[1] / "js"
PAYLOAD_MODULES = (
    "atlas_widgets.events.payloads",
    "atlas_widgets.events.remote_payloads",
    "atlas_widgets.widgets.transport.protocol",
    "atlas_widgets.widgets.transport.tool_protocol",
)


class WithoutFieldTitles(GenerateJsonSchema):
    """Each title would become a named type."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def any_schema(self, schema: Any) -> dict[str, Any]:
        return {"tsType": "unknown"}

    def default_schema(self, schema: Any) -> dict[str, Any]:
        # A default beside a reference would make a numbered copy of the type referred to.
        return self.generate_inner(schema["schema"])


def collect_payload_types() -> dict[str, Any]:
    return {
        name: value
        for module in map(importlib.import_module, PAYLOAD_MODULES)
        for name, value in vars(module).items()
        if is_typeddict(value) or get_origin(value) is Literal
    }


def write_types(index_name: str, types: dict[str, Any], file: str) -> None:
    """Exports each type under its name, and `index_name`, which maps those names to the types."""
    schemas, shared = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(value)) for name, value in types.items()],
        schema_generator=WithoutFieldTitles,
    )
    definitions = {name: schema for (name, _), schema in schemas.items()} | shared["$defs"]
    index = {
        "title": index_name,
        "type": "object",
        "properties": {name: {"$ref": f"#/$defs/{name}"} for name in types},
        "required": list(types),
        "$defs": definitions,
    }
    command = ["node", "node_modules/json-schema-to-typescript/dist/src/cli.js", "--no-additionalProperties"]
    command += ["--ignoreMinAndMaxItems", "--bannerComment", "// Written by scripts/generate_types.py."]
    source = subprocess.check_output(command, input=json.dumps(index).encode(), cwd=JS)
    target = JS / "src" / "generated" / file
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(source)


if __name__ == "__main__":
    write_types("Catalog", dict(CATALOG), "catalog.ts")
    write_types("Payloads", collect_payload_types(), "payloads.ts")
