"""What is stored, in PostgreSQL whichever the index: originals, passages, readers and word counts.

A document changes in one transaction here. An index entry whose version is not current is never shown.
"""

import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cached_property
from itertools import chain
from pathlib import Path

import asyncpg

from plugins.base.postgres import Connection, Pool, migrate, storable
from plugins.documents.index import Place
from plugins.documents.passages import Passage
from plugins.documents.readers import Readers
from plugins.documents.vectors import Vectors, unpack

ALL = ""
"""The term that every passage holds."""
ANSWER_KEY = "answer:"
PAGE = 1_000
ABANDONED_AFTER = "1 day"


@dataclass(frozen=True)
class Document:
    id: str
    """Stays the same from version to version."""
    key: str
    """Where it came from: a file's absolute path, or a kind and a name such as `upload:rules.pdf`."""
    source: str
    title: str
    dated: date | None
    readers: Readers
    version: str
    digest: str
    recipe: str
    """The index and the embedding model that it was stored with."""
    passages: int
    edition: int = 0
    """Of the readers that made its text; 0 if they could not finish."""
    warnings: tuple[str, ...] = ()
    """What could not be read faithfully."""
    url: str | None = None
    """Where SharePoint has it. Never stored: the check of a reader's access finds it."""

    @property
    def approved(self) -> bool:
        """It is an approved answer, and no file."""
        return self.key.startswith(ANSWER_KEY)


@dataclass(frozen=True)
class Stored:
    """A passage of a document's current version."""

    document: Document
    number: int
    passage: Passage
    terms: Sequence[str]
    packed: bytes

    @property
    def place(self) -> Place:
        return self.document.version, self.number

    @cached_property
    def vectors(self) -> Vectors:
        return unpack(self.packed, self.passage)


_FIELDS = [field.name for field in fields(Document) if field.name != "url"]
_COLUMNS = ", ".join(_FIELDS)
_CURRENT = "collection = $1 AND key IS NOT NULL"
_PASSAGES = f"""SELECT {_COLUMNS}, number, page, section, text, spans, terms, vectors, ocr
                FROM documents.versions JOIN documents.passages USING (version)"""


