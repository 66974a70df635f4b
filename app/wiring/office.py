"""The office: Microsoft Graph where Entra ID is configured, and otherwise the local one."""

import asyncio

from app.store.people import People
from app.wiring.resources import Resources
from plugins.base import Plugin
from plugins.base.postgres import migrate
from plugins.office.local import MIGRATIONS, LocalOffice
from plugins.office.office import DaysOff, Office, no_days_off
from plugins.office.rules import Rules


async def build(resources: Resources, days_off: DaysOff = no_days_off) -> Plugin:
    from plugins.office.plugin import OfficePlugin

    settings = resources.settings
    rules = Rules(settings.company_domains, settings.external_recipients, announce=not settings.entra)
    return OfficePlugin(await office(resources), rules, days_off)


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
