"""Credentials are redacted from all output of the kernel, and other values are unchanged."""

import contextlib
import inspect
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import remote
from support.agents import TIMEOUT_SECONDS, assert_valid_log, create_conversation, serialize_events
from support.agui_front_end import FrontEnd

from atlas_widgets import Agent, Approval, AtlasChat, Conversation, Library, Vault, tool
from atlas_widgets.agui import RemoteAgent, serve
from atlas_widgets.errors import AuthError, ValidationError
from atlas_widgets.models import CallArgs, CallStart, OpenAIModel, Text, Thought
from atlas_widgets.replay.html.transcript import render_runs
from atlas_widgets.testing import ScriptedModel, call

KEY = "sk-live-4f9Qz7Lm2Xv8Rt1Bs"
URL = "http://127.0.0.1:9/agent"


@pytest.fixture
def known_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def split_text(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def create_deploy_tool(**options):
    runs = []

    def deploy(target: str, replicas: int = 1) -> str:
        runs.append((target, replicas))
        return "Deployed"

    return tool(deploy, **options), runs


def fail_to_unlock(passphrase):
    with pytest.raises(AuthError):
        Vault().unlock("gemini", passphrase)


@pytest.mark.parametrize(
    ("value", "use_value"),
    [
        ("production", lambda value: RemoteAgent(URL, headers={"X-Auth-Tenant": value})),
        ("acme-eu-west-1", lambda value: RemoteAgent(URL, headers={"X-Auth-Tenant": value})),
        ("order-2027-000017", lambda value: RemoteAgent(URL, headers={"Idempotency-Key": value})),
        ("billing-team", lambda value: RemoteAgent(URL, headers={"X-Key-Id": value, "X-Author": value})),
        ("summer-sale", lambda value: RemoteAgent(f"{URL}?promo_code={value}&code={value}")),
        ("barcelona", fail_to_unlock),
        ("sunny barcelona 1", fail_to_unlock),
        ("not-needed", lambda value: OpenAIModel("m", base_url=URL, api_key=value)),
        ("placeholder", lambda value: OpenAIModel("m", base_url=URL, api_key=value)),
    ],
)
def test_a_value_that_is_no_credential_is_unchanged(value, use_value):
    use_value(value)
    deploy, runs = create_deploy_tool()
    with create_conversation(
        call("deploy", target=value), f"It is {value}.", tools=[deploy], name="ops"
    ) as chat:
        chat.state["target"] = f"{value}-eu"
        assert (chat.ask(f"Deploy {value}").text, runs) == (f"It is {value}.", [(value, 1)])
    with create_conversation(name="ops") as resumed:
        assert (resumed.state["target"], "redacted" in str(serialize_events(resumed))) == (
            f"{value}-eu",
            False,
        )


@pytest.mark.parametrize(
    "connect",
    [
        lambda: RemoteAgent(URL, headers={"Authorization": f"Bearer {KEY}"}),
        lambda: RemoteAgent(URL, headers={"x-goog-api-key": KEY}),
        lambda: RemoteAgent(URL, headers={"Cookie": f"theme=dark; session={KEY}"}),
        lambda: RemoteAgent(f"{URL}?code={KEY}"),
        lambda: RemoteAgent(f"http://user:{KEY}@127.0.0.1:9/"),
        lambda: OpenAIModel("m", base_url=f"http://user:{KEY}@127.0.0.1:9/v1"),
    ],
)
def test_a_credential_is_redacted_wherever_it_was_given(connect):
    connect()
    assert create_conversation(f"It is {KEY}.").ask("Hi").text == "It is [redacted]."


@pytest.mark.parametrize("size", [1, 4, 7, 20])
def test_a_key_in_chunks_is_in_no_text_record_replay_or_library(known_key, size, atlas_home, tmp_path):
    def print_key() -> None:
        for chunk in split_text(KEY, size):
            print(chunk, end="")

    text_chunks = split_text(f"It is {KEY}.", size)
    arguments = [CallArgs(0, chunk) for chunk in split_text(json.dumps({"target": KEY}), size)]
    first = [*map(Thought, text_chunks), CallStart("deploy"), *arguments, call("print_key")]
    deploy, runs = create_deploy_tool()
    with create_conversation(
        first, list(map(Text, text_chunks)), tools=[deploy, print_key], name="keys"
    ) as chat:
        turn = chat.ask("Hi")
    chat.record().save(tmp_path / "chat.jsonl")
    assert (turn.text, turn.thoughts, runs) == ("It is [redacted].", "It is [redacted].", [(KEY, 1)])
    outputs = [serialize_events(chat), render_runs(chat.record().wire), chat.model.requests, turn.tool_calls]
    stored = (tmp_path / "chat.jsonl").read_bytes() + Library().path.read_bytes()
    assert (KEY in str(outputs), KEY.encode() in stored) == (False, False)
    assert_valid_log(chat)


@settings(deadline=None, derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from([KEY, KEY[:3], KEY[:9], "s", " ", "x"]), max_size=6), st.data())
def test_any_chunking_gives_the_same_text(parts, data):
    OpenAIModel("m", base_url=URL, api_key=KEY)
    text = f"{''.join(parts)}."
    boundaries = [0, *sorted(data.draw(st.sets(st.integers(0, len(text))))), len(text)]
    chunks = [Text(text[start:end]) for start, end in zip(boundaries, boundaries[1:], strict=False)]  # noqa: RUF007
    assert create_conversation(chunks).ask("Hi").text == text.replace(KEY, "[redacted]")


