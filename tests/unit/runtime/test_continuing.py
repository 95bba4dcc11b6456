import threading
import time

import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    create_counting_tool,
    wait_until,
)

from atlas_widgets import Agent, Choice, Conversation, Option, Replay, tool, ui
from atlas_widgets.errors import AtlasError, ValidationError
from atlas_widgets.events.argument_fields import build_form_fields
from atlas_widgets.models.base import CallArgs, CallStart
from atlas_widgets.replay.normalise import normalise
from atlas_widgets.runtime.tool_calls import gate
from atlas_widgets.testing import ScriptedModel, Usage, call

ROME = call("book", city="Rome", nights=3)


def get_sent_texts(chat):
    return [message.text for message in chat.model.requests[-1].messages]


def count(ctx):
    ctx.state["n"] = ctx.state.get("n", 0) + 1
    return {"n": ctx.state["n"]}


def create_three_turn_chat():
    chat = create_conversation(
        *[part for n in "123" for part in (call("count"), [f"A{n}", Usage(5, 0, 1, 0)])], tools=[count]
    )
    for n in "123":
        chat.ask(f"Q{n}")
    return chat


def test_a_saved_conversation_continues_with_its_turns_state_and_signatures(tmp_path):
    first = create_conversation([CallStart("count", "c1", "signed"), CallArgs(0, "{}")], "One", tools=[count])
    first.ask("Count")
    first.record().save(tmp_path / "chat.jsonl")
    chat = create_conversation(call("count"), "Two", tools=[count])
    chat.load(Replay.load(tmp_path / "chat.jsonl"))
    [old] = chat.turns
    assert (old.prompt, old.text, old.tool_calls[0].result) == ("Count", "One", {"n": 1})
    assert chat.ask("Again").tool_calls[0].result == {"n": 2}
    assert chat.model.requests[0].messages[1].calls[0].signature == "signed"
    assert_valid_log(chat)


def test_load_replaces_what_was_there():
    chat = create_conversation("Old", "New")
    chat.ask("Forget me")
    chat.state["old"] = True
    chat.load(create_three_turn_chat().record(0))
    chat.ask("Next")
    assert (get_sent_texts(chat), chat.state, len(chat.turns)) == (["Q1", "", "A1", "Next"], {"n": 1}, 2)
    assert "Forget me" not in str(chat.record().wire)


@pytest.mark.parametrize("selection", [1, -2, slice(1, 2), [1]])
def test_chosen_turns_are_recorded_with_the_state_that_they_began_in(selection):
    replay = create_three_turn_chat().record(selection)
    chat = create_conversation()
    chat.load(replay)
    assert ([turn.prompt for turn in chat.turns], chat.state) == (["Q2"], {"n": 2})
    assert_valid_log(chat)


def test_a_turn_of_another_conversation_is_rejected():
    for invalid_turn in (3, "Q1", create_three_turn_chat().turns[0]):
        with pytest.raises(ValidationError, match="not one of"):
            create_three_turn_chat().record([invalid_turn])


def test_a_fork_ends_before_the_turn_and_the_original_is_unchanged():
    chat = create_three_turn_chat()
    branch = chat.fork(chat.turns[1])
    branch.model = ScriptedModel(["Other"])
    branch.ask("Q2, edited")
    assert (get_sent_texts(branch), branch.state) == (["Q1", "", "A1", "Q2, edited"], {"n": 1})
    assert ([turn.text for turn in chat.turns], chat.state) == (["A1", "A2", "A3"], {"n": 3})


def test_a_loaded_interrupt_can_be_answered_even_if_the_tool_no_longer_asks():
    first = create_conversation(ROME, tools=[create_counting_tool()[0]])
    first.start("Go").next_interrupt(TIMEOUT_SECONDS)
    book, runs = create_counting_tool(requires_approval=False)
    chat = create_conversation("Booked", tools=[book])
    chat.load(first.record())
    [interrupt] = chat.pending
    assert (interrupt.args, runs) == (ROME.args, [])
    assert interrupt.approve()
    assert (chat.turns[0].wait(TIMEOUT_SECONDS).text, runs) == ("Booked", [("Rome", 3)])
    assert_valid_log(chat)


def test_a_loaded_choice_is_offered_again_without_running_its_tool():
    runs = []
    pick = tool(lambda: runs.append(1) or Choice("Which?", [Option("a", "A")]), name="pick")
    first = create_conversation(call("pick"), tools=[pick])
    first.start("Go").next_interrupt(TIMEOUT_SECONDS)
    chat = create_conversation("ok", tools=[pick])
    chat.load(first.record())
    chat.pending[0].select("a")
    assert (chat.turns[0].wait(TIMEOUT_SECONDS).tool_calls[0].result["id"], runs) == ("a", [1])


