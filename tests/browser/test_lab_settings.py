import base64
import contextlib
import gzip
import html
import json
import re
import sqlite3

import pytest
from playwright.sync_api import expect
from support.lab import Lab
from support.provider_openai import OpenAIServer
from support.provider_server import KEY

from atlas_widgets import Library, Replay

PASSPHRASE = "a long passphrase"
SAVES_STATE = {"@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": True}}
WITH_DEBUG_LOGS = """
import logging
logging.basicConfig(filename="python.log", level=logging.DEBUG, force=True)
get_ipython().kernel.log.addHandler(logging.FileHandler("kernel.log"))
get_ipython().kernel.log.setLevel(logging.DEBUG)
"""
EXPORTS = "replay = chat.record()\nreplay.save('chat.jsonl')\nreplay.save('chat.html')\nchat.save()\nreplay"


@pytest.fixture
def server():
    with OpenAIServer().run_server() as running_server:
        yield running_server


@pytest.fixture
def chat_cell(atlas_home):
    return lambda arguments="": (
        f"import os; os.environ['ATLAS_HOME'] = {str(atlas_home)!r}\n"
        "from atlas_widgets import Agent, AtlasChat, tool\n"
        "pay = tool(lambda: 1, name='pay', requires_approval=True)\n"
        f"chat = AtlasChat(Agent('Helper', tools=[pay]), {arguments})\nchat"
    )


def get_field(lab_page, name):
    return lab_page.chat.get_by_label(name, exact=True)


def fill_connection_form(lab_page, server, key):
    lab_page.chat.get_by_role("combobox", name="Provider").select_option("custom")
    get_field(lab_page, "Model").fill("qwen3")
    get_field(lab_page, "Server address").fill(f"{server.url}/v1")
    get_field(lab_page, "API key").fill(key)


def restart_kernel(lab_page):
    lab_page.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab_page.wait_until_idle()
    lab_page.execute_command("notebook:clear-all-cell-outputs")
    expect(lab_page.chat).to_have_count(0)


def get_radio(lab_page, group, option):
    return lab_page.chat.get_by_role("radiogroup", name=group).get_by_role("radio", name=option)


def test_onboarding_leads_to_a_reply(notebook, chat_cell, server, page):
    lab_page = notebook(chat_cell())
    lab_page.run_cell(0)
    fill_connection_form(lab_page, server, "wrong-0123456789")
    lab_page.get_button("Test connection").click()
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("(401)")
    expect(get_field(lab_page, "API key")).to_have_value("")

    server.queue_responses(server.create_text_stream("OK"), server.create_text_stream("Hello there"))
    get_field(lab_page, "API key").fill(KEY)
    lab_page.get_button("Test connection").click()
    lab_page.expect_text("custom:qwen3 answered.")
    lab_page.get_button("Connect").click()
    lab_page.expect_text("Send a message to begin")
    lab_page.send_message("Hi")
    lab_page.expect_text("Hello there")

    lab_page.get_button("Help").click()
    for text in (f"go to {server.url}/v1", "Held in this kernel's memory", "Always ask: pay."):
        lab_page.expect_text(text)
    for _ in range(3):
        lab_page.get_button("Next").click()
    expect(lab_page.get_button("Inspector")).to_have_attribute("data-atlas-toured", "")
    lab_page.chat.evaluate("chat => chat.style.width = '420px'")
    assert lab_page.chat.locator(".atlas-header").evaluate(
        "header => header.scrollWidth <= header.clientWidth"
    )
    assert page.blocked == []


def test_a_key_is_remembered_unlocked_and_forgotten(notebook, chat_cell, server, atlas_home):
    lab_page = notebook(chat_cell())
    lab_page.run_cell(0)
    fill_connection_form(lab_page, server, KEY)
    get_field(lab_page, "Remember on this machine").click()
    get_field(lab_page, "Passphrase").fill(PASSPHRASE)
    lab_page.get_button("Connect").click()
    lab_page.expect_text("Send a message to begin")

    restart_kernel(lab_page)
    lab_page.run_cell(0)
    get_field(lab_page, "Passphrase").fill("some other words")
    lab_page.get_button("Unlock").click()
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("was not unlocked")
    get_field(lab_page, "Passphrase").fill(PASSPHRASE)
    get_field(lab_page, "Passphrase").press("Enter")
    lab_page.expect_text("Send a message to begin")
    server.queue_responses(server.create_text_stream("Welcome back"))
    lab_page.send_message("Hi")
    lab_page.expect_text("Welcome back")

    lab_page.get_button("Settings").click()
    lab_page.get_button("Forget key").click()
    expect(get_field(lab_page, "API key")).to_have_attribute("placeholder", "Paste your key")
    lab_page.get_button("Settings").click()
    lab_page.send_message("Again")
    lab_page.expect_text("There is no API key")
    assert (list((atlas_home / "keys").iterdir()), len(server.requests)) == ([], 1)


