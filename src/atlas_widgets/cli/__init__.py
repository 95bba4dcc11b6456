"""The `atlas-widgets` command. Each subcommand is a module with `add_arguments` and `run` functions."""

import argparse
import sys
from collections.abc import Sequence

from ..errors import AtlasError
from . import check, demo, serve

_COMMANDS = frozendict({"demo": demo, "check": check, "serve": serve})


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="atlas-widgets", description="A live AI agent in a Jupyter cell.")
    commands = parser.add_subparsers(required=True, dest="command")
    for name, command in _COMMANDS.items():
        command.add_arguments(commands.add_parser(name, help=command.__doc__, description=command.__doc__))
    options, extra_arguments = parser.parse_known_args(arguments)
    if extra_arguments and not hasattr(options, "extra_arguments"):
        parser.error(f"unrecognized arguments: {' '.join(extra_arguments)}")
    options.extra_arguments = extra_arguments
    try:
        _COMMANDS[options.command].run(options)
    except AtlasError as error:
        sys.exit(str(error))
