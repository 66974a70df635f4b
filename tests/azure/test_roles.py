"""The setup job's SQL under an administrator who, as in Azure, is no superuser."""

import secrets
from urllib.parse import urlsplit

import asyncpg
import pytest

from app.settings import Settings
from app.store.roles import Administrator
from app.wiring import data, migrations
from app.wiring.installation import open_installation
from plugins.base.errors import Unavailable
from tests.support.embedder import WordEmbedder


async def password():
    return "token"


@pytest.fixture
async def administrator(database_url, server_url):
    parts, name = urlsplit(database_url), f"setup_{secrets.token_hex(6)}"
    server = await asyncpg.connect(urlsplit(server_url)._replace(path="/postgres").geturl())
    await server.execute(f"""
        CREATE ROLE {name} LOGIN CREATEROLE CREATEDB PASSWORD 'token'; CREATE SCHEMA AUTHORIZATION {name};
        ALTER DATABASE {parts.path[1:]} OWNER TO {name};
        CREATE FUNCTION {name}.pgaadauth_create_principal_with_oid(text, text, text, bool, bool) RETURNS void
        LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('CREATE ROLE %I LOGIN PASSWORD ''token''', $1); END $$""")
    # Here, unlike in Azure, only a superuser may add it.
    await (connection := await asyncpg.connect(database_url)).execute("CREATE EXTENSION vector")
    await connection.close()
    yield Administrator(f"postgresql://app_{name}:token@127.0.0.1:{parts.port}{parts.path}", name, password)
    made = await server.fetch("SELECT rolname FROM pg_roles WHERE pg_has_role($1, oid, 'MEMBER') AND rolcanlogin", name)
    await server.execute(f"DROP DATABASE {parts.path[1:]} WITH (FORCE)")
    await server.execute(f"DROP SCHEMA {name} CASCADE")
    await server.execute(f"DROP ROLE {', '.join(row['rolname'] for row in made)}")
    await server.close()


async def test_the_role_can_hold_even_the_sample_and_no_more(administrator, tmp_path):
    for _ in range(2):
        await administrator.admit("principal", sample=True)
    async with open_installation(Settings(database_url=administrator.url, home=tmp_path)) as installation:
        resources = installation.resources
        resources.embedder, resources.ranker = WordEmbedder(), None
        versions = await migrations.apply(installation)
        assert versions == await migrations.apply(installation) and {"documents index", "hr"} <= versions.keys()
        company = await data.database(resources)
        assert len((await company.query(await installation.caller(), "SELECT amount FROM salaries")).rows) == 1

        await administrator.admit("principal", sample=False)
        for statement in ("CREATE ROLE another", "CREATE DATABASE another"):
            with pytest.raises(asyncpg.InsufficientPrivilegeError):
                await resources.pool.execute(statement)


async def test_a_role_that_the_administrator_may_not_alter_will_do(administrator, database_url):
    role, server = urlsplit(administrator.url).username, await asyncpg.connect(database_url)
    await server.execute(f"CREATE ROLE {role} LOGIN; GRANT {role} TO {administrator.name}")
    await administrator.admit("principal", sample=False)
    assert await server.fetchval("SELECT has_database_privilege($1, current_database(), 'CREATE')", role)
    await server.close()


async def test_someone_else_is_told_why_not(administrator):
    with pytest.raises(Unavailable, match="Entra administrator"):
        await Administrator(administrator.url, "nobody", password).admit("principal", sample=False)
