import gzip
import shutil
from dataclasses import replace
from datetime import datetime

import asyncpg
import pytest

from app.local.models import EMBEDDER
from tests.support.embedder import WordEmbedder
from tests.support.postgres import new_database
from tests.support.server import serving
from tests.upgrade.release import MANIFEST, RELEASED


@pytest.fixture
async def database_url(server_url):
    async with new_database(server_url) as url:
        connection = await asyncpg.connect(url)
        await connection.execute(gzip.decompress((RELEASED / "home.sql.gz").read_bytes()).decode())
        await connection.close()
        yield url


@pytest.fixture
async def site(resources, tmp_path):
    """Today's server over the released home, an hour after its last question."""
    folder = shutil.copytree(RELEASED, tmp_path / "released")
    now = datetime.fromisoformat(f"{MANIFEST['day']}T21:15Z")
    # Under the stored vectors' name, or the documents would be indexed again.
    then = replace(resources, clock=lambda: now, embedder=WordEmbedder(EMBEDDER))
    async with serving(then, team=folder / "team.toml") as site:
        yield site
