"""Reasoning data that must be sent back with a reply that called tools. It is logged as a signature."""

import json
from dataclasses import dataclass, field
from typing import Any

from ....events.records import Reply, ToolCall

_STREAMED_FIELDS = ("text", "summary")


@dataclass
class ReasoningMetadata:
    reasoning_field: str | None = None
    """The field that contained the thinking. Servers that require it in the history reject the other name."""
    reasoning_details: list[dict[str, Any]] = field(default_factory=list)
    """OpenRouter's signed or encrypted thinking."""
    call_extras: list[Any] = field(default_factory=list)
    """Each call's `extra_content`, which has the signature on Gemini's OpenAI-compatible endpoint."""

    def __post_init__(self) -> None:
        self._last_signature: str | None = None

    @classmethod
    def from_reply(cls, reply: Reply) -> ReasoningMetadata:
        """Parse the last signature of `reply`; signatures are cumulative."""
        signatures: list[str | None] = []
        for part in reply.parts:
            if isinstance(part, ToolCall):
                signatures.append(part.signature)
            else:
                signatures += [span.signature for span in part.signed_spans]
        return cls(**json.loads(next(filter(None, reversed(signatures)), "{}")))

    def create_signature(self) -> str | None:
        """Return the fields as JSON, or `None` if they are empty or unchanged since the last call."""
        fields = {
            "reasoning_field": self.reasoning_field,
            "reasoning_details": self.reasoning_details,
            "call_extras": self.call_extras if any(self.call_extras) else [],
        }
        signature = json.dumps(fields)
        if not any(fields.values()) or signature == self._last_signature:
            return None
        self._last_signature = signature
        return signature

    def read_reasoning(self, delta: dict[str, Any]) -> str:
        """Record the thinking in `delta`, and return its text once, even if several fields contain it."""
        details = delta.get("reasoning_details") or ()
        for detail in details:
            self._add_detail(detail)
        for name in ("reasoning_content", "reasoning"):
            if (text := delta.get(name)) and isinstance(text, str):
                self.reasoning_field = name
                return text
        return "".join(detail.get(name) or "" for detail in details for name in _STREAMED_FIELDS)

    def _add_detail(self, fragment: dict[str, Any]) -> None:
        block = self.reasoning_details[-1] if self.reasoning_details else None
        if (
            block is None
            or "data" in fragment
            or any(block.get(name) != fragment.get(name) for name in ("type", "index"))
            or (block.get("signature") and fragment.get("text"))
        ):
            self.reasoning_details.append(dict(fragment))
            return
        for name, value in fragment.items():
            if value:
                block[name] = (block.get(name) or "") + value if name in _STREAMED_FIELDS else value
