"""Remote interrupt outcomes, and the runs that resume them."""

import pytest
from support.agents import TIMEOUT_SECONDS, serialize_events, wait_until
from support.agui_verifiers import assert_verified
from support.remote import (
    HANG,
    create_approval_interrupt,
    create_call_events,
    create_event,
    create_interrupt_outcome,
    create_result_event,
    create_run,
    create_run_started,
    create_text_events,
)

from atlas_widgets import ApprovalRequired, AtlasError, Conversation
from atlas_widgets.errors import ValidationError

PAY = create_run(
    *create_call_events("pay", {"amount": 5, "to": "Ada"}),
    outcome=create_interrupt_outcome(create_approval_interrupt()),
)
PAID = create_run(create_result_event("Paid"), *create_text_events("Done"))


def create_question_run(schema, message="Which?"):
    return create_run(
        outcome=create_interrupt_outcome(
            {"id": "q", "reason": "input_required", "message": message, "responseSchema": schema}
        )
    )


def start_until_interrupt(chat, prompt="Go"):
    turn = chat.start(prompt)
    return turn, turn.next_interrupt(TIMEOUT_SECONDS)


@pytest.mark.parametrize(
    ("decide", "payload", "status"),
    [
        (lambda interrupt: interrupt.approve(), {"approved": True}, "done"),
        (
            lambda interrupt: interrupt.approve({"amount": 2}),
            {"approved": True, "editedArgs": {"amount": 2, "to": "Ada"}},
            "done",
        ),
        (
            lambda interrupt: interrupt.approve_form({"amount": "2.5"}),
            {"approved": True, "editedArgs": {"amount": 2.5, "to": "Ada"}},
            "done",
        ),
        (
            lambda interrupt: interrupt.reject("Too much"),
            {"approved": False, "reason": "Too much"},
            "rejected",
        ),
    ],
)
def test_a_decision_resumes_the_same_turn(connect, decide, payload, status):
    chat, server = connect(PAY, PAID)
    turn, interrupt = start_until_interrupt(chat)
    assert (interrupt.tool, interrupt.args, chat.status) == ("pay", {"amount": 5, "to": "Ada"}, "waiting")
    assert decide(interrupt) and not interrupt.approve()
    assert (turn.wait(TIMEOUT_SECONDS).text, turn.tool_calls[0].status, len(chat.turns)) == (
        "Done",
        status,
        1,
    )
    first, second = server.inputs
    assert second["resume"] == [{"interruptId": "ask-c", "status": "resolved", "payload": payload}]
    assert second["threadId"] == first["threadId"]
    assert [message["role"] for message in second["messages"]] == ["user", "assistant"]
    assert_verified(serialize_events(chat))


def test_nothing_is_approved_when_headless_or_by_an_invalid_edit(connect):
    chat, server = connect(PAY)
    with pytest.raises(ApprovalRequired) as raised:
        chat.ask("Go")
    with pytest.raises(ValidationError, match="amount: 'two' is not of type 'number'"):
        raised.value.interrupt.approve({"amount": "two"})
    assert (len(chat.pending), len(server.inputs)) == (1, 1)


def test_several_interrupts_and_a_notebook_tool_are_resumed_together(connect):
    def weather() -> str:
        return "Sunny"

    call_events = [
        *create_call_events("pay", call="a"),
        *create_call_events("pay", call="b"),
        *create_call_events("weather", call="w"),
    ]
    chat, server = connect(
        create_run(
            *call_events,
            outcome=create_interrupt_outcome(create_approval_interrupt("a"), create_approval_interrupt("b")),
        ),
        create_run(create_result_event("Paid", "a"), *create_text_events("One paid")),
        tools=[weather],
    )
    turn = chat.start("Go")
    wait_until(lambda: len(chat.pending) == 2)
    interrupts = {interrupt.id: interrupt for interrupt in chat.pending}
    interrupts["b"].reject()
    assert len(server.inputs) == 1
    interrupts["a"].approve()
    assert [call.status for call in turn.wait(TIMEOUT_SECONDS).tool_calls] == ["done", "rejected", "done"]
    assert [(entry["interruptId"], entry["payload"]["approved"]) for entry in server.inputs[1]["resume"]] == [
        ("ask-a", True),
        ("ask-b", False),
    ]
    assert server.inputs[1]["messages"][-1]["content"] == "Sunny"


