"""Storage failures are reported, and never overwrite or duplicate stored data."""

import contextlib
import sqlite3
import stat
import subprocess
import sys

import pytest
from support.agents import (
    TIMEOUT_SECONDS,
    create_chat_conversation,
    create_conversation,
    create_counting_tool,
    serialize_events,
    wait_until,
)

from atlas_widgets import Agent, AtlasChat, Library
from atlas_widgets.errors import StorageError
from atlas_widgets.testing import ScriptedModel, call

ROME = call("book", city="Rome")


@pytest.fixture
def lock_library(monkeypatch):
    monkeypatch.setattr("atlas_widgets.storage.sqlite._BUSY_TIMEOUT_SECONDS", 0.05)

    @contextlib.contextmanager
    def lock_library():
        with contextlib.closing(sqlite3.connect(Library().path, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            yield

    return lock_library


def get_stored_texts(name):
    with create_conversation(name=name) as resumed:
        return [turn.text for turn in resumed.turns]


@pytest.mark.parametrize("open_chat", [create_conversation, create_chat_conversation])
def test_a_named_chat_never_starts_empty_while_the_library_is_locked(open_chat, lock_library):
    with create_conversation("One", name="trip") as chat:
        chat.ask("First")
    with lock_library(), pytest.raises(StorageError, match="locked"):
        open_chat(name="trip")
    assert get_stored_texts("trip") == ["One"]


def test_a_script_gets_an_error_for_each_failed_write_and_loses_nothing(lock_library):
    chat = create_conversation("One", "Two", "Three", name="trip")
    chat.ask("First")
    with lock_library():
        for operation in (lambda: chat.ask("Second"), lambda: chat.start("Third").wait(), chat.close):
            with pytest.raises(StorageError, match=r"not saved yet.*locked"):
                operation()
    assert get_stored_texts("trip") == ["One", "Two", "Three"]


def test_a_chat_reports_a_failed_write_and_retries_it(lock_library):
    with create_chat_conversation("One", "Two", name="trip") as chat:
        chat.ask("First")
        with lock_library():
            assert (chat.ask("Second").text, "locked" in str(serialize_events(chat))) == ("Two", True)
        wait_until(lambda: "this conversation is saved" in str(serialize_events(chat)))
        assert Library().list()[0].turns == 2


def test_a_chat_whose_library_appears_later_leaves_the_stored_conversation_its_name(atlas_home, tmp_path):
    with create_conversation("Stored", name="trip") as chat:
        chat.ask("First")
    atlas_home.rename(unmounted := tmp_path / "unmounted")
    atlas_home.write_text("a file is in the way")
    with create_chat_conversation("New", name="trip") as chat:
        chat.ask("Second")
        atlas_home.unlink()
        unmounted.rename(atlas_home)
    assert (get_stored_texts("trip"), len(Library().list("Second"))) == (["Stored"], 1)


def test_a_library_that_is_deleted_gets_the_whole_conversation_again():
    with create_conversation("One", "Two", name="trip") as chat:
        chat.ask("First")
        Library().path.unlink()
        with create_conversation("Unrelated", name="other") as other:
            other.ask("Hi")
        chat.ask("Second")
    assert (get_stored_texts("trip"), get_stored_texts("other")) == (["One", "Two"], ["Unrelated"])


def test_changes_that_are_unsaved_at_exit_are_reported():
    script = """if True:
        from atlas_widgets import Agent, Conversation, Library
        chat = Conversation(Agent("a"), name="trip")
        Library().path.write_bytes(b"damaged" * 100)
        chat.state = {"total": 1}"""
    assert (
        "are not saved"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize(
    "last_step", ["", "Conversation(Agent('a'), name='trip').close()"], ids=["exit", "reopen"]
)
def test_unsaved_turns_do_not_take_the_name_from_a_newer_conversation(last_step):
    script = f"""if True:
        import contextlib
        from atlas_widgets import Agent, AtlasError, Conversation, Library
        from atlas_widgets.testing import ScriptedModel
        chat = Conversation(Agent("a"), model=ScriptedModel(["One", "Unsaved"]), name="trip")
        chat.ask("First")
        intact = Library().path.read_bytes()
        Library().path.write_bytes(b"damaged" * 100)
        for act in (lambda: chat.ask("Second"), chat.close):
            with contextlib.suppress(AtlasError):
                act()
        Library().path.write_bytes(intact)
        input("closed\\n")
        {last_step}"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as first:
        first.stdout.readline()
        with create_conversation("Two", name="trip") as second:
            second.ask("Meanwhile")
        first.communicate("\n")
    assert (get_stored_texts("trip"), len(Library().list("Unsaved"))) == (["One", "Two"], 1)


def test_idle_conversations_hold_no_descriptor_each():
    pytest.importorskip("resource")
    script = """if True:
        import resource
        from atlas_widgets import Agent, Conversation
        from atlas_widgets.testing import ScriptedModel
        resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))
        chats = [Conversation(Agent("a"), model=ScriptedModel(["Hi"]), name=f"chat {n}") for n in range(80)]
        for chat in chats:
            chat.ask("Hi")"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert [entry.turns for entry in Library().list()] == [1] * 80


def test_continue_is_rejected_while_the_named_chat_is_open_and_is_a_copy_afterwards():
    book, runs = create_counting_tool()
    original = create_conversation(ROME, tools=[book], name="x")
    original.start("Go").next_interrupt(TIMEOUT_SECONDS)
    action = {"type": "continue_entry", "entry": Library().list()[0].id}
    with contextlib.closing(AtlasChat(Agent("helper", tools=[book]), model=ScriptedModel([]))) as other:
        with pytest.raises(StorageError, match="'x' is open"):
            other._handle_action(action, "page", ())
        assert other.pending == []
        original.persistence.detach_journal()  # simulates a kernel shutdown
        other._handle_action(action, "page", ())
        assert ([interrupt.is_copy for interrupt in other.pending], runs) == ([True], [])


def test_a_loaded_or_forked_interrupt_is_a_copy_also_after_a_resume_and_an_original_is_not():
    book, _ = create_counting_tool()
    original = create_conversation(ROME, tools=[book], name="x")
    original.start("Go").next_interrupt(TIMEOUT_SECONDS)
    fork = original.fork(original.start("Queued"))
    create_conversation(tools=[book], name="y").load(original.record())
    resumed = [create_conversation(tools=[book], name=name) for name in "xy"]
    assert [chat.pending[0].is_copy for chat in (fork, *resumed)] == [True, False, True]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
@pytest.mark.parametrize("name", ["chat.jsonl", "chat.html"])
def test_a_saved_replay_has_mode_600(name, tmp_path):
    (chat := create_conversation("Hello")).ask("Hi")
    for _ in ("new", "replaced"):
        chat.record().save(path := tmp_path / name)
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        path.chmod(0o644)
