"""The base class of the adapters in `PROVIDERS`: keys, clients, error handling and prices."""

import asyncio
import copy
import importlib
import pkgutil
from abc import abstractmethod
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import ClassVar, Self

from ..errors import ValidationError
from ..events.records import Reply, Usage
from .base import Chunk, KeySource, Model, Request
from .credentials import Server, get_key
from .endpoint import Endpoint
from .registry import get_provider, normalize_url
lazy from .pricing import get_context_window, get_list_price
lazy from .request_fallback import Client, RequestFallback


class HostedModel(Model):
    """A model on a server. An adapter for another protocol needs only `_connect`."""

    _COMPATIBILITY_ERROR_PATTERNS: ClassVar[Mapping[str, str]] = {}
    """Maps each quirk, a request change that a server may need, to a pattern for its error message."""
    _URL_HINT: ClassVar[str] = "the base URL"
    _NAME_PREFIX: ClassVar[str] = ""
    """The prefix of model IDs in the provider's model list."""
    _ALWAYS_NEEDS_KEY: ClassVar[bool] = False
    takes_environment_key = True
    """False for a URL that was not set in code, since the environment's key is not intended for it."""
    needs_key = False
    """True if the server is known to require a key, although it has no key environment variable."""

    def __init__(self, name: str, *, provider: str, api_key: str | None, base_url: str | None) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ValidationError(f"{type(self).__name__} needs the model's ID as its first argument.")
        for argument, value in {"api_key": api_key, "base_url": base_url}.items():
            if not isinstance(value, str | None):
                raise ValidationError(f"{argument} must be a str; got a {type(value).__name__}.")
        self.name = name.strip().removeprefix(self._NAME_PREFIX)
        self.provider = provider
        self._settings = get_provider(provider)
        self._api_key = (api_key or "").strip()
        self._base_url = (base_url or "").strip()
        normalize_url(self._get_url())  # raises for a malformed URL here, not at the first request
        self._reset_client()

    @classmethod
    def for_provider(cls, provider: str, name: str, base_url: str | None) -> Self:
        return cls(name, provider=provider, api_key=None, base_url=base_url)

    def _reset_client(self) -> None:
        self._endpoint = self._resolve_endpoint()
        self._client: Client | None = None
        self._request_fallback: RequestFallback | None = None

    @abstractmethod
    def _connect(self, endpoint: Endpoint) -> Client:
        """Import the SDK and create its client. Runs in a thread."""

    @property
    def runs_on_core_loop(self) -> bool:
        return type(self).__module__.startswith(f"{__package__}.")  # not a user's subclass

    @property
    def server(self) -> Server:
        return Server(self.provider, normalize_url(self._get_url()))

    @property
    def key_source(self) -> KeySource:
        return self._resolve_key()[1]

    def variant(self, name: str, *, api_key: str | None = None) -> Self:
        """Return a copy for the model `name`. `api_key` replaces the constructor's key; "" removes it."""
        model_copy = copy.copy(self)
        model_copy.name = name.removeprefix(self._NAME_PREFIX)
        model_copy._api_key = self._api_key if api_key is None else api_key
        model_copy._reset_client()
        return model_copy

    def is_own_reply(self, reply: Reply) -> bool:
        """Whether this model produced `reply`. Call ids and signatures are invalid for other models."""
        return (reply.provider, reply.model) == (self.provider, self.name)

    async def prepare(self) -> None:
        await self._ensure_client()

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        client = await self._ensure_client()
        self._request_fallback = self._request_fallback or RequestFallback(self._COMPATIBILITY_ERROR_PATTERNS)
        async with aclosing(self._request_fallback.stream(client, self._endpoint, request)) as chunks:
            async for chunk in chunks:
                yield chunk

    def price(self, usage: Usage) -> float | None:
        override, price_list = super().price(usage), self._get_price_list()
        return get_list_price(usage, self.name, price_list) if override is None and price_list else override

    def context_window(self) -> int | None:
        override, price_list = super().context_window(), self._get_price_list()
        return get_context_window(self.name, price_list) if override is None and price_list else override

    def _get_price_list(self) -> str | None:
        return self._settings.price_list

    def _get_key_variables(self) -> tuple[str, ...]:
        return self._settings.key_variables if self.takes_environment_key else ()

    def _resolve_endpoint(self) -> Endpoint:
        key, source = self._resolve_key()
        return Endpoint(
            model=self.name,
            url=self._get_url(),
            key=key,
            key_variables=self._get_key_variables(),
            needs_key=source != "none",
            url_hint=self._URL_HINT,
        )

    def _get_url(self) -> str:
        return self._base_url or self._settings.get_url()

    def _resolve_key(self) -> tuple[str | None, KeySource]:
        if self._api_key:
            return self._api_key, "code"
        if key := get_key(self.server):
            return key, "kernel"
        if self._get_key_variables() and (key := self._settings.get_environment_key()):
            return key, "environment"
        is_required = self._ALWAYS_NEEDS_KEY or self.needs_key or self._get_key_variables()
        return None, "missing" if is_required else "none"

    async def _ensure_client(self) -> Client:
        # The environment is read each round, so setting a missing key and pressing Retry works.
        endpoint = self._resolve_endpoint()
        if self._client is None or endpoint != self._endpoint:
            endpoint.validate()
            # Import now, or loading the price lists would delay the end of the first round, and Stop.
            await asyncio.to_thread(importlib.import_module, ".pricing", __package__)
            self._client = await asyncio.to_thread(self._connect, endpoint)
            self._endpoint = endpoint
        return self._client


def create_hosted_model(provider: str, name: str, base_url: str | None = None) -> HostedModel:
    """Create the model `name` with the adapter class of `provider`."""
    adapter: type[HostedModel] = pkgutil.resolve_name(get_provider(provider).adapter)
    return adapter.for_provider(provider, name, base_url)
