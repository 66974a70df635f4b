"""A real PostgreSQL server for the whole test run, and an empty database for each test."""

import os
import secrets
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import asyncpg
import pytest


@pytest.fixture(scope="session")
def server_url():
    return os.environ["CONSERJE_TEST_SERVER"]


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
