"""The records that `EventReducer` builds from the log: the message history and each turn's outcome."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .payloads import CallStatus, ImageContent, InterruptRequested, InterruptResumed, Spending
from .remote_payloads import RemoteInterrupt

ESTIMATED_TOKENS_PER_IMAGE = 1500
"""Used until the provider reports usage. Most providers count between 250 and 2,500 tokens per image."""


@dataclass(frozen=True)
class Usage:
    """Token counts. Cached tokens are part of the input, and thinking tokens part of the output."""

    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    thinking_tokens: int = 0

    @classmethod
    def total(cls, parts: Iterable[Usage]) -> Usage:
        return cls(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))


def sum_spending(parts: Iterable[Spending]) -> Spending:
    spendings = list(parts)
    return Spending(
        usage=vars(Usage.total(Usage(**part["usage"]) for part in spendings)),
        usd=sum(part["usd"] for part in spendings),
        rounds=sum(part["rounds"] for part in spendings),
        unpricedRounds=sum(part["unpricedRounds"] for part in spendings),
        unmeteredRounds=sum(part["unmeteredRounds"] for part in spendings),
    )


class SignedSpan(NamedTuple):
    """The range of a `TextPart` that `signature` covers. It may be empty."""

    start: int
    end: int
    signature: str


class Origin(NamedTuple):
    """The id of the AG-UI message that a record came from, and the log position of its start."""

    message_id: str = ""
    position: int = 0


@dataclass(eq=False)
class TextPart:
    """A contiguous segment of visible text or of thinking."""

    kind: Literal["text", "thought"]
    text: str = ""
    signed_spans: list[SignedSpan] = field(default_factory=list)
    origin: Origin = field(default=Origin(), repr=False)


@dataclass(eq=False)
class ToolCall:
    """One call of a tool."""

    id: str
    name: str
    args: dict[str, Any] = field(default_factory=dict)
    """The arguments passed to the tool: the model's, or the user's edit of them."""
    status: CallStatus = "pending"
    output: str | None = None
    """The result text sent to the model."""
    result: Any = field(default=None, repr=False)
    """The tool's return value."""
    pictures: list[ImageContent] = field(default_factory=list, repr=False)
    original_args: dict[str, Any] = field(default_factory=dict, repr=False)
    """The arguments as the model sent them; empty if they were not a JSON object."""
    args_text: str = field(default="", repr=False)
    provider_id: str | None = field(default=None, repr=False)
    """The id that the provider assigned, if any. Unlike `id`, it need not be unique."""
    signature: str | None = field(default=None, repr=False)
    result_signature: str | None = field(default=None, repr=False)
    pause: InterruptRequested | None = field(default=None, repr=False)
    decision: InterruptResumed | None = field(default=None, repr=False)
    interrupt: RemoteInterrupt | None = field(default=None, repr=False)
    """The remote agent's interrupt for this call."""
    subagent: str | None = field(default=None, repr=False)
    origin: Origin = field(default=Origin(), repr=False)
    result_origin: Origin = field(default=Origin(), repr=False)

    @property
    def was_refused(self) -> bool:
        return self.decision is not None and self.decision["action"] in ("rejected", "cancelled")


@dataclass(eq=False)
class Prompt:
    """A user message, or a notice sent to the model with the user role."""

    text: str
    is_notice: bool = False
    pictures: list[ImageContent] = field(default_factory=list, repr=False)
    action: dict[str, Any] | None = field(default=None, repr=False)
    """The A2UI action on a remote agent's surface that produced this prompt."""
    origin: Origin = field(default=Origin(), repr=False)


@dataclass(eq=False)
class Reply:
    """One model round. The result of each call is in that call's `output`."""

    agent: str = ""
    provider: str = ""
    model: str = ""
    parts: list[TextPart | ToolCall] = field(default_factory=list)
    finish_reason: str | None = None
    usage: Usage | None = None
    cost: float | None = None
    is_counted_later: bool = field(default=False, repr=False)

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def text(self) -> str:
        return self.written("text")

    @property
    def spending(self) -> Spending:
        return Spending(
            usage=vars(self.usage or Usage()),
            usd=self.cost or 0,
            rounds=1,
            unpricedRounds=int(self.cost is None),
            unmeteredRounds=int(self.usage is None),
        )

    def written(self, kind: Literal["text", "thought"]) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, TextPart) and part.kind == kind)


Message = Prompt | Reply


class RemoteRun(NamedTuple):
    """The outcome of a remote agent's run, and the calls whose results the next run must include."""

    thread_id: str | None
    outcome: str
    awaited_calls: list[ToolCall]
    position: int


class RemoteSnapshot(NamedTuple):
    """A remote agent's `MESSAGES_SNAPSHOT`, which covers the history up to `position`."""

    messages: list[dict[str, Any]]
    position: int


@dataclass(eq=False)
class TurnRecord:
    """The state of one turn, from the events logged so far."""

    start: int = 0
    end: int | None = None
    """`start` and `end` are the log positions that bound the turn's events."""
    prompt: Prompt | None = None
    error: tuple[str, str] | None = None
    """The error's kind and message."""
    replies: list[Reply] = field(default_factory=list)
    rounds_since_interrupt: int = 0
    handoff_count: int = 0
    just_handed_off: bool = False
    finish_reason: str | None = None
    remote_run: RemoteRun | None = None
    """The last finished remote run; reset when the next run starts."""

    @property
    def open_calls(self) -> list[ToolCall]:
        return [call for reply in self.replies for call in reply.calls if call.output is None]

    @property
    def has_started(self) -> bool:
        """False for a queued turn, whose range of positions is empty."""
        return self.end != self.start

    @property
    def billed_replies(self) -> list[Reply]:
        """Finished rounds, except those that failed with no output or usage, or are counted later."""
        finished_replies = (
            reply for reply in self.replies if reply.finish_reason and not reply.is_counted_later
        )
        return [
            reply
            for reply in finished_replies
            if reply.finish_reason != "ERROR" or reply.parts or reply.usage
        ]

    @property
    def usage(self) -> Usage | None:
        """`None` if any billed round has no usage, since the total would be too low. Likewise `cost`."""
        usages = [reply.usage for reply in self.billed_replies if reply.usage is not None]
        return Usage.total(usages) if usages and len(usages) == len(self.billed_replies) else None

    @property
    def cost(self) -> float | None:
        costs = [reply.cost for reply in self.billed_replies if reply.cost is not None]
        return sum(costs) if costs and len(costs) == len(self.billed_replies) else None


@dataclass(eq=False)
class SurfaceRecord:
    """One generated UI surface."""

    operations: list[dict[str, Any]]
    reusable: bool
    is_remote: bool = False
    is_answered: bool = False
    activity: Any = None
    """The remote agent's activity content, to which its later patches apply."""
