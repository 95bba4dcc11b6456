import socket
import threading
import types

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from support.agui_front_end import FrontEnd, read_until, request

from atlas_widgets import Agent, AtlasError
from atlas_widgets.agui import create_app, serve
from atlas_widgets.testing import ScriptedModel

ORIGIN = "http://localhost:3000"


@pytest.mark.parametrize(
    ("headers", "status", "expected_error"),
    [
        ({"Authorization": ""}, 401, "Bearer"),
        ({"Authorization": "Bearer wrong"}, 401, "Bearer"),
        ({"Authorization": "Bearer é".encode()}, 401, "Bearer"),
        ({"Host": "rebound.example"}, 400, "allowed_hosts"),
        ({"Origin": "http://localhost:3001"}, 403, "allowed_origins"),
        ({"Origin": "null"}, 403, "allowed_origins"),
        ({"Content-Type": "text/plain"}, 415, "application/json"),
    ],
)
def test_unauthorized_requests_are_rejected(serve_script, headers, status, expected_error):
    server = serve_script("Hi.", allowed_origins=[ORIGIN])
    response = FrontEnd(server).post("Hi", headers=headers)
    assert (response.status_code, expected_error in response.text, server.model.requests) == (
        status,
        True,
        [],
    )


def test_allowed_origins_and_hosts_are_accepted(serve_script):
    server = serve_script("Hi.", allowed_origins=[f"{ORIGIN}/"], allowed_hosts=["agent.example"])
    preflight_headers = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert request("OPTIONS", server.url, headers=preflight_headers | {"Origin": ORIGIN}).status_code == 200
    assert (
        request("OPTIONS", server.url, headers=preflight_headers | {"Origin": "http://x.example"}).status_code
        == 400
    )
    response = FrontEnd(server).post("Hi", headers={"Origin": ORIGIN, "Host": "agent.example:8000"})
    assert (response.headers["access-control-allow-origin"], "Hi." in response.text) == (ORIGIN, True)


def test_the_health_check_needs_no_token(serve_script):
    server = serve_script()
    assert server.url.startswith("http://127.0.0.1:")
    assert request("GET", f"{server.url}health").json() == {"status": "ok"}
    assert len(server.token) > 40 and server.token not in repr(server)


@pytest.mark.parametrize(
    ("body", "status", "expected_error"),
    [
        (b"{", 400, "not JSON"),
        (b'{"state": NaN}', 400, "NaN"),
        (b"[]", 422, "RunAgentInput"),
        (b'{"threadId": "t", "messages": []}', 422, "runId"),
        (b" " * 101, 413, "100 bytes"),
        (iter([b" " * 60] * 2), 413, "100 bytes"),
    ],
)
def test_a_bad_body_is_refused(serve_script, body, status, expected_error):
    server = serve_script(max_body_bytes=100)
    response = request(
        "POST", server.url, content=body, headers=server.headers | {"Content-Type": "application/json"}
    )
    assert (response.status_code, expected_error in response.text) == (status, True)


def test_runs_are_limited_for_a_thread_and_for_the_server(serve_script):
    server = serve_script("word " * 5_000, "Hi.", delay=0.01, max_runs=1)
    with FrontEnd(server).stream_run("Go") as events:
        read_until(events, "TEXT_MESSAGE_CONTENT")
        assert FrontEnd(server).post("Me too").status_code == 409
        busy_response = FrontEnd(server, "other").post("Me too")
        assert (busy_response.status_code, busy_response.headers["retry-after"]) == (429, "1")
    assert FrontEnd(server).run("Now?").text == "Hi."


def test_a_thread_id_is_not_a_path(serve_script):
    server = serve_script("Hi.")
    assert FrontEnd(server, "../a b/é" * 100).run("Hi").text == "Hi."
    assert len(list(server.folder.iterdir())) == 1


def test_serving_again_replaces_the_server_for_the_same_clients(serve_script):
    client = FrontEnd(old := serve_script("Old."))
    client.run("Hi")
    with pytest.raises(AtlasError):
        serve_script(max_runs=0)
    assert old.is_running
    new = serve_script("New.")
    assert (client.run("Again").text, old.is_running, new.url) == ("New.", False, old.url)
    assert [message.text for message in new.model.requests[0].messages] == ["Hi", "Old.", "Again"]


def test_a_busy_port_is_named_and_closing_frees_it(serve_script):
    first = serve_script()
    with pytest.raises(AtlasError, match=f"port {first.port}: Address already in use"):
        serve_script(name="another", port=first.port)
    first.close()
    assert FrontEnd(serve_script("Hi.", name="another", port=first.port)).run("Hi").text == "Hi."


@pytest.mark.parametrize(
    ("options", "expected_error"),
    [
        ({"model": None}, "no model"),
        ({"token": ""}, "printable ASCII"),
        ({"token": False, "host": "0.0.0.0"}, "needs a token"),
        ({"allowed_origins": ORIGIN}, "takes a list"),
        ({"allowed_origins": ["localhost:3000"]}, "Write it like"),
        ({"allowed_hosts": ["agent.example:80"]}, "Write it like"),
        ({"port": 70_000}, "port must be"),
    ],
)
def test_bad_options_are_refused(options, expected_error):
    with pytest.raises(AtlasError, match=expected_error):
        serve(Agent("helper"), **{"model": ScriptedModel([])} | options)


def test_the_app_can_be_mounted_under_a_prefix():
    app = create_app(Agent("helper"), model=ScriptedModel(["Hi."]))
    second_app = create_app(Agent("helper"), model=ScriptedModel([]), token=False)
    site = Starlette(routes=[Mount("/api/agent", app), Mount("/twin", second_app)])
    host = uvicorn.Server(uvicorn.Config(site, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (worker := threading.Thread(target=host.run, args=([listener],))).start()
        try:
            client = FrontEnd(types.SimpleNamespace(url=f"{root}/api/agent/", headers=app.headers))
            assert client.run("Hi").text == "Hi."
            assert client.post(headers={"Authorization": ""}).status_code == 401
            assert request("GET", f"{root}/api/agent/health").status_code == 200
            conflict_response = FrontEnd(
                types.SimpleNamespace(url=f"{root}/twin/", headers=second_app.headers)
            ).post("Hi")
            assert (conflict_response.status_code, "another server" in conflict_response.text) == (409, True)
        finally:
            host.should_exit = True
            worker.join()
            app.close()
