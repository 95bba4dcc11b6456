import concurrent.futures
import enum
import functools
import threading
import uuid
from collections.abc import Iterable
from typing import Annotated

import pydantic
import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    create_counting_tool,
    serialize_events,
    wait_until,
)

from atlas_widgets import Approval, ApprovalRequired, Choice, Option, ToolError, tool, ui
from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import call

ROME = call("book", city="Rome", nights=3)


def start_interrupted_turn(*script, **options):
    book, runs = create_counting_tool(**options)
    chat = create_conversation(*(script or [ROME, "ok"]), tools=[book])
    turn = chat.start("Go")
    return chat, turn, turn.next_interrupt(TIMEOUT_SECONDS), runs


def test_an_approved_call_runs_once_however_many_race_to_approve():
    chat, turn, interrupt, runs = start_interrupted_turn()
    assert (interrupt.tool, interrupt.args, interrupt.options, runs) == ("book", ROME.args, [], [])
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(lambda _: interrupt.approve(), range(8))) == [False] * 7 + [True]
    assert (interrupt.reject(), interrupt.future.result(0).approved) == (False, True)
    assert (turn.next_interrupt(TIMEOUT_SECONDS), runs) == (None, [("Rome", 3)])
    assert_valid_log(chat)


def test_a_rejected_call_never_starts_and_the_model_reads_the_note():
    chat, turn, interrupt, runs = start_interrupted_turn()
    assert interrupt.reject("Too dear")
    assert not interrupt.future.result(0)
    [tool_call] = turn.wait(TIMEOUT_SECONDS).tool_calls
    assert (tool_call.status, "Too dear" in tool_call.output, runs) == ("rejected", True, [])
    assert_valid_log(chat)


def test_an_edit_is_validated_runs_and_is_reported_to_the_model():
    chat, turn, interrupt, runs = start_interrupted_turn()
    for invalid_args in ({"nights": "two"}, {"pets": 1}):
        with pytest.raises(ValidationError, match=next(iter(invalid_args))):
            interrupt.approve(args=invalid_args)
    assert chat.pending == [interrupt]
    interrupt.approve(args={"nights": 2})
    [tool_call] = turn.wait(TIMEOUT_SECONDS).tool_calls
    assert (runs, tool_call.args) == ([("Rome", 2)], {"city": "Rome", "nights": 2})
    assert (
        "The user edited the arguments before approving, and changed nights from 3 to 2." in tool_call.output
    )


def test_what_runs_is_exactly_what_the_card_showed():
    runs = []

    @tool(requires_approval=True)
    def pay(
        cents: Annotated[int, pydantic.AfterValidator(lambda n: n * 100)],
        to: list[str],
        note: str = "",
        key: str = pydantic.Field(default_factory=lambda: uuid.uuid4().hex),
    ):
        runs.append({"cents": cents, "to": to, "note": note, "key": key})

    turn = create_conversation(call("pay", cents=2, to=["a"]), "ok", tools=[pay]).start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    displayed_args = {**interrupt.args, "to": ["a"]}
    interrupt.args["to"].append("someone else")
    interrupt.approve(args={**displayed_args, "note": "edited"})
    turn.wait(TIMEOUT_SECONDS)
    assert runs == [{**displayed_args, "note": "edited"}]


def test_the_form_reads_text_by_each_fields_type():
    class Seat(enum.Enum):
        AISLE = "aisle"
        WINDOW = "window"

    @tool(requires_approval=True)
    def book(code: str, account: int, seat: Seat, insured: bool, bags: list[int], tip: float | None = 1):
        return code, account, seat, insured, bags, tip

    requested_call = call("book", code="a", account=1, seat="aisle", insured=True, bags=[])
    turn = create_conversation(requested_call, "ok", tools=[book]).start("Go")
    form_values = {
        "code": "007",
        "account": "9007199254740993",
        "seat": "window",
        "insured": "false",
        "bags": "[2]",
    }
    turn.next_interrupt(TIMEOUT_SECONDS).approve_form({**form_values, "tip": ""})
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result == (
        "007",
        9007199254740993,
        Seat.WINDOW,
        False,
        [2],
        None,
    )


