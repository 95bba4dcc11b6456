"""Run a model adapter without the runtime."""

import asyncio
import json
from dataclasses import dataclass, field

from atlas_widgets.events.records import Prompt, Usage
from atlas_widgets.models import CallArgs, CallStart, Finish, Request, Text, TextWasThought, Thought, ToolSpec
from atlas_widgets.models.base import ImagesLeftOut


def create_request(*messages, tools=()):
    specs = [ToolSpec(name, "", {"type": "object", "properties": {}}) for name in tools]
    return Request("agent", "Be brief.", messages or [Prompt("hi")], specs, {})


@dataclass
class Round:
    text: str = ""
    thoughts: str = ""
    raw_calls: list = field(default_factory=list)
    usage: Usage | None = None
    finish: str | None = None
    lacks_images: bool = False

    @property
    def calls(self):
        return [(name, json.loads(args)) for name, args in self.raw_calls]

    def add_chunk(self, chunk):
        match chunk:
            case Text():
                self.text += chunk.text
            case Thought():
                self.thoughts += chunk.text
            case TextWasThought():
                self.text, self.thoughts = "", self.thoughts + self.text
            case CallStart():
                self.raw_calls.append([chunk.name, ""])
            case CallArgs():
                self.raw_calls[chunk.number][1] += chunk.text
            case Usage():
                self.usage = chunk
            case Finish():
                self.finish = chunk.reason
            case ImagesLeftOut():
                self.lacks_images = True


def run_round(model, *messages, tools=()):
    """Run one round. Its event loop then closes, so each `model` can be used only once."""

    async def run():
        result = Round()
        await model.prepare()
        async for chunk in model.stream(create_request(*messages, tools=tools)):
            result.add_chunk(chunk)
        return result

    return asyncio.run(run())
