import pytest
from support.provider_gemini import GeminiServer
from support.provider_openai import OpenAIServer

import atlas_widgets


@pytest.fixture(autouse=True)
def no_price_overrides(monkeypatch):
    monkeypatch.setattr("atlas_widgets.models.price_overrides.rates", {})
    monkeypatch.setattr("atlas_widgets.models.price_overrides.windows", {})


@pytest.fixture
def gemini():
    with GeminiServer().run_server() as server:
        yield server


@pytest.fixture
def openai():
    with OpenAIServer().run_server() as server:
        yield server


@pytest.fixture(params=["gemini", "openai"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def create_conversation():
    """Return a factory for conversations that have `retry_delay=0` and are closed after the test."""
    conversations = []

    def open_conversation(model, *tools, **options):
        agent = atlas_widgets.Agent("helper", instructions="Be brief.", tools=list(tools))
        conversations.append(atlas_widgets.Conversation(agent, model=model, **{"retry_delay": 0, **options}))
        return conversations[-1]

    yield open_conversation
    for conversation in conversations:
        conversation.close()
