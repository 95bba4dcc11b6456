import itertools
import threading

import pytest
from support.agents import TIMEOUT_SECONDS, assert_valid_log, create_conversation, create_counting_tool

from atlas_widgets import Agent, ApprovalRequired, AtlasError, Conversation, ToolError, Usage, ui
from atlas_widgets.errors import ProviderError, RateLimitError
from atlas_widgets.events.wire import create_event
from atlas_widgets.models.base import CallArgs, CallStart, Finish, Text, Thought
from atlas_widgets.replay.normalise import normalise
from atlas_widgets.replay.replay import Replay
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.travel import trip_planner


def accept_interrupt(interrupt):
    return interrupt.select(interrupt.options[0].id) if interrupt.options else interrupt.approve()


def create_replay_model(conversation, **options):
    return Replay(normalise(conversation.session.log.get_events())).as_model(**options)


def create_rerun(original, *, agent=None, on_interrupt=accept_interrupt, **options):
    return Conversation(
        agent or original.agent, model=create_replay_model(original, **options), on_interrupt=on_interrupt
    )


def get_divergence_message(conversation, prompt):
    with pytest.raises(AtlasError, match="departs from the recording") as caught:
        conversation.ask(prompt)
    assert not caught.value.retryable
    return str(caught.value)


@pytest.fixture
def booking():
    book, runs = create_counting_tool()
    conversation = create_conversation(
        call("book", city="Rome"), "Booked.", tools=[book], on_interrupt=accept_interrupt
    )
    conversation.ask("Book Rome")
    return conversation, runs


def test_tools_run_and_approvals_are_asked_again(booking):
    original, runs = booking
    model = create_replay_model(original)
    assert "Recorded" in model.label
    for count in (1, 2):
        with pytest.raises(ApprovalRequired) as paused:
            Conversation(original.agent, model=model).ask("Book Rome")
        assert len(runs) == count
        paused.value.interrupt.approve()
        turn = paused.value.turn.wait(TIMEOUT_SECONDS)
        assert (turn.text, turn.cost, len(runs)) == ("Booked.", 0, count + 1)


def test_the_demo_trip_reruns_from_a_file(tmp_path):
    prompts = ["Plan 3 days in Lisbon from London", "Plan 2 days in Rome from Paris"]
    original = Conversation(trip_planner(delay=0), on_interrupt=accept_interrupt)
    recorded = [original.ask(prompt) for prompt in prompts]
    Replay(original.session.log.get_events()).save(path := tmp_path / "trip.jsonl")
    replayed = Conversation(
        trip_planner(delay=0), model=Replay.load(path).as_model(), on_interrupt=accept_interrupt
    )
    turns = [replayed.ask(prompt) for prompt in prompts]
    assert [(turn.text, turn.cost) for turn in turns] == [(turn.text, 0) for turn in recorded]
    assert replayed.state == original.state
    assert replayed.state["itinerary"]["stops"]
    assert_valid_log(replayed)


def test_thinking_signatures_and_endings_are_kept_and_failed_tries_are_not():
    def look() -> str:
        return "seen"

    first = [
        Thought("Hm. "),
        Thought("So.", "s1"),
        Text("", "s2"),
        CallStart("look", "x", "s3"),
        CallArgs(0, "{}"),
    ]
    last = ["Cut sh", Usage(5, 0, 7), Finish("MAX_TOKENS")]
    original = create_conversation(
        RateLimitError("Busy", retryable=True), first, last, tools=[look], retry_delay=0
    )
    original.ask("Go")
    replayed = create_rerun(original)
    turn = replayed.ask("Go")
    assert (turn.finish_reason, turn.usage, len(turn.record.replies)) == ("MAX_TOKENS", Usage(5, 0, 7), 2)
    recorded_parts, replayed_parts = (
        [
            vars(part) | {"origin": None, "result_origin": None}
            for part in item.session.log.reducer.history[1].parts
        ]
        for item in (original, replayed)
    )
    assert replayed_parts == recorded_parts


def test_a_reply_that_was_continued():
    original = create_conversation(["Once upon", Finish("MAX_TOKENS")], "a time.")
    for conversation in (original, None):
        conversation = conversation or create_rerun(original)
        conversation.ask("Tell")
        assert conversation.retry().wait(TIMEOUT_SECONDS).text == "a time."


