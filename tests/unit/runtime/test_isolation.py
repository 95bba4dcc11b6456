"""User code runs with its caller's context variables, and does not block other conversations."""

import asyncio
import contextlib
import contextvars
import decimal
import gc
import threading
import weakref

import numpy as np
import pandas as pd
import pytest
from mcp.server import MCPServer
from support.agents import TIMEOUT_SECONDS, create_conversation, create_counting_tool, wait_until

from atlas_widgets import Agent, Approval, AtlasChat, Conversation, mcp_tools, tool, ui
from atlas_widgets.errors import AtlasTimeoutError
from atlas_widgets.testing import ScriptedModel, call

TENANT = contextvars.ContextVar("tenant", default="nobody")


def create_context_probe(contexts):
    def record_context(location):
        contexts[location] = TENANT.get(), decimal.getcontext().prec

    def sync_tool() -> None:
        record_context("sync tool")

    async def async_tool() -> None:
        record_context("async tool")

    async def predicate():
        record_context("predicate")
        return True

    def generate_reply(_):
        record_context("model")
        return [call("sync_tool"), call("async_tool"), call("main_tool")]

    approval = Approval(when=predicate, preview=lambda: record_context("preview"))
    tools = [
        tool(sync_tool, requires_approval=approval, card=lambda _: record_context("card")),
        async_tool,
        tool(lambda: record_context("main tool"), name="main_tool", main_thread=True),
    ]
    agent = Agent("a", lambda: record_context("instructions") or "", tools=tools)
    return agent, {
        "model": ScriptedModel([generate_reply, "Done"] * 2),
        "on_interrupt": lambda p: record_context("answer") or p.approve(),
    }


@contextlib.contextmanager
def set_tenant_context(name, precision):
    with TENANT.set(name), decimal.localcontext(prec=precision):
        yield


def test_users_code_sees_the_context_of_each_turns_caller():
    contexts = {}
    agent, options = create_context_probe(contexts)
    chat = Conversation(agent, **options)
    for expected in [("acme", 5), ("globex", 50)]:
        with set_tenant_context(*expected):
            chat.ask("Go")
        assert (len(contexts), set(contexts.values())) == (9, {expected})


def test_a_turn_from_the_page_sees_the_context_that_made_the_chat():
    contexts = {}
    agent, options = create_context_probe(contexts)
    with set_tenant_context("acme", 5):
        chat = AtlasChat(agent, **options)
    chat._handle_action({"type": "say", "text": "Go"}, "page", ())
    chat.turns[0].wait(TIMEOUT_SECONDS)
    chat.close()
    assert set(contexts.values()) == {("acme", 5)}


def test_a_finished_turn_holds_none_of_its_callers_values():
    chat = create_conversation("Hello")
    with TENANT.set(value := ui.Text("held")):
        chat.ask("Hi")
    reference = weakref.ref(value)
    del value
    wait_until(lambda: gc.collect() is not None and reference() is None)


@pytest.fixture
def block():
    """Yield a function that sets `block.started` and then blocks its thread until the test ends."""
    released = threading.Event()

    def block():
        block.started_calls.set()
        released.wait(TIMEOUT_SECONDS)

    block.started_calls = threading.Event()
    yield block
    released.set()


def start_async_tool(block):
    async def work() -> None:
        block()

    return create_conversation(call("work"), "Done", tools=[work]).start("Go")


def start_async_predicate(block):
    async def predicate():
        block()

    return create_conversation(
        call("work"), "Done", tools=[tool(lambda: None, name="work", requires_approval=predicate)]
    ).start("Go")


def start_function_model(block):
    async def generate_reply(_):
        block()
        yield "Done"

    return Conversation(Agent("a"), model=generate_reply).start("Go")


def start_mcp_handler(block):
    server = MCPServer("slow")

    @server.tool()
    async def work() -> None:
        block()

    return create_conversation(call("work"), "Done", tools=[mcp_tools(server, trusted=["work"])]).start("Go")


@pytest.mark.parametrize(
    "start_blocker", [start_async_tool, start_async_predicate, start_function_model, start_mcp_handler]
)
def test_code_that_blocks_stalls_no_other_conversation_and_stop_still_works(start_blocker, block):
    async def wait_for_blocker() -> str:
        while not block.started_calls.is_set():
            await asyncio.sleep(0.005)
        return "Free"

    model = ScriptedModel([call("wait_for_blocker"), "One two three"], delay=0.01)
    other = Conversation(Agent("b", tools=[wait_for_blocker]), model=model).start("Go")
    wait_until(lambda: [tool_call.status for tool_call in other.tool_calls] == ["running"])
    blocked = start_blocker(block)
    assert other.wait(TIMEOUT_SECONDS / 2).text == "One two three"
    blocked.cancel()
    assert blocked.wait(TIMEOUT_SECONDS / 4).finish_reason == "CANCELLED"


