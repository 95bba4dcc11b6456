"""A tool result that asks the user to select one option."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import ToolError
from ..events.payloads import OptionRow

MAX_OPTION_COUNT = 200


@dataclass(frozen=True)
class Option:
    """One row. The keys of `details` become the comparison table's columns."""

    id: str
    title: str
    details: Mapping[str, object] = field(default_factory=dict)
    badge: str | None = None


@dataclass(frozen=True)
class Choice:
    """Return this from a tool to interrupt with a comparison table. The selected row is the call's result."""

    question: str
    options: Sequence[Option]
    note: str = ""

    def __post_init__(self) -> None:
        if not 0 < len(self.options) <= MAX_OPTION_COUNT:
            raise ToolError(
                f"A choice needs 1 to {MAX_OPTION_COUNT} options; this one has {len(self.options)}."
            )
        if len({str(option.id) for option in self.options}) < len(self.options):
            raise ToolError("Each option of a choice needs an id of its own.")

    def rows(self) -> list[OptionRow]:
        return [
            {
                "id": str(option.id),
                "title": str(option.title),
                "details": {str(column): str(value) for column, value in option.details.items()},
                "badge": option.badge and str(option.badge),
            }
            for option in self.options
        ]
