"""Turns Python values into bounded, plain JSON."""

import math
from typing import Any

from ..errors import ValidationError
from ..utils.json_values import convert_object, format_non_finite
from .limits import MAX_CHARACTER_COUNT, MAX_DEPTH, MAX_VALUE_COUNT

_MAX_INTEGER = 10**4300 - 1  # Python's default limit for int-to-str conversion


def to_plain_json(value: Any) -> Any:
    """Copy `value` as JSON: missing numbers become null, dates ISO 8601 and DataFrames lists of rows."""
    return BoundedCopier().copy(value)


class BoundedCopier:
    """Counts values and characters across all copies, and raises `ValidationError` at the size limits."""

    def __init__(self) -> None:
        self._value_count = 0
        self._character_count = 0

    def copy(self, value: Any, depth: int = 0) -> Any:
        self._value_count += 1
        if type(value) not in (str, dict, list):
            value = self._convert_value(value)
        if isinstance(value, str):
            self._character_count += len(value)
        self._check_size_limits()
        if depth > MAX_DEPTH:
            raise ValidationError(f"The data is too deep: it nests more than {MAX_DEPTH} levels.")
        if isinstance(value, dict):
            copied = {self.copy(str(key)): self.copy(item, depth + 1) for key, item in value.items()}
            if len(copied) < len(value):
                raise ValidationError("Two keys of one dict are the same as text, as 1 and '1' are.")
            return copied
        if isinstance(value, list):
            return [self.copy(item, depth + 1) for item in value]
        if type(value) is int and abs(value) > _MAX_INTEGER:
            raise ValidationError("An integer has over 4,300 digits. Pass it as text.")
        return format_non_finite(value) if isinstance(value, float) and not math.isfinite(value) else value

    def _convert_value(self, value: Any) -> Any:
        if isinstance(value, range):
            self._check_size_limits(len(value))
        elif isinstance(shape := getattr(value, "shape", None), tuple):
            self._check_size_limits(math.prod(shape))
        try:
            return convert_object(value)
        except TypeError:
            return str(value)

    def _check_size_limits(self, additional_count: int = 0) -> None:
        if (
            self._value_count + additional_count > MAX_VALUE_COUNT
            or self._character_count > MAX_CHARACTER_COUNT
        ):
            raise ValidationError(
                f"The surface is too large: the limits are {MAX_VALUE_COUNT:,} values and "
                f"{MAX_CHARACTER_COUNT:,} characters. Show a summary, or fewer rows."
            )
