"""The `actions` specialist's plugin."""

from collections.abc import Sequence
from typing import Any

from plugins.base import DECLINE, REPORT, Action, Briefing, Call, Caller, Employee, Job, Plugin, Schema, Tool, narrow
from plugins.base.errors import ConserjeError
from plugins.office import reads
from plugins.office.auto_reply import SetAutoReply
from plugins.office.changes import CancelEvent, MoveEvent
from plugins.office.drafts import REVISING
from plugins.office.invitations import RespondEvent
from plugins.office.mail import ReplyMail, SaveDraft, SendMail
from plugins.office.meetings import CreateEvent
from plugins.office.office import DaysOff, Office, no_days_off
from plugins.office.rules import Rules


class OfficePlugin(Plugin):
    def __init__(self, office: Office, rules: Rules, days_off: DaysOff = no_days_off) -> None:
        self.office = office
        actions = (SendMail, ReplyMail, SaveDraft, CreateEvent, MoveEvent, CancelEvent, RespondEvent, SetAutoReply)
        writes = (action(office, rules, days_off) for action in actions)
        self._tools: dict[str, Tool[Any] | Action[Any, Any]] = {
            one.name: one for one in (*reads.tools(office), *writes)
        }

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        return list(self._tools.values())

    async def begin(self, job: Job, call: Call) -> Briefing:
        """A write finds its own people, mail and meeting, so it is offered without the reads."""
        names = [name for name in job.writes if name in self._tools]
        if not names:
            names = [name for name, tool in self._tools.items() if isinstance(tool, Tool)]
        elif ReplyMail.name in names and not job.revises:
            names.append("read_mail")
        offers = {name: self._schema(name, job) for name in names}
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

    def _schema(self, name: str, job: Job) -> Schema:
        draft = self._tools[name].arguments
        unused = [field for field in REVISING if field in draft.model_fields and not job.revises]
        return narrow(draft, **dict.fromkeys(unused))
