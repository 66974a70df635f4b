"""What only the administrator of a PostgreSQL server in Azure can do for Conserje. It bears repeating."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

import asyncpg

from plugins.base.errors import Misconfigured, Unavailable
from plugins.base.postgres import CONNECT_SECONDS, Connection
from plugins.data.names import quote


@dataclass(frozen=True)
class Administrator:
    url: str
    """Conserje's own, which names the role and the database to make."""
    name: str
    password: Callable[[], Awaitable[str]]

    async def admit(self, principal: str, *, sample: bool) -> None:
        """Give a managed identity a role that may create schemas in one database, and nothing else."""
        parts = urlsplit(self.url)
        role, database = unquote(parts.username or ""), unquote(parts.path.lstrip("/"))
        if not role or not database:
            raise Misconfigured("CONSERJE_DATABASE_URL must name a role and a database: postgresql://ROLE@HOST/NAME.")
        # Azure's functions for Entra roles exist only in this database.
        async with self._connected("postgres") as server:
            await _make_role(server, role, principal)
            # The sample company makes its own read-only role. Without it, the administrator need not alter this one.
            if sample != await server.fetchval("SELECT rolcreaterole FROM pg_roles WHERE rolname = $1", role):
                await server.execute(f"ALTER ROLE {quote(role)} {'CREATEROLE' if sample else 'NOCREATEROLE'}")
            if not await server.fetchval("SELECT true FROM pg_database WHERE datname = $1", database):
                await server.execute(f"CREATE DATABASE {quote(database)}")
            await server.execute(f"GRANT CONNECT, CREATE ON DATABASE {quote(database)} TO {quote(role)}")
        async with self._connected(database) as connection:
            await connection.execute("CREATE EXTENSION IF NOT EXISTS vector")

    @asynccontextmanager
    async def _connected(self, database: str) -> AsyncIterator[Connection]:
        try:
            connection = await asyncpg.connect(
                self.url, user=self.name, password=self.password, database=database, timeout=CONNECT_SECONDS
            )
            try:
                yield connection
            finally:
                await connection.close()
        except (OSError, asyncpg.PostgresError) as error:
            cause = " ".join(str(error).split()) or "timed out"
            raise Unavailable(
                f"{self.name} cannot set up the database ({cause}). Check that it is the server's Entra administrator."
            ) from error


async def _make_role(server: Connection, role: str, principal: str) -> None:
    if not await server.fetchval("SELECT true FROM pg_roles WHERE rolname = $1", role):
        create = "SELECT pgaadauth_create_principal_with_oid($1::text, $2::text, 'service', false, false)"
        await server.execute(create, role, principal)
