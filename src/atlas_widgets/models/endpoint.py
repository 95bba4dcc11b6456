"""The URL and API key for a model's requests."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..errors import AuthError, ValidationError
from ..redaction import register_connection_secrets


@dataclass(frozen=True)
class Endpoint:
    model: str
    url: str = field(repr=False)
    key: str | None = field(repr=False)
    key_variables: tuple[str, ...]
    """The environment variables that may contain this server's key."""
    needs_key: bool
    url_hint: str
    """The hint in the error message for an unknown URL path."""
    credentials: list[str] = field(init=False, repr=False, compare=False)
    """The key and the URL's credentials, for redacting the server's errors."""

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "credentials", register_connection_secrets({"key": self.key or ""}, self.url)
        )

    @property
    def host(self) -> str:
        """The host and port for error messages, without the URL's credentials."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def key_hint(self) -> str:
        if variables := " or ".join(self.key_variables):
            return f"Enter one in the chat's Settings, set {variables}, or pass api_key=."
        return "Enter this server's key in the chat's Settings, or pass api_key=."

    def validate(self) -> None:
        if not self.url.lower().startswith(("http://", "https://")):
            raise ValidationError(f"The base URL for {self.model} must start with http:// or https://.")
        if self.key is None:
            if self.needs_key:
                raise AuthError(f"There is no API key for {self.model}. {self.key_hint}")
        elif not (self.key.isascii() and self.key.isprintable()):
            raise AuthError(
                f"The API key for {self.model} has a character that no key has. Copy it again. "
                + self.key_hint
            )
