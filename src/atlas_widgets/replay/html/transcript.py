"""The static transcript: messages, calls and decisions as HTML that needs no script or stylesheet.

It is saved automatically, so it contains only what it displays: no tool results, tracebacks or reasoning.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from string.templatelib import Template
from typing import Any

from ...events.records import ToolCall, TurnRecord
from ...events.reducer import EventReducer
from ...events.wire import Event, get_atlas_metadata
from ...utils.markup import Markup, join_html, render_html
from .calls import render_call
from .markdown import render_markdown
from .markup import BLOCK_STYLE, BORDER, MUTED_STYLE, format_count, render_lines, render_note, render_text
from .route import render_route

NO_TYPESET_CLASSES = "mathjax_ignore tex2jax_ignore"

_MAX_ERROR_LENGTH = 2_000
_FINISH_MESSAGES = frozendict(
    {
        "CANCELLED": "Stopped.",
        "MAX_TOKENS": "The reply was cut off at the model's output limit.",
        "MAX_AGENT_ROUNDS": "The agent reached its limit of rounds.",
        "BUDGET_EXCEEDED": "The turn reached its budget.",
    }
)


def render_runs(events: Iterable[Event]) -> Markup:
    """Render complete runs, the last of which may be open. References to other runs are ignored."""
    runs: list[_RunRenderer] = []
    for event in events:
        if event["type"] == "RUN_STARTED" or not runs:
            runs.append(_RunRenderer())
        runs[-1].read_event(event)
    return join_html(run.render_run() for run in runs)


def render_record(
    body: Markup, *, summary: str, is_open: bool, state: Mapping[str, Any] | None = None
) -> Markup:
    return render_collapsible(
        join_html([body, render_route(state)]), summary, is_open=is_open, css_class="atlas-record"
    )


def render_collapsible(body: Markup, summary: str, *, is_open: bool, css_class: str) -> Markup:
    return render_html(
        t'<details class="{css_class} {NO_TYPESET_CLASSES}"{" open" if is_open else ""}>'
        t'<summary style="cursor:pointer;padding:4px 0;{MUTED_STYLE}">{render_text(summary)}</summary>'
        t'<div style="max-width:780px;font-size:14px;line-height:1.5;overflow-wrap:break-word">{body}</div>'
        t"</details>"
    )


class _RunRenderer:
    """Renders one run. The reducer tracks its calls and costs; this class adds display order and text."""

    def __init__(self) -> None:
        self._reducer = EventReducer()
        self._events: list[Event] = []
        self._texts: dict[str, list[str]] = {}
        self._calls: dict[str, ToolCall] = {}
        self._image_names: dict[str, list[str]] = {}
        self._round_message_ids: list[str] = []
        self._hidden_call_ids: set[str] = set()
        self._surface_call_ids: set[str | None] = set()
        self._agent = ""
        self._speaker: str | None = None

    def read_event(self, event: Event) -> None:
        # State and surfaces depend on earlier runs, and a late result refers to a call in an earlier run.
        if not event["type"].startswith(("STATE_", "ACTIVITY_")):
            with contextlib.suppress(KeyError):
                self._reducer.apply_event(event, len(self._events))
        self._events.append(event)
        match event:
            case {"type": "STEP_STARTED"}:
                self._round_message_ids = []
            case {"type": "TEXT_MESSAGE_START", "messageId": message_id}:
                self._texts[message_id] = []
                if event.get("role") != "user":
                    self._round_message_ids.append(message_id)
            case {"type": "TEXT_MESSAGE_CONTENT", "messageId": message_id} if message_id in self._texts:
                self._texts[message_id].append(event["delta"])
            case {"type": "TOOL_CALL_START", "toolCallId": call_id}:
                self._calls[call_id] = self._reducer.calls[call_id]  # the reducer drops it on a new history
            case {"type": "CUSTOM", "name": "PICTURES", "value": {"owner": owner, "pictures": images}}:
                self._image_names.setdefault(owner, []).extend(image["name"] for image in images)
            case {"type": "CUSTOM", "name": "TEXT_WAS_THOUGHT"}:
                for message_id in self._round_message_ids:
                    self._texts.pop(message_id, None)
            case {"type": "CUSTOM", "name": "AGENT_HANDOFF", "value": {"toolCallId": call_id}}:
                self._hidden_call_ids.add(call_id)
            case {"type": "TOOL_CALL_RESULT"} if get_atlas_metadata(event).get("hidden"):
                self._hidden_call_ids.add(event["toolCallId"])
            case {"type": "ACTIVITY_SNAPSHOT"} if not get_atlas_metadata(event).get("error"):
                self._surface_call_ids.add(get_atlas_metadata(event).get("toolCallId"))

    def render_run(self) -> Markup:
        fragments = [fragment for event in self._events for fragment in self._render_event(event)]
        if self._reducer.turns:
            if self._reducer.open_run_id:
                fragments.append(render_note(t"<i>The record ends before this turn did.</i>"))
            fragments.append(_render_usage(self._reducer.turns[0]))
        body, style = join_html(fragments), f"padding:4px 0;border-top:{BORDER}"
        return body and render_html(t'<div class="atlas-record-run" style="{style}">{body}</div>')

    def _render_event(self, event: Event) -> Iterator[str]:
        match event:
            case {"type": "RUN_STARTED"}:
                self._agent = get_atlas_metadata(event).get("agent", "")
            case {"type": "TEXT_MESSAGE_START"}:
                text = "".join(self._texts.get(event["messageId"], ()))
                attachment_note = _render_attachment_note(self._image_names.get(event["messageId"], []))
                yield from self._render_message(
                    event.get("role"), get_atlas_metadata(event).get("shown", text), attachment_note
                )
            case {"type": "MESSAGES_SNAPSHOT", "messages": messages}:
                yield render_note(t"<i>Loaded history</i>")
                for message in messages:
                    if message["role"] in ("user", "assistant"):
                        yield from self._render_message(message["role"], message["content"])
            case {"type": "TOOL_CALL_START", "toolCallId": call_id} if call_id not in self._hidden_call_ids:
                yield from self._render_speaker()
                call, title = self._calls[call_id], get_atlas_metadata(event)["title"]
                yield render_call(call, title, has_card=call_id in self._surface_call_ids)
            case {"type": "ACTIVITY_SNAPSHOT"} if not get_atlas_metadata(event).get("toolCallId"):
                yield render_note(t"<i>A card was shown here.</i>")
            case {"type": "CUSTOM", "name": "AGENT_HANDOFF", "value": handoff}:
                self._agent = handoff["target"]
                reason = t": {render_text(handoff['reason'])}" if handoff["reason"] else ""
                source, target = render_text(handoff["source"]), render_text(handoff["target"])
                yield render_note(t"⇄ <b>{source}</b> handed off to <b>{target}</b>{reason}")
            case {"type": "RUN_ERROR"}:
                yield _render_error(event["message"])
            case {"type": "CUSTOM", "name": "NOTICE", "value": {"isQuiet": True, "message": message}}:
                yield render_note(t"<i>{render_text(message, _MAX_ERROR_LENGTH)}</i>")
            case {"type": "CUSTOM", "name": "NOTICE"}:
                yield _render_error(event["value"]["message"])
            case {"type": "RUN_FINISHED", "result": {"finishReason": str(reason)}}:
                if finish_message := _FINISH_MESSAGES.get(reason.partition(":")[0]):
                    yield render_note(t"<i>{finish_message}</i>")

    def _render_message(self, role: str | None, text: str, attachment_note: str = "") -> Iterator[str]:
        if role == "user":
            self._speaker = None
            yield _render_tinted_box("76,134,240", t"<b>You:</b> {render_lines(text)}{attachment_note}")
        elif text.strip():
            yield from self._render_speaker()
            yield render_markdown(text)

    def _render_speaker(self) -> Iterator[str]:
        if self._speaker != self._agent:
            self._speaker = self._agent
            yield render_html(t"<p><b>{render_text(self._agent or 'Agent', 200)}</b></p>")


def _render_attachment_note(names: list[str]) -> str:
    """Render only the image count and `names`: image data would make every saved notebook large."""
    if not names:
        return ""
    joined_names = ", ".join(filter(None, names))
    count = format_count(len(names), "image")
    return render_html(t" <i>({count} attached{joined_names and ': '}{render_text(joined_names, 500)})</i>")


def _render_tinted_box(rgb: str, markup: Template) -> Markup:
    style = f"{BLOCK_STYLE};padding:8px 12px;border-radius:8px;background-color:rgba({rgb},.14)"
    return render_html(t'<p style="{style}">{markup}</p>')


def _render_error(message: str) -> str:
    return _render_tinted_box("235,70,60", t"<b>Error:</b> {render_lines(message, _MAX_ERROR_LENGTH)}")


def _render_usage(turn: TurnRecord) -> str:
    if not turn.billed_replies:
        return ""
    models = (":".join(filter(None, (reply.provider, reply.model))) for reply in turn.billed_replies)
    labels = list(dict.fromkeys(filter(None, models)))
    if usage := turn.usage:
        labels.append(f"{format_count(usage.input_tokens, 'token')} in, {usage.output_tokens:,} out")
    labels.append("cost unknown" if turn.cost is None else _format_cost(turn.cost))
    return render_note(t"<small>{render_text(' · '.join(labels))}</small>")


def _format_cost(cost: float) -> str:
    if 0 < cost < 0.0001:
        return "under $0.0001"
    return f"${cost:,.4f}" if 0 < cost < 1 else f"${cost:,.2f}"
