"""The operator's façade: what is done to a whole installation, from a terminal or through the server."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

from pydantic import JsonValue

from app import telemetry
from app.core.views import Account, Verification
from app.store import audit_search, links, retention
from app.store.audit import AuditTrail, operation
from app.store.proposals import Proposals
from app.wiring.installation import Installation
from plugins.base import Caller, State
from plugins.base.errors import Misconfigured
from plugins.base.postgres import Pool

if TYPE_CHECKING:
    from app.identity.importing import Imported


@dataclass(frozen=True)
class Operations:
    installation: Installation

    @property
    def _pool(self) -> Pool:
        return self.installation.resources.pool

    async def set_up(self, *, empty: bool) -> list[str]:
        """Do now what first use would, and check the team against its plugins. Returns the specialists."""
        from app.wiring import documents

        plugins = self.installation.plugins
        await self.installation.people()
        if empty:
            await documents.leave_out_sample(self.installation.resources)
        for name, config in plugins.roster.configs().items():
            plugin = await plugins.of(name)
            provided = {tool.name for tool in await plugin.tools()} if plugin and config.mcp else set(config.tools)
            if missing := [tool for tool in config.tools if tool not in provided]:
                raise Misconfigured(f"specialists.{name}.tools: its server has no tool {missing[0]!r}.")
        return list(plugins.roster.specialists)

    async def writes_enabled(self) -> bool:
        return self.installation.resources.settings.writes and await Proposals(self._pool).writes_enabled()

    async def switch_writes(self, enabled: bool, operator_id: str) -> None:
        await Proposals(self._pool).switch_writes(enabled, operator_id)

    async def accounts(self) -> list[Account]:
        return await (await self.installation.people()).everyone()

    async def groups(self) -> list[str]:
        """Those that somebody is in, and those that sign-in can give."""
        configured = (name for _id, name in self.installation.resources.settings.groups)
        return sorted({*await (await self.installation.people()).groups(), *configured})

    async def import_people(self, name: str, data: bytes, *, complete: bool) -> "Imported":
        from app.identity.importing import import_people

        await links.install(self._pool)
        await self.installation.people()
        return await import_people(self._pool, name, data, complete=complete)

    async def set_active(self, email: str, active: bool) -> None:
        people = await self.installation.people()
        await people.set_active((await people.find(email)).id, active)

    async def unlink(self, email: str) -> bool:
        """Whether they had an Entra account to forget."""
        await links.install(self._pool)
        person = await (await self.installation.people()).find(email)
        return await links.Links(self._pool).remove(person.id)

    async def purge(self, days: int | None = None) -> dict[str, int]:
        """Delete whatever is past the retention period."""
        resources = self.installation.resources
        if (days := days or resources.settings.retention_days) is None:
            raise Misconfigured("No retention period is set. Set CONSERJE_RETENTION_DAYS, or give --days.")
        return await retention.purge(self._pool, resources.clock() - timedelta(days=days))

    async def erase(self, email: str) -> dict[str, int]:
        """Erase a person from every store. Their record goes last, so that an interrupted erasure can be repeated."""
        person = await (await self.installation.people()).by_email(email, inactive=True)
        await self.installation.assistant.approvals.open(person)
        await self.installation.plugins.forget(person)
        return await retention.erase(self._pool, person)

    async def record(self, operator: Caller, action: str, **details: JsonValue) -> None:
        await AuditTrail(self._pool).add(operation(operator, action, **details))

    def audit(self, **filters: str | None) -> AsyncGenerator[State]:
        return audit_search.search(self._pool, **filters)

    async def verify_audit(self, head: str | None) -> Verification:
        found = await AuditTrail(self._pool).verify(head and head.strip().lower())
        outcome = "valid" if found.valid else "broken"
        telemetry.event("audit_check", outcome=outcome, records=found.records, head=found.head)
        return found
