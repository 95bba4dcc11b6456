import queue

import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    create_counting_tool,
    serialize_events,
    wait_until,
)

from atlas_widgets import Agent, Conversation, render_ui, tool, ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.events.wire import CATALOG_ID
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.widgets.actions import handle_action

HELLO = {"id": "root", "component": "Text", "text": "Hello"}


def get_cards(chat):
    return [event for event in serialize_events(chat) if event["type"] == "ACTIVITY_SNAPSHOT"]


def click_button(chat, **values):
    card = get_cards(chat)[0]
    parts = card["content"]["a2ui_operations"][1]["updateComponents"]["components"]
    [name] = [part["action"]["event"]["name"] for part in parts if "action" in part]
    action = {"name": name, "surfaceId": "s", "sourceComponentId": "b", "context": {}, "data": {}, **values}
    handle_action(chat, {"type": "surface", "messageId": card["messageId"], "action": action})


def test_a_card_is_made_from_the_result_and_the_arguments():
    quote = tool(lambda city: 120, name="quote", card=lambda price, city: ui.Heading(f"{city}: {price}"))
    chat = create_conversation(call("quote", city="Rome"), "ok", tools=[quote])
    [tool_call] = chat.ask("Go").tool_calls
    [card] = get_cards(chat)
    assert (tool_call.output, card["metadata"]["atlas"]["toolCallId"], "Rome: 120" in str(card)) == (
        "120",
        tool_call.id,
        True,
    )
    assert_valid_log(chat)


def test_a_broken_card_does_not_make_the_tool_look_failed():
    chat = create_conversation(
        call("quote"), "ok", tools=[tool(lambda: 120, name="quote", card=lambda price: price.nope)]
    )
    [tool_call] = chat.ask("Go").tool_calls
    assert (tool_call.status, tool_call.result, "could not be drawn" in tool_call.output) == (
        "done",
        120,
        True,
    )


def test_a_tool_can_return_a_surface_and_the_model_learns_what_it_holds():
    chat = create_conversation(call("greet"), "ok", tools=[tool(lambda: ui.Badge("Gold"), name="greet")])
    assert "Gold" in chat.ask("Go").tool_calls[0].output
    assert "Gold" in str(get_cards(chat))


@pytest.mark.parametrize(
    ("components", "expected_text"),
    [
        ([{"id": "root", "component": "Hologram"}], "Hologram"),
        ([{"id": "root", "component": "Card", "child": "lost"}], "lost"),
        ([{"id": "root", "component": "Card", "child": "root"}], "root"),
    ],
)
def test_the_model_is_informed_of_an_invalid_surface_and_can_correct_it(components, expected_text):
    chat = create_conversation(
        call("render_ui", components=components),
        call("render_ui", components=[HELLO]),
        "ok",
        tools=[render_ui],
    )
    bad, good = chat.ask("Go").tool_calls
    assert (bad.status, expected_text in bad.output, good.status, len(get_cards(chat))) == (
        "error",
        True,
        "done",
        1,
    )
    assert "DataTable" in chat.model.requests[0].tools[0].description


def test_show_updates_a_card_in_place_and_reports_an_invalid_one():
    chat = create_conversation("Still here")
    create, _ = ui.messages_for("s", [HELLO])
    update = lambda part: [{"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [part]}}]  # noqa: E731
    chat.show([create, *update({**HELLO, "id": "early"})])
    chat.show(update({"id": "root", "component": "Card", "child": "early"}))
    assert (len(get_cards(chat)), serialize_events(chat)[-2]["type"]) == (1, "ACTIVITY_DELTA")
    with pytest.raises(ValidationError, match="lost"):
        chat.show(update({"id": "root", "component": "Card", "child": "lost"}))
    chat.show(update({"id": "root", "component": "Card", "child": "late"}), partial=True)
    assert "lost" in get_cards(chat)[1]["metadata"]["atlas"]["error"]
    assert chat.ask("Hi").text == "Still here"
    assert_valid_log(chat)


@pytest.mark.parametrize(("reusable", "expected_count"), [(False, 1), (True, 2)])
def test_a_click_calls_its_handler_once_unless_the_card_is_reusable(reusable, expected_count):
    chat, clicks = create_conversation(), []
    chat.show(ui.Surface(ui.Button("Save", on_click=clicks.append), reusable=reusable))
    click_button(chat, data={"name": "Rome"})
    click_button(chat, data={"name": "Rome"})
    wait_until(lambda: chat.session.callbacks.is_drained)
    assert ([action.data for action in clicks], chat.turns) == ([{"name": "Rome"}] * expected_count, [])


def test_a_handler_that_raises_is_shown_and_harms_nothing():
    chat = create_conversation("Fine")
    chat.show(ui.Button("Save", on_click=lambda: 1 / 0))
    click_button(chat)
    wait_until(lambda: "ZeroDivisionError" in str(serialize_events(chat)))
    assert chat.ask("Hi").text == "Fine"


def test_a_generated_button_goes_to_the_agent_and_cannot_settle_an_approval():
    book, runs = create_counting_tool()
    chat = create_conversation(call("book", city="Rome"), "ok", "Thanks", tools=[book])
    chat.show(ui.Button("Approve", action="approve"))
    interrupt = chat.start("Go").next_interrupt(TIMEOUT_SECONDS)
    click_button(chat, context={"toolCallId": interrupt.id}, data={"nights": 2})
    assert (chat.pending, runs) == ([interrupt], [])
    interrupt.reject()
    assert chat.turns[1].wait(TIMEOUT_SECONDS).text == "Thanks"
    assert f'"context": {{"toolCallId": "{interrupt.id}"}}, "data": {{"nights": 2}}' in chat.turns[1].prompt


def test_an_obscured_value_reaches_a_handler_but_not_the_log_or_the_agent():
    received = queue.Queue()
    field = ui.TextField("Key", value=ui.bind("/key"), variant="obscured")
    form = ui.Column(field, ui.Button("Go", action="go", context={"key": ui.bind("/key")}, id="go"))
    prompts = []
    with Conversation(Agent("a"), model=ScriptedModel([])) as chat:
        for handlers in ({"go": received.put}, {}):
            chat.show(ui.Surface(form, handlers=handlers))
            card = [event for event in chat.events if event.type == "ACTIVITY_SNAPSHOT"][-1]
            surface_id = card.content["a2ui_operations"][0]["createSurface"]["surfaceId"]
            action = {"name": "go", "surfaceId": surface_id, "sourceComponentId": "go", "data": {}}
            action["context"] = {"key": "hunter22"}
            prompts.append(chat.session.surfaces.handle_action(card.message_id, action))
        assert received.get(timeout=30).context == {"key": "hunter22"}
        assert "[obscured]" in prompts[1]
        assert "hunter22" not in f"{prompts} {[event.model_dump() for event in chat.events]}"


def test_a_tool_that_returns_an_update_changes_the_earlier_card():
    create = {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": CATALOG_ID}}
    update = {"version": "v0.9", "updateDataModel": {"surfaceId": "s", "path": "/n", "value": 2}}

    def advance() -> list[dict]:
        return [update]

    chat = create_conversation(call("advance"), "Done", tools=[advance])
    chat.show([create])
    assert chat.ask("Go").tool_calls[0].output == "The card is now up to date."
    [card] = chat.session.log.reducer.surfaces.values()
    assert card.operations == [create, update]
