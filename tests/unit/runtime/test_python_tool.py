import functools
import sys
import types

import pytest
from support.agents import assert_valid_log, create_conversation

from atlas_widgets import ApprovalRequired, ToolError, run_python, tool
from atlas_widgets.testing import call


@pytest.fixture(autouse=True)
def namespace(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", module := types.ModuleType("__main__"))
    return vars(module)


def run_code(*sources, tools=(run_python,), on_interrupt=lambda interrupt: interrupt.approve()):
    script = [call("run_python", code=code) for code in sources]
    chat = create_conversation(*script, "ok", tools=tools, on_interrupt=on_interrupt)
    calls = chat.ask("go").tool_calls
    assert_valid_log(chat)
    return calls


def test_variables_last_and_the_model_gets_prints_and_the_value(namespace):
    namespace["n"] = 20
    first, second, suppressed = run_code("m = n + 1", "print('hi')\nm * 2", "m;")
    assert (first.result, second.result, suppressed.result, namespace["m"]) == (None, 42, None, 21)
    assert second.output == "[Printed]\nhi\n[Result]\n42"


def test_the_edit_is_what_runs(namespace):
    run_code("x = 1", on_interrupt=lambda interrupt: interrupt.approve({"code": "x = 2"}))
    assert namespace["x"] == 2


@pytest.mark.parametrize(
    ("code", "expected_parts"),
    [
        ("print('before')\n1 / 0", ["before", "line 2", "1 / 0", "ZeroDivisionError"]),
        ("def (", ["SyntaxError"]),
        ("exit(3)", ["exit(3)"]),
        ("input()", ["Nobody can type"]),
    ],
)
def test_failures_come_back_and_the_next_call_works(code, expected_parts, namespace):
    failed, after = run_code(code, "1")
    assert failed.status == "error" and all(part in failed.output for part in expected_parts)
    assert after.result == 1 and not namespace.keys() & {"exit", "quit", "input"}


def test_displaying_an_iterator_does_not_consume_it():
    assert run_code("numbers = iter([1, 2])\nnumbers", "next(numbers)")[1].result == 1


@pytest.mark.parametrize(
    "python_tool", [run_python, functools.partial(run_python), tool(run_python, timeout=9)]
)
def test_every_call_asks(python_tool, namespace):
    with pytest.raises(ApprovalRequired):
        run_code("x = 1", tools=[python_tool], on_interrupt=None)
    assert "x" not in namespace


@pytest.mark.parametrize(
    "ungated",
    [
        tool(run_python, requires_approval=False),
        tool(run_python, requires_approval=lambda code: False),
        run_python.function,
        tool(lambda code: run_python(code), name="run_python"),
        tool(lambda code: run_python(f"{code} + 1"), name="run_python", requires_approval=True),
    ],
)
def test_no_wrapper_runs_code_that_was_not_approved(ungated, namespace):
    (tool_call,) = run_code("x = 1", tools=[ungated])
    assert "only code that was approved" in tool_call.output and "x" not in namespace


def test_it_cannot_be_called_directly():
    with pytest.raises(ToolError, match="approved"):
        run_python("1")
