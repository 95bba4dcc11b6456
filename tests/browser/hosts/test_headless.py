"""Notebooks executed by headless command-line tools."""

import subprocess
import sys

import nbformat
import pytest
from support.lab import COUNTING_CHAT, Lab

APPROVED_IN_CODE = """
turn = chat.start("Book it")
turn.next_interrupt(timeout=60).approve()
assert (turn.wait().text, runs) == ("All set", [3])
chat.record()
"""
COMMANDS = {
    "nbconvert": ["nbconvert", "--execute", "--to=notebook", "--inplace", "{}"],
    "papermill": ["papermill", "{}", "{}"],
    "nbval": ["pytest", "--nbval-lax", "{}"],
}


def execute_notebook(directory, host, *cells, kernel="python3"):
    lab = Lab(directory)
    path = lab.write_notebook(cells, kernel)
    command = [sys.executable, "-m", *(argument.format(path) for argument in COMMANDS[host])]
    return path, subprocess.run(command, cwd=directory, env=lab.env, capture_output=True, text=True)


@pytest.mark.parametrize("host", COMMANDS)
def test_an_interrupt_resolved_in_code_resumes_and_is_recorded(tmp_path, host):
    path, process = execute_notebook(tmp_path, host, COUNTING_CHAT, APPROVED_IN_CODE)
    assert process.returncode == 0, process.stdout + process.stderr
    if host != "nbval":  # nbval does not save outputs
        [recorded] = nbformat.read(path, 4).cells[1].outputs
        assert "All set" in recorded.data["text/html"]


@pytest.mark.parametrize("host", COMMANDS)
@pytest.mark.parametrize("kernel", ["python3", "ipykernel6"])
def test_an_unhandled_interrupt_fails_the_run_immediately(tmp_path, host, kernel):
    _, process = execute_notebook(tmp_path, host, COUNTING_CHAT, 'chat.ask("Book it")', kernel=kernel)
    assert process.returncode == 1
    assert "This turn is waiting for a decision on book" in process.stdout + process.stderr
