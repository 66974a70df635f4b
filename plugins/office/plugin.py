"""The `actions` specialist's plugin."""

from collections.abc import Awaitable, Callable

from pydantic import BaseModel
from semantic_kernel.functions import kernel_function

from plugins.base import (
    DECLINE,
    REPORT,
    Briefing,
    Call,
    Caller,
    Employee,
    Job,
    Outcome,
    Plugin,
    Schema,
    Tool,
    narrow,
)
from plugins.base.errors import ConserjeError
from plugins.office import reads
from plugins.office.calendar.changes import CancelEvent, MoveEvent
from plugins.office.calendar.invitations import RespondEvent
from plugins.office.calendar.meetings import CreateEvent
from plugins.office.context import Draft, Interrupted, OfficeContext
from plugins.office.drafts import REVISING, AgendaQuery, PersonQuery, SlotQuery, WhichMail
from plugins.office.mail.auto_reply import SetAutoReply
from plugins.office.mail.sending import ReplyMail, SaveDraft, SendMail
from plugins.office.office import DaysOff, Office, no_days_off
from plugins.office.rules import Rules


class OfficePlugin(Plugin):
    def __init__(self, office: Office, rules: Rules, days_off: DaysOff = no_days_off) -> None:
        self.office = office
        actions = (SendMail, ReplyMail, SaveDraft, CreateEvent, MoveEvent, CancelEvent, RespondEvent, SetAutoReply)
        self.actions = [action(office, rules, days_off) for action in actions]

    @kernel_function
    async def find_person(self, query: PersonQuery, job: Job) -> Outcome:
        """Look up a colleague, anyone's manager or the employee's team."""
        return await self._read(reads.find_person, query, job)

    @kernel_function
    async def read_mail(self, query: WhichMail, job: Job) -> Outcome:
        """Search and read the employee's inbox, newest first."""
        return await self._read(reads.read_mail, query, job)

    @kernel_function
    async def agenda(self, query: AgendaQuery, job: Job) -> Outcome:
        """List the employee's meetings."""
        return await self._read(reads.agenda, query, job)

    @kernel_function
    async def free_slots(self, query: SlotQuery, job: Job) -> Outcome:
        """List the times when the employee and others are all free."""
        return await self._read(reads.free_slots, query, job)

    async def begin(self, job: Job, call: Call) -> Briefing:
        """A write finds its own people, mail and meeting, so it is offered without the reads."""
        tools = {tool.name: tool for tool in await self.tools()}
        names = [name for name in job.writes if name in tools]
        if not names:
            names = [name for name, tool in tools.items() if isinstance(tool, Tool)]
        elif ReplyMail.name in names and not job.revises:
            names.append("read_mail")
        offers = {name: _schema(tools[name].arguments, job) for name in names}
        return Briefing(offers=offers | dict.fromkeys([REPORT, DECLINE] if "read_mail" in names else [DECLINE]))

    async def employee(self, caller: Caller) -> Employee:
        """Empty while the directory cannot be read: a question about something else must not fail for that."""
        try:
            own, manager = await self.office.person(caller, caller.email), await self.office.manager(caller)
        except ConserjeError:
            return Employee()
        return Employee(department=own.department if own else "", manager=manager.name if manager else "")

    async def forget(self, caller: Caller) -> None:
        await self.office.forget(caller)

    async def _read(
        self, read: Callable[[Draft, OfficeContext], Awaitable[Outcome]], query: Draft, job: Job
    ) -> Outcome:
        try:
            return await read(query, OfficeContext.of(self.office, job, query))
        except Interrupted as interruption:
            return interruption.outcome


def _schema(draft: type[BaseModel], job: Job) -> Schema:
    unused = [field for field in REVISING if field in draft.model_fields and not job.revises]
    return narrow(draft, **dict.fromkeys(unused))
