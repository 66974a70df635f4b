import pytest

from app.local.sample.office import seed
from app.wiring.office import office as local_office
from plugins.office.plugin import OfficePlugin
from plugins.office.rules import Rules
from tests.office.clerk import NOW, ROOMS, Clerk
from tests.support.entra import StaticCredentials
from tests.support.graph import running_graph


@pytest.fixture
async def graph():
    async with running_graph() as graph:
        await seed(graph, NOW)
        yield graph


@pytest.fixture
async def graph_office(graph):
    from plugins.office.graph import Connection, GraphOffice

    connection = Connection(graph.url, StaticCredentials(), pause=0.01)
    yield GraphOffice(connection, ROOMS)
    await connection.close()


@pytest.fixture(name="local_office")
async def seeded_local_office(resources):
    resources.clock = lambda: NOW
    return await local_office(resources)


@pytest.fixture(params=["local_office", "graph_office"])
def office(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def clerk(local_office):
    return Clerk(OfficePlugin(local_office, Rules()))
