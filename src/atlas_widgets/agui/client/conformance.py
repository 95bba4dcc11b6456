"""Checks a run's events against AG-UI's ordering rules as they arrive."""

from collections.abc import Iterable

from ...events.wire import Event

# The display name and the id field of each span type.
_SPANS = frozendict(
    {
        "TEXT_MESSAGE": ("message", "messageId"),
        "REASONING_MESSAGE": ("reasoning message", "messageId"),
        "REASONING": ("reasoning", "messageId"),
        "TOOL_CALL": ("call", "toolCallId"),
        "STEP": ("step", "stepName"),
        "SUBAGENT": ("subagent", "subagentRunId"),
    }
)
_START_PHASES = ("START", "STARTED")
_END_PHASES = ("END", "FINISHED", "ERROR")
_DELTA_PHASES = ("CONTENT", "ARGS")


class ConformanceChecker:
    def __init__(self, known_calls: Iterable[str]) -> None:
        self._call_ids = set(known_calls)
        self._open_spans: dict[tuple[str, str, str], None] = {}
        self._start_event: Event | None = None
        self._is_first = True

    def find_violation(self, event: Event) -> str | None:
        kind, was_first = event["type"], self._is_first
        self._is_first = False
        violation = (
            self._find_run_violation(event)
            if kind.startswith("RUN_")
            else self._find_content_violation(event)
        )
        if was_first and kind not in ("RUN_STARTED", "RUN_ERROR"):
            return "A run must begin with RUN_STARTED."
        return violation

    def _find_run_violation(self, event: Event) -> str | None:
        start_event = self._start_event
        if event["type"] == "RUN_STARTED":
            self._start_event = event
            return "A run started inside another." if start_event else None
        if event["type"] == "RUN_ERROR":
            return None
        if start_event and (start_event["threadId"], start_event["runId"]) != (
            event["threadId"],
            event["runId"],
        ):
            return "Its threadId and runId are not those of RUN_STARTED."
        still_open = ", ".join(f"{_SPANS[span][0]} {name!r}" for span, name, _ in self._open_spans)
        return f"The run finished with these still open: {still_open}." if still_open else None

    def _find_content_violation(self, event: Event) -> str | None:
        span, _, phase = event["type"].rpartition("_")
        if span == "TOOL_CALL" and phase in ("START", "CHUNK"):
            self._call_ids.add(event.get("toolCallId", ""))
        if phase == "RESULT":
            call_id = event["toolCallId"]
            return None if call_id in self._call_ids else f"There is no call {call_id!r}."
        if span not in _SPANS or phase not in (*_START_PHASES, *_DELTA_PHASES, *_END_PHASES):
            return None
        noun, field = _SPANS[span]
        # Concurrent subagents may have steps with the same name.
        key = span, event[field], event.get("subagentRunId", "") if span == "STEP" else ""
        was_open = key in self._open_spans
        if phase in _START_PHASES:
            self._open_spans[key] = None
            return f"The {noun} {event[field]!r} is already open." if was_open else None
        if phase in _END_PHASES:
            self._open_spans.pop(key, None)
        return None if was_open else f"The {noun} {event[field]!r} is not open."
