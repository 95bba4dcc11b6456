"""Inputs that far exceed each limit. As a script, runs the cases under memory and CPU time limits.

Each case acts on a named conversation, and raises or returns the message for the user or the model.
The conversation must then run another turn, round-trip through a file, and resume from the library.
"""

import collections
import functools
import io
import itertools
import json
import sys
import time
from pathlib import Path

from support import remote

from atlas_widgets import Agent, AtlasError, Choice, Conversation, Option, Replay, TemplateTool, tool, ui
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.models.base import CallArgs, CallStart
from atlas_widgets.storage.library import Library
from atlas_widgets.testing import ScriptedModel, call

MAX_MEMORY_BYTES = 2_000_000_000
CPU_SECONDS_PER_CASE = 30
OVERSIZE_LENGTH = 50_000_000
CASES = {}
Case = collections.namedtuple("Case", "expected act")


def register_case(name, expected, act):
    CASES[name] = Case(expected, act)


def create_nested_value(depth, wrap=lambda inner: [inner], leaf=1):
    return functools.reduce(lambda inner, _: wrap(inner), range(depth), leaf)


def run_tool_turn(chat, function, *chunks):
    """Run a turn that calls the tool `function`, and return the outputs sent to the model."""
    chat.agent = Agent("a", tools=[function])
    chat.model = ScriptedModel([list(chunks) or call(function.name), "Done"])
    chat.on_interrupt = lambda interrupt: interrupt.approve()
    return " ".join({tool_call.output for tool_call in chat.ask("Go").tool_calls})


def create_result_case(create_value):
    return lambda chat: run_tool_turn(chat, tool(lambda: create_value(), name="make"))


def create_arguments_case(text):
    take = tool(lambda data: "Taken", name="take", requires_approval=True)
    return lambda chat: run_tool_turn(chat, take, CallStart("take"), CallArgs(0, text()))


def create_interrupt_case(resolve_interrupt):
    def act(chat):
        chat.agent = Agent("a", tools=[tool(lambda data: "Taken", name="take", requires_approval=True)])
        chat.model = ScriptedModel([call("take", data=1), "Done"])
        resolve_interrupt(chat.start("Go").next_interrupt(60))

    return act


def create_state_case(create_value):
    def act(chat):
        chat.state["data"] = create_value()
        chat.record()

    return act


def create_load_case(content, name="large.jsonl"):
    def act(chat):
        with Path(name).open("wb") as file:
            file.truncate(content) if isinstance(content, int) else file.write(content())
        chat.load(Replay.load(name))

    return act


def create_remote_case(create_value):
    def act(chat):
        with remote.run_remote_server(remote.create_run(*create_value())) as server:
            chat.agent = RemoteAgent(server.url)
            chat.ask("Go")
        return " ".join(
            item.value["message"]
            for item in chat.events
            if item.type == "CUSTOM" and item.name == "PROTOCOL_NOTE"
        )

    return act


def raise_error(error):
    raise error


