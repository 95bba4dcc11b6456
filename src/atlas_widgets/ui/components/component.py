"""The component base classes, and the catalog in which subclasses are registered."""

import difflib
import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import ConfigDict, Field, InstanceOf, PlainSerializer, SerializationInfo, WithJsonSchema

from ...errors import ValidationError
from .part import Part
from .values import Accessibility, Binding, DataPath

CATALOG: dict[str, type[Component]] = {}


class Component(Part):
    """A piece of a surface. `weight` is its share of a Row or Column; `id` lets later messages replace it."""

    type_name: ClassVar[str] = ""

    id: str | None = Field(default=None, min_length=1)
    weight: float | None = Field(default=None, ge=0)
    accessibility: Accessibility | None = None

    def __init_subclass__(cls, *, abstract: bool = False) -> None:
        super().__init_subclass__()

    @classmethod
    def __pydantic_init_subclass__(cls, *, abstract: bool = False, **kwargs: Any) -> None:
        # A user-defined subclass of a built-in component is rendered as that component.
        if not abstract and cls.__module__.startswith(f"{__package__}."):
            cls._register_in_catalog()

    @classmethod
    def _register_in_catalog(cls) -> None:
        cls.type_name = cls.__name__
        CATALOG[cls.type_name] = cls


class CustomComponent(Component, abstract=True):
    """Subclass this to add a component. The docstring and the fields describe it to the model.

    `module` is an ES module, as text or a Path, whose default export is `draw(element, props, {emit})`.
    """

    model_config = ConfigDict(alias_generator=None)

    module: ClassVar[str | Path]

    @classmethod
    def __pydantic_init_subclass__(cls, *, abstract: bool = False, **kwargs: Any) -> None:
        if abstract:
            return
        if not isinstance(getattr(cls, "module", None), str | Path):
            raise ValidationError(f"{cls.__name__} needs `module`: the text of an ES module, or its Path.")
        if is_built_in(cls.__name__):
            raise ValidationError(f"{cls.__name__} is a built-in component. Choose another name.")
        if "component" in cls.model_fields:
            raise ValidationError(f"{cls.__name__} cannot have a field named 'component'.")
        cls._register_in_catalog()

    @classmethod
    def module_source(cls) -> str:
        return cls.module.read_text(encoding="utf-8") if isinstance(cls.module, Path) else cls.module


def is_built_in(name: str) -> bool:
    return name in CATALOG and not issubclass(CATALOG[name], CustomComponent)


def get_component_class(name: Any) -> type[Component]:
    if isinstance(name, str) and name in CATALOG:
        return CATALOG[name]
    name, component_names = str(name)[:60], list(CATALOG)
    hint = "".join(
        f" Did you mean {match}?" for match in difflib.get_close_matches(name, component_names, n=1)
    )
    raise ValidationError(
        f"Unknown component {name!r}.{hint} The components are {', '.join(component_names)}."
    )


def _serialize_child(child: Any, info: SerializationInfo) -> Any:
    """Serialise `child` as its ID, which the `info.context` callback assigns."""
    return info.context(child) if info.context and isinstance(child, Component) else child


type Id = Annotated[
    InstanceOf[Component] | str, PlainSerializer(_serialize_child), WithJsonSchema({"type": "string"})
]


@functools.cache
def get_child_properties(component_class: type[Component]) -> list[str]:
    """Return the serialised names of the properties that contain a single child."""
    child_annotations: tuple[Any, ...] = (Id, Id | None)
    return [
        field.alias or name
        for name, field in component_class.model_fields.items()
        if field.annotation in child_annotations
    ]


class Template(Part):
    path: DataPath
    component_id: Id


def each(items: str | Binding, component: Component) -> Template:
    """Repeat `component` for each item of the list at `items`. Must be a container's only child."""
    return Template(path=items if isinstance(items, str) else items.path, component_id=component)


type Children = list[Id] | Template

Content = Component | str | Template | Iterable[Component | str | None] | None
"""A container's positional argument. A string is plain text, a list is flattened and `None` is omitted."""
