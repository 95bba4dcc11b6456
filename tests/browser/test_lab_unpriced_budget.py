from playwright.sync_api import expect


def test_a_preset_warns_that_the_model_has_no_price(notebook, atlas_home):
    lab_page = notebook(
        f"import os; os.environ['ATLAS_HOME'] = {str(atlas_home)!r}\n"
        "from atlas_widgets import Agent, AtlasChat\n"
        "AtlasChat(Agent('Helper'), model='ollama:qwen3')"
    )
    lab_page.run_cell(0)
    lab_page.get_button("Settings").click()
    lab_page.chat.get_by_role("radio", name="Standard").click()
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("ollama:qwen3 has no known price")
    lab_page.get_button("Drop the cap in dollars").click()
    lab_page.expect_text("Each turn stops at 40,000 tokens or 6 rounds.")
    expect(lab_page.chat.get_by_role("alert")).to_have_count(0)
