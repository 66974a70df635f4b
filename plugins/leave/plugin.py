"""The `leave` specialist's tools."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel

from plugins.base import DECLINE, Action, Awaiting, Briefing, Call, DayOff, Job, Outcome, Plugin, Tool
from plugins.leave.contract import MAX_SPAN_DAYS, YEARS, Check, CheckQuery, StatusQuery
from plugins.leave.drafts import BalanceDraft, CalendarDraft, CheckDraft, StatusDraft
from plugins.leave.reads import Reads
from plugins.leave.requesting import RequestLeave
from plugins.leave.settling import CancelLeave, DecideLeave, awaiting
from plugins.leave.system import Denied, System, ending
from plugins.leave.wishes import weekdays
from plugins.mcp.client import Client

READS: dict[str, type[BaseModel]] = {
    "leave_balance": BalanceDraft,
    "leave_status": StatusDraft,
    "team_calendar": CalendarDraft,
    "check_leave": CheckDraft,
}
WRITES = (RequestLeave, CancelLeave, DecideLeave)
SERVER_TOOLS = (*READS, *(write.name for write in WRITES), "find_people")


class LeavePlugin(Plugin):
    def __init__(self, client: Client) -> None:
        self.system = System(client)
        reads = Reads(self.system)
        self._reads = [_tool(name, draft, getattr(reads, name)) for name, draft in READS.items()]
        self._writes: list[Action[Any, Any]] = []

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        remote = {tool.name: tool.version for tool in await self.system.client.tools(SERVER_TOOLS)}
        if [write.version for write in self._writes] != [remote[write.name] for write in WRITES]:
            self._writes = [write(self.system, remote[write.name]) for write in WRITES]
        return [*self._reads, *self._writes]

    async def begin(self, job: Job, call: Call) -> Briefing:
        """A write looks up and checks all that it needs, so its task is not offered the reads."""
        writes = [write.name for write in WRITES if write.name in job.writes]
        return Briefing(offers=dict.fromkeys([*(writes or READS), DECLINE]))

    async def awaiting(self, job: Job) -> Sequence[Awaiting]:
        """The soonest first. Nothing awaits someone whom the HR system does not know."""
        try:
            found = await self.system.requests(StatusQuery(to_decide=True), job)
        except Denied:
            return ()
        pending = sorted((one for one in found if one.state == "pending"), key=lambda one: (one.first_day, one.id))
        return [awaiting(one, job.language) for one in pending]

    async def days_off(self, job: Job, first: date, last: date) -> Sequence[DayOff]:
        if (last - first).days >= MAX_SPAN_DAYS or last.year not in YEARS:
            return ()
        check = await self.system.read("check_leave", CheckQuery(first_day=first, last_day=last), Check, job)
        holidays = {one.day: DayOff(day=one.day, holiday=one.name) for one in check.holidays}
        leave = [
            DayOff(day=day, half=one.half_on(day), approved=one.state == "approved")
            for one in await self.system.requests(StatusQuery(), job)
            if one.state in ("pending", "approved")
            for day in weekdays(max(first, one.first_day), min(last, one.last_day))
            if day not in holidays
        ]
        return sorted([*holidays.values(), *leave], key=lambda one: one.day)


def _tool(name: str, draft: type[BaseModel], read: Callable[[Any, Job], Awaitable[Outcome]]) -> Tool[Any]:
    async def run(arguments: BaseModel, job: Job) -> Outcome:
        return await ending(read(arguments, job))

    return Tool(name, inspect.getdoc(read) or name, draft, run)
