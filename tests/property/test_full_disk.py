"""When writes fail, the conversation continues, the error names the cause, and stored data stays intact.

Root ignores file permissions, so a full disk is simulated with `RLIMIT_FSIZE` or SQLite's `max_page_count`.
"""

import contextlib
import json
import re
import sqlite3
import subprocess
import sys

import pytest
from support.agents import TIMEOUT_SECONDS, create_chat_conversation, create_counting_tool, wait_until
from support.paths import ROOT

from atlas_widgets import Agent, AtlasChat, Replay, TemplateTool
from atlas_widgets.errors import StorageError
from atlas_widgets.storage import usage_totals
from atlas_widgets.storage.library import Library
from atlas_widgets.storage.settings import read_settings, write_setting
from atlas_widgets.storage.sqlite import get_atlas_home as get_home_directory
from atlas_widgets.storage.vault import Vault
from atlas_widgets.testing import ScriptedModel, Usage, call

resource = pytest.importorskip("resource")
LONG_TEXT = "word" * 20_000


@contextlib.contextmanager
def simulate_full_disk():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (16, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def get_storage_error_message(operation):
    with pytest.raises(StorageError) as caught:
        operation()
    return str(caught.value)


def get_notices(chat):
    return [item["value"]["message"] for item in chat.record().wire if item.get("name") == "NOTICE"]


def write_everything_on_a_full_disk(home):
    """Return each failed write's error message. Runs in a subprocess, as `RLIMIT_FSIZE` is process-wide."""
    chat, vault = create_chat_conversation("One", "Two", "Three", name="trip"), Vault()
    chat.ask("First")
    saved = [home / "trip.jsonl", home / "trip.html"]
    for path in saved:
        chat.record().save(path)
    write_setting("theme", "dark")
    vault.remember("gemini", "the-first-key", "a passphrase")
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    with simulate_full_disk():
        chat.ask("Second")
        error_messages = {
            "log": get_storage_error_message(lambda: chat.record().save(saved[0])),
            "page": get_storage_error_message(lambda: chat.record().save(saved[1])),
            "library": get_storage_error_message(chat.save),
            "settings": get_storage_error_message(lambda: write_setting("theme", "light")),
            "vault": get_storage_error_message(
                lambda: vault.remember("gemini", "the-second-key", "a passphrase")
            ),
            "total": get_storage_error_message(lambda: usage_totals.add_round(Usage(1), 0.1)),
            "named chat": "".join(get_notices(chat)),
        }
        assert [entry.turns for entry in Library().list()] == [1]
    assert {path: path.read_bytes() for path in before} == before
    assert list(home.rglob("*.tmp")) == []
    chat.ask("Third")
    chat.close()
    return error_messages


def test_a_full_disk_corrupts_no_file_and_is_reported(atlas_home):
    child = subprocess.run(
        [sys.executable, "-m", "property.test_full_disk"], cwd=ROOT / "tests", capture_output=True
    )
    assert child.returncode == 0, child.stderr.decode()
    error_messages = json.loads(child.stdout)
    assert {
        operation_name: message
        for operation_name, message in error_messages.items()
        if not re.search("too large|disk", message)
    } == {}
    assert all(str(atlas_home) in message for message in error_messages.values())
    assert (read_settings()["theme"], len(Replay.load(atlas_home / "trip.html").events) > 0) == ("dark", True)
    with create_chat_conversation(name="trip") as resumed:
        assert [turn.text for turn in resumed.turns] == ["One", "Two", "Three"]


@pytest.fixture(params=[("max_page_count = 1", "disk is full"), ("query_only = ON", "readonly")], ids=str)
def make_unwritable(request, monkeypatch):
    """Return a context manager in which SQLite writes fail. It yields the expected error text."""
    (pragma, cause), connect = request.param, sqlite3.connect

    def connect_with_pragma(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute(f"PRAGMA {pragma}")
        return database

    @contextlib.contextmanager
    def restrict_writes():
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", connect_with_pragma)
            yield cause

    return restrict_writes


def test_a_named_chat_saves_pending_turns_once_writes_succeed(make_unwritable):
    with create_chat_conversation("One", LONG_TEXT, name="trip") as chat:
        chat.ask("First")
        with make_unwritable() as cause:
            chat.ask("Second")
            assert (chat.is_stored, cause in "".join(get_notices(chat))) == (False, True)
            assert cause in get_storage_error_message(chat.save)
    assert [(entry.name, entry.turns) for entry in Library().list()] == [("trip", 2)]


def test_a_named_chat_resumes_from_a_library_that_cannot_be_written(make_unwritable):
    with create_chat_conversation("One", name="trip") as chat:
        chat.ask("First")
    with make_unwritable() as cause, create_chat_conversation(LONG_TEXT, name="trip") as resumed:
        resumed.ask("Second")
        assert ([turn.text for turn in resumed.turns], cause in "".join(get_notices(resumed))) == (
            ["One", LONG_TEXT],
            True,
        )


def test_running_the_cell_again_keeps_the_turns_that_were_not_stored(make_unwritable):
    older = create_chat_conversation("One", LONG_TEXT, name="trip")
    older.ask("First")
    with make_unwritable():
        older.ask("Second")
        newer = create_chat_conversation("Three", name="trip")
        assert [turn.text for turn in newer.turns] == ["One", LONG_TEXT]
    newer.ask("Third")
    newer.close()
    assert [entry.turns for entry in Library().list() if entry.name == "trip"] == [3]


def test_resume_false_stores_the_unsaved_turns_of_a_closed_chat(make_unwritable):
    create_chat_conversation("One", name="other").ask("First")
    with make_unwritable(), create_chat_conversation(LONG_TEXT, name="trip") as older:
        older.ask("Unstored")
    with create_chat_conversation(name="trip", resume=False) as newer:
        assert newer.turns == []
    assert Library().open(Library().list("Unstored")[0]).wire == older.record().wire


def test_running_the_cell_again_keeps_the_turns_where_there_is_no_library(atlas_home):
    atlas_home.write_text("a file is in the way")
    create_chat_conversation("One", name="trip").ask("First")
    with create_chat_conversation(name="trip") as newer:
        assert [turn.text for turn in newer.turns] == ["One"]


def test_a_rejected_call_is_not_reopened_after_a_failed_write(make_unwritable):
    book, runs = create_counting_tool()
    older = create_chat_conversation(call("book", city="Rome"), LONG_TEXT, tools=[book], name="trip")
    interrupt = older.start("Go").next_interrupt(TIMEOUT_SECONDS)
    with make_unwritable():
        interrupt.reject(LONG_TEXT)
        older.turns[0].wait(TIMEOUT_SECONDS)
        with create_chat_conversation(tools=[book], name="trip") as newer:
            assert (newer.pending, runs) == ([], [])


def test_a_chat_works_where_its_home_cannot_be_made(atlas_home):
    atlas_home.write_text("a file is in the way")
    model = ScriptedModel([["One", Usage(5, 0, 2, 0)], "Other"])
    model.counts_for_all_time = True
    with contextlib.closing(AtlasChat(Agent("a"), model=model)) as chat:
        answers = []
        chat.send = lambda answer, buffers=None: answers.append(answer["error"])
        chat.tools.add(TemplateTool("made", "Made up.", template={}))
        assert (chat.tools.unsaved, str(atlas_home) in "".join(get_notices(chat))) == (["made"], True)
        assert chat.ask("First").usage == Usage(5, 0, 2, 0)
        actions = [
            {"type": "all_time"},
            {"type": "save", "turn": None},
            {"type": "redo", "turn": 0, "text": "New"},
        ]
        for serial, action in enumerate(actions, 1):
            chat._receive_message(
                {"client": "c", "serial": serial, "action": json.dumps(action), "repeatable": False}
            )
        wait_until(lambda: chat.status == "idle")
        assert [error and str(atlas_home) in error for error in answers] == [True, True, None]
        assert ("One" in json.dumps(chat.earlier[0].wire), chat.turns[0].text) == (True, "Other")


if __name__ == "__main__":
    print(json.dumps(write_everything_on_a_full_disk(get_home_directory())))
