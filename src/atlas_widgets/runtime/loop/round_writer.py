"""A model's chunks, written to the log as well-formed AG-UI events."""

import re
from collections.abc import Mapping

from ...events.log import Log
from ...events.payloads import CallInfo
from ...events.records import Usage
from ...events.wire import create_custom_event, create_event
from ...models.base import CallArgs, CallStart, Chunk, Finish, ImagesLeftOut, Text, TextWasThought, Thought
from ...tools.tool import AnyTool
from ...utils.labels import humanize_name

_PORTABLE_ID_PATTERN = re.compile(r"[\w-]{1,40}", re.ASCII)
_IMAGES_OMITTED_NOTICE = (
    "The model did not take the images of earlier prompts, so it is answering without them."
)


class RoundWriter:
    def __init__(self, log: Log, tools: Mapping[str, AnyTool]) -> None:
        self.usage: Usage | None = None
        self.finish_reason: str = "STOP"
        self.has_output = False
        self._log = log
        self._tools = tools
        self._call_ids: list[str] = []
        self._open_part_type: type[Text | Thought] | None = None
        self._message_id = ""
        self._text_length = 0
        self._is_closed = False

    def write(self, chunk: Chunk) -> bool:
        """Log `chunk`. Returns false if the round has ended, as it may while a model blocks its thread."""
        with self._log.lock:
            if not self._is_closed:
                self._write_chunk(chunk)
            return not self._is_closed

    def _write_chunk(self, chunk: Chunk) -> None:
        match chunk:
            case Text() | Thought():
                self._write_text_part(chunk)
            case CallStart():
                self._start_call(chunk)
            case CallArgs():
                self._log.append(
                    create_event("TOOL_CALL_ARGS", toolCallId=self._call_ids[chunk.number], delta=chunk.text)
                )
            case TextWasThought():
                self._close_text_part()
                self._log.append(create_custom_event("TEXT_WAS_THOUGHT", {}))
            case ImagesLeftOut():
                self._add_notice_once(_IMAGES_OMITTED_NOTICE)
            case Usage():
                self.usage = chunk
            case Finish():
                self.finish_reason = chunk.reason

    def close(self) -> None:
        with self._log.lock:
            self._is_closed = True
            self._close_text_part()
            for call_id in self._call_ids:
                self._log.append(create_event("TOOL_CALL_END", toolCallId=call_id))

    def _add_notice_once(self, message: str) -> None:
        history = self._log.get_events(self._log.reducer.history_start)
        if not any(
            logged_event.get("name") == "NOTICE" and logged_event["value"]["message"] == message
            for logged_event in history
        ):
            self._log.add_notice(message, is_quiet=True)

    def _write_text_part(self, chunk: Text | Thought) -> None:
        if not chunk.text and chunk.signature is None:
            return
        if self._open_part_type is not type(chunk):
            self._open_text_part(type(chunk))
        event_type = "TEXT_MESSAGE_CONTENT" if self._open_part_type is Text else "REASONING_MESSAGE_CONTENT"
        self._log.append({"type": event_type, "messageId": self._message_id, "delta": chunk.text})
        start, self._text_length = self._text_length, self._text_length + len(chunk.text)
        if chunk.signature is not None:
            self._log_signature(
                "message", self._message_id, chunk.signature, {"span": [start, self._text_length]}
            )

    def _open_text_part(self, part_type: type[Text | Thought]) -> None:
        self._close_text_part()
        self._open_part_type, self._message_id, self._text_length = part_type, self._log.generate_id("m"), 0
        self.has_output = True
        if part_type is Text:
            self._log.append(create_event("TEXT_MESSAGE_START", messageId=self._message_id, role="assistant"))
        else:
            self._log.append(create_event("REASONING_START", messageId=self._message_id))
            self._log.append(
                create_event("REASONING_MESSAGE_START", messageId=self._message_id, role="reasoning")
            )

    def _close_text_part(self) -> None:
        if self._open_part_type is Text:
            self._log.append(create_event("TEXT_MESSAGE_END", messageId=self._message_id))
        elif self._open_part_type is Thought:
            self._log.append(create_event("REASONING_MESSAGE_END", messageId=self._message_id))
            self._log.append(create_event("REASONING_END", messageId=self._message_id))
        self._open_part_type = None

    def _start_call(self, chunk: CallStart) -> None:
        self._close_text_part()
        self.has_output = True
        # Decisions are keyed by this id, and some servers send the same id for every call, or none.
        call_id = chunk.id or ""
        while call_id in self._log.reducer.calls or not _PORTABLE_ID_PATTERN.fullmatch(call_id):
            call_id = self._log.generate_id("call_")
        self._call_ids.append(call_id)
        tool = self._tools.get(chunk.name)
        info = CallInfo(
            title=tool.title if tool else humanize_name(chunk.name),
            icon=tool.icon if tool else None,
            providerId=chunk.id,
        )
        self._log.append(create_event("TOOL_CALL_START", info, toolCallId=call_id, toolCallName=chunk.name))
        if chunk.signature is not None:
            self._log_signature("tool-call", call_id, chunk.signature)

    def _log_signature(
        self, subtype: str, entity_id: str, signature: str, info: Mapping[str, object] | None = None
    ) -> None:
        fields = {"subtype": subtype, "entityId": entity_id, "encryptedValue": signature}
        self._log.append(create_event("REASONING_ENCRYPTED_VALUE", info, **fields))
