"""The sources, and for each a copy of its drive's tree: Graph reports changes by id, with no paths."""

import hashlib
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, fields
from datetime import datetime

from plugins.base.postgres import Pool, alone, storable
from plugins.documents.readers import Readers
from plugins.documents.sources import KEY
from plugins.documents.sources.records import Item, Page


@dataclass(frozen=True)
class Source:
    id: str
    url: str
    drive: str
    folder: str
    readers: Readers
    link: str | None
    """Where the list of changes goes on."""
    synced_at: datetime | None
    wait: float
    """The seconds for which SharePoint has asked to be left alone."""
    error: str | None
    removed: bool

    @property
    def prefix(self) -> str:
        return f"{KEY}{self.id}/"


@dataclass(frozen=True)
class File:
    id: str
    path: str
    size: int
    version: str
    taken: str | None
    """The version that was last stored or refused."""
    problem: str | None
    """Why it was refused."""


_COLUMNS = ", ".join(field.name for field in fields(Source) if field.name != "wait")
_SOURCES = f"""SELECT {_COLUMNS}, greatest(0, extract(epoch FROM not_before - now()))::float8 AS wait
               FROM documents.sources"""
_MERGE = """INSERT INTO documents.source_items AS old (source, id, parent, name, size, version)
            VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (source, id) DO UPDATE SET
                parent = $3, name = $4, size = $5, version = $6, listed = true,
                taken = CASE WHEN old.problem IS NULL OR old.name = $4 THEN old.taken END"""
_FILES = """WITH RECURSIVE tree AS (
                SELECT id, name AS path, size, version, taken, problem FROM documents.source_items
                WHERE source = $1 AND parent = $2 AND id <> $2
                UNION ALL
                SELECT item.id, path || '/' || name, item.size, item.version, item.taken, item.problem
                FROM tree JOIN documents.source_items item ON source = $1 AND parent = tree.id AND item.id <> $2
                WHERE tree.version IS NULL)
            SELECT * FROM tree WHERE version IS NOT NULL ORDER BY path"""


@dataclass(frozen=True)
class Store:
    pool: Pool

    async def add(self, url: str, drive: str, folder: str, readers: Readers) -> Source:
        await self.pool.execute(
            """INSERT INTO documents.sources (id, url, drive, folder, readers) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (id) DO UPDATE SET url = $2, readers = $5, removed = false, tried_at = NULL""",
            id := id_of(drive, folder),
            url,
            drive,
            folder,
            sorted(readers),
        )
        [source] = await self._sources("id = $1", id)
        return source

    async def get(self, id: str) -> Source | None:
        return next(iter(await self._sources("id = $1", id)), None)

    async def all(self) -> list[Source]:
        return await self._sources("true")

    async def due(self, seconds: float) -> list[Source]:
        return await self._sources("(tried_at > now() - make_interval(secs => $1)) IS NOT true", seconds)

    async def _sources(self, condition: str, *values: object) -> list[Source]:
        rows = await self.pool.fetch(f"{_SOURCES} WHERE {condition} ORDER BY url", *values)
        return [Source(**{**row, "readers": frozenset(row["readers"])}) for row in rows]

    def alone(self, source: Source) -> AbstractAsyncContextManager[bool]:
        return alone(self.pool, source.prefix)

    async def restart(self, source: Source, link: str) -> None:
        """Begin a whole listing. Whatever it leaves out is dropped at its end, and no sooner."""
        async with self.pool.acquire() as connection, connection.transaction():
            await connection.execute("UPDATE documents.source_items SET listed = false WHERE source = $1", source.id)
            await connection.execute("UPDATE documents.sources SET link = $2 WHERE id = $1", source.id, link)

    async def apply(self, source: Source, page: Page[Item]) -> None:
        """A page and the link after it are stored together, so an interrupted listing goes on from there."""
        latest = {item.id: item for item in page.value}.values()
        gone = [item.id for item in latest if item.deleted is not None]
        rows = [
            (source.id, item.id, item.parent, storable(item.name), item.size, item.version)
            for item in latest
            if item.deleted is None
        ]
        async with self.pool.acquire() as connection, connection.transaction():
            await connection.executemany(_MERGE, rows)
            sql = "DELETE FROM documents.source_items WHERE source = $1 AND"
            await connection.execute(f"{sql} id = ANY($2)", source.id, gone)
            if not page.next_link:
                await connection.execute(f"{sql} NOT listed", source.id)
            link = page.next_link or page.delta_link
            await connection.execute("UPDATE documents.sources SET link = $2 WHERE id = $1", source.id, link)

    async def files(self, source: Source) -> list[File] | None:
        """Those under the source's folder, with their paths from it. None if the folder is not in the tree."""
        sql = "SELECT true FROM documents.source_items WHERE source = $1 AND id = $2"
        if not await self.pool.fetchval(sql, source.id, source.folder):
            return None
        return [File(**row) for row in await self.pool.fetch(_FILES, source.id, source.folder)]

    async def settle(self, source: Source, file: File, taken: str | None, problem: str | None = None) -> None:
        sql = "UPDATE documents.source_items SET taken = $3, problem = $4 WHERE source = $1 AND id = $2"
        await self.pool.execute(sql, source.id, file.id, taken, problem)

    async def count_reading(self, source: Source, file: File, *, ended: bool) -> int:
        """How many readings of the file have begun since one last ended."""
        sql = """UPDATE documents.source_items SET readings = CASE WHEN $3 THEN 0 ELSE readings + 1 END
                 WHERE source = $1 AND id = $2 RETURNING readings"""
        return int(await self.pool.fetchval(sql, source.id, file.id, ended) or 0)

    async def forget_problems(self, source: Source) -> None:
        sql = "UPDATE documents.source_items SET taken = NULL WHERE source = $1 AND problem IS NOT NULL"
        await self.pool.execute(sql, source.id)

    async def origins(self, keys: Collection[str]) -> dict[str, tuple[str, str, str | None]]:
        """For each document's key: its drive, its item, and the version that is stored."""
        places = [key.removeprefix(KEY).partition("/") for key in keys]
        rows = await self.pool.fetch(
            """SELECT source, item.id, drive, taken FROM unnest($1::text[], $2::text[]) AS wanted (source, id)
               JOIN documents.source_items item USING (source, id)
               JOIN documents.sources ON sources.id = source WHERE NOT removed""",
            [source for source, _, _ in places],
            [item for _, _, item in places],
        )
        return {f"{KEY}{source}/{item}": (drive, item, taken) for source, item, drive, taken in rows}

    async def finish(self, source: Source, error: str | None, wait: float = 0) -> None:
        await self.pool.execute(
            """UPDATE documents.sources SET error = $2, tried_at = now(),
                   not_before = now() + make_interval(secs => $3),
                   synced_at = CASE WHEN $2::text IS NULL THEN now() ELSE synced_at END WHERE id = $1""",
            source.id,
            error,
            wait,
        )

    async def mark_removed(self, source: Source) -> None:
        await self.pool.execute("UPDATE documents.sources SET removed = true, tried_at = NULL WHERE id = $1", source.id)

    async def delete(self, source: Source) -> None:
        await self.pool.execute("DELETE FROM documents.sources WHERE id = $1 AND removed", source.id)


def id_of(drive: str, folder: str) -> str:
    return hashlib.sha256(f"{drive}\0{folder}".encode()).hexdigest()[:8]
