"""The chat in the hosts other than JupyterLab, which tests/browser covers."""

import pytest
from playwright.sync_api import expect
from support.hosts import Marimo, MarimoApp, Notebook7, Voila

# Tests cannot read kernel variables in Voilà and marimo, so the tool records its calls in a file.
BOOKING = """
import asyncio, pathlib
from atlas_widgets import Agent, ApprovalRequired, AtlasChat, render_ui, tool
from atlas_widgets.testing import ScriptedModel, call

@tool(requires_approval=True)
def book(city: str):
    with open("booked", "a") as booked:
        booked.write(city)
    return "Booked"

chat = AtlasChat(Agent("Concierge", tools=[book, render_ui]), height=500)
chat.model = ScriptedModel([call("book", city="Rome"), "All set"])
"""
STREAMING = r"""
async def reply(messages):
    yield "First half. "
    while not pathlib.Path("go-on").read_text():
        await asyncio.sleep(0.02)
    yield "Second half: $x^2$\n\n```python\nimport this\n```"
chat.model = reply
"""
FORM = """
components = [
    {"id": "root", "component": "Column", "children": ["city", "send"]},
    {"id": "city", "component": "TextField", "label": "City", "value": {"path": "/city"}},
    {"id": "label", "component": "Text", "text": "Search"},
    {"id": "send", "component": "Button", "child": "label", "action": {"event": {"name": "find"}}},
]
form = call("render_ui", components=components, data={"city": ""})
chat.model = ScriptedModel([form, "Fill it in.", lambda sent: f"Told: {'Porto' in str(sent.messages)}"])
"""
TRIP = """
stops = [dict(name="Lisbon", lat=38.7, lng=-9.1), dict(name="Madrid", lat=40.4, lng=-3.7)]
chat.state["itinerary"] = {"stops": stops}
"""
WAITS = ['chat.ask("Go")', 'chat.start("Go").wait()', 'await chat.start("Go")']


@pytest.fixture(scope="module", params=[Notebook7, Voila, Marimo], ids=lambda host: host.__name__)
def host(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("host")).run_server() as running_host:
        yield running_host


@pytest.fixture
def show(host, page):
    for name in ("booked", "go-on", "outcome"):
        (host.directory / name).write_text("")

    def show(*cells, **options):
        chat_page = host.show(page, *cells, **options)
        chat_page.message_input.wait_for(timeout=90_000)  # includes kernel startup
        return chat_page

    return show


def test_a_reply_streams_and_its_chunks_load_in_the_hosts_theme(host, show):
    chat_page = show(BOOKING + STREAMING + "chat", dark=True)
    chat_page.send_message("Hello")
    chat_page.expect_text("First half.")
    (host.directory / "go-on").write_text("now")
    expect(chat_page.chat.locator("math")).to_be_visible()
    expect(chat_page.chat.locator(".atlas-code-keyword")).to_have_text("import")
    expect(chat_page.chat).to_have_css("color-scheme", "dark")
    chat_page.get_button("Inspector").click()
    expect(chat_page.chat.get_by_role("tab", name="Waterfall")).to_be_visible()


def test_an_approved_tool_runs_once_and_keys_stay_in_the_chat(host, show, page):
    chat_page = show(BOOKING + "chat")
    expect(chat_page.chat).to_have_css("color-scheme", "light")
    cells = page.locator(".jp-Cell, .marimo-cell")
    cell_count = cells.count()
    chat_page.message_input.press_sequentially("a b dd")
    chat_page.message_input.press("Shift+Enter")
    chat_page.message_input.press_sequentially("m x")
    expect(chat_page.message_input).to_have_value("a b dd\nm x")
    chat_page.message_input.press("Enter")
    for shortcut in ("a", "b", "d", "d", "m", "x"):
        chat_page.get_button("Approve").press(shortcut)
    chat_page.get_button("Approve").dblclick()
    chat_page.expect_text("All set")
    assert ((host.directory / "booked").read_text(), cells.count()) == ("Rome", cell_count)


def test_a_generated_form_sends_its_values_back(show):
    chat_page = show(BOOKING + FORM + "chat")
    chat_page.send_message("I need a room")
    chat_page.chat.get_by_label("City").fill("Porto")
    chat_page.get_button("Search").click()
    chat_page.expect_text("Told: True")


def test_a_later_cell_changes_the_plan_and_its_map(host, show):
    chat_page = show(BOOKING + "chat", "import time; time.sleep(1)" + TRIP)
    chat_page.get_button("Remove Madrid").click()
    chat_page.expect_text("1 stop")
    if isinstance(host, Marimo):
        chat_page.expect_text("This host cannot draw the map")
    else:
        expect(chat_page.chat.locator(".atlas-pin")).to_have_text(["1"])


@pytest.mark.parametrize("wait", WAITS, ids=["ask", "wait", "await"])
def test_waiting_in_a_cell_works_or_fails_at_once(host, show, wait):
    waiting_cell = f"""
        try:
            said = ({wait}).text
        except ApprovalRequired as error:
            said = str(error)
        pathlib.Path("outcome").write_text(said)
    """
    chat_page = show(BOOKING + "chat", waiting_cell)
    chat_page.get_button("Approve").click()
    chat_page.expect_text("All set")
    outcome = host.directory / "outcome"
    chat_page.wait_until(outcome.read_text)
    assert ("All set" if isinstance(host, Notebook7) else "use start()") in outcome.read_text()
    assert (host.directory / "booked").read_text() == "Rome"


@pytest.mark.parametrize("host", [Marimo], indirect=True, ids=["Marimo"])
def test_marimo_cancels_the_turn_of_a_cell_that_runs_again(host, show, page):
    observer_code = 'chat.observe(lambda change: pathlib.Path("outcome").write_text(change.new), "status")\n'
    chat_page = show(BOOKING + observer_code + "chat")
    outcome = host.directory / "outcome"
    chat_page.send_message("Book it")
    chat_page.wait_until(lambda: outcome.read_text() == "waiting")
    page.locator(".cm-content").first.press("ControlOrMeta+Enter")
    chat_page.expect_text("Send a message to begin")
    chat_page.wait_until(lambda: outcome.read_text() == "idle")
    assert not (host.directory / "booked").read_text()


@pytest.mark.parametrize("host", [Voila, MarimoApp], indirect=True, ids=["Voila", "MarimoApp"])
def test_a_visitor_to_a_served_app_can_chat_but_gets_no_panels(host, show):
    chat_page = show(BOOKING + "chat")
    chat_page.send_message("Go")
    chat_page.get_button("Approve").click()
    chat_page.expect_text("All set")
    for panel in ("Library", "Tools", "Settings"):
        expect(chat_page.get_button(panel)).to_have_count(0)
    chat_page.chat.get_by_title("Cost meter").click()
    chat_page.expect_text("A served app has no library")