def test_a_form_is_built_from_the_schema_and_checked_against_it(connect):
    schema = {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "As on the passport", "pattern": "^(a+)+$"},
            "guests": {"type": "integer", "minimum": 1, "default": 2},
            "room": {"$ref": "#/$defs/room"},
            "breakfast": {"type": "boolean"},
        },
        "required": ["name"],
        "$defs": {"room": {"enum": ["single", "double"]}},
    }
    chat, server = connect(create_question_run(schema), create_run(*create_text_events("Booked")))
    turn, interrupt = start_until_interrupt(chat)
    fields = turn.tool_calls[0].pause["fields"]
    assert [(field["kind"], field["text"]) for field in fields] == [
        ("text", ""),
        ("number", "2"),
        ("choice", ""),
        ("choice", "false"),
    ]
    for form_values, cause in [
        ({}, "'name' is a required"),
        ({"name": "A", "guests": "0"}, "minimum"),
        ({"pet": "x"}, "no field"),
    ]:
        with pytest.raises(ValidationError, match=cause):
            interrupt.approve_form(form_values)
    interrupt.approve_form({"name": "a" * 40 + "!", "room": "double"})
    assert turn.wait(TIMEOUT_SECONDS).text == "Booked"
    answer = {"name": "a" * 40 + "!", "guests": 2, "room": "double", "breakfast": False}
    assert server.inputs[1]["resume"][0]["payload"] == turn.tool_calls[0].result == answer
    assert [message["role"] for message in server.inputs[1]["messages"]] == ["user"]


@pytest.mark.parametrize(
    ("schema", "decide", "payload"),
    [
        ({"enum": [1, 2]}, lambda interrupt: interrupt.select("2"), 2),
        (
            {"properties": {"id": {"oneOf": [{"const": "x", "title": "Ex"}]}}},
            lambda interrupt: interrupt.select("x"),
            {"id": "x"},
        ),
        ({"type": "boolean"}, lambda interrupt: interrupt.approve(), True),
        ({"type": "boolean"}, lambda interrupt: interrupt.reject(), False),
        ({"type": "number"}, lambda interrupt: interrupt.approve_form({"answer": "7"}), 7),
        (None, lambda interrupt: interrupt.approve({"answer": "Oslo"}), "Oslo"),
        (None, lambda interrupt: interrupt.approve(), True),
        ({"properties": {"n": {"type": "whole"}}}, lambda interrupt: interrupt.approve({"n": 1}), {"n": 1}),
        (
            {"properties": {"approved": {"type": "boolean"}, "code": {"type": "string"}}},
            lambda interrupt: interrupt.approve({"code": "17"}),
            {"approved": True, "code": "17"},
        ),
    ],
)
def test_the_answer_has_the_shape_that_was_asked_for(connect, schema, decide, payload):
    chat, server = connect(create_question_run(schema), create_run())
    turn, interrupt = start_until_interrupt(chat)
    decide(interrupt)
    assert turn.wait(TIMEOUT_SECONDS).finish_reason == "STOP"
    assert server.inputs[1]["resume"] == [{"interruptId": "q", "status": "resolved", "payload": payload}]


def test_a_rejection_that_the_schema_cannot_express_cancels_and_its_note_is_sent(connect):
    chat, server = connect(
        create_run(
            *create_call_events("pay", {"amount": 5}),
            outcome=create_interrupt_outcome(create_approval_interrupt(responseSchema=None)),
        ),
        create_run(),
    )
    turn, interrupt = start_until_interrupt(chat)
    with pytest.raises(ValidationError, match="takes no edits"):
        interrupt.approve({"amount": 1})
    interrupt.reject("Not today")
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].status == "rejected"
    assert server.inputs[1]["resume"] == [{"interruptId": "ask-c", "status": "cancelled"}]
    assert server.inputs[1]["messages"][-1]["content"] == "Not today"


