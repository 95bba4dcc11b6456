"""Conversion of shared state to plain JSON, so that it is the same before and after a resume."""

import math
from typing import Any

from ...utils.json_values import JSON_SCALAR_TYPES, MAX_DATA_DEPTH, DepthError, convert_object

MAX_STATE_BYTES = 16_000_000


class _PathError(ValueError):
    """`path` is built while the error propagates, so no path is computed for a valid value."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        self.path = ""

    def __str__(self) -> str:
        return f"at {self.path:.200}, {self.cause}"


class StateConverter:
    """Copies values as plain JSON. Raises `ValueError`, with the path, for an unconvertible value."""

    def __init__(self) -> None:
        self.has_converted = False
        """Whether any value was of a type that JSON lacks."""
        self._remaining_value_count = MAX_STATE_BYTES // 2  # each value needs a character and a separator

    def convert_entry(self, key: object, value: Any, *, root: str = "state", depth: int = 1) -> Any:
        """Convert `value`, which `root` holds under `key`. `depth` is the number of containers around it."""
        try:
            return self._convert_entry(key, value, depth, is_mapping=True)
        except _PathError as error:
            error.path = root + error.path
            raise

    def _convert_entry(self, key: object, value: Any, depth: int, *, is_mapping: bool) -> Any:
        try:
            if is_mapping and not isinstance(key, str):
                # Converted to text, the key would silently miss every later lookup.
                raise _PathError(f"the key is of type {type(key).__name__}. Use str(key): JSON keys are text")
            return self._convert_value(value, depth)
        except _PathError as error:
            error.path = f"[{key!r}]{error.path}"
            raise

    def _convert_value(self, value: Any, depth: int) -> Any:
        if type(value) not in JSON_SCALAR_TYPES and type(value) not in (dict, list):
            self.has_converted = True
            try:
                value = convert_object(value)
            except TypeError as error:
                raise _PathError(str(error)) from None
        if type(value) is float and not math.isfinite(value):
            raise _PathError(f"{value} is not a JSON number. Use None")
        if type(value) in JSON_SCALAR_TYPES:
            return value
        if depth >= MAX_DATA_DEPTH:
            raise DepthError
        self._remaining_value_count -= len(value)
        if self._remaining_value_count < 0:
            raise ValueError(f"it takes more than the limit of {MAX_STATE_BYTES:,} bytes")
        if isinstance(value, list):
            return [self._convert_entry(i, item, depth + 1, is_mapping=False) for i, item in enumerate(value)]
        converted = {}
        for key, item in list(value.items()):  # another thread may be adding keys
            item = self._convert_entry(key, item, depth + 1, is_mapping=True)
            self.has_converted |= type(key) is not str
            converted[str.__str__(key)] = item
        return converted


def merge_converted(current: Any, converted: Any) -> Any:
    """Merge `converted` into `current`, reusing its dicts and lists, since callers may reference them."""
    if type(current) is type(converted) is dict and all(type(key) is str for key in current):
        for key in current.keys() & converted.keys():
            current[key] = merge_converted(current[key], converted[key])
    elif type(current) is type(converted) is list:
        for index, pair in enumerate(zip(current, converted, strict=False)):
            current[index] = merge_converted(*pair)
    elif type(current) not in JSON_SCALAR_TYPES:
        return converted
    return current
