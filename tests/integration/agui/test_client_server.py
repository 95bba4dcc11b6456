"""Atlas's client against Atlas's server."""

import pytest
from support.agents import TIMEOUT_SECONDS, create_counting_tool, serialize_events
from support.agui_verifiers import assert_verified

from atlas_widgets import Agent, Choice, Conversation, Option, Prompt, ToolContext, ToolError, ui
from atlas_widgets.agui import RemoteAgent, serve
from atlas_widgets.errors import ProviderError
from atlas_widgets.testing import ScriptedModel, call


@pytest.fixture
def serve_script():
    """Given a script and tools, starts a server and returns a factory of conversations connected to it."""
    servers = []

    def start_server(script, tools):
        servers.append(server := serve(Agent("served", tools=tools), model=ScriptedModel(script)))
        return lambda **options: Conversation(RemoteAgent(server.url, headers=server.headers), **options)

    yield start_server
    for server in servers:
        server.close()


def test_an_approval_shows_the_defaults_and_checks_an_edit_by_the_tools_schema(serve_script):
    book, runs = create_counting_tool()
    chat = serve_script([call("book", city="Rome"), "Booked"], [book])()
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert (interrupt.args, turn.tool_calls[0].pause["question"]) == ({"city": "Rome", "nights": 1}, "")
    with pytest.raises(ValueError, match="nights"):
        interrupt.approve({"nights": 1.5})
    interrupt.approve({"nights": 2})
    assert (turn.wait(TIMEOUT_SECONDS).text, runs) == ("Booked", [("Rome", 2)])
    assert_verified(serialize_events(chat))


def test_a_choice_is_made_refused_with_a_note_and_stopped(serve_script):
    def offer() -> Choice:
        return Choice("Which?", [Option("a", "Aisle", {"Price": 3}), Option("w", "Window")])

    def echo(request):
        return request.messages[-1].text

    chat = serve_script([call("offer"), "Chosen", call("offer"), echo, call("offer"), echo], [offer])()
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert [(option.title, option.details) for option in interrupt.options] == [
        ("Aisle", {"Details": "Price: 3"}),
        ("Window", {}),
    ]
    interrupt.select("w")
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result["title"] == "Window"

    turn = chat.start("Again")
    turn.next_interrupt(TIMEOUT_SECONDS).reject("By train")
    assert (turn.wait(TIMEOUT_SECONDS).text, turn.tool_calls[0].status) == ("By train", "rejected")

    chat.start("Once more").next_interrupt(TIMEOUT_SECONDS)
    chat.cancel()
    assert chat.ask("Hello").text == "Hello"
    assert [row for turn in chat.turns for row in turn.timeline() if row["kind"] == "event"] == []


def test_a_failed_tool_shows_as_failed_and_a_click_reaches_the_agent(serve_script):
    def broken() -> str:
        raise ToolError("No such order")

    def card() -> ui.Component:
        return ui.Button("More", action="more")

    chat = serve_script(
        [[call("broken"), call("card")], "Here", lambda request: request.messages[-1].text], [broken, card]
    )()
    failed_call, card_call = chat.ask("Go").tool_calls
    assert (failed_call.status, card_call.output) == ("error", "The card is now shown to the user.")
    [(name, record)] = chat.session.log.reducer.surfaces.items()
    surface = record.operations[0]["createSurface"]["surfaceId"]
    click = {"name": "more", "surfaceId": surface, "sourceComponentId": "root", "context": {}, "data": {}}
    assert '"action": "more"' in chat.click(name, click).wait(TIMEOUT_SECONDS).text


def test_fifty_conversations_at_once_each_get_their_own_events(serve_script):
    book, runs = create_counting_tool()

    def create_reply(request):
        last_message = request.messages[-1]
        return (
            call("book", city=last_message.text)
            if isinstance(last_message, Prompt)
            else f"{last_message.calls[0].output}. " * 40
        )

    connect, cities = serve_script([create_reply] * 100, [book]), [f"City{n}" for n in range(50)]
    turns = [connect(on_interrupt=lambda interrupt: interrupt.approve()).start(city) for city in cities]
    assert [turn.wait(120).text for turn in turns] == [f"1 nights in {city}. " * 40 for city in cities]
    assert sorted(runs) == sorted((city, 1) for city in cities)


def test_retry_after_a_failure_keeps_the_servers_tool_history(serve_script):
    book, _ = create_counting_tool(requires_approval=False)

    def get_first_output(request):
        return request.messages[1].calls[0].output

    chat = serve_script(
        [call("book", city="Rome"), "Booked", ProviderError("Down"), get_first_output], [book]
    )()
    chat.ask("One")
    assert chat.start("Two").wait(TIMEOUT_SECONDS).finish_reason == "ERROR"
    assert chat.retry().wait(TIMEOUT_SECONDS).text == "1 nights in Rome"


def test_retry_resumes_after_a_stream_timeout():
    def slow(ctx: ToolContext) -> None:
        ctx.stopped.wait(TIMEOUT_SECONDS)

    with serve(Agent("cut", tools=[slow]), model=ScriptedModel([call("slow"), "Answer"])) as server:
        chat = Conversation(RemoteAgent(server.url, headers=server.headers, timeout=2))
        assert chat.start("Go").wait(TIMEOUT_SECONDS).finish_reason == "ERROR"
        chat.agent = RemoteAgent(server.url, headers=server.headers)
        assert chat.retry().wait(TIMEOUT_SECONDS).text == "Answer"


def test_an_approval_that_could_not_be_sent_is_asked_again_on_retry():
    book, runs = create_counting_tool()
    agent = Agent("restarted", tools=[book])
    with serve(agent, model=ScriptedModel([call("book", city="Rome")])) as server:
        chat = Conversation(RemoteAgent(server.url, headers=server.headers))
        turn = chat.start("Go")
        interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    interrupt.approve()
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].status == "cancelled"
    with serve(agent, model=ScriptedModel(["Booked"]), port=server.port, token=server.token):
        retry_turn = chat.retry()
        interrupt = retry_turn.next_interrupt(TIMEOUT_SECONDS)
        assert (interrupt.tool, runs) == ("book", [])
        interrupt.approve()
        assert (retry_turn.wait(TIMEOUT_SECONDS).tool_calls[0].status, runs) == ("done", [("Rome", 1)])
