"""Serves an Atlas agent to AG-UI front ends. Starlette and uvicorn are optional dependencies."""

import importlib.util

from ...errors import AtlasError

if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
    raise AtlasError("Serving an agent needs two more packages: python -m pip install starlette uvicorn")

from .app import AgentApp, create_app
from .hosting import Server, serve

__all__ = ["AgentApp", "Server", "create_app", "serve"]
