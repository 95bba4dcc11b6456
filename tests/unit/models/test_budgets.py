import pytest
from support.provider_gemini import create_event
from support.provider_server import require

from atlas_widgets import Budget
from atlas_widgets.errors import ContextOverflowError, ProviderError, ValidationError
from atlas_widgets.models import set_price
from atlas_widgets.models.registry import PROVIDERS

MALFORMED = [create_event(finish="MALFORMED_FUNCTION_CALL", promptTokenCount=100, candidatesTokenCount=20)]


def get_output_limits(server):
    return [server.get_token_limit(request.body) for request in server.requests]


def approximate_limit(expected):
    """Match `expected` within 20 tokens, because the output limit excludes the request's input tokens."""
    return pytest.approx(expected, abs=20)


def test_the_remaining_budget_is_the_output_limit_and_retry_continues(server, create_conversation):
    server.queue_responses(
        server.create_usage_stream("Half", 10, 500, is_truncated=True),
        server.create_usage_stream(" done", 20, 5),
    )
    chat = create_conversation(server.create_model(), budget=Budget(tokens=500))
    assert chat.ask("hi").finish_reason == "BUDGET_EXCEEDED:tokens"
    chat.budget = None
    assert chat.retry().wait(30).text == " done"
    assert get_output_limits(server) == [497, None]


def test_dollars_become_an_output_limit(server, create_conversation):
    model = server.create_model()
    set_price(model.label, input=1000, output=1000)
    server.queue_responses(server.create_usage_stream("Half", 10, 250, is_truncated=True))
    turn = create_conversation(model, budget=Budget(usd=0.25)).ask("hi")
    assert (turn.finish_reason, get_output_limits(server)) == (
        "BUDGET_EXCEEDED:cost",
        approximate_limit([250]),
    )


def test_a_cap_in_dollars_needs_a_price_and_free_is_one(openai, create_conversation):
    chat = create_conversation(openai.create_model("qwen3", provider="ollama"), budget=Budget(usd=0.01))
    with pytest.raises(ValidationError, match="set_price"):
        chat.ask("hi")
    assert openai.requests == []
    set_price("ollama:qwen3", input=0, output=0)
    openai.queue_responses(openai.create_usage_stream("Ok", 10, 5))
    assert chat.ask("hi").cost == 0


def test_a_cap_is_not_ignored_when_no_usage_is_reported(server, create_conversation):
    server.queue_responses(server.create_text_stream("Ok"))
    with pytest.raises(ValidationError, match="did not report its usage"):
        create_conversation(server.create_model(), budget="tight").ask("hi")


def test_a_remainder_above_the_models_maximum_is_lowered_and_remembered(server, create_conversation):
    server.queue_responses(*[server.create_usage_stream("Ok", 10, 5)] * 3)
    chat = create_conversation(server.create_model(), budget=Budget(tokens=200_000))
    assert [chat.ask("hi").text, chat.ask("hi").text] == ["Ok", "Ok"]
    chat.budget = Budget(tokens=300)
    chat.ask("hi")
    assert get_output_limits(server) == approximate_limit([200_000, 65_536, 65_536, 290])


def test_a_maximum_that_is_not_stated_is_found_by_halving(openai, create_conversation):
    openai.extra_validator = lambda body: require(
        body["max_tokens"] < 5000, "max_tokens is too big for m-2024-08"
    )
    openai.queue_responses(openai.create_usage_stream("Ok", 10, 5))
    create_conversation(openai.create_model(), budget=Budget(tokens=16_000)).ask("hi")
    assert get_output_limits(openai) == approximate_limit([16_000, 8000, 4000])


@pytest.mark.parametrize("prompt_tokens", [5000, 9000])
def test_a_limit_that_shares_the_context_window(prompt_tokens, openai, create_conversation):
    error_message = f"max_tokens is too large. The context length is 8192 and the input has {prompt_tokens}."
    openai.extra_validator = lambda body: require(body["max_tokens"] + prompt_tokens <= 8192, error_message)
    openai.queue_responses(openai.create_usage_stream("Ok", 10, 5))
    turn = create_conversation(openai.create_model(), budget=Budget(tokens=40_000)).start("hi").wait(30)
    if prompt_tokens < 8192:
        assert (turn.text, get_output_limits(openai)) == ("Ok", [39_997, 4096, 2048])
    else:
        assert (type(turn.error), get_output_limits(openai)[-1]) == (ContextOverflowError, 256)


