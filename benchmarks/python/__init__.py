"""Each feature through the Python API, at a usual size and at ten times that."""

import os
import tempfile
from unittest import mock

from . import cards, lifetime, replays, streams, turns

_SECTIONS = {
    "Streams": streams.WORKLOADS,
    "Turns and tools": turns.WORKLOADS,
    "State and cards": cards.WORKLOADS,
    "Replays and the library": replays.WORKLOADS,
    "Starting and closing": lifetime.WORKLOADS,
}
_TABLE_HEADER = "| {} | Usual | Ten times | Target |\n|---|---|---|---|"
_LEGEND = "Times are processor time over all threads, unless a row says that they are elapsed."


def create_report(only: str | None = None) -> str:
    """Return Markdown tables for all workloads, or for those whose function name contains `only`."""
    tables = []
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, ATLAS_HOME=home):
        for title, workloads in _SECTIONS.items():
            selected_workloads = [workload for workload in workloads if (only or "") in workload.__name__]
            if rows := [f"| {' | '.join(row)} |" for workload in selected_workloads for row in workload()]:
                tables.append("\n".join([_TABLE_HEADER.format(title), *rows]))
    return "\n\n".join([_LEGEND, *tables]) if tables else ""
