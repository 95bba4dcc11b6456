"""Every wait terminates, and process forks and signals leave a conversation usable."""

import asyncio
import subprocess
import sys
import textwrap

import pytest
from support import remote
from support.agents import TIMEOUT_SECONDS, assert_valid_log, create_conversation, create_counting_tool
from support.paths import ROOT

from atlas_widgets import Agent, ApprovalRequired, AtlasChat, Conversation, Library
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.errors import AtlasTimeoutError
from atlas_widgets.models import Heartbeat, Model, Text
from atlas_widgets.testing import ScriptedModel, call

PRELUDE = """
import os, signal, sys, threading, time
from support.agents import assert_valid_log, create_counting_tool, create_conversation
from atlas_widgets import *
from atlas_widgets.testing import call

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        work()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
"""
needs_fork = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork or alarm")


def run_script(source):
    command = [sys.executable, "-Wignore", "-c", PRELUDE + textwrap.dedent(source)]
    process = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, timeout=90)
    assert (process.returncode, process.stderr) == (0, "")


@needs_fork
def test_a_forked_child_continues_with_old_and_new_conversations():
    run_script("""
        async def wait() -> str:
            return "Waited"
        chat = create_conversation(*[call("wait"), "Done"] * 2, tools=[wait], on_interrupt=print)
        chat.ask("One")
        def work():
            assert chat.ask("Two").tool_calls[0].result == "Waited"
            assert create_conversation("New", name="child").ask("Hi").text == "New"
        in_child(work)
        assert chat.ask("Three").text == "Done"
    """)


@needs_fork
def test_a_forked_child_neither_runs_the_parents_interrupt_nor_takes_its_name():
    run_script("""
        book, runs = create_counting_tool()
        chat = create_conversation("One", call("book", city="Rome"), "Done", tools=[book], name="trip")
        chat.ask("First")
        turn = chat.start("Book")
        pause = turn.next_interrupt()
        def work():
            assert (chat.pending, pause.approve(), turn.wait().finish_reason) == ([], False, "ERROR")
            assert (chat.ask("In the child").text, runs) == ("Done", [])
            assert_valid_log(chat)
        in_child(work)
        def take_name():
            try:
                create_conversation(name="trip")
            except AtlasError:
                return
            sys.exit("The parent has lost its claim.")
        in_child(take_name)
        pause.approve()
        assert (turn.wait().text, len(runs)) == ("Done", 1)
    """)
    assert {(entry.name, entry.turns) for entry in Library().list()} == {("trip", 2), (None, 3)}


@needs_fork
def test_a_fork_in_the_middle_of_a_stream_leaves_the_child_a_valid_log():
    run_script("""
        from atlas_widgets.testing import ScriptedModel
        chat = Conversation(Agent("a"), model=ScriptedModel(["word " * 10_000], delay=0.01))
        turn = chat.start("Go")
        while not turn.text:
            time.sleep(0.01)
        def work():
            chat.model = ScriptedModel(["Again"])
            assert chat.ask("Hi").text == "Again"
            assert_valid_log(chat)
        in_child(work)
    """)


@pytest.mark.parametrize("chat_type", [Conversation, AtlasChat])
def test_an_interrupt_at_any_function_call_of_ask_leaves_a_working_conversation(chat_type):
    def create_interrupting_profiler(call_index):
        def profile(frame, event, _):
            nonlocal call_index
            if event == "call" and (call_index := call_index - 1) == 0:
                raise KeyboardInterrupt

        return profile

    create_conversation("Imports").ask("Hi")
    for call_index in range(1, 120):
        chat = chat_type(Agent("a"), model=ScriptedModel(["Hello"] * 2))
        try:
            sys.setprofile(create_interrupting_profiler(call_index))
            chat.ask("One")
        except KeyboardInterrupt:
            chat.cancel()
        finally:
            sys.setprofile(None)
        assert chat.start("Two").wait(TIMEOUT_SECONDS / 4).text == "Hello", call_index
        assert_valid_log(chat)
        chat.close()


@needs_fork
def test_a_signal_in_the_first_milliseconds_of_ask_leaves_a_working_conversation():
    run_script("""
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        create_conversation("Imports").ask("Hi")
        for step in range(1, 300):
            chat = create_conversation("Hello", "Hello", name="trip" if step % 10 == 0 else None)
            try:
                signal.setitimer(signal.ITIMER_REAL, step * 5e-6)
                chat.ask("One")
                time.sleep(1)
            except KeyboardInterrupt:
                pass
            assert chat.start("Two").wait(5).text == "Hello", step
            assert_valid_log(chat)
    """)


async def await_turn(turn):
    await asyncio.wait_for(turn, TIMEOUT_SECONDS)


@pytest.mark.timeout(TIMEOUT_SECONDS)
@pytest.mark.parametrize("chat_type", [Conversation, AtlasChat])
@pytest.mark.parametrize("wait", [lambda turn: asyncio.run(await_turn(turn)), lambda turn: turn.wait()])
def test_every_wait_in_a_script_raises_at_an_interrupt(chat_type, wait):
    book, runs = create_counting_tool()
    chat = chat_type(Agent("a", tools=[book]), model=ScriptedModel([call("book", city="Rome"), "Done"]))
    turn = chat.start("Go")
    with pytest.raises(ApprovalRequired) as caught:
        wait(turn)
    with pytest.raises(ApprovalRequired, match="an earlier turn"):
        chat.start("Queued").next_interrupt()
    caught.value.interrupt.approve()
    assert (turn.wait().text, len(runs)) == ("Done", 1)
    chat.close()


class RepeatingModel(Model):
    provider, name = "test", "repeating"

    def __init__(self, chunk):
        self.chunk = chunk

    async def stream(self, request):
        while True:
            await asyncio.sleep(0.005)
            yield self.chunk


@pytest.mark.parametrize("chunk", [Heartbeat(), Text("")])
def test_a_stream_of_empty_chunks_times_out(chunk):
    turn = Conversation(Agent("a"), model=RepeatingModel(chunk), first_chunk_timeout=0.2).start("Go")
    assert "only empty chunks for 2 s" in str(turn.wait(TIMEOUT_SECONDS / 2).error)


def test_a_round_has_a_limit_on_its_total_time():
    with pytest.raises(AtlasTimeoutError, match="raise round_timeout"):
        Conversation(Agent("a"), model=RepeatingModel(Text("more ")), round_timeout=0.2).ask("Go")
    with remote.run_remote_server([remote.create_run_started(), remote.HANG]) as server:
        chat = Conversation(RemoteAgent(server.url), round_timeout=0.2)
        with pytest.raises(AtlasTimeoutError, match="Raise round_timeout"):
            chat.ask("Go")
    assert_valid_log(chat)
