"""The `leave` specialist's tools, and the steps that need no model."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from plugins.base import (
    Action,
    Briefing,
    Call,
    Example,
    Foreign,
    Job,
    Nothing,
    Outcome,
    Plugin,
    Stated,
    Tool,
    narrow,
)
from plugins.language.words import words
from plugins.leave.reads import BalanceDraft, CalendarDraft, CheckDraft, Reads, StatusDraft, refuses_offer
from plugins.leave.requesting import RequestLeave
from plugins.leave.settling import CancelLeave, DecideDraft, DecideLeave
from plugins.leave.system import Denied, System
from plugins.leave.wishes import SHORT_REPLY, Unclear, find_query, names_days, own_words
from plugins.leave.writes import asked
from plugins.mcp.client import Client

READS: dict[str, type[BaseModel]] = {
    "leave_balance": BalanceDraft,
    "leave_status": StatusDraft,
    "team_calendar": CalendarDraft,
    "check_leave": CheckDraft,
}
WRITES = (RequestLeave, CancelLeave, DecideLeave)
DRAFTS: dict[str, type[BaseModel]] = READS | {write.name: write.arguments for write in WRITES}
SERVER_TOOLS = (*DRAFTS, "find_people")

SHORT_FOLLOW_UP = 7
REPLY_TOKENS = 24
_OTHER_LEAVE = frozenset(
    words("sick illness maternity paternity parental unpaid jury bereavement sabbatical")
    + words("baja enfermo enferma enfermedad incapacidad maternidad paternidad lactancia excedencia")
)
_HOLIDAY = frozenset(words("holiday holidays vacation pto annual vacaciones"))
CHOICES = (
    Example("How much holiday do I have left?", "leave_balance", {}),
    Example("¿Hay respuesta a mi solicitud?", "leave_status", {}),
    Example("¿Quién falta el jueves?", "team_calendar", {}),
    Example("Would the 3rd to the 5th be possible?", "check_leave", {}),
)
DECISIONS = (
    Example("Aprueba lo de Luis", "decide_leave", {"decision": "approve"}),
    Example("Rechaza la 1200", "decide_leave", {"decision": "reject"}),
    Example("Deny Tom's days", "decide_leave", {"decision": "reject"}),
    Example("Acepta sus vacaciones", "decide_leave", {"decision": "approve"}),
    Example("Deniega la solicitud de Eva", "decide_leave", {"decision": "reject"}),
    Example("OK that request", "decide_leave", {"decision": "approve"}),
)


class LeavePlugin(Plugin):
    def __init__(self, client: Client) -> None:
        self._system = System(client)
        reads = Reads(self._system)
        self._reads = [_tool(name, draft, getattr(reads, name)) for name, draft in READS.items()]
        self._writes: list[Action[Any, Any]] = []

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        remote = {tool.name: tool.version for tool in await self._system.client.tools(SERVER_TOOLS)}
        if [write.version for write in self._writes] != [remote[write.name] for write in WRITES]:
            self._writes = [write(self._system, remote[write.name]) for write in WRITES]
        return [*self._reads, *self._writes]

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome | None:
        if job.profile == "large":
            if tuple(job.writes) == ("request_leave",):
                await _survey(job, call)
            return Briefing(request=_request(job))
        if _other_leave(job):
            return Foreign()
        choices = _choices(job)
        if len(choices) > 1:
            offers = {name: narrow(DRAFTS[name], **dict.fromkeys(DRAFTS[name].model_fields)) for name in choices}
            return Briefing(examples=CHOICES, offers=offers, max_tokens=REPLY_TOKENS)
        if choices[0] == "decide_leave" and not (job.follows and job.state.get("decision")):
            schema = narrow(DecideDraft, request=None, comment=None, decision=("approve", "reject"))
            offer = {"decide_leave": schema | {"required": ["decision"]}}
            return Briefing(examples=DECISIONS, offers=offer, max_tokens=REPLY_TOKENS)
        if choices[0] == "request_leave":
            await _survey(job, call)
        return await call(choices[0], DRAFTS[choices[0]]())


def _tool(name: str, draft: type[BaseModel], read: Callable[[Any, Job], Awaitable[Outcome]]) -> Tool[Any]:
    async def run(arguments: BaseModel, job: Job) -> Outcome:
        try:
            return await read(arguments, job)
        except Unclear as unclear:
            return asked(unclear, name)
        except Denied as denied:
            return Nothing(reason=str(denied))

    return Tool(name, inspect.getdoc(read) or name, draft, run)


def _choices(job: Job) -> list[str]:
    """What is left for a small model to choose from."""
    writes, last = [name for name in job.writes if name in DRAFTS], job.state.get("tool")
    likely = [name for name in job.likely if name in (*READS, *writes)]
    if last == "check_leave" and "request_leave" in writes and job.follows and likely[:1] in ([], ["request_leave"]):
        return ["request_leave"]
    writing = likely[0] in writes if likely else bool(writes)
    if last in (*READS, *writes) and _continues(job) and not (last in READS and writing):
        return [str(last)]
    # Where the plan allows no write, a wish for time off is still worth checking.
    if not writes and job.likely[:1] == ("request_leave",):
        return ["check_leave"]
    return likely[:1] or writes or list(READS)


def _other_leave(job: Job) -> bool:
    """Sick days resemble holidays closely enough to be routed here, and must not be paid for with them."""
    said = set(words(job.goal))
    return bool(said & _OTHER_LEAVE and not said & _HOLIDAY)


def _continues(job: Job) -> bool:
    """A reply to a question, no more than other dates ("¿y el viernes?"), or nothing like any other tool."""
    length = len(words(job.goal))
    if not job.likely or (job.state.get("asked") and length <= SHORT_REPLY):
        return job.follows
    return job.follows and length <= SHORT_FOLLOW_UP and names_days(job.goal, job)


async def _survey(job: Job, call: Call) -> None:
    """Before a request: the balance, then the cost and the team's cover."""
    if refuses_offer(job):
        return
    query = None
    with suppress(Unclear):
        query = find_query(job, None, "request_leave")
    if not job.follows:
        found = await call("leave_balance", BalanceDraft(year=query.first_day.year if query else None, more=True))
        if not isinstance(found, Stated):
            return
    if query:
        await call("check_leave", CheckDraft(more=True))


def _request(job: Job) -> str:
    """A reworded task is no good for quoting, so the model gets the employee's message too."""
    lines = [job.goal]
    if (said := own_words(job)) != job.goal:
        lines.append(f"The employee wrote: {said}")
    if job.follows and (last := job.state.get("tool")):
        lines.append(f"This follows your call of {last}, whose dates and choices are remembered.")
    return "\n".join(lines)