@pytest.mark.parametrize(
    ("status", "error_message", "expected_limits"),
    [
        (400, "max_tokens cannot be greater than max_model_len=8000", [40_000, 8000, 8000]),
        (400, "max_tokens: less than or equal to 8000, below the context_window", [40_000, 8000, 8000]),
        (400, "`inputs` tokens + `max_new_tokens` must be <= 8000", [40_000, 4000] * 2),
        (402, "Use fewer max_tokens: you can only afford 8000", [40_000, 4000] * 2),
        (413, "Too large on tokens per minute (TPM): Limit 8000, Requested 40010", [40_000, 4000] * 2),
        (429, "Too large on tokens per min (TPM): Limit 8000, Requested 40010", [40_000, 4000] * 2),
        (400, "Reduce the length of the messages or completion", [40_000, 20_000, 10_000, 5000] * 2),
    ],
)
def test_each_form_of_output_limit_rejection_is_handled(
    status, error_message, expected_limits, openai, create_conversation
):
    openai.extra_validator = lambda body: require(body["max_tokens"] <= 8000, error_message, status)
    openai.queue_responses(*[openai.create_usage_stream("Ok", 10, 5)] * 2)
    chat = create_conversation(openai.create_model(), budget=Budget(tokens=40_000))
    assert ([chat.ask("hi").text, chat.ask("hi").text], get_output_limits(openai)) == (
        ["Ok", "Ok"],
        approximate_limit(expected_limits),
    )


def test_a_per_minute_rate_limit_is_retried_with_the_same_output_limit(openai, create_conversation):
    error_message = "Rate limit exceeded on tokens per min (TPM): Limit 9000, Used 5000, Requested 5010"
    openai.extra_validator = lambda body: require(len(openai.requests) > 1, error_message, 429)
    openai.queue_responses(openai.create_usage_stream("Ok", 10, 5))
    create_conversation(openai.create_model(), budget=Budget(tokens=5000)).ask("hi")
    assert get_output_limits(openai) == [4997, 4997]


def test_a_server_that_takes_no_limit_is_not_asked_without_one(openai, create_conversation):
    openai.extra_validator = lambda body: require("max_tokens" not in body, "Unknown field max_tokens")
    with pytest.raises(ProviderError, match="max_tokens"):
        create_conversation(openai.create_model(), budget="tight").ask("hi")
    assert None not in get_output_limits(openai)


@pytest.mark.parametrize("is_openai", [True, False], ids=["openai itself", "a proxy for it"])
def test_the_newer_name_for_the_limit(is_openai, openai, create_conversation, monkeypatch):
    if is_openai:
        monkeypatch.setitem(PROVIDERS, "openai", PROVIDERS["openai"]._replace(url=f"{openai.url}/v1"))
    openai.extra_validator = lambda body: require(
        "max_tokens" not in body, "Use 'max_completion_tokens' instead."
    )
    openai.queue_responses(openai.create_usage_stream("Ok", 10, 5))
    create_conversation(openai.create_model(), budget=Budget(tokens=900)).ask("hi")
    assert openai.requests[-1].body["max_completion_tokens"] == 897
    assert len(openai.requests) == (1 if is_openai else 2)


@pytest.mark.parametrize(
    ("budget", "finish_reason", "expected_limits"),
    [
        (Budget(tokens=1000), "ERROR", [1000, 880, 760]),
        (Budget(tokens=200), "BUDGET_EXCEEDED:tokens", [200, 80]),
        (Budget(rounds=2), "BUDGET_EXCEEDED:rounds", [None, None]),
    ],
)
def test_retries_of_a_malformed_call_count_against_the_budget(
    budget, finish_reason, expected_limits, gemini, create_conversation
):
    def book() -> None:
        pytest.fail("No tool may run.")

    gemini.queue_responses(*[MALFORMED] * 5)
    turn = create_conversation(gemini.create_model(), book, budget=budget).start("hi").wait(30)
    assert (turn.finish_reason, get_output_limits(gemini), turn.tool_calls) == (
        finish_reason,
        pytest.approx(expected_limits, abs=50),
        [],
    )
    assert turn.usage.input_tokens == 100 * len(expected_limits)
    assert finish_reason != "ERROR" or "MALFORMED_FUNCTION_CALL" in str(turn.error)


def test_the_thinking_level_is_sent_and_a_rejected_one_is_omitted(server, create_conversation):
    error_message = "This thinking level (reasoning_effort) is not supported."
    server.extra_validator = lambda body: require(server.get_thinking_level(body) != "medium", error_message)
    chat = create_conversation(server.create_model())
    for level in (None, "medium", "medium", "high"):
        server.queue_responses(server.create_text_stream("Ok"))
        chat.thinking = level
        chat.ask("hi")
    assert [server.get_thinking_level(r.body) for r in server.requests] == [
        None,
        "medium",
        None,
        None,
        "high",
    ]
