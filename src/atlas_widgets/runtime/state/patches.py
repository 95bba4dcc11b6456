"""JSON Patches on shared state. jsonpatch is slow to import, so import this on first use."""

import contextlib
from typing import Any

import jsonpatch
import jsonpointer

from ...utils.json_codec import copy_json, dump_json
from ...utils.json_values import MAX_DATA_DEPTH, check_depth

PATCH_ERRORS = (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException)


def apply_bounded_patch(
    max_added_bytes: int, state: dict[str, Any], operations: list[Any]
) -> tuple[Any, int]:
    """Return a patched copy of `state`, and an upper bound on the bytes added.

    Each operation is checked against `max_added_bytes` before it runs, since `copy` can double the size.
    """
    result, added_bytes = copy_json(state), 0
    for operation in copy_json(operations):
        path, source = str(operation.get("path")), operation.get("from")
        has_source = operation.get("op") in ("copy", "move") and isinstance(source, str)
        value = jsonpointer.resolve_pointer(result, source) if has_source else operation.get("value")
        check_depth(value, MAX_DATA_DEPTH - path.count("/"))
        if (added_bytes := added_bytes + len(dump_json([path, value], ensure_ascii=True))) > max_added_bytes:
            raise ValueError(f"it would add more than {max_added_bytes:,} bytes")
        result = jsonpatch.apply_patch(result, [operation], in_place=True)
    return result, added_bytes


def compute_patch(old: dict[str, Any], new: dict[str, Any]) -> list[Any] | None:
    """Return a patch from `old` to `new`, or `None` if the diff misses a change, such as 1 to true."""
    delta = list(jsonpatch.JsonPatch.from_diff(old, new, dumps=dump_json))
    result = jsonpatch.apply_patch(copy_json(old), copy_json(delta), in_place=True)
    return delta if dump_json(result, sort_keys=True) == dump_json(new, sort_keys=True) else None


def apply_patch_in_place(state: dict[str, Any], operations: list[Any], result: dict[str, Any]) -> None:
    """Apply `operations` to `state` in place, preserving other tools' references and concurrent writes."""
    write_operations = [operation for operation in operations if operation["op"] != "test"]
    if all(_apply_operation_in_place(state, operation) for operation in write_operations):
        return
    # A path may traverse an unconverted value, such as a tuple. Copy the affected keys from `result`.
    paths = [path for operation in write_operations for path in _get_operation_paths(operation)]
    # An empty path is the root.
    affected_keys = {path[0] for path in paths} if all(paths) else {*state, *result}
    for key in affected_keys:
        state.pop(key, None)
        if key in result:
            state[key] = copy_json(result[key])


def _apply_operation_in_place(state: dict[str, Any], operation: dict[str, Any]) -> bool:
    # A `move` can still fail, since removing its value shifts the indexes of a list on its target path.
    with contextlib.suppress(*PATCH_ERRORS, TypeError):
        if all(_is_path_traversable(state, path) for path in _get_operation_paths(operation)):
            jsonpatch.apply_patch(state, [copy_json(operation)], in_place=True)
            return True
    return False


def _get_operation_paths(operation: dict[str, Any]) -> list[list[str]]:
    return [
        jsonpointer.JsonPointer(operation[field]).parts for field in ("path", "from") if field in operation
    ]


def _is_path_traversable(container: Any, path: list[str]) -> bool:
    """Whether `path` resolves in `container` as it does in the published JSON form."""
    if isinstance(container, dict) and path and all(isinstance(key, str) for key in list(container)):
        return len(path) == 1 or _is_path_traversable(container.get(path[0]), path[1:])
    if (
        isinstance(container, list)
        and len(path) > 1
        and path[0].isdecimal()
        and int(path[0]) < len(container)
    ):
        return _is_path_traversable(container[int(path[0])], path[1:])
    return isinstance(container, list) and len(path) == 1