def create_oversized_image():
    from PIL import Image

    Image.new("1", (20_000, 20_000)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


DOUBLING_PATCH = [
    {"op": "add", "path": "/a", "value": ["x" * 100]},
    *[{"op": "copy", "from": "/a", "path": "/a/-"}] * 60,
]
DEEPENING_PATCH = [{"op": "add", "path": "/a" * depth, "value": {}} for depth in range(1, 400)]
USER = {"role": "user", "content": "Hello"}

register_case("a long prompt", "limit is 4,000,000", lambda chat: chat.ask("x" * OVERSIZE_LENGTH))
register_case(
    "a long note",
    "limit is 4,000,000",
    create_interrupt_case(lambda interrupt: interrupt.reject("x" * OVERSIZE_LENGTH)),
)
register_case(
    "a deep edit",
    "100 levels",
    create_interrupt_case(lambda interrupt: interrupt.approve({"data": create_nested_value(220)})),
)
register_case(
    "a very deep edit",
    "100 levels",
    create_interrupt_case(lambda interrupt: interrupt.approve({"data": create_nested_value(100_000)})),
)
register_case(
    "a very deep edit on the card",
    "Invalid|levels",
    create_interrupt_case(lambda interrupt: interrupt.approve_form({"data": "[" * 600 + "]" * 600})),
)
register_case("many images", "up to 4", lambda chat: chat.ask("See", images=[b"x"] * 100_000))
register_case("a large image", "50 MB", lambda chat: chat.ask("See", images=bytes(4 * OVERSIZE_LENGTH)))
register_case(
    "an image of many pixels", "pixels", lambda chat: chat.ask("See", images=create_oversized_image())
)
register_case("endless messages", "100,000 messages", lambda chat: chat.load(itertools.repeat(USER)))
register_case(
    "long messages", "characters", lambda chat: chat.load([USER | {"content": "x" * OVERSIZE_LENGTH}] * 100)
)
register_case("a long name", "1 to 200", lambda chat: Conversation(chat.agent, name="x" * OVERSIZE_LENGTH))
register_case("a long search", "50 words", lambda chat: Library().list(" ".join(map(str, range(100_000)))))

register_case("deep state", "100 levels", create_state_case(lambda: create_nested_value(220)))
register_case("deeper state", "100 levels", create_state_case(lambda: create_nested_value(600)))
register_case("very deep state", "100 levels", create_state_case(lambda: create_nested_value(100_000)))
register_case("large state", "16,000,000", create_state_case(lambda: "x" * OVERSIZE_LENGTH))
register_case(
    "state that is large in all",
    "16,000,000",
    lambda chat: (chat.state.update(dict.fromkeys("abcde", "x" * 10_000_000)), chat.record()),
)
register_case(
    "deep state, assigned",
    "100 levels",
    lambda chat: setattr(chat, "state", {"data": create_nested_value(600)}),
)
register_case(
    "deep state, from a tool",
    "100 levels",
    lambda chat: run_tool_turn(
        chat, tool(lambda ctx: ctx.state.update(data=create_nested_value(600)), name="deepen")
    ),
)
register_case("a patch that doubles", "16,000,000", lambda chat: chat.patch_state(DOUBLING_PATCH))
register_case("a patch that deepens", "100 levels", lambda chat: chat.patch_state(DEEPENING_PATCH))

register_case(
    "deep arguments",
    "100 levels",
    create_arguments_case(lambda: json.dumps({"data": create_nested_value(220)})),
)
register_case("very deep arguments", "nest", create_arguments_case(lambda: '{"data": ' + "[" * 1_000_000))
register_case(
    "a long number as an argument",
    "digits",
    create_arguments_case(lambda: '{"data": ' + "1" * 1_000_000 + "}"),
)
register_case("a long result", "cut: ", create_result_case(lambda: "x" * OVERSIZE_LENGTH))
register_case("a deep result", "cut: nested", create_result_case(lambda: create_nested_value(100_000)))
register_case("an endless result", "cut: more items", create_result_case(itertools.count))
register_case(
    "a result that doubles",
    "cut: ",
    create_result_case(lambda: create_nested_value(60, lambda inner: [inner, inner])),
)
register_case(
    "a long error",
    "^Error: ValueError: x{1,4000}$",
    create_result_case(lambda: raise_error(ValueError("x" * OVERSIZE_LENGTH))),
)
register_case(
    "many options",
    "1 to 200",
    create_result_case(lambda: Choice("?", [Option(str(n), "") for n in range(100_000)])),
)

register_case(
    "a deep surface",
    "50 levels",
    lambda chat: chat.show(create_nested_value(5_000, lambda inner: ui.Column(inner), ui.Text("x"))),
)
register_case("a wide surface", "20,000", lambda chat: chat.show(ui.Column(*[ui.Text("x")] * 100_000)))
register_case(
    "a surface that doubles",
    "20,000",
    lambda chat: chat.show(create_nested_value(40, lambda inner: ui.Column(inner, inner), ui.Text("x"))),
)
register_case("a long surface", "4,000,000", lambda chat: chat.show(ui.Text("x" * OVERSIZE_LENGTH)))
register_case("a long table", "300,000", lambda chat: chat.show(ui.DataTable([{"n": 1}] * 5_000_000)))
register_case(
    "a long number on a surface", "digits", lambda chat: chat.show(ui.DataTable([{"n": 10**5_000}]))
)
register_case(
    "deep A2UI messages",
    "50 levels",
    lambda chat: chat.show([{"updateDataModel": create_nested_value(100_000)}]),
)

register_case(
    "a long template",
    "8,192",
    lambda chat: TemplateTool("t", "T", template=json.dumps(["x" * OVERSIZE_LENGTH])),
)
register_case(
    "a deep template", "16", lambda chat: TemplateTool("t", "T", template="[" * 4_000 + "]" * 4_000)
)
register_case(
    "many parameters",
    "20",
    lambda chat: TemplateTool("t", "T", parameters=[{"name": "a"}] * 1_000_000, template=[]),
)
register_case(
    "a long value for a template",
    "10,000",
    lambda chat: TemplateTool("t", "T", parameters=[{"name": "a"}], template=["{{a}}"] * 500)(
        a="x" * OVERSIZE_LENGTH
    ),
)

register_case("a large replay", "256,000,000", create_load_case(10_000_000_000))
register_case("a large page", "512,000,000", create_load_case(10_000_000_000, "large.html"))
register_case("a replay of many events", "1,000,000 events", create_load_case(lambda: b"{}\n" * 5_000_000))
register_case("a deep replay", "nests too deeply", create_load_case(lambda: b'{"type": ' + b"[" * 1_000_000))
register_case(
    "a replay that doubles",
    "16,000,000",
    create_load_case(
        lambda: json.dumps(
            remote.create_run(remote.create_event("STATE_DELTA", delta=DOUBLING_PATCH))
        ).encode()
    ),
)

register_case(
    "a large remote event",
    "16000000",
    create_remote_case(lambda: remote.create_text_events("x" * OVERSIZE_LENGTH)),
)
register_case(
    "deep remote state",
    "levels",
    create_remote_case(
        lambda: [remote.create_event("STATE_SNAPSHOT", snapshot={"a": create_nested_value(600)})]
    ),
)
register_case(
    "a remote patch that doubles",
    "16,000,000",
    create_remote_case(lambda: [remote.create_event("STATE_DELTA", delta=DOUBLING_PATCH)]),
)


def run_case(name):
    with Conversation(Agent("a"), model=ScriptedModel(["Hello"]), name=name) as chat:
        chat.state["kept"] = True
        chat.ask("Before")
        try:
            message = CASES[name].act(chat)
        except AtlasError as error:
            message = str(error)
        chat.cancel()
        chat.agent, chat.model = Agent("a"), ScriptedModel(["Still here"])
        chat.ask("After")
        chat.record().save("after.jsonl")
        assert Replay.load("after.jsonl").events == chat.events
    with Conversation(Agent("a"), name=name) as resumed:
        assert (resumed.turns[0].text, resumed.turns[-1].text, resumed.state) == (
            "Hello",
            "Still here",
            {"kept": True},
        )
    return message


def main(names):
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name in names:
        cpu_deadline = int(time.process_time()) + CPU_SECONDS_PER_CASE
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_deadline, resource.RLIM_INFINITY))
        try:
            outcome = {"told": run_case(name)}
        except Exception as error:
            outcome = {"crash": f"{type(error).__name__}: {error}"[:500]}
        print(json.dumps([name, outcome]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
