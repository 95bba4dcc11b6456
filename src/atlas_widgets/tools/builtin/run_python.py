"""`run_python`: runs model-generated code in the notebook's namespace after the user approves it."""

import ast
import contextlib
import inspect
import itertools
import linecache
import sys
import threading
from collections.abc import Iterator
from typing import Any, NoReturn

from ...errors import ToolError
from ...utils.shell import get_ipython_shell
from ..context import current_tool_context, preserve_iterators
from ..tool import tool

_execution_lock = threading.RLock()  # a wrapper may call the tool off the main thread
_execution_counter = itertools.count(1)


@tool(title="Run Python", requires_approval=True, main_thread=True, sends_output=True)
def run_python(code: str) -> Any:
    """Run Python in the user's notebook, once they have approved it. Variables are shared with their cells
    and last between calls. You get back what it prints and displays, its figures, and the value of its last
    expression or its traceback. It cannot read input or use top-level await."""
    context = current_tool_context.get()
    # Repeats the approval gate's check, so that no wrapper or configuration can bypass it.
    approved = context.approved.values() if context else ()
    if not any(isinstance(argument, str) and argument == code for argument in approved):
        raise ToolError(
            "Not run: run_python runs only code that was approved on its card. "
            "Give it to the agent as it is: Agent(tools=[run_python])."
        )
    preserve_iterators.set(True)
    shell = get_ipython_shell()
    namespace = shell.user_ns if shell else vars(sys.modules["__main__"])
    with _execution_lock, _override_builtins(namespace):
        try:
            value = _evaluate_source(shell.transform_cell(code) if shell else code, namespace)
        except SystemExit as system_exit:
            raise ToolError(
                f"The code ended early with exit({system_exit.code!r}). Python goes on."
            ) from None
    # Tool results that are iterators are consumed and awaitables are awaited; a cell does neither.
    return repr(value) if isinstance(value, Iterator) or inspect.isawaitable(value) else value


def _evaluate_source(source: str, namespace: dict[str, Any]) -> Any:
    name = f"<run_python {next(_execution_counter)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)  # for tracebacks
    tree = compile(source, name, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    assert isinstance(tree, ast.Module)
    last_statement = tree.body[-1] if tree.body else None
    expression = None
    if isinstance(last_statement, ast.Expr) and not source.rstrip().endswith(";"):
        tree.body.pop()
        expression = compile(ast.Expression(last_statement.value), name, "eval", dont_inherit=True)
    exec(compile(tree, name, "exec", dont_inherit=True), namespace)
    return eval(expression, namespace) if expression else None


def _reject_input(prompt: object = "") -> NoReturn:
    raise EOFError("Nobody can type here. Ask the user in your reply instead.")


@contextlib.contextmanager
def _override_builtins(namespace: dict[str, Any]) -> Iterator[None]:
    """Override `exit`, `quit` and `input`, which would stop the kernel, close stdin or block forever."""
    replacements = {"exit": sys.exit, "quit": sys.exit, "input": _reject_input}
    originals = {name: namespace[name] for name in replacements if name in namespace}
    exiter = getattr(get_ipython_shell(), "exiter", None)
    # User variables with these names are not overridden.
    installed = {
        name: replacement
        for name, replacement in replacements.items()
        if originals.get(name, exiter) is exiter
    }
    namespace.update(installed)
    try:
        yield
    finally:
        for name, replacement in installed.items():
            if namespace.get(name) is replacement:
                del namespace[name]
                if name in originals:
                    namespace[name] = originals[name]
