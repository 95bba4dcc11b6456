"""Seeded inputs, and factories for benchmark agents and chats."""

import collections
import random
import string
from collections.abc import Iterable, Iterator
from typing import Any

from atlas_widgets import Agent, AtlasChat, ToolContext
from atlas_widgets.testing import Round, ScriptedModel, call

_SEED = 8
_SEPARATORS = [" "] * 20 + [", ", ". ", ".\n\n", "\n- ", " é ", " `x` ", " 東京 "]


def create_rng() -> random.Random:
    return random.Random(_SEED)


def generate_tokens(rng: random.Random, count: int) -> list[str]:
    return [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 8))) + rng.choice(_SEPARATORS)
        for _ in range(count)
    ]


def generate_prose(rng: random.Random, word_count: int) -> str:
    return "".join(generate_tokens(rng, word_count))


def look_up(number: int) -> dict[str, object]:
    return {"number": number, "note": generate_prose(random.Random(number), 20)}


def count_visit(ctx: ToolContext, number: int) -> int:
    ctx.state.setdefault("visits", {})[str(number % 20)] = number
    return number


def create_agent() -> Agent:
    return Agent("bench", tools=[look_up, count_visit])


def create_scripted_model(script: Iterable[Round]) -> ScriptedModel:
    model = ScriptedModel(script)
    model.requests = collections.deque(maxlen=0)  # type: ignore[assignment]  # storing them dominates cost
    return model


def create_repeating_model(*tools: str) -> ScriptedModel:
    """Return a model that calls `tools`, if any, and then replies, on every turn."""

    def generate_script() -> Iterator[Round]:
        rng = create_rng()
        replies = [generate_prose(rng, rng.randint(50, 70)) for _ in range(100)]
        while True:
            if tools:
                yield [call(name, number=rng.randrange(10_000)) for name in tools]
            yield rng.choice(replies)

    return create_scripted_model(generate_script())


def create_connected_chat(agent: Agent, **options: Any) -> AtlasChat:
    """Return a chat that encodes and sends its event batches, as it does when a page is connected."""
    chat = AtlasChat(agent, **options)
    chat._publisher.create_sync_batch(0)
    return chat
