from playwright.sync_api import expect
from support.lab import create_reply_cell

FORM = """
from atlas_widgets import Agent, AtlasChat, render_ui
from atlas_widgets.testing import ScriptedModel, call
components = [
    {"id": "root", "component": "Column", "children": ["city", "pets", "send"]},
    {"id": "city", "component": "TextField", "label": "City", "value": {"path": "/city"}},
    {"id": "pets", "component": "CheckBox", "label": "Pets", "value": {"path": "/pets"}},
    {"id": "label", "component": "Text", "text": "Search"},
    {"id": "send", "component": "Button", "child": "label",
     "action": {"event": {"name": "find_rooms", "context": {"city": {"path": "/city"}}}}},
]
form = call("render_ui", components=components, data={"city": "", "pets": False})
chat = AtlasChat(Agent("a", tools=[render_ui]), model=ScriptedModel([form, "Fill it in.", "Searching."]))
chat
"""


def test_a_form_composed_by_the_model_sends_its_values_back_once(notebook):
    lab_page = notebook(FORM)
    lab_page.run_cell(0)
    lab_page.send_message("I need a room")
    lab_page.chat.get_by_label("City").fill("Porto")
    lab_page.chat.get_by_label("Pets").check()
    search = lab_page.chat.get_by_role("button", name="Search")
    search.dblclick()
    lab_page.expect_text("Searching.")
    lab_page.reload()
    expect(search).to_be_disabled()
    expect(lab_page.chat.get_by_label("City")).to_have_value("Porto")
    [_, action_prompt] = lab_page.evaluate("[turn.prompt for turn in chat.turns]")
    assert '"context": {"city": "Porto"}, "data": {"city": "Porto", "pets": true}' in action_prompt


def test_a_surface_follows_state_changed_by_a_cell_and_by_a_handler(notebook):
    show_cell = """
        def add():
            chat.state["count"] += 1
        chat.state["count"] = 40
        row = ui.Row(ui.StatCard("Count", ui.state("/count")), ui.Button("Add", on_click=add))
        chat.show(ui.Surface(row, reusable=True))
    """
    lab_page = notebook(create_reply_cell("yield ''"), show_cell, 'chat.state["count"] = 70')
    lab_page.run_cell(0)
    lab_page.run_cell(1)
    lab_page.expect_text("40")
    lab_page.run_cell(2)
    lab_page.expect_text("70")
    lab_page.chat.get_by_role("button", name="Add").click()
    lab_page.expect_text("71")


def test_a_users_component_and_a_chart_load_from_the_kernel(notebook, page):
    show_cell = """
        class Stars(ui.CustomComponent):
            count: int
            module = "export default (box, { count }) => { box.textContent = '*'.repeat(count) + ' stars' }"
        chat.show(ui.Column(Stars(count=3), ui.BarChart([{"month": "Jan", "n": 2}], x="month", y="n")))
    """
    lab_page = notebook(create_reply_cell("yield ''"), show_cell)
    lab_page.run_all()
    lab_page.expect_text("*** stars")
    lab_page.wait_until(lambda: lab_page.chat.locator("canvas").evaluate("canvas => canvas.width") > 300)
    assert page.blocked == []


def test_an_invalid_surface_is_an_error_in_its_card_and_the_chat_continues(notebook):
    show_cell = 'chat.show(ui.messages_for("s", [{"id": "root", "component": "Hologram"}]))'
    lab_page = notebook(create_reply_cell("yield 'Still here'"), show_cell)
    lab_page.run_all()
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("Hologram")
    lab_page.send_message("Hello?")
    lab_page.expect_text("Still here")
