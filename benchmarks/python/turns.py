"""Long conversations, approvals and parallel calls."""

import contextlib
import statistics
import time
import uuid
from collections.abc import Callable
from functools import partial

from atlas_widgets import Agent, AtlasChat, Conversation, tool
from atlas_widgets.testing import call

from .inputs import create_agent, create_connected_chat, create_repeating_model, create_scripted_model
from .measuring import Row, Rows, format_milliseconds, measure_at_sizes, measure_median_time, measure_time

_SAMPLE_COUNT = 30
_TOOLS = ("look_up", "count_visit")
_KINDS: dict[str, Callable[[], Conversation | AtlasChat]] = {
    "text only": lambda: Conversation(Agent("bench"), model=create_repeating_model()),
    "in a chat": lambda: create_connected_chat(Agent("bench"), model=create_repeating_model()),
    "in a chat, with tools and state": lambda: create_connected_chat(
        create_agent(), model=create_repeating_model(*_TOOLS)
    ),
    "the same, named": lambda: create_connected_chat(
        create_agent(), model=create_repeating_model(*_TOOLS), name=uuid.uuid4().hex
    ),
}


def _run_turns(chat: Conversation | AtlasChat, turn_count: int) -> None:
    for _ in range(turn_count):
        chat.ask("Go")


def measure_long_conversation() -> Rows:
    for kind, create_chat in _KINDS.items():
        with contextlib.closing(create_chat()) as short_chat, contextlib.closing(create_chat()) as long_chat:
            _run_turns(short_chat, 10)
            _run_turns(long_chat, 1_000)
            # Interleave the runs, so that system load affects both equally.
            pairs = [
                [measure_time(partial(chat.ask, "Go")) for chat in (short_chat, long_chat)]
                for _ in range(_SAMPLE_COUNT)
            ]
        early, late = map(statistics.median, zip(*pairs, strict=True))
        yield Row(
            f"Turn 10 / 1,000: {kind}",
            format_milliseconds(early),
            f"{format_milliseconds(late)}: {late / early:.2f}x",
            "at most 1.5x",
        )


def measure_history_edits() -> Rows:
    def measure(turn_count: int) -> dict[str, str]:
        with contextlib.closing(
            create_connected_chat(create_agent(), model=create_repeating_model("look_up"))
        ) as chat:
            _run_turns(chat, turn_count)
            selected_turns = chat.turns[::2]
            chat.record(0)  # warm up the lazy imports
            edit = {"type": "redo", "turn": turn_count - 1, "text": "Again"}
            return {
                "Record every other one of {} turns": format_milliseconds(
                    measure_time(lambda: chat.record(selected_turns))
                ),
                "Edit the last prompt of {}": format_milliseconds(
                    measure_time(lambda: chat._handle_action(edit, "page", ()))
                ),
            }

    return measure_at_sizes(measure, 100)


def measure_approval() -> Rows:
    def measure(turn_count: int) -> dict[str, str]:
        starts: list[float] = []
        pay = tool(lambda: starts.append(time.perf_counter()), name="pay", requires_approval=True)
        model, latencies = create_scripted_model([call("pay"), "Paid."] * turn_count), []
        with contextlib.closing(create_connected_chat(Agent("bench", tools=[pay]), model=model)) as chat:
            for _ in range(turn_count):
                turn = chat.start("Go")
                interrupt, approval_time = turn.next_interrupt(), time.perf_counter()
                interrupt.approve()
                turn.wait()
                latencies.append(starts[-1] - approval_time)
        return {
            "From approve() to the tool, at turn {} (elapsed)": format_milliseconds(
                statistics.median(latencies[-20:])
            )
        }

    return measure_at_sizes(measure, 30, ["under 50 ms"])


def measure_parallel_calls() -> Rows:
    def measure(count: int) -> dict[str, str]:
        with contextlib.closing(
            create_connected_chat(create_agent(), model=create_repeating_model(*["look_up"] * count))
        ) as chat:
            seconds = measure_median_time(lambda: chat.ask("Go"))
            assert [tool_call.status for tool_call in chat.turns[-1].tool_calls] == ["done"] * count
        return {"{} parallel tool calls": format_milliseconds(seconds)}

    return measure_at_sizes(measure, 20)


WORKLOADS = [measure_long_conversation, measure_history_edits, measure_approval, measure_parallel_calls]
