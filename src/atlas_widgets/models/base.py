"""The interface between the runtime and a model, which streams one round's chunks for each request."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..events.records import Message, Usage
from . import price_overrides

Thinking = Literal["low", "medium", "high"]
KeySource = Literal["code", "kernel", "environment", "missing", "none"]
"""The source of a model's key; "none" if it has no key and is not known to need one."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema of type object."""


@dataclass(frozen=True)
class Request:
    """One round's input. Every call in `messages` has its `output`, and no reply is empty."""

    agent: str
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec]
    state: Mapping[str, Any]
    max_output_tokens: int | None = None
    """The remaining token budget, including thinking tokens."""
    thinking: Thinking | None = None
    """`None` selects the provider's default."""


@dataclass(slots=True)
class Text:
    """A delta of visible text. `signature` covers only this delta, which may be empty."""

    text: str
    signature: str | None = None


@dataclass(slots=True)
class Thought:
    """A delta of thinking. `signature` covers only this delta, which may be empty."""

    text: str
    signature: str | None = None


@dataclass(slots=True)
class TextWasThought:
    """Reclassifies this round's text so far as thinking, after an unmatched `</think>`."""


@dataclass(slots=True)
class CallStart:
    """Opens a tool call. Calls are numbered from 0 in the order that they start."""

    name: str
    id: str | None = None
    signature: str | None = None


@dataclass(slots=True)
class CallArgs:
    """A delta of the JSON arguments of the call with index `number`."""

    number: int
    text: str


@dataclass(slots=True)
class Finish:
    """The finish reason; `STOP` if never sent. Any other reason is raised as an `AtlasError`."""

    reason: Literal["STOP", "MAX_TOKENS"]


@dataclass(slots=True)
class Heartbeat:
    """The server sent an event with no content, so the stream has not stalled."""


@dataclass(slots=True)
class ImagesLeftOut:
    """The server accepted the request only after images from earlier prompts were removed."""


Chunk = Text | Thought | TextWasThought | CallStart | CallArgs | Usage | Finish | Heartbeat | ImagesLeftOut
"""`Usage` is cumulative for the round, so the last one is used."""


class Model(ABC):
    """Subclass this to add a provider. The runtime handles retries, timeouts and cancellation."""

    provider: str
    name: str
    is_metered: bool = True
    """False for a model that uses no tokens, to which only the budget's round limit applies."""
    counts_for_all_time: bool = True
    """False if the usage is synthetic, as in a test, and is excluded from the all-time totals."""

    @property
    def runs_on_core_loop(self) -> bool:
        """For hosts: whether `prepare` and `stream` are known never to block."""
        return False

    @property
    def loop_owner(self) -> object:
        """For hosts: streams with the same owner share an event loop, as they may share a client."""
        return self

    @property
    def label(self) -> str:
        """The text displayed in the chat's header."""
        return f"{self.provider}:{self.name}"

    async def prepare(self) -> None:  # noqa: B027
        """Run slow setup, such as importing an SDK, before each round's timeout starts."""

    @abstractmethod
    def stream(self, request: Request) -> AsyncGenerator[Chunk]:
        """Yield one round. Cancelling or closing the generator must close the connection."""

    def price(self, usage: Usage) -> float | None:
        """The cost of a round in USD, or `None` if it is unknown. Called off the event loop."""
        rates = price_overrides.rates.get(self.label.lower())
        return rates.compute_cost(usage) if rates else None

    def context_window(self) -> int | None:
        """In tokens, or `None` if it is unknown. Called off the event loop."""
        return price_overrides.windows.get(self.label.lower())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"
