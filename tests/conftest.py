import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings as hypothesis_settings

from app.settings import Settings
from app.wiring.resources import Resources, open_store
from tests.support.embedder import WordEmbedder

pytest_plugins = ["tests.support.postgres"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    """A developer's own settings must never reach a test."""
    monkeypatch.setitem(Settings.model_config, "env_file", None)
    for name in list(os.environ):
        if name.startswith("CONSERJE_") and not name.startswith(("CONSERJE_CACHE", "CONSERJE_TEST_")):
            monkeypatch.delenv(name)


@pytest.fixture
async def pool(database_url):
    async with open_store(database_url) as pool:
        yield pool


@pytest.fixture
async def resources(database_url, pool, tmp_path):
    async with AsyncExitStack() as stack:
        settings = Settings(home=tmp_path / "home", database_url=database_url)
        yield Resources(settings=settings, database_url=database_url, pool=pool, embedder=WordEmbedder(), stack=stack)
