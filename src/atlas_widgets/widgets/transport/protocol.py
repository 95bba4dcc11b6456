"""Messages between the widget and the front end. The TypeScript types are generated from these."""

from typing import Any, Literal, NotRequired, TypedDict

# The unused names are here for scripts/generate_types.py, which reads this module.
from .settings_protocol import KeyDetails, SettingsAction, SettingsDetails, SettingsInfo  # noqa: F401
from .tool_protocol import ToolAction


class QueuedPrompt(TypedDict):
    text: str
    shown: str
    """The text to display instead of `text`, if the prompt came from a click."""
    images: NotRequired[int]


class ChatInfo(TypedDict):
    """The front-end state that is not in the event log."""

    agent: str
    description: str
    model: str | None
    isDemo: bool
    samplePrompts: list[str]
    queued: list[QueuedPrompt]
    modules: dict[str, str]
    mapId: str | None
    mapNote: str
    pinColours: dict[str, str]
    height: int
    opensInspector: bool
    isServed: bool
    """Whether this is a served app, which hides the panels that access stored data or API keys."""
    notice: str
    settings: SettingsInfo
    recordPage: str
    """The `client` of the page whose automatic record is being refreshed, if there is one."""


class Batch(TypedDict):
    """New events, and the changed entries of `ChatInfo`. `number` lets a client detect a missed batch."""

    number: int
    position: int
    """The log position after these events are applied."""
    events: list[dict[str, Any]]
    info: NotRequired[dict[str, Any]]


class Sync(TypedDict):
    """The response is a `Batch` of all events after `position`."""

    type: Literal["sync"]
    position: int


class FetchChunk(TypedDict):
    type: Literal["chunk"]
    name: str


class SendPrompt(TypedDict):
    type: Literal["say"]
    text: str
    images: NotRequired[list[str]]
    """The names of the images in the preceding `Attach` actions."""


class Attach(TypedDict):
    """One image for the next `SendPrompt`, as a binary buffer."""

    type: Literal["attach"]


class Command(TypedDict):
    type: Literal["stop", "retry", "delete_all", "all_time"]


class Approve(TypedDict):
    type: Literal["approve"]
    toolCallId: str
    edits: dict[str, str]


class Reject(TypedDict):
    type: Literal["reject"]
    toolCallId: str
    note: str


class Select(TypedDict):
    type: Literal["select"]
    toolCallId: str
    optionId: str


class ClickSurface(TypedDict):
    type: Literal["surface"]
    messageId: str
    action: dict[str, Any]


class ResizeMap(TypedDict):
    type: Literal["resize_map"]
    width: int
    height: int


class FocusMap(TypedDict):
    """Zoom to the stop at `index`, or to all stops if it is null."""

    type: Literal["focus_map"]
    index: int | None


class RemoveStop(TypedDict):
    """Remove the stop at `index`, only if it still equals `stop`."""

    type: Literal["remove_stop"]
    index: int
    stop: Any


class ListEntries(TypedDict):
    """The response is a list of `EntryRow`."""

    type: Literal["list_entries"]
    search: str
    limit: int


class EntryRow(TypedDict):
    id: int
    title: str
    name: str | None
    agent: str
    turns: int
    savedAt: float


class UseEntry(TypedDict):
    type: Literal["open_entry", "continue_entry", "delete_entry"]
    entry: int


class Save(TypedDict):
    """Save the turn at log index `turn`, or the whole conversation if it is null."""

    type: Literal["save"]
    turn: int | None


class Redo(TypedDict):
    """Rewind to before `turn`, and send `text` with that turn's images."""

    type: Literal["redo"]
    turn: int
    text: str


Action = (
    Sync
    | FetchChunk
    | SendPrompt
    | Attach
    | Command
    | Approve
    | Reject
    | Select
    | ClickSurface
    | ResizeMap
    | FocusMap
    | RemoveStop
    | ListEntries
    | UseEntry
    | Save
    | Redo
    | SettingsAction
    | ToolAction
)


class ActionMessage(TypedDict):
    """Names the union of actions for the generated types."""

    action: Action


class Envelope(TypedDict):
    """A request to the kernel. It can arrive twice, so `client` and `serial` identify it."""

    client: str
    serial: int
    action: str
    """An `Action` as JSON text, since the host's own serialiser would round large numbers."""
    repeatable: bool
    """Respond to duplicates too: the action is idempotent, and an earlier response was lost."""


class Answer(TypedDict):
    """The response to an `Envelope`. Any data follows as a binary buffer."""

    client: str
    serial: int
    error: str | None
