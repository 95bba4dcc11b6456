"""Surface snapshots and user actions, in the format of CopilotKit's A2UI middleware."""

from typing import Any, NamedTuple

from ...errors import ValidationError
from ...events.reducer import EventReducer
from ...events.wire import A2UI_ACTIVITY, Event, create_event
from ...ui.compiler import extract_surface_ids_and_modules

_BASIC_CATALOG = "https://a2ui.org/specification/v0_9/basic_catalog.json"
_BASIC_COMPONENTS = {
    "Text", "Image", "Icon", "Video", "AudioPlayer", "Row", "Column", "List", "Card", "Tabs", "Modal",
    "Divider", "Button", "TextField", "CheckBox", "ChoicePicker", "Slider", "DateTimeInput",
}  # fmt: skip


class Click(NamedTuple):
    message_id: str
    action: dict[str, Any]


def create_snapshot_event(message_id: str, reducer: EventReducer) -> Event:
    """Return the surface's ACTIVITY_SNAPSHOT. It names the basic catalog if all its components are basic."""
    operations = reducer.surfaces[message_id].operations
    components = [
        component
        for operation in operations
        for component in operation.get("updateComponents", {}).get("components", ())
    ]
    if all(component["component"] in _BASIC_COMPONENTS for component in components):
        operations = [_use_basic_catalog(operation) for operation in operations]
    content = {"a2ui_operations": operations} if operations else {"status": "failed"}
    return create_event(
        "ACTIVITY_SNAPSHOT", messageId=message_id, activityType=A2UI_ACTIVITY, content=content, replace=True
    )


def _use_basic_catalog(operation: dict[str, Any]) -> dict[str, Any]:
    if create_surface := operation.get("createSurface"):
        return operation | {"createSurface": create_surface | {"catalogId": _BASIC_CATALOG}}
    return operation


def find_click(forwarded_props: Any, reducer: EventReducer) -> Click | None:
    match forwarded_props:
        case {"a2uiAction": {"userAction": {"name": str(name), "surfaceId": str(surface_id)} as user_action}}:
            action = {
                "name": name,
                "surfaceId": surface_id,
                "sourceComponentId": str(user_action.get("sourceComponentId") or ""),
                "context": user_action.get("context") or {},
                "data": {},
            }
            if isinstance(action["context"], dict):
                return Click(_find_unanswered_surface(surface_id, reducer), action)
        case {"a2uiAction": {"userAction": user_action}} if user_action:
            pass
        case _:
            return None
    raise ValidationError("A `userAction` needs `name` and `surfaceId` as text, and `context` as an object.")


def _find_unanswered_surface(surface_id: str, reducer: EventReducer) -> str:
    for message_id, record in reversed(reducer.surfaces.items()):
        if surface_id in extract_surface_ids_and_modules(record.operations)[0]:
            if record.is_answered:
                raise ValidationError(f"The surface {surface_id!r:.80} has been answered already.")
            return message_id
    raise ValidationError(f"This thread has no surface {surface_id!r:.80}.")
