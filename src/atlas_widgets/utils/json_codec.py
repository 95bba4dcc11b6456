"""The JSON codec for user data. Numbers are parsed and serialised without loss of precision."""

import json
import math
import pickle
import re
import secrets
from collections.abc import Callable
from decimal import Decimal
from typing import Any

# The standard encoder cannot write a literal, so an `ExactNumber` is written as a marked string first.
_LITERAL_MARKER = secrets.token_hex(16)
_MARKED_LITERAL = re.compile(rf'"{_LITERAL_MARKER}([^"]+)"')

_MAX_FLOAT_DIGITS = 17  # enough significant digits to round-trip any double


class ExactNumber(Decimal):
    """A JSON number with more digits than a float holds. Unlike a `Decimal`, it is written as a number."""

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return ExactNumber, (str(self),)


def parse_number(literal: str) -> float | ExactNumber:
    """Return `literal` as a float if that is lossless. A value beyond the float range is infinite."""
    number = float(literal)
    if repr(number) == literal or math.isinf(number):
        return number
    exact = ExactNumber(literal)
    return number if exact == Decimal(repr(number)) else exact


class _LiteralFloat(float):
    """A float whose `str` is its literal. pydantic builds a `Decimal` from `str`, so 19.90 stays 19.90."""

    literal: str

    def __str__(self) -> str:
        return self.literal


def parse_argument_number(literal: str) -> float | ExactNumber:
    """Like `parse_number`, for a tool argument, whose parameter may be a `Decimal` or a `float`."""
    number = parse_number(literal)
    if repr(number) == literal:
        return number
    if isinstance(number, ExactNumber) and len(number.as_tuple().digits) > _MAX_FLOAT_DIGITS:
        return number
    literal_float = _LiteralFloat(literal)
    literal_float.literal = literal
    return literal_float


def _mark_literal(value: object) -> str:
    if isinstance(value, ExactNumber):
        return f"{_LITERAL_MARKER}{value}"
    raise TypeError(f"a value of type {type(value).__name__} is not JSON")


def _unmark_literals(text: str) -> str:
    return _MARKED_LITERAL.sub(r"\1", text) if _LITERAL_MARKER in text else text


DECODER = json.JSONDecoder(parse_float=parse_number)
# Reused, since `json.dumps` creates an encoder for each call that has options.
_COMPACT_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_mark_literal)


def parse_json(
    text: str | bytes | bytearray, *, parse_float: Callable[[str], Any] = parse_number, **options: Any
) -> Any:
    """Parse `text`. The options are those of `json.loads`."""
    if isinstance(text, str) and parse_float is parse_number and not options:
        return DECODER.decode(text)
    return json.loads(text, parse_float=parse_float, **options)


def dump_json(value: Any, *, ensure_ascii: bool = False, **options: Any) -> str:
    """Serialise plain JSON as text. The options are those of `json.dumps`."""
    return _unmark_literals(json.dumps(value, default=_mark_literal, ensure_ascii=ensure_ascii, **options))


def encode_json(value: Any) -> bytes:
    """Serialise plain JSON as compact UTF-8. An unpaired surrogate becomes its JSON escape."""
    return _unmark_literals(_COMPACT_ENCODER.encode(value)).encode(errors="backslashreplace")


def copy_json[Json](value: Json) -> Json:
    """Return a deep copy of plain JSON, several times as fast as `copy.deepcopy`."""
    duplicate: Json = pickle.loads(pickle.dumps(value))
    return duplicate


def round_exact_numbers(value: Any) -> Any:
    """Return a copy with a float for each `ExactNumber`, for a library that accepts no other number."""
    return json.loads(dump_json(value, allow_nan=False))
