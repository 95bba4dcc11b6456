"""Selects an MCP server's tools and maps their names to names that models accept."""

import hashlib
import re
from collections.abc import Collection, Iterable

from ...errors import ValidationError

_MAX_NAME_LENGTH = 64


def validate_tool_names(
    option: str, requested_names: Iterable[str], available_names: Collection[str]
) -> set[str]:
    if isinstance(requested_names, str) or not isinstance(requested_names, Iterable):
        raise ValidationError(f'{option} takes a list of tool names, as in {option}=["search"].')
    names = set(requested_names)
    if unknown_names := sorted(map(repr, names.difference(available_names))):
        raise ValidationError(
            f"{option}= names {', '.join(unknown_names)}, but the server's tools are: "
            f"{', '.join(available_names) or 'none'}."
        )
    return names


def map_tool_names(server_names: Iterable[str], prefix: str) -> dict[str, str]:
    """Map each name sent to the model to the server's name for that tool."""
    names: dict[str, str] = {}
    for server_name in server_names:
        if (name := _sanitize_name(prefix + server_name)) in names:
            raise ValidationError(
                f"The server's tools {names[name]!r} and {server_name!r} would both be named {name}. "
                "Leave one out with only=[...]."
            )
        names[name] = server_name
    return names


def _sanitize_name(name: str) -> str:
    sanitized = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    sanitized = sanitized if re.match(r"[A-Za-z_]", sanitized) else f"_{sanitized}"
    if len(sanitized) <= _MAX_NAME_LENGTH:
        return sanitized
    # Long names often differ only in the truncated suffix, so append a hash.
    hash_suffix = f"_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return sanitized[: _MAX_NAME_LENGTH - len(hash_suffix)] + hash_suffix
