"""Probes."""

import asyncio
import time

from fastapi import APIRouter

from app.channels.web.asker import Serving
from plugins.base.errors import Unavailable
from plugins.text.phrases import Phrase

DATABASE_SECONDS = 3
WARMING_SECONDS = 30
_DRAINING = Phrase("This replica is shutting down. Use another.", "Esta réplica se está apagando. Usa otra.")
_WARMING = Phrase(
    "This replica is warming up. Try again in a moment.", "Esta réplica está arrancando. Inténtalo en un momento."
)

routes = APIRouter(tags=["health"])


@routes.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers. Restarting it would not mend a database, so that is left to /readyz."""
    return {"status": "ok"}


@routes.get("/readyz")
async def ready(server: Serving) -> dict[str, str | None]:
    """The database answers, and this replica is not shutting down."""
    if server.worker.draining.is_set():
        raise Unavailable.saying(_DRAINING, "en")
    # A deployment has older replicas to send people to. On a laptop, the page shows what is being waited for.
    if server.sign_in and server.warming and time.monotonic() - server.started < WARMING_SECONDS:
        raise Unavailable.saying(_WARMING, "en")
    try:
        async with asyncio.timeout(DATABASE_SECONDS):
            await server.resources.pool.fetchval("SELECT 1")
    except Exception as error:
        raise Unavailable("PostgreSQL does not answer. Check that it is running.") from error
    return {"status": "ready", "warming": server.warming}
