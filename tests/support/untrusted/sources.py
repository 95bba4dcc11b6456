"""Chats that receive a test string from each kind of untrusted source. Runs in the notebook kernel."""

import contextlib
import json
import time
from pathlib import Path

from ag_ui.core import Event, Interrupt
from mcp import types
from mcp.server import Server

from atlas_widgets import (
    Agent,
    AtlasChat,
    Choice,
    Option,
    Replay,
    ToolContext,
    ToolError,
    mcp_tools,
    tool,
    ui,
)
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.errors import ProviderError
from atlas_widgets.events import payloads
from atlas_widgets.events.wire import create_custom_event, create_event
from atlas_widgets.models.base import CallArgs, CallStart
from atlas_widgets.normalization.validation import CUSTOM_PAYLOADS
from atlas_widgets.testing import Call, ScriptedModel, Thought, call

from .. import remote
from ..replay_samples import create_message_events
from .fields import (
    SchemaExampleGenerator,
    create_components,
    create_hostile_object,
    create_state,
    create_surface,
    to_json_pointer,
)

OPTIONS = {"inspector": True, "height": 800}


class Scenario(contextlib.ExitStack):
    def __init__(self, source, text, tiles):
        super().__init__()
        self.text, self._open_interrupts = text, []
        self.chat, self._remaining_prompt_count = source(text, self)
        self.chat.map.basemap = {"url": tiles + "/{z}/{x}/{y}.png", "attribution": "Test tiles"}
        self.callback(self.chat.close)

    def advance(self):
        """Resolve the open interrupts and return the number of new ones, or 0 when all turns are done."""
        for interrupt in self._open_interrupts:
            if interrupt.options:
                interrupt.select(interrupt.options[0].id)
            elif interrupt.request.get("isForm"):
                interrupt.reject(self.text)
            else:
                interrupt.approve()
        self._open_interrupts = []
        while not self._open_interrupts and (
            self._remaining_prompt_count or self.chat.conversation.status != "idle"
        ):
            if self.chat.conversation.status == "idle":
                self._remaining_prompt_count -= 1
                self.chat.start(self.text)
            time.sleep(0.05)
            self._open_interrupts = [interrupt for interrupt in self.chat.pending if not interrupt.is_decided]
        return len(self._open_interrupts)

    def set_stop_count(self, stop_count):
        self.chat.state = create_state(self.text, stop_count)


def create_local_chat(text, stack):
    """Return a chat with a local model, tools and an MCP server, and its prompt count."""

    @tool(requires_approval=True, title=text, description=text)
    def book(city: str, extras: dict, context: ToolContext):
        context.progress(0.5, text)
        print(text)
        context.state.update(create_hostile_object(text))
        return create_hostile_object(text)

    def choose():
        return Choice(text, [Option(text, text, {text: text}, text), Option("other", text)], text)

    def fail(expected: bool):
        raise (ToolError if expected else RuntimeError)(text)

    def draw(form: str):
        return type("Drawn", (), {f"_repr_{form}_": lambda _: text, "__repr__": lambda _: text})()

    def give(kind: str):
        rows = [{text: text}, {"other": create_hostile_object(text)}]
        return {"text": text, "rows": rows, "list": [text], "card": ui.Column(ui.Text(text), text)}[kind]

    server_tools = stack.enter_context(mcp_tools(_create_mcp_server(text)))
    script = [
        [
            Thought(text),
            text,
            CallStart(text, text, text),
            CallArgs(0, text),
            Call(text, create_hostile_object(text)),
        ],
        [
            call("book", city=text, extras=create_hostile_object(text)),
            Call("book", {text: text}),
            call("choose"),
        ],
        [call("fail", expected=expected) for expected in (True, False)]
        + [call("draw", form=form) for form in ("html", "markdown", "latex", "svg")]
        + [call("give", kind=kind) for kind in ("text", "rows", "list", "card")],
        [Call(item.name, {text: text}) for item in server_tools],
        call("handoff_to", agent=text, reason=text),
        ProviderError(text),
    ]
    model = ScriptedModel(script)
    model.name = model.provider = text
    tools = [book, choose, fail, draw, give, server_tools]
    agent = Agent("First", tools=tools, handoffs=[Agent(text, description=text)])
    return AtlasChat(agent, model=model, **OPTIONS), 1


