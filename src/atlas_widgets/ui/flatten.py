"""Turns a tree of builders into A2UI's flat list, in which children are ids."""

from collections.abc import Callable
from typing import Any

from ..errors import ValidationError
from .components.actions import Handler, Pressable, SendEvent
from .components.component import CATALOG, Component, CustomComponent
from .limits import check_component_count


def serialize_component(
    component: Component, component_id: str, get_child_id: Callable[[Component], str] | None = None
) -> dict[str, Any]:
    if not component.type_name:
        raise ValidationError(f"{type(component).__name__} cannot be drawn. Subclass ui.CustomComponent.")
    is_built_in = not isinstance(component, CustomComponent)
    # The renderer has the defaults of built-in components, but not those of custom components.
    defaults = (CATALOG[component.type_name] if is_built_in else Component).model_fields
    defaulted_names = {
        name
        for name, field in defaults.items()
        if name not in component.model_fields_set and getattr(component, name) == field.default
    }
    properties = component.model_dump(
        by_alias=True, exclude={"id", *defaulted_names}, exclude_none=is_built_in, context=get_child_id
    )
    if isinstance(component, Pressable) and (action := component.build_action(component_id)):
        properties["action"] = action.model_dump(by_alias=True, exclude_none=True)
    return {"id": component_id, "component": component.type_name, **properties}


class FlatTree:
    """A builder that appears twice in the tree is listed once."""

    def __init__(self, root: Component) -> None:
        self.components: list[dict[str, Any]] = []
        self.handlers: dict[str, Handler] = {}
        self._ids = {id(root): "root"}
        self._queue = [root]
        for component in self._queue:
            check_component_count(len(self._queue))
            component_id = self._ids[id(component)]
            self.components.append(serialize_component(component, component_id, self._get_child_id))
            if isinstance(component, Pressable) and component.on_click:
                self._add_handler(component, component_id, component.on_click)

    def _get_child_id(self, child: Component) -> str:
        if id(child) not in self._ids:
            self._ids[id(child)] = child.id or f"{child.type_name}-{len(self._queue)}"
            self._queue.append(child)
        return self._ids[id(child)]

    def _add_handler(self, component: Pressable, component_id: str, handler: Handler) -> None:
        action = component.build_action(component_id)
        if not isinstance(action, SendEvent):
            raise ValidationError("A button that runs a function in the browser cannot have on_click too.")
        if self.handlers.setdefault(action.event.name, handler) != handler:
            raise ValidationError(f"The action {action.event.name!r} has two different on_click functions.")
