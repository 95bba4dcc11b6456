"""Renders a subagent as one card, to separate its output from its parent's reply."""

from dataclasses import dataclass, field

from ...events.payloads import CallProgress, CallUpdate
from ...events.wire import Event, create_custom_event
from ...utils.json_codec import encode_json
from .turn_writer import TurnWriter

_UPDATE_INTERVAL_MS = 100


@dataclass
class _Card:
    call: str
    is_placeholder: bool
    buffered_text: list[str] = field(default_factory=list)
    sent_at: int = 0


class SubagentTracker:
    """Routes a subagent's text to its parent call's card or a placeholder card. Its calls pass through."""

    def __init__(self, writer: TurnWriter) -> None:
        self._writer = writer
        self._cards: dict[str, _Card] = {}
        self._subagents_by_message: dict[str, str] = {}
        """The subagent run ID of each message ID."""

    def consume_event(self, source: Event) -> bool:
        """Handle `source` if it is a subagent's start, end or text. Returns whether it was consumed."""
        kind: str = source["type"]
        if kind == "SUBAGENT_STARTED":
            self._start_subagent(source)
            return True
        if not self._cards:
            return False
        if kind in ("SUBAGENT_FINISHED", "SUBAGENT_ERROR"):
            self._end_subagent(source)
            return True
        subagent = source.get("subagentRunId") or self._subagents_by_message.get(
            source.get("messageId", ""), ""
        )
        if not kind.startswith(("TEXT_MESSAGE", "REASONING")) or not (card := self._cards.get(subagent)):
            return False
        if "messageId" in source:
            self._subagents_by_message[source["messageId"]] = subagent
        card.buffered_text.append("\n" if kind.endswith("MESSAGE_END") else source.get("delta", ""))
        if (
            kind.endswith("END")
            or self._writer.sequencer.current_timestamp - card.sent_at >= _UPDATE_INTERVAL_MS
        ):
            self._flush_card(card)
        return kind != "REASONING_ENCRYPTED_VALUE"

    def flush(self) -> None:
        for card in self._cards.values():
            self._flush_card(card)

    def _start_subagent(self, source: Event) -> None:
        writer, call = self._writer, source.get("parentToolCallId", "")
        if is_placeholder := not writer.is_call_pending(call):
            call = writer.start_placeholder_call(source["name"], "sparkles")
        self._cards[source["subagentRunId"]] = _Card(call, is_placeholder)
        update = CallUpdate(toolCallId=call, message=source.get("description") or source["name"])
        writer.write_in_turn(
            create_custom_event("TOOL_STATUS", CallProgress(toolCallId=call, status="running"))
        )
        writer.write_in_turn(create_custom_event("TOOL_UPDATE", update))

    def _end_subagent(self, source: Event) -> None:
        if (card := self._cards.pop(source["subagentRunId"], None)) is None:
            return
        failed = source["type"] == "SUBAGENT_ERROR"
        if failed and not card.is_placeholder:
            card.buffered_text.append(f"The subagent failed: {source['message']}\n")
        self._flush_card(card)
        if card.is_placeholder:
            self._writer.write_call_result(
                card.call, f"{card.call}-result", _format_outcome(source), failed=failed
            )

    def _flush_card(self, card: _Card) -> None:
        if text := "".join(card.buffered_text):
            self._writer.write_in_turn(
                create_custom_event("TOOL_UPDATE", CallUpdate(toolCallId=card.call, printed=text))
            )
            card.buffered_text, card.sent_at = [], self._writer.sequencer.current_timestamp


def _format_outcome(end_event: Event) -> str:
    if (result := end_event.get("result")) is not None:
        return result if isinstance(result, str) else encode_json(result).decode()
    is_suspended = end_event.get("outcome", {}).get("type") == "suspended"
    return str(end_event.get("message", "It is waiting for an answer." if is_suspended else "Finished."))
