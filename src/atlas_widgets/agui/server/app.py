"""The ASGI app: a run endpoint at its root, and a health check."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import pydantic
from ag_ui.core import RunAgentInput
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ...concurrency.main_thread import main_thread
from ...errors import AuthError, ValidationError
from ...models.base import Thinking
from ...runtime.agent import Agent
from ...runtime.budget import Budget
from ...runtime.config import ModelSpec
from ...runtime.conversation import Conversation
from ...utils.json_codec import parse_json
from .guard import RequestGuard
from .run import Run
from .thread_cache import ThreadCache, get_server_directory

_STREAM_HEADERS = frozendict({"Cache-Control": "no-store", "X-Accel-Buffering": "no"})
_NO_MODEL_MESSAGE = (
    'There is no model to serve. Name one, as in model="gemini" (--model), or set ATLAS_MODEL.'
)


def create_app(
    agent: Agent,
    *,
    model: ModelSpec = None,
    budget: Budget | str | None = None,
    thinking: Thinking | None = None,
    name: str | None = None,
    token: str | Literal[False] | None = None,
    allowed_hosts: Collection[str] = (),
    allowed_origins: Collection[str] = (),
    max_body_bytes: int = 20_000_000,
    max_runs: int = 64,
    max_threads: int = 1_000,
    reveal_errors: bool = False,
) -> AgentApp:
    """An ASGI app that runs the agent for AG-UI clients. It can be mounted under any path.

    Args:
        name: The storage name for its threads; by default the agent's name.
        token: The bearer token that clients must send. `None` generates one; `False` disables the check.
        allowed_hosts: Accepted Host header names, in addition to the loopback names.
        allowed_origins: Origins that may call it, such as "http://localhost:3000".
        max_body_bytes: The maximum size of a request body.
        max_runs: The maximum number of concurrent runs.
        max_threads: The maximum number of stored threads. The oldest with no open interrupt is evicted.
        reveal_errors: Send exception messages to clients; otherwise they go only to `logging`.
    """
    limits = {"max_body_bytes": max_body_bytes, "max_runs": max_runs, "max_threads": max_threads}
    for option, limit in limits.items():
        if not isinstance(limit, int) or limit < 1:
            raise ValidationError(f"{option} must be a whole number of at least 1; got {limit!r:.60}.")
    if name is not None and not (isinstance(name, str) and name.strip()):
        raise ValidationError(f"name must be text that is not empty; got {name!r:.60}.")
    with Conversation(agent, model=model, budget=budget, thinking=thinking) as prototype:
        if prototype.model is None:
            raise AuthError(_NO_MODEL_MESSAGE)
        settings = prototype.settings()
    guard = RequestGuard(token, allowed_hosts, allowed_origins)
    thread_cache = ThreadCache(
        get_server_directory(name or agent.name),
        lambda: Conversation(agent, **settings),
        max_runs,
        max_threads,
    )
    return AgentApp(_RunEndpoint(guard, thread_cache, max_body_bytes, reveal_errors))


class AgentApp(Starlette):
    """`folder` is the directory of its threads, and `headers` are the headers that a client must send."""

    def __init__(self, endpoint: _RunEndpoint) -> None:
        async def handle_health_check(request: Request) -> Response:
            endpoint.guard.check_source(request)
            return JSONResponse({"status": "ok"})

        cors = Middleware(
            CORSMiddleware, allow_origins=endpoint.guard.origins, allow_methods=["POST"], allow_headers=["*"]
        )
        routes = [Route("/", endpoint, methods=["POST"]), Route("/health", handle_health_check)]
        super().__init__(routes=routes, middleware=[cors])
        self.token = endpoint.guard.token
        self.folder = endpoint.thread_cache.directory
        self._thread_cache = endpoint.thread_cache

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def close(self) -> None:
        """Cancel the active runs and unload the threads. Open interrupts remain open on disk."""
        self._thread_cache.close()


@dataclass(eq=False)
class _RunEndpoint:
    """A plain ASGI endpoint, since the thread must stay acquired until the response ends."""

    guard: RequestGuard
    thread_cache: ThreadCache
    max_body_bytes: int
    reveal_errors: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        self.guard.check_source(request)
        self.guard.check_token(request)
        main_thread.detect_host_loop()
        with contextlib.suppress(ClientDisconnect):
            run = Run(
                self.thread_cache,
                _parse_run_input(await self._read_body(request)),
                reveal_errors=self.reveal_errors,
            )
            try:
                await run.start()
                async with contextlib.aclosing(run.stream()) as frames:
                    response = StreamingResponse(frames, 200, _STREAM_HEADERS, "text/event-stream")
                    await response(scope, receive, send)
            finally:
                await run.close()

    async def _read_body(self, request: Request) -> bytearray:
        size_error = HTTPException(413, f"A request may have {self.max_body_bytes:,} bytes (max_body_bytes).")
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send a RunAgentInput with the header `Content-Type: application/json`.")
        if int(request.headers.get("content-length", 0)) > self.max_body_bytes:
            raise size_error
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self.max_body_bytes:
                raise size_error
        return body


def _parse_run_input(body: bytearray) -> RunAgentInput:
    try:
        return RunAgentInput.model_validate(parse_json(body, parse_constant=_reject_constant))
    except pydantic.ValidationError as error:
        error_messages = [
            f"{'.'.join(map(str, e['loc'])) or 'the body'}: {e['msg']:.200}" for e in error.errors()[:5]
        ]
        raise HTTPException(422, f"This is not a RunAgentInput. {'; '.join(error_messages)}.") from None
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not JSON: {error}.") from None


def _reject_constant(constant: Any) -> NoReturn:
    raise ValueError(f"it holds {constant}")
