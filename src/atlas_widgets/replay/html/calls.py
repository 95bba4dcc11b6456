"""Renders a tool call's arguments, decision and status in the static transcript, without its result."""

from string.templatelib import Template
from typing import Any

from ...events.payloads import CallStatus, InterruptRequested, InterruptResumed
from ...events.records import ToolCall
from ...utils.json_codec import dump_json
from ...utils.markup import Markup, join_html, render_html
from .markup import BACKGROUND_STYLE, BORDER, MUTED_STYLE, format_count, render_lines, render_text

_MAX_VALUE_LENGTH = 400
_MAX_ARGUMENT_COUNT = 24
_MAX_DEPTH = 4
_SUCCESS_STYLE, _ERROR_STYLE, _PENDING_STYLE = (
    f"background-color:rgba({rgb},.2)" for rgb in ("34,170,90", "235,70,60", "235,160,20")
)
_STATUSES: frozendict[CallStatus, tuple[str, str]] = frozendict(
    {
        "pending": ("Not started", BACKGROUND_STYLE),
        "waiting": ("Waiting for a decision", _PENDING_STYLE),
        "queued": ("Waiting for the kernel", _PENDING_STYLE),
        "running": ("Running", _PENDING_STYLE),
        "done": ("Done", _SUCCESS_STYLE),
        "error": ("Failed", _ERROR_STYLE),
        "rejected": ("Declined", BACKGROUND_STYLE),
        "cancelled": ("Stopped", BACKGROUND_STYLE),
        "still_running": ("Still running", _PENDING_STYLE),
        "unknown": ("Outcome unknown", _PENDING_STYLE),
    }
)


def render_call(call: ToolCall, title: str, *, has_card: bool) -> Markup:
    label, background_style = _STATUSES.get(call.status, (call.status, BACKGROUND_STYLE))
    chip_style = f"padding:1px 8px;border-radius:10px;font-size:12px;white-space:nowrap;{background_style}"
    rows = [
        t'<div style="display:flex;gap:10px;justify-content:space-between;align-items:center">'
        t"<b>{render_text(title or call.name, 200)}</b> "
        t'<small style="{chip_style}">{render_text(label)}</small></div>'
    ]
    if not (call.pause and _should_hide_arguments(call.pause)) and (arguments := _render_arguments(call)):
        rows.append(t'<div style="{MUTED_STYLE}">{arguments}</div>')
    if call.pause:
        rows += [
            t'<div style="margin-top:4px">{row}</div>' for row in _render_interrupt(call.pause, call.decision)
        ]
    if has_card:
        rows.append(t'<div style="{MUTED_STYLE}"><i>Showed a card.</i></div>')
    # A blockquote stays visually distinct where styles are stripped.
    box_style = f"margin:8px 0;padding:8px 12px;border:{BORDER};border-radius:8px"
    return render_html(
        t'<blockquote class="atlas-record-call" style="{box_style}">{join_html(rows)}</blockquote>'
    )


def _should_hide_arguments(interrupt: InterruptRequested) -> bool:
    """A choice's card shows no arguments, and `show_arguments=False` collapses them."""
    return bool(interrupt["options"] or (interrupt["fields"] and not interrupt["showFields"]))


def _render_arguments(call: ToolCall) -> Markup:
    requested_args = call.pause["args"] if call.pause else call.args
    final_args = call.decision.get("args", requested_args) if call.decision else requested_args
    fragments: list[str | Template] = []
    for name, value in list(final_args.items())[:_MAX_ARGUMENT_COUNT]:
        old_markup = (
            t"<del>{_render_value(requested_args[name])}</del> "
            if requested_args.get(name, value) != value
            else ""
        )
        fragments.append(t"{render_text(name.replace('_', ' '), 80)}: {old_markup}{_render_value(value)}")
    if len(final_args) > _MAX_ARGUMENT_COUNT:
        fragments.append(format_count(len(final_args) - _MAX_ARGUMENT_COUNT, "more argument"))
    return join_html(fragments, " · ")


def _render_value(value: Any) -> Markup:
    return render_text(_format_value(value), _MAX_VALUE_LENGTH)


def _format_value(value: Any, depth: int = 0) -> str:
    """Format a nested `value` as plain text, without JSON's quotes and braces."""
    if value is None or value in ("", [], {}):
        return "–"
    if not isinstance(value, list | dict):
        return value if isinstance(value, str) else dump_json(value)
    if depth == _MAX_DEPTH:
        return "…"
    if isinstance(value, dict):
        inner = ", ".join(f"{name}: {_format_value(item, depth + 1)}" for name, item in value.items())
    else:
        inner = ", ".join(_format_value(item, depth + 1) for item in value)
    return f"({inner})" if depth else inner


def _render_interrupt(
    interrupt: InterruptRequested, decision: InterruptResumed | None
) -> list[str | Template]:
    rows: list[str | Template] = [render_text(interrupt["question"])] if interrupt["question"] else []
    if interrupt.get("isCopy"):
        rows.append(t"<i>A copy of a request from another conversation.</i>")
    if decision is None or decision["action"] == "cancelled":
        return rows
    note = t": {render_lines(decision['note'])}" if decision.get("note") else ""
    return [*rows, t"{_render_decision(interrupt, decision)}{note}"]


def _render_decision(interrupt: InterruptRequested, decision: InterruptResumed) -> Template:
    for row in interrupt["options"]:
        if row["id"] == decision.get("optionId"):
            details = " · ".join(f"{name}: {value}" for name, value in row["details"].items())
            details_markup = render_text(details)
            return (
                t"✓ Chose <b>{render_text(row['title'])}</b> <span "
                t'style="{MUTED_STYLE}">{details_markup}</span>'
            )
    is_approved = decision["action"] != "rejected"
    symbol, default_label, verb = ("✓", "Approve", "Approved") if is_approved else ("✗", "Reject", "Rejected")
    label = dict(zip((True, False), interrupt["labels"], strict=False)).get(is_approved, default_label)
    label_markup = t"<b>{verb}</b>" if label == default_label else t"Chose <b>“{render_text(label)}”</b>"
    return t"{symbol} {label_markup}{' with edits' if 'args' in decision else ''}"
