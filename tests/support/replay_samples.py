"""Sample event logs for the replay rendering tests."""

import json

from atlas_widgets import Agent, Conversation, tool, ui
from atlas_widgets.errors import ProviderError
from atlas_widgets.events.wire import create_custom_event, create_event
from atlas_widgets.testing import Thought, call
from atlas_widgets.tools.choice import Choice, Option
from atlas_widgets.travel import trip_planner
from support.agents import create_conversation

PRICES = "Hotel $120, dinner $45, and $x^2$"


def get_logged_events(conversation):
    return conversation.session.log.get_events()


def record_reply(*script, **options):
    chat = create_conversation(*script, **options)
    chat.ask("Go")
    return get_logged_events(chat)


def accept_interrupt(interrupt):
    return interrupt.select(interrupt.options[0].id) if interrupt.options else interrupt.approve()


def record_demo_trip():
    chat = Conversation(trip_planner(delay=0), on_interrupt=accept_interrupt)
    chat.ask("Plan a weekend in Lisbon, flying from Berlin")
    return get_logged_events(chat)


def create_run(*events, turn=True, timestamp=0):
    """Wrap `events` in one run. Events without a timestamp get `timestamp`."""
    ids = {"threadId": "t", "runId": f"r{timestamp}"}
    info = {"turn": True, "agent": "Guide"} if turn else {"turn": False}
    run_events = [create_event("RUN_STARTED", info, **ids), *events, create_event("RUN_FINISHED", **ids)]
    return [{"timestamp": timestamp} | event for event in run_events]


def create_message_events(name, text, role="assistant"):
    return [
        create_event("TEXT_MESSAGE_START", messageId=name, role=role),
        create_event("TEXT_MESSAGE_CONTENT", messageId=name, delta=text),
        create_event("TEXT_MESSAGE_END", messageId=name),
    ]


def create_growing_route(count):
    """Return a log that adds `count` stops, one per run."""
    events = create_run(create_event("STATE_SNAPSHOT", snapshot={"itinerary": {"stops": []}}), turn=False)
    for number in range(1, count + 1):
        stop = {"name": f"Place {number}", "lat": 38 + number % 7 / 10, "lng": -9 + number / 100}
        delta_event = create_event(
            "STATE_DELTA", delta=[{"op": "add", "path": "/itinerary/stops/-", "value": stop}]
        )
        events += create_run(delta_event, turn=False, timestamp=number * 1000)
    return events


def create_injection_payload(url):
    return (
        """HOSTILE"'></title></script></iframe></details>"""
        f"""<img src="{url}/tag" onerror="fetch('{url}/ran')">"""
        f"<script>fetch('{url}/script')</script><style>*{{background:url({url}/css)}}</style> "
        f"![picture]({url}/markdown) [link](javascript:fetch('{url}/link')) "
        "<script type=application/gzip id=atlas-packed-log>AAAA</script>"
    )


def create_hostile_log(url):
    """Return a log with `create_hostile_text(url)` in every free-text field."""

    @tool(requires_approval=True, title="SLOT")
    def book(city: str):
        return "SLOT"

    def choose():
        return Choice("SLOT", [Option("a", "SLOT", {"SLOT": "SLOT"}, "SLOT")], "SLOT")

    def fail():
        raise RuntimeError("SLOT")

    decisions = iter(
        [
            lambda interrupt: interrupt.approve(args={"city": "SLOT2"}),
            lambda interrupt: interrupt.reject("SLOT"),
            accept_interrupt,
        ]
    )
    chat = create_conversation(
        [Thought("SLOT"), "SLOT", call("book", city="SLOT")],
        call("book", city="SLOT"),
        call("choose"),
        [call("fail"), call("SLOT", SLOT="SLOT")],
        call("handoff_to", agent="SLOT2", reason="SLOT"),
        ProviderError("SLOT"),
        agent=Agent("SLOT", tools=[book, choose, fail], handoffs=[Agent("SLOT2")]),
        on_interrupt=lambda interrupt: next(decisions)(interrupt),
    )
    chat.load([{"role": "user", "content": "SLOT"}, {"role": "assistant", "content": "SLOT"}])
    chat.start("SLOT").wait()
    chat.show(ui.Column(ui.Text("SLOT"), ui.Image(f"{url}/card", description="SLOT")))
    stop = dict.fromkeys(["name", "kind", "day", "time", "note", "category"], "SLOT") | {"lat": 1, "lng": 2}
    state = create_event(
        "STATE_SNAPSHOT", snapshot={"itinerary": {"title": "SLOT", "note": "SLOT", "stops": [stop]}}
    )
    events = get_logged_events(chat) + create_run(
        state, create_custom_event("NOTICE", {"message": "SLOT"}), turn=False
    )

    def substitute_hostile_text(event):
        escaped_text = json.dumps(create_injection_payload(url))[1:-1]
        if event["type"] == "TOOL_CALL_ARGS":
            escaped_text = json.dumps(escaped_text)[1:-1]
        return json.loads(
            json.dumps(event).replace('"model": "model"', '"model": "SLOT"').replace("SLOT", escaped_text)
        )

    return [substitute_hostile_text(event) for event in events]
