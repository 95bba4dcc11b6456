import asyncio
import json
import sys
import threading

import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    serialize_events,
    wait_until,
)

from atlas_widgets import tool
from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import call


def get_updates(chat, tool_call):
    tool_updates = [event["value"] for event in serialize_events(chat) if event.get("name") == "TOOL_UPDATE"]
    return [update for update in tool_updates if update["toolCallId"] == tool_call.id]


def get_printed_text(chat, tool_call):
    return "".join(update.get("printed", "") for update in get_updates(chat, tool_call))


def test_prints_go_to_their_own_cards_and_other_threads_are_untouched(capsys):
    barrier = threading.Barrier(3, timeout=TIMEOUT_SECONDS)

    def speak(word: str):
        print(word)
        barrier.wait()
        print(word.upper(), file=sys.stderr)

    async def whisper():
        await asyncio.sleep(0)
        print("c")

    def print_from_other_thread():
        barrier.wait()
        print("outside")

    (other := threading.Thread(target=print_from_other_thread)).start()
    tools = [speak, tool(speak, name="on_main", main_thread=True), whisper]
    chat = create_conversation(
        [call("speak", word="a"), call("on_main", word="b"), call("whisper")], "ok", tools=tools
    )
    calls = chat.ask("go").tool_calls
    other.join()
    assert [get_printed_text(chat, tool_call) for tool_call in calls] == ["a\nA\n", "b\nB\n", "c\n"]
    assert [tool_call.output for tool_call in calls] == ["null"] * 3
    assert tuple(capsys.readouterr()) == ("outside\n", "")
    assert_valid_log(chat)


def test_updates_from_a_tight_loop_are_throttled():
    def count(ctx):
        for step in range(100_001):
            ctx.progress(step / 50_000, f"step {step}")
            print(step)

    chat = create_conversation(call("count"), "ok", tools=[count])
    (tool_call,) = chat.ask("go").tool_calls
    tool_updates, text = get_updates(chat, tool_call), get_printed_text(chat, tool_call)
    assert len(tool_updates) < 300
    assert [(u["fraction"], u["message"]) for u in tool_updates if "fraction" in u][-1] == (1, "step 100000")
    assert len(text) < 21_000 and text.startswith("0\n1\n") and text.endswith("100000\n") and "[cut:" in text


def test_a_timeout_is_an_error_that_the_model_recovers_from():
    async def hang():
        await asyncio.Event().wait()

    chat = create_conversation(call("hang"), "Sorry", tools=[tool(hang, timeout=0.05)])
    turn = chat.ask("go")
    assert (turn.text, turn.tool_calls[0].status) == ("Sorry", "error")
    assert "Timed out after 0.05 s" in turn.tool_calls[0].output
    assert_valid_log(chat)


def test_a_thread_that_exceeds_its_timeout_has_a_late_result():
    release = threading.Event()

    def stubborn(ctx):
        release.wait(TIMEOUT_SECONDS)
        print("at last")
        return ctx.stopped.is_set()

    chat = create_conversation(call("stubborn"), "Waiting", tools=[tool(stubborn, timeout=0.05)])
    (tool_call,) = chat.ask("go").tool_calls
    assert tool_call.status == "still_running" and "Timed out" in tool_call.output
    release.set()
    wait_until(lambda: tool_call.status == "done")
    assert tool_call.result is True and get_printed_text(chat, tool_call) == "at last\n"
    assert "ran past its limit" in json.dumps(serialize_events(chat))
    assert_valid_log(chat)


def test_waiting_for_approval_or_the_kernel_does_not_count():
    quick = tool(lambda: "ran", name="quick", timeout=0.5, requires_approval=True, main_thread=True)
    chat = create_conversation(call("quick"), "ok", tools=[quick])
    turn = chat.start("go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    threading.Event().wait(0.6)
    interrupt.approve()
    wait_until(lambda: turn.tool_calls[0].status == "queued")
    threading.Event().wait(0.6)
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].output == "ran"


@pytest.mark.parametrize("limit", [0, -1, "5", True, float("nan")])
def test_a_limit_must_be_a_positive_number(limit):
    with pytest.raises(ValidationError, match="timeout takes"):
        tool(lambda: 1, name="one", timeout=limit)
