"""What the parts of one installation share."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from app.settings import Settings
from plugins.base import Credentials, Embedder, Progress, Ranker, silent
from plugins.base.postgres import Pool, migrate, open_pool

if TYPE_CHECKING:
    from azure.core.credentials_async import AsyncTokenCredential

MIGRATIONS = Path(__file__).parents[1] / "store" / "migrations"


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(kw_only=True)
class Resources:
    settings: Settings
    database_url: str
    database_password: Callable[[], Awaitable[str]] | None = None
    """Where the URL holds none. Pass it to any connection that is opened outside the pool."""
    pool: Pool
    embedder: Embedder
    ranker: Ranker | None = None
    credentials: Credentials | None = None
    """Set by a server that signs people in."""
    azure_credential: "AsyncTokenCredential | None" = None
    """The application's own identity, in a deployment."""
    progress: Progress = silent
    clock: Callable[[], datetime] = utc_now
    stack: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Closes whatever a part opens."""
    _steps: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock), repr=False)

    async def once(self, step: str, work: Callable[[], Awaitable[object]]) -> None:
        """Do a set-up step once per installation. It is redone after a crash, so it must bear repeating."""
        done = "SELECT true FROM conserje.setup WHERE step = $1"
        if await self.pool.fetchval(done, step):
            return
        # Those who wait here hold no connection, which the work may need.
        async with self._steps[step], self.pool.acquire() as connection, connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", f"setup {step}")
            if not await connection.fetchval(done, step):
                await work()
                await connection.execute("INSERT INTO conserje.setup (step) VALUES ($1)", step)


@asynccontextmanager
async def open_store(url: str, password: Callable[[], Awaitable[str]] | None = None) -> AsyncIterator[Pool]:
    pool = await open_pool(url, setting="CONSERJE_DATABASE_URL", password=password)
    try:
        await migrate(pool, "store", MIGRATIONS)
        yield pool
    finally:
        await pool.close()
