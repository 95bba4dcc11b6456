from playwright.sync_api import expect
from support.lab import COUNTING_CHAT, create_reply_cell

ECHO = create_reply_cell('yield "You said: " + messages[-1]["content"]')


def test_a_reply_streams_with_no_cell_running_and_nothing_from_the_network(notebook, page):
    lab_page = notebook(
        create_reply_cell("""yield "Hotel $120, dinner $45, and $x^2$\\n\\n```python\\nprint(1)\\n```" """)
    )
    lab_page.run_cell(0)
    lab_page.send_message("hi")
    lab_page.expect_text("Hotel $120, dinner $45, and")
    expect(lab_page.chat.locator("math")).to_have_count(1)
    expect(lab_page.chat.locator(".atlas-code code span[class]:text-is('print')").first).to_be_visible()
    assert page.blocked == []


def test_keys_stay_in_the_chat(notebook, page):
    lab_page = notebook(COUNTING_CHAT, "from atlas_widgets import ui\nchat.show(ui.TextField('Nickname'))")
    lab_page.run_all()
    lab_page.send_message("Book it")
    lab_page.get_button("Edit").click()
    fields = [
        lab_page.message_input,
        lab_page.chat.get_by_label("City"),
        lab_page.chat.get_by_label("Nickname"),
    ]
    for field in fields:
        field.fill("")
        field.press_sequentially("a b dd m")
        field.press("Shift+Enter")
        assert field.input_value().strip() == "a b dd m"
    lab_page.get_button("Reject").focus()
    page.keyboard.type("abddm")
    cells = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    assert [(cell["cell_type"], cell["execution_count"]) for cell in cells] == [("code", 1), ("code", 2)]


def test_an_edit_is_checked_in_the_card_and_a_double_click_runs_once(notebook):
    lab_page = notebook(COUNTING_CHAT)
    lab_page.run_cell(0)
    lab_page.send_message("Book it")
    lab_page.get_button("Edit").click()
    lab_page.chat.get_by_label("Nights").fill("two")
    lab_page.get_button("Approve").click()
    expect(lab_page.get_card("Book").get_by_role("alert")).to_contain_text(
        "nights: Input should be a valid integer"
    )
    lab_page.chat.get_by_label("Nights").fill("2")
    lab_page.get_button("Approve").dblclick()
    lab_page.expect_text("All set")
    lab_page.send_message("thanks")
    lab_page.get_button("Say why").click()
    lab_page.chat.get_by_label("Note").fill("Once is enough")
    lab_page.get_button("Reject").click()
    lab_page.reload()
    expect(lab_page.get_card("Book").first).to_contain_text("Approved with edits")
    expect(lab_page.get_card("Book").last).to_contain_text("Rejected: Once is enough")
    assert lab_page.evaluate("runs") == [2]


def test_an_interrupt_survives_a_reload_shows_in_a_second_view_and_a_message_rejects_it(notebook, page):
    lab_page = notebook(COUNTING_CHAT, "chat")
    lab_page.run_cell(0)
    lab_page.send_message("Book it")
    expect(lab_page.get_button("Approve")).to_be_visible()
    lab_page.reload()
    expect(lab_page.get_button("Approve")).to_be_visible()
    lab_page.run_cell(1)
    expect(page.get_by_role("button", name="Approve")).to_have_count(2)
    lab_page.send_message("Make it Oslo")
    expect(page.locator(".atlas-chat").get_by_text("Rejected: Make it Oslo")).to_have_count(2)
    assert lab_page.evaluate("[runs, len(chat.turns)]") == [[], 1]


def test_a_sleeping_tool_starves_nothing(notebook):
    lab_page = notebook(
        """
        import threading
        from atlas_widgets import Agent, AtlasChat
        from atlas_widgets.testing import ScriptedModel, call
        awake = threading.Event()
        def sleep():
            awake.wait(60)
            return "Rested"
        AtlasChat(Agent("a", tools=[sleep]), model=ScriptedModel([call("sleep")]))
        """
    )
    lab_page.run_cell(0)
    lab_page.send_message("Go")
    expect(lab_page.get_card("Sleep")).to_contain_text("Running")
    lab_page.send_message("And then this")
    lab_page.expect_text("Queued")
    lab_page.get_button("Stop").click()
    expect(lab_page.get_card("Sleep")).to_contain_text("Still running")
    expect(lab_page.message_input).to_have_value("And then this")
    lab_page.evaluate("awake.set()")
    expect(lab_page.get_card("Sleep")).to_contain_text("Rested")


def test_thinking_shows_live_and_a_failed_turn_can_be_retried(notebook):
    lab_page = notebook(
        """
        from atlas_widgets import Agent, AtlasChat
        from atlas_widgets.testing import ScriptedModel, Thought
        script = [[Thought("Weighing it up " * 20), RuntimeError("Out of tea")], "Better now"]
        AtlasChat(Agent("a"), model=ScriptedModel(script, delay=0.03))
        """
    )
    lab_page.run_cell(0)
    lab_page.send_message("Go")
    expect(lab_page.chat.locator(".atlas-live")).to_contain_text("Weighing it up")
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("Out of tea")
    expect(lab_page.chat).not_to_contain_text("Weighing it up")
    lab_page.get_button("Retry").click()
    lab_page.expect_text("Better now")
    expect(lab_page.get_button("Retry")).to_have_count(0)
    expect(lab_page.chat.locator(".atlas-prompt")).to_have_count(1)


