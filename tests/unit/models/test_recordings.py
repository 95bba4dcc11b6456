import json

import pytest
from support.paths import SHARED_DATA, needs_shared_data
from support.provider_rounds import run_round

from atlas_widgets.errors import ProviderError

pytestmark = needs_shared_data

STREAMS = SHARED_DATA / "streams"
STREAMS_WITH_REASONING = {"gemini-thinking", "deepseek-thinking", "openrouter-reasoning", "groq-call"}


def read_recording(name, chunk_size=1 << 20):
    data = (STREAMS / f"{name}.sse").read_bytes()
    return [data[start : start + chunk_size] for start in range(0, len(data), chunk_size)]


@pytest.mark.parametrize("chunk_size", [37, 1 << 20])
@pytest.mark.parametrize("name", sorted(path.stem for path in STREAMS.glob("*.sse")))
def test_a_recorded_stream_reads_as_expected(name, chunk_size, request):
    expected = json.loads((STREAMS / "expected.json").read_text())[name]
    server = request.getfixturevalue("gemini" if name.startswith("gemini") else "openai")
    server.queue_responses(read_recording(name, chunk_size))
    if expected["error"]:
        with pytest.raises(ProviderError, match="Tool call validation failed"):
            run_round(server.create_model())
        return
    result = run_round(server.create_model())
    assert result.text.strip() == expected["text"]
    assert result.calls == [(call["name"], call["args"]) for call in expected["calls"]]
    assert [result.usage.input_tokens, result.usage.output_tokens] == expected["input_and_output_tokens"]
    assert bool(result.thoughts) == (name in STREAMS_WITH_REASONING)
    assert result.finish == "STOP"


def test_a_recorded_signature_is_sent_back_unchanged(gemini, create_conversation):
    def get_country() -> str:
        return "Mexico"

    [signed_call] = read_recording("gemini-signed-call")
    gemini.record_sent_event(json.loads(signed_call.splitlines()[0].removeprefix(b"data: ")))
    gemini.queue_responses([signed_call], read_recording("gemini-after-signed-call"))
    turn = create_conversation(gemini.create_model(), get_country).ask("Which capital?")
    assert turn.text == "The capital of Mexico is Mexico City."
