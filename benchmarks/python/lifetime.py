"""The startup cost, idle cost and retained resources of a chat."""

import gc
import os
import statistics
import subprocess
import sys
import threading
import time
import weakref

from .inputs import create_agent, create_connected_chat, create_repeating_model
from .measuring import (
    Row,
    Rows,
    format_kilobytes,
    format_milliseconds,
    measure_at_sizes,
    measure_retained_bytes,
    measure_time,
)

_IDLE_SECONDS = 1
_CLEANUP_DELAY_SECONDS = 0.3
_START_COUNT = 3
# The steps run in order, in one process that has already imported ipykernel.
_STEPS = {
    "Import anywidget, which any widget needs": "import anywidget",
    "Then import, make and show a chat": (
        "from atlas_widgets import Agent, AtlasChat\n"
        "async def reply(messages): yield 'Hello'\n"
        "chat = AtlasChat(Agent('a'), model=reply); chat._ipython_display_()"
    ),
    "Then its first turn": "chat.ask('Go')",
    "Then the first agent with a tool": "def double(number: int): ...\nAgent('b', tools=[double])",
    "Then the first card from A2UI messages": (
        "chat.show([{'version': 'v0.9', kind: {'surfaceId': 's', **body}} for kind, body in dict("
        "createSurface={'catalogId': 'https://a2ui.org/specification/v0_9/basic_catalog.json'},"
        "updateComponents={'components': [{'id': 'root', 'component': 'Text', 'text': 'Hello'}]}).items()])"
    ),
}
_TIMER_SCRIPT = """
import sys, time, ipykernel.kernelapp
names, times = {}, []
for step in sys.argv[1:]:
    started = time.process_time()
    exec(step, names)
    times.append(time.process_time() - started)
print(*times)
"""


def measure_startup() -> Rows:
    # The first run writes the bytecode, as installing does.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", _TIMER_SCRIPT, *_STEPS.values()]
    outputs = [subprocess.check_output(command, env=environment) for _ in range(1 + _START_COUNT)]
    runs = [map(float, output.splitlines()[-1].split()) for output in outputs[1:]]
    for name, *times in zip(_STEPS, *runs, strict=True):
        yield Row(name, format_milliseconds(statistics.median(times)))


def measure_idle_and_close() -> Rows:
    def create_used_chats(count: int) -> list:
        chats = [
            create_connected_chat(create_agent(), model=create_repeating_model("look_up", "count_visit"))
            for _ in range(count)
        ]
        for chat in chats * 10:
            chat.ask("Go")
        time.sleep(_CLEANUP_DELAY_SECONDS)
        return chats

    def create_and_close_chats(count: int, references: list[weakref.ref]) -> None:
        for chat in create_used_chats(count):
            references.append(weakref.ref(chat.conversation.session.log))
            chat.close()
        time.sleep(_CLEANUP_DELAY_SECONDS)

    def measure(count: int) -> dict[str, str]:
        chats = create_used_chats(count)
        idle_seconds = measure_time(lambda: time.sleep(_IDLE_SECONDS))
        for chat in chats:
            chat.close()
        logs: list[weakref.ref] = []
        thread_count, retained_bytes = (
            threading.active_count(),
            measure_retained_bytes(lambda: create_and_close_chats(count, logs)),
        )
        gc.collect()
        live_log_count = sum(log() is not None for log in logs)
        return {
            "{} idle chats, for a second": format_milliseconds(idle_seconds),
            "Left by closing them": (
                f"{live_log_count} logs, {threading.active_count() - thread_count} threads, "
                f"{format_kilobytes(retained_bytes)}"
            ),
        }

    return measure_at_sizes(measure, 2, ["none", "no logs or threads"])


WORKLOADS = [measure_startup, measure_idle_and_close]
