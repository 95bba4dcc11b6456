"""Token estimates for budgets and trimming, needed before a provider reports usage."""

import re
from collections.abc import Iterable, Sequence

from ...events.records import ESTIMATED_TOKENS_PER_IMAGE, Message, Reply, ToolCall
from ...models.base import Request
from ...utils.json_codec import dump_json

# Tokens per UTF-8 byte, by byte class. Continuation bytes count as 0.
_TOKENS_BY_CLASS = frozendict({b"a": 0.25, b"0": 0.4, b".": 0.5, b"2": 0.4, b"3": 0.9, b"4": 1.5})
_ASCII_CLASSES = b"".join(
    b"a" if chr(code).isalpha() or chr(code).isspace() else b"0" if chr(code).isdigit() else b"."
    for code in range(128)
)
_BYTE_CLASSES = _ASCII_CLASSES + b"-" * 64 + b"2" * 32 + b"3" * 16 + b"4" * 16

_LONG_TOKEN_PATTERN = re.compile(
    r"(?<![A-Za-z])[A-Za-z]{1,16}(?![A-Za-z])|[A-Za-z]{1,4}|\d{1,3}|[^\0-\u07ff]{1,2}|[^\sA-Za-z\d]{1,4}"
)


def estimate_text_tokens(text: str) -> float:
    """Prose has about four characters a token. Digits, punctuation and other scripts have fewer."""
    classes = text.encode(errors="replace").translate(_BYTE_CLASSES)
    return sum(tokens * classes.count(byte_class) for byte_class, tokens in _TOKENS_BY_CLASS.items())


def count_min_tokens(text: str) -> int:
    """Return a low estimate for one stream chunk, so that a reply within its budget is not truncated."""
    return max(1, len(_LONG_TOKEN_PATTERN.findall(text)))


def estimate_result_tokens(call: ToolCall) -> float:
    return estimate_text_tokens(call.output or "") + len(call.pictures) * ESTIMATED_TOKENS_PER_IMAGE


def estimate_message_tokens(messages: Iterable[Message]) -> float:
    total = 0.0
    for message in messages:
        total += estimate_text_tokens(message.text)
        if isinstance(message, Reply):
            total += sum(estimate_text_tokens(c.args_text) + estimate_result_tokens(c) for c in message.calls)
        else:
            total += len(message.pictures) * ESTIMATED_TOKENS_PER_IMAGE
    return total


def split_at_last_usage(history: Sequence[Message]) -> tuple[int, float]:
    """Return the last size of `history` that a provider reported, and an estimate of what was added since."""
    for index in reversed(range(len(history))):
        if isinstance(reply := history[index], Reply) and (usage := reply.usage):
            added_tokens = sum(map(estimate_result_tokens, reply.calls)) + estimate_message_tokens(
                history[index + 1 :]
            )
            return usage.input_tokens + usage.output_tokens - usage.thinking_tokens, added_tokens
    return 0, estimate_message_tokens(history)


def estimate_request_tokens(request: Request, trimmed_tokens: int) -> int:
    """Estimate the input tokens of `request`. `trimmed_tokens` were removed since the last usage report."""
    tools = "".join(f"{tool.name} {tool.description} {dump_json(tool.parameters)}" for tool in request.tools)
    # Reported usage is exact for the tokeniser, but excludes later growth of the instructions or tools.
    text_estimate = estimate_text_tokens(request.instructions + tools) + estimate_message_tokens(
        request.messages
    )
    return round(max(text_estimate, sum(split_at_last_usage(request.messages)) - trimmed_tokens))
