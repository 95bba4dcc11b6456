"""Redacts the values of obscured fields from actions before they are logged or sent to the model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .data_model import split_path
from .validation.calls import iter_paths

OBSCURED_PLACEHOLDER = "[obscured]"


def redact_obscured_fields(action: Mapping[str, Any], operations: Sequence[Any]) -> dict[str, Any]:
    """Return `action` with `OBSCURED_PLACEHOLDER` for each context entry that reads an obscured field.

    All versions of a component are checked, since a field's value stays secret after it is replaced.
    """
    components = _collect_components(action["surfaceId"], operations)
    obscured_paths = [
        path
        for component in components
        if component.get("variant") == "obscured"
        for path in [*iter_paths(component.get("value")), f"/_unbound/{component.get('id')}"]
    ]
    redacted_keys = {
        key
        for key, value in _iter_context_entries(action["sourceComponentId"], components)
        if key in action["context"]
        and any(_can_expose_field(path, field) for path in iter_paths(value) for field in obscured_paths)
    }
    # List items contain their template's fields, whose relative paths do not include the list's path.
    if relative_paths := [field for field in obscured_paths if not field.startswith("/")]:
        names = {keys[0] for keys in map(split_path, relative_paths) if keys}
        redacted_keys |= {key for key, value in action["context"].items() if _has_key(value, names)}
    return {**action, "context": action["context"] | dict.fromkeys(redacted_keys, OBSCURED_PLACEHOLDER)}


def _iter_context_entries(component_id: str, components: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield the declared context entries of the component's action, with bindings unresolved."""
    for component in components:
        match component:
            case {"id": name, "action": {"event": {"context": dict(context)}}} if name == component_id:
                yield from context.items()


def _collect_components(surface_id: str, operations: Sequence[Any]) -> list[dict[str, Any]]:
    components = []
    for message in operations:
        match message:
            case {"updateComponents": {"surfaceId": name, "components": list(entries)}} if name == surface_id:
                components += [entry for entry in entries if isinstance(entry, dict)]
    return components


def _can_expose_field(path: str, field: str) -> bool:
    """Whether reading `path` can return the value at `field`. A relative path may have any prefix."""
    path_keys, field_keys = split_path(path), split_path(field)
    if field_keys[: len(path_keys)] == path_keys:
        return True
    is_relative = not (path.startswith("/") and field.startswith("/"))
    return is_relative and path_keys[-1:] == field_keys[-1:]


def _has_key(value: Any, names: set[str]) -> bool:
    if isinstance(value, dict):
        return not names.isdisjoint(value) or _has_key(list(value.values()), names)
    return isinstance(value, list) and any(_has_key(item, names) for item in value)
