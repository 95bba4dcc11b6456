"""The page and Python compute the same totals, statuses and timeline from the same log."""

import threading

import pytest
from support.agents import TIMEOUT_SECONDS, create_counting_tool, wait_until
from support.inspector import Harness, PricedModel
from support.replay_samples import accept_interrupt, get_logged_events

from atlas_widgets import Agent, Budget, Conversation
from atlas_widgets.errors import NetworkError, ProviderError
from atlas_widgets.testing import ScriptedModel, Thought, Usage, call
from atlas_widgets.tools.choice import Choice, Option

USAGE = Usage(100, 40, 20, 5)
BOOK = [call("book", city="Rome"), USAGE]
DONE = ["Done", USAGE]


def choose():
    return Choice("Which?", [Option("a", "A"), Option("b", "B")])


def fail():
    raise KeyError("Rome")


def create_chat(*script, tools=(), model=PricedModel, **options):
    agent = Agent("a", tools=[create_counting_tool()[0], choose, fail, *tools], handoffs=[Agent("b")])
    return Conversation(agent, model=model(script), **options)


def run_script(*script, on_interrupt=accept_interrupt, **options):
    chat = create_chat(*script, on_interrupt=on_interrupt, **options)
    chat.start("Go").wait(TIMEOUT_SECONDS)
    return chat


def run_failure_and_retry():
    chat = run_script(BOOK, ProviderError("Down"), DONE)
    chat.retry().wait(TIMEOUT_SECONDS)
    return chat


def run_until_interrupt(*, should_cancel):
    chat = create_chat(BOOK)
    turn = chat.start("Go")
    turn.next_interrupt(TIMEOUT_SECONDS)
    if should_cancel:
        chat.cancel()
        turn.wait(TIMEOUT_SECONDS)
    return chat


def cancel_during_round():
    chat = create_chat("word " * 1000, model=lambda script: PricedModel(script, delay=0.05))
    turn = chat.start("Go")
    wait_until(lambda: turn.text)
    chat.cancel()
    turn.wait(TIMEOUT_SECONDS)
    return chat


def cancel_during_tool():
    release = threading.Event()

    def slow():
        return release.wait(TIMEOUT_SECONDS)

    chat = create_chat([call("slow"), USAGE], tools=[slow])
    turn = chat.start("Go")
    wait_until(lambda: [tool_call.status for tool_call in turn.tool_calls] == ["running"])
    chat.cancel()
    turn.wait(TIMEOUT_SECONDS)
    release.set()
    wait_until(lambda: turn.tool_calls[0].status == "done")
    return chat


SCENARIOS = {
    "approve": lambda: run_script([Thought("Hm"), call("book", city="Oslo"), *BOOK], DONE),
    "reject": lambda: run_script(BOOK, DONE, on_interrupt=lambda interrupt: interrupt.reject("Too dear")),
    "choice": lambda: run_script([call("choose"), USAGE], DONE),
    "tool errors": lambda: run_script([call("fail"), call("missing"), USAGE], DONE),
    "handoff": lambda: run_script([call("handoff_to", agent="b"), USAGE], DONE),
    "automatic retry": lambda: run_script(NetworkError("Reset", retryable=True), DONE),
    "error and Retry": run_failure_and_retry,
    "error after text": lambda: run_script(BOOK, ["Half", ProviderError("Down")]),
    "error after usage": lambda: run_script([USAGE, ProviderError("Down")]),
    "error at once": lambda: run_script(ProviderError("Down")),
    "no price": lambda: run_script(DONE, model=ScriptedModel),
    "some usage": lambda: run_script(BOOK, "Done"),
    "budget": lambda: run_script([BOOK[0], Usage(900, 0, 200)], budget=Budget(tokens=1000)),
    "open pause": lambda: run_until_interrupt(should_cancel=False),
    "Stop in a pause": lambda: run_until_interrupt(should_cancel=True),
    "Stop in a round": cancel_during_round,
    "Stop in a tool": cancel_during_tool,
}


def to_timeline_row(step):
    outcome, end = step.get("outcome", {}), step.get("end")
    return {
        **{name: step.get(name) for name in ("kind", "name", "agent", "status", "model", "detail")},
        **(outcome.get("usage") or dict.fromkeys(vars(USAGE))),
        "start": step["start"] / 1000,
        "end": end and end / 1000,
        "seconds": None if end is None else (end - step["start"]) / 1000,
        "cost": outcome.get("cost"),
        "call_id": step.get("callId"),
    }


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_totals_statuses_and_rows_match_python(scenario, page, harness_url):
    chat, harness = SCENARIOS[scenario](), Harness(page, harness_url)
    harness.load_events(get_logged_events(chat))
    reducer = chat.session.log.reducer
    page_turns = page.evaluate("harness.turns()")
    for turn, record, page_turn in zip(chat.turns, reducer.turns, page_turns, strict=True):
        assert [to_timeline_row(step) for step in page_turn["steps"]] == turn.timeline() != []
        assert (page_turn["finishReason"], page_turn["billed"]) == (
            turn.finish_reason,
            len(record.billed_replies),
        )
        assert page_turn["usage"] == (turn.usage and vars(turn.usage))
        assert page_turn["cost"] == pytest.approx(turn.cost)
    statuses = page.evaluate(
        "ids => ids.map((id) => harness.store.calls.getCall(id).view.value.status)", list(reducer.calls)
    )
    assert statuses == [tool_call.status for tool_call in reducer.calls.values()]
    chat.close()
