"""Conversion of Python objects to JSON values, for state, tool results, arguments and surfaces."""

import dataclasses
import datetime
import enum
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, cast

lazy from pydantic import BaseModel
lazy from pydantic_core import PydanticSerializationError, to_jsonable_python

from .dataframes import is_dataframe, read_dataframe
from .json_codec import ExactNumber, parse_number

MAX_DATA_DEPTH = 100
"""For arguments and state. It is well below the replay depth limit, so that every log can be loaded."""

JSON_SCALAR_TYPES = frozenset({str, int, bool, float, type(None), ExactNumber})
_CONTAINER_TYPES = (dict, list, tuple)


class DepthError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the data nests more than {MAX_DATA_DEPTH} levels deep")


def check_depth(value: Any, max_depth: int = MAX_DATA_DEPTH) -> None:
    """Raise `DepthError` if lists and dicts nest more than `max_depth` levels."""
    level = [value]
    for _ in range(max_depth + 1):
        if not (containers := {id(item): item for item in level if isinstance(item, _CONTAINER_TYPES)}):
            return
        level = [
            item
            for container in containers.values()
            for item in (container.values() if isinstance(container, dict) else container)
        ]
    raise DepthError


def convert_object(value: Any) -> Any:
    """Convert `value` by one level: to a JSON scalar, or to a dict or list whose items are unconverted.

    A decimal becomes its digits as text, a date ISO 8601 text, and a data frame a list of rows.
    Raises `TypeError` if `value` has no JSON form.
    """
    if type(value) in JSON_SCALAR_TYPES:
        return value
    if isinstance(value, enum.Enum):
        return convert_object(value.value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple | range | set | frozenset):
        return list(value)
    if isinstance(value, type):  # a class has the attributes that identify its instances below
        raise TypeError(f"the class {value.__name__} is not JSON")
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, Decimal):
        return str(value)
    is_time = isinstance(value, datetime.datetime | datetime.timedelta)
    if is_time and any(getattr(value, name, None) for name in ("nanosecond", "nanoseconds")):
        return cast("Any", value).isoformat()  # a pandas value; pydantic truncates to microseconds
    if is_dataframe(value):
        return read_dataframe(value).to_records() if len(value.shape) == 2 else _convert_series(value)
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        return _convert_array(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return _convert_with_pydantic(value)


def format_non_finite(number: float) -> str | None:
    """Return the display value of a non-finite `number`: `None` for NaN, otherwise text."""
    return None if math.isnan(number) else f"{'-' if number < 0 else ''}Infinity"


def _convert_series(series: Any) -> Any:
    """Return a list, or a dict if `series` has labels. Labels that repeat or are tuples give rows."""
    table, index = read_dataframe(series), getattr(series, "index", None)
    if len(table.columns) == 1 or (index is not None and index.dtype.kind in "iu" and not index.name):
        return [row[-1] for row in table.rows]
    by_label = {str(convert_object(row[0])): row[-1] for row in table.rows}
    return by_label if len(table.columns) == 2 and len(by_label) == len(table.rows) else table.to_records()


def _convert_array(array: Any) -> Any:
    """`tolist` would turn a float32 0.1 into 0.10000000149, and nanosecond dates into integers."""
    kind = getattr(array.dtype, "kind", "O")
    if kind not in "fMm" or array.dtype == "float64":
        return convert_object(array.tolist())
    if array.ndim:
        return list(array)
    text = str(array)
    if text == "NaT":
        return None
    if kind == "m":
        duration = array.item()
        if isinstance(duration, datetime.timedelta):
            return convert_object(duration)
        if array.dtype == "timedelta64[ns]":
            return f"{'-' * (duration < 0)}PT{Decimal(abs(duration)).scaleb(-9):f}S"
    return parse_number(text) if kind == "f" else text


def _convert_with_pydantic(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return convert_object(value.model_dump(by_alias=True))
    try:
        return to_jsonable_python(value)
    except PydanticSerializationError, UnicodeDecodeError:
        raise TypeError(f"a value of type {type(value).__name__} is not JSON") from None
