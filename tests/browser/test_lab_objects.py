import pytest
from playwright.sync_api import expect

KERNELS = pytest.mark.parametrize("kernel", ["python3", "ipykernel6"])


def create_chat_cell(setup, tools, script):
    return f"""from atlas_widgets import Agent, AtlasChat, run_python
from atlas_widgets.testing import ScriptedModel, call
{setup}
chat = AtlasChat(Agent("Desk", tools=[{tools}]), model=ScriptedModel([{script}]), height=800, record=False)
chat"""


def create_python_chat_cell(*sources):
    return create_chat_cell(
        "", "run_python", "".join(f"call('run_python', code={s!r}), 'Over'," for s in sources)
    )


def get_output_types(lab_page, index):
    outputs = f"jupyterapp.shell.currentWidget.content.widgets[{index}].model.outputs.toJSON()"
    return [kind for output in lab_page.page.evaluate(outputs) for kind in output.get("data", ["stream"])]


def test_a_frame_sorts_and_a_repr_is_sanitized(notebook, request_recorder):
    markup = (
        f"<style>@import '{request_recorder.url}/a';</style><script>window.ran = 1</script><img "
        f"src='{request_recorder.url}/b'>"
        "<div class='atlas-decision' style='position:fixed' onclick='window.ran = 1'><b>Kept</b>"
        "<button>Approve</button><form><input name='childNodes'></form><a href='javascript:1'>link</a></div>"
    )
    setup = f"""import pandas as pd, IPython
def frame(): return pd.DataFrame({{"n": [9, None, -3, 10] + [0] * 999_996}})
def page(): return IPython.display.HTML({markup!r})"""
    lab_page = notebook(create_chat_cell(setup, "frame, page", "[call('frame'), call('page')], 'Over'"))
    lab_page.run_cell(0)
    lab_page.send_message("go")
    table = lab_page.get_card("Frame")
    expect(table).to_contain_text("1,000,000 rows × 1 column. Only the first 50 rows are shown and sorted.")
    for first in ["-3", "10", "9"]:
        table.get_by_role("button", name="n").click()
        expect(table.get_by_role("cell").first).to_have_text(first)
    rendered_repr = lab_page.get_card("Page").locator(".atlas-repr")
    assert rendered_repr.inner_html() == "[image]<div><b>Kept</b>link</div>"
    assert request_recorder.paths == [] and lab_page.page.evaluate("window.ran") is None


@KERNELS
def test_a_running_tools_output_is_on_its_card_while_cells_keep_theirs(notebook, kernel):
    setup = """import threading, matplotlib.pyplot as plt
go_on = threading.Event()
def work(ctx):
    plt.plot([1, 2])
    print("from the tool")
    ctx.progress(0.4, "Loading")
    go_on.wait(60)
    plt.title("Line")
    return plt.gcf()"""
    cells = create_chat_cell(setup, "work", "call('work'), 'Over'"), "print('from a cell')", "go_on.set()"
    lab_page = notebook(*cells, kernel=kernel)
    lab_page.run_cell(0)
    lab_page.send_message("go")
    card = lab_page.get_card("Work")
    expect(card.get_by_role("progressbar", name="Loading")).to_have_attribute("aria-valuenow", "40")
    lab_page.run_cell(1)
    lab_page.expect_cell_output(1, "from a cell")
    lab_page.run_cell(2)
    expect(card.get_by_role("img", name="Line")).to_have_count(1)
    expect(card.get_by_label("Printed output")).to_have_text("from the tool")
    assert [get_output_types(lab_page, 1), get_output_types(lab_page, 2)] == [["stream"], []]
    assert not {"stream", "image/png"} & set(get_output_types(lab_page, 0))


@KERNELS
def test_python_is_read_edited_and_run_and_the_kernel_survives_it(notebook, kernel):
    edited = """import matplotlib.pyplot as plt, IPython
plt.plot([1]); plt.show(); plt.plot([2])
display(IPython.display.HTML("<b>Bold</b>")); print("said")
x = 42; x"""
    sources = 'x = """\n```\n# \u202e"""', "exit()", "raise KeyboardInterrupt", "print('on')\nwhile True: 1"
    lab_page = notebook(create_python_chat_cell(*sources), kernel=kernel)
    lab_page.run_cell(0)
    lab_page.send_message("go")
    cards = lab_page.get_card("Run Python")
    expect(cards.locator("code")).to_have_text('x = """\n```\n# ⟨U+202E⟩"""')
    expect(cards.locator("code > span")).to_have_css("white-space", "pre-wrap")
    lab_page.get_button("Edit").click()
    cards.get_by_role("textbox", name="Code").fill(edited)
    lab_page.get_button("Approve").click()
    expect(cards.locator(".atlas-pictures img")).to_have_count(2)
    expect(cards.locator(".atlas-repr b")).to_have_text("Bold")
    expect(cards.locator(".atlas-result")).to_have_text("42")
    for number, expected_error in enumerate(["ended early", "KeyboardInterrupt", "KeyboardInterrupt"], 1):
        lab_page.wait_until(lambda: lab_page.evaluate("chat.turns[-1].done"))
        lab_page.send_message("more")
        lab_page.get_button("Approve").click()
        if number == 3:
            expect(cards.nth(3).get_by_label("Printed output")).to_have_text("on")
            lab_page.execute_command("notebook:interrupt-kernel")
        expect(cards.nth(number).locator(".atlas-refusal")).to_contain_text(expected_error)
    assert lab_page.evaluate("[x, exit is get_ipython().exiter]") == [42, True]
    assert not {"stream", "image/png"} & set(get_output_types(lab_page, 0))


def test_the_magic_sends_a_cell_to_the_named_or_the_newest_chat(notebook):
    chats = """from atlas_widgets import Agent, AtlasChat
from atlas_widgets.testing import ScriptedModel
old, new, shut = (AtlasChat(Agent("A"), model=ScriptedModel(["Hi"])) for _ in range(3))
shut.close()"""
    cells = ["%load_ext atlas_widgets", "%%atlas\nHello", chats, "%%atlas\n$old {1 + 1}?", "%%atlas old\nYou"]
    lab_page = notebook(*cells, "%%atlas shut\nHello", "%%atlas nope\nHello")
    errors = {1: "No chat is open", 5: "shut is closed", 6: "no variable named nope"}
    for index in range(7):
        lab_page.run_cell(index)
        if index in errors:
            lab_page.expect_cell_output(index, errors[index])
        lab_page.evaluate("1")
    sent = lab_page.evaluate("[chat.model.requests[0].messages[-1].text for chat in (new, old)]")
    assert sent == ["$old {1 + 1}?", "You"]
