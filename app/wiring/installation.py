"""One installation, whose parts are built when first needed: a quick command stays quick."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from app.local.sample.staff import DEFAULT_USER, staff
from app.settings import Settings
from app.store.people import People
from app.wiring.resources import Resources, open_store
from app.wiring.runtime import Runtime
from plugins.base import Caller, Progress, silent


@dataclass
class Installation:
    resources: Resources
    runtime: Runtime

    async def caller(self, email: str | None) -> Caller:
        people = People(self.resources.pool)
        if self.resources.settings.sample:
            await self.resources.once("sample people", lambda: people.save(person.caller for person in staff()))
        return await people.by_email(email or DEFAULT_USER)


@asynccontextmanager
async def open_installation(settings: Settings, progress: Progress = silent) -> AsyncIterator[Installation]:
    async with AsyncExitStack() as stack:
        runtime = await stack.enter_async_context(Runtime(settings, progress))
        url = await runtime.database_url()
        resources = Resources(
            settings=settings,
            database_url=url,
            pool=await stack.enter_async_context(open_store(url)),
            embedder=runtime.embedder,
            ranker=runtime.ranker,
            progress=progress,
            stack=stack,
        )
        yield Installation(resources, runtime)
