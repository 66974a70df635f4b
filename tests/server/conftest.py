from contextlib import AsyncExitStack

import pytest

from tests.server.scripts import Gate
from tests.support.issuer import running_issuer
from tests.support.server import serving
from tests.support.team import ScriptedModel, plan
from tests.team.miniature import TEAM, Ledger, PostRoom, Shelf


@pytest.fixture
def model():
    return ScriptedModel().always("supervisor", plan(reply="greeting"))


@pytest.fixture
def post():
    return PostRoom()


@pytest.fixture
def gate(model):
    """Holds the planner until it is opened."""
    gate = Gate()
    model.always("supervisor", gate)
    return gate


@pytest.fixture
def replica(resources, tmp_path, model, post):
    """A context manager for one replica of the miniature team."""
    (team := tmp_path / "team.toml").write_text(TEAM, encoding="utf-8")
    plugins = {"documents": Shelf(), "data": Ledger(), "actions": post}
    return lambda **settings: serving(resources, model, plugins=plugins, team=team, **settings)


@pytest.fixture
async def start(replica):
    """Starts a replica that lasts until the test ends."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(replica(**settings))


@pytest.fixture
async def site(start):
    return await start()


@pytest.fixture
def issuer(tmp_path, monkeypatch):
    with running_issuer(tmp_path, monkeypatch) as issuer:
        yield issuer
