"""Reads and writes a surface's data by JSON Pointer, as js/src/catalog/data.ts does."""

from collections.abc import Sequence
from typing import Any

from ..errors import ValidationError
from .limits import MAX_DEPTH, MAX_LIST_GAP


def split_path(path: str) -> list[str]:
    keys = [key.replace("~1", "/").replace("~0", "~") for key in path.split("/") if key]
    if "__proto__" in keys:
        raise ValidationError("A path may not contain __proto__.")
    if len(keys) > MAX_DEPTH:
        raise ValidationError(f"A path is too deep: it has more than {MAX_DEPTH} parts.")
    return keys


def _parse_index(key: str) -> int | None:
    return int(key) if key.isascii() and key.isdigit() and len(key) < 16 else None


def get_value(data: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        if isinstance(data, list):
            index = _parse_index(key)
            data = data[index] if index is not None and index < len(data) else None
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


def set_value(data: Any, keys: Sequence[str], value: Any, copies: dict[int, Any]) -> Any:
    """Return `data` with `value` at `keys`; `None` removes a key. Only containers in `copies` are mutated."""
    if not keys:
        return value
    key, index = keys[0], _parse_index(keys[0])
    child = set_value(get_value(data, [key]), keys[1:], value, copies)
    if not isinstance(data, dict | list):
        data = {} if index is None else []
    if id(data) not in copies:
        data = data.copy()
        copies[id(data)] = data
    if isinstance(data, dict):
        data[key] = child
        if child is None:
            del data[key]
        return data
    if index is None or index > len(data) + MAX_LIST_GAP:
        raise ValidationError(f"{key[:60]!r} is not an index of the list there, which has {len(data)} items.")
    data.extend([None] * (index + 1 - len(data)))
    data[index] = child
    return data
