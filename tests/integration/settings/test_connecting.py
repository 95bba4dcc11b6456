import json
import logging
import os
import socket
import threading

import pytest
from support.agents import wait_until
from support.provider_server import HANG, KEY

from atlas_widgets import Agent, Conversation
from atlas_widgets.errors import AuthError
from atlas_widgets.models import OpenAIModel, forget_key, set_key
from atlas_widgets.storage.settings import read_settings, write_setting
from atlas_widgets.testing import ScriptedModel

PASSPHRASE, WRONG_KEY = "a long passphrase", "wrong-0123456789"


def test_a_key_serves_every_chat_in_the_kernel(panel, gemini):
    first, waiting = panel(), panel()
    assert first.settings["need"] == "model"
    assert first.submit_model("connect", "gemini", "gemini-4-neon")["message"] == "Enter a key first."
    assert first.submit_model("connect", "gemini", "gemini-4-neon", key=f" {KEY}\n")["state"] == "done"
    for page in (first, waiting, panel()):
        gemini.queue_responses(gemini.create_text_stream("Ok"))
        assert (page.chat.model.name, page.settings["need"], page.chat.ask("hi").text) == (
            "gemini-4-neon",
            None,
            "Ok",
        )


def test_a_tested_key_is_stored_only_on_connect_and_replaces_no_other(panel, openai, key_cache):
    page, form = panel(), ("custom", "qwen3", openai.address)
    openai.queue_responses(openai.create_text_stream("OK"), openai.create_text_stream("Hello"))
    assert page.submit_model("test_connection", *form, key=KEY)["message"] == "custom:qwen3 answered."
    assert (key_cache, page.chat.model, page.chat.turns, openai.requests[0].body["max_tokens"]) == (
        {},
        None,
        [],
        250,  # 256 minus the prompt tokens
    )
    page.submit_model("connect", *form)
    assert "(401)" in page.submit_model("test_connection", *form, key=WRONG_KEY)["message"]
    page.submit_model("connect", *form)
    assert page.chat.ask("hi").text == "Hello"


def test_being_offline_is_not_a_bad_key(panel):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = {"provider": "custom", "address": f"http://127.0.0.1:{unused.getsockname()[1]}"}
        page = panel()
        job = page.submit_model("test_connection", name="m", key=KEY, **server)
    assert "could not be reached" in job["message"]
    assert page.send_action(type="describe_key", server=server)["source"] == "entered"


def test_other_actions_are_handled_while_a_test_waits(panel, openai):
    page, model = panel(), {"provider": "custom", "name": "m", "address": openai.address}
    release_response = threading.Event()
    openai.extra_validator = lambda body: release_response.wait()
    openai.queue_responses(openai.create_text_stream("OK"))
    page.send_action(
        type="test_connection", model=model, remember=False, atlasSecrets={"key": KEY, "passphrase": ""}
    )
    assert (page.change_setting("theme", "dark"), page.settings["job"]["state"]) == (None, "running")
    release_response.set()
    wait_until(lambda: page.settings["job"]["state"] == "done")


def test_a_connection_test_without_a_reply_times_out(panel, openai, monkeypatch):
    monkeypatch.setattr("atlas_widgets.widgets.panels.connection_check._TIMEOUT_SECONDS", 0.1)
    openai.queue_responses([HANG])
    job = panel().submit_model("test_connection", "custom", "m", openai.address, key=KEY)
    assert "No whole reply" in job["message"]


