"""Accessors for the current Jupyter kernel, if there is one."""

from typing import Any

from ...utils.shell import get_ipython_shell


def get_current_kernel() -> Any:
    return getattr(get_ipython_shell(), "kernel", None)


def is_interactive() -> bool:
    """Whether an interactive front end ran this cell. nbconvert, papermill and Voilà disable stdin."""
    return bool(getattr(get_current_kernel(), "_allow_stdin", False))


def is_headless() -> bool:
    return get_current_kernel() is not None and not is_interactive()


def get_current_cell_id() -> str | None:
    cell_id: str | None = _get_current_request().get("metadata", {}).get("cellId")
    return cell_id


def get_current_execution_id() -> object:
    """Return the current request's `msg_id`, which is unique to each cell execution."""
    return _get_current_request().get("header", {}).get("msg_id")


def _get_current_request() -> Any:
    kernel = get_current_kernel()
    return kernel.get_parent() if hasattr(kernel, "get_parent") else {}
