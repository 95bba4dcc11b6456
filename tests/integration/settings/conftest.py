import json

import pytest
from support.agents import wait_until
from support.provider_gemini import GeminiServer
from support.provider_openai import OpenAIServer

from atlas_widgets import Agent, AtlasChat


class Panel:
    """A chat with a simulated front end for its Settings panel."""

    def __init__(self, chat):
        self.chat, self.responses = chat, []
        chat.send = lambda response, buffers=None: self.responses.append((response, buffers))

    def send_action(self, **action):
        """Send `action` and return the response data, or the error message if it was rejected."""
        self.chat._receive_message(
            {
                "client": "c",
                "serial": len(self.responses) + 1,
                "action": json.dumps(action),
                "repeatable": False,
            }
        )
        response, buffers = self.responses[-1]
        return json.loads(buffers[0]) if buffers else response["error"]

    @property
    def settings(self):
        return self.chat._build_chat_info()["settings"]

    def change_setting(self, name, value):
        return self.send_action(type="change_setting", name=name, value=value)

    def submit_model(self, kind, provider, name, address="", key="", passphrase="", remember=False):
        """Submit the model form and return the finished job, or the error message if it was rejected."""
        model = {"provider": provider, "name": name, "address": address}
        secrets = {"key": key, "passphrase": passphrase}
        if error := self.send_action(type=kind, model=model, remember=remember, atlasSecrets=secrets):
            return error
        wait_until(lambda: self.settings["job"]["state"] != "running")
        return self.settings["job"]


@pytest.fixture(autouse=True)
def key_cache(monkeypatch):
    """The in-memory API keys. Clearing this dict simulates a kernel restart."""
    monkeypatch.setattr("atlas_widgets.models.credentials._keys_by_server", key_cache := {})
    return key_cache


@pytest.fixture
def panel():
    chats = []

    def create_panel(agent=None, **options):
        chats.append(AtlasChat(agent or Agent("helper"), **options))
        return Panel(chats[-1])

    yield create_panel
    for chat in chats:
        chat.close()


@pytest.fixture
def openai():
    with OpenAIServer().run_server() as server:
        server.address = f"{server.url}/v1"
        yield server


@pytest.fixture
def gemini(monkeypatch):
    with GeminiServer().run_server() as server:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        yield server
