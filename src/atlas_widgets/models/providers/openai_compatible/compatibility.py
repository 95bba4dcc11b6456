"""Quirks: request changes that some servers need, and the error patterns that detect them."""

NO_STREAM_OPTIONS = "no stream options"
NO_REASONING_EFFORT = "no reasoning effort"
NEEDS_COMPLETION_LIMIT = "needs max_completion_tokens"
NEEDS_REASONING = "needs reasoning on every reply"
NO_REASONING = "no reasoning in the history"
NO_PROMPT_AFTER_RESULT = "no prompt straight after a result"

COMPATIBILITY_ERROR_PATTERNS = frozendict(
    {
        NO_STREAM_OPTIONS: r"stream_options|include_usage",
        NO_REASONING_EFFORT: r"reasoning[_. ]?effort|does not support thinking",
        NEEDS_COMPLETION_LIMIT: r"use .{0,2}max_completion_tokens",
        NEEDS_REASONING: r"reasoning_content.*(passed back|missing)|missing.{0,3}reasoning_content",
        NO_REASONING: r"\breasoning(_content|_details)?\b",
        NO_PROMPT_AFTER_RESULT: r"after role .{0,2}tool|roles must alternate",
    }
)
