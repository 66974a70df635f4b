"""The office: Microsoft Graph where Entra ID is configured, and otherwise the local one."""

import asyncio

from app.store.people import People
from app.wiring.resources import Resources
from plugins.base import Plugin
from plugins.base.postgres import migrate
from plugins.office.local import MIGRATIONS, LocalOffice
from plugins.office.office import Office
from plugins.office.rules import Rules


async def build(resources: Resources) -> Plugin:
    from plugins.office.plugin import OfficePlugin

    settings = resources.settings
    return OfficePlugin(await office(resources), Rules(settings.company_domains, settings.external_recipients))


async def office(resources: Resources) -> Office:
    return await (_graph if resources.settings.entra else _local)(resources)


async def _local(resources: Resources) -> Office:
    await migrate(resources.pool, "office", MIGRATIONS)
    local = LocalOffice(resources.pool)
    if resources.settings.sample:
        from app.local.sample.office import seed

        await resources.once("sample office", lambda: seed(local, resources.clock()))
    return local


async def _graph(resources: Resources) -> Office:
    from app.local.login import Login
    from plugins.office.graph import Connection, GraphOffice, warm

    settings = resources.settings
    connection = Connection(settings.graph_url, resources.credentials or Login(settings))
    resources.stack.push_async_callback(connection.close)
    await asyncio.to_thread(warm)
    return GraphOffice(connection, settings.rooms, People(resources.pool).placements)
