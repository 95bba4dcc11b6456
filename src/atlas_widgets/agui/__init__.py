"""An AG-UI client, for any agent in an Atlas chat, and a server, for an Atlas agent in any front end."""

from .client.agent import RemoteAgent
lazy from .server import create_app, serve  # the server is an extra

__all__ = ["RemoteAgent", "create_app", "serve"]
