import pytest
from support.provider_openai import complete_stream, create_call_delta, create_delta
from support.provider_rounds import run_round

from atlas_widgets.errors import ProviderError

TOOLS = ["find", "find_all", "clock"]
A, B = '{"city": "Oslo"}', '{"city": "Rome"}'
OSLO, ROME, CLOCK = ("find", {"city": "Oslo"}), ("find", {"city": "Rome"}), ("clock", {})
f = create_call_delta

STREAMS = {
    "interleaved by index": (
        [
            f("find", A[:5], index=0, id="a"),
            f("find", B[:5], index=1, id="b"),
            f(None, A[5:], index=0),
            f(None, B[5:], index=1),
        ],
        [OSLO, ROME],
    ),
    "interleaved by id": (
        [f("find", A[:5], id="a"), f("find", B[:5], id="b"), f(None, A[5:], id="a"), f(None, B[5:], id="b")],
        [OSLO, ROME],
    ),
    "one id for both": ([f("find", A, index=0, id="a"), f("find", B, index=1, id="a")], [OSLO, ROME]),
    "one id and one index": ([f("find", A, index=0, id="a"), f("find", B, index=0, id="a")], [OSLO, ROME]),
    "headers apart, no identity": ([f("find"), f(None, A), f("find"), f(None, B)], [OSLO, ROME]),
    "the same call twice": ([f("find", A, id="a"), f("find", A, id="b")], [OSLO, OSLO]),
    "id and name on every chunk": (
        [f("find", part, index=0, id="a") for part in ("", A[:5], A[5:], "")],
        [OSLO],
    ),
    "empty id and name": ([f("find", A[:5], index=0, id="a"), f("", A[5:], index=0, id="")], [OSLO]),
    "a new id on every chunk": (
        [f("find", "", index=0, id="a"), f(None, A[:5], index=0, id="b"), f(None, A[5:], index=0, id="c")],
        [OSLO],
    ),
    "a new index on every chunk": ([f("find", A[:5], index=0, id="a"), f(None, A[5:], index=1)], [OSLO]),
    "index only at first": ([f("find", "", index=1, id="a"), f(None, A)], [OSLO]),
    "index only later": ([f("find", "", id="a"), f(None, A, index=0)], [OSLO]),
    "name late": ([f(None, A[:5], index=0, id="a"), f("find", A[5:], index=0)], [OSLO]),
    "name in pieces": ([f("find", index=0, id="a"), f("_all", index=0), f(None, "{}")], [("find_all", {})]),
    "arguments as an object": ([f("find", {"city": "Oslo"}, index=0, id="a")], [OSLO]),
    "arguments sent again whole": ([f("find", A[:5], id="a"), f(None, A[5:]), f("find", A, id="a")], [OSLO]),
    "a placeholder, then arguments": ([f("find", "{}", index=0, id="a"), f(None, A, index=0)], [OSLO]),
    "a placeholder afterwards": ([f("find", A, index=0, id="a"), f(None, "{}", index=0)], [OSLO]),
    "a chunk opens a nested object": (
        [f("find", '{"near": '), f("find", "{}"), f("find", "}")],
        [("find", {"near": {}})],
    ),
    "no arguments": ([f("clock", index=0, id="a")], [CLOCK]),
    "null arguments": ([f("clock", "null", index=0, id="a")], [CLOCK]),
    "no arguments, then another tool": ([f("clock", ""), f("find", A)], [CLOCK, OSLO]),
    "an unknown tool": ([f("teleport", "", index=0, id="a")], [("teleport", {})]),
    "empty fragments": (
        [create_delta(tool_calls=[None, {"index": 0, "function": None}]), f("find", A)],
        [OSLO],
    ),
}


@pytest.mark.parametrize("name", STREAMS)
def test_calls_are_assembled(name, openai):
    events, expected = STREAMS[name]
    openai.queue_responses(complete_stream(*events))
    assert run_round(openai.create_model(), tools=TOOLS).calls == expected


def test_a_call_with_no_name_is_retryable(openai):
    openai.queue_responses(complete_stream(f(None, A, index=0, id="a")))
    with pytest.raises(ProviderError, match="no name") as caught:
        run_round(openai.create_model())
    assert caught.value.retryable


def test_arguments_are_not_defaulted_at_the_token_limit(openai):
    openai.queue_responses(complete_stream(f("clock", "", index=0, id="a"), finish="length"))
    result = run_round(openai.create_model(), tools=TOOLS)
    assert (result.raw_calls, result.finish) == ([["clock", ""]], "MAX_TOKENS")


def find(city: str) -> str:
    return f"Found {city}"


@pytest.mark.parametrize(
    "identities",
    [({"index": 0, "id": "a"}, {"index": 0, "id": "b"}), ({"id": "a"}, {"id": "b"}), ({}, {})],
    ids=["same index", "no index", "no ids"],
)
def test_two_calls_get_their_own_ids_arguments_and_results(identities, openai, create_conversation):
    openai.queue_responses(
        complete_stream(f("find", A, **identities[0]), f("find", B, **identities[1])),
        openai.create_text_stream("Ok"),
    )
    first, second = create_conversation(openai.create_model(), find).ask("hi").tool_calls
    assert first.id != second.id
    assert (first.result, second.result) == ("Found Oslo", "Found Rome")
    *_, reply, one, two = openai.requests[1].body["messages"]
    assert [call["id"] for call in reply["tool_calls"]] == [one["tool_call_id"], two["tool_call_id"]]
    assert (one["content"], two["content"]) == ("Found Oslo", "Found Rome")


def test_the_servers_id_is_sent_back_unless_it_was_used_before(openai, create_conversation):
    openai.queue_responses(
        openai.create_call_stream("find", city="Oslo"),
        openai.create_call_stream("find", city="Rome"),
        openai.create_text_stream("Ok"),
    )
    create_conversation(openai.create_model(), find).ask("hi")
    first, second = (m["tool_call_id"] for m in openai.requests[2].body["messages"] if m["role"] == "tool")
    assert first == "call_0" != second


def test_malformed_arguments_do_not_invalidate_the_history(openai, create_conversation):
    openai.queue_responses(
        complete_stream(f("find", '{"city": ', index=0, id="a")), openai.create_text_stream("Sorry")
    )
    turn = create_conversation(openai.create_model(), find).ask("hi")
    assert (turn.tool_calls[0].status, turn.text) == ("error", "Sorry")
