"""The timeline of a turn, as table rows."""

from collections.abc import Iterable
from typing import Any

from .records import Usage
from .wire import Event, get_atlas_metadata

_COLUMNS = (
    "kind",
    "name",
    "agent",
    "status",
    "start",
    "end",
    "seconds",
    "model",
    *vars(Usage()),
    "cost",
    "call_id",
    "detail",
)


def build_timeline_rows(events: Iterable[Event]) -> list[dict[str, Any]]:
    """Return a row per round, tool call, wait and protocol note. Times are seconds from the first event."""
    rows: list[dict[str, Any]] = []
    open_rows: dict[tuple[str, str], dict[str, Any]] = {}
    tool_names: dict[str, str] = {}
    start_timestamp, agent, round_count = None, "", 0

    def open_row(kind: str, key: str, elapsed_seconds: float, **fields: Any) -> None:
        defaults = {"kind": kind, "agent": agent, "status": "running", "start": elapsed_seconds}
        row = dict.fromkeys(_COLUMNS) | defaults | fields
        if (kind, key) not in open_rows:
            rows.append(open_rows.setdefault((kind, key), row))

    def close_row(kind: str, key: str, elapsed_seconds: float, **fields: Any) -> None:
        if row := open_rows.pop((kind, key), None):
            row.update(fields, end=elapsed_seconds, seconds=round(elapsed_seconds - row["start"], 3))

    for event in events:
        start_timestamp = event["timestamp"] if start_timestamp is None else start_timestamp
        elapsed_seconds, info = (event["timestamp"] - start_timestamp) / 1000, get_atlas_metadata(event)
        match event:
            case {"type": "STEP_STARTED"}:
                agent, round_count = info["agent"], round_count + 1
                open_row("round", "", elapsed_seconds, name=f"Round {round_count}", model=info["model"])
            case {"type": "STEP_FINISHED"}:
                reason = "ERROR" if "error" in info else info["finishReason"]
                status = {"ERROR": "error", "CANCELLED": "cancelled"}.get(reason, "done")
                usage = info["usage"] or {}
                close_row(
                    "round",
                    "",
                    elapsed_seconds,
                    status=status,
                    cost=info["cost"],
                    detail=info.get("error"),
                    **usage,
                )
            case {"type": "TOOL_CALL_START", "toolCallId": call_id}:
                tool_names[call_id] = event["toolCallName"]
            case {"type": "CUSTOM", "name": "TOOL_STATUS", "value": {"toolCallId": call_id}} if (
                call_id in tool_names
            ):
                open_row("tool", call_id, elapsed_seconds, name=tool_names[call_id], call_id=call_id)
            case {"type": "CUSTOM", "name": "INTERRUPT_REQUESTED", "value": {"toolCallId": call_id}}:
                close_row("tool", call_id, elapsed_seconds, status="done")
                open_row(
                    "wait",
                    call_id,
                    elapsed_seconds,
                    name=tool_names[call_id],
                    call_id=call_id,
                    status="waiting",
                )
            case {
                "type": "CUSTOM",
                "name": "INTERRUPT_RESUMED",
                "value": {"toolCallId": call_id} as decision,
            }:
                close_row(
                    "wait",
                    call_id,
                    elapsed_seconds,
                    status=decision["action"],
                    detail=decision.get("note") or None,
                )
            case {"type": "CUSTOM", "name": "PROTOCOL_NOTE", "value": note}:
                open_row("event", "", elapsed_seconds, name=note["eventType"], detail=note["message"])
                close_row("event", "", elapsed_seconds, status="error" if note["isViolation"] else "unknown")
            case {"type": "TOOL_CALL_RESULT", "toolCallId": call_id}:
                if ("tool", call_id) not in open_rows and not any(row["call_id"] == call_id for row in rows):
                    # It never started.
                    open_row("tool", call_id, elapsed_seconds, name=tool_names[call_id], call_id=call_id)
                error_text = event["content"] if info["status"] == "error" else None
                close_row(
                    "tool",
                    call_id,
                    elapsed_seconds,
                    status=info["status"],
                    detail=info.get("traceback", error_text),
                )
    return rows
