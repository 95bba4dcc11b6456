"""Shared state: an ordinary dict, whose changes are published to the log as JSON Patches."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...errors import ValidationError
from ...events.log import Log
from ...events.wire import create_event
from ...utils.json_codec import copy_json, dump_json
from .conversion import MAX_STATE_BYTES, StateConverter, merge_converted
lazy from .patches import PATCH_ERRORS, apply_bounded_patch, apply_patch_in_place, compute_patch

_INVALID_STATE_MESSAGE = "State must be JSON within its limits"
_SERIALIZATION_ERRORS = (TypeError, ValueError, RecursionError)


class SharedState:
    """Tools and cells mutate the same dict, so parallel tools cannot overwrite it with stale copies."""

    def __init__(self, log: Log) -> None:
        self.current: dict[str, Any] = {}
        self._log = log
        self._published: dict[str, Any] = {}
        """The logged state, as plain JSON. It is replaced, never mutated."""
        self._size_upper_bound = 0
        """Bytes of the state's JSON, plus those that patches have added since the last snapshot."""
        self._running_tool_count = 0
        self._unconverted_keys: set[str] = set()
        """Keys published while a tool ran. A `defaultdict` equals its JSON, so comparison would miss them."""

    @contextlib.contextmanager
    def defer_conversion(self) -> Iterator[None]:
        """Defer JSON conversion while a tool runs: it may still mutate a set or a model in `current`."""
        self._running_tool_count += 1
        try:
            yield
        finally:
            self._running_tool_count -= 1

    def publish_changes(self) -> None:
        """Log the changes in `current`, and convert it to JSON. An invalid change is undone, and raises."""
        with self._log.lock:
            converter, errors = StateConverter(), {}
            state, changed = {}, {}
            for key, value in list(self.current.items()):
                is_converted = key in self._published and key not in self._unconverted_keys
                if is_converted and _is_same_json(value, self._published[key]):
                    state[key] = self._published[key]  # not validated again: files have higher limits
                    continue
                try:
                    state[key] = changed[key] = converter.convert_entry(key, value)
                except ValueError as error:
                    errors[key] = error
            if errors:
                self._undo_changes(list(errors))
                self.publish_changes()
                keys, [cause, *_] = ", ".join(map(repr, errors)), errors.values()
                raise ValidationError(
                    f"{_INVALID_STATE_MESSAGE}, so the change to {keys} was undone: {cause}"
                )
            if not changed and len(state) == len(self._published):
                return
            try:
                size = _measure_size(state)
            except ValueError as error:
                self._undo_changes(list(changed))
                keys = ", ".join(map(repr, changed))
                raise ValidationError(
                    f"{_INVALID_STATE_MESSAGE}, so the change to {keys} was undone: {error}"
                ) from None
            is_deferred = converter.has_converted and self._running_tool_count > 0
            self._unconverted_keys = set(changed) if is_deferred else set()
            if converter.has_converted and not is_deferred:
                merge_converted(self.current, copy_json(changed))
            self._log_change(state, compute_patch(self._published, state), size)

    def replace(self, state: Mapping[str, Any]) -> None:
        with self._log.lock:
            _require_dict(state)
            converter = StateConverter()
            try:
                new_state = {key: converter.convert_entry(key, value) for key, value in state.items()}
                size = _measure_size(new_state)
            except ValueError as error:
                raise ValidationError(f"{_INVALID_STATE_MESSAGE}, so nothing changed: {error}") from None
            self._replace_contents(new_state)
            self._log_change(new_state, None, size)

    def restore_from_log(self) -> None:
        """Set the state to the result of the loaded events in the log."""
        self._published = copy_json(self._log.reducer.state or {})
        self._size_upper_bound = len(dump_json(self._published, ensure_ascii=True))
        self._replace_contents(self._published)

    def _replace_contents(self, state: dict[str, Any]) -> None:
        self.current.clear()
        self.current.update(copy_json(state))

    def apply_patch(self, operations: Sequence[Mapping[str, Any]]) -> None:
        """Apply a JSON Patch. If any operation fails, nothing changes."""
        with self._log.lock:
            if not _is_equal(self.current, self._published):
                self.publish_changes()
            try:
                # `depth=-2`: the list and the operation around each value do not add to the state's depth.
                json_operations = StateConverter().convert_entry(
                    "operations", operations, root="patch", depth=-2
                )
                if not isinstance(json_operations, list) or not all(
                    isinstance(operation, dict) for operation in json_operations
                ):
                    raise TypeError("a patch is a list of operations, each a dict")
                new_state, added_bytes = apply_bounded_patch(
                    MAX_STATE_BYTES, self._published, json_operations
                )
                # Near the limit, measure the state and log a snapshot.
                size = (
                    _measure_size(new_state)
                    if self._size_upper_bound + added_bytes > MAX_STATE_BYTES
                    else None
                )
            except (*PATCH_ERRORS, *_SERIALIZATION_ERRORS) as error:
                raise ValidationError(
                    f"The state patch was refused and nothing changed: {error}"[:500]
                ) from None
            _require_dict(new_state)
            apply_patch_in_place(self.current, json_operations, new_state)
            self._size_upper_bound += added_bytes
            self._log_change(new_state, None if size else json_operations, size)

    def _log_change(self, state: dict[str, Any], delta: list[Any] | None, size: int | None) -> None:
        self._published = state
        if size:
            self._size_upper_bound = size if delta is None else max(size, self._size_upper_bound)
        if delta == []:
            return
        with self._log.ensure_open_run():
            if delta is None or self._log.reducer.state is None:
                self._log.append(create_event("STATE_SNAPSHOT", snapshot=state))
            else:
                self._log.append(create_event("STATE_DELTA", delta=delta))

    def _undo_changes(self, keys: list[Any]) -> None:
        for key in keys:
            if key in self._published:
                self.current[key] = copy_json(self._published[key])
            else:
                self.current.pop(key, None)


def _require_dict(state: object) -> None:
    if not isinstance(state, Mapping):
        raise ValidationError(f"State must be a dict, not a {type(state).__name__}.")


def _measure_size(state: dict[str, Any]) -> int:
    """Return the size of `state` in bytes. Raises `ValueError` above `MAX_STATE_BYTES`."""
    if (size := len(dump_json(state, ensure_ascii=True))) > MAX_STATE_BYTES:
        raise ValueError(f"it takes {size:,} bytes, and the limit is {MAX_STATE_BYTES:,}")
    return size


def _is_equal(value: Any, published: Any) -> bool:
    """Compare with `==`, which is much faster than serialising but treats 1 and true as equal."""
    with contextlib.suppress(*_SERIALIZATION_ERRORS):  # an array has no truth value
        return bool(value == published)
    return False


def _is_same_json(value: Any, published: Any) -> bool:
    with contextlib.suppress(*_SERIALIZATION_ERRORS):
        return _is_equal(value, published) and dump_json(value) == dump_json(published)
    return False
