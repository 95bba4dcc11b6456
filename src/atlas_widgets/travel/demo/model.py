"""A `Model` that streams the response that a function generates for each round."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from atlas_widgets.models import CallArgs, CallStart, Chunk, Model, Request, Text, Thought

REAL_MODEL_HINT = (
    "For open conversation, add a real model: set `GEMINI_API_KEY` or `NEBIUS_API_KEY` before making the "
    'chat, or pass one such as `model="ollama:qwen3"`.'
)
_WORDS_PER_DELAY = 50


class Call(NamedTuple):
    name: str
    args: dict[str, Any]


@dataclass(frozen=True)
class DemoResponse:
    text: str = ""
    calls: Sequence[Call] = ()
    thought: str = ""


def create_fallback_response(*examples: str) -> DemoResponse:
    bullets = "\n".join(f"- {example}" for example in examples)
    introduction = (
        "I don't understand that. I am a demo model that follows a few rules, for requests like these:"
    )
    return DemoResponse(f"{introduction}\n\n{bullets}\n\n{REAL_MODEL_HINT}")


class DemoModel(Model):
    """Stateless between rounds, so chats can share an instance."""

    provider = "demo"
    is_metered = False
    name = "travel"

    def __init__(self, generate_response: Callable[[Request], DemoResponse], *, delay: float) -> None:
        self._generate_response = generate_response
        self._word_delay = delay / _WORDS_PER_DELAY

    @property
    def label(self) -> str:
        return "Demo model"

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        response = await asyncio.to_thread(self._generate_response, request)  # may load airports
        for chunk in _iter_chunks(response):
            if self._word_delay:
                await asyncio.sleep(self._word_delay)
            yield chunk


def _iter_chunks(response: DemoResponse) -> Iterator[Chunk]:
    yield from map(Thought, _split_words(response.thought))
    yield from map(Text, _split_words(response.text))
    for index, call in enumerate(response.calls):
        yield CallStart(call.name)
        yield CallArgs(index, json.dumps(call.args, ensure_ascii=False))


def _split_words(text: str) -> list[str]:
    return re.findall(r"\S+\s*", text)
