"""Converts log events for a client. Only the event types listed here are sent."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ag_ui.core import TokenUsage, aggregate_token_usage

from ...errors import AtlasError
from ...events.payloads import CallOutcome, RoundInfo, RoundOutcome
from ...events.reducer import EventReducer
from ...events.wire import Event, create_event, get_atlas_metadata
from .surfaces import create_snapshot_event

_PASSTHROUGH_PREFIXES = (
    "TEXT_MESSAGE_",
    "REASONING_MESSAGE_",
    "REASONING_START",
    "REASONING_END",
    "STATE_",
    "STEP_",
)
_SERVER_LOG_HINT = "The server's log has the details; reveal_errors sends them."
_GENERIC_ERROR_MESSAGES = frozendict(
    {
        "auth": "The server's model has no key, or its key was refused.",
        "rate_limit": "The model's provider asked for fewer requests.",
        "network": "The model's provider could not be reached.",
        "timeout": "The model took too long to answer.",
        "provider": "The model failed.",
        "context_overflow": "The conversation no longer fits the model's context window.",
        "storage": "The server could not read or store this thread.",
    }
)


def create_server_error_event(kind: str, message: str, *, reveal: bool) -> Event:
    """Send `message` only if `reveal`: it is meant for the operator, and can contain a path or a prompt."""
    client_message = (
        message if reveal else f"{_GENERIC_ERROR_MESSAGES.get(kind, 'The run failed.')} {_SERVER_LOG_HINT}"
    )
    return create_event("RUN_ERROR", message=client_message, code=kind)


def create_input_error_event(error: AtlasError) -> Event:
    return create_event("RUN_ERROR", message=str(error), code=error.kind)


class OutboundEventFilter:
    """Filters one HTTP run, which may span the end of one turn and all of the next, or part of one turn."""

    def __init__(self, answered_calls: Collection[str], *, reveal_errors: bool) -> None:
        self.terminal_event: Event | None = None
        """The terminal event of the last turn, or `None` while it is open."""
        self.started_calls: list[str] = []
        self._answered_calls = answered_calls
        self._reveal_errors = reveal_errors
        self._prompt_ids: set[str] = set()
        self._parent_message_id = ""
        self._round = RoundInfo(agent="", provider="", model="")
        self._usage: list[TokenUsage | None] = []

    def translate_events(self, log_events: Iterable[Event], reducer: EventReducer) -> Iterator[Event]:
        for source in log_events:
            self._track_event(source)
            kind = source["type"]
            stripped_event = {key: value for key, value in source.items() if key != "metadata"}
            if kind == "TOOL_CALL_START":
                yield stripped_event | {"parentMessageId": self._parent_message_id}
            elif kind == "TOOL_CALL_RESULT":
                if source["toolCallId"] not in self._answered_calls:
                    # AG-UI has no field for a result's failure.
                    error_fields = (
                        {"metadata": {"isError": True}}
                        if get_atlas_metadata(source)["status"] == "error"
                        else {}
                    )
                    yield stripped_event | {
                        "content": self._get_result_content(source["content"], get_atlas_metadata(source)),
                        **error_fields,
                    }
            elif kind.startswith("ACTIVITY_"):
                yield create_snapshot_event(source["messageId"], reducer)
            elif (
                kind.startswith((*_PASSTHROUGH_PREFIXES, "TOOL_CALL_"))
                and stripped_event.get("messageId") not in self._prompt_ids
            ):
                yield stripped_event

    def get_usage_fields(self) -> dict[str, Any]:
        """Return the terminal event's `usage` field; omit it if a round has no usage, as it would be low."""
        reported_usage = [entry for entry in self._usage if entry is not None]
        if not reported_usage or len(reported_usage) < len(self._usage):
            return {}
        totals = aggregate_token_usage(reported_usage)
        return {"usage": [total.model_dump(by_alias=True, exclude_none=True) for total in totals]}

    def _track_event(self, source: Event) -> None:
        match source:
            case {"type": "RUN_STARTED"} if get_atlas_metadata(source)["turn"]:
                self.terminal_event = None
            case {"type": "RUN_FINISHED", "result": result, "outcome": outcome}:
                result_fields = {"result": result} if outcome["type"] == "success" else {}
                self.terminal_event = create_event("RUN_FINISHED", outcome=outcome, **result_fields)
            case {"type": "RUN_ERROR"}:
                self.terminal_event = create_server_error_event(
                    source["code"], source["message"], reveal=self._reveal_errors
                )
            case {"type": "STEP_STARTED"}:
                self._round, self._parent_message_id = get_atlas_metadata(source), source["stepName"]
            case {"type": "STEP_FINISHED"}:
                self._record_usage(get_atlas_metadata(source))
            case {"type": "TEXT_MESSAGE_START", "role": "user"}:
                self._prompt_ids.add(source["messageId"])
            case {"type": "TEXT_MESSAGE_START"}:
                self._parent_message_id = source["messageId"]
            case {"type": "TOOL_CALL_START"}:
                self.started_calls.append(source["toolCallId"])

    def _record_usage(self, outcome: RoundOutcome) -> None:
        if tokens := outcome["usage"]:
            entry = TokenUsage(
                provider=self._round["provider"],
                model=self._round["model"],
                input_tokens=tokens["input_tokens"],
                output_tokens=tokens["output_tokens"],
                total_tokens=tokens["input_tokens"] + tokens["output_tokens"],
                reasoning_tokens=tokens["thinking_tokens"],
                cached_input_tokens=tokens["cached_tokens"],
            )
            self._usage.append(entry)
        elif outcome["finishReason"] != "ERROR":
            self._usage.append(None)

    def _get_result_content(self, content: str, outcome: CallOutcome) -> str:
        if self._reveal_errors and outcome["status"] == "error":
            return content
        if "traceback" in outcome:
            return f"Error: the tool failed. {_SERVER_LOG_HINT}"
        # `content` has extra text for the model, which may include an exception from rendering the card.
        return outcome.get("shown", content) if outcome["status"] == "done" else content
