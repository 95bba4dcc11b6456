"""A compact description of the catalog, for a model that composes surfaces."""

import inspect
from collections.abc import Callable

from .components.component import CATALOG, Component
from .components.functions import FUNCTIONS
from .components.values import Call
from .notation import format_properties, get_model_schema

_RULES = """\
A surface is a flat list of components, each {"id": unique string, "component": name, ...properties}, and
an optional data object. The outermost has the id "root". Children are named by id, never nested.
Any component may have weight (its share of a Row or Column) and accessibility: {label, description}.

Types (? marks an optional property):
Str, Num, Bool, StrList: a literal, {"path": "/pointer/into/data"}, or {"call": function, "args": {...}}.
  Paths under /state read the conversation's shared state.
Rows: a list of objects, or {"path": ...} to one.
Id: a component's id.
Children: [Id], or {"path": "/list", "componentId": Id} to repeat one component for each item; in it a
  path with no leading slash is relative to the item.
OnPress: {"event": {"name": string, "context"?: {key: literal or path}}}, or {"functionCall": openUrl call}.
  An event sends you its context and the data, and uses the surface up.
Check: {"condition": Bool, "message": string}. A failing check disables a Button.
Tone: "neutral"|"info"|"success"|"warning"|"danger".
Bind each input's value to a path: what the user enters is written there.

Example: [{"id":"root","component":"Column","children":["name","go"]},
{"id":"name","component":"TextField","label":"Name","value":{"path":"/name"}},
{"id":"go","component":"Button","child":"label","action":{"event":{"name":"save"}}},
{"id":"label","component":"Text","text":"Save"}]"""


def describe_catalog() -> str:
    """Return the syntax rules, the components (including custom ones) and the functions."""
    components = map(_describe_component, list(CATALOG.values()))
    functions = (_describe_function(name, function) for name, function in FUNCTIONS.items())
    return "\n".join([_RULES, "", "Components:", *components, "", "Functions:", *functions])


def _describe_component(model: type[Component]) -> str:
    schema, definitions = get_model_schema(model)
    property_descriptions = []
    for name, declaration in format_properties(schema, definitions).items():
        description = schema["properties"][name].get("description")
        if name not in Component.model_fields:
            property_descriptions.append(f"{declaration} ({description})" if description else declaration)
    summary = " ".join(schema.get("description", "").split())
    return f"{model.type_name}({', '.join(property_descriptions)}) {summary}".rstrip()


def _describe_function(name: str, function: Callable[..., Call]) -> str:
    arguments = [
        parameter.name + ("" if parameter.default is parameter.empty else "?")
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind is not parameter.POSITIONAL_ONLY
    ]
    return f"{name}({', '.join(arguments)}) {function.__doc__}"
