"""Assembles tool calls from streamed fragments. None of index, id and name identifies a call reliably."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...base import CallArgs, CallStart
from ...errors import create_incomplete_response_error

# Some servers send one of these placeholders before the actual arguments.
_NO_ARGUMENTS = ("", "{}", "null")


@dataclass(eq=False)
class _Call:
    """A partly assembled call, or one fragment of it."""

    index: object
    id: str | None
    name: str
    args: str
    extra_content: object
    emitted_length: int = 0
    """The number of characters of `args` already yielded as `CallArgs`."""

    @property
    def has_opening_brace(self) -> bool:
        return self.args.lstrip().startswith("{")

    @property
    def has_complete_args(self) -> bool:
        try:
            return self.args.rstrip().endswith("}") and isinstance(json.loads(self.args), dict)
        except ValueError:
            return False

    @property
    def has_empty_args(self) -> bool:
        return not self.emitted_length and self.args.strip() in _NO_ARGUMENTS


class CallAssembler:
    def __init__(self, tool_names: Sequence[str]) -> None:
        self._tool_names = tool_names
        self._calls: list[_Call] = []
        self.started_calls: list[_Call] = []

    def read(self, payload: dict[str, Any]) -> Iterator[CallStart | CallArgs]:
        fragment = _parse_fragment(payload)
        call = self._find_continued_call(fragment)
        if call is None:
            call = fragment
            self._calls.append(call)
        elif (
            fragment.has_opening_brace
            and call.has_complete_args
            and (next_call := self._split_next_call(call, fragment))
        ):
            call = next_call
            self._calls.append(call)
        else:
            self._merge_fragment(call, fragment)
        if call not in self.started_calls and self._is_name_complete(call):
            yield self._start_call(call)
        if call in self.started_calls and not call.has_empty_args and len(call.args) > call.emitted_length:
            yield CallArgs(self.started_calls.index(call), call.args[call.emitted_length :])
            call.emitted_length = len(call.args)

    def finish(self) -> Iterator[CallStart | CallArgs]:
        for call in self._calls:
            if call.name and call.has_empty_args:
                if call not in self.started_calls:
                    yield self._start_call(call)
                yield CallArgs(self.started_calls.index(call), "{}")
            elif not call.name and not call.has_empty_args:
                raise create_incomplete_response_error("a tool call has no name")

    def _find_continued_call(self, fragment: _Call) -> _Call | None:
        """Return the call that `fragment` continues, or `None` if it starts a new call."""
        same_index = [
            call for call in self._calls if call.index is None or fragment.index in (None, call.index)
        ]
        same_id = [call for call in same_index if fragment.id and call.id == fragment.id]
        if not (candidates := same_id or same_index or self._calls):
            return None
        call = candidates[-1]
        if not same_index or (fragment.id and call.id and not same_id):
            # A new index or id means a new call, unless the server generates one for every fragment.
            if fragment.has_opening_brace:
                is_continuation = bool(same_index) and not fragment.name
            else:
                is_continuation = bool(fragment.args.strip() not in _NO_ARGUMENTS and call.args)
            return call if is_continuation and not call.has_complete_args else None
        if fragment.name and call.name and fragment.name != call.name:
            joined_name = call.name + fragment.name
            return (
                call if call not in self.started_calls and self._find_tools_with_prefix(joined_name) else None
            )
        return call

    @staticmethod
    def _split_next_call(call: _Call, fragment: _Call) -> _Call | None:
        """Return `fragment` as a new call, unless it repeats the complete `call` or fills its empty args."""
        if call.has_empty_args and (call.id or not fragment.name):
            return None
        if call.id and (fragment.has_empty_args or fragment.args == call.args):
            return None
        fragment.name, fragment.index = fragment.name or call.name, call.index
        return fragment

    @staticmethod
    def _merge_fragment(call: _Call, fragment: _Call) -> None:
        call.id = call.id or fragment.id
        call.index = fragment.index if call.index is None else call.index
        call.extra_content = fragment.extra_content or call.extra_content
        if fragment.name != call.name:
            call.name += fragment.name
        if fragment.has_opening_brace and call.has_empty_args:
            call.args = fragment.args
        elif not (fragment.has_opening_brace and call.has_complete_args):
            call.args += fragment.args

    def _is_name_complete(self, call: _Call) -> bool:
        return bool(call.name) and (bool(call.args) or self._find_tools_with_prefix(call.name) == [call.name])

    def _find_tools_with_prefix(self, prefix: str) -> list[str]:
        return [name for name in self._tool_names if name.startswith(prefix)]

    def _start_call(self, call: _Call) -> CallStart:
        self.started_calls.append(call)
        return CallStart(call.name, call.id)


def _parse_fragment(fragment: dict[str, Any]) -> _Call:
    function = fragment.get("function") or {}
    args = function.get("arguments")
    if not isinstance(args, str):
        args = "" if args is None else json.dumps(args, ensure_ascii=False)
    return _Call(
        index=fragment.get("index"),
        id=str(fragment.get("id") or "") or None,
        name=function.get("name") or "",
        args=args,
        extra_content=fragment.get("extra_content"),
    )
