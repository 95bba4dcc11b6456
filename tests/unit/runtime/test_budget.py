import logging

import pandas as pd
import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    create_counting_tool,
    serialize_events,
    wait_until,
)

from atlas_widgets import Agent, AtlasError, Budget, Conversation, Replay, tool
from atlas_widgets.errors import NetworkError, RateLimitError, ValidationError
from atlas_widgets.models.base import Finish
from atlas_widgets.redaction import register_secret
from atlas_widgets.replay.normalise import normalise
from atlas_widgets.storage import usage_totals
from atlas_widgets.testing import ScriptedModel, Usage, call

ROME = call("book", city="Rome")


class PricedModel(ScriptedModel):
    """Charges $1 per 1,000 input tokens and $10 per 1,000 output tokens."""

    counts_for_all_time = True

    def price(self, usage):
        return (usage.input_tokens + 10 * usage.output_tokens) / 1000

    def context_window(self):
        return 10_000


def create_priced_chat(*script, tools=None, **options):
    book, runs = create_counting_tool(requires_approval=False)
    return Conversation(Agent("a", tools=tools or [book]), model=PricedModel(script), **options), runs


def get_output_limits(chat):
    return [request.max_output_tokens for request in chat.model.requests]


@pytest.mark.parametrize(
    ("budget", "kind"),
    [(Budget(tokens=1000), "tokens"), (Budget(usd=2.001), "cost")],
)
def test_the_remaining_budget_is_the_output_limit_and_exceeding_it_stops_tools(budget, kind):
    first, second = [ROME, Usage(100, 0, 50, 0)], [ROME, Usage(160, 0, 800, 0)]
    chat, runs = create_priced_chat(first, second, ["Done", Usage(10, 0, 1, 0)], budget=budget)
    turn = chat.ask("Go")
    assert (turn.finish_reason, turn.error, len(runs)) == (f"BUDGET_EXCEEDED:{kind}", None, 1)
    # The second limit excludes the first round's cost and its 150 tokens, which are sent again as input.
    assert get_output_limits(chat) == pytest.approx([944, 696] if kind == "tokens" else [194, 124], rel=0.02)
    assert turn.tool_calls[1].output == "Not run: the turn reached its budget."
    assert chat.retry().wait(TIMEOUT_SECONDS).text == "Done"
    assert_valid_log(chat)


def test_a_cap_on_rounds_lets_the_last_rounds_tools_finish():
    chat, runs = create_priced_chat(ROME, ROME, ROME, budget=Budget(rounds=2))
    assert (chat.ask("Go").finish_reason, len(runs)) == ("BUDGET_EXCEEDED:rounds", 2)
    assert create_priced_chat(ROME, "Done", budget=Budget(rounds=2))[0].ask("Go").finish_reason == "STOP"


def test_an_answer_truncated_by_the_budget_can_be_continued():
    truncated_reply = ["Once upon", Usage(0, 0, 450, 0), Finish("MAX_TOKENS")]
    chat, _ = create_priced_chat(truncated_reply, ["a time", Usage(5, 0, 2, 0)], budget=Budget(tokens=500))
    assert chat.ask("Go").finish_reason == "BUDGET_EXCEEDED:tokens"
    chat.retry().wait(TIMEOUT_SECONDS)
    *_, partial, notice = chat.model.requests[1].messages
    assert (partial.text, notice.is_notice) == ("Once upon", True)


def test_failed_tries_count_against_the_budget():
    failed = [Usage(600, 0, 0, 0), NetworkError("cut", retryable=True)]
    chat, _ = create_priced_chat(failed, failed, failed, budget=Budget(tokens=1000), retry_delay=0)
    assert chat.ask("Go").finish_reason == "BUDGET_EXCEEDED:tokens"
    first, second = get_output_limits(chat)
    assert first - second == 600


def test_a_cap_that_cannot_be_enforced_stops_and_reports_it():
    unpriced = create_conversation("Hello", budget="standard")
    with pytest.raises(AtlasError, match=r"cannot be enforced: the price .* is unknown"):
        unpriced.ask("Go")
    assert unpriced.model.requests == []
    unmetered_chat, runs = create_priced_chat(ROME, budget=Budget(tokens=100))
    with pytest.raises(AtlasError, match="did not report its usage"):
        unmetered_chat.ask("Go")
    assert runs == []
    assert_valid_log(unmetered_chat)


