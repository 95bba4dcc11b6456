"""Provider errors, and their conversion to an `AtlasError` that states the cause and the fix."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from ..errors import (
    AtlasError,
    AtlasTimeoutError,
    AuthError,
    ContextOverflowError,
    NetworkError,
    ProviderError,
    RateLimitError,
)
from ..redaction import redact
from .endpoint import Endpoint

_MAX_MESSAGE_LENGTH = 500
_BASE64 = re.compile(r"(?<=base64,)[\w+/=\\-]+|[A-Za-z0-9+/]{120,}=*")
_INVALID_KEY_PATTERN = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|(invalid|incorrect)[ _]api[ _]key", re.I
)
_QUOTA_EXHAUSTED_PATTERN = re.compile(r"insufficient_quota|PerDay")
_CONTEXT_OVERFLOW_PATTERN = re.compile(
    r"context[ _](length|window|size|limit)|exceeds the maximum number of tokens"
    r"|(prompt|input) (\(.*\) )?is (too long|longer than)|maximum (model|prompt) length"
    r"|reduce the length of the messages|inputs`? (tokens \+|must have less)|model token limit"
    r"|range of input length",
    re.I,
)
_TOKENS_PER_MINUTE_PATTERN = re.compile(r"too large.{0,200}tokens per min", re.I)
_CONTENT_FILTER_PATTERN = re.compile(r"content_filter|content_policy|moderation", re.I)
_UNKNOWN_PATH_PATTERN = re.compile(r"unexpected endpoint", re.I)
_GEMINI_RETRY_DELAY = re.compile(r'"retryDelay": "([\d.]+)s"')


class ApiError(Exception):
    """An error reported by the server, as an HTTP status or as an event in the stream."""

    def __init__(
        self, body: object, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        self.body = body
        self.text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
        self.message = _extract_message(body) or self.text
        self.status = status or _extract_status(body)
        self.headers = headers or {}

    @property
    def exceeds_rate_limit_alone(self) -> bool:
        """Whether this one request exceeds the tokens-per-minute limit, so that a retry cannot succeed."""
        return bool(_TOKENS_PER_MINUTE_PATTERN.search(self.text))


class ConnectionLostError(Exception):
    """An established connection failed."""


class ConnectError(Exception):
    """No connection could be made, so nothing was sent."""

    def __init__(self, detail: str, *, is_timeout: bool) -> None:
        super().__init__(detail)
        self.is_timeout = is_timeout


class ResponseFormatError(Exception):
    """The response is not in the provider's format."""


class StreamTruncatedError(Exception):
    """The stream ended without a finish reason."""


def to_atlas_error(error: Exception, endpoint: Endpoint) -> AtlasError:
    match error:
        case AtlasError():
            return error
        case ApiError():
            return _convert_api_error(error, endpoint)
        case ConnectError():
            return NetworkError(
                f"{endpoint.host} could not be reached: {format_server_message(str(error))} The "
                "key was not checked. "
                "Check that this machine is online, the base URL, and that the server is running.",
                retryable=not error.is_timeout,  # retrying a connect timeout would only delay the error
            )
        case ConnectionLostError():
            return NetworkError(
                f"The connection to {endpoint.host} failed: {format_server_message(str(error))} "
                "Check the network, the base URL and that the server is running.",
                retryable=True,
            )
        case StreamTruncatedError():
            return NetworkError(
                f"The stream from {endpoint.host} was cut before the reply was complete. Try again.",
                retryable=True,
            )
        case ResponseFormatError():
            return ProviderError(
                f"{endpoint.host} did not answer with a model's stream: {format_server_message(str(error))} "
                "Check that the base URL is the API's address, not a web page or a sign-in proxy."
            )
        case _:
            return ProviderError(
                f"The exchange with {endpoint.host} failed: "
                f"{format_server_message(f'{type(error).__name__}: {error}')}"
            )


def create_images_rejected_error(error: Exception, endpoint: Endpoint) -> ProviderError:
    server_message = error.message if isinstance(error, ApiError) else str(error)
    return ProviderError(
        f"{endpoint.model} did not take the images in this prompt. {endpoint.host} said: "
        f"{format_server_message(server_message)} "
        "Switch to a model that can see and retry, or send another message to go on without them."
    )