def _create_mcp_server(text):
    field = {"type": "string", "title": text, "description": text, "enum": [text], "default": text}
    schema = {"type": "object", "title": text, "description": text, "properties": {text: field}}
    content = [
        types.TextContent(text=text),
        types.ResourceLink(name=text, title=text, description=text, uri=text),
        types.EmbeddedResource(resource=types.TextResourceContents(uri=text, text=text, mime_type=text)),
        types.ImageContent(data="AAAA", mime_type=text),
    ]
    results = {
        text: types.CallToolResult(content=content, structured_content=create_hostile_object(text)),
        "refuse": types.CallToolResult(content=content, is_error=True),
    }

    async def list_tools(context, params):
        tools = [types.Tool(name=name, title=text, description=text, input_schema=schema) for name in results]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context, params):
        return results[params.name]

    return Server(text, on_list_tools=list_tools, on_call_tool=call_tool)


def create_remote_chat(text, stack):
    """Return a remote chat and its prompt count, covering every AG-UI event, subagents and run outcomes."""
    all_events = SchemaExampleGenerator(
        text, {"path": [to_json_pointer(text)], "from": [to_json_pointer(text)]}
    ).generate_examples(Event)
    all_events.sort(key=_get_event_order)
    start_events, end_events = (
        [item for item in all_events if item["type"] in kinds]
        for kinds in (["RUN_STARTED"], ["RUN_FINISHED", "RUN_ERROR"])
    )
    subagent_events = [item for item in all_events if not item["type"].startswith("RUN_")]
    agent_events = [
        _omit_key("subagentRunId", item) for item in subagent_events if "SUBAGENT" not in item["type"]
    ]
    card = {"a2ui_operations": create_surface(text, create_components(text))}
    malformed_events = [
        remote.create_event("ACTIVITY_SNAPSHOT", messageId="card", activityType="a2ui-surface", content=card),
        remote.create_event(text, **create_hostile_object(text)),
        remote.create_event("TEXT_MESSAGE_END", messageId=create_hostile_object(text)),
        text,
    ]
    runs = [
        [start_events[0], *subagent_events, *_create_interrupt_events(text)],
        [start_events[0], *agent_events, *malformed_events, end_events[0]],
        *(
            [start_events[0], *remote.create_text_events(text, f"m{n}"), end_event]
            for n, end_event in enumerate(end_events)
        ),
        lambda request: request.send_body(500, text.encode()),
    ]
    server = stack.enter_context(remote.run_remote_server(*runs))
    return AtlasChat(RemoteAgent(server.url), **OPTIONS), len(runs) - 2


def _get_event_order(example):
    kind = example["type"]
    if kind.startswith("SUBAGENT"):
        return -1 if kind.endswith("STARTED") else 4
    return {"START": 0, "STARTED": 0, "END": 2, "FINISHED": 3, "RESULT": 3}.get(kind.rpartition("_")[2], 1)


def _omit_key(key, fields):
    return {name: value for name, value in fields.items() if name != key}


def _create_interrupt_events(text):
    """Return the final events of a run with approval, form, choice and scalar interrupts."""
    annotations = {"title": text, "description": text}
    field = {"type": "string", "default": text, **annotations}
    schemas = [
        remote.APPROVAL_SCHEMA | annotations,
        {
            "properties": {text: field, "pick": field | {"enum": [text]}, "odd": create_hostile_object(text)},
            **annotations,
        },
        {"properties": {text: {"oneOf": [{"const": text, **annotations}, {"const": 2}]}}, "required": [text]},
        {"properties": {text: {"enum": [text, "other"], **annotations}}, "required": [text]},
        field,
    ]
    base_interrupt = _omit_key("toolCallId", SchemaExampleGenerator(text).generate_examples(Interrupt)[0])
    interrupts = [
        base_interrupt | {"id": f"{n}{text}", "responseSchema": item} for n, item in enumerate(schemas)
    ]
    interrupts[0]["toolCallId"] = "asked"
    return remote.create_run(
        *remote.create_call_events(text, create_hostile_object(text), "asked"),
        outcome=remote.create_interrupt_outcome(*interrupts),
    )[1:]


