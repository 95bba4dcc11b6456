"""Integration with marimo, which has no Jupyter kernel and no public cell execution hooks."""

import asyncio
import sys
import threading

from ...errors import ValidationError
from ...runtime.conversation import Conversation

_POLL_INTERVAL_SECONDS = 0.5


def is_marimo_cell_thread() -> bool:
    """Whether the current thread runs a marimo cell. marimo delivers no UI events until the cell ends."""
    marimo = sys.modules.get("marimo")
    return bool(
        marimo and marimo.running_in_notebook() and not isinstance(threading.current_thread(), marimo.Thread)
    )


def watch_marimo_cells(conversation: Conversation, stop_event: threading.Event) -> asyncio.Task[None] | None:
    """Publish cells' changes to state, and cancel the turn once the chat's cell is run again or deleted."""
    if not is_marimo_cell_thread():
        return None
    cell_thread = sys.modules["marimo"].Thread()  # never started: `should_exit` reports cell invalidation

    async def poll_cell() -> None:
        while not (cell_thread.should_exit or stop_event.is_set()):
            try:
                conversation.session.state.publish_changes()
            except ValidationError as error:
                print(error, file=sys.stderr)
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
        conversation.cancel()

    # Run on marimo's event loop, so that polling never reads a partial state change.
    return asyncio.create_task(poll_cell())
