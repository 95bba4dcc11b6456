"""Caches the surfaces built from a card's messages, so that an update applies only the new messages."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .components.surface import Message
from .validation.structure import SurfaceContents, apply_messages

_MAX_ENTRY_COUNT = 16
_MIN_CACHED_MESSAGE_COUNT = 20
"""Shorter message lists are faster to reapply than to cache."""


class _CacheEntry(NamedTuple):
    messages: Sequence[Message]
    """A strong reference to the list, so that its `id`, the cache key, is not reused."""
    applied_count: int
    last_message: Message
    surfaces: dict[str, SurfaceContents]


_cache: dict[int, _CacheEntry] = {}
_lock = threading.Lock()


def build_surfaces(messages: Sequence[Message]) -> dict[str, SurfaceContents]:
    """Return a mutable copy of the surfaces after applying `messages`, which must be append-only."""
    with _lock:
        entry = _cache.pop(id(messages), None)
        surfaces: dict[str, SurfaceContents] = {}
        applied_count, message_count = 0, len(messages)
        if (
            entry
            and entry.applied_count <= message_count
            and messages[entry.applied_count - 1] is entry.last_message
        ):
            surfaces, applied_count = entry.surfaces, entry.applied_count
        apply_messages(surfaces, messages[applied_count:message_count])
        if message_count >= _MIN_CACHED_MESSAGE_COUNT:
            _cache[id(messages)] = _CacheEntry(messages, message_count, messages[message_count - 1], surfaces)
        if len(_cache) > _MAX_ENTRY_COUNT:
            del _cache[next(iter(_cache))]
        # `data` is copy-on-write, so it can be shared.
        return {
            name: replace(surface, components=dict(surface.components)) for name, surface in surfaces.items()
        }
