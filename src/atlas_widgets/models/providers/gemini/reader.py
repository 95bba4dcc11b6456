"""Converts Gemini's streamed responses to chunks."""

import json
from base64 import b64encode
from collections.abc import Iterator

from google.genai import types

from ....errors import ProviderError
from ....events.records import Usage
from ...base import CallArgs, CallStart, Chunk, Finish, Text, Thought
from ...errors import StreamTruncatedError, create_content_filter_error, create_incomplete_response_error

_RETRYABLE_FINISH_REASONS = {"MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "OTHER"}


class ResponseReader:
    def __init__(self) -> None:
        self._call_count = 0
        self._token_counts: dict[str, int] = {}
        self._block_reason: str | None = None
        self._finish_reason: str | None = None

    @property
    def has_finish_reason(self) -> bool:
        """Whether the reply is complete, so that a later connection error can be ignored."""
        return self._finish_reason is not None

    def read(self, response: types.GenerateContentResponse) -> Iterator[Chunk]:
        if response.prompt_feedback and response.prompt_feedback.block_reason:
            self._block_reason = response.prompt_feedback.block_reason.value
        if response.candidates:
            candidate = response.candidates[0]
            if candidate.finish_reason not in (None, types.FinishReason.FINISH_REASON_UNSPECIFIED):
                self._finish_reason = candidate.finish_reason.value
            for part in (candidate.content and candidate.content.parts) or ():
                yield from self._read_part(part)
        if response.usage_metadata:
            yield from self._read_usage(response.usage_metadata)

    def finish(self) -> Finish:
        if self._block_reason:
            raise ProviderError(f"Gemini blocked the prompt ({self._block_reason}). Rephrase the request.")
        match self._finish_reason:
            case None:
                raise StreamTruncatedError
            case "STOP":
                return Finish("STOP")
            case "MAX_TOKENS" | "CONTINUATION":
                return Finish("MAX_TOKENS")
            case "MISSING_THOUGHT_SIGNATURE":
                raise ProviderError(
                    "Gemini refused the history (MISSING_THOUGHT_SIGNATURE). Send a new message."
                )
            case reason:
                raise (
                    create_incomplete_response_error(reason)
                    if reason in _RETRYABLE_FINISH_REASONS
                    else create_content_filter_error(reason)
                )

    def _read_part(self, part: types.Part) -> Iterator[Chunk]:
        signature = b64encode(part.thought_signature).decode() if part.thought_signature else None
        if call := part.function_call:
            yield CallStart(call.name or "", call.id or None, signature)
            yield CallArgs(self._call_count, json.dumps(call.args or {}, ensure_ascii=False))
            self._call_count += 1
        elif part.text or signature:
            yield (Thought if part.thought else Text)(part.text or "", signature)

    def _read_usage(self, metadata: types.GenerateContentResponseUsageMetadata) -> Iterator[Usage]:
        # The counts are running totals, and any of them may be missing from a given response.
        counts = self._token_counts | {
            name: n for name, n in vars(metadata).items() if n and isinstance(n, int)
        }
        if counts != self._token_counts:
            self._token_counts = counts
            thinking_tokens = counts.get("thoughts_token_count", 0)
            yield Usage(
                input_tokens=counts.get("prompt_token_count", 0),
                cached_tokens=counts.get("cached_content_token_count", 0),
                output_tokens=counts.get("candidates_token_count", 0) + thinking_tokens,
                thinking_tokens=thinking_tokens,
            )
