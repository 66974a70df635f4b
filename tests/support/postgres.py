"""A real PostgreSQL server for the whole test run, and an empty database for each test."""

import asyncio
import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import pytest

from app.local.cluster import Cluster
from app.local.programs import postgres_programs
from app.settings.runtime import default_cache
from plugins.base import silent

CACHE = Path(os.environ.get("CONSERJE_CACHE") or default_cache()).expanduser().resolve()
THROWAWAY = {"fsync": "off", "full_page_writes": "off", "max_connections": "300", "scram_iterations": "16"}


def _programs():
    # In a thread, because this can be reached while a test's event loop is current.
    with ThreadPoolExecutor() as thread:
        return thread.submit(asyncio.run, postgres_programs(CACHE, silent)).result()


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """The server in CONSERJE_TEST_SERVER, or else an embedded one. Each xdist worker then has its own."""
    if url := os.environ.get("CONSERJE_TEST_SERVER"):
        yield url
        return
    cluster = Cluster(tmp_path_factory.mktemp("server"), THROWAWAY)
    try:
        yield cluster.start(_programs())
    finally:
        cluster.stop()


@asynccontextmanager
async def new_database(server_url):
    name = f"test_{secrets.token_hex(6)}"
    admin = await asyncpg.connect(server_url)
    try:
        await admin.execute(f"CREATE DATABASE {name}")
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        await admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
        await admin.close()


@pytest.fixture
async def database_url(server_url):
    async with new_database(server_url) as url:
        yield url
