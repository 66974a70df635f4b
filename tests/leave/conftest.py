from datetime import UTC, datetime

import pytest

from app.local.sample.staff import DEFAULT_USER, employee
from app.wiring.leave import build, hr_server
from plugins.mcp.client import Client
from plugins.mcp.transports import in_process
from tests.leave.conversation import Conversation
from tests.mcp.talk import attempt

FRIDAY = datetime(2026, 12, 11, 9, tzinfo=UTC)
MANAGER, HR, COLLEAGUE = "manager@example.com", "hr@example.com", "itzel.montiel@example.com"


@pytest.fixture
async def talk(resources):
    resources.clock = lambda: FRIDAY
    plugin = await build(resources)
    return lambda user=DEFAULT_USER, **fields: Conversation(plugin, user, now=resources.clock(), **fields)


@pytest.fixture
async def hr(resources):
    """Call the server's tools directly, as any client that holds an identity could."""
    resources.clock = lambda: FRIDAY
    client = Client("HR system", in_process(await hr_server(resources)), remedy="")

    async def call(tool, user=DEFAULT_USER, key=None, **arguments):
        if tool in ("request_leave", "cancel_leave", "decide_leave"):
            return (await client.repeat(tool, arguments, attempt(user, key))).data
        return (await client.read(tool, arguments, employee(user).caller, "en")).data

    yield call
    await client.aclose()
