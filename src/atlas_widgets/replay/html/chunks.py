"""Finds the lazily loaded front-end scripts that a recording may need. Uncertain ones are included."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...events.wire import Event
from ...utils.json_codec import encode_json

_MARKDOWN_CHUNK_PATTERNS = frozendict(
    {
        "highlight": re.compile(r"(?:```|~~~)[ \t]*\w"),
        # `$` before a digit starts a price, and before a brace a template: neither closes a formula.
        "math": re.compile(r"\\[(\[]|\$\$|\$[^$\n]+\$(?![\d{])"),
    }
)


def get_required_chunks(events: Sequence[Event]) -> list[str]:
    messages: defaultdict[str, list[str]] = defaultdict(list)
    for event in events:
        if event["type"] in ("TEXT_MESSAGE_CONTENT", "REASONING_MESSAGE_CONTENT"):
            messages[event["messageId"]].append(event["delta"])
    cards = _serialize_events(events, "ACTIVITY_")
    texts = [*map("".join, messages.values()), *cards, *_serialize_events(events, "MESSAGES_")]
    if cards:
        texts += _serialize_events(events, "STATE_")  # a card's text can be bound to it
    texts += [result for result in _serialize_events(events, "TOOL_CALL_RESULT") if "data-markdown" in result]
    if any(event.get("toolCallName") == "run_python" for event in events):
        texts.append("```python")  # its card renders a highlighted code block
    chunk_names = [
        name for name, pattern in _MARKDOWN_CHUNK_PATTERNS.items() if any(map(pattern.search, texts))
    ]
    if cards:
        chunk_names.append("catalog")
    if any('Chart"' in card for card in cards):
        chunk_names.append("charts")
    return chunk_names


def _serialize_events(events: Sequence[Event], prefix: str) -> list[str]:
    return [encode_json(event).decode() for event in events if event["type"].startswith(prefix)]
