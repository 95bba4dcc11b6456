"""Components that show rows: a list of dicts, a DataFrame, or a binding to a list."""

import difflib
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from .component import Component
from .part import Part
from .values import Rows, Str


def _require_keys(rows: Rows, keys: Sequence[str]) -> None:
    if isinstance(rows, list) and rows:
        row_keys = dict.fromkeys(key for row in rows for key in row)
        for key in keys:
            if key not in row_keys:
                raise ValueError(f"No row has the key {key!r}; they have {', '.join(list(row_keys)[:20])}.")


def _require_numbers(rows: Rows, key: str) -> None:
    """Require a numeric value for `key` in some row, or the chart would be blank. Nulls are ignored."""
    values = [row[key] for row in rows if row.get(key) is not None] if isinstance(rows, list) else []
    if values and not any(map(_is_number, values)):
        raise ValueError(f"{key!r} must hold plain numbers, with no unit, but it holds {values[0]!r:.60}.")


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except TypeError, ValueError, OverflowError:
        return False
    return True


class TableColumn(Part):
    """`currency` and `decimals` format numbers, which still sort as numbers."""

    key: str = Field(kw_only=False)
    label: str | None = Field(default=None, kw_only=False)
    align: Literal["start", "center", "end"] | None = None
    currency: str | None = Field(default=None, pattern="^[A-Z]{3}$")
    decimals: int | None = Field(default=None, ge=0, le=10)


def _to_columns(columns: Sequence[Any]) -> list[TableColumn]:
    return [TableColumn(column) if isinstance(column, str) else column for column in columns]


Columns = Annotated[Sequence[TableColumn | SkipJsonSchema[str]], AfterValidator(_to_columns)]


class DataTable(Component):
    """A sortable table. Without `columns` it shows every key."""

    rows: Rows = Field(kw_only=False)
    columns: Columns | None = None
    caption: Str | None = None

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        """Reject misspelt column keys. Other missing keys are allowed, since a field may be optional."""
        if isinstance(self.rows, list):
            keys = [column.key for column in _to_columns(self.columns or [])]
            row_keys = {key for row in self.rows for key in row}
            unused_keys = [key.lower() for key in row_keys.difference(keys)]
            misspelt = [
                key for key in keys if difflib.get_close_matches(key.lower(), unused_keys, cutoff=0.85)
            ]
            _require_keys(self.rows, keys if row_keys.isdisjoint(keys) else misspelt)
            if self.columns is None and any(key.isdecimal() for key in row_keys):
                # JavaScript would move such keys to the front, in numeric order.
                self.columns = _to_columns(list(dict.fromkeys(key for row in self.rows for key in row)))
        return self


class Chart(Component, abstract=True):
    data: Rows = Field(kw_only=False)
    x: str = "label"
    y: str | list[str] = "value"
    title: Str | None = None

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        series = [self.y] if isinstance(self.y, str) else self.y
        _require_keys(self.data, [self.x, *series])
        for key in series:
            _require_numbers(self.data, key)
        return self


class ChartWithAxes(Chart, abstract=True):
    x_label: str | None = None
    y_label: str | None = None


class BarChart(ChartWithAxes):
    """`x` is the rows' key for the category (default "label"), `y` the key of each series ("value")."""

    stacked: bool = False


class HorizontalBarChart(BarChart):
    """A BarChart on its side, for long labels: `x` is still the category."""


class LineChart(ChartWithAxes):
    """A trend, with `x` and `y` as in BarChart."""


class DonutChart(Chart):
    """Shares of a whole, with `x` and one `y` as in BarChart."""

    y: str = "value"


class ScatterChart(ChartWithAxes):
    """Points. `x` and `y` are keys of numbers (default "x" and "y"); the key `group` colours them."""

    x: str = "x"
    y: str = "y"
    group: str | None = None