@pytest.mark.parametrize("provider", ["custom", "nebius", "openai", "gemini"])
def test_no_key_goes_to_another_server(provider, panel, openai, monkeypatch):
    for name in ("OPENAI", "NEBIUS", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", "elsewhere-environment")
    set_key(provider, "elsewhere-address", base_url=f"{openai.url}/other")
    set_key("another", "elsewhere-provider", base_url=openai.address)
    write_setting("model", {"provider": provider, "name": "m", "address": openai.address})
    explicit_panel = panel(model=OpenAIModel("m", base_url="http://127.0.0.1:1/v1", api_key="elsewhere-code"))
    explicit_panel.submit_model("test_connection", provider, "m", openai.address)
    panel().chat.start("hi").wait(30)
    assert len(openai.requests) == (0 if provider == "gemini" else 2)
    assert "elsewhere" not in json.dumps([request.headers for request in openai.requests])


def test_a_refused_key_is_replaced_without_saving_the_model_from_code(panel, openai):
    page = panel(model=openai.create_model(api_key=WRONG_KEY))
    with pytest.raises(AuthError):
        page.chat.check_connection()
    page.chat.start("hi").wait(30)
    assert page.settings["need"] == "working_key"
    page.submit_model("connect", **page.settings["chosen"], key=KEY)
    openai.queue_responses(openai.create_text_stream("Ok"))
    assert (page.settings["need"], page.chat.retry().wait(30).text, read_settings()) == (None, "Ok", {})


def test_switching_models_keeps_the_history_and_the_servers_key(panel, openai):
    page = panel(model=openai.create_model())
    openai.queue_responses(openai.create_text_stream("One"), openai.create_text_stream("Two"))
    page.chat.ask("hi")
    page.submit_model("connect", "openai", "gpt-5", openai.address)
    page.change_setting("thinking", "high")
    page.chat.ask("again")
    body = openai.requests[1].body
    assert (body["model"], body["reasoning_effort"], len(body["messages"])) == ("gpt-5", "high", 3)


def test_the_demo_model_is_used_until_the_saved_model_has_its_key(panel, gemini):
    write_setting("model", {"provider": "gemini", "name": "gemini-4-neon", "address": ""})
    page = panel(Agent("a", demo_model=(demo := ScriptedModel(["Hi"]))))
    assert (page.chat.model, page.settings["need"]) == (demo, "saved_key")
    set_key("gemini", KEY)
    assert (page.chat.model.name, page.settings["need"]) == ("gemini-4-neon", None)
    page.send_action(type="use_demo")
    assert (page.chat.model, page.settings["need"], read_settings()["model"]) == (demo, None, None)


def test_set_key_overrides_the_environment_until_it_is_forgotten(gemini, monkeypatch):
    set_key("gemini", KEY)
    chat = Conversation(Agent("bare"))
    monkeypatch.setenv("GEMINI_API_KEY", WRONG_KEY)
    gemini.queue_responses(gemini.create_text_stream("Ok"))
    assert chat.ask("hi").text == "Ok"
    forget_key("gemini")
    with pytest.raises(AuthError, match="not valid"):
        chat.ask("hi")


def test_a_key_that_could_not_be_remembered_need_not_be_typed_again(panel, gemini, key_cache):
    page = panel()
    assert (
        "8 characters"
        in page.submit_model("connect", "gemini", "m", key=KEY, passphrase="x", remember=True)["message"]
    )
    assert (key_cache, page.chat.model) == ({}, None)
    page.submit_model("connect", "gemini", "m", passphrase=PASSPHRASE, remember=True)
    assert page.send_action(type="describe_settings")["remembered"] == [
        {"provider": "gemini", "address": gemini.url}
    ]


@pytest.mark.parametrize(
    ("name", "address", "key"),
    [
        (KEY, "http://127.0.0.1:1", ""),
        ("plain-0123456789", "http://127.0.0.1:1", "plain-0123456789"),
        ("m", "http://me:secret@127.0.0.1:1", ""),
        ("m", "http://127.0.0.1:1?key=secret", ""),
        ("m", "127.0.0.1:1", ""),
        ("m", "http://[", ""),
        ("m", "", ""),
        (" ", "http://127.0.0.1:1", ""),
    ],
)
def test_a_misplaced_key_or_a_bad_address_is_refused(name, address, key, panel):
    page = panel()
    error = page.submit_model("connect", "custom", name, address, key=key)
    assert isinstance(error, str) and "0123456789" not in error and "secret" not in error
    assert (page.chat.model, read_settings()) == (None, {})


@pytest.mark.parametrize("key", ["leaky-0123456789", "sk-4321"], ids=["long", "short"])
def test_an_echoed_key_is_in_no_answer_log_or_file(key, panel, openai, caplog, atlas_home):
    caplog.set_level(logging.DEBUG)
    page, form = panel(), ("custom", "m", openai.address)
    outputs = [page.submit_model("test_connection", *form, key=key)]
    outputs.append(page.submit_model("connect", *form, key=key, passphrase=PASSPHRASE, remember=True))
    turn = page.chat.start("hi").wait(30)
    assert "Bearer [redacted]" in outputs[0]["message"] and "Bearer [redacted]" in caplog.text
    outputs += [
        page.send_action(type="describe_settings"),
        page.send_action(type="sync", position=0),
        page.responses,
        turn.error,
    ]
    outputs += [page.chat.get_state(), page.chat.model, dict(os.environ), caplog.text]
    outputs += [file.read_bytes() for file in atlas_home.rglob("*") if file.is_file()]
    assert key not in repr(outputs) and PASSPHRASE not in repr(outputs)
