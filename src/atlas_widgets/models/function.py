"""An async generator function as a model."""

import contextlib
from collections.abc import AsyncGenerator, Callable
from typing import Any

from ..errors import ProviderError
from ..events.records import Prompt
from .base import Chunk, Model, Request, Text
from .image_fallback import insert_result_images

ReplyFunction = Callable[[list[dict[str, Any]]], AsyncGenerator[str]]


class FunctionModel(Model):
    """Calls `reply` with the conversation as role/content dicts, and streams the text that it yields.

    A message with attached images also has an `images` key.
    """

    provider = "function"
    counts_for_all_time = False

    def __init__(self, reply: ReplyFunction) -> None:
        self._reply = reply
        self.name = getattr(reply, "__name__", "reply")

    @property
    def loop_owner(self) -> object:
        return getattr(self._reply, "__self__", self._reply)

    async def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        messages: list[dict[str, Any]] = []
        if request.instructions:
            messages.append({"role": "system", "content": request.instructions})
        for message in insert_result_images(request.messages):
            chat_message = {
                "role": "user" if isinstance(message, Prompt) else "assistant",
                "content": message.text,
            }
            if isinstance(message, Prompt) and message.pictures:
                messages.append({**chat_message, "images": [image.copy() for image in message.pictures]})
            elif message.text:
                messages.append(chat_message)
        async with contextlib.aclosing(self._reply(messages)) as deltas:
            async for delta in deltas:
                if not isinstance(delta, str):
                    raise ProviderError(
                        f"{self.name}() yielded a {type(delta).__name__}; it must yield text."
                    )
                yield Text(delta)
