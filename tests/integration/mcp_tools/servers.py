"""Helpers that start the test MCP servers and call their tools through a conversation."""

import contextlib
import subprocess
import sys

from mcp import types
from mcp.server import Server
from support.agents import create_conversation

from atlas_widgets.testing import call

from . import shop_server

COMMAND = [sys.executable, shop_server.__file__]
HEADERS = {"Authorization": f"Bearer {shop_server.TOKEN}"}
SHOP_TOOLS = ["add", "stock", "refuse", "pid", "variables", "linger", "die"]


@contextlib.contextmanager
def run_http_shop():
    with subprocess.Popen([*COMMAND, "http"], stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/mcp"
        finally:
            process.kill()


def create_custom_server(*names, schema=None, result=None, page_size=100, is_endless=False):
    """Return a low-level server whose tools return `result`, or else echo their name and arguments."""
    tools = [types.Tool(name=name, input_schema={"type": "object", **(schema or {})}) for name in names]

    async def list_tools(context, params):
        start = int(params.cursor or 0) if params else 0
        end = start + page_size
        cursor = str(end) if is_endless or end < len(tools) else None
        return types.ListToolsResult(tools=tools[start:end], next_cursor=cursor)

    async def call_tool(context, params):
        echo = {"name": params.name, "args": params.arguments}
        return result or types.CallToolResult(content=[], structured_content=echo)

    return Server("custom", on_list_tools=list_tools, on_call_tool=call_tool)


def run_tool(tools, name, /, **arguments):
    """Call the tool `name`, approving it if required, and return the finished call."""
    chat = create_conversation(
        call(name, **arguments), "Done.", tools=[tools], on_interrupt=lambda interrupt: interrupt.approve()
    )
    return chat.ask("Go").tool_calls[0]
