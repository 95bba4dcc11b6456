import asyncio
import subprocess
import sys
import threading

import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    create_counting_tool,
    serialize_events,
    wait_until,
)

from atlas_widgets import Agent, AtlasError, Conversation, tool
from atlas_widgets.errors import AuthError, NetworkError, ProviderError, ValidationError
from atlas_widgets.models.base import CallArgs, CallStart, Finish, TextWasThought
from atlas_widgets.redaction import register_secret
from atlas_widgets.testing import ScriptedModel, Thought, Usage, call


def add(a: int, b: int) -> int:
    return a + b


def test_a_turn_runs_rounds_until_the_model_stops_calling():
    chat = create_conversation(
        [Thought("Two numbers."), "Adding.", call("add", a=1, b=2), Usage(10, 4, 5, 2)],
        ["It is 3.", Usage(20, 0, 3, 0)],
        tools=[add],
    )
    turn = chat.ask("1 + 2?")
    assert (turn.text, turn.thoughts, turn.finish_reason) == ("Adding.\n\nIt is 3.", "Two numbers.", "STOP")
    [tool_call] = turn.tool_calls
    assert (tool_call.name, tool_call.args, tool_call.result, tool_call.output) == (
        "add",
        {"a": 1, "b": 2},
        3,
        "3",
    )
    assert (turn.usage, turn.cost) == (Usage(30, 4, 8, 2), None)
    assert chat.model.requests[1].messages[1].calls == [tool_call]
    assert_valid_log(chat)


def test_usage_is_unknown_if_any_round_did_not_report_it():
    assert (
        create_conversation([call("add", a=1, b=2), Usage(1, 0, 1, 0)], "3", tools=[add]).ask("Go").usage
        is None
    )


def test_deltas_merge_and_a_turn_has_only_its_own_events():
    chat = create_conversation("one", "word " * 5000)
    chat.ask("First")
    events = serialize_events(chat.ask("Second"))
    assert [e["delta"] for e in events if e["type"] == "TEXT_MESSAGE_CONTENT"] == ["Second", "word " * 5000]
    assert (events[0]["type"], events[-1]["result"]) == ("RUN_STARTED", {"finishReason": "STOP"})


def test_max_rounds_ends_the_turn_and_retry_continues():
    agent = Agent("looper", tools=[add], max_rounds=2)
    chat = create_conversation(call("add", a=1, b=1), call("add", a=2, b=2), "Done", agent=agent)
    turn = chat.ask("Go")
    assert (turn.finish_reason, [tool_call.result for tool_call in turn.tool_calls]) == (
        "MAX_AGENT_ROUNDS",
        [2, 4],
    )
    assert chat.retry().wait(TIMEOUT_SECONDS).text == "Done"
    assert_valid_log(chat)


def test_a_resolved_interrupt_resets_the_round_count_up_to_the_hard_limit():
    book, runs = create_counting_tool()
    agent = Agent("eager", tools=[book], max_rounds=1)
    chat = create_conversation(
        *[call("book", city="Rome")] * 120, agent=agent, on_interrupt=lambda interrupt: interrupt.approve()
    )
    assert (chat.ask("Go").finish_reason, len(runs)) == ("MAX_AGENT_ROUNDS", 100)


def test_a_call_truncated_by_the_output_limit_does_not_run():
    book, runs = create_counting_tool(requires_approval=False)
    chat = create_conversation([call("book", city="Rome"), Finish("MAX_TOKENS")], tools=[book])
    assert (chat.ask("Go").finish_reason, runs) == ("MAX_TOKENS", [])
    assert_valid_log(chat)


def test_calls_that_share_an_id_get_distinct_ids():
    chunks = [
        CallStart("add", "0"),
        CallStart("add", "0"),
        CallArgs(1, '{"a":2,"b":2}'),
        CallArgs(0, '{"a":1,"b":1}'),
    ]
    calls = create_conversation(chunks, "ok", tools=[add]).ask("Go").tool_calls
    assert ([tool_call.result for tool_call in calls], len({tool_call.id for tool_call in calls})) == (
        [2, 4],
        2,
    )


def test_text_can_turn_out_to_have_been_thinking():
    turn = create_conversation(["Hmm", TextWasThought(), "Hello"]).ask("Hi")
    assert (turn.text, turn.thoughts) == ("Hello", "Hmm")


