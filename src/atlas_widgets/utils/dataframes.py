"""Reads a pandas or polars frame without importing either, for tool results and `ui` tables alike."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    row_count: int
    column_count: int
    """Both counts are for the whole frame, excluding its index."""
    columns: list[tuple[str, str]]
    """Unique names with their dtypes. An index other than the default row numbers comes first."""
    rows: list[tuple[Any, ...]]

    def to_records(self) -> list[dict[str, Any]]:
        names = [name for name, _ in self.columns]
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def is_dataframe(value: object) -> bool:
    """Whether `value` is a frame or a Series. A lazy frame has no `to_numpy`, and is never evaluated."""
    value_type = type(value)
    is_pandas_or_polars = hasattr(value_type, "iloc") or hasattr(value_type, "estimated_size")
    return is_pandas_or_polars and hasattr(value_type, "to_numpy")


def make_unique_name(name: str, number: int, used_names: Container[str]) -> str:
    """Append `number` to `name` until it is not in `used_names`. Labels may repeat; JSON keys may not."""
    while name in used_names:
        name = f"{name} (entry {number})"
    return name


def read_dataframe(frame: Any, max_rows: int | None = None, max_columns: int | None = None) -> Table:
    """Read the first `max_rows` rows and `max_columns` columns of `frame`; by default, all."""
    head = frame if max_rows is None else frame.head(max_rows)
    if len(head.shape) == 1:
        head = head.to_frame("value" if head.name in (None, "") else head.name)
    column_count = head.shape[1]
    if hasattr(head, "iloc"):
        head = _include_index(head.iloc[:, :max_columns])
        cells = [_read_pandas_column(column) for _, column in head.items()]
    else:
        head = head[:, :max_columns]
        cells = [_read_polars_column(column) for column in head.get_columns()]
    columns: dict[str, str] = {}
    for number, (label, dtype) in enumerate(zip(head.columns, head.dtypes, strict=True), 1):
        name = " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
        columns[make_unique_name(name, number, columns)] = str(dtype)
    return Table(len(frame), column_count, list(columns.items()), list(zip(*cells, strict=True)))


def _include_index(frame: Any) -> Any:
    is_row_numbers = frame.index.dtype.kind in "iu" and frame.index.tolist() == list(range(len(frame)))
    if any(frame.index.names) or (len(frame) and not is_row_numbers):
        return frame.reset_index(allow_duplicates=True)
    return frame


def _read_pandas_column(column: Any) -> Any:
    # `tolist` would widen a float32 0.1 to 0.10000000149.
    return column.array if column.dtype.kind == "f" and column.dtype != "float64" else column.tolist()


def _read_polars_column(column: Any) -> Any:
    if str(column.dtype) == "Float32":
        cells = column.to_numpy()
    elif getattr(column.dtype, "time_unit", "") == "ns" and hasattr(column.dtype, "time_zone"):
        # Python's datetime has only microsecond precision.
        cells = column.dt.to_string(f"%Y-%m-%dT%H:%M:%S%.f{'%:z' if column.dtype.time_zone else ''}")
    else:
        cells = column.to_list()
    return cells
