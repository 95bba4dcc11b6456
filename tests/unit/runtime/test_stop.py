import asyncio
import random
import sys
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

from atlas_widgets import Agent, Conversation, ToolContext, tool
from atlas_widgets.errors import NetworkError
from atlas_widgets.models import Model
from atlas_widgets.models.base import CallArgs, CallStart
from atlas_widgets.testing import ScriptedModel, Thought, Usage, call


def cancel_and_assert_usable(chat, turn, **validation_options):
    chat.cancel()
    assert (turn.wait(TIMEOUT_SECONDS).finish_reason, turn.error, chat.pending) == ("CANCELLED", None, [])
    chat.model = ScriptedModel(["Hello again"])
    assert chat.ask("hi").text == "Hello again"
    assert_valid_log(chat, **validation_options)


def start_tool(function):
    chat = create_conversation(call(function.__name__), tools=[function])
    turn = chat.start("Go")
    wait_until(lambda: [tool_call.status for tool_call in turn.tool_calls] == ["running"])
    return chat, turn


def test_stop_during_arguments_closes_the_stream():
    closed = threading.Event()

    class HangingModel(Model):
        provider = name = "stuck"

        async def stream(self, request):
            try:
                yield CallStart("book")
                yield CallArgs(0, '{"city": "Ro')
                await asyncio.Event().wait()
            finally:
                closed.set()

    book, runs = create_counting_tool(requires_approval=False)
    chat = Conversation(Agent("a", tools=[book]), model=HangingModel())
    turn = chat.start("Go")
    wait_until(lambda: turn.tool_calls)
    cancel_and_assert_usable(chat, turn, allow=["AGUI204"])  # truncated arguments are not valid JSON
    assert (closed.is_set(), runs) == (True, [])


def test_stop_reaches_a_model_that_never_awaits():
    async def stream_forever(messages):
        while True:
            yield "more "

    chat = Conversation(Agent("a"), model=stream_forever)
    turn = chat.start("Go")
    wait_until(lambda: turn.text)
    cancel_and_assert_usable(chat, turn)


def test_stop_cancels_an_open_interrupt_and_the_queued_turns():
    book, runs = create_counting_tool()
    chat = create_conversation(call("book", city="Rome"), tools=[book])
    turn, queued = chat.start("Go"), chat.start("Later")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    chat.cancel()
    assert (interrupt.approve(), interrupt.future.result(0).action) == (False, "cancelled")
    cancel_and_assert_usable(chat, turn)
    assert (runs, queued.finish_reason, queued.events) == ([], "CANCELLED", [])


def test_stop_cancels_an_async_tool():
    async def nap():
        await asyncio.sleep(60)

    chat, turn = start_tool(nap)
    cancel_and_assert_usable(chat, turn)
    assert turn.tool_calls[0].status == "cancelled"


def test_stop_signals_a_sync_tool_through_its_context():
    def watch(ctx: ToolContext):
        return ctx.stopped.wait(TIMEOUT_SECONDS)

    chat, turn = start_tool(watch)
    cancel_and_assert_usable(chat, turn)
    wait_until(lambda: turn.tool_calls[0].result is True)


def test_a_tool_that_ignores_stop_is_still_running_and_its_result_is_logged_late():
    release = threading.Event()

    def charge():
        release.wait(TIMEOUT_SECONDS)
        return "Charged 12 EUR"

    chat, turn = start_tool(charge)
    cancel_and_assert_usable(chat, turn)
    [tool_call] = turn.tool_calls
    assert (tool_call.status, "still running" in tool_call.output) == ("still_running", True)
    release.set()
    wait_until(lambda: tool_call.status == "done")
    chat.model = ScriptedModel(["Noted"])
    chat.ask("And now?")
    assert "Charged 12 EUR" in chat.model.requests[0].messages[-2].text
    assert_valid_log(chat)


def test_a_stopped_main_thread_tool_that_never_started_never_does():
    runs = []
    chat = create_conversation(
        call("note"), tools=[tool(lambda: runs.append(1), name="note", main_thread=True)]
    )
    turn = chat.start("Go")
    wait_until(lambda: [tool_call.status for tool_call in turn.tool_calls] == ["queued"])
    cancel_and_assert_usable(chat, turn)
    assert (runs, turn.tool_calls[0].output) == ([], "Not run: the user pressed Stop.")


@pytest.mark.parametrize("seed", range(40))
def test_stop_at_any_moment_leaves_a_valid_log(seed):
    rng = random.Random(seed)
    book, runs = create_counting_tool()
    approved = []
    script = [[Thought("a b"), "c d", call("book", city="Rome"), call("nap"), call("book", city="Oslo")]] * 4
    chat = create_conversation(*script, "ok", tools=[book, tool(lambda: time.sleep(0.001), name="nap")])
    turn = chat.start("Go")
    for _ in range(rng.randrange(25)):
        time.sleep(rng.random() / 1000)
        approved += [
            interrupt
            for interrupt in chat.pending
            if (interrupt.approve() if rng.random() < 0.8 else not interrupt.reject())
        ]
    for _ in range(2):
        chat.cancel()

    turn.wait(TIMEOUT_SECONDS)
    assert turn.finish_reason in ("CANCELLED", "STOP")
    assert len(runs) <= len(approved)
    assert len(runs) == sum(
        tool_call.name == "book" and tool_call.status == "done" for tool_call in turn.tool_calls
    )
    assert_valid_log(chat)


def test_stop_while_a_failed_round_is_priced_sends_no_further_request():
    pricing, release = threading.Event(), threading.Event()

    class SlowPricingModel(ScriptedModel):
        def price(self, usage):
            pricing.set()
            release.wait(TIMEOUT_SECONDS)

    model = SlowPricingModel([[Usage(1, 0, 0, 0), NetworkError("cut", retryable=True)], "Too late"])
    turn = Conversation(Agent("a"), model=model, retry_delay=0).start("Go")
    pricing.wait(TIMEOUT_SECONDS)
    turn.cancel()
    time.sleep(0.05)
    release.set()
    assert (turn.wait(TIMEOUT_SECONDS).finish_reason, len(model.requests)) == ("CANCELLED", 1)


def test_stop_reaches_a_conversation_that_a_tool_is_waiting_for():
    async def nap():
        await asyncio.sleep(60)

    inner = create_conversation(call("nap"), tools=[nap])

    def delegate():
        return inner.ask("Go").text

    chat, turn = start_tool(delegate)
    cancel_and_assert_usable(chat, turn)
    wait_until(lambda: [inner_turn.finish_reason for inner_turn in inner.turns] == ["CANCELLED"])


def test_a_late_outcome_stays_out_of_a_history_that_has_replaced_its_own():
    release = threading.Event()

    def charge():
        release.wait(TIMEOUT_SECONDS)
        return "Charged"

    chat, turn = start_tool(charge)
    chat.cancel()
    chat.load(chat.before(turn))
    release.set()
    wait_until(lambda: "has ended" in str(chat.events))
    chat.model = ScriptedModel(["Hello"])
    chat.ask("Hi")
    assert [message.text for message in chat.model.requests[0].messages] == ["Hi"]


def test_exit_in_the_instructions_ends_only_that_turn():
    assert (
        create_conversation(agent=Agent("a", lambda: sys.exit(1)))
        .start("Go")
        .wait(TIMEOUT_SECONDS)
        .finish_reason
        == "ERROR"
    )
    assert create_conversation("Still here").ask("Hi").text == "Still here"
