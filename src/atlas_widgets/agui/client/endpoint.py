"""The HTTP transport of one run: the request, the event stream and their errors."""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Mapping

import httpx2

from ...errors import (
    AtlasError,
    AtlasTimeoutError,
    AuthError,
    NetworkError,
    ProviderError,
    RateLimitError,
    ValidationError,
)
from ...models.errors import ApiError, format_server_message, parse_retry_after
from ...redaction import redact, register_connection_secrets
from ...utils.http_client import create_http_client

MAX_EVENT_BYTES = 16_000_000
_CONNECT_TIMEOUT_SECONDS = 15.0  # a run is never retried, so this is longer than a model's
_MAX_REDIRECT_COUNT = 3
_MAX_ERROR_BODY_BYTES = 16_000
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class RunRejectedError(Exception):
    """The run did not start, so none of its input was processed."""

    def __init__(self, error: AtlasError, *, is_input_rejected: bool = False) -> None:
        self.error = error
        self.is_input_rejected = is_input_rejected
        """True if the server would reject the same input again."""


class Endpoint:
    def __init__(self, url: str, headers: Mapping[str, str], timeout: float) -> None:
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout > 0:
            raise ValidationError(f"timeout must be a number of seconds above 0; got {timeout!r:.60}.")
        self._headers = _validate_headers(headers)
        self._private_values = [
            *register_connection_secrets(self._headers, str(url)),
            *self._headers.values(),
        ]
        try:
            self._url = httpx2.URL(str(url).strip())
        except httpx2.InvalidURL as error:
            raise ValidationError(f"The agent's URL is not valid. {error}.") from None
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise ValidationError("The agent's URL must start with http:// or https://, and name a host.")
        self.host = self._url.netloc.decode()
        self._timeout = timeout
        self._client = create_http_client(
            # A run is never retried, so it must not reuse a keep-alive connection that the server closed.
            headers={
                "Accept": "text/event-stream",
                "Content-Type": "application/json",
                "Connection": "close",
            },
            timeout=httpx2.Timeout(timeout, connect=_CONNECT_TIMEOUT_SECONDS),
        )

    @contextlib.asynccontextmanager
    async def post(self, body: bytes) -> AsyncIterator[httpx2.EventSource]:
        """Send `body` and yield the event stream. Exiting the context closes the connection."""
        try:
            response = await self._send_request(self._client, body)
            async with contextlib.aclosing(response):
                await self._raise_for_status(response)
                yield httpx2.EventSource(response, MAX_EVENT_BYTES)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            cause = format_server_message(str(error) or f"no answer in {_CONNECT_TIMEOUT_SECONDS:g} s")
            hint = "Check the URL, and that the server is running."
            raise RunRejectedError(
                NetworkError(f"{self.host} could not be reached: {cause} {hint}")
            ) from None
        except httpx2.TimeoutException:
            raise AtlasTimeoutError(
                f"{self.host} sent nothing for {self._timeout:g} s. Raise timeout= if the agent is just slow."
            ) from None
        except httpx2.SSEError as error:
            raise ProviderError(
                f"{self.host} sent a stream that cannot be read: {format_server_message(str(error))}"
            ) from None
        except httpx2.HTTPError as error:
            raise self.create_disconnect_error(
                f" {format_server_message(str(error) or type(error).__name__)}"
            ) from None

    def format_error_message(self, message: str) -> str:
        """Format the server's error `message`, with header values and URL credentials redacted."""
        return format_server_message(redact(message, extra_secrets=self._private_values))

    def create_disconnect_error(self, detail: str = "") -> NetworkError:
        return NetworkError(f"The stream from {self.host} was cut off before its run ended.{detail}")

    async def _send_request(self, client: httpx2.AsyncClient, body: bytes) -> httpx2.Response:
        """Follows only same-origin redirects, such as one that adds a trailing slash."""
        request = client.build_request("POST", self._url, content=body, headers=self._headers)
        response = await client.send(request, stream=True)
        for _ in range(_MAX_REDIRECT_COUNT):
            redirect = response.next_request
            if not (
                redirect and redirect.method == "POST" and _get_origin(redirect.url) == _get_origin(self._url)
            ):
                break
            await response.aclose()
            response = await client.send(redirect, stream=True)
        return response

    async def _raise_for_status(self, response: httpx2.Response) -> None:
        status = response.status_code
        if response.is_success:
            return
        if response.next_request:
            target = response.next_request.url
            raise RunRejectedError(
                ProviderError(
                    f"{self.host} redirected the run ({status}) to {_get_origin(target)}{target.path:.200}, "
                    "where the headers are not sent. If you trust that address, use it as the URL."
                )
            )
        text = (await anext(response.aiter_bytes(_MAX_ERROR_BODY_BYTES), b"")).decode(errors="replace")
        api_error = ApiError(text, status, response.headers)
        with contextlib.suppress(ValueError, RecursionError):
            api_error = ApiError(json.loads(text), status, response.headers)
        cause = f"{self.host} refused the run ({status}): {self.format_error_message(api_error.message)}"
        if status >= 500 and status != 503:
            raise ProviderError(cause)
        if status in (401, 403):
            raise RunRejectedError(AuthError(f"{cause} Check headers=."))
        if status in (429, 503):
            raise RunRejectedError(
                RateLimitError(f"{cause} Try again soon.", retry_after=parse_retry_after(api_error))
            )
        if status in (404, 405):
            cause += " Check that the URL is the agent's AG-UI endpoint."
        raise RunRejectedError(ProviderError(cause), is_input_rejected=True)


def _get_origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _validate_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Error messages omit values and invalid names, since a name and a secret value are easily swapped."""
    if not isinstance(headers, Mapping):
        raise ValidationError('headers takes a dict, as in headers={"Authorization": "Bearer ..."}.')
    for name, value in headers.items():
        if not (isinstance(name, str) and _HEADER_NAME.fullmatch(name)):
            raise ValidationError("A name in headers has a character that no header's name has.")
        if not (isinstance(value, str) and value.strip().isascii() and value.strip().isprintable()):
            raise ValidationError(f"The value of the header {name} must be one line of plain ASCII text.")
    return {name: value.strip() for name, value in headers.items()}
