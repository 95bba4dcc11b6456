"""A mock AG-UI server on loopback that streams scripted runs, and builders for their events."""

import contextlib
import json
import threading

from .http import QuietHandler, run_server

HANG = object()
"""Run item: block until the client disconnects."""
APPROVAL_SCHEMA = {
    "type": "object",
    "properties": {
        "approved": {"type": "boolean"},
        "editedArgs": {"type": "object"},
        "reason": {"type": "string"},
    },
    "required": ["approved"],
}


def create_event(kind, **fields):
    return {"type": kind, **fields}


def create_text_events(text, message="m", **fields):
    return [
        create_event("TEXT_MESSAGE_START", messageId=message, role="assistant", **fields),
        create_event("TEXT_MESSAGE_CONTENT", messageId=message, delta=text, **fields),
        create_event("TEXT_MESSAGE_END", messageId=message, **fields),
    ]


def create_call_events(name, args=None, call="c", **fields):
    return [
        create_event("TOOL_CALL_START", toolCallId=call, toolCallName=name, **fields),
        create_event("TOOL_CALL_ARGS", toolCallId=call, delta=json.dumps(args or {})),
        create_event("TOOL_CALL_END", toolCallId=call),
    ]


def create_result_event(content, call="c"):
    return create_event("TOOL_CALL_RESULT", toolCallId=call, messageId=f"{call}-result", content=content)


def create_run_started():
    return create_event("RUN_STARTED", threadId="t", runId="r")


def create_run(*events, **finish_fields):
    return [
        create_run_started(),
        *events,
        create_event("RUN_FINISHED", threadId="t", runId="r", **finish_fields),
    ]


def create_interrupt_outcome(*interrupts):
    return {
        "type": "interrupt",
        "interrupts": [{"reason": "tool_call", **interrupt} for interrupt in interrupts],
    }


def create_approval_interrupt(call="c", **fields):
    return {"id": f"ask-{call}", "toolCallId": call, "responseSchema": APPROVAL_SCHEMA, **fields}


class _Handler(QuietHandler):
    def do_POST(self):
        server = self.server
        server.inputs.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        script = server.runs.pop(0)
        if callable(script):
            script(self)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for item in script:
            if item is HANG:
                self.rfile.read(1)
                server.client_disconnected.set()
            elif isinstance(item, threading.Event):
                item.wait(20)
            else:
                self.wfile.write(f"data: {item if isinstance(item, str) else json.dumps(item)}\n\n".encode())


@contextlib.contextmanager
def run_remote_server(*runs):
    """Each item of `runs` is a list of events, or a function that takes the request handler."""
    with run_server(_Handler) as server:
        server.runs, server.inputs, server.headers = list(runs), [], []
        server.client_disconnected = threading.Event()
        yield server
