"""Budgets are hard limits, and recorded usage is never lost."""

import contextlib

import pytest
from support import remote
from support.agents import assert_valid_log

from atlas_widgets import Agent, AtlasChat, Budget, Conversation, Usage
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.models import CallArgs, CallStart, Model, Text, Thought
from atlas_widgets.storage import usage_totals
from atlas_widgets.testing import ScriptedModel, call


class PricedModel(ScriptedModel):
    def price(self, usage):
        return (2.5 * usage.input_tokens + 10 * usage.output_tokens) / 1e6


class EndlessModel(Model):
    """A model that ignores `max_output_tokens`."""

    provider, name = "test", "endless"
    price = PricedModel.price

    def __init__(self, initial_chunks, chunk):
        self.initial_chunks, self.chunk, self.chunk_count, self.is_closed = initial_chunks, chunk, 0, False

    async def stream(self, request):
        try:
            for chunk in self.initial_chunks:
                yield chunk
            while self.chunk_count < 100_000:
                self.chunk_count += 1
                yield self.chunk
        finally:
            self.is_closed = True


@pytest.mark.parametrize("budget", ["tight", Budget(usd=0.02)])
@pytest.mark.parametrize(
    ("instructions", "prompt"),
    [("", "word " * 80_000), ("word " * 80_000, "Hi"), ("", "价格" * 8_000)],
    ids=len,
)
def test_a_round_whose_input_breaks_a_cap_does_not_start(budget, instructions, prompt):
    model = PricedModel([["Hello", Usage(100_000, 0, 36)]])
    turn = Conversation(Agent("a", instructions), model=model, budget=budget).ask(prompt)
    assert (turn.finish_reason.startswith("BUDGET_EXCEEDED"), model.requests) == (True, [])


def test_tool_results_count_towards_the_next_rounds_input():
    def read_file() -> str:
        return "word " * 3_900

    model = PricedModel([[*[call("read_file")] * 3, Usage(50, 0, 20)], "Done"])
    turn = Conversation(Agent("a", tools=[read_file]), model=model, budget="tight").ask("Go")
    assert (turn.finish_reason, len(model.requests)) == ("BUDGET_EXCEEDED:tokens", 1)


@pytest.mark.parametrize(("budget", "kind"), [(Budget(tokens=500), "tokens"), (Budget(usd=0.005), "cost")])
@pytest.mark.parametrize(
    ("initial_chunks", "chunk"),
    [([], Text("word ")), ([], Thought("word ")), ([CallStart("f")], CallArgs(0, "word "))],
)
def test_a_stream_that_runs_past_a_cap_is_closed_and_counted(budget, kind, initial_chunks, chunk):
    model = EndlessModel(initial_chunks, chunk)
    chat = Conversation(Agent("a"), model=model, budget=budget)
    turn = chat.ask("Go")
    assert (turn.finish_reason, model.is_closed) == (f"BUDGET_EXCEEDED:{kind}", True)
    assert 490 <= model.chunk_count <= 501
    assert turn.cost == pytest.approx(0.005, rel=0.01) == usage_totals.read_all_time_totals()["usd"]
    assert_valid_log(chat, allow=["AGUI204"])  # truncated arguments are not valid JSON


def test_a_reply_of_long_words_that_fits_is_not_truncated():
    model = PricedModel([["international organisations " * 325, Usage(10, 0, 650)]])
    assert Conversation(Agent("a"), model=model, budget=Budget(tokens=700)).ask("Go").finish_reason == "STOP"


def test_a_budget_applies_to_a_remote_run():
    start, delta, _ = remote.create_text_events("word ")
    with remote.run_remote_server(
        [remote.create_run_started(), start, *[delta] * 600, remote.HANG]
    ) as server:
        chat = Conversation(RemoteAgent(server.url, timeout=5), budget=Budget(tokens=500))
        assert chat.ask("Go").finish_reason == "BUDGET_EXCEEDED:tokens"
        assert (chat.ask("word " * 1000).finish_reason, len(server.inputs)) == ("BUDGET_EXCEEDED:tokens", 1)
    assert_valid_log(chat)


def test_asking_again_keeps_what_was_spent_also_after_a_resume():
    model = PricedModel([["Hello", Usage(1000, 0, 100)]] * 5)
    with contextlib.closing(AtlasChat(Agent("a"), model=model, name="spent")) as chat:
        chat.ask("One")
        chat.ask("Two")
        for turn_index in (1, 3, 4):  # the page counts turns from the start of the log
            chat._handle_action({"type": "redo", "turn": turn_index, "text": "Again"}, "page", ())
            chat.turns[-1].wait()
        assert (len(chat.turns), chat.usage) == (1, Usage(5000, 0, 500))
    with Conversation(Agent("a"), name="spent") as resumed:
        assert resumed.usage == Usage(5000, 0, 500)


def test_the_all_time_total_includes_rounds_whose_first_write_failed(atlas_home):
    model = PricedModel([["Hello", Usage(1000, 0, 100)]] * 2)
    model.counts_for_all_time = True
    chat = Conversation(Agent("a"), model=model)
    atlas_home.write_text("a file is in the way")
    chat.ask("One")
    atlas_home.unlink()
    chat.ask("Two")
    assert usage_totals.read_all_time_totals()["rounds"] == 2