@pytest.mark.parametrize("caps", [{"usd": -1}, {"usd": float("nan")}, {"tokens": "10k"}, {"rounds": 1.5}])
def test_an_invalid_budget_is_rejected(caps):
    with pytest.raises(ValidationError, match=next(iter(caps))):
        Budget(**caps)


def test_totals_for_all_time_span_conversations():
    for _ in range(2):
        create_priced_chat(["Hi", Usage(100, 20, 10, 5)])[0].ask("Go")
    create_conversation(["Made up", Usage(1000, 0, 0, 0)]).ask("Go")
    totals = usage_totals.read_all_time_totals()
    assert (Usage(**totals["usage"]), totals["usd"], totals["rounds"]) == (Usage(200, 40, 20, 10), 0.4, 2)


def test_near_the_context_limit_old_results_are_omitted_from_requests_but_not_the_log():
    read = tool(lambda page: f"page {page} " * 1200, name="read")
    script = [[call("read", page=n), Usage(2800 * n, 0, 10, 0)] for n in range(3)]
    chat, _ = create_priced_chat(*script, "Done", tools=[read])
    turn = chat.ask("Go")
    sent = [[m.calls[0].output[:6] for m in request.messages[1:]] for request in chat.model.requests]
    assert sent[2:] == [["page 0", "page 1"], ["[This ", "page 1", "page 2"]]
    assert [tool_call.output[:6] for tool_call in turn.tool_calls] == ["page 0", "page 1", "page 2"]
    assert sum(event.get("name") == "CONTEXT_TRIMMED" for event in serialize_events(chat)) == 1

    second, _ = create_priced_chat("Still done", tools=[read])
    second.load(Replay(normalise(chat.record().wire)))
    second.ask("More")
    assert second.model.requests[0].messages[1].calls[0].output.startswith("[This ")


def test_the_timeline_has_rounds_tools_and_waits():
    book, _ = create_counting_tool()
    tools = [book, tool(lambda: 1 / 0, name="fail")]
    script = [ROME, Usage(100, 0, 10, 0)], [call("fail"), call("missing")], "Done"
    chat, _ = create_priced_chat(*script, tools=tools, on_interrupt=lambda interrupt: interrupt.approve())
    rows = pd.DataFrame(chat.ask("Go").timeline())
    assert sorted(rows[["kind", "name", "status"]].itertuples(index=False, name=None)) == [
        *[("round", f"Round {n}", "done") for n in (1, 2, 3)],
        ("tool", "book", "done"),
        ("tool", "fail", "error"),
        ("tool", "missing", "error"),
        ("wait", "book", "approved"),
    ]
    assert (rows.start.is_monotonic_increasing, (rows.end >= rows.start).all()) == (True, True)
    assert rows.loc[0, ["input_tokens", "cost"]].tolist() == [100, 0.2]
    assert "ZeroDivisionError" in rows.set_index("name").detail["fail"]


def test_a_failure_is_logged_once_without_keys_or_media_and_stop_is_silent(caplog):
    register_secret("sk-logged-by-mistake")
    book, _ = create_counting_tool()
    chat = create_conversation(
        RuntimeError(f"sk-logged-by-mistake data:image/png;base64,{'QUJD' * 500}"), ROME, tools=[book]
    )
    with caplog.at_level(logging.DEBUG, "atlas_widgets"):
        chat.start("Go").wait(TIMEOUT_SECONDS)
        chat.start("Again").next_interrupt(TIMEOUT_SECONDS)
        chat.cancel()
        wait_until(lambda: chat.status == "idle")
    [record] = caplog.records
    assert "[redacted] data:image/png;base64,[media]" in record.message
    assert ("sk-logged" in caplog.text, "QUJD" in caplog.text) == (False, False)


def test_retry_waits_for_retry_after():
    chat = create_conversation(RateLimitError("Slow down", retryable=True, retry_after=600), "Too soon")
    assert chat.start("Go").wait(TIMEOUT_SECONDS).error.kind == "rate_limit"
    with pytest.raises(TimeoutError):
        chat.retry().wait(0.2)
    chat.cancel()
    assert len(chat.model.requests) == 1


def test_continue_spends_nothing_once_the_history_alone_is_over_the_cap():
    chat, _ = create_priced_chat([ROME, Usage(1200, 0, 5, 0)], budget=Budget(tokens=1000))
    chat.ask("Go")
    second = chat.retry().wait(TIMEOUT_SECONDS)
    assert (second.finish_reason, len(chat.model.requests)) == ("BUDGET_EXCEEDED:tokens", 1)
    assert "Raise it" in serialize_events(second)[-1]["result"]["message"]