def test_loading_any_prefix_of_a_recording_runs_no_tool_or_model():
    book, runs = create_counting_tool()
    ungated_tool = tool(lambda: runs.append("free"), name="free")
    first = create_conversation(
        ["Booking", ROME, call("free")],
        "Done",
        tools=[book, ungated_tool],
        on_interrupt=lambda p: p.approve(),
    )
    first.ask("Go")
    all_events, statuses = first.record().wire, set()
    runs.clear()
    for length in range(len(all_events) + 1):
        chat = create_conversation(tools=[book, ungated_tool])
        chat.load(Replay(normalise(all_events[:length])))
        assert (runs, chat.model.requests) == ([], [])
        statuses |= {tool_call.status for turn in chat.turns for tool_call in turn.tool_calls}
        chat.cancel()
        wait_until(lambda chat=chat: chat.status == "idle")
        assert_valid_log(chat, allow=["AGUI204"])
    assert statuses == {"cancelled", "waiting", "unknown", "done"}


def test_load_is_rejected_during_a_turn():
    release = threading.Event()
    chat = create_conversation(
        call("wait"), "ok", tools=[tool(lambda: release.wait(TIMEOUT_SECONDS), name="wait")]
    )
    turn = chat.start("Go")
    with pytest.raises(ValidationError, match="under way"):
        chat.load(create_three_turn_chat().record())
    release.set()
    assert chat.turns == [turn.wait(TIMEOUT_SECONDS)]


def test_loaded_cards_get_their_modules_from_this_kernel(tmp_path):
    class Gauge(ui.CustomComponent):
        module = "export default () => {}"

    first = create_conversation()
    first.show(Gauge())
    first.record().save(tmp_path / "cards.jsonl")
    chat = create_conversation()
    chat.load(Replay.load(tmp_path / "cards.jsonl"))
    assert chat.record().modules == {"Gauge": Gauge.module}


def test_a_demo_model_never_follows_a_fork_to_an_agent_of_your_own():
    chat = Conversation(Agent("example", demo_model=ScriptedModel(["Hello"])))
    branch = chat.fork(chat.ask("Hi"))
    assert branch.model is chat.model
    branch.agent = Agent("mine")
    assert branch.model is None


def test_a_loaded_interrupt_whose_tool_is_gone_asks_the_model_nothing():
    first = create_conversation(ROME, tools=[create_counting_tool()[0]])
    first.start("Go").next_interrupt(TIMEOUT_SECONDS)
    chat = create_conversation("Unasked")
    chat.load(first.record())
    assert (chat.turns[0].wait(TIMEOUT_SECONDS).finish_reason, chat.model.requests) == ("ERROR", [])


def test_a_recorded_error_is_not_loaded_as_a_user_defined_subclass():
    class Overdrawn(AtlasError):
        def __init__(self, account, amount):
            super().__init__(f"{account} is short of {amount}")

    first, chat = create_conversation(Overdrawn("Al", 5)), create_conversation()
    first.start("Pay").wait(TIMEOUT_SECONDS)
    chat.load(first.record())
    error = chat.turns[0].error
    assert (type(error), str(error)) == (AtlasError, "Al is short of 5")


def test_a_recorded_divergence_error_keeps_its_message():
    first, chat = (
        Conversation(Agent("helper"), model=create_three_turn_chat().record().as_model()),
        create_conversation(),
    )
    divergence_error = first.start("Something else").wait(TIMEOUT_SECONDS).error
    chat.load(first.record())
    assert (chat.turns[0].error.kind, str(chat.turns[0].error)) == ("departure", str(divergence_error))


def test_a_recorded_result_too_deep_to_parse_is_loaded_as_text():
    deep, chat = "[" * 100_000, create_conversation()
    events = [
        item | {"content": deep} if item["type"] == "TOOL_CALL_RESULT" else item
        for item in create_three_turn_chat().record(0).wire
    ]
    chat.load(Replay(normalise(events)))
    assert chat.turns[0].tool_calls[0].result == deep


def test_load_returns_only_once_every_interrupt_is_open(monkeypatch):
    book, _ = create_counting_tool()
    first, chat = (
        create_conversation([ROME, call("book", city="Oslo")], tools=[book]),
        create_conversation(tools=[book]),
    )
    first.start("Book")
    wait_until(lambda: len(first.pending) == 2)

    def get_fields_slowly(*arguments):
        time.sleep(0.1)  # makes `load` poll after a call is validated but before its interrupt opens
        return build_form_fields(*arguments)

    monkeypatch.setattr(gate, "build_form_fields", get_fields_slowly)
    chat.load(first.record())
    assert len(chat.pending) == 2
    first.close()
    chat.close()
