import socket
import sys

import psutil
import pytest
from support.agents import TIMEOUT_SECONDS, create_conversation, wait_until

from atlas_widgets.errors import AtlasError, ValidationError
from atlas_widgets.testing import call
from atlas_widgets.tools.mcp import McpServerError, mcp_tools

from .servers import COMMAND, HEADERS, run_http_shop, run_tool
from .shop_server import shop


def test_a_missing_command_is_named(tmp_path):
    with pytest.raises(McpServerError, match=r"no-such-server could not be connected: .*(No such|find)"):
        mcp_tools([tmp_path / "no-such-server"])


def test_a_server_that_exits_at_once_is_quoted_without_its_key():
    script = "import os, sys; sys.exit('Refused ' + os.environ['SHOP_KEY'])"
    with pytest.raises(McpServerError, match=r"stderr ends:\nRefused \[redacted\]"):
        mcp_tools([sys.executable, "-c", script], env={"SHOP_KEY": "a-key-that-is-wrong"})


def test_a_server_that_hangs_at_start_is_stopped():
    before = set(psutil.Process().children())
    with pytest.raises(McpServerError, match=r"did not answer in 0\.5 s"):
        mcp_tools([sys.executable, "-c", "import threading; threading.Event().wait()"], start_timeout=0.5)
    assert set(psutil.Process().children()) <= before


def test_a_url_where_nothing_listens_is_named_without_its_path():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(McpServerError, match=f"server {host} could not be connected: .*ConnectError"):
            mcp_tools(f"http://{host}/mcp?key=private")


def test_an_http_server_that_refuses_and_then_dies():
    with run_http_shop() as url:
        with pytest.raises(McpServerError, match=r"HTTP 401 Unauthorized\. Check headers="):
            mcp_tools(url)
        with mcp_tools(url, headers=HEADERS) as tools:
            assert "has exited or is out of reach" in run_tool(tools, "die").output
            assert "ConnectError" in run_tool(tools, "add", a=1).output


def test_a_child_that_dies_in_a_call_breaks_no_other_tool():
    with mcp_tools(COMMAND, trusted=["die", "add"]) as tools, mcp_tools(shop, prefix="b_") as others:
        script = [call("die"), call("b_add", a=1)], call("add", a=1), "Done."
        chat = create_conversation(
            *script, tools=[tools, others], on_interrupt=lambda interrupt: interrupt.approve()
        )
        crashed_call, other, later = chat.ask("Go").tool_calls
    assert (crashed_call.status, other.result, later.status) == ("error", 2, "error")
    assert all(
        "has exited" in tool_call.output and "Out of kettles" in tool_call.output
        for tool_call in (crashed_call, later)
    )


@pytest.mark.parametrize("target", [COMMAND, shop])
def test_a_call_can_have_a_time_limit(target, tmp_path):
    with mcp_tools(target, timeout=0.5) as tools:
        timed_out_call = run_tool(tools, "linger", note=str(tmp_path / "note"))
    assert (timed_out_call.status, "0.5 s" in timed_out_call.output) == ("error", True)


@pytest.mark.parametrize("target", [COMMAND, shop])
def test_closing_ends_a_call_and_refuses_later_ones(target, tmp_path):
    note = tmp_path / "note"
    with mcp_tools(target, trusted=["linger"]) as tools:
        turn = create_conversation(call("linger", note=str(note)), "Done.", tools=[tools]).start("Go")
        wait_until(note.exists)
    assert "did not finish linger" in turn.wait(TIMEOUT_SECONDS).tool_calls[0].output
    assert "it has been closed" in run_tool(tools, "add", a=1).output


def test_a_missing_extra_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(AtlasError, match=r'pip install "\.\[mcp\]"'):
        mcp_tools(COMMAND)


def test_an_async_tool_can_connect():
    async def connect() -> int:
        with mcp_tools(shop) as tools:
            return len(list(tools))

    assert run_tool(connect, "connect").result > 0


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("", {}, "got nothing"),
        (7, {}, "got int"),
        ("serve 'open", {}, "No closing quotation"),
        ("http://127.0.0.1:port", {}, "URL is not valid"),
        (COMMAND, {"headers": HEADERS}, "is for a URL"),
        (COMMAND, {"env": {"KEY": None}}, "all text"),
        (shop, {"env": {"A": "b"}}, "is for a command"),
        (shop, {"trusted": ["ad"]}, "trusted= names 'ad', but the server's tools are: add, stock"),
        (shop, {"trusted": True}, "takes a list"),
        (shop, {"only": "add"}, "takes a list"),
        (shop, {"only": ["ad"]}, "only= names 'ad'"),
        (shop, {"start_timeout": 0}, "above 0"),
    ],
)
def test_invalid_arguments_are_explained(target, options, message):
    with pytest.raises(ValidationError, match=message):
        mcp_tools(target, **options)
