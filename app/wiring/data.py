"""The company database, or else the sample's, and the specialist that reads it."""

import hashlib
import re
from weakref import finalize

import asyncpg

from app.local.sample import company
from app.wiring.azure import database_password
from app.wiring.resources import Resources
from plugins.base import Plugin
from plugins.base.errors import Misconfigured
from plugins.data.catalog import Catalog, load_catalog
from plugins.data.names import literal
from plugins.data.sql.connections import Connections, Login
from plugins.data.sql.database import Database, Limits
from plugins.data.sql.identity import secret
from plugins.data.sql.views import install_sql

_databases: dict[int, Database] = {}


async def build(resources: Resources) -> Plugin:
    from plugins.data.plugin import DataPlugin

    return DataPlugin(await database(resources), resources.embedder)


async def database(resources: Resources) -> Database:
    """The installation's one `Database`."""
    if id(resources) not in _databases:
        opened = await _open(resources)
        if _databases.setdefault(id(resources), opened) is opened:
            finalize(resources, _databases.pop, id(resources), None)
            resources.stack.push_async_callback(opened.connections.close)
    return _databases[id(resources)]


async def signing_key(resources: Resources) -> str:
    return await secret(resources.pool, "signing key")


def catalog(resources: Resources) -> Catalog:
    settings = resources.settings
    if settings.data_catalog:
        return load_catalog(settings.data_catalog)
    return load_catalog(company.CATALOG) if settings.sample and not settings.data_url else Catalog()


async def _open(resources: Resources) -> Database:
    settings = resources.settings
    if not settings.data_url and not settings.sample:
        raise Misconfigured("No company database is connected. Set CONSERJE_DATA_URL to a read-only role's URL.")
    described, key = catalog(resources), await signing_key(resources)
    token = database_password(settings.data_url, resources.azure_credential)
    login = Login(settings.data_url, password=token) if settings.data_url else await _sample(resources, described, key)
    shared = re.findall(r"[^,\s]+", settings.data_shared)
    return Database(Connections(login, key), described, shared, Limits(settings.data_seconds, settings.data_rows))


async def _sample(resources: Resources, described: Catalog, key: str) -> Login:
    """The sample company, behind the same role and views that a real one installs."""
    pool, today = resources.pool, resources.clock().date()
    # Roles belong to the whole server, which other installations may share.
    role = f"conserje_reader_{_digest(await pool.fetchval('SELECT current_database()'))}"
    password = await secret(pool, "sample password")
    script = f"{install_sql(described, key, role)}\nALTER ROLE {role} PASSWORD {literal(password)};"
    await resources.once(f"sample data {today}", lambda: company.seed(pool, today))
    await resources.once(f"sample views {_digest(script)}", lambda: _run(resources, script))
    return Login(resources.database_url, role, password)


async def _run(resources: Resources, script: str) -> None:
    async with resources.pool.acquire() as connection:
        try:
            await connection.execute(script)
        except asyncpg.InsufficientPrivilegeError as error:
            await connection.execute("ROLLBACK")
            raise Misconfigured(
                "The sample company needs a role of its own. Give the role in CONSERJE_DATABASE_URL the CREATEROLE "
                "right, or set CONSERJE_DATA_URL."
            ) from error


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
