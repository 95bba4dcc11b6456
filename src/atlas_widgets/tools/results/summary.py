"""Converts any tool result to valid JSON of bounded size, marking each truncation."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any

from pydantic import BaseModel

from ...redaction import redact_prefix
from ...utils.dataframes import is_dataframe, make_unique_name, read_dataframe
from ...utils.json_codec import dump_json
from ...utils.json_values import JSON_SCALAR_TYPES, convert_object, format_non_finite
from ..context import preserve_iterators

MAX_ROW_COUNT = 50
MAX_COLUMN_COUNT = 40
MAX_RESULT_LENGTH = 20_000
_MAX_DEPTH = 20
_MAX_CELL_LENGTH = 1_000
_MAX_NAME_LENGTH = 200


def format_result(result: object) -> str:
    """Return `result` as bounded text: a string stays plain text, and any other value becomes JSON."""
    summary = _Summarizer().summarize_value(result)
    return summary if isinstance(result, str) else dump_json(summary)


def is_structured(value: object) -> bool:
    """Whether a card renders `value` as a table or as fields, regardless of its repr."""
    return is_dataframe(value) or isinstance(value, BaseModel | Mapping) or dataclasses.is_dataclass(value)


class _Summarizer:
    """Traverses a value until `MAX_RESULT_LENGTH` is reached, which bounds the cost of a large result."""

    def __init__(self) -> None:
        self._remaining_length = MAX_RESULT_LENGTH

    def summarize_value(self, value: Any, depth: int = 0) -> Any:
        self._remaining_length -= 4
        if isinstance(value, str):
            return self._truncate_text(value)
        if type(value) in JSON_SCALAR_TYPES:
            self._remaining_length -= len(str(value))
            return value if not isinstance(value, float) or math.isfinite(value) else format_non_finite(value)
        if depth > _MAX_DEPTH:
            return self._truncate_text("[cut: nested too deeply]")
        if isinstance(value, bytes | bytearray):
            return self._truncate_text(f"[{len(value):,} bytes, not shown]")
        if isinstance(value, type):  # a class has its instances' methods, and would pass the checks below
            return self._truncate_text(repr(value))
        # A nested Series is more readable as a mapping.
        if is_dataframe(value) and (depth == 0 or len(value.shape) == 2):
            return self._summarize_dataframe(value, depth + 1)
        if (pairs := _to_mapping(value)) is not None:
            return self._summarize_mapping(pairs, depth + 1)
        if isinstance(value, Iterator) and preserve_iterators.get():
            return self._truncate_text(repr(value))
        is_array_scalar = getattr(value, "ndim", None) == 0  # a NumPy scalar or dtype
        is_collection = isinstance(value, Iterable) and isinstance(value, Sized) and not is_array_scalar
        if is_collection or isinstance(value, Iterator):
            return self._summarize_sequence(value, depth + 1)
        try:
            return self.summarize_value(convert_object(value), depth + 1)
        except TypeError:
            return self._truncate_text(
                str(value) if is_array_scalar or isinstance(value, Exception) else repr(value)
            )

    def _truncate_text(self, text: str, max_length: int = MAX_RESULT_LENGTH) -> str:
        length = max(min(self._remaining_length, max_length), 80)
        self._remaining_length -= min(length, len(text))
        prefix = redact_prefix(text, length)
        return prefix if len(text) <= length else f"{prefix}… [cut: {len(text) - length:,} more characters]"

    def _summarize_mapping(self, pairs: Any, depth: int) -> dict[str, Any]:
        summary: dict[str, Any] = {}
        for count, (key, value) in enumerate(pairs.items()):
            # Allow 2,000 characters over the limit for short fields: a total often follows a long list.
            if self._remaining_length < -2_000:
                summary["…"] = f"[cut: {len(pairs) - count:,} more entries]"
                break
            name = make_unique_name(self._truncate_text(str(key)), count + 1, summary)
            summary[name] = self.summarize_value(value, depth)
        return summary

    def _summarize_sequence(self, items: Iterable[Any], depth: int) -> list[Any]:
        summary: list[Any] = []
        for item in items:
            if self._remaining_length <= 0:
                omitted_count_text = f"{len(items) - len(summary):,} " if isinstance(items, Sized) else ""
                return [*summary, f"[cut: {omitted_count_text}more items]"]
            summary.append(self.summarize_value(item, depth))
        return summary

    def _summarize_dataframe(self, frame: Any, depth: int) -> dict[str, Any]:
        table = read_dataframe(frame, MAX_ROW_COUNT, MAX_COLUMN_COUNT)
        columns: dict[str, str] = {}
        for number, (name, dtype) in enumerate(table.columns, 1):
            columns[make_unique_name(self._truncate_text(name, _MAX_NAME_LENGTH), number, columns)] = dtype[
                :80
            ]
        self._remaining_length -= sum(map(len, columns.values()))
        names = list(columns)
        rows = []
        for row in table.rows:
            if self._remaining_length <= 0:
                break
            self._remaining_length -= sum(len(name) + 4 for name in names)
            cells = [
                self._truncate_text(cell, _MAX_CELL_LENGTH)
                if isinstance(cell, str)
                else self.summarize_value(cell, depth)
                for cell in row
            ]
            rows.append(dict(zip(names, cells, strict=True)))
        summary = {
            "row_count": table.row_count,
            "column_count": table.column_count,
            "columns": list(columns.items()),
            "rows": rows,
        }
        omitted_counts = {
            "rows": table.row_count - len(rows),
            "columns": table.column_count - MAX_COLUMN_COUNT,
        }
        if omissions := [f"{count:,} more {axis}" for axis, count in omitted_counts.items() if count > 0]:
            summary["note"] = f"[cut: {' and '.join(omissions)}]"
        return summary


def _to_mapping(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, Mapping) or (hasattr(value, "items") and isinstance(value, Sized)):  # or a Series
        return value
    is_row = callable(getattr(value, "keys", None)) and isinstance(value, Sized)  # sqlite3.Row
    return _row_to_dict(value) if is_row else None


def _row_to_dict(row: Any) -> dict[str, Any]:
    """Convert `row` to a dict, by position if it is a sequence, since a join can repeat column names."""
    names = list(row.keys())
    if not isinstance(row, Sequence):
        return dict(row)
    fields: dict[str, Any] = {}
    for number, (name, cell) in enumerate(zip(names, row, strict=True), 1):
        fields[make_unique_name(name, number, fields)] = cell
    return fields
