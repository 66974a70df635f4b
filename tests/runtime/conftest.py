import pytest
from aiohttp.test_utils import TestServer

from app.local import lease
from tests.runtime.hub import Hub


@pytest.fixture
async def home(tmp_path):
    """With a space and an accent, too long for a Unix socket, and under a folder that only its owner may enter."""
    home = tmp_path / ("mi compañía " * 10).strip() / "home"
    yield home
    await lease.stop(home)


@pytest.fixture
async def hub(monkeypatch):
    hub = Hub()
    async with TestServer(hub.application()) as server:
        monkeypatch.setenv("HF_ENDPOINT", str(server.make_url("/")))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_TOKEN", raising=False)
        monkeypatch.setattr("app.local.model_files.hub.PAUSE_SECONDS", 0)
        yield hub
