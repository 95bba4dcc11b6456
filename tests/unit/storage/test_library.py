import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from support.agents import TIMEOUT_SECONDS, create_conversation, create_counting_tool

from atlas_widgets import Library
from atlas_widgets.errors import StorageError, ValidationError
from atlas_widgets.storage import usage_totals


def save_conversation(prompt, answer="Fine", **options):
    chat = create_conversation(answer)
    chat.ask(prompt)
    return chat.save(**options)


def list_titles(search=""):
    return [entry.title for entry in Library().list(search)]


def test_a_conversation_or_a_turn_round_trips():
    chat = create_conversation("One \ud83d", "Two")
    chat.ask("First")
    second = chat.ask("Second")
    full_entry, turn_entry = chat.save(), chat.save(second, title="Just this")
    assert Library().list() == [turn_entry, full_entry]
    assert (full_entry.title, full_entry.agent, full_entry.turns, turn_entry.title, turn_entry.turns) == (
        "First",
        "helper",
        2,
        "Just this",
        1,
    )
    assert Library().open(full_entry).wire == chat.record().wire


def test_search_finds_every_word_in_any_case_and_takes_it_literally():
    save_conversation("Trip to ÉVORA", "Take the train")
    save_conversation("Sales", "Up 100% 'again'", title="Quarterly")
    assert list_titles("évora TRAIN") == ["Trip to ÉVORA"]
    assert list_titles("quarterly") == list_titles("%") == list_titles("'again'") == ["Quarterly"]
    assert list_titles("évora sales") == list_titles("_") == list_titles("'; DROP TABLE entries; --") == []


def test_deleting_leaves_nothing_behind_in_a_private_file():
    first, _ = save_conversation("A private matter"), save_conversation("Another")
    Library().delete(first)
    assert list_titles() == ["Another"]
    with pytest.raises(ValidationError, match="no entry"):
        Library().open(first.id)
    Library().delete_all()
    assert (list_titles(), b"private" in Library().path.read_bytes()) == ([], False)
    assert Library().path.stat().st_mode & 0o077 == 0


def test_several_processes_can_save_concurrently():
    script = """if True:
        from atlas_widgets import Agent, Conversation
        chat = Conversation(Agent("a"))
        chat.load([{"role": "user", "content": "Hi"}])
        for _ in range(25):
            chat.save()"""
    writers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert list_titles() == ["Hi"] * 100


def test_a_corrupt_or_newer_library_is_named_and_unchanged():
    save_conversation("Hi")
    path = Library().path
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA user_version = 2")
    database.close()
    with pytest.raises(StorageError, match="format 2"):
        save_conversation("Again")
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="not a database"):
        list_titles()
    assert path.read_bytes() == b"not a database" * 100


def test_a_library_of_format_1_loads_completely(atlas_home):
    atlas_home.mkdir()
    shutil.copy(Path(__file__).with_name("library-1.sqlite"), atlas_home / "library.sqlite")
    assert [(entry.title, entry.name, entry.turns) for entry in Library().list()] == [
        ("Hello", "stay", 2),
        ("A greeting", None, 1),
    ]
    book, runs = create_counting_tool()
    with create_conversation("Booked", tools=[book], name="stay") as chat:
        assert (chat.turns[0].text, chat.state, chat.pending[0].approve()) == (
            "Hi there",
            {"guests": 2},
            True,
        )
        assert (chat.turns[1].wait(TIMEOUT_SECONDS).text, runs) == ("Booked", [("Rome", 3)])
        assert chat.tools["ping"]()["result"] == "pong"
    totals = usage_totals.read_all_time_totals()
    assert (totals["usd"], totals["rounds"], totals["usage"]["input_tokens"]) == (0.25, 1, 10)
