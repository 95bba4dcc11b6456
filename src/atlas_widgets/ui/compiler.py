"""Compiles builders or A2UI messages to validated operations for the renderer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import ValidationError
from .components.actions import Handler
from .components.component import CATALOG, Component, CustomComponent
from .components.surface import Message, Surface, messages_for
from .flatten import FlatTree
from .jsonschema_import import import_jsonschema
from .limits import MAX_MESSAGE_COUNT
from .plain_json import to_plain_json
from .surface_cache import build_surfaces
from .validation.calls import check_patterns
from .validation.lint import lint_surface
from .validation.structure import apply_messages, check_structure, split_message
lazy from .validation.messages import validate_messages

SurfaceSource = Component | Surface | Sequence[Message]


@dataclass(frozen=True)
class CompiledSurface:
    operations: list[Message]
    """The new messages only, as plain JSON."""
    surface_ids: list[str]
    """The surfaces that they create, change or delete."""
    handlers: dict[str, Handler]
    """Keyed by action name."""
    modules: dict[str, str]
    """The ES module of each custom component in the new messages, keyed by component name."""
    reusable: bool


def compile_surface(
    source: SurfaceSource,
    surface_id: str,
    *,
    previous_operations: Sequence[Message] = (),
    partial: bool = False,
) -> CompiledSurface:
    """Compile `source`. Raises `ValidationError` with a message that a model can act on.

    `surface_id` applies to builders only; messages contain their own. `previous_operations` are those already
    accepted for the same card. If `partial` is true, the root and children may be missing.
    """
    surfaces = build_surfaces(previous_operations)
    if isinstance(source, Component):
        source = Surface(source)
    if isinstance(source, Surface):
        operations, handlers = _compile_builders(source, surface_id)
        if surface_id in surfaces:
            del operations[0]
    else:
        operations, handlers = _compile_messages(source), {}

    bodies = [body for _, body in map(split_message, operations)]
    components = [component for body in bodies for component in body.get("components", [])]
    for component in components:
        check_patterns(component)
    apply_messages(surfaces, operations)
    surface_ids = list(dict.fromkeys(body["surfaceId"] for body in bodies))
    for name in surface_ids:
        if name in surfaces:
            check_structure(surfaces[name], partial=partial)
            if not (previous_operations or partial):
                update_count = sum("components" in body for body in bodies)
                lint_surface(surfaces[name], is_single_update=update_count == 1)
    reusable = isinstance(source, Surface) and source.reusable
    return CompiledSurface(operations, surface_ids, handlers, _load_modules(components), reusable)


def extract_surface_ids_and_modules(operations: Sequence[Any]) -> tuple[list[str], dict[str, str]]:
    """Return the surface IDs and custom component modules in `operations`. Ignore malformed messages."""
    surface_ids, components = [], []
    for message in operations:
        match message:
            case {"createSurface": {"surfaceId": str(surface_id)}}:
                surface_ids.append(surface_id)
            case {"updateComponents": {"components": list(entries)}}:
                components += [
                    p for p in entries if isinstance(p, dict) and str(p.get("component")) in CATALOG
                ]
    return surface_ids, _load_modules(components)


def _compile_builders(surface: Surface, surface_id: str) -> tuple[list[Message], dict[str, Handler]]:
    if not isinstance(surface.root, Component):
        raise ValidationError(f"A Surface's root is a ui component, not {type(surface.root).__name__}.")
    tree = FlatTree(surface.root)
    operations = to_plain_json(messages_for(surface_id, tree.components, surface.data))
    return operations, {**surface.handlers, **tree.handlers}


def _compile_messages(source: Any) -> list[Message]:
    if not isinstance(source, list | tuple) or not source:
        raise ValidationError("A surface is a ui component, a ui.Surface, or a list of A2UI messages.")
    if len(source) > MAX_MESSAGE_COUNT:
        raise ValidationError(f"The surface is too large: it has more than {MAX_MESSAGE_COUNT:,} messages.")
    messages = to_plain_json(source)
    import_jsonschema()
    return validate_messages(messages)


def _load_modules(components: list[dict[str, Any]]) -> dict[str, str]:
    component_classes = {component["component"]: CATALOG[component["component"]] for component in components}
    custom_classes = {
        name: component_class
        for name, component_class in component_classes.items()
        if issubclass(component_class, CustomComponent)
    }
    try:
        return {name: component_class.module_source() for name, component_class in custom_classes.items()}
    except OSError as error:
        raise ValidationError(f"A component's module cannot be read: {error}") from None
