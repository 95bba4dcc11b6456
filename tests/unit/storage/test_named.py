import contextlib
import sqlite3
import subprocess
import sys

import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_chat_conversation,
    create_conversation,
    create_counting_tool,
    serialize_events,
    wait_until,
)

from atlas_widgets import AtlasError, Library, tool
from atlas_widgets.errors import StorageError
from atlas_widgets.testing import call

ROME = call("book", city="Rome", nights=3)
OTHER_KERNEL = """
import os, time
from atlas_widgets import Agent, Conversation, tool
from atlas_widgets.testing import ScriptedModel, call

def charge(ctx):
    os.write(1, b"charging\\n")  # print would go to the card
    time.sleep(60)

book = tool(lambda city, nights: "Booked", name="book", requires_approval=True)
gated_charge = tool(charge, requires_approval=True)
script = ["Hello", [call("book", city="Rome", nights=3), call("charge")]]
chat = Conversation(Agent("helper", tools=[book, gated_charge]), model=ScriptedModel(script), name="trip")
chat.state["guests"] = 2
chat.ask("Hi")
turn = chat.start("Book and pay")
pauses = {pause.tool: pause for pause in (turn.next_interrupt(), turn.next_interrupt())}
pauses["charge"].approve()
time.sleep(60)
"""


def test_kill_9_loses_no_finished_turn_and_runs_nothing_twice():
    book, runs = create_counting_tool()
    tools = [book, tool(lambda: runs.append("charged again"), name="charge", requires_approval=True)]
    with subprocess.Popen([sys.executable, "-c", OTHER_KERNEL], stdout=subprocess.PIPE, text=True) as other:
        try:
            assert other.stdout.readline() == "charging\n"
            with pytest.raises(StorageError, match="open in another kernel"):
                create_conversation(name="trip")
            with pytest.raises(StorageError, match="Nothing was deleted"):
                Library().delete_all()
        finally:
            other.kill()

    with create_conversation("Done", tools=tools, name="trip") as chat:
        first, second = chat.turns
        assert (chat.resumed, first.text, chat.state) == (True, "Hello", {"guests": 2})
        assert [tool_call.status for tool_call in second.tool_calls] == ["waiting", "unknown"]
        chat.pending[0].approve()
        assert (second.wait(TIMEOUT_SECONDS).text, runs) == ("Done", [("Rome", 3)])
        assert "Outcome unknown" in chat.model.requests[0].messages[-1].calls[1].output
    with create_conversation(tools=tools, name="trip") as chat:
        assert ([turn.text for turn in chat.turns], runs) == (["Hello", "Done"], [("Rome", 3)])
        assert_valid_log(chat)


def test_within_a_kernel_the_newer_one_takes_over_with_the_interrupt():
    book, runs = create_counting_tool()
    older = create_conversation(ROME, tools=[book], name="trip")
    stale = older.start("Go").next_interrupt(TIMEOUT_SECONDS)
    with create_conversation("Booked", tools=[book], name="trip") as newer:
        assert (stale.approve(), newer.pending[0].approve()) == (False, True)
        assert (newer.turns[0].wait(TIMEOUT_SECONDS).text, runs) == ("Booked", [("Rome", 3)])
        with pytest.raises(AtlasError, match="taken over"):
            older.ask("Hello?")
        older.close()
        assert (newer.is_stored, len(Library().list())) == (True, 1)


def test_a_turn_that_was_stopped_stays_stopped():
    book, _ = create_counting_tool()
    older = create_conversation(ROME, tools=[book], name="trip")
    older.start("Go").next_interrupt(TIMEOUT_SECONDS)
    older.cancel()
    with create_conversation(tools=[book], name="trip") as newer:
        assert (newer.pending, newer.turns[0].finish_reason) == ([], "CANCELLED")


def test_resume_false_or_load_keeps_the_previous_entry():
    create_conversation("One", name="trip").ask("First")
    chat = create_conversation("Two", "Three", name="trip", resume=False)
    assert (chat.turns, chat.resumed) == ([], False)
    chat.ask("Second")
    chat.state["kept"] = True
    chat.ask("More")
    chat.load([{"role": "user", "content": "Third"}])
    assert [(entry.title, entry.name) for entry in Library().list()] == [
        ("Third", "trip"),
        ("Second", None),
        ("First", None),
    ]
    with create_conversation("Four", name="trip") as resumed:
        resumed.ask("Fourth")
        assert [message.text for message in resumed.model.requests[0].messages] == ["Third", "Fourth"]
        assert resumed.state == {"kept": True}


def test_without_storage_the_chat_reports_it_and_works(atlas_home):
    atlas_home.write_text("a file is in the way")
    chat = create_chat_conversation("Hello", name="trip")
    assert (chat.ask("Hi").text, chat.is_stored, "cannot be used" in str(serialize_events(chat))) == (
        "Hello",
        False,
        True,
    )


def test_what_could_not_be_written_is_written_once_storage_is_back():
    with create_chat_conversation("One", "Two", "Three", name="trip") as chat:
        chat.ask("First")
        path = Library().path
        intact_bytes = path.read_bytes()
        path.write_bytes(b"damaged" * 100)
        chat.ask("Second")
        wait_until(lambda: str(serialize_events(chat)).count("cannot be used") == 1)
        path.write_bytes(intact_bytes)
        chat.ask("Third")
    with create_conversation(name="trip") as resumed:
        assert [turn.text for turn in resumed.turns] == ["One", "Two", "Three"]


def test_state_edited_in_place_is_kept_on_closing():
    with create_conversation(name="trip") as chat:
        chat.state["notes"] = "keep"
    with create_conversation(name="trip") as resumed:
        assert resumed.state == {"notes": "keep"}


def test_an_approved_call_does_not_start_unless_its_start_is_stored():
    book, runs = create_counting_tool()
    with create_chat_conversation(ROME, "Sorry", tools=[book], name="trip") as chat:
        turn = chat.start("Go")
        interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
        Library().path.write_bytes(b"damaged" * 100)
        interrupt.approve()
        assert ("could not be saved" in turn.wait(TIMEOUT_SECONDS).tool_calls[0].output, runs) == (True, [])


def test_a_locked_library_blocks_neither_the_turn_nor_other_chats():
    with create_conversation("One", "Two", name="trip") as chat:
        chat.ask("First")
        with contextlib.closing(sqlite3.connect(Library().path, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            turn = chat.start("Second")
            wait_until(lambda: turn.done)
            assert (create_conversation("Free").ask("Hi").text, chat.is_stored) == ("Free", True)
    assert Library().list()[0].turns == 2
