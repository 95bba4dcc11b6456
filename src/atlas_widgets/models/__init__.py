"""Models: Gemini, OpenAI-compatible servers, and the interface for adding another provider."""

from ..events.records import Usage
from .base import (
    CallArgs,
    CallStart,
    Chunk,
    Finish,
    Heartbeat,
    Model,
    Request,
    Text,
    TextWasThought,
    Thought,
    ToolSpec,
)
from .credentials import forget_key, set_key
from .price_overrides import set_price
from .providers.gemini.model import GeminiModel
from .providers.openai_compatible.model import OpenAIModel

__all__ = [
    "CallArgs",
    "CallStart",
    "Chunk",
    "Finish",
    "GeminiModel",
    "Heartbeat",
    "Model",
    "OpenAIModel",
    "Request",
    "Text",
    "TextWasThought",
    "Thought",
    "ToolSpec",
    "Usage",
    "forget_key",
    "set_key",
    "set_price",
]
