"""The public model class of the OpenAI-compatible adapter."""

from ....errors import ValidationError
from ...endpoint import Endpoint
from ...hosted import HostedModel
from .compatibility import COMPATIBILITY_ERROR_PATTERNS
lazy from ...request_fallback import Client
lazy from .client import OpenAIClient


class OpenAIModel(HostedModel):
    """A model on OpenAI, or on any server that implements its chat completions protocol.

    Args:
        name: The model's ID on that server.
        api_key: By default the provider's environment variable. `OPENAI_API_KEY` is used only
            for OpenAI's own address or `OPENAI_BASE_URL`.
        base_url: The API's address, which usually ends in `/v1`.
        provider: Selects the header's label and the price list: `"nebius"`, `"ollama"`, or
            with `base_url` any other, such as `"groq"` or `"openrouter"`.
    """

    _COMPATIBILITY_ERROR_PATTERNS = COMPATIBILITY_ERROR_PATTERNS
    _URL_HINT = "the base URL, which usually ends in /v1"

    def __init__(
        self, name: str, *, api_key: str | None = None, base_url: str | None = None, provider: str = "openai"
    ) -> None:
        super().__init__(name, provider=provider, api_key=api_key, base_url=base_url)
        if provider == "gemini":
            raise ValidationError('Use GeminiModel, or provider="google" for its OpenAI-compatible address.')
        if not self._endpoint.url:
            raise ValidationError(f"Pass base_url= to say where {provider} is.")

    def _get_price_list(self) -> str | None:
        # OpenAI's price list includes its open-weight models, which third-party servers also host.
        return (
            None
            if self._is_unnamed_server() and "gpt-oss" in self.name.lower()
            else super()._get_price_list()
        )

    def _is_unnamed_server(self) -> bool:
        """Whether `base_url` is a third-party server while `provider` has its default value, "openai"."""
        return self.provider == "openai" and not self._is_first_party()

    def _is_first_party(self) -> bool:
        addresses = ("", self._settings.url, self._settings.get_url().rstrip("/"))
        return self.provider == "openai" and self._base_url.rstrip("/") in addresses

    def _get_key_variables(self) -> tuple[str, ...]:
        return () if self._is_unnamed_server() else super()._get_key_variables()

    def _connect(self, endpoint: Endpoint) -> Client:
        return OpenAIClient(endpoint, self.is_own_reply, is_first_party=self._is_first_party())
