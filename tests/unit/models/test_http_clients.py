"""Providers, MCP and AG-UI reach loopback directly, and honour proxies and private CAs."""

import contextlib
import json
import socket
import ssl
import threading

import psutil
import pytest
import trustme
from support.http import QuietHandler, run_server

from atlas_widgets import Agent, AtlasError, Conversation, mcp_tools
from atlas_widgets.agui import RemoteAgent
from atlas_widgets.models import GeminiModel, OpenAIModel

CLIENTS = {
    "openai": lambda url: Conversation(Agent("a"), model=OpenAIModel("m", base_url=url), retries=0).ask("Hi"),
    "gemini": lambda url: Conversation(
        Agent("a"), model=GeminiModel("m", base_url=url, api_key="a-key"), retries=0
    ).ask("Hi"),
    "ag-ui": lambda url: Conversation(RemoteAgent(url)).ask("Hi"),
    "mcp": lambda url: mcp_tools(url, start_timeout=10),
}


@pytest.fixture(params=CLIENTS)
def send_request(request, monkeypatch):
    """Return a function that sends one request to `url` and returns the resulting error message."""
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)

    def send_request(url):
        with pytest.raises(AtlasError) as caught:
            CLIENTS[request.param](url)
        return str(caught.value)

    return send_request


@contextlib.contextmanager
def run_rejecting_server(certificate=None):
    """Run a server that responds 400 to each POST or CONNECT and records request lines in `requests`."""

    class Handler(QuietHandler):
        def setup(self):
            if certificate:
                certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
                self.request = context.wrap_socket(self.request, server_side=True)
            super().setup()

        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.requests.append(self.requestline)
            self.send_body(400, b'{"error": {"message": "Refused"}}', "application/json")

        do_CONNECT = do_POST

    with run_server(Handler) as server:
        server.requests, server.handle_error = [], lambda *_: None
        yield server


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize(
    ("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5"), ("all_proxy", "ftp")]
)
def test_loopback_is_direct(send_request, monkeypatch, host, variable, scheme):
    with run_rejecting_server() as proxy, run_rejecting_server() as server:
        monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.server_port}")
        assert "400" in send_request(f"http://{host}:{server.server_port}/v1")
    assert (proxy.requests, bool(server.requests)) == ([], True)


@pytest.mark.parametrize(
    ("scheme", "line"), [("http", "POST http://model.invalid"), ("https", "CONNECT model.invalid")]
)
def test_another_host_goes_through_the_proxy(send_request, monkeypatch, scheme, line):
    with run_rejecting_server() as proxy:
        monkeypatch.setenv(f"{scheme.upper()}_PROXY", proxy.url)
        send_request(f"{scheme}://model.invalid/v1")
    assert proxy.requests[0].startswith(line)


def test_another_host_goes_through_a_socks_proxy(send_request, monkeypatch):
    handshakes = []

    def reject_connections(listener):
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    handshakes.append(connection.recv(16))
                    connection.sendall(b"\x05\xff")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=reject_connections, args=(listener,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5h://127.0.0.1:{listener.getsockname()[1]}")
        send_request("http://model.invalid/v1")
    assert handshakes[0].startswith(b"\x05")


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_it_is_named(send_request, monkeypatch, tmp_path, variable):
    (authority := trustme.CA()).cert_pem.write_to_path(bundle := tmp_path / "ca.pem")
    with run_rejecting_server(authority.issue_cert("127.0.0.1")) as server:
        url = f"https://127.0.0.1:{server.server_port}/v1"
        send_request(url)
        assert server.requests == []
        monkeypatch.setenv(variable, str(bundle))
        assert "400" in send_request(url)


def test_idle_models_hold_no_connection_each():
    class Handler(QuietHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            reply = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}
            self.send_body(200, json.dumps(reply).encode(), "application/json")

    with run_server(Handler) as server:
        chats = [Conversation(Agent("a"), model=OpenAIModel("m", base_url=server.url)) for _ in range(10)]
        assert {chat.ask("Hi").text for chat in chats} == {"Hi"}
        ports = [item.raddr.port for item in psutil.Process().net_connections() if item.raddr]
    assert ports.count(server.server_port) == 1
