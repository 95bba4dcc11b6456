"""Adding a provider requires only one entry in `PROVIDERS`."""

import json
import re

import pytest
from support.provider_server import KEY

from atlas_widgets.cli import main
from atlas_widgets.errors import AuthError
from atlas_widgets.models import Text, Usage
from atlas_widgets.models.choice import ModelChoice
from atlas_widgets.models.hosted import HostedModel
from atlas_widgets.models.registry import PROVIDERS, Provider
from atlas_widgets.models.resolve import resolve_model
from atlas_widgets.widgets.panels.settings_details import collect_settings_details


class KeyLengthModel(HostedModel):
    def _connect(self, endpoint):
        class Client:
            async def stream(self, request, quirks):
                yield Text(f"{endpoint.model} at {endpoint.host} has a key of {len(endpoint.key)}")

        return Client()


@pytest.fixture
def add_provider(monkeypatch):
    def register_provider(url, **fields):
        entry = Provider("Acme", url, key_variables=("ACME_API_KEY",), model="gpt-4o", **fields)
        monkeypatch.setitem(PROVIDERS, "acme", entry)
        monkeypatch.setenv("ACME_API_KEY", KEY)

    return register_provider


def test_an_openai_compatible_host(add_provider, openai, create_conversation, capsys):
    def enqueue_response(body):
        code = re.search(r'"([0-9a-f]{8})"', json.dumps(body))
        openai.queue_responses(
            openai.create_text_stream(code[1])
            if code
            else openai.create_call_stream("locker_code", number=17)
        )

    openai.extra_validator = enqueue_response
    add_provider(f"{openai.url}/v1", price_list="openai", is_chosen_by_key=True)
    model = resolve_model(None, demo=None)
    assert model.label == "acme:gpt-4o" and model.price(Usage(input_tokens=1000)) > 0
    rows = collect_settings_details(create_conversation(model), [], is_recording=False)["providers"]
    assert [(row["title"], row["model"]) for row in rows if row["id"] == "acme"] == [("Acme", "gpt-4o")]
    main(["check", "acme"])
    assert "Passed" in capsys.readouterr().out


def test_a_host_with_an_adapter_of_its_own(add_provider, create_conversation, monkeypatch):
    add_provider("http://localhost:9", adapter=f"{__name__}:KeyLengthModel")
    assert resolve_model(None, demo=None) is None
    named = resolve_model("acme:big", demo=None)
    for model in (named, ModelChoice.from_model(named).build_model()):
        assert create_conversation(model).ask("Hi").text == f"big at localhost:9 has a key of {len(KEY)}"
    monkeypatch.delenv("ACME_API_KEY")
    with pytest.raises(AuthError, match="ACME_API_KEY"):
        create_conversation(named).ask("Hi")
