import nbformat
import pytest
from playwright.sync_api import expect
from support.lab import COUNTING_CHAT, Notebook, create_reply_cell


def run_two_turns(lab_page):
    for prompt in ("Book Rome for $120 or $45", "Once more"):
        lab_page.send_message(prompt)
        lab_page.get_button("Approve").click()
        expect(lab_page.get_button("Stop")).to_have_count(0)
    expect(lab_page.get_cell(0).locator(".atlas-record")).to_contain_text("turns 1 to 2")


@pytest.mark.parametrize("trusted", [True, False])
def test_plain_save_keeps_the_chat_readable_and_a_replay_playable(notebook, lab, page, trusted):
    lab_page = notebook(COUNTING_CHAT, "chat.record()")
    lab_page.run_cell(0)
    run_two_turns(lab_page)
    lab_page.run_cell(1)
    expect(lab_page.get_cell(1).locator("iframe")).to_be_visible()
    lab_page.save()
    assert lab_page.evaluate("runs") == [3, 3]
    lab.shut_down_kernels()
    if not trusted:
        edited = nbformat.read(lab_page.path, 4)
        edited.metadata["changed_elsewhere"] = True
        nbformat.write(edited, lab_page.path)
    page.goto(
        f"{lab.url}/lab/workspaces/again{lab_page.path.stem}/tree/{lab_page.path.name}?token={lab.token}"
    )
    lab_page = Notebook(page, lab_page.path)

    record = lab_page.get_cell(0).locator(".atlas-record")
    record.locator("summary").first.click()
    for text in ("Book Rome for $120 or $45", "Once more", "All set", "Approved"):
        expect(record.get_by_text(text).first).to_be_visible()
    expect(record).not_to_contain_text("3 nights")
    if trusted:
        player = lab_page.get_cell(1).frame_locator("iframe")
        expect(player.get_by_text("3 nights")).to_have_count(2)
        player.get_by_role("button", name="Play").click()
        expect(player.get_by_text("3 nights")).to_have_count(1)
        expect(player.get_by_text("3 nights")).to_have_count(2)
    else:
        expect(lab_page.get_cell(1).locator("iframe")).to_have_count(0)
        expect(lab_page.get_cell(1).get_by_text("Once more")).to_be_visible()
    assert page.blocked == []


def test_a_turn_is_answered_under_the_cell_that_asked_and_leaves_its_record(notebook, page):
    sizes = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    lab_page = notebook(COUNTING_CHAT, 'chat.ask("First");', 'await chat.start("Second");')
    lab_page.run_all()
    for index, prompt, other in ((1, "First", "Second"), (2, "Second", "First")):
        output = lab_page.get_cell(index).locator(".jp-OutputArea")
        expect(output.locator(".atlas-turn")).not_to_contain_text(other)
        output.get_by_role("button", name="Approve").click()
        expect(output.locator(".atlas-record")).to_contain_text(prompt)
        expect(output).not_to_contain_text(other)
    assert (lab_page.evaluate("runs"), sum(size > 50_000 for size in sizes)) == ([3, 3], 1)


def test_after_a_reload_the_chat_says_that_its_record_is_stale_until_it_is_shown_again(notebook, page):
    lab_page = notebook(create_reply_cell("yield 'Hello'"), "chat")
    lab_page.run_cell(0)
    lab_page.send_message("One")
    expect(lab_page.get_cell(0).locator(".atlas-record")).to_contain_text("turn 1")
    expect(lab_page.chat).not_to_contain_text("no longer updates")
    lab_page.reload()
    lab_page.expect_text("no longer updates")
    lab_page.run_cell(1)
    expect(lab_page.chat).not_to_contain_text("no longer updates")
    lab_page.send_message("Two")
    expect(lab_page.get_cell(1).locator(".atlas-record")).to_contain_text("turns 1 to 2")


def test_a_named_chat_is_restored_after_a_restart_with_its_interrupt(notebook, page):
    lab_page = notebook(COUNTING_CHAT.replace("height=420", "name='stay'"))
    lab_page.run_cell(0)
    lab_page.send_message("Book it")
    expect(lab_page.get_button("Approve")).to_be_visible()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab_page.wait_until_idle()
    lab_page.run_cell(0)
    lab_page.expect_text("Resumed “stay”")
    lab_page.get_button("Approve").click()
    lab_page.expect_text("3 nights")
    assert lab_page.evaluate("runs") == [3]