def test_a_call_open_at_an_interrupt_gets_its_result_after_resume(connect):
    question_run = create_run(
        *create_call_events("book"), outcome=create_interrupt_outcome({"id": "q", "message": "Sure?"})
    )
    chat, _ = connect(
        question_run,
        create_run(create_result_event("Booked")),
        chat={"on_interrupt": lambda interrupt: interrupt.approve()},
    )
    assert [call.output for call in chat.ask("Go").tool_calls] == ["Booked", "true"]


def test_stop_cancels_pending_interrupts_in_the_next_run(connect):
    chat, server = connect(
        create_run(
            *create_call_events("pay", call="a"),
            *create_call_events("pay", call="b"),
            outcome=create_interrupt_outcome(create_approval_interrupt("a"), create_approval_interrupt("b")),
        ),
        create_run(*create_text_events("Hi")),
        create_run(),
    )
    turn, interrupt = start_until_interrupt(chat)
    interrupt.approve()
    wait_until(lambda: chat.pending)
    chat.cancel()
    assert [call.status for call in turn.wait(TIMEOUT_SECONDS).tool_calls] == ["cancelled", "cancelled"]
    assert chat.ask("Hello").text == "Hi"
    assert [entry["status"] for entry in server.inputs[1]["resume"]] == ["cancelled", "cancelled"]
    chat.ask("Bye")
    assert "resume" not in server.inputs[2]


def test_an_approval_whose_run_is_cancelled_is_unknown_and_is_never_resent(connect):
    chat, server = connect(PAY, [create_run_started(), HANG], create_run(*create_text_events("Hi")))
    turn, interrupt = start_until_interrupt(chat)
    interrupt.approve()
    wait_until(lambda: len(server.inputs) == 2)
    chat.cancel()
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].status == "unknown"
    chat.ask("Well?")
    assert "resume" not in server.inputs[2]
    assert "Outcome unknown" in server.inputs[2]["messages"][-2]["content"]


@pytest.mark.parametrize(
    "error_response",
    [
        [create_event("RUN_ERROR", message="No such interrupt")],
        lambda handler: handler.send_body(409, b"No such interrupt"),
    ],
)
def test_a_rejected_resume_is_retried_in_a_new_thread(connect, error_response):
    chat, server = connect(
        PAY,
        error_response,
        create_run(*create_text_events("Hi")),
        chat={"on_interrupt": lambda interrupt: interrupt.approve()},
    )
    with pytest.raises(AtlasError, match="No such interrupt"):
        chat.ask("Go")
    assert chat.retry().wait(TIMEOUT_SECONDS).text == "Hi"
    assert "resume" not in server.inputs[2] and server.inputs[2]["threadId"] != server.inputs[1]["threadId"]


def test_a_loaded_interrupt_resumes_in_its_thread_and_every_approval_is_requested_again(connect):
    two_approvals = create_run(
        *create_call_events("pay", call="a"),
        *create_call_events("pay", call="b"),
        outcome=create_interrupt_outcome(create_approval_interrupt("a"), create_approval_interrupt("b")),
    )
    chat, server = connect(
        two_approvals, create_run(create_result_event("Paid", "b"), *create_text_events("Done"))
    )
    _, interrupt = start_until_interrupt(chat)
    wait_until(lambda: len(chat.pending) == 2)
    interrupt.approve()
    with Conversation(chat.agent) as loaded:
        loaded.load(chat.record())
        interrupts = {interrupt.id: interrupt for interrupt in loaded.pending}
        interrupts["a"].reject()
        interrupts["b"].approve()
        assert loaded.turns[-1].wait(TIMEOUT_SECONDS).text == "Done"
    assert server.inputs[1]["threadId"] == server.inputs[0]["threadId"]
    assert [entry["payload"]["approved"] for entry in server.inputs[1]["resume"]] == [False, True]


def test_a_named_chat_keeps_its_thread_and_a_fork_gets_its_own(connect):
    chat, server = connect(*[create_run(*create_text_events("Hi"))] * 3, chat={"name": "owls"})
    chat.ask("One")
    with Conversation(chat.agent, name="owls") as resumed:
        resumed.ask("Two")
        resumed.fork(1).ask("Other")
    first, second, forked = (run_input["threadId"] for run_input in server.inputs)
    assert first == second != forked
    assert [message["content"] for message in server.inputs[2]["messages"]] == ["One", "Hi", "Other"]
