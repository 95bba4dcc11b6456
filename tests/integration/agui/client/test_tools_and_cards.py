"""Notebook functions offered to a remote agent, its surfaces, and a remote agent among local ones."""

import json
import threading

from support.agents import TIMEOUT_SECONDS, create_conversation, create_counting_tool
from support.remote import (
    create_call_events,
    create_event,
    create_result_event,
    create_run,
    create_text_events,
    run_remote_server,
)

from atlas_widgets import Agent, Conversation
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.models import CallArgs, CallStart
from atlas_widgets.testing import ScriptedModel, call

CREATE = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "basic"}}
BUTTON = {"id": "root", "component": "Button", "child": "t", "action": {"event": {"name": "buy"}}}
COMPONENTS = {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [BUTTON]}}
CLICK = {"name": "buy", "surfaceId": "s", "sourceComponentId": "root", "context": {"n": 1}}


def create_data_update(value):
    return {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/n", "value": value}}


def create_surface_snapshot(*operations):
    content = {"a2ui_operations": list(operations)}
    return create_event(
        "ACTIVITY_SNAPSHOT", messageId="a", activityType="a2ui-surface", replace=True, content=content
    )


def test_a_notebook_tool_requires_approval_and_its_result_is_sent(connect):
    book, runs = create_counting_tool()
    chat, server = connect(
        create_run(*create_call_events("book", {"city": "Rome"})),
        create_run(*create_text_events("Booked")),
        tools=[book],
    )
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert runs == []
    interrupt.approve({"nights": 2})
    assert (turn.wait(TIMEOUT_SECONDS).text, runs) == ("Booked", [("Rome", 2)])
    [offered] = server.inputs[0]["tools"]
    assert (offered["name"], offered["parameters"]["required"]) == ("book", ["city"])
    tool_message = server.inputs[1]["messages"][-1]
    assert tool_message["toolCallId"] == "c" and tool_message["content"].endswith("2 nights in Rome")


def test_only_the_tools_that_were_offered_can_be_called(connect):
    chat, server = connect(
        create_run(*create_call_events("propose_tool")),
        create_run(*create_text_events("Sorry")),
        chat={"tool_synthesis": True},
    )
    assert chat.ask("Go").tool_calls[0].status == "error"
    assert server.inputs[0]["tools"] == []
    assert "no tool named 'propose_tool'" in server.inputs[1]["messages"][-1]["error"]


def test_a_tool_of_the_agents_own_that_reports_no_result_starts_no_run(connect):
    chat, server = connect(create_run(*create_call_events("search"), *create_text_events("Found it")))
    assert (chat.ask("Go").tool_calls[0].status, len(server.inputs)) == ("unknown", 1)


def test_calls_and_messages_that_reuse_an_id_stay_distinct(connect):
    book, runs = create_counting_tool(requires_approval=False)
    script = [
        create_run(*create_text_events("On it"), *create_call_events("book", {"city": city}))
        for city in ("Rome", "Oslo")
    ]
    chat, server = connect(*script, create_run(), tools=[book])
    chat.ask("Go")
    assert runs == [("Rome", 1), ("Oslo", 1)]
    assert [entry["toolCallId"] for entry in server.inputs[2]["messages"] if entry["role"] == "tool"] == [
        "c",
        "c",
    ]


def test_an_agent_that_keeps_calling_is_stopped_at_max_rounds(connect):
    book, runs = create_counting_tool(requires_approval=False)
    repeated_run = create_run(
        *create_call_events("own", call="o"),
        create_result_event("1", "o"),
        *create_call_events("book", {"city": "Rome"}),
    )
    chat, _ = connect(*[repeated_run] * 4, tools=[book], max_rounds=3)
    assert (chat.ask("Go").finish_reason, len(runs)) == ("MAX_AGENT_ROUNDS", 3)


def test_a_surface_changes_in_place_and_its_action_goes_back_as_the_middleware_expects(connect):
    building = create_event(
        "ACTIVITY_SNAPSHOT", messageId="a", activityType="a2ui-surface", content={"status": "building"}
    )
    patch = [{"op": "replace", "path": "/a2ui_operations/2/updateDataModel/value", "value": 3}]
    clicked_twice = threading.Event()
    chat, server = connect(
        create_run(
            building,
            create_surface_snapshot(CREATE, COMPONENTS),
            create_surface_snapshot(CREATE, COMPONENTS, create_data_update(1)),
            create_surface_snapshot(CREATE, COMPONENTS, create_data_update(2)),
        ),
        create_run(
            clicked_twice,
            create_event("ACTIVITY_DELTA", messageId="a", activityType="a2ui-surface", patch=patch),
        ),
        create_run(),
    )
    chat.ask("Show")
    [(card, record)] = chat.session.log.reducer.surfaces.items()
    turn = chat.click(card, CLICK | {"data": {}})
    assert chat.click(card, CLICK | {"data": {}}) is None
    clicked_twice.set()
    turn.wait(TIMEOUT_SECONDS)
    assert record.operations == [
        CREATE,
        COMPONENTS,
        create_data_update(1),
        create_data_update(2),
        create_data_update(3),
    ]
    assert server.inputs[1]["forwardedProps"] == {"a2uiAction": {"userAction": CLICK}}
    assert server.inputs[1]["messages"] == server.inputs[0]["messages"]
    chat.ask("Thanks")
    assert server.inputs[2]["forwardedProps"] == {}


def test_a_handoff_to_a_remote_agent_forwards_images():
    import PIL.Image

    with run_remote_server(create_run(*create_text_events("Remote here"))) as server:
        expert = RemoteAgent(server.url, name="expert")
        model = ScriptedModel([call("handoff_to", agent="expert"), "Local again"])
        chat = Conversation(Agent("desk", handoffs=[expert]), model=model)
        assert chat.ask("Help", images=PIL.Image.new("RGB", (4, 4))).text == "Remote here"
        assert chat.ask("Thanks").text == "Local again"
    prompt, *rest = server.inputs[0]["messages"]
    assert [part["type"] for part in prompt["content"]] == ["text", "image"]
    assert [message["role"] for message in rest] == ["assistant", "tool"]


def test_a_local_call_that_comes_back_in_a_snapshot_does_not_run_again(connect):
    book, runs = create_counting_tool(requires_approval=False)
    local = create_conversation(
        [CallStart("book", "an id that is not kept"), CallArgs(0, '{"city": "Rome"}')], "Ok", tools=[book]
    )
    local.ask("Book")

    def echo_messages(handler):
        snapshot = create_event("MESSAGES_SNAPSHOT", messages=handler.server.inputs[-1]["messages"])
        body = "".join(f"data: {json.dumps(entry)}\n\n" for entry in create_run(snapshot))
        handler.send_body(200, body.encode(), "text/event-stream")

    chat, _ = connect(echo_messages, tools=[book])
    chat.load(local.record())
    assert (chat.ask("Hi").tool_calls, len(runs)) == ([], 1)
