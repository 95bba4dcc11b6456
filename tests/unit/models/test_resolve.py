import subprocess
import sys

import pytest
from support.provider_rounds import run_round
from support.provider_server import KEY

from atlas_widgets.errors import ValidationError
from atlas_widgets.models import GeminiModel, OpenAIModel
from atlas_widgets.models.function import FunctionModel
from atlas_widgets.models.resolve import resolve_model


async def stream_reply(messages):
    yield "Hello"


DEMO = FunctionModel(stream_reply)


@pytest.mark.parametrize(
    ("spec", "model_type", "label"),
    [
        ("gemini", GeminiModel, "gemini:gemini-4-hydrogen"),
        ("gemini:models/gemini-4-neon", GeminiModel, "gemini:gemini-4-neon"),
        ("nebius", OpenAIModel, "nebius:Qwen/Qwen2.5-72B-Instruct"),
        (" OpenAI: gpt-4o ", OpenAIModel, "openai:gpt-4o"),
        ("ollama:qwen3:8b", OpenAIModel, "ollama:qwen3:8b"),
    ],
)
def test_a_string_names_a_model_and_needs_no_key_yet(spec, model_type, label):
    model = resolve_model(spec, demo=DEMO)
    assert (type(model), model.label) == (model_type, label)


def test_models_functions_and_demo():
    assert resolve_model(DEMO, demo=None) is DEMO
    assert resolve_model("demo", demo=DEMO) is DEMO
    assert run_round(resolve_model(stream_reply, demo=None)).text == "Hello"


@pytest.mark.parametrize(
    ("spec", "pattern"),
    [
        ("gpt-4o", '"openai:ID"'),
        ("", '"gemini:ID"'),
        ("ollama", "no default model"),
        ("openai:", "no default model"),
        ("demo", "no demo model"),
        (lambda messages: "Hello", "async generator function"),
        (42, "of type int"),
    ],
)
def test_an_invalid_spec_says_what_is_accepted(spec, pattern):
    with pytest.raises(ValidationError, match=pattern):
        resolve_model(spec, demo=None)


def test_the_environment_decides_when_no_model_is_given(monkeypatch):
    assert resolve_model(None, demo=None) is None
    for name, value, label in [
        ("OPENAI_API_KEY", KEY, DEMO.label),
        ("GEMINI_API_KEY", " ", DEMO.label),
        ("NEBIUS_API_KEY", KEY, "nebius:Qwen/Qwen2.5-72B-Instruct"),
        ("NEBIUS_MODEL", "Qwen/Qwen3-32B", "nebius:Qwen/Qwen3-32B"),
        ("GEMINI_API_KEY", KEY, "gemini:gemini-4-hydrogen"),
        ("ATLAS_MODEL", "ollama:qwen3:8b", "ollama:qwen3:8b"),
    ]:
        monkeypatch.setenv(name, value)
        assert resolve_model(None, demo=DEMO).label == label


def test_an_invalid_atlas_model_is_named(monkeypatch):
    monkeypatch.setenv("ATLAS_MODEL", "gemnii")
    with pytest.raises(ValidationError, match="ATLAS_MODEL"):
        resolve_model(None, demo=DEMO)


@pytest.mark.parametrize("provider", ["nebius", "openai", "ollama"])
def test_a_provider_takes_its_address_and_key_from_the_environment(provider, openai, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f"{openai.url}/v1/")
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    openai.key = None if provider == "ollama" else KEY
    openai.queue_responses(openai.create_text_stream("Hello"))
    assert run_round(resolve_model(f"{provider}:a/b:c", demo=None)).text == "Hello"
    assert openai.requests[0].body["model"] == "a/b:c"


def test_invalid_constructor_arguments():
    with pytest.raises(ValidationError, match="ID"):
        GeminiModel(" ")
    with pytest.raises(ValidationError, match="base_url"):
        OpenAIModel("llama", provider="groq")
    with pytest.raises(ValidationError, match="http://"):
        run_round(OpenAIModel("llama", base_url="localhost:8000/v1"))


def test_choosing_a_model_imports_nothing_heavy():
    script = """
import sys
from atlas_widgets.models.resolve import resolve_model
resolve_model("gemini", demo=None), resolve_model("nebius", demo=None)
print(*{"google.genai", "openai", "pydantic", "genai_prices", "httpx2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
