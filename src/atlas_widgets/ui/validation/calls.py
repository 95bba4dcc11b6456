"""Finds the function calls, paths and patterns in a serialised component."""

import re
from collections.abc import Iterator
from typing import Any

from .patterns import check_pattern

_ROW_PROPERTIES = ("rows", "data")
# Matches a path interpolation in a format string: `${/name}`.
_INTERPOLATED_PATH = re.compile(r"\$\{\s*([^${}()\s]+)\s*\}")


def iter_paths(value: Any) -> Iterator[str]:
    """Yield the data paths that `value` reads. Literal rows are skipped, even if they have a `path` key."""
    if isinstance(value, dict):
        if isinstance(value.get("path"), str):
            yield value["path"]
        elif value.get("call") == "formatString" and isinstance(value.get("args"), dict):
            yield from _INTERPOLATED_PATH.findall(str(value["args"].get("value")))
        value = [
            item for key, item in value.items() if not (key in _ROW_PROPERTIES and isinstance(item, list))
        ]
    if isinstance(value, list):
        for item in value:
            yield from iter_paths(item)


def iter_component_calls(component: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the name and arguments of each function call in `component`, skipping row data."""
    return iter_calls([value for key, value in component.items() if key not in _ROW_PROPERTIES])


def iter_calls(value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(value, dict):
        if isinstance(value.get("call"), str) and isinstance(value.get("args"), dict):
            yield value["call"], value["args"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict | list):
                yield from iter_calls(item)


def check_patterns(component: dict[str, Any]) -> None:
    patterns = [args.get("pattern") for name, args in iter_component_calls(component) if name == "regex"]
    for pattern in (*patterns, component.get("validationRegexp")):
        if isinstance(pattern, str):
            check_pattern(pattern)