def test_each_decision_belongs_to_its_own_call():
    book, runs = create_counting_tool()
    ungated_tool = tool(lambda: "sunny", name="weather")
    chat = create_conversation(
        [ROME, call("book", city="Oslo"), call("weather")], "ok", tools=[book, ungated_tool]
    )
    turn = chat.start("Go")
    interrupts = {
        interrupt.args["city"]: interrupt
        for interrupt in (turn.next_interrupt(TIMEOUT_SECONDS), turn.next_interrupt(TIMEOUT_SECONDS))
    }
    wait_until(lambda: turn.tool_calls[2].status == "done")
    interrupts["Oslo"].reject()
    interrupts["Rome"].approve()
    assert [tool_call.status for tool_call in turn.wait(TIMEOUT_SECONDS).tool_calls] == [
        "done",
        "rejected",
        "done",
    ]
    assert runs == [("Rome", 3)]
    assert_valid_log(chat)


def test_a_repeated_call_is_asked_about_again():
    _, turn, interrupt, runs = start_interrupted_turn(ROME, call("book", city="Rome", nights=30), "ok")
    interrupt.approve()
    second_interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert (interrupt.approve(), second_interrupt.args["nights"], second_interrupt.reject()) == (
        False,
        30,
        True,
    )
    turn.wait(TIMEOUT_SECONDS)
    assert runs == [("Rome", 3)]


async def is_over_two_nights(nights):
    return nights > 2


@pytest.mark.parametrize(
    "predicate",
    [
        lambda nights: nights > 2,
        lambda args: args["nights"] > 2,
        lambda **a: a["nights"] > 2,
        is_over_two_nights,
    ],
)
def test_a_predicate_chooses_the_calls_that_ask(predicate):
    _, turn, interrupt, runs = start_interrupted_turn(
        [call("book", city="Oslo"), ROME], "ok", requires_approval=predicate
    )
    assert (interrupt.args, interrupt.reject(), turn.next_interrupt(TIMEOUT_SECONDS), runs) == (
        ROME.args,
        True,
        None,
        [("Oslo", 1)],
    )


def test_a_predicate_that_raises_asks():
    chat, _, interrupt, runs = start_interrupted_turn(requires_approval=lambda nights: 1 / 0)
    assert (interrupt.tool, runs, "ZeroDivisionError" in str(serialize_events(chat))) == ("book", [], True)


def test_every_kind_of_tool_is_gated():
    runs = []

    async def later():
        runs.append("async")

    gated = tool(lambda: runs.append("sync"), name="now", requires_approval=True)

    @functools.wraps(gated)
    def wrapped():
        runs.append("wrapped")

    tools = [
        gated,
        tool(later, requires_approval=True),
        tool(gated, name="on_main", main_thread=True),
        tool(functools.partial(gated), name="partial"),
        tool(wrapped, name="wrapped"),
    ]
    chat = create_conversation(
        [call(item.name) for item in tools],
        "ok",
        tools=tools,
        on_interrupt=lambda interrupt: interrupt.reject(),
    )
    assert ({tool_call.status for tool_call in chat.ask("Go").tool_calls}, runs) == ({"rejected"}, [])


@pytest.mark.parametrize("on_interrupt", [None, lambda interrupt: True, lambda interrupt: 1 / 0])
def test_ask_raises_without_a_front_end_and_leaves_the_interrupt_open(on_interrupt):
    book, runs = create_counting_tool()
    chat = create_conversation(ROME, "ok", "next", tools=[book], on_interrupt=on_interrupt)
    with pytest.raises(ApprovalRequired, match="book") as raised:
        chat.ask("Go")
    with pytest.raises(ApprovalRequired, match="was not sent"):
        chat.ask("yes")
    queued = chat.start("yes, approve it")
    assert (chat.pending, chat.status, runs) == ([raised.value.interrupt], "waiting", [])
    raised.value.interrupt.approve()
    assert (queued.wait(TIMEOUT_SECONDS).text, raised.value.turn.text, runs) == ("next", "ok", [("Rome", 3)])


