"""Restores the widgets of a reloaded page while a cell is blocked on user input.

The page requests the state of all widgets, and that request would otherwise queue behind the cell.
"""

from typing import Any

import comm
from ipywidgets import Widget


def handle_state_request(message: dict[str, Any]) -> None:
    """Make ipywidgets reply immediately, on a substitute for the comm that the kernel has not opened yet."""
    Widget._control_comm = comm.create_comm(comm_id=message["content"]["comm_id"], primary=False)
    Widget._handle_control_comm_msg(message)
