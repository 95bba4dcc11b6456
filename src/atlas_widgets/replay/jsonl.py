"""The .jsonl format, which docs/replay-format.md specifies."""

from typing import Any

from ..errors import StorageError, ValidationError
from ..events.wire import Event, create_event, get_atlas_metadata
from ..normalization.limits import MAX_EVENT_COUNT, MAX_REPLAY_BYTES
from ..utils.json_codec import encode_json
from .json_stream import JsonStreamParser, LineError, decode_text
lazy from .normalise import EventError, normalise

FORMAT_VERSION = 1
_EMPTY_LOG = [
    create_event("RUN_STARTED", {"turn": False}, threadId="empty", runId="empty", timestamp=0),
    create_event("RUN_FINISHED", threadId="empty", runId="empty", timestamp=0),
]


def dump_log(events: list[Event], title: str = "") -> bytes:
    """Serialize `events`, which are in normal form, one per line."""
    first, *rest = events or _EMPTY_LOG
    header = first | {
        "metadata": {"atlas": {"format": FORMAT_VERSION, "title": title, **get_atlas_metadata(first)}}
    }
    data = b"\n".join([*map(encode_json, [header, *rest]), b""])
    if len(events) > MAX_EVENT_COUNT or len(data) > MAX_REPLAY_BYTES:
        raise StorageError(
            f"This replay has {len(events):,} events in {len(data):,} bytes, and the limits are "
            f"{MAX_EVENT_COUNT:,} and {MAX_REPLAY_BYTES:,}. Record fewer turns."
        )
    return data


def parse_log(data: bytes, source: str = "The replay") -> tuple[list[Event], str]:
    """Return the normalised events and the title of any AG-UI log. `source` names the log in errors."""
    try:
        parser = JsonStreamParser(decode_text(data))
        if not parser.items:
            raise LineError(1, "it holds no events")
        title = _read_header(parser)
        try:
            events = normalise(parser.items)
        except EventError as error:
            raise parser.create_item_error(error.index, error.cause) from None
    except ValidationError as error:
        raise StorageError(f"{source} cannot be read: {error}.") from None
    return [] if events == _EMPTY_LOG else events, title


def _read_header(parser: JsonStreamParser) -> str:
    header: dict[str, Any]
    match parser.items[0]:
        case {"metadata": {"atlas": {"format": version} as header}}:
            title = header.get("title", "")
        case {"nbformat": _}:
            raise parser.create_item_error(0, "this is a notebook. Use Replay.from_notebook()")
        case _:
            return ""
    if type(version) is not int or version < 1:
        raise parser.create_item_error(0, f"the format version is {version!r:.40}, not a whole number from 1")
    if version > FORMAT_VERSION:
        cause = (
            f"it is in format {version}, and this Atlas reads up to {FORMAT_VERSION}. Upgrade atlas-widgets"
        )
        raise parser.create_item_error(0, cause)
    if not isinstance(title, str):
        raise parser.create_item_error(0, "the title is not text")
    return title
