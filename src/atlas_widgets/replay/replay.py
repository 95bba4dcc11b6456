"""A recorded conversation."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Self

lazy from ag_ui.core import BaseEvent

from ..errors import StorageError, ValidationError
from ..events.wire import Event, is_turn_start, to_models
from ..normalization.limits import MAX_REPLAY_BYTES
from ..utils.files import read_file, write_file
from .jsonl import dump_log, parse_log
from .notebook_outputs import extract_html_outputs
lazy from ..models.base import Model
lazy from .html.documents import render_notebook_output, render_standalone_page
lazy from .html.packing import extract_logs
lazy from .replay_model import ReplayModel

# A page or a notebook contains other content besides its logs.
_MAX_PAGE_BYTES = 2 * MAX_REPLAY_BYTES


class Replay:
    """A recorded conversation. As a cell's output it plays with no kernel, network or key.

    Args:
        wire: Events in normal form. `normalise` converts any AG-UI events to it.
        modules: The source of users' components. It is code, so it is never read back from a file.
    """

    def __init__(
        self, wire: list[Event], *, title: str = "", modules: Mapping[str, str] = MappingProxyType({})
    ) -> None:
        self.wire = wire
        self.title = title
        self.modules = dict(modules)

    @property
    def events(self) -> list[BaseEvent]:
        """A copy of the log, as `ag-ui-protocol` models."""
        return to_models(self.wire)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the log (`.jsonl`) or a page that plays it (`.html`). A failure leaves the old file."""
        target = Path(path).expanduser()
        if target.suffix.lower() == ".jsonl":
            write_file(target, dump_log(self.wire, self.title))
        elif target.suffix.lower() == ".html":
            page = render_standalone_page(self.wire, self.title, self.modules)
            write_file(target, page.encode(errors="replace"))
        else:
            raise ValidationError(f"A replay is saved as .jsonl or .html, and {target.name!r} is neither.")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a saved replay, or any AG-UI log: JSON lines, a JSON array or a capture of an SSE stream."""
        source = Path(path).expanduser()
        if source.suffix.lower() not in (".html", ".htm"):
            return cls._from_log(read_file(source, MAX_REPLAY_BYTES), str(source))
        replays = cls._extract_replays(
            read_file(source, _MAX_PAGE_BYTES).decode(errors="replace"), str(source)
        )
        if len(replays) != 1:
            hint = " Use Replay.from_notebook() on the notebook that it was made from." if replays else ""
            raise StorageError(f"{source} holds {len(replays) or 'no'} replays.{hint}")
        return replays[0]

    @classmethod
    def from_notebook(cls, path: str | os.PathLike[str]) -> list[Self]:
        """The replays in a notebook's outputs, in order. A chat's automatic records hold no log."""
        source = Path(path).expanduser()
        outputs = extract_html_outputs(read_file(source, _MAX_PAGE_BYTES), str(source))
        return [
            replay
            for cell, html in outputs
            for replay in cls._extract_replays(html, f"Cell {cell} of {source}")
        ]

    def as_model(self, *, check_outputs: bool = True) -> Model:
        """Return a model that replays the recorded replies at no cost. Tools and approvals run normally.

        A turn that diverges from the recording fails with an error that shows the difference.

        Args:
            check_outputs: Turn it off for tools whose output varies, such as a clock.
        """
        return ReplayModel(self.wire, self.title, check_outputs=check_outputs)

    @classmethod
    def _from_log(cls, data: bytes, source: str) -> Self:
        wire, title = parse_log(data, source)
        return cls(wire, title=title)

    @classmethod
    def _extract_replays(cls, html: str, source: str) -> list[Self]:
        return [cls._from_log(log, source) for log in extract_logs(html)]

    def _repr_html_(self) -> str:
        return render_notebook_output(self.wire, self.title, self.modules)

    def __repr__(self) -> str:
        turn_count = sum(map(is_turn_start, self.wire))
        title = f" {self.title[:60]!r}" if self.title else ""
        return (
            f"<Replay{title}: {turn_count} turn{'' if turn_count == 1 else 's'}, {len(self.wire):,} events>"
        )
