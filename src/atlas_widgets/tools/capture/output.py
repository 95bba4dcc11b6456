"""Captures what a running tool prints and displays, so that it does not appear in notebook cells.

The streams and IPython's publisher are process-wide, so each gets a proxy that dispatches on the caller's
context. A proxy stays installed, and forwards output that does not come from a running tool.
"""

import contextvars
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...concurrency.fork import register_fork_hooks
from ...redaction import StreamRedactor
from ...utils.shell import get_ipython_shell
from ..results.reprs import RenderedOutput, render_bundle

MAX_HEAD_LENGTH = 16_000
MAX_TAIL_LENGTH = 4_000
MAX_DISPLAY_COUNT = 12

_current_capture: contextvars.ContextVar[OutputCapture | None] = contextvars.ContextVar(
    "capture", default=None
)
_install_lock = threading.Lock()
_active_captures: set[OutputCapture] = set()
_cell_streams: dict[str, Any] = {}
"""Restored when the last call ends: parallel tools that each redirect a stream can leave it unusable."""


class OutputCapture:
    """One call's output. The head of the text is streamed, and the tail is emitted when the call ends."""

    def __init__(self, on_print: Callable[[str], None]) -> None:
        self.is_open = True
        self.printed = ""
        self.displays: list[RenderedOutput] = []
        self.dropped_display_count = 0
        self.display_ids: set[str | None] = set()
        self._on_print = on_print
        self._redactor = StreamRedactor()
        self._overflow_length = 0
        self._tail = ""
        self._lock = threading.RLock()

    def start(self) -> None:
        """Capture the output of the current context and of contexts copied from it."""
        _current_capture.set(self)
        with _install_lock:
            for name in ("stdout", "stderr"):
                if (stream := getattr(sys, name)) is not None and type(stream) is not _ContextLocalStream:
                    setattr(sys, name, _ContextLocalStream(stream))
                if hasattr(stream, "set_parent"):  # an ipykernel stream
                    _cell_streams[name] = getattr(sys, name)
            _active_captures.add(self)
            publisher = getattr(get_ipython_shell(), "display_pub", None)
            if publisher is not None and not hasattr(publisher, "_atlas_switch"):
                publisher._atlas_switch = _ContextLocalPublisher(publisher)

    def write(self, text: str) -> None:
        with self._lock:
            self._write_redacted(self._redactor.feed(text))

    def _write_redacted(self, text: str) -> None:
        remaining_length = max(MAX_HEAD_LENGTH - len(self.printed), 0)
        self._emit_text(text[:remaining_length])
        self._overflow_length += max(len(text) - remaining_length, 0)
        self._tail = (self._tail + text[remaining_length:])[-MAX_TAIL_LENGTH:]

    def add_display(self, render_output: Callable[[], RenderedOutput]) -> None:
        if len(self.displays) >= MAX_DISPLAY_COUNT:
            self.dropped_display_count += 1
        elif (output := render_output()).html or output.image:
            self.displays.append(output)
        elif output.text:
            self.write(f"{output.text}\n")

    def close(self) -> None:
        with _install_lock:
            _active_captures.discard(self)
            if not _active_captures:
                while _cell_streams:
                    setattr(sys, *_cell_streams.popitem())
        with self._lock:
            self.is_open = False
            self._write_redacted(self._redactor.flush())
            if dropped_length := self._overflow_length - len(self._tail):
                self._emit_text(f"\n[cut: {dropped_length:,} characters]\n")
            self._emit_text(self._tail)
            if self.dropped_display_count:
                self._emit_text(f"\n[cut: {self.dropped_display_count:,} more displays]\n")

    def _emit_text(self, text: str) -> None:
        if text:
            self.printed += text
            self._on_print(text)


def _reset_after_fork() -> None:
    global _install_lock
    _install_lock = threading.Lock()


register_fork_hooks(after_in_child=_reset_after_fork)


def _get_open_capture() -> OutputCapture | None:
    capture = _current_capture.get()
    return capture if capture is not None and capture.is_open else None


class _ContextLocalStream:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> Any:
        capture = _get_open_capture()
        if capture is None or not isinstance(text, str):  # let the stream raise its own error for bytes
            return self._stream.write(text)
        capture.write(text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        if _get_open_capture() is None:
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Report the wrapped class: ipykernel checks `isinstance` before it binds a stream to a cell."""
        return self._stream.__class__  # type: ignore[no-any-return]


class _ContextLocalPublisher:
    def __init__(self, publisher: Any) -> None:
        self._original_publish, self._original_clear_output = publisher.publish, publisher.clear_output
        publisher.publish, publisher.clear_output = self.publish, self.clear_output

    def publish(self, data: Mapping[str, Any], *args: Any, **options: Any) -> None:
        capture = _get_open_capture()
        display_id = (options.get("transient") or {}).get("display_id")
        # An update to a `display_id` that this call did not create targets a cell's output.
        if capture is None or (options.get("update") and display_id not in capture.display_ids):
            self._original_publish(data, *args, **options)
        else:
            capture.display_ids.add(display_id)
            capture.add_display(lambda: render_bundle(data))

    def clear_output(self, wait: bool = False) -> None:
        if (capture := _get_open_capture()) is None:
            self._original_clear_output(wait)
        else:
            capture.displays.clear()
