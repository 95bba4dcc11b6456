"""Detects credentials and redacts them from data that leaves the kernel."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

REDACTED = "[redacted]"

_MIN_SECRET_LENGTH = 8
# Local servers take any key. Redacting these, or a word such as "postgres", would alter ordinary text.
_PLACEHOLDER = re.compile(
    r"(?i:(?:sk|no|not|api|key|is|needed|required|used|none|dummy|empty|unused|placeholder|lm|studio|ollama)"
    r"(?:[-_ ]+|\Z))+|[A-Za-z][a-z]{,11}|[A-Z]{,12}"
)
_NAME_WORDS = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])")
# These apply to a name's words, in lower case and joined by spaces.
_CREDENTIAL_NAME = re.compile(
    r"(authorization|cookie|password|passwd|passphrase|secret|credential|jwt"
    r"|(api|access|secret|auth|private|subscription|license) ?key|(api|access|auth|bearer|refresh) ?token)s?$"
)
_CONNECTION_CREDENTIAL_NAME = re.compile(r"(key|token|\bauth|authentication|signature|\bpat|\bpass|\bpwd)$")
_POSSIBLE_CREDENTIAL_NAME = re.compile(r"\b(key|token|secret|auth|credential)s?\b")
_POSSIBLE_CONNECTION_CREDENTIAL_NAME = re.compile(r"\bsession\b|^(code|sig)$")
_IDENTIFIER_NAME = re.compile(
    r"\b(id|name|user|tenant|org|type|path|file|dir|url|uri|host"
    r"|(idempotency|partition|routing|cache|sort|primary|foreign|public|project|object|row) key"
    r"|(page|next|continuation) token)$"
)
# A long run of letters and digits, or a UUID. Names and slugs have separators between their words.
_GENERATED_VALUE = re.compile(
    r"(?i)(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"
)
_FILE_PATH = re.compile(r"(?:[~.]{,2}/|[A-Za-z]:\\).*\.\w{2,5}")


def _build_start_pattern(secret: str) -> str:
    """Match the first character of `secret`, if its next ones follow or the text ends among them."""
    lookahead = ""
    for character in reversed(secret[1:_MIN_SECRET_LENGTH]):
        lookahead = rf"(?:\Z|{re.escape(character)}{lookahead})"
    return f"{re.escape(secret[0])}(?={lookahead})"


class _SecretSet:
    """Immutable, so that any thread may read one while another registers a secret."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = sorted(set(values), key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, self.values)))
        self.start_pattern = re.compile("|".join(set(map(_build_start_pattern, self.values))))

    def occurs_in(self, text: str) -> bool:
        return len(text) >= _MIN_SECRET_LENGTH and any(value in text for value in self.values)

    def find_partial_match(self, text: str, start: int = 0) -> int:
        """Return the index from which the rest of `text` is the beginning of a secret, or its length."""
        for match in self.start_pattern.finditer(text, max(start, len(text) - len(self.values[0]) + 1)):
            suffix = text[match.start() :]
            if any(len(value) > len(suffix) and value.startswith(suffix) for value in self.values):
                return match.start()
        return len(text)


_registered_secrets: set[str] = set()
_compiled_secrets = (0, _SecretSet(()))


def _get_secrets() -> _SecretSet:
    global _compiled_secrets
    if _compiled_secrets[0] != (count := len(_registered_secrets)):
        _compiled_secrets = count, _SecretSet(_registered_secrets.copy())
    return _compiled_secrets[1]


def register_secret(value: str) -> None:
    """Redact `value`, which is used as a credential, from now on. A placeholder is ignored."""
    if len(value) >= _MIN_SECRET_LENGTH and not _PLACEHOLDER.fullmatch(value):
        json_escaped = json.dumps(value, ensure_ascii=False)[1:-1]
        _registered_secrets.update((value, json_escaped, json_escaped.replace("/", r"\/")))


def is_credential(name: str, value: str, *, is_connection_setting: bool = False) -> bool:
    """Whether `value` under `name` is a credential. A bare "key" or "token" is one only in a connection."""
    words = " ".join(_NAME_WORDS.findall(name)).lower()
    if _IDENTIFIER_NAME.search(words) or _FILE_PATH.fullmatch(value):
        return False
    if _CREDENTIAL_NAME.search(words) or (
        is_connection_setting and _CONNECTION_CREDENTIAL_NAME.search(words)
    ):
        return True
    is_possible = _POSSIBLE_CREDENTIAL_NAME.search(words) or (
        is_connection_setting and _POSSIBLE_CONNECTION_CREDENTIAL_NAME.search(words)
    )
    return bool(is_possible and _GENERATED_VALUE.search(value))


def register_default_secrets(name: str, default: Any) -> None:
    """Register the credentials in the JSON `default` of a tool's parameter `name`."""
    if isinstance(default, dict):
        for key, item in default.items():
            register_default_secrets(key, item)
    elif isinstance(default, list):
        for item in default:
            register_default_secrets(name, item)
    elif isinstance(default, str):
        settings = {name: default} if is_credential(name, default) else {}
        register_connection_secrets(settings, default if "://" in default else "")