def create_replay_chat(text, stack):
    """Return a chat loaded from an Atlas replay file with every payload type, and a prompt count of 0."""
    rules = {"labels": [[text, text]], "usage": [{"input_tokens": 1}], "data": ["AAAA"], "turn": [True]}

    def generate_examples(annotation, **overrides):
        return SchemaExampleGenerator(text, rules | overrides).generate_examples(annotation)

    def create_custom_events(*names, **overrides):
        return [
            create_custom_event(name, item)
            for name in names
            for item in generate_examples(CUSTOM_PAYLOADS[name], **overrides)
        ]

    def create_turn(end_events, *, status="done", **interrupt_fields):
        [result, *_] = generate_examples(payloads.CallOutcome, status=[status])
        return [
            create_event("RUN_STARTED", generate_examples(payloads.RunInfo)[0], threadId=text, runId=text),
            *create_message_events(text, text, "user"),
            create_event("STEP_STARTED", generate_examples(payloads.RoundInfo)[0], stepName=text),
            *create_message_events(f"said{text}", text),
            create_event(
                "TOOL_CALL_START", generate_examples(payloads.CallInfo)[0], toolCallId=text, toolCallName=text
            ),
            create_event("TOOL_CALL_ARGS", toolCallId=text, delta=json.dumps(create_hostile_object(text))),
            create_event("TOOL_CALL_END", toolCallId=text),
            create_event("STEP_FINISHED", generate_examples(payloads.RoundOutcome)[0], stepName=text),
            *create_custom_events(
                "INTERRUPT_REQUESTED", "INTERRUPT_RESUMED", "TOOL_UPDATE", "PICTURES", **interrupt_fields
            ),
            create_event(
                "TOOL_CALL_RESULT", result, toolCallId=text, messageId=text, role="tool", content=text
            ),
            *end_events,
        ]

    def create_run_finished(reason):
        return create_event(
            "RUN_FINISHED", threadId=text, runId=text, result={"finishReason": reason, "message": text}
        )

    card = {"messageId": text, "activityType": "a2ui-surface"}
    card_snapshot = card | {"content": {"a2ui_operations": create_surface(text, create_components(text))}}
    call_event_names = {"TOOL_STATUS", "TOOL_LATE_RESULT", "INTERRUPT_REQUESTED", "INTERRUPT_RESUMED"}
    other_events = [
        create_event("ACTIVITY_SNAPSHOT", {"toolCallId": None, "reusable": False}, **card_snapshot),
        *create_custom_events(*sorted(CUSTOM_PAYLOADS.keys() - call_event_names)),
        create_event(
            "ACTIVITY_SNAPSHOT",
            generate_examples(payloads.SurfaceInfo)[0],
            **card,
            content={"a2ui_operations": []},
        ),
        create_custom_event(text, create_hostile_object(text)),
    ]
    late_results = create_custom_events("TOOL_LATE_RESULT", status=["error"])
    failure = create_event("RUN_ERROR", generate_examples(payloads.ErrorInfo)[0], message=text, code=text)
    events = [
        *create_turn([create_run_finished(text)]),
        *create_turn([create_run_finished(f"BUDGET_EXCEEDED:{text}")], options=[[]], status="rejected"),
        *create_turn([*late_results, failure], options=[[]], status="still_running"),
        *create_turn([*other_events, create_run_finished("STOP")]),
    ]
    events[0]["metadata"]["atlas"] |= {"format": 1, "title": text}
    path = Path("untrusted.jsonl")
    path.write_text("\n".join(map(json.dumps, events)))
    chat = AtlasChat(Agent("First"), model=ScriptedModel([]), **OPTIONS)
    chat.load(Replay.load(path))
    return chat, 0