@pytest.mark.parametrize("padding", [3_990, 15_990, 19_980])
def test_truncation_leaves_no_part_of_a_key(known_key, padding):
    text = "x" * padding + KEY + "y" * 30_000

    def emit(fails: bool) -> str:
        print(text)
        if fails:
            raise ValueError(text[12:])
        return text

    chat = create_conversation([call("emit", fails=False), call("emit", fails=True)], "Done", tools=[emit])
    chat.ask("Go")
    assert KEY[:8] not in str(serialize_events(chat))


@pytest.mark.parametrize("is_known", [True, False])
def test_a_default_key_reaches_the_tool_and_nothing_else(is_known, monkeypatch):
    if is_known:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
    runs = []

    @tool(requires_approval=True)
    def fetch(query: str, api_key: str = KEY) -> None:
        runs.append((query, api_key))

    chat = create_conversation(
        call("fetch", query="a"), "Done", agent=Agent("a", f"The key is {KEY}.", tools=[fetch])
    )
    turn = chat.start("Go")
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    interrupt.approve(interrupt.args | {"query": "b"})
    turn.wait(TIMEOUT_SECONDS)
    assert runs == [("b", KEY)]
    assert KEY not in str(
        [chat.model.requests, serialize_events(chat), interrupt, interrupt.args, interrupt.future.result()]
    )
    assert "default" not in chat.model.requests[0].tools[0].parameters["properties"]["api_key"]

    with serve(Agent("a", tools=[fetch]), model=ScriptedModel([call("fetch", query="c")])) as server:
        sent = FrontEnd(server).run("Go")
    assert ("Approve fetch" in str(sent), KEY in str(sent)) == (True, False)

    with remote.run_remote_server(remote.create_run(*remote.create_text_events("Hi"))) as server:
        Conversation(RemoteAgent(server.url, tools=[fetch], context={"key": KEY})).ask("Go")
    assert ("api_key" in str(server.inputs), KEY in str(server.inputs)) == (True, False)


@pytest.mark.parametrize(
    ("name", "default", "is_secret"),
    [
        ("tokenizer", "meta-llama/Llama-3.1-8B", False),
        ("keyword", "covid-19-vaccination", False),
        ("author", "smith-and-jones-2019", False),
        ("session", "2027-spring-semester", False),
        ("key", "reports/2026/q4-summary", False),
        ("token", KEY, True),
        ("api_keys", [KEY], True),
        ("headers", {"Authorization": f"Bearer {KEY}"}, True),
        ("dsn", f"postgresql://app:{KEY}@db.invalid/prod", True),
        ("url", f"https://api.invalid/?api_key={KEY}", True),
    ],
)
def test_a_default_is_hidden_only_if_it_is_a_credential(name, default, is_secret):
    def fetch(**arguments):
        return arguments[name]

    fetch.__signature__ = inspect.Signature(
        [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)]
    )
    chat = create_conversation(call("fetch"), "Done", tools=[fetch])
    [tool_call] = chat.ask("Go").tool_calls
    declared = chat.model.requests[0].tools[0].parameters["properties"][name]
    assert (tool_call.result, "default" not in declared, "[redacted]" in tool_call.output) == (
        default,
        is_secret,
        is_secret,
    )


