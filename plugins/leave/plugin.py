"""The `leave` specialist's tools."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from semantic_kernel.functions import kernel_function

from plugins.base import DECLINE, Action, Awaiting, Briefing, Call, DayOff, Job, Outcome, Plugin, Tool
from plugins.leave.contract import MAX_SPAN_DAYS, YEARS, Check, CheckQuery, StatusQuery
from plugins.leave.drafts import BalanceDraft, CalendarDraft, CheckDraft, StatusDraft
from plugins.leave.reads import Reads
from plugins.leave.requesting import RequestLeave
from plugins.leave.settling import CancelLeave, DecideLeave, awaiting
from plugins.leave.system import HrRefusal, System, ending
from plugins.leave.wishes import weekdays
from plugins.mcp.client import Client

READS = ("leave_balance", "leave_status", "team_calendar", "check_leave")
WRITES = (RequestLeave, CancelLeave, DecideLeave)
SERVER_TOOLS = (*READS, *(write.name for write in WRITES), "find_people")


class LeavePlugin(Plugin):
    def __init__(self, client: Client) -> None:
        self.system = System(client)
        self.reads = Reads(self.system)

    @kernel_function
    async def leave_balance(self, draft: BalanceDraft, job: Job) -> Outcome:
        """Holiday days left, taken, pending and carried over."""
        return await ending(self.reads.leave_balance(draft, job))

    @kernel_function
    async def leave_status(self, draft: StatusDraft, job: Job) -> Outcome:
        """The dates and state of leave requests, and those awaiting a manager's decision."""
        return await ending(self.reads.leave_status(draft, job))

    @kernel_function
    async def team_calendar(self, draft: CalendarDraft, job: Job) -> Outcome:
        """Who is away, or when one colleague is."""
        return await ending(self.reads.team_calendar(draft, job))

    @kernel_function
    async def check_leave(self, draft: CheckDraft, job: Job) -> Outcome:
        """Whether some dates would work and what they would cost, without requesting them."""
        return await ending(self.reads.check_leave(draft, job))

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        remote = {tool.name: tool.version for tool in await self.system.client.tools(SERVER_TOOLS)}
        if [write.version for write in self.actions] != [remote[write.name] for write in WRITES]:
            self.actions = [write(self.system, remote[write.name]) for write in WRITES]
        return await super().tools()

    async def begin(self, job: Job, call: Call) -> Briefing:
        """A write looks up and checks all that it needs, so its task is not offered the reads."""
        writes = [write.name for write in WRITES if write.name in job.writes]
        return Briefing(offers=dict.fromkeys([*(writes or READS), DECLINE]))

    async def awaiting(self, job: Job) -> Sequence[Awaiting]:
        """The soonest first. Nothing awaits someone whom the HR system does not know."""
        try:
            found = await self.system.requests(StatusQuery(to_decide=True), job)
        except HrRefusal:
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
