"""Restrictions for served apps: visitors may use the agent, but not the server's stored data or keys."""

import os
import sys

from ...errors import ValidationError

_ALLOWED_VISITOR_ACTIONS = {
    *("sync", "chunk", "say", "attach", "stop", "retry", "redo", "approve", "reject", "select", "surface"),
    *("resize_map", "focus_map", "remove_stop"),
}


def is_served_app() -> bool:
    """Whether the notebook is served by Voilà or `marimo run`. Must be called from a cell."""
    marimo = sys.modules.get("marimo")
    is_run_by_marimo = marimo is not None and marimo.running_in_notebook() and marimo.app_meta().mode == "run"
    return is_run_by_marimo or "VOILA_BASE_URL" in os.environ


def authorize_visitor_action(action_type: str) -> None:
    if action_type not in _ALLOWED_VISITOR_ACTIONS:
        raise ValidationError("A served app has no library, settings or tool builder.")
