"""Retries a rejected request with changes, and caches the changes that the server accepted."""

import re
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Protocol

from ..events.records import Prompt, Reply
from . import image_fallback
from .base import Chunk, ImagesLeftOut, Request, Thinking
from .endpoint import Endpoint
from .errors import ApiError, create_images_rejected_error, to_atlas_error
from .image_errors import is_image_error, is_images_unsupported_error
from .output_limit import reduce_output_limit

_PLACEHOLDER_PROMPT = Prompt("(The conversation begins.)", is_notice=True)


class Client(Protocol):
    """One SDK's client for one endpoint. It raises the exceptions in `models.errors`."""

    def stream(self, request: Request, quirks: frozenset[str]) -> AsyncGenerator[Chunk]: ...


@dataclass(frozen=True)
class _Attempt:
    """A request to send, and the server settings to cache if it is accepted."""

    request: Request
    quirks: frozenset[str]
    model_output_limit: int | None
    is_text_only: bool

    @property
    def has_images(self) -> bool:
        return any(map(image_fallback.has_images, self.request.messages))


class RequestFallback:
    def __init__(self, error_patterns: Mapping[str, str]) -> None:
        self._error_patterns = error_patterns
        # Keyed by thinking level, since a model may reject one level and accept another.
        self._quirks: dict[Thinking | None, frozenset[str]] = {}
        self._model_output_limit: int | None = None
        self._is_text_only = False

    async def stream(self, client: Client, endpoint: Endpoint, request: Request) -> AsyncGenerator[Chunk]:
        attempt = self._create_first_attempt(request)
        while True:
            is_accepted = False
            try:
                async with aclosing(client.stream(attempt.request, attempt.quirks)) as chunks:
                    async for chunk in chunks:
                        if not is_accepted:
                            is_accepted = True
                            self._cache_settings(attempt)
                            if image_fallback.is_missing_user_images(
                                attempt.request.messages, request.messages
                            ):
                                yield ImagesLeftOut()
                        yield chunk
                return
            except Exception as error:
                if not is_accepted and (next_attempt := self._revise_attempt(attempt, error)):
                    attempt = next_attempt
                    continue
                are_images_rejected = not is_accepted and attempt.has_images and is_image_error(error)
                atlas_error = (
                    create_images_rejected_error(error, endpoint)
                    if are_images_rejected
                    else to_atlas_error(error, endpoint)
                )
                break
        # Raised outside `except`, so that the SDK's exception, which may contain the key, is not chained.
        raise atlas_error

    def _create_first_attempt(self, request: Request) -> _Attempt:
        messages = list(image_fallback.insert_result_images(request.messages))
        if self._is_text_only:
            messages = image_fallback.remove_optional_images(messages)
        if messages and isinstance(messages[0], Reply):
            # A loaded history may start with a reply, which Gemini and many chat templates reject.
            messages.insert(0, _PLACEHOLDER_PROMPT)
        limit = request.max_output_tokens
        if limit and self._model_output_limit:
            limit = min(limit, self._model_output_limit)
        return _Attempt(
            replace(request, messages=messages, max_output_tokens=limit),
            self._quirks.get(request.thinking, frozenset()),
            self._model_output_limit,
            self._is_text_only,
        )

    def _revise_attempt(self, attempt: _Attempt, error: Exception) -> _Attempt | None:
        """Return the next attempt, or `None` if no change to the request addresses `error`."""
        request = attempt.request
        if quirk := self._detect_quirk(error, attempt.quirks):
            return replace(attempt, quirks=attempt.quirks | {quirk})
        if reduced_limit := reduce_output_limit(error, request.max_output_tokens):
            request = replace(request, max_output_tokens=reduced_limit.tokens)
            maximum = reduced_limit.tokens if reduced_limit.is_model_limit else attempt.model_output_limit
            return replace(attempt, request=request, model_output_limit=maximum)
        if is_image_error(error) and (reduced_messages := image_fallback.reduce_images(request.messages)):
            request = replace(request, messages=reduced_messages)
            return replace(attempt, request=request, is_text_only=is_images_unsupported_error(error))
        return None

    def _cache_settings(self, attempt: _Attempt) -> None:
        self._quirks[attempt.request.thinking] = attempt.quirks
        self._model_output_limit = attempt.model_output_limit
        self._is_text_only = attempt.is_text_only and not attempt.has_images

    def _detect_quirk(self, error: Exception, known_quirks: frozenset[str]) -> str | None:
        if isinstance(error, ApiError) and error.status in (400, 422, 500):
            for quirk, pattern in self._error_patterns.items():
                if quirk not in known_quirks and re.search(pattern, error.text, re.IGNORECASE):
                    return quirk
        return None
