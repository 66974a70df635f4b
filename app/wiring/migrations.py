"""Doing before a release what its replicas would otherwise do when they start."""

from app.settings import Settings
from app.store.roles import Administrator
from app.wiring import azure, leave
from app.wiring.installation import Installation
from plugins.base.errors import Misconfigured


async def admit(settings: Settings, administrator: str, identity: str, principal: str) -> None:
    password = azure.database_password(settings.database_url, azure.AzureIdentity(azure.credential(identity)))
    if password is None:
        raise Misconfigured("An administrator is only for PostgreSQL in Azure. Check CONSERJE_DATABASE_URL.")
    await Administrator(str(settings.database_url), administrator, password).admit(principal, sample=settings.sample)


async def apply(installation: Installation) -> dict[str, int]:
    """Each part migrates when it is built. Returns their versions."""
    from app.jobs import tables
    from app.store import links

    resources = installation.resources
    await installation.people()
    await links.install(resources.pool)
    await tables.install(resources.pool)
    for name in installation.plugins.roster.configs():
        await installation.plugins.of(name)
    if leave.enabled(resources.settings):
        await leave.install(resources)
    rows = await resources.pool.fetch("SELECT part, max(version) FROM conserje.migrations GROUP BY 1 ORDER BY 1")
    return {row["part"]: row["max"] for row in rows}
