"""The second wall: a login of its own, in a read-only transaction that is always rolled back."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import asyncpg

from plugins.base import Caller
from plugins.base.errors import Misconfigured, Unavailable
from plugins.base.postgres import CONNECT_SECONDS, Connection, Pool
from plugins.data.sql.identity import SETTING, TRANSACTION, sign

POOL_SIZE = 10
IDLE_SECONDS = 60

# Membership counts, because a query could switch to any role of which its own is a member.
_POWERS = """
SELECT CASE
    WHEN bool_or(rolsuper) THEN 'is a superuser'
    WHEN bool_or(rolbypassrls) THEN 'bypasses row security'
    WHEN bool_or(rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program'))
        THEN 'can reach the server''s files'
    WHEN bool_or(EXISTS (
        SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE (n.nspname, c.relname) = ('conserje', 'migrations') AND has_table_privilege(r.oid, c.oid, 'SELECT')))
        THEN 'can read Conserje''s own tables'
    WHEN bool_or(r.oid IN (SELECT nspowner FROM pg_namespace WHERE nspname = 'conserje_auth'))
        THEN 'owns the key that signs identities'
    WHEN bool_or(r.oid IN (SELECT relowner FROM pg_class WHERE relrowsecurity AND NOT relforcerowsecurity))
        THEN 'owns a table with row security, and so bypasses it'
END
FROM pg_roles r WHERE pg_has_role(session_user, r.oid, 'MEMBER')"""

# Extensions stay on the path for their operators: without it, `citext` would compare as plain text.
_SET_UP = f"""
SELECT {TRANSACTION}, set_config('statement_timeout', $1, true), set_config('TimeZone', $2, true),
       set_config('idle_in_transaction_session_timeout', '{IDLE_SECONDS}s', true),
       set_config('standard_conforming_strings', 'on', true), set_config('jit', 'off', true),
       set_config('search_path', (SELECT string_agg(DISTINCT extnamespace::regnamespace::text, ',')
                                  FROM pg_extension), true)"""


@dataclass(frozen=True)
class Login:
    url: str = field(repr=False)
    user: str | None = None
    password: str | Callable[[], Awaitable[str]] | None = field(default=None, repr=False)
    """In place of the URL's. A function is asked at each new connection, as an expiring token needs."""


class Connections:
    def __init__(self, login: Login, key: str) -> None:
        self._login, self._key = login, key
        self._pool: Pool | None = None
        self._opening = asyncio.Lock()

    @asynccontextmanager
    async def transaction(self, caller: Caller | None, seconds: float) -> AsyncIterator[Connection]:
        """A transaction in which the views show this caller's rows, and the server ends any slower statement."""
        connection = await self._acquire()
        try:
            transaction = connection.transaction(readonly=True)
            await transaction.start()
            name = await connection.fetchval(
                _SET_UP, str(int(seconds * 1000) or 1), caller.timezone if caller else "UTC"
            )
            if caller:
                # As a parameter, the signature shows in no list of running queries.
                await connection.execute("SELECT set_config($1, $2, true)", SETTING, sign(self._key, name, caller))
            try:
                yield connection
            finally:
                await _roll_back(transaction)
        finally:
            assert self._pool
            await self._pool.release(connection)

    async def _acquire(self) -> Any:
        try:
            async with self._opening:
                self._pool = self._pool or await self._open()
            return await self._pool.acquire(timeout=CONNECT_SECONDS * 3)
        except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            cause = "the URL is not valid" if isinstance(error, ValueError) else str(error) or "timed out"
            raise Unavailable(f"Cannot connect to the company database ({cause}). Check CONSERJE_DATA_URL.") from error

    async def _open(self) -> Pool:
        return await asyncpg.create_pool(
            self._login.url,
            user=self._login.user,
            password=self._login.password,
            min_size=0,
            max_size=POOL_SIZE,
            timeout=CONNECT_SECONDS,
            statement_cache_size=0,  # a kept statement would show one caller's query to the next
            server_settings={"application_name": "conserje"},
            init=_admit,
        )

    async def close(self) -> None:
        if self._pool:
            await self._pool.close()


async def _roll_back(transaction: asyncpg.transaction.Transaction) -> None:
    try:
        await transaction.rollback()
    except asyncpg.InterfaceError:
        return  # the connection is gone, and its transaction with it


async def _admit(connection: Any) -> None:
    if power := await connection.fetchval(_POWERS):
        raise Misconfigured(
            f"The role in CONSERJE_DATA_URL {power}. Use one that can only read: CREATE ROLE conserje_reader LOGIN "
            "PASSWORD '…'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO conserje_reader."
        )
    await use_exact_types(connection)


async def use_exact_types(connection: Any) -> None:
    """In binary form a month would become 30 days, and 3.8 would become 3.799999952."""
    for name, decoder in (("interval", str), ("float4", float)):
        await connection.set_type_codec(name, schema="pg_catalog", encoder=str, decoder=decoder, format="text")
