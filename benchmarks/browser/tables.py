"""Markdown formatting of benchmark metrics."""

import statistics
from collections.abc import Iterable, Sequence

from .harness import FREEZE, Metrics


def compute_medians(runs: Sequence[Metrics]) -> Metrics:
    labels = dict.fromkeys(label for run in runs for label in run)
    return {label: statistics.median(run[label] for run in runs if label in run) for label in labels}


def format_number(value: float) -> str:
    return f"{value:,.{0 if value >= 10 else 1}f}"


def format_metric(label: str, value: float) -> str:
    """Format `value`. A `FREEZE` of 0 is "under 50", because the browser reports only tasks over 50 ms."""
    return "under 50" if label.endswith(FREEZE) and not value else format_number(value)


def format_ratio(value: float, base: float | None) -> str:
    return f"{format_number(value / base)}×" if value and base else ""


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
