import pytest

from tests.curation.scripts import HR
from tests.page.scripts import SUPPORTED
from tests.support.embedder import BilingualEmbedder
from tests.support.server import serving


@pytest.fixture
async def site(resources):
    resources.embedder = BilingualEmbedder()
    async with serving(resources) as site:
        site.model.always("judge", SUPPORTED)
        yield site
        assert not site.model.unexpected, [(request.agent, request.text[-400:]) for request in site.model.unexpected]


@pytest.fixture
def hr(site):
    return site.client_for(HR)
