"""The public model class of the Gemini adapter."""

from collections.abc import Mapping
from typing import ClassVar, Self

from ...endpoint import Endpoint
from ...hosted import HostedModel
from .compatibility import NO_THINKING, NO_THINKING_LEVEL
lazy from ...request_fallback import Client
lazy from .client import GeminiClient


class GeminiModel(HostedModel):
    """A model on the Gemini API.

    Args:
        name: The model's ID, such as `"gemini-4-hydrogen"`.
        api_key: By default `GOOGLE_API_KEY`, else `GEMINI_API_KEY`.
        base_url: A gateway to use in place of Google's address.
    """

    _COMPATIBILITY_ERROR_PATTERNS: ClassVar[Mapping[str, str]] = {
        NO_THINKING_LEVEL: r"thinking[_ ]?level",
        NO_THINKING: r"thinking|include_?thoughts",
    }
    _URL_HINT = "the base URL, which has no /v1 or /v1beta at its end"
    _NAME_PREFIX = "models/"
    _ALWAYS_NEEDS_KEY = True  # without a key, Google's SDK would read one from the environment

    def __init__(self, name: str, *, api_key: str | None = None, base_url: str | None = None) -> None:
        super().__init__(name, provider="gemini", api_key=api_key, base_url=base_url)

    @classmethod
    def for_provider(cls, provider: str, name: str, base_url: str | None) -> Self:
        """Ignore `provider`: this adapter supports only Gemini."""
        return cls(name, base_url=base_url)

    def _connect(self, endpoint: Endpoint) -> Client:
        return GeminiClient(endpoint, self.is_own_reply)
