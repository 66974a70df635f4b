"""The `actions` specialist's plugin."""

import re
from collections.abc import Sequence
from typing import Any

from plugins.base import (
    DECLINE,
    Action,
    Briefing,
    Call,
    Caller,
    Employee,
    Example,
    Foreign,
    Job,
    Outcome,
    Plugin,
    Tool,
    narrow,
)
from plugins.base.errors import ConserjeError
from plugins.language.words import fold
from plugins.office import reads
from plugins.office.addressing import address
from plugins.office.changes import CancelEvent, MoveEvent
from plugins.office.desk import Desk
from plugins.office.dialogue import open_thread
from plugins.office.drafts import MailDraft
from plugins.office.mail import MailAction, ReplyMail, SendMail
from plugins.office.meetings import CreateEvent
from plugins.office.office import Office
from plugins.office.rules import Rules

# How many of the likeliest tools a small model chooses among.
SHORTLIST = 3
REPLY_TOKENS = 16
REQUEST_LENGTH = 300

_ORDER = r"(?:^|[,;] |\b(?:please|you|mejor|favor) )"
_VERBS = {
    ReplyMail.name: re.compile(rf"{_ORDER}(?:reply|respond|answer|(?:contesta|responde)(?:les?)?)\b"),
    MoveEvent.name: re.compile(
        rf"{_ORDER}(?:move|reschedule|postpone|(?:pasa|cambia)l[ao]"
        r"|(?:mueve|aplaza|retrasa|adelanta|reprograma)(?:me)?(?:l[ao])?)\b"
    ),
    CancelEvent.name: re.compile(rf"{_ORDER}(?:cancel|scrap|call off|(?:anula|cancela|suspende)(?:me)?(?:l[ao])?)\b"),
}
_EXAMPLES = (
    Example("Let Hugo know that the demo is cancelled", "send_mail", {}),
    Example("Contesta a Nuria que de acuerdo", "reply_mail", {}),
    Example("Reserva media hora con Pablo el jueves", "create_event", {}),
    Example("Push the review back to Friday", "move_event", {}),
    Example("Anula la llamada del lunes", "cancel_event", {}),
    Example("¿Qué tengo el martes?", "agenda", {}),
    Example("Any mail from Irene?", "read_mail", {}),
    Example("Escribe a Luis que llego tarde", "send_mail", {}),
    Example("Book a call with Paula tomorrow", "create_event", {}),
    Example("Cambia la cita de hoy a las 5", "move_event", {}),
)


class OfficePlugin(Plugin):
    def __init__(self, office: Office, rules: Rules) -> None:
        self.office = office
        writes = (action(office, rules) for action in (SendMail, ReplyMail, CreateEvent, MoveEvent, CancelEvent))
        self._tools: dict[str, Tool[Any] | Action[Any, Any]] = {
            one.name: one for one in (*reads.tools(office), *writes)
        }

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        return list(self._tools.values())

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome | None:
        if (thread := open_thread(job)) and thread.tool in self._allowed(job):
            outcome = await call(thread.tool, self._tools[thread.tool].arguments.model_validate(thread.draft))
            if not isinstance(outcome, Foreign):
                return outcome
        if job.profile == "large":
            return Briefing()
        choices = await self._fitting(self._choices(job), job)
        if len(choices) == 1 and choices[0] != DECLINE:
            return await call(choices[0], self._tools[choices[0]].arguments())
        # A small model chooses the tool, whose arguments code reads from the employee's words.
        offers = {name: self._bare(name) for name in choices}
        return Briefing(examples=_EXAMPLES, request=job.goal[:REQUEST_LENGTH], offers=offers, max_tokens=REPLY_TOKENS)

    async def employee(self, caller: Caller) -> Employee:
        """Empty while the directory cannot be read: a question about something else must not fail for that."""
        try:
            own, manager = await self.office.person(caller, caller.email), await self.office.manager(caller)
        except ConserjeError:
            return Employee()
        return Employee(department=own.department if own else "", manager=manager.name if manager else "")

    async def forget(self, caller: Caller) -> None:
        await self.office.forget(caller)

    def _allowed(self, job: Job) -> list[str]:
        return [name for name, tool in self._tools.items() if isinstance(tool, Tool) or name in job.writes]

    def _choices(self, job: Job) -> list[str]:
        allowed = self._allowed(job)
        likely = [name for name in job.likely if name in allowed][:SHORTLIST]
        waiting = [one.tool for one in job.pending if one.tool in allowed]
        if job.follows and waiting and (not likely or waiting[-1] in likely):
            return waiting[-1:]
        return likely or [*allowed, DECLINE]

    async def _fitting(self, choices: list[str], job: Job) -> list[str]:
        """Only a mail tool can do anything with a dictated message, and some verbs name their tool."""
        mailing = [name for name in choices if isinstance(self._tools.get(name), MailAction)]
        if mailing and len(mailing) < len(choices) and DECLINE not in choices:
            desk = Desk.of(self.office, job, mailing[0], MailDraft())
            if (await address(desk.talk.said, desk.people)).dictates:
                choices = mailing
        named = [name for name, verbs in _VERBS.items() if name in choices and verbs.search(fold(job.goal))]
        return named if len(named) == 1 and DECLINE not in choices and "?" not in job.goal else choices

    def _bare(self, name: str) -> dict[str, Any] | None:
        tool = self._tools.get(name)
        return narrow(tool.arguments, **dict.fromkeys(tool.arguments.model_fields)) if tool else None
