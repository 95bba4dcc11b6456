"""Translates the events inside an external run."""

from ...events.wire import Event, create_event
from ..validation import CUSTOM_PAYLOADS, wrap_as_raw_event
from .history import MessageHistory
from .subagents import SubagentTracker
from .surfaces import ExternalSurfaces
from .turn_writer import TurnWriter, extract_text, get_event_prefix

RUN_END_TYPES = ("RUN_FINISHED", "RUN_ERROR")
_STREAM_PREFIXES = ("TEXT_MESSAGE", "REASONING_MESSAGE", "TOOL_CALL")


class Translator:
    """Creates new events, so that an external event's metadata cannot be mistaken for Atlas's."""

    def __init__(self, writer: TurnWriter) -> None:
        self._writer = writer
        self._sequencer = writer.sequencer
        self.surfaces = ExternalSurfaces(writer.sequencer, is_live=writer.is_live)
        self.subagents = SubagentTracker(writer)
        self.history = MessageHistory(writer, self.surfaces)
        self._roles: dict[str, str] = {}
        self._chunk_stream: tuple[str, str] | None = None
        """The stream and id that a chunk without an id continues."""

    def start_run(self) -> None:
        self._chunk_stream = None
        self._roles.clear()
        self.history.complete_message_ids.clear()

    def read_event(self, source: Event) -> None:
        source = _upgrade_legacy_event(source)
        if self.subagents.consume_event(source):
            return
        stream, _, phase = source["type"].rpartition("_")
        if stream in _STREAM_PREFIXES and phase != "RESULT":
            owner = source.get("toolCallId" if stream == "TOOL_CALL" else "messageId")
            if phase == "CHUNK":
                owner, phase = self._resolve_chunk_stream(stream, owner)
            elif self._chunk_stream != (stream, owner):
                self._end_chunk_stream()
            if stream == "TOOL_CALL":
                self._read_call(source, str(owner), phase)
            else:
                self._read_message(source, stream, str(owner), phase)
        else:
            self._read_other_event(source)

    def _resolve_chunk_stream(self, stream: str, owner: str | None) -> tuple[str, str]:
        if self._chunk_stream and self._chunk_stream[0] == stream and owner in (None, self._chunk_stream[1]):
            return self._chunk_stream[1], "CHUNK"
        # A call stays open until its result or the end of the round, as parallel calls' chunks may alternate.
        self._end_chunk_stream()
        self._chunk_stream = stream, owner or self._sequencer.allocate_id("chunk")
        return self._chunk_stream[1], "START"

    def _end_chunk_stream(self) -> None:
        if self._chunk_stream:
            self._writer.end_message(*self._chunk_stream)
            self._chunk_stream = None

    def _read_call(self, source: Event, owner: str, phase: str) -> None:
        if phase == "END":
            self._writer.end_call(owner)
            return
        if phase == "START" and isinstance(name := source.get("toolCallName"), str):
            parent, subagent = source.get("parentMessageId", ""), source.get("subagentRunId", "")
            self._writer.start_call(owner, name, parent=parent, subagent=subagent)
        if source["type"] != "TOOL_CALL_START":
            self._writer.add_arguments(owner, source.get("delta", ""))

    def _read_message(self, source: Event, stream: str, owner: str, phase: str) -> None:
        writer = self._writer
        if phase == "START" and stream == "TEXT_MESSAGE":
            self._roles[owner] = source.get("role", self._roles.get(owner, "assistant"))
        role = "reasoning" if stream == "REASONING_MESSAGE" else self._roles.get(owner, "assistant")
        text = "" if source["type"].endswith("START") else source.get("delta", "")
        if role in ("system", "developer") or (role == "user" and writer.is_live):
            self._sequencer.write(wrap_as_raw_event(source))
        elif phase == "END":
            writer.end_message(stream, owner)
        # Open text on its first delta, as some agents send empty messages. Reasoning may be only a signature.
        elif owner not in self.history.complete_message_ids and (
            text or (role == "reasoning" and phase == "START")
        ):
            if not writer.is_writing(get_event_prefix(role), owner):
                writer.start_message(role, owner)
            writer.add_text(stream, owner, text)

    def _read_other_event(self, source: Event) -> None:
        writer, write = self._writer, self._sequencer.write
        match source:
            case {"type": "TOOL_CALL_RESULT"}:
                self._end_chunk_stream()
                text, failed = (
                    extract_text(source["content"]),
                    source.get("metadata", {}).get("isError") is True,
                )
                writer.write_call_result(source["toolCallId"], source["messageId"], text, failed=failed)
            case {"type": "REASONING_ENCRYPTED_VALUE"}:
                writer.write_signature(source["subtype"], source["entityId"], source["encryptedValue"])
            case {"type": "REASONING_START" | "REASONING_END"}:
                self._end_chunk_stream()  # each reasoning message gets its own start and end events
            case {"type": "MESSAGES_SNAPSHOT"}:
                self._end_chunk_stream()
                self.history.write_new_messages(source["messages"])
            case {"type": "STATE_SNAPSHOT", "snapshot": dict(snapshot)}:
                write(create_event("STATE_SNAPSHOT", snapshot=snapshot))
            case {"type": "STATE_DELTA"}:
                write(create_event("STATE_DELTA", delta=source["delta"]))
            case {"type": "ACTIVITY_SNAPSHOT", "messageId": activity, "activityType": kind}:
                self.surfaces.apply_snapshot(
                    activity, kind, source["content"], replace=source.get("replace", True)
                )
            case {"type": "ACTIVITY_DELTA"}:
                self.surfaces.apply_patch(source["messageId"], source["activityType"], source["patch"])
            case {"type": "CUSTOM", "name": name} if name not in CUSTOM_PAYLOADS:
                write(create_event("CUSTOM", name=name, value=source["value"]))
            case {"type": "RAW"}:
                write({key: value for key, value in source.items() if key != "metadata"})
            case _:
                write(wrap_as_raw_event(source))


def _upgrade_legacy_event(source: Event) -> Event:
    """Convert the thinking events used before AG-UI 1.0, which have no IDs, to reasoning events."""
    if source["type"] == "RAW":
        match source["event"]:
            case {"type": "THINKING_TEXT_MESSAGE_CONTENT", "delta": str(delta)}:
                return create_event("REASONING_MESSAGE_CHUNK", delta=delta)
            case {"type": "THINKING_TEXT_MESSAGE_END"}:
                return create_event("REASONING_END")
    return source
