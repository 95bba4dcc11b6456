"""Local and remote agents that follow a generated plan. A unique `ticket` identifies each gated call."""

import collections
import itertools
import json
import threading

from hypothesis import strategies as st
from support import remote
from support.http import QuietHandler

from atlas_widgets import Agent, Choice, Option, ToolContext, tool
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.errors import AuthError, NetworkError
from atlas_widgets.models.base import Finish
from atlas_widgets.testing import ScriptedModel, Thought, Usage, call

Round = collections.namedtuple("Round", "parts ending is_metered")
_PARTS = ["book", "book", "pay", "pay", "pick", "text", "thought", "count", "dawdle", "fail", "missing"]
_ENDINGS = [*["well"] * 8, "refused", "dropped", "crashed", "too long"]
ROUNDS = st.builds(
    Round, st.lists(st.sampled_from(_PARTS), max_size=3), st.sampled_from(_ENDINGS), st.booleans()
)
_FINAL_ROUND = Round(["text"], "well", True)
_ERROR_FACTORIES = {
    "refused": lambda: AuthError("No entry."),
    "dropped": lambda: NetworkError("The line dropped.", retryable=True),
    "crashed": lambda: RuntimeError("A bug in the adapter."),
}


class _PricedModel(ScriptedModel):
    def price(self, usage):
        return usage.input_tokens * 1e-6 if usage.input_tokens % 5 else None


class Shop:
    def __init__(self):
        self.plan = collections.deque()
        self.runs = []
        """The `(ticket, nights)` arguments of each gated call that ran."""
        self.release_event = threading.Event()
        self._numbers = itertools.count(1)

    def create_tools(self):
        @tool(requires_approval=True)
        def book(ticket: int, nights: int) -> str:
            self.runs.append((ticket, nights))
            return "Booked"

        @tool(requires_approval=lambda nights: nights > 0)
        async def pay(ticket: int, nights: int) -> str:
            self.runs.append((ticket, nights))
            return "Paid"

        def pick() -> Choice:
            return Choice("Which?", [Option("a", "A"), Option("b", "B")])

        def count(context: ToolContext) -> None:
            context.state["count"] = context.state.get("count", 0) + 1

        def dawdle() -> None:
            self.release_event.wait(60)

        def fail() -> None:
            raise KeyError("lost")

        return [book, pay, pick, count, dawdle, fail]

    def pop_next_round(self):
        return self.plan.popleft() if self.plan else _FINAL_ROUND

    def create_arguments(self, name):
        return {"ticket": next(self._numbers), "nights": 1} if name in ("book", "pay") else {}


class LocalShop(Shop):
    def create_chat_arguments(self):
        model = _PricedModel(itertools.repeat(self._create_reply), delay=0.001)
        return {
            "agent": Agent("shop", tools=self.create_tools(), max_rounds=3),
            "model": model,
            "retry_delay": 0,
        }

    def _create_reply(self, _):
        planned, text_parts = (
            self.pop_next_round(),
            {"text": "Here you are. ", "thought": Thought("Let me see.")},
        )
        parts = [text_parts.get(name) or call(name, **self.create_arguments(name)) for name in planned.parts]
        parts += [Usage(next(self._numbers) + 9, 2, 7, 3)] * planned.is_metered
        if planned.ending in _ERROR_FACTORIES:
            parts.append(_ERROR_FACTORIES[planned.ending]())
        return parts + [Finish("MAX_TOKENS")] * (planned.ending == "too long")


class RemoteShop(Shop):
    """`pay` and `pick` are server-side tools that interrupt the run. Resume payloads are not validated."""

    def __init__(self, server):
        super().__init__()
        self._url = f"{server.url}/{len(server.shops)}"
        server.shops[self._url.removeprefix(server.url)] = self
        self._interrupted_calls = {}
        tools = [item for item in self.create_tools() if item.__name__ not in ("pay", "pick")]
        self._agent = RemoteAgent(self._url, tools=tools, max_rounds=3)

    def create_chat_arguments(self):
        return {"agent": self._agent}

    def run(self, run_input):
        """Return the events of one run, or `None` if the plan rejects the run."""
        planned = self.pop_next_round()
        if planned.ending == "refused":
            return None
        events, interrupts = (
            [item for entry in run_input.get("resume", ()) for item in self._resume_call(entry)],
            [],
        )
        for name in planned.parts:
            events += self._create_part_events(name, f"id{next(self._numbers)}", interrupts)
        ending = {"usage": [{"inputTokens": 9, "outputTokens": 7}]} if planned.is_metered else {}
        if planned.ending == "dropped":
            return [remote.create_run_started(), *events[:-1]]
        if planned.ending == "crashed":
            return [
                remote.create_run_started(),
                *events,
                remote.create_event("RUN_ERROR", message="It broke", **ending),
            ]
        if interrupts:
            ending["outcome"] = remote.create_interrupt_outcome(*interrupts)
        return remote.create_run(*events, **ending)

    def _create_part_events(self, name, id, interrupts):
        if name == "text":
            return remote.create_text_events("Here you are.", id)
        if name == "thought":
            return [remote.create_event("REASONING_MESSAGE_CHUNK", messageId=id, delta="Let me see.")]
        if name == "pick":
            interrupts.append({"id": id, "reason": "input", "responseSchema": {"enum": ["a", "b"]}})
            return []
        arguments = self.create_arguments(name)
        if name == "pay":
            interrupts.append(remote.create_approval_interrupt(id))
            self._interrupted_calls[interrupts[-1]["id"]] = id, arguments
        return remote.create_call_events(name, arguments, id)

    def _resume_call(self, entry):
        if entry["interruptId"] not in self._interrupted_calls:
            return []
        (id, arguments), payload = self._interrupted_calls[entry["interruptId"]], entry.get("payload", {})
        if payload.get("approved"):
            arguments = payload.get("editedArgs", arguments)
            self.runs.append((arguments["ticket"], arguments["nights"]))
        return [remote.create_result_event("Paid" if payload.get("approved") else "Not paid", id)]


class ShopHandler(QuietHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not body:  # the client cancelled between sending the headers and the body
            return
        events = self.server.shops[self.path].run(json.loads(body))
        if events is None:
            self.send_body(429)
        else:
            stream = "".join(f"data: {json.dumps(item)}\n\n" for item in events)
            self.send_body(200, stream.encode(), "text/event-stream")