def test_a_timeout_approves_nothing():
    chat, turn, interrupt, runs = start_interrupted_turn()
    with pytest.raises(TimeoutError):
        turn.wait(0.05)
    assert (interrupt.future.cancel(), chat.pending, runs) == (False, [interrupt], [])


def test_a_decisions_callback_runs_off_the_deciding_thread():
    _, _, interrupt, _ = start_interrupted_turn()
    threads = []
    interrupt.future.add_done_callback(lambda _: threads.append(threading.current_thread().name))
    interrupt.approve()
    wait_until(lambda: threads == ["atlas-callbacks"])


def test_a_preview_can_reject_a_call_before_anyone_is_asked():
    def render_preview(city):
        if city != "Rome":
            raise ToolError("No hotels there.")
        return ui.Heading(city)

    _, turn, interrupt, _ = start_interrupted_turn(
        call("book", city="Atlantis"), ROME, "ok", requires_approval=Approval(preview=render_preview)
    )
    assert (interrupt.args, turn.tool_calls[0].output) == (ROME.args, "Error: No hotels there.")


def test_one_at_a_time_requests_approval_only_for_the_first_of_five():
    _, turn, interrupt, runs = start_interrupted_turn(
        [ROME] * 5, "ok", requires_approval=Approval(one_at_a_time=True)
    )
    interrupt.approve()
    assert (turn.next_interrupt(TIMEOUT_SECONDS), len(runs)) == (None, 1)
    assert all("one call at a time" in tool_call.output for tool_call in turn.tool_calls[1:])


def test_a_choice_is_answered_by_selecting_a_row():
    def pick():
        return Choice("Which?", [Option("a", "Slow", {"Price": 4}), Option("b", "Fast", {"Price": 12})])

    chat = create_conversation(call("pick"), "ok", tools=[pick])
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert [(option.id, option.title) for option in interrupt.options] == [("a", "Slow"), ("b", "Fast")]
    for invalid_action in (interrupt.approve, lambda: interrupt.select("c")):
        with pytest.raises(ValidationError, match="a, b"):
            invalid_action()
    assert (interrupt.select("b"), interrupt.select("a"), interrupt.future.result(0).option_id) == (
        True,
        False,
        "b",
    )
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result == {
        "id": "b",
        "title": "Fast",
        "details": {"Price": "12"},
    }
    assert_valid_log(chat)


@pytest.mark.parametrize(
    "misspelt",
    [lambda town: town == "Rome", lambda town: "Ro" in town, lambda n: len(n) > 9, lambda a: a.get("town")],
)
def test_a_predicate_with_a_wrong_name_asks_and_says_why(misspelt):
    chat, _, interrupt, runs = start_interrupted_turn(requires_approval=misspelt)
    assert (interrupt.tool, runs, "has no parameter" in str(serialize_events(chat))) == ("book", [], True)


def test_the_tool_receives_the_displayed_arguments_unchanged():
    class Account(pydantic.BaseModel):
        admin: bool = pydantic.Field(False, exclude=True)

    @tool(requires_approval=lambda files: files.pop())
    def send(files: list[str], to: Iterable[str], account: Account, code):
        return files, list(to), account.admin, code

    requested_call = call("send", files=["a", "b"], to=["x"], account={"admin": True}, code="1")
    turn = create_conversation(requested_call, "ok", tools=[send]).start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert interrupt.args == requested_call.args
    interrupt.approve_form({"code": "1.10"})
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result == (["a", "b"], ["x"], True, "1.10")


@pytest.mark.parametrize("is_async", [False, True])
def test_a_callback_that_waits_for_a_turn_does_not_block_on_interrupt(is_async):
    book, runs = create_counting_tool()
    chat = create_conversation(ROME, "ok", tools=[book], on_interrupt=lambda interrupt: interrupt.approve())

    async def await_turn():
        await chat.start("Go")

    chat.session.callbacks.submit("A handler", await_turn if is_async else lambda: chat.ask("Go"))
    wait_until(lambda: runs == [("Rome", 3)])
