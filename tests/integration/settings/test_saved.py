import json
import subprocess
import sys

import pytest

from atlas_widgets import Agent, Budget, Conversation
from atlas_widgets.errors import ValidationError
from atlas_widgets.runtime.budget import PRESETS
from atlas_widgets.storage.settings import read_settings, write_setting
from atlas_widgets.testing import ScriptedModel

CHANGES = {"thinking": "high", "budget": "tight", "theme": "dark", "tool_synthesis": True}
CHANGED = ["high", PRESETS["tight"], "dark", True]
DEFAULTS = {"thinking": None, "budget": None, "theme": "host", "tool_synthesis": False}


def get_setting_values(chat):
    return [getattr(chat, name) for name in CHANGES]


def test_changes_apply_at_once_and_to_new_chats_but_not_to_a_bare_conversation(panel):
    first = panel()
    assert [first.change_setting(name, value) for name, value in CHANGES.items()] == [None] * 4
    assert get_setting_values(first.chat) == get_setting_values(panel().chat) == CHANGED
    assert Conversation(Agent("bare")).budget is None


def test_arguments_override_saved_values_and_a_fork_inherits_them(panel):
    for name, value in CHANGES.items():
        write_setting(name, value)
    page = panel(model=ScriptedModel(["Hi"]), **DEFAULTS)
    branch = page.chat.fork(page.chat.ask("Hello"))
    assert get_setting_values(page.chat) == get_setting_values(branch) == list(DEFAULTS.values())
    assert page.send_action(type="describe_settings")["outranked"] == ["model", *CHANGES]
    branch.close()


def test_only_the_changed_setting_is_saved(panel):
    page = panel(model="ollama:qwen3", budget=Budget(rounds=2), thinking="low")
    page.chat.tool_synthesis = True
    page.change_setting("theme", "light")
    assert read_settings() == {"format": 1, "theme": "light"}


def test_model_precedence(panel, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "from-the-environment")
    assert panel().chat.model.provider == "gemini"
    write_setting("model", {"provider": "ollama", "name": "saved", "address": ""})
    assert (panel().chat.model.name, Conversation(Agent("bare")).model.provider) == ("saved", "gemini")
    monkeypatch.setenv("ATLAS_MODEL", "ollama:variable")
    assert (panel().chat.model.name, panel(model="ollama:code").chat.model.name) == ("variable", "code")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("theme", "pink"),
        ("thinking", "max"),
        ("tool_synthesis", 1),
        ("budget", {"usd": "1,5"}),
        ("budget", "big"),
    ],
)
def test_a_bad_value_is_refused(name, value, panel):
    page = panel()
    assert name in page.change_setting(name, value)
    assert (get_setting_values(page.chat), read_settings()) == (list(DEFAULTS.values()), {})


def test_a_bad_theme_in_code_is_refused(panel):
    with pytest.raises(ValidationError, match="'light', 'dark', 'host'"):
        panel(theme="pink")


@pytest.mark.parametrize(
    ("text", "expected_error", "theme"),
    [
        ('{"theme": "da', "is damaged", "host"),
        ("[]", "is damaged", "host"),
        ('{"theme": "dark",\n}', "column", "host"),
        ('{"theme": "Dark"}', "must be one of", "host"),
        ('{"format": 2, "theme": "dark"}', "Upgrade", "host"),
        ('{"theme": "dark", "budget": {"euro": 1}, "model": 3}', "no valid model or budget", "dark"),
    ],
)
def test_a_damaged_file_is_reported_and_the_chat_works(text, expected_error, theme, panel, atlas_home):
    atlas_home.mkdir()
    (atlas_home / "settings.json").write_text(text)
    page = panel(model=ScriptedModel(["Hi"]))
    assert (expected_error in page.settings["problem"], page.chat.theme, page.chat.ask("Go").text) == (
        True,
        theme,
        "Hi",
    )
    page.change_setting("thinking", "low")
    assert page.chat.thinking == "low"
    if expected_error == "is damaged":
        assert ((atlas_home / "settings.damaged.json").read_text(), page.settings["problem"]) == (text, "")
    elif expected_error == "Upgrade":
        assert (atlas_home / "settings.json").read_text() == text


def test_an_unwritable_file_is_reported_and_the_change_applies(panel, atlas_home):
    atlas_home.write_text("a file is in the way")
    page = panel()
    assert (page.settings["problem"], page.change_setting("theme", "dark"), page.chat.theme) == (
        "",
        None,
        "dark",
    )
    assert "this chat only" in page.settings["problem"]


def test_several_processes_lose_none_of_each_others_changes(atlas_home):
    script = (
        "import sys; from atlas_widgets.storage import settings; settings._LOCK_TIMEOUT_SECONDS = 100\n"
        "for n in range(20): settings.write_setting(f'{sys.argv[1]}{n}', n)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(json.loads((atlas_home / "settings.json").read_text())) == 61


def test_a_chat_with_saved_settings_imports_nothing_heavy():
    write_setting("model", {"provider": "gemini", "name": "gemini-4-neon", "address": ""})
    script = (
        "import sys; from atlas_widgets import Agent, AtlasChat\n"
        "chat = AtlasChat(Agent('a')); chat._repr_mimebundle_()\n"
        "print(chat.model.name, {'pydantic', 'openai', 'google.genai', 'cryptography'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "gemini-4-neon set()\n"


@pytest.mark.parametrize(
    ("model", "is_unpriced"), [("ollama:unlisted", True), ("gemini", False), (None, False)]
)
def test_the_panel_is_told_when_a_cap_in_dollars_cannot_work(model, is_unpriced, panel):
    assert panel(model=model).send_action(type="describe_settings")["isUnpriced"] is is_unpriced
