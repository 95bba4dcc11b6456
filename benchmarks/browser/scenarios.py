"""Kernel-side code of the widget workloads, called from notebook cells."""

import collections
import itertools
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from IPython.display import display

from atlas_widgets import Agent, AtlasChat, Conversation, tool
from atlas_widgets.testing import ScriptedModel, call

from . import feed
from .inputs import generate_paragraph, generate_prose

UPDATES_PER_SECOND = 30
UPDATE_SECONDS = 3


class Scenario:
    def __init__(self, size: int, seed: int) -> None:
        self.size = size
        self.rng = Random(seed)
        self.chat: AtlasChat

    def show_streaming(self) -> None:
        async def reply(_: object) -> AsyncGenerator[str]:
            async for token in feed.stream_tokens():
                yield token

        self._show_chat(reply)

    def show_approvals(self) -> None:
        pay = tool(lambda: feed.write_mark("started"), name="pay", requires_approval=True)
        self._show_chat(_create_scripted_model([*[call("pay")] * self.size, feed.SENTINEL]), pay)

    def show_turns(self, *, record: bool) -> None:
        """Run `size` turns. The chat is displayed only for the last 10, to keep the setup fast."""
        model = _create_scripted_model(self._generate_tool_turns(plain_reply_count=self.size))
        self.chat = AtlasChat(Agent("bench", tools=[look_up]), model=model, record=record)
        for turn in range(self.size):
            if turn == self.size - 10:
                display(self.chat)  # type: ignore[no-untyped-call]
            self.chat.ask(generate_prose(self.rng, 8), show=False)

    def show_calls(self) -> None:
        self._show_chat(
            _create_scripted_model([[call("look_up", number=n) for n in range(self.size)], feed.SENTINEL]),
            look_up,
        )

    def show_empty(self) -> None:
        self._show_chat(_create_scripted_model([]))

    def show_another(self) -> None:
        feed.write_mark("first")
        self._show_chat(
            _create_scripted_model(
                [call("look_up", number=1), f"{generate_paragraph(self.rng)} {feed.SENTINEL}"]
            ),
            look_up,
        )
        self.chat.start("Go")

    def start(self) -> None:
        feed.write_mark("first")
        self.chat.start("Go")

    def ask(self) -> None:
        self.chat.ask("Go", show=False)

    def add_stops(self) -> None:
        itinerary = {"title": "Trip", "stops": [self._create_stop() for _ in range(self.size)]}
        feed.write_mark("first")
        self.chat.patch_state([{"op": "add", "path": "/itinerary", "value": itinerary}])

    def add_one_stop(self) -> None:
        feed.write_mark("first")
        self.chat.patch_state([{"op": "add", "path": "/itinerary/stops/-", "value": self._create_stop()}])

    def show_for_surface(self) -> None:
        """Display an empty chat and preload the A2UI validator, to exclude its import time."""
        self.show_empty()
        Conversation(Agent("warm")).show(_create_surface("", 1))

    def add_surface(self, source: str) -> None:
        """Its labels are bound to the surface's own data, or with `source="/state"` to shared state."""
        values = [*(generate_prose(self.rng, 4) for _ in range(self.size - 2)), feed.SENTINEL]
        messages = _create_surface(source, len(values))
        feed.write_mark("first")
        if source:
            self.chat.patch_state([{"op": "add", "path": "/values", "value": values}])
        self.chat.show(messages if source else [*messages, _create_data_update("/values", values)])

    def update_surface(self, source: str) -> None:
        count, start = UPDATES_PER_SECOND * UPDATE_SECONDS, time.time()
        for number in range(1, count + 1):
            time.sleep(max(0, start + number / UPDATES_PER_SECOND - time.time()))
            path = f"/values/{self.rng.randrange(self.size - 2)}"
            value = feed.SENTINEL if number == count else generate_prose(self.rng, 4)
            if source:
                self.chat.patch_state([{"op": "replace", "path": path, "value": value}])
            else:
                self.chat.show([_create_data_update(path, value)])
        # Record the scheduled time of the last update, so that any backlog counts as delay.
        Path("last").write_text(repr(start + UPDATE_SECONDS))

    def save_replay(self) -> None:
        chat = Conversation(
            Agent("bench", tools=[look_up]),
            model=_create_scripted_model(self._generate_tool_turns(self.size)),
        )
        chat.ask("Go")
        for _ in range(self.size // len(chat.events)):
            chat.ask(generate_prose(self.rng, 8))
        chat.record().save("replay.html")

    def _show_chat(self, model: Any, *tools: Callable[..., Any]) -> None:
        self.chat = AtlasChat(Agent("bench", tools=tools), model=model)
        display(self.chat)  # type: ignore[no-untyped-call]

    def _generate_tool_turns(self, plain_reply_count: int) -> Iterator[Any]:
        """Yield rounds indefinitely. Replies after the first `plain_reply_count` end in `SENTINEL`."""
        for turn in itertools.count():
            yield call("look_up", number=turn)
            yield generate_paragraph(self.rng) + ("" if turn < plain_reply_count else f" {feed.SENTINEL}")

    def _create_stop(self) -> dict[str, object]:
        coordinates = {"lat": self.rng.uniform(37, 42), "lng": self.rng.uniform(-9, -6)}
        return {"name": generate_prose(self.rng, 2), "day": self.rng.randrange(1, 15), **coordinates}


def look_up(number: int) -> dict[str, object]:
    return {"number": number, "note": generate_prose(Random(number), 20)}


def _create_scripted_model(script: Iterable[Any]) -> ScriptedModel:
    model = ScriptedModel(script)
    model.requests = collections.deque(maxlen=0)  # type: ignore[assignment]  # storing them dominates cost
    return model


def _create_surface(source: str, label_count: int) -> list[dict[str, Any]]:
    texts = [
        {"id": f"t{n}", "component": "Text", "text": {"path": f"{source}/values/{n}"}}
        for n in range(label_count)
    ]
    root = {"id": "root", "component": "Column", "children": [text["id"] for text in texts]}
    catalog = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
    return [
        {"version": "v0.9", "createSurface": {"surfaceId": "board", "catalogId": catalog}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "board", "components": [root, *texts]}},
    ]


def _create_data_update(path: str, value: object) -> dict[str, Any]:
    return {"version": "v0.9", "updateDataModel": {"surfaceId": "board", "path": path, "value": value}}
