"""SharePoint and OneDrive: the application's token for syncing, and each employee's for checking."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from app.wiring.resources import Resources
from plugins.base import Credentials
from plugins.base.errors import Misconfigured
from plugins.documents.library import Library
from plugins.documents.sources import PERMISSION
from plugins.documents.sources.access import Access
from plugins.documents.sources.store import Store
from plugins.documents.sync.manager import Sources

if TYPE_CHECKING:
    from app.identity.application import Application
    from plugins.documents.sources.graph import Crawler, Graph

APPLICATION_SCOPE = "https://graph.microsoft.com/.default"
SPARE_SECONDS = 240


def access(resources: Resources) -> Access:
    return Access(Store(resources.pool), _Microsoft(resources).as_employees)


def sources(resources: Resources, library: Library) -> Sources:
    return Sources(Store(resources.pool), library, _Microsoft(resources).as_application)


@dataclass
class _Microsoft:
    """Nothing is imported or signed in to until a source needs it."""

    resources: Resources
    _graph: Graph | None = None
    _login: Credentials | None = None
    _application: Application | None = None
    _token: tuple[str, float] = field(default=("", 0), repr=False)

    async def as_employees(self) -> tuple[Graph, Credentials]:
        from app.local.login import Login

        self._login = self._login or Login(self.resources.settings)
        return await self._connected(), self.resources.credentials or self._login

    async def as_application(self) -> Crawler:
        graph = await self._connected()
        from plugins.documents.sources.graph import Crawler

        return Crawler(graph, self._application_token)

    async def _connected(self) -> Graph:
        settings = self.resources.settings
        if not settings.entra:
            raise Misconfigured("SharePoint needs sign-in. Set CONSERJE_TENANT_ID and CONSERJE_CLIENT_ID.")
        if self._graph is None:
            await asyncio.to_thread(import_module, "plugins.documents.sources.graph")  # the SDK takes a second
        if self._graph is None:
            from plugins.documents.sources.graph import Graph

            self._graph = Graph(settings.graph_url)
            self.resources.stack.push_async_callback(self._graph.close)
        return self._graph

    async def _application_token(self) -> str:
        from app.wiring.sign_in import registration
        from plugins.office.entra import access_token

        if self._token[1] < time.monotonic():
            self._application = self._application or registration(self.resources)
            reply, _ = await self._application.call(lambda client: client.acquire_token_for_client([APPLICATION_SCOPE]))
            token = access_token(reply, [PERMISSION], "Check the app registration.")
            self._token = token, time.monotonic() + int(reply.get("expires_in", 0)) - SPARE_SECONDS
        return self._token[0]
