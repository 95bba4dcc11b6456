import asyncio
import gc
import subprocess
import sys

import nbformat
import psutil
from nbclient import NotebookClient
from support.agents import wait_until

from atlas_widgets.tools.mcp import mcp_tools

from .servers import COMMAND, run_tool

# This server keeps running after stdin closes, so it must be terminated.
NON_EXITING_COMMAND = [
    sys.executable,
    "-c",
    f"import runpy, threading; runpy.run_path({COMMAND[1]!r})['shop'].run(); threading.Event().wait()",
]
PRINT_PID = """from atlas_widgets import Agent, {chat}
from atlas_widgets.tools.mcp import mcp_tools
from atlas_widgets.testing import ScriptedModel, call
agent = Agent("a", tools=[mcp_tools({command!r}, trusted=["pid"])])
print({chat}(agent, model=ScriptedModel([call("pid"), "Done."])).ask("Go").tool_calls[0].result)"""


def test_close_stops_the_child_and_can_be_repeated():
    tools = mcp_tools(NON_EXITING_COMMAND)
    child = run_tool(tools, "pid").result
    tools.close()
    assert not psutil.pid_exists(child)
    tools.close()


def test_the_child_lasts_as_long_as_any_of_its_tools():
    before = set(psutil.Process().children())
    [tool] = mcp_tools(COMMAND, only=["pid"])
    [child] = set(psutil.Process().children()) - before
    gc.collect()
    assert asyncio.run(tool()) == child.pid
    del tool
    gc.collect()
    wait_until(lambda: not child.is_running())


def test_a_script_leaves_no_child_and_no_stderr_output():
    script = PRINT_PID.format(chat="Conversation", command=NON_EXITING_COMMAND)
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (psutil.pid_exists(int(process.stdout)), process.stderr) == (False, "")


def test_a_kernel_uses_a_server_and_leaves_no_child():
    cell = nbformat.v4.new_code_cell(PRINT_PID.format(chat="AtlasChat", command=COMMAND))
    NotebookClient(nbformat.v4.new_notebook(cells=[cell]), timeout=90).execute()
    [stream_output] = [output for output in cell.outputs if output.output_type == "stream"]
    child = int(stream_output.text)
    wait_until(lambda: has_exited(child))


def has_exited(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_importing_loads_neither_the_sdk_nor_pydantic():
    script = "import sys, atlas_widgets.tools.mcp; print({'mcp', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
