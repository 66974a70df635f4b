"""How a request reaches a group: as a thread here, or as the employee's own mail to its help desk."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from app.store.escalations import Escalations
from app.store.links import Links, install
from app.store.people import People
from app.wiring import office
from app.wiring.resources import Resources
from plugins.base import Attempt, Plugin
from plugins.base.errors import NoEffect
from plugins.escalations.groups import Group
from plugins.escalations.plugin import Escalating, Request
from plugins.office.office import Office
from plugins.office.writes import Mail


def build(resources: Resources, groups: Mapping[str, Group]) -> Plugin:
    return Escalating(groups, _Delivery(resources))


@dataclass
class _Delivery:
    resources: Resources
    _office: Office | None = None
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def is_staffed(self, group: str) -> bool:
        return bool(await self._members(group))

    async def send(self, request: Request, attempt: Attempt) -> str:
        if request.mail:
            mail = Mail(to=(request.mail,), subject=request.subject, body=request.text)
            return await (await self._mailbox()).send(mail, attempt)
        members = await self._members(request.group)
        await Escalations(self.resources.pool).open(attempt.caller, attempt.key, request.group, request.text, members)
        return attempt.key

    async def trace(self, request: Request, attempt: Attempt) -> str | None:
        if request.mail:
            return await (await self._mailbox()).trace(attempt)
        if not await Escalations(self.resources.pool).exists(attempt.key):
            raise NoEffect("The request was not sent. Approve it again.")
        return attempt.key

    async def _members(self, group: str) -> list[str]:
        """By their records, and by the Entra groups that they had when last seen."""
        pool, linked = self.resources.pool, list[str]()
        if group_ids := [group_id for group_id, name in self.resources.settings.groups if name == group]:
            await install(pool)
            linked = await Links(pool).users_in(group_ids)
        return await People(pool).addresses_in(group, linked)

    async def _mailbox(self) -> Office:
        async with self._lock:
            self._office = self._office or await office.office(self.resources)
        return self._office