def test_divergence_errors_show_the_difference(booking):
    original, runs = booking
    assert "recorded: 'Book Rome'\n  now:      'Book Oslo'" in get_divergence_message(
        create_rerun(original), "Book Oslo"
    )
    other = Agent("other", tools=original.agent.tools)
    assert "was 'helper', and now it is 'other'" in get_divergence_message(
        create_rerun(original, agent=other), "Book Rome"
    )
    assert "'book', which helper lacks" in get_divergence_message(
        create_rerun(original, agent=Agent("helper")), "Book Rome"
    )
    assert len(runs) == 1
    for handler, expected_text in [
        (lambda p: p.reject(), "rejected"),
        (lambda p: p.approve({"nights": 4}), '"nights": 4'),
    ]:
        message = get_divergence_message(
            create_rerun(original, on_interrupt=handler, check_outputs=False), "Book Rome"
        )
        assert "decision on book differs" in message
        assert expected_text in message
    ungated = Agent("helper", tools=[create_counting_tool(requires_approval=False)[0]])
    assert "none was asked for" in get_divergence_message(create_rerun(original, agent=ungated), "Book Rome")
    finished = create_rerun(original)
    finished.ask("Book Rome")
    assert "has ended, and now there is the prompt 'More'" in get_divergence_message(finished, "More")
    assert "has ended" in get_divergence_message(Conversation(other, model=Replay([]).as_model()), "Hi")


def test_output_that_varies():
    ticks = itertools.count()

    def clock() -> str:
        if (tick := next(ticks)) == 3:
            raise ToolError("Stopped clock")
        return f"{'long ' * 500}tick {tick}{' long' * 500}"

    original = create_conversation(call("clock"), "Late.", tools=[clock])
    original.ask("Time?")
    message = get_divergence_message(create_rerun(original), "Time?")
    assert all(part in message for part in ("tick 0", "tick 1", "check_outputs=False"))
    assert len(message) < 600
    assert create_rerun(original, check_outputs=False).ask("Time?").text == "Late."
    assert "error: Error: Stopped clock" in get_divergence_message(
        create_rerun(original, check_outputs=False), "Time?"
    )


def test_generated_ids_are_not_a_divergence():
    def card():
        return ui.Text("Hello")

    original = create_conversation([call("card"), call("never_existed")], "Shown.", tools=[card])
    recorded = original.ask("Show")
    turn = create_rerun(original).ask("Show")
    assert turn.text == "Shown."
    assert turn.tool_calls[0].output != recorded.tool_calls[0].output


def test_turns_that_failed_or_were_empty_do_not_shift_the_rest():
    original = create_conversation(ProviderError("Down"), [], "Third.")
    for prompt in ("One", "Two", "Three"):
        original.start(prompt).wait(TIMEOUT_SECONDS)
    replayed = create_rerun(original)
    assert "no answer here" in get_divergence_message(replayed, "One")
    assert [replayed.ask(prompt).text for prompt in ("Two", "Three")] == ["", "Third."]


def test_a_call_that_was_stopped_as_it_streamed_is_not_run():
    book, runs = create_counting_tool(requires_approval=False)
    called = threading.Event()
    model = ScriptedModel([[call("book", city="Rome"), "word " * 5000]], delay=0.01)
    original = Conversation(Agent("helper", tools=[book]), model=model)
    original.session.log.listeners.append(lambda new: new["type"] == "TOOL_CALL_ARGS" and called.set())
    turn = original.start("Book")
    assert called.wait(TIMEOUT_SECONDS)
    original.cancel()
    turn.wait(TIMEOUT_SECONDS)
    assert "was stopped" in get_divergence_message(create_rerun(original), "Book")
    assert runs == []


def test_a_foreign_log_can_be_the_model():
    def count() -> dict:
        return {"total": 2}

    messages = [
        {"id": "1", "role": "user", "content": "Count"},
        {
            "id": "2",
            "role": "assistant",
            "toolCalls": [{"id": "c", "function": {"name": "count", "arguments": ""}}],
        },
        {"id": "3", "role": "tool", "toolCallId": "c", "content": '{"total":2}'},
        {"id": "4", "role": "assistant", "content": "Two."},
    ]
    model = Replay(normalise([create_event("MESSAGES_SNAPSHOT", messages=messages)])).as_model()
    assert Conversation(Agent("mine", tools=[count]), model=model).ask("Count").text == "Two."
