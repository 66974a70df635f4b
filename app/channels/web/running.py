"""The server's life: listening, warming up, and draining."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from app.channels.web import application
from app.channels.web.guard import is_loopback
from app.settings import Settings
from app.wiring.server import Server
from plugins.base.errors import Misconfigured, Unavailable

BACKLOG = 2048
IDLE_SECONDS = 75
"""Longer than a load balancer's own, so that it is never the one to find a connection closed."""
HEAD_BYTES = 128 * 1024
SPARE_SECONDS = 5


class _Http(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the command's business."""
        yield


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    if not settings.entra and not is_loopback(host):
        raise Misconfigured(
            f"Without sign-in, anyone who reaches {host!r} could be any employee. "
            "Listen on 127.0.0.1, or set CONSERJE_TENANT_ID and CONSERJE_CLIENT_ID."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, ValueError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise Unavailable(f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host.") from error
    # Connections inherit it. asyncio sets it only on sockets of its own making, and without it a reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def running(server: Server, listener: socket.socket) -> AsyncIterator[None]:
    """Serve and work until the block ends. Then finish what is under way, and leave the rest on the queue."""
    config = uvicorn.Config(
        await application.build(server),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # addresses hold searches
        server_header=False,
        proxy_headers=False,
        backlog=BACKLOG,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=int(server.settings.drain_seconds) + SPARE_SECONDS,
        h11_max_incomplete_event_size=HEAD_BYTES,
    )
    http = _Http(config)
    serving = asyncio.create_task(http.serve([listener]))
    try:
        async with server.working():
            try:
                yield
            finally:
                http.should_exit = True
    finally:
        await serving
