"""The HR server over streamable HTTP. Nothing reaches it without a valid token."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from plugins.base.errors import Forbidden
from plugins.mcp.identity import Signer

PATH = "/mcp"
MAX_BODY_BYTES = 256 * 1024


@dataclass(frozen=True)
class Verified:
    app: ASGIApp
    signer: Signer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        try:
            caller = self.signer.verify(token if scheme.lower() == "bearer" else "")
        except Forbidden as error:
            body = {"error": {"code": error.code, "message": str(error)}}
            await JSONResponse(body, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        else:
            await self.app({**scope, "caller": caller}, receive, send)


def build_app(server: Server[Any, Any], signer: Signer) -> Starlette:
    sessions = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with sessions.run():
            yield

    routes = [
        Route(PATH, Verified(sessions.handle_request, signer), methods=["POST"]),
        Route("/healthz", lambda _: JSONResponse({"status": "ok"})),
    ]
    return Starlette(routes=routes, lifespan=lifespan)
