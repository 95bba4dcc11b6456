import asyncio
import base64
import concurrent.futures
import io
import json
import threading

import PIL.Image
import pytest
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.core.validation import STRICT_VALIDATION, PayloadValidator
from support.agents import TIMEOUT_SECONDS, create_counting_tool, wait_until
from support.agui_front_end import FrontEnd, read_until
from support.agui_verifiers import assert_verified

from atlas_widgets import Agent, Budget, ToolContext, tool, ui
from atlas_widgets.agui.server import run as run_module
from atlas_widgets.errors import ToolError
from atlas_widgets.testing import Thought, Usage, call

THEME = {
    "name": "set_theme",
    "description": "Change it.",
    "parameters": {"properties": {"to": {"type": "string"}}},
}


def get_history(server):
    return [message.text for message in server.model.requests[-1].messages]


def look_up(city: str) -> str:
    return f"{city} is sunny"


def test_a_run_streams_the_turn_and_nothing_private(serve_script):
    agent = Agent("helper", "The password is swordfish.", tools=[look_up])
    first = [Thought("Hm", signature="sealed"), "Looking.", call("look_up", city="Rome"), Usage(10, 2, 5, 1)]
    client = FrontEnd(serve_script(first, ["It is sunny.", Usage(20, 0, 3, 0)], agent=agent))
    run = client.run("What about the weather?", runId="r1")
    assert (run.text, run.results, run.outcome) == ("Looking.It is sunny.", ["Rome is sunny"], "success")
    assert [(event["threadId"], event["runId"]) for event in (run[0], run[-1])] == [("thread", "r1")] * 2
    assert (
        run.filter_events("TOOL_CALL_START")[0]["parentMessageId"]
        == run.filter_events("TEXT_MESSAGE_START")[0]["messageId"]
    )
    [usage] = run[-1]["usage"]
    assert (usage["inputTokens"], usage["outputTokens"], usage["cachedInputTokens"]) == (30, 8, 2)
    for private in ("swordfish", "weather", "sealed", "metadata", "CUSTOM"):
        assert private not in json.dumps(run)
    assert_verified(run)


def test_deltas_are_merged(serve_script):
    run = FrontEnd(serve_script("word " * 20_000)).run("Go")
    assert run.text == "word " * 20_000
    assert len(run) < 2_000


@pytest.mark.parametrize("reveal", [False, True])
def test_exceptions_stay_on_the_server_unless_revealed(serve_script, caplog, reveal):
    @tool(sends_output=True)
    def broken():
        raise OSError("/srv/private is gone")

    def refusing():
        raise ToolError("No such order.")

    script = [call("broken"), call("refusing"), Usage(4, 0, 1, 0)], ["Half", RuntimeError("db:hunter2")]
    run = FrontEnd(serve_script(*script, tools=[broken, refusing], reveal_errors=reveal)).run("Go")
    assert (run[-1]["type"], run[-1]["code"], run[-1]["usage"][0]["inputTokens"]) == (
        "RUN_ERROR",
        "provider",
        4,
    )
    assert "Error: No such order." in run.results
    assert [word in json.dumps(run) for word in ("/srv/private", "hunter2", "Traceback")] == [reveal] * 3
    assert "hunter2" in caplog.text
    assert_verified(run)


def test_a_broken_card_fails_without_its_exception(serve_script):
    card = tool(look_up, card=lambda _: {}["/srv/private"])
    run = FrontEnd(serve_script(call("look_up", city="Rome"), "Sunny.", tools=[card])).run("Go")
    assert run.filter_events("ACTIVITY_SNAPSHOT")[0]["content"] == {"status": "failed"}
    assert run.results == ["Rome is sunny"]
    assert_verified(run)


def test_a_failed_run_resumes_without_running_its_tool_again(serve_script):
    book, runs = create_counting_tool(requires_approval=False)
    client = FrontEnd(serve_script(call("book", city="Rome"), RuntimeError("down"), "Booked.", tools=[book]))
    assert client.run("Book").outcome == "error"
    assert (client.run().text, runs) == ("Booked.", [("Rome", 1)])
    assert [event["type"] for event in client.run()] == ["RUN_STARTED", "RUN_FINISHED"]
    assert_verified(client.events)


def test_a_budget_ends_the_run_and_says_so(serve_script):
    run = FrontEnd(serve_script(call("look_up", city="Rome"), tools=[look_up], budget=Budget(rounds=1))).run(
        "Go"
    )
    assert run[-1]["result"]["finishReason"] == "BUDGET_EXCEEDED:rounds"
    assert_verified(run)