class Catalog:
    def __init__(self, pool: Pool, collection: str) -> None:
        self._pool, self.collection = pool, collection

    @classmethod
    async def open(cls, pool: Pool, collection: str) -> "Catalog":
        await migrate(pool, "documents", Path(__file__).parent / "migrations")
        return cls(pool, collection)

    def id_of(self, key: str) -> str:
        return hashlib.sha256(f"{self.collection}\0{key}".encode()).hexdigest()[:16]

    async def get(self, id: str) -> Document | None:
        return next(iter(await self._documents("id = $2", id)), None)

    async def among(self, ids: Collection[str]) -> list[Document]:
        return await self._documents("id = ANY($2)", list(ids))

    async def stored_at(self, documents: Collection[Document]) -> dict[str, datetime]:
        sql = "SELECT id, stored_at FROM documents.versions WHERE key IS NOT NULL AND id = ANY($1)"
        return {row["id"]: row["stored_at"] for row in await self._pool.fetch(sql, [each.id for each in documents])}

    async def under(self, prefix: str) -> list[Document]:
        return await self._documents("starts_with(key, $2)", prefix)

    async def keys_under(self, prefix: str) -> AsyncIterator[str]:
        """A page at a time, however many there are."""
        sql = f"SELECT key FROM documents.versions WHERE {_CURRENT} AND starts_with(key, $2) AND key > $3 ORDER BY key"
        last = ""
        while rows := await self._pool.fetch(f"{sql} LIMIT {PAGE}", self.collection, prefix, last):
            for row in rows:
                yield (last := row["key"])

    async def readable(self, readers: Readers) -> list[Document]:
        return await self._documents("readers && $2", list(readers))

    async def named(self, name: str) -> list[Document]:
        return await self._documents("(source = $2 OR right(source, length($2) + 1) = '/' || $2)", storable(name))

    async def stale(self, recipe: str) -> list[Document]:
        return await self._documents("(recipe < $2 OR recipe > $2)", recipe)

    async def read_before(self, edition: int) -> list[Document]:
        return await self._documents("edition < $2", edition)

    async def _documents(self, condition: str, value: object) -> list[Document]:
        sql = f"SELECT {_COLUMNS} FROM documents.versions WHERE {_CURRENT} AND {condition} ORDER BY source, key"
        return [_document(row) for row in await self._pool.fetch(sql, self.collection, value)]

    async def original(self, document: Document) -> bytes | None:
        sql = "SELECT original FROM documents.versions WHERE version = $1"
        data: bytes | None = await self._pool.fetchval(sql, document.version)
        return data

    async def passages_at(self, places: Collection[Place], readers: Readers, recipe: str) -> list[Stored]:
        sql = f"""{_PASSAGES} JOIN unnest($2::text[], $3::int[]) AS wanted (version, number) USING (version, number)
                  WHERE {_CURRENT} AND readers && $4 AND recipe = $5"""
        versions, numbers = [version for version, _ in places], [number for _, number in places]
        rows = await self._pool.fetch(sql, self.collection, versions, numbers, list(readers), recipe)
        return [_stored(row) for row in rows]

    async def passages_of(self, document: Document, first: int = 0, limit: int | None = None) -> list[Stored]:
        sql = f"{_PASSAGES} WHERE {_CURRENT} AND version = $2 AND number >= $3 ORDER BY number LIMIT $4"
        return [_stored(row) for row in await self._pool.fetch(sql, self.collection, document.version, first, limit)]

    async def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        sql = "SELECT term, passages FROM documents.frequencies WHERE collection = $1 AND term = ANY($2)"
        return {row["term"]: row["passages"] for row in await self._pool.fetch(sql, self.collection, [ALL, *terms])}

    async def announce(self, document: Document) -> None:
        """Record a version before the index hears of it, so that a crash leaves nothing untraceable there."""
        values = vars(document) | {"key": None, "readers": sorted(document.readers)}
        marks = ", ".join(f"${at + 2}" for at in range(len(_FIELDS)))
        sql = f"INSERT INTO documents.versions (collection, {_COLUMNS}) VALUES ($1, {marks})"
        await self._pool.execute(sql, self.collection, *(values[name] for name in _FIELDS))

    async def abandon(self, key: str) -> None:
        """Let the next sweep drop what a crash left announced. For a caller who knows that nobody is storing it now."""
        sql = "UPDATE documents.versions SET stored_at = '-infinity' WHERE id = $1 AND key IS NULL"
        await self._pool.execute(sql, self.id_of(key))

    async def publish(self, document: Document, original: bytes, passages: Sequence[Stored]) -> None:
        """Make an announced version the current one."""
        async with self._pool.acquire() as connection, connection.transaction():
            counts = await self._retire(connection, document.key)
            sql = "UPDATE documents.versions SET key = $2, original = $3 WHERE version = $1"
            await connection.execute(sql, document.version, document.key, original)
            await connection.copy_records_to_table("passages", schema_name="documents", records=map(_row, passages))
            counts.update(term for stored in passages for term in {ALL, *stored.terms})
            await self._count(connection, counts)

    async def withdraw(self, key: str) -> None:
        async with self._pool.acquire() as connection, connection.transaction():
            await self._count(connection, await self._retire(connection, key))

    async def _retire(self, connection: Connection, key: str) -> Counter[str]:
        """Erase the current version's content, and return the change in word counts."""
        # Writers take turns, because they all change the same counts.
        await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", f"shelf {self.collection}")
        version = await connection.fetchval(
            """UPDATE documents.versions SET key = NULL, original = NULL, stored_at = '-infinity'
               WHERE collection = $1 AND key = $2 RETURNING version""",
            self.collection,
            key,
        )
        rows = await connection.fetch("DELETE FROM documents.passages WHERE version = $1 RETURNING terms", version)
        counts: Counter[str] = Counter()
        counts.subtract(term for row in rows for term in {ALL, *row["terms"].split()})
        return counts

    async def _count(self, connection: Connection, changes: Mapping[str, int]) -> None:
        changes = {term: change for term, change in changes.items() if change}
        await connection.execute(
            """INSERT INTO documents.frequencies AS old SELECT $1, * FROM unnest($2::text[], $3::int[])
               ON CONFLICT (collection, term) DO UPDATE SET passages = old.passages + excluded.passages""",
            self.collection,
            list(changes),
            list(changes.values()),
        )
        if fallen := [term for term, change in changes.items() if change < 0]:
            sql = "DELETE FROM documents.frequencies WHERE collection = $1 AND term = ANY($2) AND passages <= 0"
            await connection.execute(sql, self.collection, fallen)

    async def leftovers(self) -> dict[str, int]:
        """The versions that the index should drop, with their numbers of passages."""
        sql = f"""SELECT version, passages FROM documents.versions
                  WHERE collection = $1 AND key IS NULL AND stored_at < now() - interval '{ABANDONED_AFTER}'"""
        return {row["version"]: row["passages"] for row in await self._pool.fetch(sql, self.collection)}

    async def forget(self, version: str) -> None:
        await self._pool.execute("DELETE FROM documents.versions WHERE version = $1 AND key IS NULL", version)


def _document(row: asyncpg.Record) -> Document:
    values = {name: row[name] for name in _FIELDS}
    values["readers"] = frozenset(row["readers"])
    values["warnings"] = tuple(row["warnings"])
    return Document(**values)


def _stored(row: asyncpg.Record) -> Stored:
    spans = tuple(zip(row["spans"][::2], row["spans"][1::2], strict=True))
    passage = Passage(row["text"], spans, row["section"], row["page"], row["ocr"])
    return Stored(_document(row), row["number"], passage, row["terms"].split(), row["vectors"])


def _row(stored: Stored) -> tuple[object, ...]:
    passage = stored.passage
    spans = list(chain.from_iterable(passage.spans))
    terms = " ".join(stored.terms)
    return *stored.place, passage.page, passage.section, passage.text, spans, terms, stored.packed, passage.ocr
