import pytest
from support.provider_gemini import create_event
from support.provider_openai import DONE, complete_stream, create_delta

from atlas_widgets.errors import ValidationError
from atlas_widgets.models import GeminiModel, OpenAIModel, Usage, set_price

LOCAL_URL = "http://127.0.0.1:8000/v1"
USAGE = Usage(input_tokens=1000, output_tokens=1000)


def test_cached_input_and_thinking_are_priced_as_parts(gemini, create_conversation):
    counts = {"cachedContentTokenCount": 800, "candidatesTokenCount": 100, "thoughtsTokenCount": 900}
    gemini.queue_responses([create_event({"text": "Ok"}, finish="STOP", promptTokenCount=1000, **counts)])
    model = gemini.create_model()
    parts = [Usage(input_tokens=200), Usage(input_tokens=800, cached_tokens=800), Usage(output_tokens=1000)]
    assert create_conversation(model).ask("hi").cost == pytest.approx(sum(map(model.price, parts)))
    assert model.price(parts[1]) < model.price(Usage(input_tokens=800))


def test_usage_repeated_on_every_chunk_counts_once(openai, create_conversation):
    chunks = [
        create_delta(content="a") | {"usage": {"prompt_tokens": 10, "completion_tokens": n}}
        for n in range(50)
    ]
    openai.queue_responses(complete_stream(*chunks))
    assert create_conversation(openai.create_model()).ask("hi").usage == Usage(
        input_tokens=10, output_tokens=49
    )


def test_usage_in_a_last_chunk_with_no_choices(openai, create_conversation):
    last = {"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}
    openai.queue_responses([create_delta("stop", content="Ok"), last, DONE])
    turn = create_conversation(openai.create_model("gpt-4o-2024-08-06")).ask("hi")
    assert turn.usage == Usage(input_tokens=1000, output_tokens=100)
    assert turn.cost == pytest.approx((1000 * 2.5 + 100 * 10) / 1e6)


def test_no_usage_is_unknown_and_not_free(server, create_conversation):
    server.queue_responses(server.create_text_stream("Ok"))
    turn = create_conversation(server.create_model()).ask("hi")
    assert (turn.usage, turn.cost) == (None, None)


def test_prices_follow_the_provider_and_not_the_url():
    assert GeminiModel("models/gemini-4-neon", base_url=LOCAL_URL).price(USAGE) > 0
    assert OpenAIModel("Qwen/Qwen3-32B", provider="nebius", base_url=LOCAL_URL).price(USAGE) > 0
    assert OpenAIModel("openai/gpt-oss-120b", provider="groq", base_url=LOCAL_URL).price(USAGE) > 0


@pytest.mark.parametrize(
    "model",
    [
        GeminiModel("gemini-99"),
        GeminiModel("gemma-3"),
        OpenAIModel("deepseek-r1:8b", provider="ollama"),
        OpenAIModel("gpt-4o", provider="ollama"),
        OpenAIModel("deepseek-r1:8b", base_url=LOCAL_URL),
        OpenAIModel("gpt-oss-120b", base_url=LOCAL_URL),
        OpenAIModel("openai/gpt-oss-20b", base_url=LOCAL_URL),
        OpenAIModel("gpt-4o", provider="vllm", base_url=LOCAL_URL),
    ],
    ids=repr,
)
def test_an_unknown_price_is_none(model):
    assert model.price(USAGE) is None


def test_context_windows_are_listed_or_unknown():
    assert OpenAIModel("gpt-4o").context_window() == 128_000
    assert GeminiModel("gemini-4-hydrogen").context_window() >= 1_000_000
    assert GeminiModel("gemini-99").context_window() is None
    assert OpenAIModel("gpt-4o", provider="ollama").context_window() is None


def test_a_price_override_applies_to_an_unlisted_model():
    model, usage = OpenAIModel("qwen3:8b", provider="ollama"), Usage(1000, 800, 1000, 900)
    set_price("ollama:qwen3:8b", input=2, output=10, cached=0.5, context_window=4096)
    assert model.price(usage) == pytest.approx((200 * 2 + 800 * 0.5 + 1000 * 10) / 1e6)
    set_price("ollama:qwen3:8b", input=2, output=10)
    assert model.price(usage) == pytest.approx((1000 * 2 + 1000 * 10) / 1e6)
    assert model.context_window() == 4096


def test_a_price_override_takes_precedence_and_zero_is_free():
    model = OpenAIModel("gpt-4o")
    set_price("openai:gpt-4o", context_window=500)
    assert (model.context_window(), model.price(USAGE) > 0) == (500, True)
    set_price("openai:gpt-4o", input=0, output=0)
    assert model.price(USAGE) == 0


@pytest.mark.parametrize(
    ("label", "price_options"),
    [
        ("qwen3", {"input": 1, "output": 1}),
        ("ollama:qwen3", {}),
        ("ollama:qwen3", {"input": 1, "context_window": 10}),
        ("ollama:qwen3", {"input": -1, "output": 1}),
        ("ollama:qwen3", {"input": "1", "output": 1}),
        ("ollama:qwen3", {"input": 1, "output": float("nan")}),
        ("ollama:qwen3", {"input": 1, "output": 1, "context_window": 0}),
    ],
)
def test_an_invalid_price_changes_nothing(label, price_options):
    with pytest.raises(ValidationError):
        set_price(label, **price_options)
    model = OpenAIModel("qwen3", provider="ollama")
    assert (model.price(USAGE), model.context_window()) == (None, None)
