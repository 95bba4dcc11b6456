"""A model selection, as entered in a form and stored in the settings file."""

import re
from dataclasses import dataclass, field

from ..errors import ValidationError
from .base import Model
from .credentials import Server
from .hosted import HostedModel, create_hosted_model
from .registry import PROVIDERS

MISPLACED_KEY_MESSAGE = "The model or the address seems to hold a key. A key goes in its own field only."
_MAX_FIELD_LENGTH = 500
_API_KEY_PATTERN = re.compile(r"\b(sk-|gsk_|AIza)[\w-]{16,}")


@dataclass(frozen=True)
class ModelChoice:
    provider: str
    name: str
    address: str = ""
    """Empty for the provider's default URL."""
    needs_key: bool = field(default=False, compare=False)
    """True for a custom server that has been used with a key; it cannot be detected otherwise."""

    @classmethod
    def from_fields(cls, provider: str, name: str, address: str, needs_key: bool = False) -> ModelChoice:
        """Validate the fields. They are displayed and saved, so they must not contain a secret."""
        for text in (name, address):
            if not isinstance(text, str) or len(text) > _MAX_FIELD_LENGTH or not text.strip().isprintable():
                raise ValidationError("The model and the address must each be one short line of text.")
            if _API_KEY_PATTERN.search(text):
                raise ValidationError(MISPLACED_KEY_MESSAGE)
        if re.search(r"//[^/]*@|[?#]", address):
            raise ValidationError("The address cannot hold a user name, a password or a query.")
        server = Server.from_provider(provider, address.strip())
        if not name.strip():
            raise ValidationError("Name a model.")
        return cls(provider, name.strip(), _get_custom_address(server), bool(needs_key))

    @classmethod
    def from_model(cls, model: Model | None) -> ModelChoice | None:
        if not isinstance(model, HostedModel):
            return None
        return cls(model.provider, model.name, _get_custom_address(model.server))

    @property
    def server(self) -> Server:
        return Server.from_provider(self.provider, self.address)

    def build_model(self, current_model: Model | None = None) -> HostedModel:
        """If `current_model` uses the same server, the new model inherits its `api_key` and full URL."""
        if isinstance(current_model, HostedModel) and current_model.server == self.server:
            model = current_model.variant(self.name)
        else:
            model = create_hosted_model(self.provider, self.name, self.address)
            model.takes_environment_key = not self.address
        model.needs_key = self.needs_key
        return model


def _get_custom_address(server: Server) -> str:
    is_default = (
        server.provider in PROVIDERS and server.address == PROVIDERS[server.provider].get_normalized_url()
    )
    return "" if is_default else server.address