def test_a_blocked_agent_does_not_block_its_other_conversations(block):
    async def work(blocks: bool) -> str:
        return block() if blocks else "Free"

    agent = Agent("a", tools=[work])
    create_conversation(call("work", blocks=True), "Done", agent=agent).start("Go")
    block.started_calls.wait(TIMEOUT_SECONDS)
    assert (
        create_conversation(call("work", blocks=False), "Done", agent=agent)
        .start("Go")
        .wait(TIMEOUT_SECONDS / 2)
        .text
        == "Done"
    )


def test_a_model_that_blocks_times_out(block):
    async def generate_reply(_):
        block()
        yield "Late"

    turn = Conversation(Agent("a"), model=generate_reply, first_chunk_timeout=0.1, retries=0).start("Go")
    assert isinstance(turn.wait(TIMEOUT_SECONDS / 2).error, AtlasTimeoutError)


def test_conversations_of_one_agent_can_share_a_loop_bound_object():
    lock, loops = asyncio.Lock(), set()

    async def work() -> None:
        async with lock:
            loops.add(asyncio.get_running_loop())
            await asyncio.sleep(0.01)

    agent = Agent("a", tools=[work])
    for _ in range(2):
        turns = [create_conversation(call("work"), "Done", agent=agent).start("Go") for _ in range(8)]
        assert {turn.wait(TIMEOUT_SECONDS).tool_calls[0].status for turn in turns} == {"done"}
    assert len(loops) == 1


def test_an_agent_keeps_its_loop_while_another_agent_runs():
    loops, released = [], threading.Event()

    async def note_loop() -> None:
        loops.append(asyncio.get_running_loop())

    async def wait() -> None:
        while not released.is_set():
            await asyncio.sleep(0.005)

    create_conversation(call("note_loop"), "Done", tools=[note_loop]).ask("Go")
    other = create_conversation(call("wait"), "Done", tools=[wait]).start("Go")
    wait_until(lambda: [tool_call.status for tool_call in other.tool_calls] == ["running"])
    create_conversation(call("note_loop"), "Done", tools=[note_loop]).ask("Go")
    released.set()
    assert (other.wait(TIMEOUT_SECONDS).text, loops[0]) == ("Done", loops[1])


@pytest.mark.parametrize("chat_type", [Conversation, AtlasChat])
def test_a_fork_has_agents_of_its_own(chat_type):
    billing = Agent("billing", "Bills")
    billing.handoffs.append(desk := Agent("desk", "A", handoffs=[billing]))
    chat = chat_type(desk, model=ScriptedModel(["One"]))
    fork = chat.fork(chat.ask("Hi"))
    fork.agent.instructions = fork.agent.handoffs[0].instructions = "B"
    fork.agent.tools.append(create_counting_tool()[0])
    assert (desk.instructions, billing.instructions, desk.tools) == ("A", "Bills", [])
    assert fork.agent.handoffs[0].handoffs == [fork.agent]
    for item in (chat, fork):
        item.close()


class Container:
    def __init__(self, content):
        self.content = content


@pytest.mark.parametrize(
    "create_result",
    [
        lambda: bytes(50_000_000),
        lambda: np.empty(50_000_000, dtype=np.uint8)[:10],
        lambda: pd.DataFrame(np.empty((625_000, 10)), copy=False),
        lambda: pd.DataFrame({"blob": [bytes(1_000_000) for _ in range(50)]}),
        lambda: {"parts": [bytes(100_000) for _ in range(500)]},
        lambda: Container(bytes(50_000_000)),
    ],
    ids=["bytes", "view", "frame", "frame of objects", "nested", "object"],
)
def test_results_in_memory_are_bounded_by_bytes(create_result):
    chat = create_conversation(*[call("fetch"), "Done"] * 8, tools=[tool(create_result, name="fetch")])
    is_kept = [
        not isinstance(tool_call.result, str)
        for tool_call in [chat.ask("Go").tool_calls[0] for _ in range(8)]
    ]
    assert is_kept[:4] == [False] * 4 and is_kept[-3:] == [True] * 3
