"""A minimal AG-UI client with client-side history, for testing the server over HTTP."""

import contextlib
import json
import uuid

import httpx2

from .agents import TIMEOUT_SECONDS

_http = httpx2.Client(
    timeout=TIMEOUT_SECONDS, trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0)
)
request = _http.request


class Run(list):
    """The events of one run."""

    def filter_events(self, kind):
        return [event for event in self if event["type"] == kind]

    @property
    def text(self):
        return "".join(event["delta"] for event in self.filter_events("TEXT_MESSAGE_CONTENT"))

    @property
    def results(self):
        return [event["content"] for event in self.filter_events("TOOL_CALL_RESULT")]

    @property
    def outcome(self):
        return self[-1]["outcome"]["type"] if "outcome" in self[-1] else "error"

    @property
    def interrupts(self):
        return self[-1]["outcome"]["interrupts"]


class FrontEnd:
    def __init__(self, server, thread="thread", **default_fields):
        self.server, self.thread, self.default_fields = server, thread, default_fields
        self.messages, self.events = [], []

    def add_message(self, role, content, **fields):
        self.messages.append({"id": uuid.uuid4().hex, "role": role, "content": content, **fields})

    def build_body(self, prompt=None, **fields):
        if prompt is not None:
            self.add_message("user", prompt)
        ids = {"threadId": self.thread, "runId": uuid.uuid4().hex}
        return {**ids, "messages": self.messages, **self.default_fields, **fields}

    def post(self, prompt=None, *, headers=(), **fields):
        request_headers = self.server.headers | dict(headers)
        return request(
            "POST", self.server.url, json=self.build_body(prompt, **fields), headers=request_headers
        )

    def run(self, prompt=None, **fields):
        with self.stream_run(prompt, **fields) as events:
            return self.record_run(events)

    def resume(self, interrupts, payload, prompt=None, **fields):
        return self.run(
            prompt, resume=[create_resume_entry(interrupt, payload) for interrupt in interrupts], **fields
        )

    @contextlib.contextmanager
    def stream_run(self, prompt=None, **fields):
        body = self.build_body(prompt, **fields)
        with _http.stream("POST", self.server.url, json=body, headers=self.server.headers) as response:
            assert response.status_code == 200, response.read()
            assert response.headers["content-type"].startswith("text/event-stream")
            yield (json.loads(line[6:]) for line in response.iter_lines() if line.startswith("data: "))

    def record_run(self, events):
        self.events += (run := Run(events))
        if run.text or run.filter_events("TOOL_CALL_START"):
            self.add_message("assistant", run.text)
        return run


def create_resume_entry(interrupt, payload):
    """Return a resume entry for `interrupt`; a `payload` of None cancels it."""
    status = {"status": "cancelled"} if payload is None else {"status": "resolved", "payload": payload}
    return {"interruptId": interrupt["id"], **status}


def read_until(events, kind):
    received_events = []
    while not received_events or received_events[-1]["type"] != kind:
        received_events.append(next(events))
    return received_events
