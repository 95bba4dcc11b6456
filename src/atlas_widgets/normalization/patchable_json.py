"""A JSON object that applies untrusted JSON Patches."""

from typing import Any

import jsonpatch
import jsonpointer

from ..errors import ValidationError
from ..events.wire import Event
from ..utils.json_codec import copy_json, encode_json
from .limits import MAX_COPIED_BYTES, MAX_JSON_DEPTH
from .validation import check_json

_PATCH_ERRORS = (
    jsonpatch.JsonPatchException,
    jsonpointer.JsonPointerException,
    TypeError,
    LookupError,
    ValueError,
)


class PatchableJson:
    """Applies patches in place, in time proportional to their size. Only a failed patch needs a full copy."""

    def __init__(self, value: dict[str, Any]) -> None:
        self.value = copy_json(value)
        self._checkpoint = copy_json(value)
        self._operations_since_checkpoint: list[Event] = []
        self._copied_bytes = 0

    def apply_patch(self, operations: list[Event]) -> bool:
        """Apply `operations` atomically. Returns False, with `value` unchanged, if they do not apply."""
        try:
            for operation in operations:
                self._check_growth(operation)
                self.value = _apply_operations(self.value, [operation])
                if not isinstance(self.value, dict):
                    raise TypeError("the document is no longer an object")
        except ValidationError:
            raise
        except _PATCH_ERRORS:
            self._checkpoint, self._operations_since_checkpoint = (
                _apply_operations(self._checkpoint, self._operations_since_checkpoint),
                [],
            )
            self.value = copy_json(self._checkpoint)
            return False
        self._operations_since_checkpoint += operations
        return True

    def _check_growth(self, operation: Event) -> None:
        if operation["op"] in ("copy", "move"):
            added = jsonpointer.resolve_pointer(self.value, operation["from"])
        else:
            added = operation.get("value")
        check_json(added, MAX_JSON_DEPTH - operation["path"].count("/"))
        if operation["op"] == "copy":
            self._copied_bytes += len(encode_json(added))
            if self._copied_bytes > MAX_COPIED_BYTES:
                raise ValidationError(f"its patches copy more than {MAX_COPIED_BYTES:,} bytes")


def _apply_operations(value: Any, operations: list[Event]) -> Any:
    return jsonpatch.apply_patch(value, copy_json(operations), in_place=True)
