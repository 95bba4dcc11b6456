from pathlib import Path

import pytest

from atlas_widgets.events.log import Log
from atlas_widgets.events.wire import to_models
from atlas_widgets.replay.normalise import normalise


@pytest.fixture(scope="session")
def version_1():
    """Path of a replay written by the first release of format 1. It must always load; never regenerate it."""
    return Path(__file__).parent / "fixtures" / "version-1.jsonl"


@pytest.fixture(scope="session")
def read_log():
    """Return a function that normalises `events`, asserts the log invariants and returns the `Log`."""

    def read_into_log(events):
        wire = normalise(events)
        assert normalise(wire) == wire
        assert len(to_models(wire)) == len(wire)
        log = Log()
        for event in wire:
            log.append(dict(event))
        if log.reducer.open_run_id is None:
            assert all(call.output is not None for call in log.reducer.calls.values())
        return log

    return read_into_log
