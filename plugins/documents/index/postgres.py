"""The index in PostgreSQL: full text for the words, pgvector for the meaning."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import asyncpg

from plugins.base.errors import Misconfigured
from plugins.base.postgres import Connection, Pool, migrate
from plugins.documents.index import CANDIDATES, Audience, Entry, Place, Query
from plugins.documents.vectors import Vectors

FEW = 2_500
"""Up to this many passages are compared one by one. It bounds the work of a search, whatever the corpus."""
MAX_GRAPH_SIZE = 4_000
"""pgvector builds no graph over longer vectors."""

# Plans depend on how many passages a reader or a word has, so none is kept from one search to the next.
_SETTINGS = """SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 100; SET LOCAL jit = off;
               SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL max_parallel_workers_per_gather = 0"""
_IS_FEW = f"SELECT count(*) <= {FEW} FROM (SELECT FROM documents.entries WHERE audience && $1 LIMIT {FEW + 1}) AS some_"
_NEAREST = f"""SELECT version, number FROM documents.entries WHERE audience && $1 AND size = {{size}}
               ORDER BY {{column}} <#> $2::text::halfvec({{size}}) LIMIT {CANDIDATES}"""
_MATCHING = f"""SELECT version, number FROM (
                    SELECT version, number, words FROM documents.entries
                    WHERE audience && $1 AND words @@ $2::text::tsquery LIMIT {2 * FEW}) AS matching
                ORDER BY {{score}} DESC, length(words) LIMIT {CANDIDATES}"""


class PostgresIndex:
    name = "postgres"

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._sizes: set[int] = set()

    @classmethod
    async def open(cls, pool: Pool) -> "PostgresIndex":
        try:
            await migrate(pool, "documents index", Path(__file__).parent / "migrations")
        except (
            asyncpg.FeatureNotSupportedError,
            asyncpg.InsufficientPrivilegeError,
            asyncpg.UndefinedObjectError,
        ) as e:
            raise Misconfigured(f"Search needs pgvector 0.8 ({e.args[0]}). Run CREATE EXTENSION vector.") from e
        return cls(pool)

    async def add(self, version: str, audience: Audience, entries: Sequence[Entry]) -> None:
        size, tags = len(entries[0].vector), audience.tags
        await self.ensure_graph(size)
        await self._pool.executemany(
            "INSERT INTO documents.entries VALUES ($1, $2, $3, $4, array_to_tsvector($5::text[]), $6::text::halfvec)",
            ((version, n, size, tags, entry.terms, _literal(entry.vector)) for n, entry in enumerate(entries)),
        )

    async def ensure_graph(self, size: int) -> None:
        """A graph needs a fixed length, which is known only once the model has answered."""
        name = f"entries_graph_{size}"
        if size in self._sizes or size > MAX_GRAPH_SIZE:
            return
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name)
            if not await connection.fetchval("SELECT to_regclass($1)::text", f"documents.{name}"):
                await connection.execute(
                    f"""CREATE INDEX {name} ON documents.entries
                        USING hnsw ((vector::halfvec({size})) halfvec_ip_ops) WHERE size = {size}"""
                )
        self._sizes.add(size)

    async def settle(self, version: str, count: int) -> None:
        """A committed row is found at once."""

    async def remove(self, version: str, count: int) -> None:
        await self._pool.execute("DELETE FROM documents.entries WHERE version = $1", version)

    async def candidates(self, query: Query) -> dict[Place, float | None]:
        async with self._pool.acquire() as connection, connection.transaction(readonly=True):
            await connection.execute(_SETTINGS)
            few = await connection.fetchval(_IS_FEW, query.audience.tags)
            rows = await _nearest(connection, query, exact=few)
            for condition in _conditions(query, few):
                rows += await _matching(connection, query, condition)
        return {(row["version"], row["number"]): None for row in rows}


async def _nearest(connection: Connection, query: Query, exact: bool) -> list[asyncpg.Record]:
    size = len(query.vector)
    sql = _NEAREST.format(size=size, column="vector" if exact else f"vector::halfvec({size})")
    rows = await connection.fetch(sql, query.audience.tags, _literal(query.vector))
    if len(rows) < CANDIDATES and not exact:
        # The walk gave up among passages that this caller may not read.
        return await _nearest(connection, query, exact=True)
    return rows


def _conditions(query: Query, few: bool) -> list[str]:
    """Any of the rare terms. Common ones would match most of the corpus, so they nominate only together."""
    ordered = sorted(query.weights, key=query.frequencies.__getitem__)
    totals = accumulate(query.frequencies[term] for term in ordered)
    rare = [_lexeme(term) for term, total in zip(ordered, totals, strict=True) if few or total <= FEW]
    common = [_lexeme(term) for term in ordered[len(rare) :][:3]]
    pairs = [f"{one} & {other}" for at, one in enumerate(common) for other in common[at + 1 :]]
    together = " & ".join(common) if rare else " | ".join(pairs or common)
    return [condition for condition in (" | ".join(rare), together if len(common) > bool(rare) else "") if condition]


async def _matching(connection: Connection, query: Query, condition: str) -> list[asyncpg.Record]:
    # PostgreSQL's own ranking functions know nothing of how rare a word is.
    parts = (f"(words @@ ${at}::text::tsquery)::int * {w:.3f}::real" for at, w in enumerate(query.weights.values(), 3))
    sql = _MATCHING.format(score=" + ".join(parts))
    return await connection.fetch(sql, query.audience.tags, condition, *map(_lexeme, query.weights))


def _lexeme(term: str) -> str:
    return "'" + term.replace("\\", "\\\\").replace("'", "''") + "'"


def _literal(vector: Vectors) -> str:
    return "[" + ",".join(f"{value:.5f}" for value in vector.tolist()) + "]"
