"""Payloads that record a remote agent's runs, so that they can be resumed from the log alone."""

from typing import Any, Literal, NotRequired, TypedDict


class RemoteInterrupt(TypedDict):
    """The fields of AG-UI's `Interrupt` that are needed to prompt the user and to resume."""

    id: str
    message: str
    responseSchema: dict[str, Any] | None
    metadata: dict[str, Any]


class AwaitedCall(TypedDict):
    """A call that needs a user's decision if `interrupt` is set, and is otherwise a client-side tool call."""

    toolCallId: str
    interrupt: RemoteInterrupt | None


class RemoteRunEnded(TypedDict):
    """CUSTOM `REMOTE_RUN_ENDED`."""

    threadId: str | None
    """Null if the thread cannot be continued; the next run then starts a new thread."""
    outcome: Literal["success", "interrupt", "cancelled", "error", "cut"]
    """`cut` if no terminal event arrived, after Stop or a disconnect."""
    awaited: list[AwaitedCall]
    result: NotRequired[Any]


class RemoteMessages(TypedDict):
    """CUSTOM `REMOTE_MESSAGES`: a `MESSAGES_SNAPSHOT` without its first `kept` (unchanged) messages."""

    kept: int
    messages: list[dict[str, Any]]


class ProtocolNote(TypedDict):
    """CUSTOM `PROTOCOL_NOTE`: an event that violates the AG-UI protocol, or has an unknown type."""

    isViolation: bool
    eventType: str
    message: str
    received: str
    """The raw event text, truncated."""
