import json

from playwright.sync_api import expect

PROPOSAL = """call("propose_tool", name="get_rate", description="An exchange rate.",
    parameters=[{"name": "to", "description": "A currency"}], template='{"to": "{{to}}", "rate": 1.1}')"""


def create_chat_cell(home, script, options=""):
    return f"""import os; os.environ["ATLAS_HOME"] = {str(home)!r}
from atlas_widgets import Agent, AtlasChat
from atlas_widgets.testing import ScriptedModel, call
def find_order(number: int):
    "Look up an order."
chat = AtlasChat(Agent("Desk", tools=[find_order]), model=ScriptedModel([{script}]), {options})
chat"""


def get_field(scope, label):
    return scope.get_by_label(label, exact=True)


def open_panel(lab_page):
    lab_page.run_cell(0)
    lab_page.get_button("Tools").click()
    return lab_page.chat.get_by_role("region", name="Tools", exact=True)


def test_a_tool_is_built_from_nothing_and_serves_the_very_next_prompt(notebook, atlas_home):
    lab_page = notebook(
        create_chat_cell(atlas_home, """call("stock", item='a "b" {{n}}', n=4), "In stock" """)
    )
    panel = open_panel(lab_page)
    expect(panel.get_by_role("listitem", name="find_order")).to_contain_text("Look up an order.")
    lab_page.get_button("New tool").click()
    lab_page.get_button("Save tool").click()
    expect(panel.get_by_role("alert")).to_contain_text("needs a name")
    get_field(panel, "Name").fill("find_order")
    expect(panel).to_contain_text("already a tool named find_order")
    get_field(panel, "Name").fill("stock")
    get_field(panel, "Description").fill("How many are left.")
    for number, name in enumerate(["item", "n"], 1):
        lab_page.get_button("Add a parameter").click()
        expect(get_field(panel, f"Name of parameter {number}")).to_be_focused()
        lab_page.page.keyboard.type(name)
    get_field(panel, "Type of parameter 2").select_option("number")
    get_field(panel, "Response template").fill('{"item": “{{item}}”}')
    expect(panel).to_contain_text("column 10 of the template: this quote is curly")
    get_field(panel, "Response template").fill('{"item": "{{item}}", "left": {{n}},}')
    lab_page.get_button("Tools").click()
    lab_page.get_button("Tools").click()  # reopening the panel preserves the draft
    expect(get_field(panel, "Result")).to_contain_text('"left": 1')
    lab_page.get_button("Save tool").click()
    expect(panel.get_by_role("listitem", name="stock")).to_contain_text("stock(item, n)")

    lab_page.get_button("Tools").click()
    lab_page.send_message("Any left?")
    card = lab_page.get_card("Stock (made-up data)")
    expect(card).to_contain_text("Made up from a template")
    expect(card).to_contain_text('a "b" {{n}}')
    assert lab_page.evaluate("chat.turns[0].tool_calls[0].result['result']['left']") == 4


def test_the_example_is_tried_edited_copied_and_deleted(notebook, atlas_home):
    lab_page = notebook(create_chat_cell(atlas_home, ""))
    panel = open_panel(lab_page)
    lab_page.get_button("Load the weather example").click()
    lab_page.get_button("Save tool").click()
    lab_page.get_button("Try").click()
    get_field(panel, "city").fill("Oslo")
    get_field(panel, "days").fill("soon")
    expect(get_field(panel, "Result")).to_contain_text("days: Input should be a valid number")
    get_field(panel, "days").fill("2")
    expect(get_field(panel, "Result")).to_contain_text('"days_ahead": 2')
    assert json.loads(get_field(panel, "Result").inner_text())["summary"] == "Sunny spells in Oslo"

    lab_page.get_button("Edit").click()
    get_field(panel, "Name").fill("forecast")
    lab_page.get_button("Remove parameter 2").click()
    expect(panel).to_contain_text("{{days}} names no parameter")
    get_field(panel, "Response template").fill('"Rain in {{city}}"')
    lab_page.get_button("Save tool").click()
    row = panel.get_by_role("listitem", name="forecast")
    expect(row).to_contain_text("forecast(city)")
    assert lab_page.evaluate("list(AtlasChat(Agent('Desk')).tools)") == ["forecast"]

    lab_page.get_button("Copy as code").click()
    expect(row).to_contain_text("Copied")
    exec(lab_page.page.evaluate("navigator.clipboard.readText()"), pasted := {})
    assert pasted["forecast_tool"](city="Bergen")["result"] == "Rain in Bergen"

    lab_page.get_button("Delete").click()
    lab_page.get_button("Delete for good").click()
    expect(row).to_have_count(0)
    assert lab_page.evaluate("list(chat.tools)") == []


def test_without_storage_the_panel_says_what_is_not_saved(notebook, atlas_home):
    atlas_home.write_text("a file is in the way")
    lab_page = notebook(create_chat_cell(atlas_home, ""))
    panel = open_panel(lab_page)
    lab_page.get_button("Load the weather example").click()
    lab_page.get_button("Save tool").click()
    expect(panel.get_by_role("listitem", name="get_weather")).to_contain_text("Not saved")
    expect(panel.get_by_role("alert")).to_contain_text("only this kernel")


def test_a_proposal_is_edited_and_approved_while_a_cell_waits(notebook, atlas_home, tmp_path):
    script = f'{PROPOSAL}, call("get_rate", to="USD", cash=True), "About 2"'
    replay = tmp_path / "replay.html"
    lab_page = notebook(
        create_chat_cell(atlas_home, script, "tool_synthesis=True"),
        f"print(chat.ask('Rate?', show=False).text); chat.record().save({str(replay)!r}); print('saved')",
    )
    lab_page.run_all()
    card = lab_page.get_card("Propose a tool")
    template = get_field(card, "Response template")
    expect(get_field(card, "Result")).to_contain_text('"rate": 1.1')
    template.fill('{"cash": {{cash}}}')
    lab_page.get_button("Approve").click()
    expect(card.get_by_role("alert")).to_contain_text("{{cash}} names no parameter")
    lab_page.get_button("Discard changes").click()
    expect(template).to_have_value('{"to": "{{to}}", "rate": 1.1}')

    lab_page.get_button("Add a parameter").click()
    get_field(card, "Name of parameter 2").fill("cash")
    get_field(card, "Type of parameter 2").select_option("boolean")
    get_field(card, "Required: parameter 2").uncheck()
    template.fill('{"cash": {{cash}}, "rate": 2}')
    lab_page.get_button("Approve").click()
    expect(card).to_contain_text("Approved with edits")
    expect(lab_page.get_card("Get rate (made-up data)")).to_contain_text("Made up from a template")
    lab_page.expect_cell_output(1, "saved")
    assert lab_page.evaluate("chat.turns[0].tool_calls[1].result['result']") == {"cash": True, "rate": 2}

    lab_page.page.goto("about:blank")
    lab_page.page.set_content(replay.read_text())
    replayed = lab_page.page.get_by_role("article", name="Propose a tool")
    expect(replayed).to_contain_text("to (string): A currency")
    expect(replayed).to_contain_text("cash (boolean, optional)")
