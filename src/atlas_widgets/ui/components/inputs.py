"""Components that take input. One whose `value` is bound writes to the surface's data."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from .actions import Pressable
from .component import Component, Id
from .layout import Wrapper
from .part import Part
from .values import Bool, Check, Num, Str, StrList


class Checked(Component, abstract=True):
    checks: list[Check] | None = None


class Option(Part):
    label: Str = Field(kw_only=False)
    value: str = Field(kw_only=False)


def _to_options(options: Sequence[Any]) -> list[Option]:
    return [Option(option, option) if isinstance(option, str) else option for option in options]


Options = Annotated[Sequence[Option | SkipJsonSchema[str]], AfterValidator(_to_options)]


class Button(Pressable, Checked, Wrapper):
    """Needs an `action`. `child` is its label."""

    child: Id = Field(kw_only=False)
    variant: Literal["default", "primary", "borderless"] = "default"

    @model_validator(mode="after")
    def _require_action(self) -> Self:
        if self.action is None and self.on_click is None:
            raise ValueError(
                'It needs an action, such as {"event": {"name": "save"}}, or on_click in Python.'
            )
        return self


class TextField(Checked):
    """A text box."""

    label: Str = Field(kw_only=False)
    value: Str | None = None
    variant: Literal["shortText", "longText", "number", "obscured"] = "shortText"
    validation_regexp: str | None = None


class CheckBox(Checked):
    """Yes or no."""

    label: Str = Field(kw_only=False)
    value: Bool


class ChoicePicker(Checked):
    """One or more of some options. `value` is always a list."""

    label: Str | None = Field(default=None, kw_only=False)
    options: Options
    value: StrList
    variant: Literal["mutuallyExclusive", "multipleSelection"] = "mutuallyExclusive"
    display_style: Literal["checkbox", "chips"] = "checkbox"
    filterable: bool = False


class ChoiceChips(Pressable):
    """Quick replies. A click writes the chip to `value`, and sends any `action` with `context.value`."""

    options: Options = Field(kw_only=False)
    label: Str | None = None
    value: Str | None = None


class Slider(Checked):
    """A number in a range."""

    label: Str | None = Field(default=None, kw_only=False)
    value: Num
    min: float = 0
    max: float

    @model_validator(mode="after")
    def _require_range(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g}).")
        return self


class DateTimeInput(Checked):
    """A date, a time or both, in ISO 8601."""

    label: Str | None = Field(default=None, kw_only=False)
    value: Str
    enable_date: bool = False
    enable_time: bool = False
    min: Str | None = None
    max: Str | None = None
