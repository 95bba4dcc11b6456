"""A model that follows a script, for testing agents with no key and no network."""

import asyncio
import re
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .errors import ProviderError, ValidationError
from .events.records import Usage
from .models.base import CallArgs, CallStart, Chunk, Model, Request, Text, Thought
from .utils.json_codec import dump_json

__all__ = ["Call", "ScriptedModel", "Thought", "Usage", "call"]


@dataclass(frozen=True)
class Call:
    name: str
    args: dict[str, Any]


def call(name: str, /, **args: Any) -> Call:
    """A tool call in a script: `call("refund", number=17, amount=5)`."""
    return Call(name, args)


Part = str | Call | Chunk | Exception
Round = Part | list[Part] | Callable[[Request], "Part | list[Part]"]


class ScriptedModel(Model):
    """Returns one entry of the script for each model round.

    An entry is text, a `call(...)`, a `Thought`, a `Usage`, an exception to raise, a list of those, or a
    function of the `Request` that returns one. `requests` records the request of each round.

    Args:
        delay: Seconds between words, to watch the text stream.
    """

    provider = "scripted"
    name = "model"
    counts_for_all_time = False

    def __init__(self, script: Iterable[Round], *, delay: float = 0) -> None:
        self.requests: list[Request] = []
        self._script = iter([script] if isinstance(script, str) else script)
        self._delay = delay

    @property
    def label(self) -> str:
        return "Scripted model"

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        self.requests.append(request)
        entry = next(self._script, None)
        if entry is None:
            raise ProviderError(f"The script has no entry for round {len(self.requests)}. Add one.")
        parts = entry(request) if callable(entry) else entry
        for chunk in _generate_chunks(parts if isinstance(parts, list) else [parts]):
            if self._delay:
                await asyncio.sleep(self._delay)
            yield chunk


def _generate_chunks(parts: list[Part]) -> Iterator[Chunk]:
    call_count = 0
    for part in parts:
        if isinstance(part, Exception):
            raise part
        if isinstance(part, str):
            yield from map(Text, _split_words(part))
        elif isinstance(part, Thought) and part.signature is None:
            yield from map(Thought, _split_words(part.text))
        elif isinstance(part, Call):
            yield CallStart(part.name)
            yield CallArgs(call_count, dump_json(part.args))
        elif isinstance(part, Chunk):
            yield part
        else:
            raise ValidationError(
                f"A script holds text, call(...), Thought, Usage or errors, not {part!r:.60}."
            )
        call_count += isinstance(part, Call | CallStart)


def _split_words(text: str) -> list[str]:
    return re.findall(r"\S+\s*|\s+", text)
