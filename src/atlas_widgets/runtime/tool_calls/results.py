"""Tool call results, with their text for the model and for the card."""

import re
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...errors import ToolError, ValidationError, log_failure
from ...events.payloads import CallOutcome, CallStatus, ImageContent
from ...events.records import ToolCall
from ...redaction import redact, redact_prefix
from ...utils.json_codec import dump_json
lazy from ...ui.compiler import CompiledSurface

type _Surface = CompiledSurface  # a dataclass evaluates its annotations, but not an alias

_MAX_ERROR_LENGTH = 4_000
_INTERNAL_DIRECTORIES = tuple(
    str(Path(__file__).parents[2] / name) for name in ("runtime", "tools", "concurrency")
)
_THREAD_ERROR_PATTERN = re.compile(r"(same|main|different|another) thread", re.IGNORECASE)


@dataclass(frozen=True)
class ToolCallResult:
    status: CallStatus
    text: str
    model_prefix: str = ""
    """Sent to the model before `text`. The card shows this information in its own format."""
    model_suffix: str = ""
    """Sent only to the model, after `text`."""
    result: Any = None
    result_bytes: int = 0
    """An estimate of the memory that `result` holds."""
    is_json: bool = False
    hidden: bool = False
    traceback: str = ""
    surface: _Surface | None = None
    surface_error: str = ""
    images: Sequence[ImageContent] = ()
    html: str = ""
    """The card renders this instead of plain text, and before JSON or an error."""

    @property
    def content(self) -> str:
        return self.model_prefix + self.text + self.model_suffix

    @property
    def outcome(self) -> CallOutcome:
        outcome: CallOutcome = {"status": self.status}
        if self.model_prefix or self.model_suffix:
            outcome["shown"] = self.text
        if self.is_json:
            outcome["isJson"] = True
        if self.html:
            outcome["html"] = self.html
        if self.hidden:
            outcome["hidden"] = True
        if self.traceback:
            outcome["traceback"] = self.traceback
        return outcome

    def prepend_note(self, note: str) -> ToolCallResult:
        return replace(self, model_prefix=f"[{note}]\n{self.model_prefix}") if note else self


STILL_RUNNING_RESULT = ToolCallResult(
    "still_running",
    "The user pressed Stop, but this tool cannot be interrupted and is still running. Its outcome is not "
    "known yet, so do not call it again; you will be told when it ends.",
)
STOPPED_RESULT = ToolCallResult(
    "cancelled", "The user pressed Stop while this tool ran. Its work may be partly done."
)
UNKNOWN_RESULT = ToolCallResult(
    "unknown",
    "Outcome unknown: the conversation was cut off while this tool was running, so it may or may not have "
    "done its work. Do not call it again unless the user asks.",
)
DUPLICATE_CALL_RESULT = ToolCallResult(
    "error",
    "Not shown to the user: this tool takes one call at a time. Read the first answer, then call again.",
    hidden=True,
)


def create_timeout_result(timeout: float) -> ToolCallResult:
    return ToolCallResult(
        "still_running",
        f"Timed out after {timeout:g} s, but this tool cannot be interrupted and is still "
        "running. Its outcome "
        "is not known yet, so do not call it again; you will be told when it ends.",
        model_prefix="Error: ",
    )


def create_final_timeout_result(
    timeout: float, call_result: ToolCallResult | None, *, is_late: bool
) -> ToolCallResult:
    """`call_result` is the result that the tool produced after it was stopped, if any."""
    if call_result and is_late:
        return call_result.prepend_note(f"This tool ran past its limit of {timeout:g} s.")
    text = f"Timed out after {timeout:g} s. Its work may be partly done."
    if call_result is None:
        return ToolCallResult("error", text, model_prefix="Error: ")
    if call_result.result is not None or call_result.status == "error":
        text += f" It ended with: {call_result.text}"
    return replace(
        call_result,
        status="error",
        text=text,
        model_prefix=f"{call_result.model_prefix}Error: ",
        is_json=False,
    )


def create_not_run_result(finish_reason: str) -> ToolCallResult:
    causes = {
        "BUDGET_EXCEEDED": "the turn reached its budget",
        "CUT": "the turn was cut off first",
        "CANCELLED": "the user pressed Stop",
        "MAX_TOKENS": "the reply reached the model's output limit",
    }
    return ToolCallResult(
        "cancelled",
        f"Not run: {causes.get(finish_reason.partition(':')[0], 'the turn ended with an error')}.",
    )


def create_error_result(error: BaseException) -> ToolCallResult:
    if isinstance(error, ToolError | ValidationError):
        return ToolCallResult("error", redact_prefix(str(error), _MAX_ERROR_LENGTH), model_prefix="Error: ")
    log_failure("A tool", error)
    text = redact_prefix(f"{type(error).__name__}: {error}", _MAX_ERROR_LENGTH)
    if _THREAD_ERROR_PATTERN.search(text):
        text += " Tools run in threads; declare this one with @tool(main_thread=True) to use such an object."
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_INTERNAL_DIRECTORIES)]
    return ToolCallResult(
        "error",
        text,
        model_prefix="Error: ",
        traceback=redact("".join(trace.format()))[-4 * _MAX_ERROR_LENGTH :],
    )


def create_decision_result(call: ToolCall) -> ToolCallResult:
    """Return the result of a call whose interrupt was resolved by any action except approval."""
    assert call.pause and call.decision
    decision, options = call.decision, call.pause["options"]
    if decision["action"] == "cancelled":
        return create_not_run_result("CANCELLED")
    if decision["action"] == "selected":
        row = next(row for row in options if row["id"] == decision["optionId"])
        selected_option = {"id": row["id"], "title": row["title"], "details": dict(row["details"])}
        return ToolCallResult(
            "done",
            dump_json(selected_option),
            model_prefix="The user chose: ",
            result=selected_option,
            is_json=True,
        )
    text = (
        "The user chose none of the options."
        if options
        else "The user rejected this call, so it did not run."
    )
    return ToolCallResult(
        "rejected", f"{text} Their note: {decision['note']}" if decision.get("note") else text
    )


def describe_edit(call: ToolCall) -> str:
    if not (call.pause and call.decision and "args" in call.decision):
        return ""
    original_args = call.pause["args"]
    changes = ", ".join(
        f"{name} from {dump_json(original_args.get(name))} to {dump_json(value)}"
        for name, value in call.decision["args"].items()
        if name not in original_args or original_args[name] != value
    )
    return f"The user edited the arguments before approving, and changed {changes}." if changes else ""
