"""Runs the app on a background thread, so that it does not block a cell or a script."""

import ipaddress
import os
import socket
import threading
from pathlib import Path
from typing import Any, Self

import uvicorn

from ...errors import AtlasError, ValidationError
from ...runtime.agent import Agent
from ...runtime.config import validate_agent
from .app import AgentApp, create_app
from .thread_cache import get_server_directory

_SHUTDOWN_TIMEOUT_SECONDS = 2

_servers_by_directory: dict[Path, Server] = {}
"""This process's open servers, keyed by their storage directory."""


def serve(agent: Agent, *, host: str = "127.0.0.1", port: int | None = None, **options: Any) -> Server:
    """Serve the agent to AG-UI clients, and return at once. `options` are those of `create_app`.

    It replaces a server of the same `name` in this process, and by default reuses its port and token, so
    re-running a cell serves the edited agent to the same clients. Otherwise `port` defaults to a free port.
    """
    if port is not None and not (isinstance(port, int) and 0 <= port <= 65535):
        raise ValidationError(f"port must be a whole number from 0 to 65535; got {port!r:.60}.")
    if not _is_loopback(host) and options.get("token") is False:
        raise ValidationError(f"Other machines can reach {host!r}, so the server needs a token there.")
    if previous_server := _servers_by_directory.get(
        get_server_directory(str(options.get("name") or validate_agent(agent).name))
    ):
        port = previous_server.port if port is None else port
        if options.get("token") is None:
            options["token"] = previous_server.token
    hosts = options.get("allowed_hosts", ())
    if not isinstance(hosts, str):  # `create_app` rejects a str
        options["allowed_hosts"] = [*hosts, host]
    app = create_app(agent, **options)
    if previous_server and previous_server.port == port:
        previous_server.close()
    listener = _create_listener(host, port or 0)
    if previous_server:
        previous_server.close()
    server = _servers_by_directory[app.folder] = Server(app, host, listener)
    return server


class Server:
    """A running server. `RemoteAgent(server.url, headers=server.headers)` connects to it."""

    def __init__(self, app: AgentApp, host: str, listener: socket.socket) -> None:
        self.port: int = listener.getsockname()[1]
        url_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        if ":" in url_host:
            url_host = f"[{url_host}]"
        self.url = f"http://{url_host}:{self.port}/"
        self.token, self.headers, self.folder = app.token, app.headers, app.folder
        self._app = app
        config = uvicorn.Config(
            app,
            log_config=None,  # do not change the process's logging configuration
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
        )
        config.load()
        self._uvicorn = uvicorn.Server(config)
        # The socket is already listening, so connections made before uvicorn starts are queued.
        self._worker = threading.Thread(
            target=self._uvicorn.run, args=([listener],), name="atlas-server", daemon=True
        )
        self._worker.start()

    @property
    def is_running(self) -> bool:
        return self._worker.is_alive()

    def close(self) -> None:
        """Cancel the active runs and free the port. Open interrupts can be resumed on the next server."""
        if _servers_by_directory.get(self.folder) is self:
            del _servers_by_directory[self.folder]
        self._app.close()
        while self.is_running and not self._uvicorn.started:  # an exit during startup leaks the socket
            self._worker.join(0.01)
        self._uvicorn.should_exit = True
        self._worker.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<AG-UI server at {self.url}{'' if self.is_running else ', closed'}>"


def _create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "the name is not known"
        raise AtlasError(
            f"Cannot listen on {host}, port {port}: {cause}. "
            "Close what is using it, or choose another host or port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on its sockets
    return listener


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
