"""Click actions: their declaration in a component, and the `Action` passed to handlers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from .component import Component
from .part import Part
from .values import Call

Handler = Callable[..., Any]
"""A function that takes an `Action` or no arguments."""


@dataclass(frozen=True)
class Action:
    """A click on a surface. `data` is a snapshot of the surface's data model, without obscured fields."""

    name: str
    surface_id: str
    component_id: str
    context: dict[str, Any] = field(default_factory=dict)
    data: Any = field(default_factory=dict)


class Event(Part):
    name: str
    context: dict[str, Any] | None = None


class SendEvent(Part):
    event: Event


class RunFunction(Part):
    function_call: Call


type OnPress = SendEvent | RunFunction


class Pressable(Component, abstract=True):
    """In Python `action` may be just a name or `open_url(...)`, and `on_click` a function to call."""

    action: OnPress | SkipJsonSchema[str | Call | None] = Field(default=None, exclude=True)
    context: SkipJsonSchema[dict[str, Any] | None] = Field(default=None, exclude=True)
    on_click: SkipJsonSchema[Handler | None] = Field(default=None, exclude=True)

    def build_action(self, component_id: str) -> SendEvent | RunFunction | None:
        if isinstance(self.action, SendEvent | RunFunction):
            return self.action
        if isinstance(self.action, Call):
            return RunFunction(function_call=self.action)
        name = self.action
        if name is None and self.on_click:
            # `component_id` distinguishes lambdas, which all have the same name.
            name = f"{getattr(self.on_click, '__name__', 'click').strip('<>')}:{component_id}"
        return None if name is None else SendEvent(event=Event(name=name, context=self.context))
