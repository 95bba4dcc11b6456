"""Run the Atlas benchmarks and print the results as Markdown."""

import argparse
import asyncio
import os
import sys

from .browser import comparison, widget
from .browser.harness import Options
from .browser.peers import PEERS
from .machine import describe_machine

GROUPS = ["peers", "widget", "python"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = ", ".join([*comparison.WORKLOADS, *widget.WORKLOADS])
    add_argument = parser.add_argument
    add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    add_argument(
        "--only", metavar="WORD", help=f"run the workloads whose names hold this; in a browser: {names}"
    )
    add_argument("--peers", nargs="+", choices=list(PEERS), default=list(PEERS))
    add_argument("--repeats", type=int, help="default: 3 against peers, 1 for the widget's own workloads")
    add_argument("--cap", type=float, default=15, help="seconds that a peer may lag before it is given up")
    add_argument("--seed", type=int, default=0, help="of the generated inputs")
    add_argument(
        "--peers-python", type=os.path.abspath, default=sys.executable, help="that has Panel and Gradio"
    )
    arguments = parser.parse_args()
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    options = Options(
        arguments.only or "", arguments.repeats, arguments.cap, arguments.seed, arguments.peers_python
    )
    print(describe_machine(), flush=True)
    if "peers" in arguments.groups:
        print_section("Against other chats", asyncio.run(comparison.create_report(arguments.peers, options)))
    if "widget" in arguments.groups:
        print_section("Through the widget", asyncio.run(widget.create_report(options)))
    if "python" in arguments.groups:
        from .python import create_report

        print_section("Through Python", create_report(arguments.only))


def print_section(title: str, markdown: str) -> None:
    if markdown:
        print(f"\n## {title}\n\n{markdown}", flush=True)


if __name__ == "__main__":
    main()
