"""Public text-to-SQL data sets, loaded into databases that last as long as the evaluation."""

import json
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg

from plugins.base.errors import InvalidInput
from plugins.data.catalog import Catalog
from plugins.data.names import literal, quote
from plugins.data.sql.connections import Connections, Login
from plugins.data.sql.database import Database

_SCHEMAS = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'"
_COLUMN = """SELECT table_schema, table_name, column_name FROM information_schema.columns
             WHERE lower($1) IN (table_name, table_schema || '.' || table_name) AND column_name = lower($2)"""


@asynccontextmanager
async def loaded(server_url: str, folder: Path, name: str) -> AsyncIterator[tuple[Database, str]]:
    """`<name>.sql` behind a read-only role with every table shared, and the owner's URL for it."""
    script = folder / f"{name}.sql"
    if not script.is_file():
        raise InvalidInput(f"There is no {script}. Give the folder that holds the questions and their databases.")
    scratch, password = f"conserje_eval_{secrets.token_hex(6)}", secrets.token_hex(16)
    url = urlsplit(server_url)._replace(path=f"/{scratch}").geturl()
    async with AsyncExitStack() as stack:
        server = await asyncpg.connect(server_url)
        stack.push_async_callback(server.close)
        await server.execute(f"CREATE ROLE {scratch} LOGIN PASSWORD '{password}'")
        stack.push_async_callback(server.execute, f"DROP ROLE {scratch}")
        await server.execute(f"CREATE DATABASE {scratch}")
        stack.push_async_callback(server.execute, f"DROP DATABASE {scratch} WITH (FORCE)")
        await _fill(url, script, scratch)
        connections = Connections(Login(url, scratch, password), key="")
        stack.push_async_callback(connections.close)
        yield Database(connections, Catalog(), ["*"]), url


async def _fill(url: str, script: Path, role: str) -> None:
    owner = await asyncpg.connect(url)
    try:
        await owner.execute(script.read_text(encoding="utf-8-sig"))
        for (schema,) in await owner.fetch(_SCHEMAS):
            await owner.execute(f"GRANT USAGE ON SCHEMA {quote(schema)} TO {role}")
            await owner.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA {quote(schema)} TO {role}")
        metadata = script.with_suffix(".metadata.json")
        described = json.loads(metadata.read_text(encoding="utf-8"))["table_metadata"] if metadata.is_file() else {}
        for table, columns in described.items():
            for column in (each for each in columns if each.get("column_description")):
                if place := await owner.fetchrow(_COLUMN, table, column["column_name"]):
                    await owner.execute(f"COMMENT ON COLUMN {quote(*place)} IS {literal(column['column_description'])}")
    finally:
        await owner.close()
