from dataclasses import replace
from datetime import UTC, datetime

import pytest

from plugins.mcp import transports
from plugins.mcp.client import Client
from plugins.mcp.plugin import McpPlugin
from tests.mcp.fleet import READS, TEAM, WRITES, Chat, server
from tests.support.team import Harness

FRIDAY = datetime(2026, 12, 11, 9, tzinfo=UTC)


@pytest.fixture
async def plugin():
    client = Client("fleet", transports.in_process(server._mcp_server), remedy="")
    yield McpPlugin(client, READS + WRITES, READS, idempotent=False)
    await client.aclose()


@pytest.fixture
def chat(resources, plugin, tmp_path):
    (team := tmp_path / "team.toml").write_text(TEAM)
    friday = replace(resources, clock=lambda: FRIDAY)
    return lambda profile: Chat(Harness(friday, profile, team=team, plugins={"fleet": plugin}), profile)
