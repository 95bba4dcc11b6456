"""Atlas's own data in AG-UI events: the `value` of a CUSTOM event, or `metadata.atlas` of any other.

The front end's types are generated from these.
"""

from typing import Any, Literal, NotRequired, TypedDict

CallStatus = Literal[
    "pending",
    "waiting",
    "queued",
    "running",
    "done",
    "error",
    "rejected",
    "cancelled",
    "still_running",
    "unknown",
]

ToolIcon = Literal[
    "bed", "calendar", "chart", "compass", "database", "file", "flag", "list",
    "mail", "map", "money", "pin", "plane", "search", "sparkles", "ticket",
]  # fmt: skip


class RunInfo(TypedDict):
    """On RUN_STARTED. Events between turns are in a run whose `turn` is false."""

    turn: bool
    agent: NotRequired[str]
    team: NotRequired[dict[str, list[str]]]
    """Maps each agent to its handoff targets, if there are several agents."""


class PromptInfo(TypedDict):
    """On the TEXT_MESSAGE_START of a prompt from a click. `shown` is displayed instead of its text."""

    shown: str
    action: NotRequired[dict[str, Any]]
    """A2UI's `userAction`, for a remote agent's surface. The agent receives it instead of the text."""


class RoundInfo(TypedDict):
    """On STEP_STARTED."""

    agent: str
    provider: str
    model: str


class RoundOutcome(TypedDict):
    """On STEP_FINISHED."""

    finishReason: str
    latencyMs: int
    usage: dict[str, int] | None
    cost: float | None
    error: NotRequired[str]
    retryInMs: NotRequired[int]
    contextWindow: NotRequired[int]
    countedLater: NotRequired[bool]
    """A later round of the same remote run includes this round's usage and cost."""
    isEstimated: NotRequired[bool]
    """Usage and cost are estimates: the budget closed the stream before the provider reported usage."""


class CallInfo(TypedDict):
    """On TOOL_CALL_START."""

    title: str
    icon: ToolIcon | None
    providerId: str | None
    subagentRunId: NotRequired[str]


class CallProgress(TypedDict):
    """CUSTOM `TOOL_STATUS`. It is logged before the tool starts."""

    toolCallId: str
    status: CallStatus


class CallUpdate(TypedDict):
    """CUSTOM `TOOL_UPDATE`: progress of a running tool. It is not sent to the model."""

    toolCallId: str
    fraction: NotRequired[float]
    """From 0 to 1."""
    message: NotRequired[str]
    printed: NotRequired[str]
    """Appended to the tool's captured output."""


class ImageContent(TypedDict):
    mimeType: Literal["image/png", "image/jpeg", "image/webp", "image/gif"]
    data: str
    """Base64."""
    name: str


class ImageContents(TypedDict):
    """CUSTOM `PICTURES`. `owner` is a prompt's message id, or the id of the call that returned them."""

    owner: str
    pictures: list[ImageContent]


class CallOutcome(TypedDict):
    """On TOOL_CALL_RESULT."""

    status: CallStatus
    shown: NotRequired[str]
    """The text to display, if it differs from the content sent to the model."""
    isJson: NotRequired[bool]
    html: NotRequired[str]
    """The result's HTML repr. It is untrusted: the front end sanitises it."""
    hidden: NotRequired[bool]
    """The call was redundant, so its result is sent to the model but not displayed."""
    traceback: NotRequired[str]


class LateResult(TypedDict):
    """CUSTOM `TOOL_LATE_RESULT`: the result of a tool that finished after Stop."""

    toolCallId: str
    content: str
    outcome: CallOutcome


class ArgumentField(TypedDict):
    """One argument on an approval card. The value is serialised as text, so numbers are not rounded."""

    name: str
    label: str
    kind: Literal["text", "number", "choice", "json"]
    text: str
    choices: NotRequired[list[str]]
    description: NotRequired[str]


class OptionRow(TypedDict):
    id: str
    title: str
    details: dict[str, str]
    badge: str | None


class InterruptRequested(TypedDict):
    """CUSTOM `INTERRUPT_REQUESTED`: a choice if `options` is not empty, otherwise an approval."""

    toolCallId: str
    args: dict[str, Any]
    fields: list[ArgumentField]
    showFields: bool
    labels: list[str]
    question: str
    note: str
    options: list[OptionRow]
    editor: NotRequired[Literal["tool"]]
    """The arguments are a template tool's definition, to be shown in the tool builder."""
    facts: NotRequired[list[ArgumentField]]
    """Arguments that are shown and cannot be edited."""
    isForm: NotRequired[bool]
    """`args` and `fields` describe a form, not the call's arguments."""
    isCopy: NotRequired[bool]
    """The request was loaded from another conversation, which can resolve it independently."""


class InterruptResumed(TypedDict):
    """CUSTOM `INTERRUPT_RESUMED`."""

    toolCallId: str
    action: Literal["approved", "rejected", "selected", "cancelled"]
    args: NotRequired[dict[str, Any]]
    """Present, like `fields`, only if the user edited a value."""
    fields: NotRequired[list[ArgumentField]]
    note: NotRequired[str]
    optionId: NotRequired[str]


class Handoff(TypedDict):
    """CUSTOM `AGENT_HANDOFF`."""

    toolCallId: str
    source: str
    target: str
    reason: str


class SurfaceInfo(TypedDict):
    """On ACTIVITY_SNAPSHOT. `toolCallId` is the call whose card contains the surface, if any."""

    toolCallId: str | None
    reusable: bool
    error: NotRequired[str]
    isRemote: NotRequired[bool]


class SurfaceAnswered(TypedDict):
    """CUSTOM `SURFACE_ANSWERED`: the surface accepts no further actions."""

    messageId: str
    action: dict[str, Any]


class Notice(TypedDict):
    """CUSTOM `NOTICE`: a failure outside any call or round, such as a callback that raised."""

    message: str
    isQuiet: NotRequired[bool]
    """The notice is informational, not an error."""


class ErrorInfo(TypedDict):
    """On RUN_ERROR."""

    retryAfter: float | None
    isFinal: NotRequired[bool]
    """A retry without other changes would fail again."""


class ContextTrimmed(TypedDict):
    """CUSTOM `CONTEXT_TRIMMED`: later requests omit the results of `toolCallIds`."""

    toolCallIds: list[str]
    tokens: int
    """The estimated number of tokens removed."""


class Totals(TypedDict):
    """Totals over several rounds. `usd` excludes the rounds whose price is unknown."""

    usage: dict[str, int]
    usd: float
    rounds: int
    unpricedRounds: int


class Spending(Totals):
    """CUSTOM `DISCARDED_SPENDING`: totals of the turns discarded by resubmitting an earlier prompt."""

    unmeteredRounds: int
    """Rounds that reported no usage."""
