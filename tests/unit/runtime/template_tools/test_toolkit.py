import contextlib
import json
import re
import sqlite3
import subprocess
import sys

import pytest
from support.agents import assert_valid_log, create_conversation
from support.paths import ROOT

from atlas_widgets import Agent, AtlasChat, AtlasError, Library, tool
from atlas_widgets.errors import StorageError, ValidationError
from atlas_widgets.testing import ScriptedModel, call
from atlas_widgets.tools.templates import TemplateTool
from atlas_widgets.tools.templates.example import WEATHER_EXAMPLE


def create_weather_tool(name="get_weather", **change):
    return TemplateTool(**WEATHER_EXAMPLE | {"name": name} | change)


def create_chat(name="helper", **options):
    return AtlasChat(Agent(name), model=ScriptedModel([]), **options)


def execute_sql(home, statement):
    with contextlib.closing(sqlite3.connect(home / "library.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def test_an_added_tool_serves_the_next_prompt_and_is_marked_everywhere():
    chat = create_conversation("Hello", call("get_weather", city="Rome", days=2), "Sunny")
    chat.ask("Hi")
    chat.tools.add(create_weather_tool())
    [tool_call] = chat.ask("Weather?").tool_calls
    before, after, _ = chat.model.requests
    [spec] = after.tools
    assert (list(before.tools), tool_call.result["result"]["days_ahead"]) == ([], 2)
    assert "made up from a template" in spec.description
    assert tool_call.output.startswith('{"source": "Made up from a template')
    assert "Get weather (made-up data)" in chat.record()._repr_html_()
    assert_valid_log(chat)


def test_it_is_an_ordinary_tool_whatever_its_parameters_are_called():
    names = ["from", "self", "ctx", "json", "_id"]
    parameters = [{"name": "to", "required": False}, *({"name": name} for name in names)]
    echo = TemplateTool("echo", "Echo.", parameters=parameters, template=[f"{{{{{n}}}}}" for n in names])
    gated = tool(echo, requires_approval=True)
    chat = create_conversation(call("echo", **{name: name for name in names}), "ok", tools=[gated])
    chat.on_interrupt = lambda interrupt: interrupt.approve(args={"from": "here"})
    assert chat.ask("Go").tool_calls[0].result["result"] == ["here", *names[1:]]


def test_a_template_cannot_draw_a_card_in_place_of_its_mark():
    card = TemplateTool("card", "A card.", template=[{"createSurface": {"surfaceId": "s"}}])
    [tool_call] = create_conversation(call("card"), "ok", tools=[card]).ask("Go").tool_calls
    assert json.loads(tool_call.output)["source"].startswith("Made up")


def test_tools_are_replaced_renamed_and_removed():
    tools = create_chat().tools
    tools.add(create_weather_tool())
    tools.add(create_weather_tool("other"))
    tools.replace(create_weather_tool(template='"{{city}}"'))
    assert tools["get_weather"](city="Oslo")["result"] == "Oslo"
    with pytest.raises(AtlasError, match="already a tool named other"):
        tools.replace(create_weather_tool("other"), name="get_weather")
    tools.replace(create_weather_tool("forecast"), name="get_weather")
    tools.remove("other")
    assert list(tools) == ["forecast"]
    with pytest.raises(AtlasError, match="no template tool named 'other'"):
        tools.remove("other")
    with pytest.raises(AtlasError, match="Expected a TemplateTool"):
        tools.add(len)


@pytest.mark.parametrize("name", ["own", "theirs", "get_weather", "propose_tool", "handoff_to"])
def test_no_tool_is_shadowed(name):
    expert = Agent("expert", tools=[tool(lambda: 1, name="theirs")])
    tools = create_conversation(
        agent=Agent("desk", tools=[tool(lambda: 1, name="own")], handoffs=[expert])
    ).tools
    tools.add(create_weather_tool())
    with pytest.raises(AtlasError, match=f"already a tool named {name}"):
        tools.add(create_weather_tool(name))


def test_tools_apply_to_all_agents_and_code_tools_take_precedence():
    expert = Agent("expert")
    script = [call("handoff_to", agent="expert", reason="weather"), call("get_weather", city="Rome"), "ok"]
    chat = create_conversation(*script, call("get_weather"), "ok", agent=Agent("desk", handoffs=[expert]))
    chat.tools.add(create_weather_tool())
    assert chat.ask("Go").tool_calls[-1].result["result"]["city"] == "Rome"
    chat.agent = Agent("desk", tools=[tool(lambda: "real", name="get_weather")])
    assert chat.ask("Again").tool_calls[0].result == "real"


def test_an_agent_has_at_most_100_template_tools():
    tools = create_conversation().tools
    for number in range(100):
        tools.add(create_weather_tool(f"t{number}"))
    with pytest.raises(AtlasError, match="100 template tools"):
        tools.add(create_weather_tool())
    tools.replace(create_weather_tool(), name="t0")
    assert len(tools) == 100


def test_stored_tools_belong_to_agents_of_that_name_in_conversations_that_use_the_library(atlas_home):
    create_chat().tools.add(create_weather_tool())
    [(agent, name, definition)] = execute_sql(atlas_home, "SELECT agent, name, definition FROM project_tools")
    assert (agent, name, json.loads(definition)) == ("helper", "get_weather", WEATHER_EXAMPLE)
    with create_conversation(name="kept") as named:
        sharing_chats = [create_chat(), create_conversation(stored_tools=True), named]
        assert [list(chat.tools) for chat in sharing_chats] == [["get_weather"]] * 3
    isolated_chats = [create_chat("stranger"), create_chat(stored_tools=False), create_conversation()]
    assert [list(chat.tools) for chat in isolated_chats] == [[]] * 3


def test_another_kernels_tool_serves_the_next_prompt():
    chat = create_conversation("Hello", call("ping"), "ok", stored_tools=True)
    chat.ask("Hi")
    script = """
from atlas_widgets import Agent, Conversation
from atlas_widgets.tools.templates import TemplateTool
Conversation(Agent("helper"), stored_tools=True).tools.add(TemplateTool("ping", "Ping.", template='"pong"'))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert chat.ask("Go").tool_calls[0].result["result"] == "pong"


def test_only_saving_touches_the_disk_and_a_fork_gets_its_own_copy(atlas_home):
    assert list(create_chat().tools) == []
    chat = create_conversation("Hello")
    chat.tools.add(create_weather_tool())
    branch = chat.fork(chat.ask("Hi"))
    chat.tools.remove("get_weather")
    assert (list(branch.tools), atlas_home.exists()) == (["get_weather"], False)


def test_without_storage_a_tool_is_kept_for_the_kernel_and_saved_once_it_can_be(atlas_home):
    atlas_home.write_text("a file is in the way")
    create_chat().tools.add(create_weather_tool())
    tools = create_chat().tools
    assert (list(tools), tools.unsaved) == (["get_weather"], ["get_weather"])
    assert "only this kernel" in tools.notice
    atlas_home.unlink()
    assert (tools.notice, len(execute_sql(atlas_home, "SELECT * FROM project_tools"))) == ("", 1)


def test_a_script_gets_an_error_if_a_tool_is_not_saved(atlas_home):
    atlas_home.write_text("a file is in the way")
    with pytest.raises(StorageError, match="not saved"):
        create_conversation(stored_tools=True).tools.add(create_weather_tool())


def test_a_tool_belongs_to_its_project_directory(tmp_path, monkeypatch):
    def open_tools(project):
        (directory := tmp_path / project).mkdir(exist_ok=True)
        monkeypatch.chdir(directory)
        return create_chat().tools

    (first := open_tools("first")).add(create_weather_tool())
    second = open_tools("second")
    assert list(second) == []
    with pytest.raises(ValidationError, match="no template tool"):
        second.remove("get_weather")
    assert list(first) == list(open_tools("first")) == ["get_weather"]


def test_a_tool_stored_by_version_0_1_is_shared_and_no_project_changes_it_for_another(
    atlas_home, monkeypatch
):
    Library().list()
    execute_sql(
        atlas_home,
        (
            "INSERT INTO tools VALUES ('helper', 'get_weather', "
            f"'{json.dumps(WEATHER_EXAMPLE).replace("'", "''")}')"
        ),
    )
    chat = create_chat()
    [listed] = json.loads(chat._handle_action({"type": "list_tools"}, "page", ()))["made"]
    assert (chat.tools.shared, listed["caveat"]) == (["get_weather"], "Shared by all projects")
    chat.tools.replace(create_weather_tool("get_forecast"), name="get_weather")
    assert (list(chat.tools), chat.tools.shared) == (["get_forecast"], [])
    monkeypatch.chdir(atlas_home)
    assert create_chat().tools["get_weather"].definition == WEATHER_EXAMPLE


@pytest.mark.parametrize("corrupt_definition", ["{", "[]", "{}", '{"description": "d", "template": "{{x}}"}'])
def test_a_corrupt_definition_is_omitted_and_can_be_removed(atlas_home, corrupt_definition):
    tools = create_chat().tools
    tools.add(create_weather_tool())
    execute_sql(atlas_home, f"INSERT INTO tools VALUES ('helper', 'broken', '{corrupt_definition}')")
    assert (list(tools), "broken is left out" in tools.notice) == (["get_weather"], True)
    tools.remove("broken")
    assert tools.notice == ""


def test_a_corrupt_library_does_not_stop_a_turn(atlas_home):
    atlas_home.mkdir()
    (atlas_home / "library.sqlite").write_text("not a database" * 100)
    chat = create_conversation("Hello", stored_tools=True)
    assert (chat.ask("Hi").text, "cannot be used" in chat.tools.notice) == ("Hello", True)


def test_the_manuals_example_runs():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "tool-builder.md").read_text(), re.DOTALL)
    exec(example, namespace := {})
    assert list(namespace["agent"].get_tools_by_name()) == ["get_weather"]
