"""Converts the new messages in a run's input or a snapshot to events."""

from collections import Counter

from ...events.wire import Event
from .surfaces import ExternalSurfaces
from .turn_writer import TurnWriter, extract_text, get_event_prefix


class MessageHistory:
    """Deduplicates messages by ID and by text, as some agents change IDs between stream and snapshot."""

    def __init__(self, writer: TurnWriter, surfaces: ExternalSurfaces) -> None:
        self.complete_message_ids: set[str] = set()
        """IDs of the messages written complete in this run. Their streamed deltas would be duplicates."""
        self._writer = writer
        self._surfaces = surfaces
        self._prompts: set[tuple[str, str]] = set()

    def mark_logged(self, messages: list[Event]) -> None:
        """Record that `messages` are already in the log."""
        for message in messages:
            self._writer.written_message_ids.add(self._writer.sequencer.allocate_id(message["id"]))
            self._writer.message_counts[message["role"], extract_text(message.get("content")).strip()] += 1

    def ends_with_new_prompt(self, messages: list[Event], *, trust_ids: bool) -> bool:
        """Whether `messages` end with a new prompt. With `trust_ids`, repeated text with a new ID is new."""
        if not messages or (last := messages[-1])["role"] != "user":
            return False
        text = extract_text(last["content"])
        if (last["id"], text) in self._prompts:
            return False
        occurrence_count = sum(
            message["role"] == "user" and message["content"] == last["content"] for message in messages
        )
        return trust_ids or occurrence_count > self._writer.message_counts["user", text.strip()]

    def write_new_messages(self, messages: list[Event], *, ends_in_prompt: bool = False) -> None:
        writer = self._writer
        occurrence_counts: Counter[tuple[str, str]] = Counter()
        for message in messages:
            role, source_id = message["role"], message["id"]
            if role == "tool":
                if source_id not in writer.written_message_ids:
                    text, error = extract_text(message["content"]), message.get("error", "")
                    writer.write_call_result(
                        message["toolCallId"], source_id, text or error, failed=bool(error)
                    )
            elif role == "activity":
                self._surfaces.apply_snapshot(
                    source_id, message["activityType"], message["content"], replace=False
                )
            elif role in ("assistant", "reasoning") or (role == "user" and not writer.is_live):
                text = "" if "subagentRunId" in message else extract_text(message.get("content"))
                occurrence_counts[message_key := (role, text.strip())] += 1
                is_new = (
                    source_id not in writer.written_message_ids
                    and occurrence_counts[message_key] > writer.message_counts[message_key]
                )
                if text and (is_new or (ends_in_prompt and message is messages[-1])):
                    self._write_message(message, text)
                if role == "user":
                    self._prompts.add((source_id, text))
                elif role == "assistant":
                    self._write_calls(message)

    def _write_message(self, message: Event, text: str) -> None:
        writer, source_id, stream = self._writer, message["id"], get_event_prefix(message["role"])
        writer.start_message(message["role"], source_id)
        writer.add_text(stream, source_id, text)
        if signature := message.get("encryptedValue"):
            writer.write_signature("message", source_id, signature)
        writer.end_message(stream, source_id)
        self.complete_message_ids.add(source_id)

    def _write_calls(self, message: Event) -> None:
        writer, subagent = self._writer, message.get("subagentRunId", "")
        for call in message.get("toolCalls", []):
            if call["id"] not in writer.sequencer.calls:
                writer.start_call(
                    call["id"], call["function"]["name"], parent=message["id"], subagent=subagent
                )
                writer.add_arguments(call["id"], call["function"]["arguments"])
                if signature := call.get("encryptedValue"):
                    writer.write_signature("tool-call", call["id"], signature)
                writer.end_call(call["id"])
