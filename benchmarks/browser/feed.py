"""Imported by the code under test: reads trial input and writes timestamps in the working directory."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from pathlib import Path

SENTINEL = "ZZENDZZ"
JOB_FILE_NAME = "job.json"


def write_mark(name: str) -> None:
    Path(name).write_text(repr(time.time()))


async def stream_tokens() -> AsyncIterator[str]:
    job = json.loads(Path(JOB_FILE_NAME).read_bytes())
    chunks, rate, start = job["tokens"], job["rate"], time.time()
    write_mark("first")
    for count, chunk in enumerate(chunks, 1):
        if count == len(chunks):
            write_mark("last")
        yield chunk
        await asyncio.sleep(max(0, start + count / rate - time.time()) if rate else 0)


def load_history() -> list[dict[str, str]]:
    messages: list[dict[str, str]] = json.loads(Path(JOB_FILE_NAME).read_bytes())["history"]
    write_mark("first")
    return messages
