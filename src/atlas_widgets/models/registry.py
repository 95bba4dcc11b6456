"""The providers that a model string can name.

To add one, add an entry to `PROVIDERS`. Model strings, Settings, keys, prices and `check` all read it.
"""

import os
from typing import NamedTuple
from urllib.parse import urlsplit

from ..errors import ValidationError
from ..redaction import register_secret


def get_environment_variable(*variables: str) -> str | None:
    """The value of the first of these environment variables that is not blank."""
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)


def normalize_url(url: str) -> str:
    """Return `url` in canonical form, without its credentials and query."""
    try:
        parts = urlsplit(url.strip())
        _ = parts.port  # `urlsplit` validates the port only on access
    except ValueError:
        raise ValidationError("The server's address is not a valid URL.") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"


class Provider(NamedTuple):
    title: str = ""
    url: str = ""
    url_variable: str = ""
    key_variables: tuple[str, ...] = ()
    """In order of precedence. A provider that has none needs no key."""
    model: str | None = None
    model_variable: str = ""
    price_list: str | None = None
    """The provider's id in genai-prices."""
    is_chosen_by_key: bool = False
    """With no model named, the first such provider that has a key is used."""
    adapter: str = "atlas_widgets.models:OpenAIModel"
    """The import path of the `HostedModel` subclass. A string, since the adapters import this module."""

    def get_url(self) -> str:
        return get_environment_variable(self.url_variable) or self.url

    def get_normalized_url(self) -> str:
        return normalize_url(self.get_url())

    def get_environment_key(self) -> str | None:
        return get_environment_variable(*self.key_variables)

    def get_default_model(self) -> str | None:
        return get_environment_variable(self.model_variable) or self.model


PROVIDERS = {
    "gemini": Provider(
        title="Google Gemini",
        url="https://generativelanguage.googleapis.com",
        url_variable="GOOGLE_GEMINI_BASE_URL",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        model="gemini-4-hydrogen",
        price_list="google",
        is_chosen_by_key=True,
        adapter="atlas_widgets.models:GeminiModel",
    ),
    "nebius": Provider(
        title="Nebius",
        url="https://api.tokenfactory.nebius.com/v1",
        url_variable="NEBIUS_BASE_URL",
        key_variables=("NEBIUS_API_KEY",),
        model="Qwen/Qwen2.5-72B-Instruct",
        model_variable="NEBIUS_MODEL",
        price_list="huggingface_nebius",
        is_chosen_by_key=True,
    ),
    "openai": Provider(
        title="OpenAI",
        url="https://api.openai.com/v1",
        url_variable="OPENAI_BASE_URL",
        key_variables=("OPENAI_API_KEY",),
        price_list="openai",
    ),
    "ollama": Provider(title="Ollama", url="http://localhost:11434/v1", url_variable="OLLAMA_BASE_URL"),
}


def get_provider(name: str) -> Provider:
    """An unlisted provider is treated as OpenAI-compatible, with `name` as its genai-prices id."""
    return PROVIDERS.get(name) or Provider(price_list=name)


def register_environment_keys() -> None:
    """Redact every provider's key, used or not: a tool may print the environment."""
    for provider in PROVIDERS.values():
        for name in provider.key_variables:
            register_secret(os.environ.get(name, "").strip())
