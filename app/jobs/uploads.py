"""Uploads as jobs: stored before they are acknowledged, and ingested one at a time on each replica.

They take none of the workers that answer questions.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime

from app.core.failures import explain
from app.jobs.allowance import Overloaded
from app.jobs.ledger import KEPT_FOR
from app.jobs.records import Failure, JobState
from app.jobs.signals import Signals, pause
from app.store.audit import audited, operation
from plugins.base import Caller, Record, new_id
from plugins.base.errors import InvalidInput, Unavailable
from plugins.base.postgres import Pool, alone
from plugins.documents.ingest.run import Summary
from plugins.documents.library import Library, upload_name
from plugins.documents.readers import readers_of

log = logging.getLogger("conserje")

MAX_WAITING_BYTES = 2_000_000_000
OVERLOAD_SECONDS = 60
ATTEMPTS = 3
LOOK_SECONDS = 5
"""How often a replica looks for uploads that another has left."""
PROGRESS_SECONDS = 0.5


class Upload(Record):
    id: str
    name: str
    state: JobState
    progress: float
    """The share of its text that is embedded."""
    summary: Summary | None
    error: Failure | None
    created_at: datetime

    @property
    def finished(self) -> bool:
        return self.state in ("done", "failed")


_COLUMNS = ", ".join(Upload.model_fields)
# Uploads of one name go in order, so that the last one sent is the one that stays.
_NEXT = """SELECT id FROM (SELECT DISTINCT ON (name) id, position FROM server.uploads WHERE data IS NOT NULL
                           ORDER BY name, position) AS firsts ORDER BY position LIMIT 100"""


@dataclass
class Uploads:
    pool: Pool
    library: Callable[[], Awaitable[Library]]
    _arrived: asyncio.Event = field(default_factory=asyncio.Event)
    _ended: Signals = field(default_factory=Signals)

    async def submit(
        self, caller: Caller, name: str, data: bytes, readers: Sequence[str] | None, replaces: str | None = None
    ) -> str:
        name, given = upload_name(name), None if readers is None else sorted(readers_of(readers))
        waiting = await self.pool.fetchval("SELECT sum(octet_length(data)) FROM server.uploads WHERE data IS NOT NULL")
        if (waiting or 0) + len(data) > MAX_WAITING_BYTES:
            raise Overloaded("Too many documents are waiting to be read. Send this one later.", OVERLOAD_SECONDS)
        sql = "INSERT INTO server.uploads (id, user_id, name, readers, data, replaces) VALUES ($1, $2, $3, $4, $5, $6)"
        async with self.pool.acquire() as connection, audited(connection) as events:
            await connection.execute(sql, id := new_id(), caller.id, name, given, data, replaces)
            events.append(operation(caller, "upload", source=name, readers=", ".join(given or ()), replaces=replaces))
        self._arrived.set()
        return id

    async def get(self, caller: Caller, id: str) -> Upload | None:
        sql = f"SELECT {_COLUMNS} FROM server.uploads WHERE id = $1 AND user_id = $2"
        return Upload(**row) if (row := await self.pool.fetchrow(sql, id, caller.id)) else None

    async def unfinished(self, caller: Caller) -> list[Upload]:
        sql = f"SELECT {_COLUMNS} FROM server.uploads WHERE data IS NOT NULL AND user_id = $1 ORDER BY position"
        return [Upload(**row) for row in await self.pool.fetch(sql, caller.id)]

    async def wait(self, caller: Caller, id: str, patient: Callable[[], bool]) -> Upload:
        """The upload once it has finished, or as it stands when patience ends."""
        with self._ended.expecting(id) as ended:
            while (upload := await self.get(caller, id)) and not upload.finished and patient():
                await pause(ended, PROGRESS_SECONDS)
                ended.clear()
        if upload is None:
            raise Unavailable("The upload was erased with its sender. Send it again.")
        return upload

    async def tidy(self) -> None:
        sql = f"DELETE FROM server.uploads WHERE data IS NULL AND created_at < now() - interval '{KEPT_FOR}'"
        await self.pool.execute(sql)

    async def work(self) -> None:
        """Until cancelled. An upload's lock ends with its replica, and another then begins it again."""
        while True:
            self._arrived.clear()
            try:
                if await self._work_on_next():
                    continue
            except Exception as error:
                log.warning("The uploads are out of reach: %s", explain(error))
            await pause(self._arrived, LOOK_SECONDS)

    async def _work_on_next(self) -> bool:
        for (id,) in await self.pool.fetch(_NEXT):
            async with alone(self.pool, f"upload {id}") as mine:
                if mine:
                    await self._ingest(id)
                    return True
        return False

    async def _ingest(self, id: str) -> None:
        row = await self.pool.fetchrow(
            """UPDATE server.uploads SET state = 'running', attempts = attempts + 1 WHERE id = $1 AND data IS NOT NULL
               RETURNING name, data, readers, replaces, attempts""",
            id,
        )
        if row is None:
            return
        summary, failure = None, None
        try:
            if row["attempts"] > ATTEMPTS:
                raise Unavailable("Reading it was interrupted several times. Split the file, or send it again.")
            summary = await self._watched(id, row["name"], row["data"], row["readers"], row["replaces"])
            failure = next((Failure.of(InvalidInput(problem.reason)) for problem in summary.failed), None)
        except Exception as error:
            failure = Failure.of(explain(error))
        await self.pool.execute(
            "UPDATE server.uploads SET data = NULL, progress = 1, state = $2, summary = $3, error = $4 WHERE id = $1",
            id,
            "failed" if failure else "done",
            summary and asdict(summary),
            failure and failure.model_dump(),
        )
        self._ended.receive(id)

    async def _watched(
        self, id: str, name: str, data: bytes, readers: list[str] | None, replaces: str | None
    ) -> Summary:
        share = 0.0

        def note(label: str, done: float = 0, total: float | None = None) -> None:
            nonlocal share
            share = done / total if total else share

        work = asyncio.create_task((await self.library()).upload(name, data, readers, note, replaces))
        try:
            while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
                await self.pool.execute("UPDATE server.uploads SET progress = $2 WHERE id = $1", id, share)
            return work.result()
        finally:
            work.cancel()
            await asyncio.wait([work])
