"""Streams one round with google-genai."""

from collections.abc import AsyncGenerator, Callable
from contextlib import AsyncExitStack
from contextvars import ContextVar

import httpx2
from google import genai
from google.genai import errors, types

from ....events.records import Reply
from ....redaction import redact_json
from ...base import Chunk, Heartbeat, Request
from ...endpoint import Endpoint
from ...errors import ApiError, ResponseFormatError
from ...http import create_client, to_connection_error
from .compatibility import NO_THINKING, NO_THINKING_LEVEL
from .history import to_contents
from .reader import ResponseReader

_PLACEHOLDER_CONTENTS = "The SDK requires contents, and `extra_body` replaces them."

# Closing the SDK's stream leaves its nested generators, and so the connection, open until garbage
# collection. A response hook adds each HTTP response to the round's exit stack, which closes it.
_round_cleanup: ContextVar[AsyncExitStack] = ContextVar("round_cleanup")


async def _register_response_cleanup(response: httpx2.Response) -> None:
    _round_cleanup.get().push_async_callback(response.aclose)


class GeminiClient:
    def __init__(self, endpoint: Endpoint, is_own_reply: Callable[[Reply], bool]) -> None:
        self._model = endpoint.model
        self._is_own_reply = is_own_reply
        options = types.HttpOptions(
            base_url=endpoint.url,
            api_version="v1beta" if endpoint.model.endswith("-latest") else None,
            retry_options=types.HttpRetryOptions(attempts=1),
            httpx_async_client=create_client(_register_response_cleanup),
            # Unused, but the SDK's default client would fail on a proxy setting not meant for this host.
            httpx_client=httpx2.Client(transport=httpx2.BaseTransport()),
        )
        self._sdk = genai.Client(vertexai=False, api_key=endpoint.key, http_options=options)

    async def stream(self, request: Request, quirks: frozenset[str]) -> AsyncGenerator[Chunk]:
        reader = ResponseReader()
        try:
            async with AsyncExitStack() as cleanup:
                _round_cleanup.set(cleanup)
                responses = await self._sdk.aio.models.generate_content_stream(
                    model=self._model,
                    contents=_PLACEHOLDER_CONTENTS,
                    config=_build_config(request, self._is_own_reply, quirks),
                )
                async for response in responses:
                    for chunk in list(reader.read(response)) or [Heartbeat()]:
                        yield chunk
        except errors.APIError as error:
            raise ApiError(error.details, error.code, error.response.headers) from None
        except errors.UnknownApiResponseError as error:
            raise ResponseFormatError(error) from None
        except httpx2.RequestError as error:
            if not reader.has_finish_reason:
                raise to_connection_error(error) from None
        yield reader.finish()


def _build_config(
    request: Request, is_own_reply: Callable[[Reply], bool], quirks: frozenset[str]
) -> types.GenerateContentConfig:
    functions = [
        types.FunctionDeclaration(
            name=tool.name, description=tool.description, parameters_json_schema=tool.parameters
        )
        for tool in request.tools
    ]
    level = (
        types.ThinkingLevel(request.thinking)
        if request.thinking and NO_THINKING_LEVEL not in quirks
        else None
    )
    thinking = types.ThinkingConfig(include_thoughts=True, thinking_level=level)
    return types.GenerateContentConfig(
        # The SDK's conversion of a long history would block the event loop that all chats share.
        http_options=types.HttpOptions(
            extra_body={"contents": redact_json(to_contents(request.messages, is_own_reply))}
        ),
        max_output_tokens=request.max_output_tokens,
        system_instruction=request.instructions or None,
        tools=[types.Tool(function_declarations=functions)] if functions else None,
        thinking_config=None if NO_THINKING in quirks else thinking,
        # Either feature would send billed requests that the runtime neither logs nor limits.
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,
    )
