"""API keys entered in a chat or passed to `set_key`. They are stored only in this process's memory."""

import re
import weakref
from typing import NamedTuple, Protocol

from ..errors import ValidationError
from ..redaction import register_secret
from .registry import PROVIDERS, get_provider, normalize_url

MAX_KEY_LENGTH = 8192


class Server(NamedTuple):
    """The scope of a key: it is sent only to this provider at this address."""

    provider: str
    address: str

    @classmethod
    def from_provider(cls, provider: str, base_url: str | None = None) -> Server:
        """`base_url` defaults to the provider's URL environment variable, then to its default URL."""
        if not isinstance(provider, str) or not re.fullmatch(r"[\w.-]{1,24}", provider):
            raise ValidationError(f"The provider must be a short name, such as {' or '.join(PROVIDERS)}.")
        url = base_url or get_provider(provider).get_url()
        if not isinstance(url, str) or not re.match(r"\s*https?://[^/\s]", url, re.IGNORECASE):
            raise ValidationError("Give the server's address, starting with http:// or https://.")
        return cls(provider, normalize_url(url))


class KeyWatcher(Protocol):
    def on_keys_changed(self) -> None: ...


watchers: weakref.WeakSet[KeyWatcher] = weakref.WeakSet()
_keys_by_server: dict[Server, str] = {}


def validate_key(key: object) -> str:
    if not isinstance(key, str) or not key.strip():
        raise ValidationError("The key is empty.")
    register_secret(key := key.strip())
    if len(key) > MAX_KEY_LENGTH or not (key.isascii() and key.isprintable()):
        raise ValidationError("That is not a key: it is too long, or has an odd character. Copy it again.")
    return key


def set_key(provider: str, key: str, *, base_url: str | None = None) -> None:
    """Set `key` for every model of `provider` at `base_url`, until the process exits."""
    key = validate_key(key)
    _keys_by_server[Server.from_provider(provider, base_url)] = key
    notify_watchers()


def forget_key(provider: str, *, base_url: str | None = None) -> None:
    """Remove from memory the key that `set_key`, a chat or the vault set for `provider` at `base_url`."""
    _keys_by_server.pop(Server.from_provider(provider, base_url), None)
    notify_watchers()


def get_key(server: Server) -> str | None:
    return _keys_by_server.get(server)


def notify_watchers() -> None:
    for watcher in list(watchers):
        watcher.on_keys_changed()
