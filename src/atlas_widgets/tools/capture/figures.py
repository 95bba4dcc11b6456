"""The matplotlib figures of one tool call.

pyplot has one registry of open figures, which the inline backend flushes to a cell after every cell or widget
message. Each call therefore gets its own registry, which also isolates parallel `plt.plot` calls.
"""

import collections
import contextvars
import importlib
import sys
import threading
from typing import Any

from ...utils.instances import is_instance

_Managers = collections.OrderedDict[Any, Any]
_current_capture: contextvars.ContextVar[FigureCapture | None] = contextvars.ContextVar(
    "figures", default=None
)


def get_figure(value: Any) -> Any:
    """Return `value` if it is a figure, its figure if it is an Axes, and otherwise None."""
    if is_instance(value, "matplotlib.axes", "Axes"):
        return value.figure.figure  # through a subfigure, if it is in one
    return value if is_instance(value, "matplotlib.figure", "Figure") else None


def close_figure(figure: Any) -> None:
    if registry := _get_registry():
        registry.destroy_fig(figure)


class FigureCapture:
    def __init__(self) -> None:
        self.managers: _Managers = collections.OrderedDict()
        self.is_open = True

    def start(self) -> None:
        _current_capture.set(self)
        _install_descriptor()
        if not _get_registry() and _PyplotImportHook not in sys.meta_path:
            sys.meta_path.insert(0, _PyplotImportHook)

    def collect_figures(self) -> list[Any]:
        """Close the figures that the call left open, and return them."""
        registry = _get_registry()
        # The call that first imported pyplot used the shared registry. On the main thread, no cell ran since.
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not registry or not (self.managers or on_main_thread):
            return []
        managers = sorted(registry.get_all_fig_managers(), key=lambda manager: manager.num)
        registry.destroy_all()
        return [manager.canvas.figure for manager in managers]


def _install_descriptor() -> None:
    if (registry := _get_registry()) and not isinstance(
        shared := vars(registry)["figs"], _ContextLocalManagers
    ):
        registry.figs = _ContextLocalManagers(shared)


class _PyplotImportHook:
    """A meta path finder that only installs the descriptor just before a tool first imports pyplot."""

    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "matplotlib.pyplot":
            importlib.import_module("matplotlib._pylab_helpers")
            _install_descriptor()


class _ContextLocalManagers:
    def __init__(self, shared: _Managers) -> None:
        self._shared = shared

    def __get__(self, instance: object, owner: type) -> _Managers:
        capture = _current_capture.get()
        return capture.managers if capture is not None and capture.is_open else self._shared


def _get_registry() -> Any:
    return getattr(sys.modules.get("matplotlib._pylab_helpers"), "Gcf", None)
