"""A real server on loopback, in the test's own event loop, over a scripted model."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

import httpx

from app.channels.web.running import listen, running
from app.settings import Settings
from app.wiring.server import Server, build
from plugins.base.postgres import open_pool
from tests.support.team import Harness, ScriptedModel

PATIENCE_SECONDS = 60


@dataclass
class Site:
    url: str
    server: Server
    harness: Harness
    stack: AsyncExitStack

    def __post_init__(self):
        self.model, self.client = self.harness.model, self.client_for()

    def client_for(self, email=None, *, token=None):
        headers = {"X-Conserje-User": email} if email else {}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.AsyncClient(
            base_url=self.url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False
        )
        self.stack.push_async_callback(client.aclose)
        return client

    async def idle(self):
        """Wait until every job has been delivered."""
        await until(
            lambda: self.server.resources.pool.fetchval("SELECT bool_and(closed) IS NOT false FROM server.jobs")
        )


async def until(condition):
    """Poll an async function until it gives something true, and return that."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (found := await condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.03)
    return found


@asynccontextmanager
async def serving(resources, model=None, profile="large", plugins=None, *, prepare=None, **settings):
    """One replica, with a pool of its own. `prepare` is given the `Server` before it starts."""
    async with AsyncExitStack() as stack:
        given = {name: getattr(resources.settings, name) for name in resources.settings.model_fields_set}
        chosen = Settings(**{"workers": 8, "drain_seconds": 0, **given, **settings})
        listener = stack.enter_context(listen(chosen, "127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        chosen.public_url = chosen.public_url or (url if chosen.entra else None)
        pool = await open_pool(resources.database_url, setting="CONSERJE_TEST_SERVER")
        stack.push_async_callback(pool.close)
        own = replace(resources, settings=chosen, pool=pool, stack=await stack.enter_async_context(AsyncExitStack()))
        harness = Harness(own, profile, plugins=plugins, model=model or ScriptedModel())
        server = await build(harness.installation)
        if prepare:
            prepare(server)
        await stack.enter_async_context(running(server, listener))
        yield Site(url, server, harness, stack)
