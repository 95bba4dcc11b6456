"""Converts chat completion payloads to chunks."""

from collections.abc import Iterator, Sequence
from typing import Any

from ....events.records import Usage
from ...base import CallStart, Chunk, Finish, Text, Thought
from ...errors import (
    ApiError,
    StreamTruncatedError,
    create_content_filter_error,
    create_incomplete_response_error,
)
from .calls import CallAssembler
from .reasoning_metadata import ReasoningMetadata
from .think_tags import ThinkTagParser
from .usage import read_usage

_MAX_TOKENS_REASONS = {"length", "max_tokens", "model_length"}
_CONTENT_FILTER_REASONS = {"content_filter", "safety", "sensitive"}
_ERROR_REASONS = {
    "error",
    "abort",
    "insufficient_system_resource",
    "network_error",
    "malformed_function_call",
}


class CompletionReader:
    def __init__(self, tool_names: Sequence[str]) -> None:
        self._tag_parser = ThinkTagParser()
        self._call_assembler = CallAssembler(tool_names)
        self._metadata = ReasoningMetadata()
        self._usage = Usage()
        self._finish_reason = ""
        self._has_choice = False

    @property
    def has_finish_reason(self) -> bool:
        """Whether the reply is complete, so that a later connection error can be ignored."""
        return bool(self._finish_reason)

    def read(self, payload: object) -> Iterator[Chunk]:
        if not isinstance(payload, dict):
            return
        choice = (payload.get("choices") or [None])[0] or {}
        if (usage := read_usage(payload, choice, self._usage)) != self._usage:
            self._usage = usage
            yield usage
        if error := payload.get("error") or choice.get("error"):
            raise ApiError(error)
        if payload.get("object") == "error":
            raise ApiError(payload)
        if choice:
            self._has_choice = True
            self._finish_reason = (choice.get("finish_reason") or self._finish_reason).lower()
            yield from self._read_delta(choice.get("delta") or self._convert_message_to_delta(choice))

    def finish(self, *, has_done_marker: bool) -> Iterator[Chunk]:
        yield from self._tag_parser.flush()
        if not self._finish_reason and not (has_done_marker and self._has_choice):
            raise StreamTruncatedError
        if self._finish_reason in _CONTENT_FILTER_REASONS:
            raise create_content_filter_error(self._finish_reason)
        if self._finish_reason in _ERROR_REASONS:
            raise create_incomplete_response_error(self._finish_reason)
        is_truncated = self._finish_reason in _MAX_TOKENS_REASONS
        if not is_truncated:
            yield from self._call_assembler.finish()
        if self._call_assembler.started_calls and (signature := self._create_signature()):
            yield Text("", signature)
        yield Finish("MAX_TOKENS" if is_truncated else "STOP")

    @staticmethod
    def _convert_message_to_delta(choice: dict[str, Any]) -> dict[str, Any]:
        """Return a non-streamed message as one delta. Each call gets its own index, as ids may repeat."""
        message = choice.get("message") or {}
        calls = [call | {"index": n} for n, call in enumerate(message.get("tool_calls") or ())]
        return {} if "delta" in choice else message | {"tool_calls": calls}

    def _read_delta(self, delta: dict[str, Any]) -> Iterator[Chunk]:
        if thought := self._metadata.read_reasoning(delta):
            self._tag_parser.disallow_unmatched_closing_tag()
            yield Thought(thought)
        yield from self._read_content(delta.get("content"))
        if refusal := delta.get("refusal"):
            yield Text(refusal)
        for fragment in delta.get("tool_calls") or ():
            yield from self._tag_parser.flush()
            for chunk in self._call_assembler.read(fragment or {}):
                if isinstance(chunk, CallStart):
                    chunk.signature = self._create_signature()
                yield chunk

    def _read_content(self, content: object) -> Iterator[Chunk]:
        if isinstance(content, str):
            yield from self._tag_parser.feed(content)
        elif isinstance(content, list):
            for part in content:
                yield from self._read_content(part)
        elif isinstance(content, dict):
            if content.get("type") not in ("thinking", "reasoning"):
                yield from self._read_content(content.get("text") or content.get("refusal"))
            elif thought := _extract_text(content):
                yield Thought(thought)

    def _create_signature(self) -> str | None:
        self._metadata.call_extras = [call.extra_content for call in self._call_assembler.started_calls]
        return self._metadata.create_signature()


def _extract_text(content: object) -> str:
    if isinstance(content, list):
        return "".join(map(_extract_text, content))
    if isinstance(content, dict):
        return _extract_text(content.get("thinking") or content.get("text"))
    return content if isinstance(content, str) else ""
