"""One installation, whose parts are built when first needed: a quick command stays quick."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from app.local.sample.staff import DEFAULT_USER, staff
from app.settings import Settings
from app.store.people import People
from app.wiring import azure
from app.wiring.resources import Resources, open_store
from app.wiring.runtime import Runtime
from plugins.base import Caller, Progress, silent
from plugins.base.errors import Forbidden, SignInRequired

if TYPE_CHECKING:
    from app.assistant import Assistant
    from app.wiring.models import Models
    from app.wiring.plugins import Plugins


@dataclass
class Installation:
    resources: Resources
    runtime: Runtime

    @cached_property
    def plugins(self) -> Plugins:
        from app.wiring.plugins import Plugins, load_roster

        return Plugins(self.resources, load_roster(self.resources.settings))

    @cached_property
    def models(self) -> Models:
        from app.wiring import models

        return models.build(self.resources, self.runtime)

    @cached_property
    def assistant(self) -> Assistant:
        from app.wiring import assistant

        return assistant.build(self.plugins, lambda: self.models)

    async def people(self) -> People:
        people = People(self.resources.pool)
        if self.resources.settings.sample:
            await self.resources.once("sample people", lambda: people.save(person.caller for person in staff()))
        return people

    async def caller(self, email: str | None = None) -> Caller:
        """Who is at the terminal: whoever signed in where Entra is configured, and otherwise whoever they say."""
        if not self.resources.settings.entra:
            return await (await self.people()).by_email(DEFAULT_USER if email is None else email)
        if email is not None:
            raise Forbidden("--user is refused where Entra sign-in is configured. Run `conserje login`.")
        return await self._signed_in()

    async def _signed_in(self) -> Caller:
        """With the Entra groups that a server last saw, or their cards would look as if access had been lost."""
        from app.identity.access import Access
        from app.local.login import signed_in_email
        from app.store.links import Links, install

        settings, pool = self.resources.settings, self.resources.pool
        if (email := signed_in_email(settings)) is None:
            raise SignInRequired("Nobody is signed in. Run `conserje login`.")
        person = await (await self.people()).by_email(email)
        await install(pool)
        link = await Links(pool).of_user(person.id)
        return Access(settings.groups, {}, settings.pilot).caller(person, link.group_ids if link else frozenset())


@asynccontextmanager
async def open_installation(settings: Settings, progress: Progress = silent) -> AsyncIterator[Installation]:
    async with AsyncExitStack() as stack:
        identity = azure.identity(settings)
        if settings.insights_connection:
            from app.telemetry import insights

            exporters = insights.start(settings.insights_connection, identity.blocking if identity else None)
            stack.callback(exporters.flush)
        runtime = await stack.enter_async_context(open_runtime(settings, identity, progress))
        url = await runtime.database_url()
        password = azure.database_password(url, identity)
        resources = Resources(
            settings=settings,
            database_url=url,
            database_password=password,
            pool=await stack.enter_async_context(open_store(url, password)),
            embedder=runtime.embedder,
            ranker=runtime.ranker,
            azure_credential=identity,
            progress=progress,
            stack=stack,
        )
        yield Installation(resources, runtime)


@asynccontextmanager
async def open_runtime(
    settings: Settings, identity: azure.AzureIdentity | None, progress: Progress
) -> AsyncIterator[Runtime]:
    """With Foundry's embedder, where a deployment is named. Like any remote one, it comes with no ranker."""
    foundry = azure.foundry(settings, identity)
    if not foundry or not settings.embedding_model or settings.embedding_url:
        async with Runtime(settings, progress) as runtime:
            yield runtime
        return
    remote = settings.model_copy(update={"embedding_url": foundry.inference_url})
    async with Runtime(remote, progress) as runtime:
        runtime.embedder = embedder = foundry.embedder(settings.embedding_model)
        try:
            yield runtime
        finally:
            await embedder.close()
