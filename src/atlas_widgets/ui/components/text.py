"""Text components. Only `Text` parses its string as Markdown."""

from typing import Any, Literal

from pydantic import Field

from .component import Component
from .values import Num, Str, StrList, Tone


class Text(Component):
    """Markdown."""

    text: Str = Field(kw_only=False)
    variant: Literal["h1", "h2", "h3", "h4", "h5", "caption", "body"] = "body"


class PlainText(Component):
    """Text shown exactly as written."""

    text: Str = Field(kw_only=False)
    variant: Literal["body", "caption", "strong"] = "body"


def to_component(content: Any) -> Any:
    return PlainText(content) if isinstance(content, str) else content


class Heading(Component):
    """A title."""

    text: Str = Field(kw_only=False)
    level: Literal[1, 2, 3, 4] = 3


class Overline(Component):
    """A small label in capitals, above a title."""

    text: Str = Field(kw_only=False)


class Badge(Component):
    """A short status or tag."""

    text: Str = Field(kw_only=False)
    tone: Tone = "neutral"


class Callout(Component):
    """A note set apart from the rest."""

    text: Str = Field(kw_only=False)
    title: Str | None = None
    tone: Tone = "info"


class BulletList(Component):
    """Short points."""

    items: StrList = Field(kw_only=False)
    ordered: bool = False


class ProgressBar(Component):
    """How far `value` is towards `max`."""

    value: Num = Field(kw_only=False)
    max: Num = 100
    label: Str | None = None
    tone: Tone = "info"


class StatCard(Component):
    """One headline figure. `delta` is its change, such as "+4%": `trend` is the arrow, `tone` the colour."""

    label: Str = Field(kw_only=False)
    value: Num | Str = Field(kw_only=False)
    delta: Str | None = None
    trend: Literal["up", "down", "flat"] | None = None
    tone: Tone | None = None
    caption: Str | None = None
