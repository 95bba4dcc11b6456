import json
import re
import sys
import urllib.request
from pathlib import Path

import pytest
from support.lab import Lab
from support.provider_gemini import GeminiServer
from support.provider_openai import OpenAIServer
from support.provider_server import KEY

from atlas_widgets import Vault
from atlas_widgets.cli import main
from atlas_widgets.models.credentials import forget_key
from atlas_widgets.storage.settings import write_setting


def test_demo_opens_jupyterlab_on_the_tour_and_keeps_the_users_edits(tmp_path):
    directory = tmp_path / "atlas-demo"
    directory.mkdir()
    (directory / "support.ipynb").write_text("mine")
    with Lab(tmp_path).run_server([Path(sys.executable).with_name("atlas-widgets"), "demo"]) as lab:
        with urllib.request.urlopen(f"{lab.url}/?token={lab.token}") as response:
            assert "/lab/tree/tour.ipynb" in response.url
        assert "A tour of Atlas" in str(lab.request_api("contents/tour.ipynb"))
    assert (directory / "support.ipynb").read_text() == "mine"


@pytest.fixture
def gemini(monkeypatch):
    with GeminiServer().run_server() as server:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        monkeypatch.setenv("GEMINI_API_KEY", KEY)
        yield server


@pytest.fixture
def openai(monkeypatch):
    with OpenAIServer().run_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


def script_tool_round_trip(server):
    """Script `server` to call the tool, then reply with the code contained in the next request."""

    def queue_response(body):
        code = re.search(r'"([0-9a-f]{8})"', json.dumps(body))
        stream = code and server.create_usage_stream(f"It is {code[1].upper()}.", 70, 9)
        server.queue_responses(stream or server.create_call_stream("locker_code", number=17))

    server.extra_validator = queue_response


def get_check_error(capsys, *arguments):
    with pytest.raises(SystemExit) as raised:
        main(["check", *arguments])
    message, output = raised.value.code, capsys.readouterr().out
    assert isinstance(message, str)  # Python prints a string exit code and exits with status 1
    assert "Passed" not in output
    assert "sk-" not in output + message
    return message


def test_check_passes_with_the_model_that_the_environment_offers(gemini, capsys):
    script_tool_round_trip(gemini)
    main(["check"])
    output = capsys.readouterr().out
    assert f"gemini-4-hydrogen at {gemini.url}" in output
    assert "Passed" in output
    assert KEY not in output


def test_check_reports_tokens_and_cost(openai, capsys):
    script_tool_round_trip(openai)
    call = openai.create_call_stream("locker_code", number=17)
    call[0]["usage"] = {"prompt_tokens": 30, "completion_tokens": 1}
    openai.create_call_stream = lambda name, **args: call
    main(["check", "openai:gpt-4o"])
    assert "Tokens: 100 in, 10 out\nCost:   $0.000350\nTime: " in capsys.readouterr().out


def test_check_uses_the_saved_model_and_asks_to_unlock_its_key(openai, monkeypatch, capsys):
    monkeypatch.delenv("OPENAI_API_KEY")
    write_setting("model", {"provider": "openai", "name": "saved-one", "address": ""})
    Vault().remember("openai", KEY, "a long passphrase")
    forget_key("openai")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a long passphrase")
    script_tool_round_trip(openai)
    main(["check"])
    forget_key("openai")
    assert "Key:    remembered" in capsys.readouterr().out
    assert [request.body["model"] for request in openai.requests] == ["saved-one"] * 2


def test_check_sends_no_key_to_your_own_server(openai, capsys):
    with OpenAIServer().run_server() as custom_server:
        assert "set OPENAI_BASE_URL" in get_check_error(
            capsys, "mine", "--base-url", f"{custom_server.url}/v1"
        )
        custom_server.key = None
        script_tool_round_trip(custom_server)
        main(["check", "mine", "--base-url", f"{custom_server.url}/v1"])
    assert KEY not in str([request.headers for request in custom_server.requests])


def test_check_names_a_missing_model_or_key(openai, monkeypatch, capsys):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "Set GEMINI_API_KEY" in get_check_error(capsys)
    assert "set OPENAI_API_KEY" in get_check_error(capsys, "openai:gpt-4o")
    assert "known provider" in get_check_error(capsys, "sk-pasted-here-by-mistake")
    assert not openai.requests


def test_check_hides_a_refused_key_that_the_server_repeats(openai, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-refused-0123456789")
    assert "Check the key" in get_check_error(capsys, "openai:gpt-4o")


CALL = OpenAIServer.create_call_stream("locker_code", number=17)
FAILING_RESPONSES = {
    "without calling the tool": [OpenAIServer.create_text_stream("It is 1234.")],
    "ignored its result": [CALL, OpenAIServer.create_text_stream("It is 1234.")],
    "did not get the call right": [
        OpenAIServer.create_call_stream("locker_code", id="x"),
        OpenAIServer.create_text_stream("Sorry."),
    ],
    "never answered": [CALL] * 3,
    "cut off": [OpenAIServer.create_usage_stream("Well", 5, 5, is_truncated=True)],
}


@pytest.mark.parametrize("cause", FAILING_RESPONSES)
def test_check_names_what_a_weak_model_did(openai, capsys, cause):
    openai.queue_responses(*FAILING_RESPONSES[cause])
    assert cause in get_check_error(capsys, "openai:gpt-4o")


def test_demo_names_the_packages_that_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(SystemExit, match=r"python -m pip install jupyterlab pandas$"):
        main(["demo"])
