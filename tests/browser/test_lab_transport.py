import pytest
from playwright.sync_api import expect
from support.lab import create_reply_cell

WORDS = " ".join(f"w{n}" for n in range(5000))
LONG_STREAM_CHAT = create_reply_cell(
    """
    for n in range(5000):
        yield f"w{n} "
        if n % 50 == 0:
            await asyncio.sleep(0.01)
    """
)
HISTORY = 'chat.load([{"role": r, "content": f"{r} {n}"} for n in range(100) for r in ("user", "assistant")])'
LOSSY = """
real_send, sent = chat.comm.send, []
def lossy(data=None, *args, **kwargs):
    sent.append(data)
    if not ({drops}):
        real_send(data, *args, **kwargs)
chat.comm.send = lossy
"""


def expect_exact_text(lab_page):
    expect(lab_page.chat.locator(".atlas-markdown").last).to_have_text(WORDS)
    expect(lab_page.get_button("Stop")).to_have_count(0)


@pytest.mark.parametrize(
    "drops",
    [
        "len(sent) == 6",
        "b'RUN_FINISHED' in b''.join(kwargs.get('buffers') or []) and data['method'] == 'update'",
        "threading.current_thread() is not threading.main_thread()",
    ],
    ids=["one batch", "the last batch", "everything from other threads"],
)
def test_the_view_resynchronizes_when_messages_are_dropped(notebook, drops):
    lab_page = notebook(LONG_STREAM_CHAT, LOSSY.format(drops=drops))
    lab_page.run_all()
    expect(lab_page.message_input).to_be_visible()
    lab_page.wait_until_idle()
    lab_page.send_message("Go")
    expect_exact_text(lab_page)
    assert lab_page.evaluate("len(sent)") < 250


def test_only_the_last_message_is_redrawn(notebook):
    lab_page = notebook(LONG_STREAM_CHAT, HISTORY)
    lab_page.run_all()
    lab_page.expect_text("assistant 99")
    lab_page.chat.evaluate(
        """chat => {
            window.touched = 0;
            const observer = new MutationObserver((changes) => { window.touched += changes.length });
            const everything = { subtree: true, childList: true, characterData: true, attributes: true };
            for (const row of chat.querySelectorAll(".atlas-row")) observer.observe(row, everything);
            window.lastOldRow = [...chat.querySelectorAll(".atlas-row")].at(-1);
        }"""
    )
    lab_page.send_message("Go")
    expect_exact_text(lab_page)
    assert lab_page.page.evaluate("[touched, lastOldRow.isConnected]") == [0, True]


def test_a_long_history_draws_its_end_and_the_rest_is_reached_by_scrolling(notebook):
    lab_page = notebook(LONG_STREAM_CHAT, HISTORY)
    lab_page.run_all()
    expect(lab_page.chat.get_by_text("assistant 99")).to_be_in_viewport()
    rows = lab_page.chat.locator(".atlas-row")
    assert rows.count() < 50

    def scroll_up():
        lab_page.chat.get_by_role("log").evaluate("e => { e.scrollTop = 0 }")
        return rows.count() == 200

    lab_page.wait_until(scroll_up)
    expect(rows.first).to_have_text("user 0")


def test_the_script_is_sent_to_the_page_once(notebook, page):
    sizes = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: sizes.append(len(frame))))
    lab_page = notebook(LONG_STREAM_CHAT, "AtlasChat(Agent('Second'), model=reply)")
    lab_page.run_all()
    expect(page.get_by_role("textbox", name="Message")).to_have_count(2)
    assert sum(size > 50_000 for size in sizes) == 1
