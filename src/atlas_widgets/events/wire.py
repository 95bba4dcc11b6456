"""AG-UI events in their wire form: plain JSON with camelCase keys.

The log stores this form because the front end and files use it. The public API returns `ag_ui` models.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

lazy from ag_ui.core import BaseEvent
lazy from ag_ui.core import Event as AnyEvent
lazy from pydantic import TypeAdapter

from ..utils.json_codec import dump_json, encode_json, parse_json, parse_number
from ..utils.json_values import DepthError, check_depth

Event = dict[str, Any]


A2UI_ACTIVITY = "a2ui-surface"
CATALOG_ID = "urn:atlas-widgets:catalog:v0.9"

DELTA_ID_FIELDS = frozendict(
    {
        "TEXT_MESSAGE_CONTENT": "messageId",
        "REASONING_MESSAGE_CONTENT": "messageId",
        "TOOL_CALL_ARGS": "toolCallId",
    }
)
"""Maps each delta event type to the field that identifies its message or tool call."""


def create_event(event_type: str, atlas: Mapping[str, Any] | None = None, /, **fields: Any) -> Event:
    new_event = {"type": event_type, **fields}
    if atlas:
        new_event["metadata"] = {"atlas": atlas}
    return new_event


def create_custom_event(name: str, value: Mapping[str, Any]) -> Event:
    return create_event("CUSTOM", name=name, value=value)


def get_atlas_metadata(source: Event) -> Any:
    """Return `metadata.atlas` of `source`, or an empty dict."""
    return source.get("metadata", {}).get("atlas", {})


def is_turn_start(source: Event) -> bool:
    return source["type"] == "RUN_STARTED" and bool(get_atlas_metadata(source).get("turn"))


def parse_arguments(text: str, parse_fraction: Callable[[str], Any] = parse_number) -> dict[str, Any]:
    """Raises `ValueError` unless the text is empty, `null` or a JSON object of finite numbers."""
    try:
        value = parse_json(text.strip() or "null", parse_float=parse_fraction)
        dump_json(value, allow_nan=False)
    except RecursionError:
        raise DepthError from None
    if value is not None and not isinstance(value, dict):
        raise ValueError(f"they are a {type(value).__name__}")
    check_depth(value)
    return value or {}


def to_models(events: Iterable[Event]) -> list[BaseEvent]:
    # The JSON round trip copies the events, so that callers cannot mutate the log through the models.
    return _get_type_adapter().validate_python(parse_json(encode_json(list(events))))


@functools.cache
def _get_type_adapter() -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[AnyEvent])
