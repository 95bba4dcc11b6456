"""A mock model server on loopback that validates each request and sends the next scripted response."""

import base64
import contextlib
import json
import threading
from collections import deque
from dataclasses import dataclass, field

import filetype

from .http import QuietHandler, run_server

KEY = "sk-loopback-0123456789abcdef"
HANG = object()
"""Stream item: stop sending and wait for the client to disconnect."""
DROP = object()
"""Stream item: close the connection."""


@dataclass
class HttpResponse:
    """A response that is not a stream."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


class RequestRejectedError(Exception):
    def __init__(self, message, status=400):
        self.response = HttpResponse(status, {"error": {"code": status, "message": message}})


def require(condition, message, status=400):
    if not condition:
        raise RequestRejectedError(message, status)


def require_image(mime_type, data):
    require(filetype.guess_mime(base64.b64decode(data, validate=True)) == mime_type, "Invalid image data.")


@dataclass
class ReceivedRequest:
    path: str
    headers: dict
    body: dict
    client_port: int


class ProviderServer:
    """Each scripted response is an `HttpResponse` or a list of JSON events, bytes, `HANG` and `DROP`."""

    def __init__(self):
        self.url = ""
        self.requests = []
        self.rejection_messages = []
        self.extra_validator = lambda body: None
        self.is_stalled = threading.Event()
        self.client_disconnected = threading.Event()
        self._script = deque()

    def queue_responses(self, *responses):
        self._script.extend(responses)

    def validate_request(self, request):
        """Raise `RequestRejectedError` if the real service would reject `request`."""

    def record_sent_event(self, event):
        """Record the values in `event` that later requests must include."""

    def get_response(self, request):
        self.requests.append(request)
        try:
            self.validate_request(request)
            self.extra_validator(request.body)
            require(self._script, "The test scripted no answer for this request", 418)
        except RequestRejectedError as error:
            self.rejection_messages.append(error.response.body["error"]["message"])
            return error.response
        return self._script.popleft()

    @contextlib.contextmanager
    def run_server(self):
        with run_server(_Handler) as server:
            server.provider, self.url = self, server.url
            yield self


class _Handler(QuietHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.provider.get_response(
            ReceivedRequest(self.path, headers, body, self.client_address[1])
        )
        if isinstance(response, HttpResponse):
            self.send_json(response)
        else:
            self.send_stream(response)

    def send_json(self, response):
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.start_response(response.status, {"Content-Type": "application/json", **response.headers})
        if body:
            self.send_chunk(body)
        self.send_chunk(b"")

    def send_stream(self, events):
        self.start_response(200, {"Content-Type": "text/event-stream"})
        for event in events:
            if event is HANG:
                self.wait_for_disconnect()
            if event is HANG or event is DROP:
                self.close_connection = True
                return
            if isinstance(event, dict):
                self.server.provider.record_sent_event(event)
                event = f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
            self.send_chunk(event)
        self.send_chunk(b"")

    def wait_for_disconnect(self):
        self.server.provider.is_stalled.set()
        with contextlib.suppress(ConnectionError):
            self.connection.recv(1)
        self.server.provider.client_disconnected.set()

    def start_response(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