def test_a_round_is_retried_only_while_it_has_produced_nothing():
    transient_error = NetworkError("cut", retryable=True)
    assert (
        create_conversation(transient_error, transient_error, "Fine", retry_delay=0).ask("Hi").text == "Fine"
    )
    chat = create_conversation(["Half an ans", transient_error], "Whole answer", retry_delay=0)
    with pytest.raises(NetworkError):
        chat.ask("Hi")
    assert chat.retry().wait(TIMEOUT_SECONDS).text == "Whole answer"
    assert [message.text for message in chat.model.requests[1].messages] == ["Hi"]
    assert_valid_log(chat)


@pytest.mark.parametrize(("chunks", "setting"), [([], "first_chunk_timeout"), (["Hi"], "chunk_timeout")])
def test_a_stalled_stream_times_out(chunks, setting):
    async def stream_reply(messages):
        for chunk in chunks:
            yield chunk
        await asyncio.Event().wait()

    turn = (
        Conversation(Agent("a"), model=stream_reply, retries=0, **{setting: 0.05})
        .start("Hi")
        .wait(TIMEOUT_SECONDS)
    )
    assert (turn.finish_reason, turn.error.kind, turn.text) == ("ERROR", "timeout", "".join(chunks))
    assert f"raise {setting}" in str(turn.error)


def test_a_function_model_gets_loaded_history_as_dicts():
    received_messages = []

    async def stream_reply(messages):
        received_messages.extend(messages)
        yield "Ada"

    chat = Conversation(Agent("a", "Be brief."), model=stream_reply)
    history = [{"role": "user", "content": "I am Ada"}, {"role": "assistant", "content": "Hello"}]
    chat.load(history)
    assert chat.ask("Who am I?").text == "Ada"
    assert received_messages == [
        {"role": "system", "content": "Be brief."},
        *history,
        {"role": "user", "content": "Who am I?"},
    ]
    with pytest.raises(ValidationError, match=r"messages\[1\] has the role 'robot'"):
        chat.load([history[0], {"role": "robot", "content": "x"}])
    assert_valid_log(chat)


def test_turns_queue_in_the_order_started():
    release = threading.Event()
    chat = create_conversation(
        call("wait"), "one", "two", "three", tools=[tool(lambda: release.wait(TIMEOUT_SECONDS), name="wait")]
    )
    turns = [chat.start(prompt) for prompt in "abc"]
    with pytest.raises(TimeoutError):
        turns[1].wait(0.05)
    release.set()
    assert [turn.wait(TIMEOUT_SECONDS).text for turn in turns] == ["one", "two", "three"]
    assert chat.turns == turns


def test_a_turn_can_be_awaited_on_any_loop():
    async def main():
        return await create_conversation("Hello").start("Hi")

    assert asyncio.run(main()).text == "Hello"


def test_assigning_the_agent_and_model_keeps_the_history():
    chat = create_conversation("Hello")
    chat.ask("Hi")
    chat.agent = Agent("helper", tools=[add])
    chat.model = ScriptedModel([call("add", a=1, b=1), "2"])
    assert chat.ask("Add").tool_calls[0].result == 2
    assert [message.text for message in chat.model.requests[0].messages] == ["Hi", "Hello", "Add"]


def test_an_agent_of_your_own_never_falls_back_to_a_demo():
    with pytest.raises(AuthError, match="GEMINI_API_KEY"):
        Conversation(Agent("mine")).ask("Hi")


def test_a_key_in_an_error_is_redacted():
    register_secret("sk-not-a-real-key")
    chat = create_conversation(RuntimeError("bad key sk-not-a-real-key"))
    with pytest.raises(ProviderError, match=r"bad key \[redacted\]"):
        chat.ask("Hi")
    assert "sk-not" not in str(serialize_events(chat))


@pytest.mark.parametrize("prompt", ["", "  \n", None, 17])
def test_an_empty_prompt_is_rejected(prompt):
    with pytest.raises(ValidationError, match="not empty"):
        create_conversation().start(prompt)


def test_a_tool_that_asks_its_own_conversation_gets_an_error_not_a_deadlock():
    chat = create_conversation(call("recurse"), "ok", tools=[tool(lambda: chat.ask("Again"), name="recurse")])
    assert "its own conversation" in chat.ask("Go").tool_calls[0].output
    wait_until(lambda: chat.status == "idle")


def test_a_closed_conversation_takes_no_turn():
    with create_conversation("Hello") as chat:
        chat.ask("Hi")
    with pytest.raises(AtlasError, match="closed"):
        chat.ask("Hi")


def test_a_chat_loads_nothing_heavy_until_it_is_needed():
    heavy = ["google.genai", "openai", "ipyleaflet", "a2ui", "pydantic", "genai_prices"]
    script = f"""if True:
        import sys
        from atlas_widgets import Agent, AtlasChat
        AtlasChat(Agent("a"), model="gemini")
        print([name for name in {heavy} if name in sys.modules])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
