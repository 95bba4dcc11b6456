"""Serve an agent to AG-UI front ends."""

import argparse
import contextlib
import importlib
import inspect
import logging
import os
import signal
import sys
from pathlib import Path

from ..errors import ValidationError
from ..runtime.agent import Agent
from ..runtime.wait import block_until
lazy from ..agui.server import serve

TOKEN_VARIABLE = "ATLAS_SERVER_TOKEN"
_LIMITS = frozendict(
    {
        "max_body_bytes": "the largest request",
        "max_runs": "the most runs at once",
        "max_threads": "the most threads kept",
    }
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="module:agent", help="an Agent, or a function that returns one")
    parser.add_argument("--model", help='such as "gemini" or "ollama:qwen3"')
    parser.add_argument("--budget", help='for each turn: "tight", "standard" or "generous"')
    parser.add_argument("--host", default="127.0.0.1", help="where to listen (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--name", help="what its threads are stored under (default: the agent's name)")
    for flag, help_text in (
        ("origin", "a web page that may call it"),
        ("host", "a name that it is reached by"),
    ):
        parser.add_argument(
            f"--allow-{flag}",
            dest=f"allowed_{flag}s",
            metavar=flag.upper(),
            action="append",
            help=f"{help_text}; can be repeated",
        )
    for limit, help_text in _LIMITS.items():
        parser.add_argument(f"--{limit.replace('_', '-')}", type=int, metavar="N", help=help_text)
    parser.add_argument("--reveal-errors", action="store_true", help="send clients the words of exceptions")
    parser.epilog = f"The token is {TOKEN_VARIABLE}, if that is set. Otherwise one is made and printed."


def run(options: argparse.Namespace) -> None:
    names = ("model", "budget", "host", "port", "name", "allowed_origins", "allowed_hosts", "reveal_errors")
    serve_options = {
        name: value for name in (*names, *_LIMITS) if (value := getattr(options, name)) is not None
    }
    agent, token = load_agent(options.target), os.environ.get(TOKEN_VARIABLE) or None
    logging.basicConfig(format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), serve(agent, token=token, **serve_options) as server:
        print(f"Serving {agent.name} at {server.url}")
        print(f"Authorization: Bearer {f'${TOKEN_VARIABLE}' if token else server.token}", flush=True)
        block_until(lambda: not server.is_running, None)  # it runs `main_thread=True` tools meanwhile


def load_agent(target: str) -> Agent:
    module_name, _, attribute = target.partition(":")
    if not (attribute and all(part.isidentifier() for part in module_name.split("."))):
        raise ValidationError(f"Name the agent as module:name, such as support:agent; got {target!r}.")
    sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # one of the module's own imports, which the traceback points to
        raise ValidationError(
            f"There is no module {module_name} here or installed. Give its name without .py."
        ) from None
    if not hasattr(module, attribute):
        agents = ", ".join(name for name, value in vars(module).items() if isinstance(value, Agent))
        raise ValidationError(f"{module_name} has no {attribute}. Its agents are: {agents or 'none'}.")
    candidate = getattr(module, attribute)
    if callable(candidate):
        try:
            inspect.signature(candidate).bind()
        except TypeError as error:
            raise ValidationError(f"{target} must be callable with no arguments: {error}.") from None
        candidate = candidate()
    if not isinstance(candidate, Agent):
        raise ValidationError(f"{target} gives a {type(candidate).__name__}, not an Agent.")
    return candidate
