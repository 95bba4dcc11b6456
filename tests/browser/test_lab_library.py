from playwright.sync_api import expect
from support.lab import create_reply_cell

ECHO = create_reply_cell('yield f"Heard {len(messages)}: " + messages[-1]["content"]')


def create_chat_cell(home_directory):
    return f"import os; os.environ['ATLAS_HOME'] = {str(home_directory)!r}\n{ECHO}"


def send_prompts(lab_page, *prompts):
    for prompt in prompts:
        lab_page.send_message(prompt)
        lab_page.expect_text(f": {prompt}")


def test_the_panel_saves_searches_replays_continues_and_deletes(notebook, atlas_home):
    lab_page = notebook(create_chat_cell(atlas_home))
    lab_page.run_cell(0)
    send_prompts(lab_page, "Apples", "Pears")
    lab_page.get_button("Save this turn").last.click()
    lab_page.get_button("Library").click()
    lab_page.get_button("Save this chat").click()
    panel = lab_page.chat.get_by_role("region", name="Library")
    rows = panel.get_by_role("listitem")
    expect(rows.locator("b")).to_have_text(["Apples", "Pears"])
    panel.get_by_role("searchbox").fill("apples")
    expect(rows).to_have_count(1)
    panel.get_by_role("searchbox").fill("")

    rows.nth(1).get_by_role("button", name="Replay").click()
    expect(lab_page.chat.get_by_role("region", name="Replay").first).to_contain_text("Heard 3: Pears")
    lab_page.get_button("Back to the list").click()
    rows.nth(1).get_by_role("button", name="Continue").click()
    lab_page.send_message("Plums")
    expect(lab_page.chat.locator(".atlas-markdown")).to_have_text(["Heard 3: Pears", "Heard 3: Plums"])

    lab_page.get_button("Library").click()
    expect(rows).to_have_count(3)  # Continue saved the conversation that it replaced
    lab_page.get_button("Delete").first.click()
    lab_page.get_button("Delete for good").click()
    expect(rows).to_have_count(2)
    lab_page.get_button("Delete all").click()
    lab_page.get_button("Keep it all").click()
    expect(rows).to_have_count(2)
    lab_page.get_button("Delete all").click()
    lab_page.get_button("Yes, delete everything").click()
    expect(panel).to_contain_text("Nothing is saved yet")


def test_an_earlier_prompt_can_be_changed_or_asked_again(notebook, atlas_home):
    lab_page = notebook(create_chat_cell(atlas_home))
    lab_page.run_cell(0)
    send_prompts(lab_page, "Apples", "Pears", "Plums")
    lab_page.get_button("Change this prompt").nth(1).click()
    lab_page.chat.get_by_role("textbox", name="Prompt").fill("Figs")
    lab_page.get_button("Ask from here").click()
    expect(lab_page.chat.locator(".atlas-markdown")).to_have_text(["Heard 1: Apples", "Heard 3: Figs"])
    lab_page.expect_text("is kept in the library")
    lab_page.get_button("Ask again").first.click()
    expect(lab_page.chat.locator(".atlas-markdown")).to_have_text(["Heard 1: Apples"])
    assert lab_page.evaluate("[entry.turns for entry in __import__('atlas_widgets').Library().list()]") == [
        2,
        3,
    ]


def test_without_storage_the_panel_says_so_and_the_chat_works(notebook, atlas_home):
    atlas_home.write_text("a file is in the way")
    lab_page = notebook(create_chat_cell(atlas_home))
    lab_page.run_cell(0)
    lab_page.get_button("Library").click()
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("cannot be used")
    lab_page.get_button("Library").click()
    send_prompts(lab_page, "Apples")
    lab_page.get_button("Ask again").click()
    lab_page.expect_text("is kept as chat.earlier[0]")
