"""Connection pools, and the versioned migrations with which each part owns its tables."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import asyncpg

from plugins.base.errors import Misconfigured, Unavailable

if TYPE_CHECKING:
    Pool = asyncpg.Pool[asyncpg.Record]
    Connection = asyncpg.Connection[asyncpg.Record] | asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
else:
    Pool, Connection = asyncpg.Pool, asyncpg.Connection

CONNECT_SECONDS = 10
MIGRATION_LOCK = 0x636F6E73


async def open_pool(
    url: str, *, setting: str, size: int = 10, password: Callable[[], Awaitable[str]] | None = None
) -> Pool:
    """A pool whose `jsonb` values are Python values. `setting` names where the URL came from, for errors."""
    try:
        return await asyncpg.create_pool(
            url, min_size=1, max_size=size, timeout=CONNECT_SECONDS, password=password, init=_use_json, reset=_keep
        )
    except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(error) or "timed out"
        raise Unavailable(f"Cannot connect to PostgreSQL at {_place(url)} ({cause}). Check {setting}.") from error


def _place(url: str) -> str:
    """The URL without its secrets."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "the given URL"
    return parts.netloc.rpartition("@")[2] + parts.path if parts.netloc else "the given URL"


async def _use_json(connection: Any) -> None:
    await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=_encode, decoder=json.loads)


def _encode(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if "\\u0000" in text:
        return json.dumps(storable(value), ensure_ascii=False)
    return text.encode(errors="replace").decode()


def folded(expression: str) -> str:
    """SQL for a text without its case or accents."""
    return rf"lower(regexp_replace(normalize({expression}, NFKD), '[\u0300-\u036f]', '', 'g'))"


def storable(value: Any) -> Any:
    """PostgreSQL holds neither NUL nor half a surrogate pair, and a model can write both."""
    if isinstance(value, str):
        return value.replace("\x00", "\ufffd").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    return value


async def _keep(connection: Any) -> None:
    """Skip asyncpg's reset, a round trip per query: users of these pools leave no session state behind."""


@asynccontextmanager
async def alone(pool: Pool, name: str) -> AsyncIterator[bool]:
    """Whether no other process is doing this long work. The lock ends with the block, or with this process."""
    async with pool.acquire() as connection:
        try:
            yield await connection.fetchval("SELECT pg_try_advisory_lock(hashtextextended($1, 0))", name)
        finally:
            with suppress(OSError, asyncpg.InterfaceError, asyncpg.PostgresError):  # a lost connection holds nothing
                await connection.execute("SELECT pg_advisory_unlock_all()")


async def migrate(pool: Pool, part: str, folder: Path) -> None:
    """Apply the folder's `NNNN_name.sql` files that this database has not seen, all or none."""
    scripts = {int(path.name[:4]): path for path in sorted(folder.glob("[0-9][0-9][0-9][0-9]_*.sql"))}
    async with pool.acquire() as connection:
        if await _version(connection, part) == max(scripts):
            return
        async with connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock($1)", MIGRATION_LOCK)
            await connection.execute(
                """CREATE SCHEMA IF NOT EXISTS conserje;
                   CREATE TABLE IF NOT EXISTS conserje.migrations (
                       part text, version int, applied_at timestamptz DEFAULT now(), PRIMARY KEY (part, version))"""
            )
            current = await _version(connection, part)
            if current > max(scripts):
                raise Misconfigured(f"A newer Conserje has upgraded this database ({part} {current}). Upgrade too.")
            for version in (v for v in scripts if v > current):
                await connection.execute(scripts[version].read_text(encoding="utf-8"))
                await connection.execute("INSERT INTO conserje.migrations VALUES ($1, $2)", part, version)


async def _version(connection: Connection, part: str) -> int:
    if not await connection.fetchval("SELECT to_regclass('conserje.migrations')::text"):
        return 0
    return await connection.fetchval("SELECT max(version) FROM conserje.migrations WHERE part = $1", part) or 0
