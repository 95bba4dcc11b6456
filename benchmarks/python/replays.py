"""Long replays, and a large library."""

import tempfile
from pathlib import Path

from atlas_widgets import Conversation, Library, Replay
from atlas_widgets.storage import entries
from atlas_widgets.storage.sqlite import open_transaction

from .inputs import create_agent, create_repeating_model
from .measuring import Rows, format_milliseconds, measure_at_sizes, measure_median_time, measure_time


def _create_recording(event_count: int) -> Replay:
    with Conversation(
        create_agent(), model=create_repeating_model("look_up", "look_up", "count_visit")
    ) as chat:
        chat.ask("Go")
        for _ in range(event_count // len(chat.record().wire)):
            chat.ask("Go")
        return chat.record()


def measure_replays() -> Rows:
    def measure(event_count: int) -> dict[str, str]:
        replay = _create_recording(event_count)
        with tempfile.TemporaryDirectory() as directory, Conversation(create_agent()) as chat:
            log, page = Path(directory, "replay.jsonl"), Path(directory, "replay.html")
            return {
                "Save a replay of {} events": format_milliseconds(measure_time(lambda: replay.save(log))),
                "Load it, checking every event": format_milliseconds(measure_time(lambda: Replay.load(log))),
                "Save it as a page": format_milliseconds(measure_time(lambda: replay.save(page))),
                "Go on from it": format_milliseconds(measure_time(lambda: chat.load(replay))),
            }

    measure(100)  # warm up the lazy imports
    return measure_at_sizes(measure, 10_000)


def measure_library() -> Rows:
    with Conversation(create_agent(), model=create_repeating_model("look_up")) as chat:
        turns = [chat.ask("Go") for _ in range(100)]
        samples = [chat.record(turns[start : start + 5]).wire for start in range(0, len(turns), 5)]
        word = max(turns[0].text.split(), key=len)

    def measure(count: int) -> dict[str, str]:
        with tempfile.TemporaryDirectory() as directory:
            library = Library(directory)
            with open_transaction(library.path, writes=True) as database:  # one transaction, so one disk sync
                for number in range(count):
                    entries.append_events(
                        database, entries.create_entry(database), samples[number % len(samples)]
                    )
            return {
                "List the newest 50 of {} replays": format_milliseconds(
                    measure_median_time(lambda: library.list(limit=50))
                ),
                "List them all": format_milliseconds(measure_median_time(library.list)),
                "Search them for a word that some have": format_milliseconds(
                    measure_median_time(lambda: library.list(word, limit=50))
                ),
                "Search them for a word that none has": format_milliseconds(
                    measure_median_time(lambda: library.list("no-such-word"))
                ),
            }

    return measure_at_sizes(measure, 500)


WORKLOADS = [measure_replays, measure_library]
