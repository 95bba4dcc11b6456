"""Streams one round with the openai SDK. Chunks are plain JSON, since few servers match the SDK's types."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, suppress
from typing import Any

import httpx2
import openai

from ....events.records import Reply
from ....redaction import redact
from ....utils.json_codec import dump_json
from ...base import Chunk, Heartbeat, Request
from ...endpoint import Endpoint
from ...errors import ApiError, ResponseFormatError
from ...http import create_client, to_connection_error
from ...registry import PROVIDERS
from .compatibility import NEEDS_COMPLETION_LIMIT, NO_REASONING_EFFORT, NO_STREAM_OPTIONS
from .history import to_messages
from .reader import CompletionReader


class _ThirdPartySDK(openai.AsyncOpenAI):
    """Omits the organisation, project and custom headers that environment variables set for OpenAI."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        json_type = "application/json"
        return {"Accept": json_type, "Content-Type": json_type, "User-Agent": self.user_agent}


class _EventStream(openai.AsyncStream[object]):
    """Records `[DONE]`, which the SDK discards: some servers send no other completion marker."""

    has_done_marker = False

    async def _iter_events(self) -> AsyncIterator[Any]:
        async for event in super()._iter_events():
            self.has_done_marker = event.data.startswith("[DONE]")
            if event.event == "error":
                raise ApiError(_parse_json_or_text(event.data))
            if event.data:
                yield event


class OpenAIClient:
    def __init__(
        self, endpoint: Endpoint, is_own_reply: Callable[[Reply], bool], *, is_first_party: bool
    ) -> None:
        self._model = endpoint.model
        self._is_own_reply = is_own_reply
        # Other servers may ignore `max_completion_tokens`, including one set by OPENAI_BASE_URL.
        self._is_default_openai_url = endpoint.url.rstrip("/") == PROVIDERS["openai"].url
        url = httpx2.URL(endpoint.url)
        self._sdk = (openai.AsyncOpenAI if is_first_party else _ThirdPartySDK)(
            # Given no key, the SDK would send OPENAI_API_KEY.
            api_key=endpoint.key or "none",
            # The SDK would put the path after a query, such as Azure's api-version.
            base_url=url.copy_with(query=None),
            default_query=dict(url.params),
            max_retries=0,
            timeout=None,
            http_client=create_client(),
        )

    async def stream(self, request: Request, quirks: frozenset[str]) -> AsyncGenerator[Chunk]:
        reader = CompletionReader([tool.name for tool in request.tools])
        try:
            events = await self._sdk.post(
                "/chat/completions",
                # An unpaired surrogate, as in an undecodable file name, would fail the SDK's encoding.
                content=redact(dump_json(self._build_body(request, quirks))).encode(errors="replace"),
                options={"security": {"bearer_auth": True}},
                cast_to=object,
                stream=True,
                stream_cls=_EventStream,
            )
            async with events, aclosing(_iter_payloads(events)) as payloads:
                async for payload in payloads:
                    for chunk in list(reader.read(payload)) or [Heartbeat()]:
                        yield chunk
        except openai.APIStatusError as error:
            raise ApiError(error.body or "", error.status_code, error.response.headers) from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            if not reader.has_finish_reason:
                raise to_connection_error(error.__cause__ or error) from None
        except openai.APIError as error:
            raise ApiError(error.body) from None
        except json.JSONDecodeError as error:
            raise ResponseFormatError(error.doc) from None
        for chunk in reader.finish(has_done_marker=events.has_done_marker):
            yield chunk

    def _build_body(self, request: Request, quirks: frozenset[str]) -> dict[str, Any]:
        messages = to_messages(request, self._is_own_reply, quirks)
        body: dict[str, Any] = {"model": self._model, "messages": messages, "stream": True}
        if NO_STREAM_OPTIONS not in quirks:
            body["stream_options"] = {"include_usage": True}
        if request.max_output_tokens is not None:
            uses_completion_limit = self._is_default_openai_url or NEEDS_COMPLETION_LIMIT in quirks
            body["max_completion_tokens" if uses_completion_limit else "max_tokens"] = (
                request.max_output_tokens
            )
        if request.thinking and NO_REASONING_EFFORT not in quirks:
            body["reasoning_effort"] = request.thinking
        if request.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        return body


async def _iter_payloads(events: _EventStream) -> AsyncGenerator[object]:
    """Yield the stream's events, or the single completion of a server that does not stream."""
    content_type = events.response.headers.get("content-type", "").lower()
    if "json" in content_type or "html" in content_type:
        body = await events.response.aread()
        if not body.lstrip().startswith(b"data:"):
            yield _parse_completion(body)
            events.has_done_marker = True
            return
    async for payload in events:
        yield payload


def _parse_json_or_text(data: str) -> object:
    with suppress(ValueError):
        return json.loads(data)
    return data


def _parse_completion(body: bytes) -> object:
    with suppress(ValueError):
        completion = json.loads(body)
        if isinstance(completion, dict) and (completion.get("choices") or completion.get("error")):
            return completion
    raise ResponseFormatError(body.decode(errors="replace"))
