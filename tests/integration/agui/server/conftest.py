import contextlib

import pytest

from atlas_widgets import Agent
from atlas_widgets.agui import serve
from atlas_widgets.testing import ScriptedModel


@pytest.fixture
def serve_script():
    """A factory that starts a server with a `ScriptedModel`, exposed as `server.model`."""
    with contextlib.ExitStack() as servers:

        def start_server(*script, tools=(), agent=None, delay=0, **options):
            model = ScriptedModel(script, delay=delay)
            server = servers.enter_context(
                serve(agent or Agent("helper", tools=tools), model=model, **options)
            )
            server.model = model
            return server

        yield start_server