def test_streaming_preserves_the_chat_and_notebook_scroll_positions(notebook, page):
    endless_stream = """
        for number in range(10**6):
            yield f"Paragraph {number}\\n\\n"
            await asyncio.sleep(0.01)
    """
    lab_page = notebook(create_reply_cell(endless_stream), *["1"] * 30)
    lab_page.run_cell(0)
    lab_page.send_message("Go")
    scroller, outer = lab_page.chat.get_by_role("log"), page.locator(".jp-WindowedPanel-outer")
    notebook_scroll_top = outer.evaluate("e => e.scrollTop")
    get_distance_from_end = lambda: scroller.evaluate("e => e.scrollHeight - e.scrollTop - e.clientHeight")  # noqa: E731
    lab_page.expect_text("Paragraph 80")
    scroller.hover()
    page.mouse.wheel(0, -300)
    expect(lab_page.get_button("Latest")).to_be_visible()
    page.wait_for_timeout(400)
    chat_scroll_top, initial_distance = scroller.evaluate("e => e.scrollTop"), get_distance_from_end()
    lab_page.wait_until(lambda: get_distance_from_end() > initial_distance + 500)
    assert scroller.evaluate("e => e.scrollTop") == chat_scroll_top
    scroller.evaluate("e => { e.scrollTop = e.scrollHeight }")
    expect(lab_page.get_button("Latest")).to_have_count(0)
    lab_page.wait_until(lambda: scroller.evaluate("e => e.scrollTop") > chat_scroll_top + 2500)
    lab_page.wait_until(lambda: get_distance_from_end() < 5)
    assert outer.evaluate("e => e.scrollTop") == notebook_scroll_top


def test_no_untrusted_text_runs_or_causes_a_request(notebook, page, request_recorder):
    lab_page = notebook(
        f"""
        from atlas_widgets import Agent, AtlasChat, Choice, Option, tool, ui
        from atlas_widgets.testing import ScriptedModel, Thought, call
        bad = '![a]({request_recorder.url}/md) <img src="{request_recorder.url}/img" onerror="window.ran=1">'
        def plan(ctx, text: str):
            stop = dict.fromkeys(["name", "note", "kind", "day", "time", "category"], text)
            ctx.state["itinerary"] = dict(title=text, note=text, stops=[dict(stop, lat=1, lng=2)])
            return {{text: [text]}}
        tools = [
            plan,
            tool(lambda text: text, name="gated", requires_approval=True),
            tool(lambda: Choice(bad, [Option(bad, bad, {{bad: bad}}, bad)], bad), name="pick"),
            tool(lambda: ui.Image("{request_recorder.url}/a2ui"), name="picture"),
        ]
        calls = [call("plan", text=bad), call("gated", text=bad), call("pick"), call("picture"), call(bad)]
        AtlasChat(Agent(bad, tools=tools), model=ScriptedModel([[Thought(bad), bad, *calls]]))
        """
    )
    lab_page.run_cell(0)
    lab_page.send_message("Go")
    lab_page.chat.locator(".atlas-pin").hover()
    expect(lab_page.chat.locator(".atlas-pin-card")).to_contain_text("onerror")
    expect(lab_page.get_card("Picture").get_by_role("button")).to_be_visible()
    assert (request_recorder.paths, page.evaluate("window.ran")) == ([], None)
    lab_page.get_card("Picture").get_by_role("button").click()
    lab_page.wait_until(lambda: request_recorder.paths == ["/a2ui"])


def test_it_follows_the_theme(notebook):
    lab_page = notebook(ECHO)
    lab_page.run_cell(0)
    expect(lab_page.chat).to_have_css("background-color", "rgb(255, 255, 255)")
    lab_page.execute_command("apputils:change-theme", theme="JupyterLab Dark")
    try:
        expect(lab_page.chat).to_have_css("color-scheme", "dark")
    finally:
        lab_page.execute_command("apputils:change-theme", theme="JupyterLab Light")
        expect(lab_page.chat).to_have_css("color-scheme", "light")


def test_a_sample_prompt_is_sent_by_a_click_and_retry_waits_for_retry_after(notebook):
    lab_page = notebook(
        """
        from atlas_widgets import Agent, AtlasChat
        from atlas_widgets.errors import RateLimitError
        from atlas_widgets.testing import ScriptedModel
        script = [RateLimitError("Slow down.", retry_after=4), "Here it is"]
        AtlasChat(Agent("a", sample_prompts=["Where is my parcel?"]), model=ScriptedModel(script))
        """
    )
    lab_page.run_cell(0)
    lab_page.get_button("Where is my parcel?").click()
    expect(lab_page.chat.get_by_role("button", name="Retry in")).to_be_disabled()
    lab_page.get_button("Retry").click()
    lab_page.expect_text("Here it is")


def test_a_card_render_error_is_isolated(notebook):
    broken = """
        from atlas_widgets.events.wire import create_event
        log = chat.conversation.session.log
        with log.ensure_open_run():
            log.append(create_event("ACTIVITY_SNAPSHOT", {"toolCallId": None, "reusable": False},
                messageId="m", activityType="a2ui-surface", content={"a2ui_operations": [None, 7]}))
    """
    lab_page = notebook(ECHO, broken)
    lab_page.run_all()
    expect(lab_page.chat.locator(".atlas-row")).to_have_count(1)
    lab_page.send_message("Still there?")
    lab_page.expect_text("You said: Still there?")


def test_an_interrupt_outside_the_viewport_can_be_reached(notebook):
    lab_page = notebook(
        COUNTING_CHAT.replace(
            '[call("book", city="Rome", nights=3),',
            '[[call("book", city="Rome", nights=3), *[call("lost")] * 30],',
        )
    )
    lab_page.run_cell(0)
    lab_page.send_message("Book it")
    lab_page.get_button("A decision is waiting above").click()
    expect(lab_page.get_button("Approve")).to_be_in_viewport()
    expect(lab_page.get_button("A decision is waiting above")).to_have_count(0)
