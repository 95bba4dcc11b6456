import json
import traceback

import pytest
from support.provider_rounds import run_round
from support.provider_server import KEY, HttpResponse

from atlas_widgets.errors import AtlasError, AuthError
from atlas_widgets.models import OpenAIModel

OPENAI_ENVIRONMENT = {
    "OPENAI_API_KEY": "for-openai-key",
    "OPENAI_ADMIN_KEY": "for-openai-admin",
    "OPENAI_ORG_ID": "for-openai-org",
    "OPENAI_PROJECT_ID": "for-openai-project",
    "OPENAI_CUSTOM_HEADERS": "X-Team: for-openai-team",
}


@pytest.fixture
def openai_settings(monkeypatch):
    for name, value in OPENAI_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("openai_settings")
@pytest.mark.parametrize(
    "options", [{}, {"api_key": None}, {"api_key": None, "provider": "ollama"}, {"provider": "nebius"}]
)
def test_nothing_meant_for_openai_goes_to_another_server(options, openai, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: for-openai-team\nAuthorization: Bearer for-openai")
    openai.key = options.get("api_key", KEY)
    openai.queue_responses(openai.create_text_stream("Ok"))
    assert run_round(openai.create_model(**options)).text == "Ok"
    assert "for-openai" not in json.dumps(openai.requests[0].headers)


@pytest.mark.usefixtures("openai_settings")
def test_openai_itself_gets_its_settings(openai, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{openai.url}/v1")
    openai.key = "for-openai-key"
    openai.queue_responses(openai.create_text_stream("Ok"))
    run_round(OpenAIModel("gpt-4o"))
    headers = openai.requests[0].headers
    assert (headers["openai-organization"], headers["x-team"]) == ("for-openai-org", "for-openai-team")


@pytest.mark.usefixtures("openai_settings")
@pytest.mark.parametrize(
    ("source", "options", "variable"),
    [("gemini", {}, "GEMINI_API_KEY"), ("openai", {"provider": "nebius"}, "NEBIUS_API_KEY")],
)
def test_a_missing_key_is_named_and_can_be_set_later(
    source, options, variable, create_conversation, request, monkeypatch
):
    server = request.getfixturevalue(source)
    chat = create_conversation(server.create_model(api_key=None, **options))
    with pytest.raises(AuthError, match=variable):
        chat.ask("hi")
    assert server.requests == []
    monkeypatch.setenv(variable, KEY)
    server.queue_responses(server.create_text_stream("Ok"))
    assert chat.ask("hi").text == "Ok"


def test_white_space_around_a_key_is_harmless(server):
    server.queue_responses(server.create_text_stream("Ok"))
    assert run_round(server.create_model(api_key=f" {KEY}\r\n")).text == "Ok"


@pytest.mark.parametrize("key", ["wrong-0123456789", "wrong-01234\n56789", "wrong-0123456789…"])
def test_a_wrong_key_shows_nowhere(key, server):
    model = server.create_model(api_key=key)
    with pytest.raises(AuthError, match="api_key=") as caught:
        run_round(model)
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)
    assert "wrong-" not in "".join(traceback.format_exception(caught.value)) + repr(model)


def test_a_key_is_redacted_where_a_long_message_is_truncated(server):
    server.queue_responses(HttpResponse(400, {"error": {"message": "x" * 485 + KEY + "x" * 100}}))
    with pytest.raises(AtlasError, match="redacted") as caught:
        run_round(server.create_model())
    assert KEY[:10] not in str(caught.value)


def test_a_redirect_is_not_followed(gemini, openai):
    for source, target in ((gemini, openai), (openai, gemini)):
        target.requests.clear()
        source.queue_responses(HttpResponse(307, b"", {"Location": target.url}))
        with pytest.raises(AtlasError, match="base URL"):
            run_round(source.create_model())
        assert target.requests == []
