"""An official-SDK MCP server. Uses stdio, or with the argument `http`, serves HTTP and prints its port."""

import os
import socket
import sys
from pathlib import Path

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.responses import Response

TOKEN = "shop-token-0123456789"
shop = MCPServer("shop", log_level="ERROR")


@shop.tool(annotations=ToolAnnotations(read_only_hint=True, destructive_hint=False))
def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@shop.tool()
def stock() -> list[dict[str, int]]:
    return [{"kettles": 2}, {"kettles": 3}]


@shop.tool()
def refuse() -> str:
    raise ToolError(f"The till is shut to {TOKEN}.")


@shop.tool()
def pid() -> int:
    return os.getpid()


@shop.tool()
def variables() -> list[str]:
    return list(os.environ)


@shop.tool()
async def linger(note: str, ctx: Context) -> str:
    await ctx.report_progress(1, 4, "Boiling")
    Path(note).write_text("started")
    try:
        await anyio.sleep_forever()
    finally:
        Path(note).write_text("cancelled")


@shop.tool()
def die() -> str:
    print("Out of kettles", file=sys.stderr, flush=True)
    os._exit(3)


def serve_http():
    app = shop.streamable_http_app()

    async def authenticate_request(scope, receive, send):
        is_authorized = (
            scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        )
        await (app if is_authorized else Response(status_code=401))(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(authenticate_request, log_level="error")).run([listener])


if __name__ == "__main__":
    serve_http() if sys.argv[1:] == ["http"] else shop.run()
