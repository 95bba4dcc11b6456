"""The HTML outputs of a notebook file."""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import StorageError


def extract_html_outputs(data: bytes, source: str) -> Iterator[tuple[int, str]]:
    """Yield each HTML output in the notebook `data` with its 1-based cell number."""
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise StorageError(f"{source} cannot be read: it is not a notebook's JSON. {error}.") from None
    match notebook:
        case {"cells": list(cells)}:
            for number, cell in enumerate(cells, 1):
                yield from ((number, html) for html in _extract_cell_html(cell))
        case _:
            raise StorageError(f"{source} cannot be read: it has no cells. For a log, use Replay.load().")


def _extract_cell_html(cell: Any) -> Iterator[str]:
    match cell:
        case {"outputs": list(outputs)}:
            for output in outputs:
                match output:
                    case {"data": {"text/html": str() | list() as lines}}:
                        yield lines if isinstance(lines, str) else "".join(map(str, lines))
