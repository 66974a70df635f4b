"""Calling a server's tools without the team."""

import asyncio
import socket
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import uvicorn

from app.local.sample.staff import DEFAULT_USER, employee
from plugins.base import Attempt, new_id


def attempt(user=DEFAULT_USER, key=None, language="en"):
    return Attempt(key or new_id(), employee(user).caller, language, datetime.now(UTC), {}, None)


@asynccontextmanager
async def serving(app):
    """The application on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        running = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running
