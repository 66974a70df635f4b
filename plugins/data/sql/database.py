"""The one way into the company's database: for a caller, through both walls, within limits."""

import time
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import asyncpg
from pydantic import JsonValue

from plugins.base import Caller, Evidence
from plugins.base.errors import ConserjeError, Misconfigured, Unavailable
from plugins.data.catalog import Catalog
from plugins.data.cells import plain
from plugins.data.errors import BadQuery, QueryRefused, TooSlow, UnknownName
from plugins.data.sql.connections import Connections
from plugins.data.sql.guard import Checked, check
from plugins.data.sql.schema import Key, Relation, Tables, introspect, permitted
from plugins.data.sql.views import BAD_SIGNATURE

BATCH = 500
ROW_BYTES = 100_000
SCHEMA_SECONDS = 300
CHECKS_KEPT = 256
_WIDE = "conserje: row too wide"
_UNREADABLE = "The result holds a value that cannot be read. Cast it to text."

Row = tuple[Any, ...]


@dataclass(frozen=True)
class Limits:
    seconds: float = 15
    rows: int = 1000
    bytes: int = 5_000_000


EXPORT_LIMITS = Limits(seconds=300, rows=1_000_000, bytes=1_000_000_000)


@dataclass(frozen=True)
class Result:
    columns: tuple[str, ...]
    rows: list[Row]
    truncated: bool
    relations: tuple[Relation, ...]
    partial: bool
    """It read a table of which the caller sees only some rows."""

    def plain_rows(self, caller: Caller, count: int | None = None) -> tuple[tuple[JsonValue, ...], ...]:
        return tuple(tuple(plain(value, caller.zone) for value in row) for row in self.rows[:count])


class Stream:
    """Rows as the server yields them. `truncated` and `count` are final once they have all been read."""

    def __init__(self, columns: Sequence[str], cursor: Any, checked: Checked, limits: Limits) -> None:
        self.columns, self.relations = tuple(columns), checked.relations
        self.count, self.truncated = 0, False
        self._cursor, self._limits = cursor, limits

    async def batches(self) -> AsyncIterator[list[Row]]:
        deadline, size = time.monotonic() + self._limits.seconds, 0
        while not self.truncated:
            try:
                records = await self._cursor.fetch(BATCH, timeout=max(deadline - time.monotonic(), 0.001))
            except ValueError as error:  # PostgreSQL has values that Python lacks, such as the time 24:00
                raise BadQuery(_UNREADABLE) from error
            rows = []
            for *row, width in records:
                size += width
                if self.count == self._limits.rows or size > self._limits.bytes:
                    self.truncated = True
                    break
                self.count += 1
                rows.append(tuple(row))
            yield rows
            if len(records) < BATCH:
                return


class Database:
    def __init__(
        self, connections: Connections, catalog: Catalog, shared: Collection[str] = (), limits: Limits | None = None
    ) -> None:
        self.connections, self.catalog, self.limits = connections, catalog, limits or Limits()
        self._shared = shared
        self._tables: Tables = {}
        self._fresh_until = 0.0
        # Staff ask for the same few metrics, and checking a query takes longer than running it.
        self._check = lru_cache(CHECKS_KEPT)(self._check_anew)

    async def relations(self) -> dict[Key, Relation]:
        """All that the database holds, for an operator."""
        with _explained(self.limits):
            async with self.connections.transaction(None, Limits.seconds) as connection:
                return await introspect(connection)

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool | None:
        """A table that is no longer on offer takes its old results with it."""
        tables = await self.tables(caller)
        return None if all(name in tables for name in evidence.source.split(", ")) else False

    async def tables(self, caller: Caller) -> Tables:
        """What this caller's queries may name."""
        if time.monotonic() >= self._fresh_until:
            self._tables = permitted(await self.relations(), self.catalog, self._shared)
            self._fresh_until = time.monotonic() + SCHEMA_SECONDS
            self._check.cache_clear()
        return {name: table for name, table in self._tables.items() if table.open_to(caller)}

    async def query(self, caller: Caller, sql: str, limits: Limits | None = None) -> Result:
        async with self.stream(caller, sql, limits or self.limits) as stream:
            rows = [row async for batch in stream.batches() for row in batch]
        partial = any(relation.partial_for(caller) for relation in stream.relations)
        return Result(stream.columns, rows, stream.truncated, stream.relations, partial)

    async def count(self, caller: Caller, sql: str) -> int | None:
        """How many rows the query has in all, or None if counting them takes too long."""
        checked = self._check(sql, tuple(await self.tables(caller)))
        try:
            with _explained(self.limits):
                async with self.connections.transaction(caller, self.limits.seconds / 3) as connection:
                    return int(await connection.fetchval(f"SELECT count(*) FROM ({checked.sql}) AS result"))
        except TooSlow:
            return None

    @asynccontextmanager
    async def stream(self, caller: Caller, sql: str, limits: Limits = EXPORT_LIMITS) -> AsyncIterator[Stream]:
        checked = self._check(sql, tuple(await self.tables(caller)))
        with _explained(limits):
            async with self.connections.transaction(caller, limits.seconds) as connection:
                statement = await connection.prepare(_bounded(checked.sql, limits.rows))
                columns = [attribute.name for attribute in statement.get_attributes()[:-1]]
                yield Stream(columns, await statement.cursor(), checked, limits)

    def _check_anew(self, sql: str, permitted: tuple[str, ...]) -> Checked:
        return check(sql, {name: self._tables[name] for name in permitted})


def _bounded(sql: str, rows: int) -> str:
    """The query with each row's size. The server fails on a huge row, which therefore never reaches this process."""
    return f"""
        SELECT result.*, CASE WHEN own.size <= {ROW_BYTES} THEN own.size ELSE ('{_WIDE} ' || own.size)::int END
        FROM ({sql}) AS result, LATERAL (SELECT octet_length(ROW(result.*)::text) OFFSET 0) AS own (size)
        LIMIT {rows + 1}"""


@contextmanager
def _explained(limits: Limits) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, asyncpg.QueryCanceledError) as error:
        raise TooSlow(f"The query was cancelled after {limits.seconds:g} s. Narrow it with a filter.") from error
    except (asyncpg.PostgresError, asyncpg.InterfaceError, ConnectionError) as error:
        raise _failure(error) from error
    except (OverflowError, asyncpg.InternalClientError) as error:
        raise BadQuery(_UNREADABLE) from error


def _failure(error: Exception) -> ConserjeError:
    state, message = (
        getattr(error, "sqlstate", None) or "08",
        " ".join(str(error.args[0] if error.args else "").split())[:300],
    )
    if state == BAD_SIGNATURE:
        return Misconfigured(
            "The company database does not accept this installation's key. "
            "Have an administrator run the output of `conserje data views` again."
        )
    if _WIDE in message:
        return QueryRefused(f"A row is larger than {ROW_BYTES:,} bytes. Select fewer columns, or cut them with left().")
    if isinstance(error, asyncpg.UnsupportedClientFeatureError):
        return BadQuery(_UNREADABLE)
    if state[:2] in ("08", "53", "57", "58", "XX"):
        return Unavailable(f"The company database failed ({message}). Check that it is running, then try again.")
    kind = UnknownName if state in ("42703", "42P01") else BadQuery
    return kind(f"PostgreSQL says: {message}. {getattr(error, 'hint', None) or 'Correct the query.'}")
