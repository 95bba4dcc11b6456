"""Interrupts in the formats that LangGraph's adapter emits."""

import json

import pytest
from support.agents import TIMEOUT_SECONDS
from support.remote import (
    create_call_events,
    create_event,
    create_interrupt_outcome,
    create_result_event,
    create_run,
    create_text_events,
)

REVIEW = {"action_requests": [{"name": "pay", "args": {"amount": 5}}], "review_configs": []}


def create_custom_event_run(value):
    return create_run(
        *create_call_events("pay"), create_event("CUSTOM", name="on_interrupt", value=json.dumps(value))
    )


def create_outcome_run(value):
    interrupt = {"id": "i", "reason": "langgraph:interrupt", "metadata": {"langgraph": {"raw": value}}}
    return create_run(*create_call_events("pay"), outcome=create_interrupt_outcome(interrupt))


@pytest.mark.parametrize("create_interrupt_run", [create_custom_event_run, create_outcome_run])
@pytest.mark.parametrize(
    ("value", "expected_text", "decide", "payload"),
    [
        ({"amount": 500}, "500", lambda interrupt: interrupt.approve(), True),
        ({"amount": 500}, "500", lambda interrupt: interrupt.approve_form({"answer": '{"n": 1}'}), {"n": 1}),
        ({"amount": 500}, "500", lambda interrupt: interrupt.reject(), False),
        (
            REVIEW,
            '{"amount": 5}',
            lambda interrupt: interrupt.approve(),
            {"decisions": [{"type": "approve"}]},
        ),
        (
            REVIEW,
            '{"amount": 5}',
            lambda interrupt: interrupt.reject("No"),
            {"decisions": [{"type": "reject", "message": "No"}]},
        ),
    ],
)
def test_the_value_is_shown_and_a_rejection_cannot_be_read_as_approval(
    connect, create_interrupt_run, value, expected_text, decide, payload
):
    chat, server = connect(
        create_interrupt_run(value), create_run(create_result_event("Over")), chat={"on_interrupt": decide}
    )
    pay, question = chat.ask("Go").tool_calls
    assert ([fact["text"] for fact in question.pause["facts"]], pay.output) == ([expected_text], "Over")
    [entry] = server.inputs[1]["resume"]
    assert (entry["status"], entry["payload"]) == ("resolved", payload)


def test_a_note_follows_in_a_run_of_its_own(connect):
    chat, server = connect(
        create_custom_event_run("Sure?"),
        create_run(create_result_event("No")),
        create_run(*create_text_events("Noted")),
        chat={"on_interrupt": lambda interrupt: interrupt.reject("Later")},
    )
    assert chat.ask("Go").text == "Noted"
    assert "Later" not in str(server.inputs[1])
    assert server.inputs[2]["messages"][-1]["content"] == "Later" and "resume" not in server.inputs[2]


def test_a_prompt_after_stop_starts_a_new_thread_and_resumes_nothing(connect):
    chat, server = connect(create_custom_event_run("Sure?"), create_run(*create_text_events("Hi")))
    chat.start("Go").next_interrupt(TIMEOUT_SECONDS)
    chat.cancel()
    assert chat.ask("Hello").text == "Hi"
    first, second = server.inputs
    assert "resume" not in second and second["threadId"] != first["threadId"]


def test_a_large_raw_event_is_truncated(connect):
    chat, _ = connect(create_run(create_event("RAW", event={"state": "x" * 100_000})))
    assert len(str(chat.ask("Go").events)) < 10_000
