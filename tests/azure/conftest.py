import os

import pytest

from tests.azure.bicep import Bicep, NotInstalled
from tests.azure.cloud import running_cloud
from tests.azure.image import Image
from tests.azure.provisioned import Release
from tests.support.postgres import CACHE


@pytest.fixture
async def cloud(tmp_path, monkeypatch):
    async with running_cloud(tmp_path, monkeypatch) as cloud:
        yield cloud


@pytest.fixture(scope="session")
def bicep():
    try:
        return Bicep(CACHE)
    except NotInstalled as error:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"Bicep cannot be installed from conda-forge: {error}")


@pytest.fixture(scope="session")
def release(bicep):
    """With nothing chosen."""
    return Release.compile(bicep)


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    if not os.environ.get("CONSERJE_TEST_IMAGE"):
        pytest.skip("It installs every package again. Set CONSERJE_TEST_IMAGE=1.")
    return Image(tmp_path_factory.mktemp("image")).build()