def create_content_filter_error(reason: str) -> ProviderError:
    return ProviderError(f"The provider withheld the reply ({reason}). Rephrase the request.")


def create_incomplete_response_error(reason: str) -> ProviderError:
    return ProviderError(f"The model could not finish its reply ({reason}). Try again.", retryable=True)


def _convert_api_error(error: ApiError, endpoint: Endpoint) -> AtlasError:
    status, text = error.status, error.text
    code = f" ({status})" if status else ""
    is_invalid_key, server_message = (
        status in (401, 403) or _INVALID_KEY_PATTERN.search(text),
        redact(error.message, endpoint.credentials),
    )
    if is_invalid_key and endpoint.key:  # `redact` ignores short keys
        server_message = re.sub(rf"(?<!\w){re.escape(endpoint.key)}(?!\w)", "[redacted]", server_message)
    cause = f"{endpoint.host} reported an error{code}: {format_server_message(server_message)}"
    retry_delay = parse_retry_after(error)
    if status in (400, 403) and _CONTENT_FILTER_PATTERN.search(text):
        return ProviderError(f"{cause} The provider's filter blocked the prompt. Rephrase the request.")
    if is_invalid_key:
        return AuthError(f"{cause} Check the key and its access to {endpoint.model}. {endpoint.key_hint}")
    if status == 402 or _QUOTA_EXHAUSTED_PATTERN.search(text):
        return RateLimitError(f"{cause} The quota is spent: check the account's plan and billing.")
    if error.exceeds_rate_limit_alone:
        return RateLimitError(
            f"{cause} One request is more than the account may send in a minute. "
            "Start a new conversation, or raise the account's limit."
        )
    if status == 429:
        return RateLimitError(f"{cause} Wait, then try again.", retryable=True, retry_after=retry_delay)
    if status == 413 or _CONTEXT_OVERFLOW_PATTERN.search(text):
        return ContextOverflowError(
            f"{cause} The conversation is too long for {endpoint.model}. Start a new conversation, go back "
            "to an earlier prompt, or switch to a model with a larger context."
        )
    if status in (408, 504):
        return AtlasTimeoutError(f"{cause} Try again.", retryable=True, retry_after=retry_delay)
    # LM Studio answers a wrong path with status 200.
    if status in (404, 405) or (status and status < 400) or _UNKNOWN_PATH_PATTERN.search(text):
        return ProviderError(f"{cause} Check the model's name ({endpoint.model}) and {endpoint.url_hint}.")
    # Groq returns 400 for a malformed tool call from the model, although a retry can succeed.
    if status is None or status >= 500 or status == 409 or "tool_use_failed" in text:
        return ProviderError(f"{cause} Try again.", retryable=True, retry_after=retry_delay)
    return ProviderError(f"{cause} Check that {endpoint.model} supports this request and its tools.")


def _extract_status(body: object) -> int | None:
    if isinstance(body, dict) and isinstance(body.get("error"), dict):
        return _extract_status(body["error"])
    codes = (body.get("status_code"), body.get("code")) if isinstance(body, dict) else ()
    return next((int(code) for code in map(str, codes) if re.fullmatch(r"[45]\d\d", code)), None)


def _extract_message(body: object) -> str:
    if isinstance(body, list) and body:
        return _extract_message(body[0])
    match body:
        # OpenRouter's `message` says only that the upstream provider failed.
        case {"message": str(summary), "metadata": {"raw": original}}:
            return f"{summary}: {original}"
    if isinstance(body, dict):
        return _extract_message(body.get("error") or body.get("message") or body.get("detail"))
    return body if isinstance(body, str) else ""


def format_server_message(text: str) -> str:
    # Redact before truncating, since a partial key would not be matched.
    line = " ".join(_BASE64.sub("[image]", redact(text)).split()).rstrip(".") or "no details"
    return f"{line[:_MAX_MESSAGE_LENGTH]}…" if len(line) > _MAX_MESSAGE_LENGTH else f"{line}."


def parse_retry_after(error: ApiError) -> float | None:
    body_match = _GEMINI_RETRY_DELAY.search(error.text)
    value = error.headers.get("retry-after") or (body_match[1] if body_match else "")
    if date := parsedate_tz(value):
        return max(0, mktime_tz(date) - time.time())
    try:
        seconds = float(value)
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None
