import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.provider_openai import complete_stream, create_delta
from support.provider_rounds import Round

from atlas_widgets.models.providers.openai_compatible.think_tags import ThinkTagParser


def parse_chunks(*text_chunks):
    parser, result = ThinkTagParser(), Round()
    for text_chunk in text_chunks:
        for chunk in parser.feed(text_chunk):
            result.add_chunk(chunk)
    for chunk in parser.flush():
        result.add_chunk(chunk)
    return result.thoughts, result.text


def assert_at_every_split(text, expected):
    for split_index in range(len(text)):
        assert parse_chunks(text[:split_index], text[split_index:]) == expected
    assert parse_chunks(*text) == expected


@pytest.mark.parametrize(
    ("text", "thoughts", "answer"),
    [
        ("<think>x</think>Hello", "x", "Hello"),
        ("\n<think>\nx\n</think>\n\nHello", "x\n", "Hello"),
        ("<think>\n\n</think>\n\nHello", "", "Hello"),
        ("x</think>Hello", "x", "Hello"),
        ("</think>\nHello", "", "Hello"),
        ("<think>never closed", "never closed", ""),
        ("<think>a ` b\n```py\nc</think>Hello", "a ` b\n```py\nc", "Hello"),
        ("<think>the `</think>` tag</think>Hello", "the `</think>` tag", "Hello"),
        ("<think>a</think>One\n<think>b</think>Two", "ab", "One\nTwo"),
        ("<think>a</think>It ends with </think>.", "a", "It ends with </think>."),
        ("<think>a</think>```\n<think>b</think>\n```", "a", "```\n<think>b</think>\n```"),
        ("```\ncode\n```\nso</think>Hello", "```\ncode\n```\nso", "Hello"),
    ],
)
def test_thinking_is_kept_apart(text, thoughts, answer):
    assert_at_every_split(text, (thoughts, answer))


@pytest.mark.parametrize(
    "text",
    [
        "```xml\n<think>x</think>\n```",
        "~~~\n</think>\n~~~",
        "````\n```\n<think>x</think>\n```\n````",
        "```py\nfence = '```'\n</think>\n```",
        "Code:\n\n    </think>\n",
        "Use `</think>` or ``a ` </think>``",
        "Models write <think> and then </think>.",
        "  1 < 2, <thinker>, and <thi",
    ],
)
def test_code_and_prose_are_unchanged(text):
    assert_at_every_split(text, ("", text))


FRAGMENTS = ["<think>", "</think>", "<", "</th", "ink>", "`", "```", "~", "~~~", "\n", " ", "    ", "a", "é"]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.sets(st.integers(0, 60)))
def test_the_result_does_not_depend_on_chunk_boundaries(text, split_indexes):
    bounds = [0, *sorted(split_indexes), None]
    thoughts, answer = parse_chunks(*(text[start:end] for start, end in itertools.pairwise(bounds)))
    assert (thoughts, answer) == parse_chunks(text) == parse_chunks(*text)
    assert (thoughts + answer).count("é") == text.count("é")
    if "think>" not in text and text.strip():
        assert (thoughts, answer) == ("", text)


@pytest.mark.parametrize("text", ["<think>x</think>Hello", "x</think>Hello"])
def test_tags_reach_neither_the_turn_nor_the_history(text, openai, create_conversation):
    openai.queue_responses(
        complete_stream(*(create_delta(content=letter) for letter in text)),
        openai.create_text_stream("Again"),
    )
    chat = create_conversation(openai.create_model())
    turn = chat.ask("hi")
    assert (turn.thoughts, turn.text) == ("x", "Hello")
    chat.ask("more")
    assert openai.requests[1].body["messages"][2] == {"role": "assistant", "content": "Hello"}