def test_settings_persist_and_code_overrides_them(notebook, chat_cell):
    lab_page = notebook(chat_cell("model='ollama:qwen3'"), chat_cell("budget=None, theme='light'"))
    lab_page.run_cell(0)
    lab_page.get_button("Settings").click()
    for group, option in (
        ("Thinking", "High"),
        ("Theme", "Dark"),
        ("Tool synthesis", "On"),
        ("Budget", "Custom"),
    ):
        get_radio(lab_page, group, option).click()
    get_field(lab_page, "US dollars").fill("lots")
    lab_page.get_button("Apply").click()
    expect(lab_page.chat.get_by_role("alert")).to_contain_text("must be a number")
    get_field(lab_page, "US dollars").fill("0.25")
    lab_page.get_button("Apply").click()
    lab_page.expect_text("Each turn stops at $0.25.")

    restart_kernel(lab_page)
    lab_page.run_cell(0)
    expect(lab_page.chat).to_have_css("background-color", "rgb(22, 24, 29)")
    lab_page.get_button("Settings").click()
    expect(get_radio(lab_page, "Thinking", "High")).to_be_checked()
    expect(get_field(lab_page, "US dollars")).to_have_value("0.25")
    lab_page.run_cell(1)
    expect(lab_page.get_cell(1).locator(".atlas-chat")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert lab_page.evaluate("[chat.model, chat.budget, chat.thinking, chat.tool_synthesis]") == [
        None,
        None,
        "high",
        True,
    ]


def decode_embedded_data(data):
    """Return `data` joined with its HTML-unescaped form and any base64 or gzip content decoded from it."""
    decoded = [data, html.unescape(data.decode(errors="replace")).encode()]
    for text in re.findall(rb"[A-Za-z0-9+/]{40,}={0,2}", data):
        with contextlib.suppress(ValueError, OSError, EOFError):
            decoded.append(base64.b64decode(text))
            decoded.append(gzip.decompress(decoded[-1]))
    return b"\n".join(decoded)


def test_a_key_that_the_server_echoes_is_saved_and_logged_nowhere(
    tmp_path, page, chat_cell, server, atlas_home
):
    secret, received = "sk-entered-in-the-widget-42", []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame)))
    directory = tmp_path / "lab"
    directory.mkdir()
    with Lab(directory, SAVES_STATE).run_server() as lab:
        lab_page = lab.open(page, WITH_DEBUG_LOGS + chat_cell("name='leak'"), EXPORTS)
        lab_page.run_cell(0)
        fill_connection_form(lab_page, server, secret)
        lab_page.get_button("Test connection").click()
        lab_page.expect_text("Bearer [redacted]")
        get_field(lab_page, "API key").fill(secret)
        get_field(lab_page, "Remember on this machine").click()
        get_field(lab_page, "Passphrase").fill(PASSPHRASE)
        lab_page.get_button("Connect").click()
        lab_page.expect_text("Send a message to begin")
        lab_page.send_message("Hi")
        expect(lab_page.get_button("Enter a key")).to_be_visible()
        expect(lab_page.get_cell(0).locator(".atlas-record")).to_contain_text("Bearer [redacted]")
        lab_page.run_cell(1)
        expect(lab_page.get_cell(1).locator("iframe")).to_be_visible()
        lab_page.save()
        assert (
            lab_page.evaluate(f"[value for value in os.environ.values() if {secret[:10]!r} in value]") == []
        )
        page_html = page.content()
        lab.shut_down_kernels()

    assert server.rejection_messages == [f"Incorrect API key: Bearer {secret}"] * 2
    state = json.loads(lab_page.path.read_text())["metadata"]["widgets"]
    assert "_batch" in json.dumps(state)
    replays = [Replay.load(directory / "chat.jsonl"), Replay.load(directory / "chat.html")]
    replays += [
        *Replay.from_notebook(lab_page.path),
        *(Library().open(entry.id) for entry in Library().list()),
    ]
    logs = [json.dumps(replay.wire) for replay in replays]
    assert len(logs) >= 5 and all("Bearer [redacted]" in log for log in logs)
    assert "Bearer [redacted]" in (directory / "python.log").read_text()
    assert all("describe_key" in (directory / name).read_text() for name in ("python.log", "kernel.log"))

    with contextlib.closing(sqlite3.connect(atlas_home / "library.sqlite")) as library:
        data_by_location = {"library": "".join(library.iterdump()).encode(), "page": page_html.encode()}
    data_by_location |= {"replays": "".join(logs).encode(), "from the kernel": repr(received).encode()}
    data_by_location |= {
        file: decode_embedded_data(file.read_bytes()) for file in tmp_path.rglob("*") if file.is_file()
    }
    assert {lab_page.path, directory / "server.log", atlas_home / "settings.json"} <= data_by_location.keys()
    assert [
        location
        for location, data in data_by_location.items()
        if secret.encode() in data or PASSPHRASE.encode() in data
    ] == []
