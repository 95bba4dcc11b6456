"""A real Pydantic AI agent, on its offline test model, behind its own AG-UI adapter."""

import contextlib
import socket
import threading

import uvicorn
from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.models.test import TestModel
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.routing import Route

from .agents import wait_until


@contextlib.contextmanager
def run_pydantic_server():
    """Yield the server URL and the list of executed refunds."""
    agent, refunds = Agent(TestModel(), output_type=[str, DeferredToolRequests]), []

    @agent.tool_plain(requires_approval=True)
    def refund(number: int, amount: float) -> str:
        refunds.append((number, amount))
        return f"Refunded {amount:g}"

    async def handle_request(request):
        return await AGUIAdapter.dispatch_request(request, agent=agent, include_usage=True)

    server = uvicorn.Server(
        uvicorn.Config(Starlette(routes=[Route("/", handle_request, methods=["POST"])]), log_level="error")
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/", refunds
        finally:
            server.should_exit = True
            thread.join()