def test_a_known_thread_keeps_its_tool_results(serve_script):
    server = serve_script(call("look_up", city="Rome"), "Sunny.", "Yes.", "Still.", tools=[look_up])
    client = FrontEnd(server)
    for prompt in ("Rome?", "Sure?", "Sure?"):
        client.run(prompt)
    assert get_history(server) == ["Rome?", "", "Sunny.", "Sure?", "Yes.", "Sure?"]
    assert server.model.requests[-1].messages[1].calls[0].output == "Rome is sunny"


def test_an_unknown_edited_or_regenerated_history_is_taken_as_text(serve_script):
    client = FrontEnd(server := serve_script("One.", "Two.", "Three."))
    client.add_message("user", "Hello")
    client.add_message("assistant", "Hi.")
    client.run("Count")
    assert get_history(server) == ["Hello", "Hi.", "Count"]
    del client.messages[-1]
    assert (client.run().text, get_history(server)) == ("Two.", ["Hello", "Hi.", "Count"])
    del client.messages[:]
    assert (client.run("Bonjour").text, get_history(server)) == ("Three.", ["Bonjour"])
    assert_verified(client.events)


def test_state_is_shared_both_ways(serve_script):
    def count(ctx: ToolContext):
        ctx.state["count"] += 1

    client = FrontEnd(serve_script(call("count"), "Done.", "Same.", tools=[count]))
    run = client.run("Count", state={"count": 4})
    assert run.filter_events("STATE_DELTA")[0]["delta"] == [{"op": "replace", "path": "/count", "value": 5}]
    assert client.run("And?", state={}).filter_events("STATE_SNAPSHOT")[0]["snapshot"] == {"count": 5}
    assert "State must be a dict" in client.run("Now?", state=[1])[-1]["message"]
    assert_verified(client.events)


def test_context_follows_the_instructions_for_one_run(serve_script):
    client = FrontEnd(server := serve_script("One.", "Two.", agent=Agent("helper", "Be brief.")))
    client.run("Hi", context=[{"description": "Open page", "value": "Invoices"}])
    client.run("Again")
    first, second = (request.instructions for request in server.model.requests)
    assert first.startswith("Be brief.") and first.endswith("Open page:\nInvoices")
    assert second == "Be brief."


def test_images_are_taken_as_data_only(serve_script):
    PIL.Image.new("RGB", (4, 4)).save(png := io.BytesIO(), "PNG")
    data = base64.b64encode(png.getvalue()).decode()
    client = FrontEnd(server := serve_script("A square.", "Black."))
    client.run([{"type": "image", "source": {"type": "data", "value": data, "mimeType": "image/png"}}])
    client.run("Colour?")
    assert server.model.requests[-1].messages[0].pictures[0]["data"] == data
    rejected_run = client.run([{"type": "image", "source": {"type": "url", "value": f"{server.url}a.png"}}])
    assert "fetches no URL" in rejected_run[-1]["message"]


def test_a_front_end_tool_is_answered_by_the_next_run(serve_script):
    client = FrontEnd(server := serve_script(call("set_theme", to="dark"), "Dark now."), tools=[THEME])
    run = client.run("Go dark")
    [pending] = run[-1]["outcome"]["pendingToolCallIds"]
    assert (run.outcome, run.results) == ("success", [])
    client.add_message("tool", "It is dark.", toolCallId=pending)
    run = client.run()
    assert (run.text, run.results) == ("Dark now.", [])
    assert server.model.requests[-1].messages[1].calls[0].output == "It is dark."
    assert_verified(client.events)


def test_a_new_message_cancels_a_front_end_call(serve_script):
    client = FrontEnd(serve_script(call("set_theme", to="dark"), "Never mind."), tools=[THEME])
    client.run("Go dark")
    run = client.run("Forget it")
    assert (run.text, run.results[0][:7]) == ("Never mind.", "Not run")
    assert_verified(client.events)


@pytest.mark.parametrize(
    ("change", "expected_error"),
    [({"name": "a b"}, "cannot name a tool"), ({"parameters": [1]}, "JSON Schema")],
)
def test_a_bad_front_end_tool_is_refused(serve_script, change, expected_error):
    server = serve_script()
    assert expected_error in FrontEnd(server).run("Go", tools=[THEME | change])[-1]["message"]
    assert list(server.folder.iterdir()) == []


def create_click_props(run, name, **context):
    operations = run.filter_events("ACTIVITY_SNAPSHOT")[0]["content"]["a2ui_operations"]
    action = {"name": name, "surfaceId": operations[0]["createSurface"]["surfaceId"], "context": context}
    return {"a2uiAction": {"userAction": action}}