def test_a_resume_names_the_state_whose_key_was_not_stored(known_key):
    with create_conversation(name="ops") as chat:
        chat.state["login"] = {"key": KEY}
    with create_conversation(name="ops") as resumed:
        assert "The state's login held a key" in str(serialize_events(resumed))


def test_an_edit_around_a_hidden_key_is_rejected(known_key):
    deploy, runs = create_deploy_tool(requires_approval=True)
    turn = create_conversation(call("deploy", target=f"https://a/?key={KEY}"), "Done", tools=[deploy]).start(
        "Go"
    )
    interrupt = turn.next_interrupt(TIMEOUT_SECONDS)
    with pytest.raises(ValidationError, match="Type the whole value"):
        interrupt.approve({"target": interrupt.args["target"].replace("//a", "//b")})
    interrupt.approve({"replicas": 3})
    assert (turn.wait(TIMEOUT_SECONDS).text, runs) == ("Done", [(f"https://a/?key={KEY}", 3)])


def test_a_resumed_call_whose_key_was_not_stored_does_not_run(known_key):
    deploy, runs = create_deploy_tool(requires_approval=True)
    create_conversation(call("deploy", target=KEY), tools=[deploy], name="ops").start("Go").next_interrupt(
        TIMEOUT_SECONDS
    )
    with create_conversation(
        "Done", tools=[deploy], name="ops", on_interrupt=lambda interrupt: interrupt.approve()
    ) as resumed:
        [tool_call] = resumed.turns[0].wait(TIMEOUT_SECONDS).tool_calls
    assert (runs, "held a key" in tool_call.output) == ([], True)


def test_a_remote_agent_gets_its_own_arguments_back_unchanged(known_key):
    interrupted_run = remote.create_run(
        *remote.create_call_events("deploy", {"token": KEY, "n": 1}),
        outcome=remote.create_interrupt_outcome(remote.create_approval_interrupt()),
    )
    with remote.run_remote_server(
        interrupted_run, remote.create_run(remote.create_result_event("Done"))
    ) as server:
        chat = Conversation(
            RemoteAgent(server.url), on_interrupt=lambda interrupt: interrupt.approve({"n": 2})
        )
        chat.ask("Go")
    resume = server.inputs[1]
    assert resume["resume"][0]["payload"]["editedArgs"] == {"token": KEY, "n": 2}
    assert json.loads(resume["messages"][1]["toolCalls"][0]["function"]["arguments"])["token"] == KEY
    assert KEY not in str(serialize_events(chat))


def test_hidden_arguments_are_not_in_the_record():
    deploy, _ = create_deploy_tool(requires_approval=Approval(show_arguments=False))
    chat = create_conversation(
        call("deploy", target="db-7"), "Done", tools=[deploy], on_interrupt=lambda p: p.approve()
    )
    chat.ask("Go")
    record = render_runs(chat.record().wire)
    assert ("Approved" in record, "db-7" in record) == (True, False)


def test_a_key_that_becomes_known_later_is_in_no_replay_and_no_trait(monkeypatch):
    deploy, _ = create_deploy_tool(requires_approval=True)
    model = ScriptedModel(["Noted.", call("deploy", target="a")])
    with contextlib.closing(AtlasChat(Agent("a", tools=[deploy]), model=model)) as chat:
        chat.ask(f"My key is {KEY}")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        chat.start("Go").next_interrupt(TIMEOUT_SECONDS)
        chat.start(f"Queued, with {KEY}")
        page = chat._handle_action({"type": "sync", "position": 0}, "page", ()).decode()
        assert (KEY in page, KEY in str(chat.record().wire), "Queued, with" in page) == (False, False, True)
