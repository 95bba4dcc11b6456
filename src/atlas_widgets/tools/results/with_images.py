"""A tool result with attached images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...events.payloads import ImageContent


@dataclass(frozen=True)
class ResultWithImages:
    """`images` go to the card, and to the model if it supports images. `result` is a normal tool result."""

    result: Any
    images: Sequence[ImageContent]
