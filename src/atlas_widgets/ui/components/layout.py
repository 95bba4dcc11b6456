"""Layout components."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from pydantic import BaseModel, Field

from .component import Children, Component, Content, Id, Template
from .part import Part
from .text import to_component
from .values import Accessibility, Str

Justify = Literal["start", "center", "end", "spaceBetween", "spaceAround", "spaceEvenly", "stretch"]
Align = Literal["start", "center", "end", "stretch"]
ListStyle = Literal["ordered", "unordered", "none"]
Direction = Literal["vertical", "horizontal"]
Gap = Literal["none", "small", "medium", "large"]


class CommonProperties(TypedDict, total=False):
    """Fields cannot declare `*children`, so containers declare explicit signatures for type checkers."""

    id: str
    weight: float
    accessibility: Accessibility


def _flatten_children(positional: tuple[Any, ...]) -> list[Any]:
    children: list[Any] = []
    for argument in positional:
        is_collection = isinstance(argument, Iterable) and not isinstance(argument, str | dict | BaseModel)
        children.extend(argument if is_collection else [argument])
    return [to_component(child) for child in children if child is not None]


class Container(Component, abstract=True):
    children: Children = Field(default_factory=list)

    @classmethod
    def _name_arguments(cls, positional: tuple[Any, ...]) -> dict[str, Any]:
        if len(positional) == 1 and isinstance(positional[0], Template):
            return {"children": positional[0]}
        return {"children": _flatten_children(positional)} if positional else {}


class Row(Container):
    """Side by side, wrapping when narrow."""

    justify: Justify = "start"
    align: Align = "stretch"

    if TYPE_CHECKING:

        def __init__(
            self,
            *children: Content,
            justify: Justify = ...,
            align: Align = ...,
            **common: Unpack[CommonProperties],
        ) -> None: ...


class Column(Container):
    """Top to bottom."""

    justify: Justify = "start"
    align: Align = "stretch"

    if TYPE_CHECKING:

        def __init__(
            self,
            *children: Content,
            justify: Justify = ...,
            align: Align = ...,
            **common: Unpack[CommonProperties],
        ) -> None: ...


class List(Container):
    """Items that scroll."""

    direction: Direction = "vertical"
    align: Align = "stretch"
    list_style: ListStyle | None = None

    if TYPE_CHECKING:

        def __init__(
            self,
            *children: Content,
            direction: Direction = ...,
            align: Align = ...,
            list_style: ListStyle | None = ...,
            **common: Unpack[CommonProperties],
        ) -> None: ...


class Stack(Container):
    """A column or a row with a chosen gap."""

    direction: Direction = "vertical"
    gap: Gap = "medium"
    align: Align = "stretch"

    if TYPE_CHECKING:

        def __init__(
            self,
            *children: Content,
            direction: Direction = ...,
            gap: Gap = ...,
            align: Align = ...,
            **common: Unpack[CommonProperties],
        ) -> None: ...


class Grid(Container):
    """Equal columns, fewer when narrow."""

    columns: int = Field(default=2, ge=1, le=6)

    if TYPE_CHECKING:

        def __init__(
            self, *children: Content, columns: int = ..., **common: Unpack[CommonProperties]
        ) -> None: ...


class Section(Container):
    """A titled group."""

    title: Str | None = None
    description: Str | None = None

    if TYPE_CHECKING:

        def __init__(
            self,
            *children: Content,
            title: Str | None = ...,
            description: Str | None = ...,
            **common: Unpack[CommonProperties],
        ) -> None: ...


class Wrapper(Component, abstract=True):
    """Its positional arguments are single children."""

    @classmethod
    def _name_arguments(cls, positional: tuple[Any, ...]) -> dict[str, Any]:
        return super()._name_arguments(tuple(map(to_component, positional)))


class Card(Wrapper):
    """A frame around one child."""

    child: Id = Field(kw_only=False)


class Tab(Part):
    title: Str = Field(kw_only=False)
    child: Id = Field(kw_only=False)

    @classmethod
    def _name_arguments(cls, positional: tuple[Any, ...]) -> dict[str, Any]:
        return super()._name_arguments((*positional[:1], *map(to_component, positional[1:])))


class Tabs(Component):
    """One child at a time."""

    tabs: list[Tab] = Field(min_length=1)

    if TYPE_CHECKING:

        def __init__(self, *tabs: Tab | Iterable[Tab], **common: Unpack[CommonProperties]) -> None: ...

    @classmethod
    def _name_arguments(cls, positional: tuple[Any, ...]) -> dict[str, Any]:
        return {"tabs": _flatten_children(positional)} if positional else {}


class Modal(Wrapper):
    """A click on `trigger` opens `content` in a dialog, and sends no action."""

    trigger: Id = Field(kw_only=False)
    content: Id = Field(kw_only=False)


class Divider(Component):
    """A thin line."""

    axis: Direction = "horizontal"
