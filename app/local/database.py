"""A command's hold on the embedded database."""

import asyncio
import logging
from pathlib import Path

from app.core.failures import explain
from app.local.lease import LOCK_FILE, Lease, borrow
from app.local.processes import require
from app.local.programs import postgres_programs
from plugins.base import Progress

RETRY_SECONDS = 5

log = logging.getLogger("conserje")


class LocalDatabase:
    """While it is open, a background process that gets killed is replaced, and the database keeps its address."""

    def __init__(self, home: Path, cache: Path, progress: Progress) -> None:
        self._home, self._cache, self._progress = home, cache, progress
        self._lease: Lease | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    async def url(self) -> str:
        async with self._turn:
            if self._lease is None or self._keeper is None or self._keeper.done():
                self._lease = await self._borrow()
                self._keeper = asyncio.create_task(self._keep(self._lease))
            return str(self._lease.answer["url"])

    async def _borrow(self) -> Lease:
        require("The embedded PostgreSQL", "CONSERJE_DATABASE_URL")
        programs = await postgres_programs(self._cache, self._progress)
        return await borrow(self._home, {"database": str(programs)})

    async def _keep(self, lease: Lease) -> None:
        while await lease.broken() and (self._home / LOCK_FILE).exists():
            lease.close()
            try:
                self._lease = lease = await self._borrow()
            except Exception as error:
                log.warning("%s", explain(error))
                await asyncio.sleep(RETRY_SECONDS)
        lease.close()

    async def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        if self._lease:
            self._lease.close()
