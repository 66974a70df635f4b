import pytest

from tests.support.team import Harness
from tests.team.miniature import TEAM, Ledger, PostRoom, Shelf


@pytest.fixture
def make(resources, tmp_path):
    """A harness over the miniature team. `extra` is appended to its team file."""

    def make(profile="large", extra="", team=TEAM, **plugins):
        path = tmp_path / "team.toml"
        path.write_text(team + extra, encoding="utf-8")
        plugins = {"documents": Shelf(), "data": Ledger(), "actions": PostRoom()} | plugins
        harness = Harness(resources, profile, team=path, plugins=plugins)
        harness.shelf, harness.ledger, harness.post = plugins["documents"], plugins["data"], plugins["actions"].send
        return harness

    return make


@pytest.fixture
def team(make):
    return make()