def register_connection_secrets(settings: Mapping[str, str], url: str = "") -> list[str]:
    """Register the credentials in `url` and in `settings`, which are headers or environment variables.

    Returns them, placeholders included, for redacting that server's errors.
    """
    credentials = []
    named_values = [*settings.items(), *re.findall(r"[?&]([^=&#]+)=([^&#]+)", url)]
    for name, value in named_values:
        if is_credential(name, value := value.strip(), is_connection_setting=True):
            credentials += [value, re.sub(r"^[A-Za-z-]+ +(?=\S+$)", "", value)]  # also without its "Bearer"
            if name.lower() == "cookie":
                cookies = (cookie.partition("=")[2] for cookie in value.split(";"))
                credentials += filter(_GENERATED_VALUE.search, cookies)
    credentials += filter(None, map(_get_url_password, [url, *settings.values()]))
    credentials += map(unquote, list(credentials))
    for value in credentials:
        register_secret(value)
    return credentials


def _get_url_password(url: str) -> str | None:
    try:
        return urlsplit(url.strip()).password
    except ValueError:
        return None


def contains_secret(text: str) -> bool:
    return _get_secrets().occurs_in(text)


def redact(text: str, extra_secrets: Iterable[str] = ()) -> str:
    """Replace each registered secret in `text`, and each of `extra_secrets`."""
    if (secrets := _get_secrets()).occurs_in(text):
        text = secrets.pattern.sub(REDACTED, text)
    for value in sorted(extra_secrets, key=len, reverse=True):
        if len(value) >= _MIN_SECRET_LENGTH:
            text = text.replace(value, REDACTED)
    return text


def redact_prefix(text: str, length: int) -> str:
    """Return the first `length` characters of `text`, redacted. Slicing could expose part of a secret."""
    secrets = _get_secrets()
    if secrets.occurs_in(head := text[: length + len(secrets.values[0]) if secrets.values else 0]):
        for match in secrets.pattern.finditer(head):
            if match.start() < length < match.end():
                length = match.end()
    return redact(text[:length])


def redact_json[Json](value: Json) -> Json:
    """Redact every string in plain JSON. Returns `value` itself if it holds no secret."""
    # `json.dumps` runs in C, and is much faster than a recursive traversal.
    if not _registered_secrets or not contains_secret(json.dumps(value, ensure_ascii=False, default=str)):
        return value
    redacted: Json = _redact_strings(value)
    return redacted


def _redact_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {_redact_strings(key): _redact_strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redact_strings(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def redact_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Redact a JSON Schema. Defaults that contain a secret are dropped, or a model would send them back."""
    if redact_json(schema) is schema:
        return schema
    redacted: dict[str, Any] = _redact_strings(_drop_secret_defaults(schema))
    return redacted


def _drop_secret_defaults(schema: Any, *, has_names_as_keys: bool = False) -> Any:
    if isinstance(schema, list):
        return [_drop_secret_defaults(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _drop_secret_defaults(item, has_names_as_keys=key == "properties" and not has_names_as_keys)
        for key, item in schema.items()
        if has_names_as_keys or key not in ("default", "examples") or redact_json(item) is item
    }


def restore_redacted(edited: Any, original: Any) -> Any:
    """Restore the values of `original` that `edited` contains only in redacted form.

    Raises `ValueError` if text around a redacted secret was changed: the secret might be sent elsewhere.
    """
    if (redacted := redact_json(original)) is original:
        return edited
    if edited == redacted:
        return original
    if isinstance(edited, dict) and isinstance(original, dict):
        return {key: restore_redacted(item, original.get(key)) for key, item in edited.items()}
    if isinstance(edited, list) and isinstance(original, list) and len(edited) == len(original):
        return list(map(restore_redacted, edited, original, strict=True))
    if REDACTED in repr(edited):
        raise ValueError(f"a changed value still has {REDACTED} in place of a key. Type the whole value")
    return edited


class StreamRedactor:
    """Redacts streamed text, buffering any suffix that may be the start of a secret."""

    def __init__(self) -> None:
        self._buffer = ""

    def feed(self, text: str) -> str:
        """Return the redacted text that is safe to emit."""
        if not _registered_secrets:
            return text
        secrets, text = _get_secrets(), self._buffer + text
        if not self._buffer and not secrets.start_pattern.search(text):
            return text
        end = secrets.find_partial_match(text)
        if has_secret := secrets.occurs_in(text):
            for match in secrets.pattern.finditer(text):
                if match.start() < end < match.end():
                    end = secrets.find_partial_match(text, match.end())
        text, self._buffer = text[:end], text[end:]
        return redact(text) if has_secret else text

    def flush(self) -> str:
        """Return the buffer at the end of the stream, redacted if it is more than half of a secret."""
        buffered, self._buffer = self._buffer, ""
        is_truncated_secret = len(buffered) >= _MIN_SECRET_LENGTH and any(
            value.startswith(buffered) and 2 * len(buffered) > len(value) for value in _get_secrets().values
        )
        return REDACTED if is_truncated_secret else redact(buffered)