def get_components(run):
    operations = run.filter_events("ACTIVITY_SNAPSHOT")[0]["content"]["a2ui_operations"]
    return operations[1]["updateComponents"]["components"]


def test_a_surface_is_sent_as_a_snapshot_and_its_click_is_accepted_once(serve_script):
    def offer():
        return ui.Column(ui.Text("Ready?"), ui.Button(ui.Text("Go"), action="go"))

    client = FrontEnd(server := serve_script(call("offer"), "Pick.", "Going.", "Yes.", tools=[offer]))
    run = client.run("Show")
    [card] = run.filter_events("ACTIVITY_SNAPSHOT")
    assert (card["activityType"], card["replace"]) == ("a2ui-surface", True)
    assert card["content"]["a2ui_operations"][0]["createSurface"]["catalogId"].endswith("/basic_catalog.json")
    for component in get_components(run):
        assert not PayloadValidator(BasicCatalog("0.9"), STRICT_VALIDATION).validate_component(component)
    assert client.run(forwardedProps=create_click_props(run, "go", seat=3)).text == "Going."
    assert '"seat": 3' in get_history(server)[-1]
    assert "answered already" in client.run(forwardedProps=create_click_props(run, "go"))[-1]["message"]
    client.run("Done?")
    assert len(get_history(server)) == 6
    assert_verified(client.events)


def test_a_click_waits_for_its_python_handler(serve_script):
    async def thank():
        await asyncio.sleep(0.1)
        return ui.Text("Thanks")

    def offer():
        return ui.Button("Go", on_click=thank)

    client = FrontEnd(serve_script(call("offer"), "Pick.", tools=[offer]))
    run = client.run("Show")
    assert "urn:atlas-widgets:catalog" in json.dumps(run)  # the label is a PlainText
    name = get_components(run)[0]["action"]["event"]["name"]
    assert get_components(client.run(forwardedProps=create_click_props(run, name)))[0]["text"] == "Thanks"
    assert_verified(client.events)


def test_a_client_that_disconnects_cancels_its_run(serve_script):
    started, stopped = threading.Event(), []

    def slow(ctx: ToolContext):
        started.set()
        stopped.append(ctx.stopped.wait(TIMEOUT_SECONDS))

    client = FrontEnd(server := serve_script(call("slow"), "Back.", tools=[slow]))
    with client.stream_run("Go"):
        assert started.wait(TIMEOUT_SECONDS)
    wait_until(lambda: stopped)
    assert (stopped, len(server.model.requests)) == ([True], 1)
    assert client.run("Again").text == "Back."


def test_closing_the_server_ends_a_run_as_cancelled(serve_script):
    client = FrontEnd(server := serve_script("word " * 5_000, delay=0.01))
    with client.stream_run("Go") as events:
        initial_events = read_until(events, "TEXT_MESSAGE_CONTENT")
        server.close()
        run = client.record_run([*initial_events, *events])
    assert run.outcome == "cancelled"
    assert_verified(run)


def test_an_idle_run_sends_heartbeats(serve_script, monkeypatch):
    monkeypatch.setattr(run_module, "HEARTBEAT_SECONDS", 0.01)
    assert "\n\n: waiting\n\n" in FrontEnd(serve_script("Slow", delay=0.5)).post("Go").text


def test_fifty_concurrent_threads_are_complete_and_isolated(serve_script):
    barrier = threading.Barrier(50, timeout=60)

    @tool(requires_approval=True)
    def meet(who: str, ctx: ToolContext) -> str:
        barrier.wait()
        ctx.state["who"] = who
        return who

    def create_reply_text(who):
        return "".join(f"{who}:{number} " for number in range(300))

    def reply(request):
        who = request.messages[0].text
        return create_reply_text(who) if len(request.messages) > 1 else call("meet", who=who)

    server = serve_script(*[reply] * 100, tools=[meet])

    def run_conversation(who):
        client = FrontEnd(server, thread=who)
        run = client.resume(client.run(who).interrupts, {"approved": True})
        assert (run.text, run.results, run[-1]["threadId"]) == (create_reply_text(who), [who], who)
        assert [event["snapshot"] for event in run.filter_events("STATE_SNAPSHOT")] == [{"who": who}]
        return client.events

    with concurrent.futures.ThreadPoolExecutor(50) as clients:
        streams = list(clients.map(run_conversation, [f"t{number}" for number in range(50)]))
    assert_verified([event for stream in streams for event in stream])
