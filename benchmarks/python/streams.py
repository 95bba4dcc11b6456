"""The same stream read through Atlas and directly through the underlying client library."""

import asyncio
import contextlib
import functools
import subprocess
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from pathlib import Path

from atlas_widgets import Agent, Conversation
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.models import GeminiModel, OpenAIModel

from .inputs import create_connected_chat, create_rng, generate_prose, generate_tokens
from .measuring import (
    Rows,
    format_kilobytes,
    format_milliseconds,
    measure_at_sizes,
    measure_median_time,
    measure_retained_bytes,
    measure_time,
)

StreamReader = Callable[[], Awaitable[str]]
_KEY = "not-a-real-key"
_RUN_COUNT = 2
_TITLES = {"gemini": "Gemini", "openai": "OpenAI", "agui": "an AG-UI server"}


@contextlib.contextmanager
def _run_server() -> Iterator[str]:
    command = [sys.executable, "-m", f"{__package__}.stream_server"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.terminate()


def _create_gemini_reader(url: str) -> StreamReader:
    import httpx2
    from google import genai

    options = genai.types.HttpOptions(base_url=url, httpx_async_client=httpx2.AsyncClient())
    client = genai.Client(vertexai=False, api_key=_KEY, http_options=options)

    async def read_stream() -> str:
        stream = await client.aio.models.generate_content_stream(model="bench", contents="Go")
        return "".join([response.text or "" async for response in stream])

    return read_stream


def _create_openai_reader(url: str) -> StreamReader:
    import openai

    client = openai.AsyncOpenAI(api_key=_KEY, base_url=url)

    async def read_stream() -> str:
        stream = await client.chat.completions.create(
            model="bench", messages=[{"role": "user", "content": "Go"}], stream=True
        )
        return "".join([chunk.choices[0].delta.content or "" async for chunk in stream if chunk.choices])

    return read_stream


def _create_agui_reader(url: str) -> StreamReader:
    import httpx2
    from ag_ui.core import Event, TextMessageContentEvent
    from pydantic import TypeAdapter

    client, parse = httpx2.AsyncClient(), TypeAdapter(Event).validate_json

    async def read_stream() -> str:
        async with client.stream("POST", url, json={"threadId": "t1", "runId": "r1"}) as response:
            events = [parse(message.data) async for message in httpx2.EventSource(response)]
        return "".join(event.delta for event in events if isinstance(event, TextMessageContentEvent))

    return read_stream


def _compare_clients(
    name: str,
    create_reader: Callable[[str], StreamReader],
    create_chat_options: Callable[[str], dict[str, object]],
) -> Rows:
    def measure(count: int) -> dict[str, str]:
        url, expected = f"{server}/{name}/{count}", generate_prose(create_rng(), count)
        read_stream, options = create_reader(url), create_chat_options(url)

        def run_client() -> None:
            assert runner.run(read_stream()) == expected

        def time_atlas() -> float:
            with contextlib.closing(create_connected_chat(**options)) as chat:
                seconds = measure_time(lambda: chat.ask("Go"))
                assert chat.turns[0].text == expected
                return seconds

        # Interleave the runs, so that system load affects both equally. The first pair includes imports.
        pairs = [(measure_time(run_client), time_atlas()) for _ in range(1 + _RUN_COUNT)]
        client_seconds, atlas_seconds = map(min, zip(*pairs, strict=True))
        return {
            f"{{}} tokens from {_TITLES[name]}, against the bare client": (
                f"{format_milliseconds(atlas_seconds)} against "
                f"{format_milliseconds(client_seconds)}: {atlas_seconds / client_seconds:.2f}x"
            )
        }

    with _run_server() as server, asyncio.Runner() as runner:
        yield from measure_at_sizes(measure, 1_000, ["at most 1.5x"])


def measure_gemini_stream() -> Rows:
    return _compare_clients(
        "gemini",
        _create_gemini_reader,
        lambda url: {"agent": Agent("bench"), "model": GeminiModel("bench", api_key=_KEY, base_url=url)},
    )


def measure_openai_stream() -> Rows:
    return _compare_clients(
        "openai",
        _create_openai_reader,
        lambda url: {"agent": Agent("bench"), "model": OpenAIModel("bench", api_key=_KEY, base_url=url)},
    )


def measure_remote_stream() -> Rows:
    return _compare_clients("agui", _create_agui_reader, lambda url: {"agent": RemoteAgent(url)})


def _create_streaming_conversation(chunks: list[str]) -> Conversation:
    async def reply(_: object) -> AsyncGenerator[str]:
        for chunk in chunks:
            yield chunk

    return Conversation(Agent("bench"), model=reply)


def measure_function_stream() -> Rows:
    def measure(count: int) -> dict[str, str]:
        ask = functools.partial(
            _create_streaming_conversation(generate_tokens(create_rng(), count)).ask, "Go"
        )
        return {
            "{} tokens from a function, into the log": format_milliseconds(
                measure_median_time(ask, _RUN_COUNT)
            )
        }

    return measure_at_sizes(measure, 10_000)


def measure_stream_memory() -> Rows:
    def measure(count: int) -> dict[str, str]:
        text = generate_prose(create_rng(), 20_000)[:100_000]
        step = len(text) // count
        chat = _create_streaming_conversation(
            [text[start : start + step] for start in range(0, len(text), step)]
        )
        chat.ask("Go")
        return {
            "Memory kept for 100,000 characters in {} tokens": format_kilobytes(
                measure_retained_bytes(lambda: chat.ask("Go"))
            )
        }

    return measure_at_sizes(measure, 5_000, ["the same"])


WORKLOADS = [
    measure_gemini_stream,
    measure_openai_stream,
    measure_remote_stream,
    measure_function_stream,
    measure_stream_memory,
]
