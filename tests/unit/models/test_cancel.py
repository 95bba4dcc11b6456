import asyncio
import sys
import threading

import pytest
from support.provider_openai import create_call_delta, create_delta
from support.provider_rounds import create_request
from support.provider_server import HANG

import atlas_widgets


def test_closing_the_generator_closes_the_connection_without_the_garbage_collector(server):
    async def stop_after_one_chunk():
        abandoned = []
        sys.set_asyncgen_hooks(finalizer=abandoned.append)
        chunks = server.create_model().stream(create_request())
        await anext(chunks)
        await chunks.aclose()
        closed = await asyncio.to_thread(server.client_disconnected.wait, 10)
        while abandoned:
            await abandoned.pop().aclose()
        return closed

    server.queue_responses([server.create_first_event("Half"), HANG])
    assert asyncio.run(stop_after_one_chunk())


def cancel_and_assert_usable(chat, turn, server):
    chat.cancel()
    assert turn.wait(30).finish_reason == "CANCELLED"
    assert all(call.output for call in turn.tool_calls)
    server.queue_responses(server.create_text_stream("Ok"))
    assert chat.ask("hi").text == "Ok"
    assert server.rejection_messages == []


@pytest.mark.parametrize("stage", ["before output", "during text", "after a call"])
def test_stop_mid_stream(stage, server, create_conversation):
    executed_cities = []

    def find(city: str) -> None:
        executed_cities.append(city)

    events = {
        "during text": [server.create_first_event("Half")],
        "after a call": server.create_call_stream("find", city="Oslo")[:1],
    }
    server.queue_responses([*events.get(stage, ()), HANG])
    chat = create_conversation(server.create_model(), find)
    turn = chat.start("go")
    assert server.is_stalled.wait(30)
    cancel_and_assert_usable(chat, turn, server)
    assert server.client_disconnected.wait(30)
    assert executed_cities == []


def test_stop_during_arguments(openai, create_conversation):
    def find(city: str) -> str:
        return city

    openai.queue_responses(
        [create_delta(reasoning="Hm"), create_call_delta("find", '{"city": "Os', index=0, id="a"), HANG]
    )
    chat = create_conversation(openai.create_model(), find)
    turn = chat.start("go")
    while not turn.tool_calls:
        assert not openai.client_disconnected.wait(0.01)
    cancel_and_assert_usable(chat, turn, openai)
    assert openai.client_disconnected.wait(30)


def test_stop_during_approval(server, create_conversation):
    executed_cities = []

    @atlas_widgets.tool(requires_approval=True)
    def book(city: str) -> None:
        executed_cities.append(city)

    server.queue_responses(server.create_call_stream("book", city="Oslo"))
    chat = create_conversation(server.create_model(), book)
    turn = chat.start("go")
    assert turn.next_interrupt(30).tool == "book"
    cancel_and_assert_usable(chat, turn, server)
    assert executed_cities == []


def test_stop_during_the_tool(server, create_conversation):
    started = threading.Event()

    async def linger() -> None:
        started.set()
        await asyncio.Event().wait()

    server.queue_responses(server.create_call_stream("linger"))
    chat = create_conversation(server.create_model(), linger)
    turn = chat.start("go")
    assert started.wait(30)
    cancel_and_assert_usable(chat, turn, server)
