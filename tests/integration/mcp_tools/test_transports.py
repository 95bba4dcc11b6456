import shlex

import pytest
from mcp import StdioServerParameters
from support.agents import (
    TIMEOUT_SECONDS,
    assert_valid_log,
    create_conversation,
    serialize_events,
    wait_until,
)

from atlas_widgets.errors import ValidationError
from atlas_widgets.testing import call
from atlas_widgets.tools.mcp import mcp_tools

from .servers import COMMAND, HEADERS, SHOP_TOOLS, run_http_shop, run_tool
from .shop_server import TOKEN, shop

TRUSTED = ["stock", "refuse", "linger"]


@pytest.fixture(scope="module", params=["stdio", "http", "in-process"])
def tools(request):
    if request.param == "http":
        with run_http_shop() as url, mcp_tools(url, headers=HEADERS, trusted=TRUSTED) as tools:
            yield tools
    else:
        with mcp_tools(COMMAND if request.param == "stdio" else shop, trusted=TRUSTED) as tools:
            yield tools


def test_the_tools_are_listed(tools):
    assert [tool.name for tool in tools] == SHOP_TOOLS
    assert next(iter(tools)).description == "Add two numbers."


def test_a_tool_asks_whatever_its_annotations_and_runs_a_valid_edit(tools):
    chat = create_conversation(call("add", a=2), "Done.", tools=[tools])
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    assert interrupt.args == {"a": 2, "b": 1}
    with pytest.raises(ValidationError, match="b: 'many' is not of type 'integer'"):
        interrupt.approve_form({"b": "many"})
    interrupt.approve_form({"a": "2", "b": "40"})
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].result == 42
    assert_valid_log(chat)


def test_a_trusted_tool_and_invalid_arguments_request_no_approval(tools):
    stock, add = (
        create_conversation([call("stock"), call("add", a="x")], "Done.", tools=[tools]).ask("Go").tool_calls
    )
    assert stock.result == [{"kettles": 2}, {"kettles": 3}]
    assert (add.status, "a: 'x' is not of type 'integer'" in add.output) == ("error", True)


def test_an_error_result_reaches_the_model(tools):
    failed_call = run_tool(tools, "refuse")
    assert (failed_call.status, "The till is shut" in failed_call.output) == ("error", True)


def test_progress_is_shown_and_stop_cancels_the_request_on_the_server(tools, tmp_path):
    note = tmp_path / "note"
    chat = create_conversation(call("linger", note=str(note)), tools=[tools])
    turn = chat.start("Go")
    wait_until(lambda: note.exists() and "'fraction': 0.25" in str(serialize_events(chat)))
    chat.cancel()
    assert turn.wait(TIMEOUT_SECONDS).tool_calls[0].status == "cancelled"
    wait_until(lambda: note.read_text() == "cancelled")
    assert run_tool(tools, "add", a=1).result == 2


def test_a_token_that_the_server_quotes_stays_out_of_the_log():
    with run_http_shop() as url, mcp_tools(url, headers=HEADERS, trusted=["refuse"]) as tools:
        chat = create_conversation(call("refuse"), "Done.", tools=[tools])
        assert "shut to [redacted]" in chat.ask("Go").tool_calls[0].output
        assert TOKEN not in str(serialize_events(chat)) + repr(tools)


@pytest.mark.parametrize(
    "target", [shlex.join(COMMAND), StdioServerParameters(command=COMMAND[0], args=COMMAND[1:])]
)
def test_a_child_gets_only_the_keys_that_it_is_given(target, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "not-for-children")
    with mcp_tools(target, env={"SHOP_KEY": "for-the-shop-only"}) as tools:
        names = run_tool(tools, "variables").result
    assert ("SHOP_KEY" in names, "PATH" in names, "GEMINI_API_KEY" in names) == (True, True, False)
