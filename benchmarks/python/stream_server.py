"""A loopback server for `POST /PROTOCOL/TOKENS/...`, run as a process of its own. It prints its port."""

import functools
import json
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .inputs import create_rng, generate_tokens


def _generate_openai_events(chunks: list[str]) -> Iterator[Any]:
    common_fields = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "bench"}
    for chunk in chunks:
        yield common_fields | {"choices": [{"index": 0, "delta": {"content": chunk}, "finish_reason": None}]}
    yield common_fields | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
    usage = {"prompt_tokens": 5, "completion_tokens": len(chunks), "total_tokens": 5 + len(chunks)}
    yield common_fields | {"choices": [], "usage": usage}


def _generate_gemini_events(chunks: list[str]) -> Iterator[Any]:
    for count, chunk in enumerate(chunks, 1):
        finish_fields = {"finishReason": "STOP"} if count == len(chunks) else {}
        yield {
            "candidates": [{"content": {"role": "model", "parts": [{"text": chunk}]}, **finish_fields}],
            "usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": count},
        }


def _generate_agui_events(chunks: list[str]) -> Iterator[Any]:
    run = {"threadId": "t1", "runId": "r1"}
    yield {"type": "RUN_STARTED", **run}
    yield {"type": "TEXT_MESSAGE_START", "messageId": "m1", "role": "assistant"}
    for chunk in chunks:
        yield {"type": "TEXT_MESSAGE_CONTENT", "messageId": "m1", "delta": chunk}
    yield {"type": "TEXT_MESSAGE_END", "messageId": "m1"}
    yield {"type": "RUN_FINISHED", **run}


@functools.cache
def _build_chunked_body(protocol: str, count: int) -> bytes:
    events = {
        "openai": _generate_openai_events,
        "gemini": _generate_gemini_events,
        "agui": _generate_agui_events,
    }[protocol](generate_tokens(create_rng(), count))
    lines = [*map(json.dumps, events), *(["[DONE]"] if protocol == "openai" else [])]
    frames = [f"data: {line}\n\n".encode() for line in lines]
    return b"".join(b"%x\r\n%s\r\n" % (len(frame), frame) for frame in [*frames, b""])


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        protocol, count = self.path.split("/")[1:3]
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(_build_chunked_body(protocol, int(count)))

    def log_message(self, *_: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
