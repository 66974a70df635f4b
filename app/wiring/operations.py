"""What an operator does to a whole installation."""

from datetime import timedelta

from app.store import retention
from app.wiring.installation import Installation
from plugins.base.errors import Misconfigured


async def set_up(installation: Installation, *, empty: bool) -> list[str]:
    """Do now what first use would, and check the team against its plugins. Returns the specialists."""
    from app.wiring import documents

    await installation.people()
    if empty:
        await documents.leave_out_sample(installation.resources)
    for name, config in installation.plugins.roster.configs().items():
        plugin = await installation.plugins.of(name)
        provided = {tool.name for tool in await plugin.tools()} if plugin and config.mcp else set(config.tools)
        if missing := [tool for tool in config.tools if tool not in provided]:
            raise Misconfigured(f"specialists.{name}.tools: its server has no tool {missing[0]!r}.")
    return list(installation.plugins.roster.specialists)


async def purge(installation: Installation, days: int | None = None) -> dict[str, int]:
    """Delete whatever is past the retention period."""
    resources = installation.resources
    if (days := days or resources.settings.retention_days) is None:
        raise Misconfigured("No retention period is set. Set CONSERJE_RETENTION_DAYS, or give --days.")
    return await retention.purge(resources.pool, resources.clock() - timedelta(days=days))


async def erase(installation: Installation, email: str) -> dict[str, int]:
    """Erase a person from every store. Their record goes last, so that an interrupted erasure can be repeated."""
    person = await (await installation.people()).by_email(email, inactive=True)
    await installation.assistant.approvals.open(person)
    await installation.plugins.forget(person)
    return await retention.erase(installation.resources.pool, person)
