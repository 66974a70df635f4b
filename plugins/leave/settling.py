"""Settling a request that exists: the employee cancels it, or their manager decides."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from plugins.base import Attempt, Caller, Job, Nothing, Origin, Outcome, Prepared, Preview, Question, Receipt
from plugins.language.phrases import Language, Phrase
from plugins.leave import statements, wording
from plugins.leave.contract import (
    MAX_NOTE,
    Cancellation,
    Days,
    Decision,
    Failure,
    Number,
    Request,
    Ruling,
    Span,
    StatusQuery,
)
from plugins.leave.subjects import during, said_number, said_people, which
from plugins.leave.system import Denied
from plugins.leave.wishes import own_words, said_days
from plugins.leave.writes import DATES, DAYS, Write, quoted, tell

CANCEL = Phrase("Cancel leave request {id}", "Cancelar la solicitud de vacaciones {id}")
DECIDE = {
    "approve": Phrase("Approve leave request {id}", "Aprobar la solicitud de vacaciones {id}"),
    "reject": Phrase("Reject leave request {id}", "Rechazar la solicitud de vacaciones {id}"),
}
EMPLOYEE = Phrase("Employee", "Persona")
NOTE = Phrase("Their note", "Su nota")
COMMENT = Phrase("Comment", "Comentario")
NOTHING_TO_CANCEL = Phrase("You have no such leave to cancel.", "No tienes vacaciones así que se puedan cancelar.")
NOTHING_TO_DECIDE = Phrase("No such request awaits your decision.", "Ninguna solicitud así espera tu decisión.")
UNSENT = Phrase(
    "The request that I proposed has not been sent. To drop it, reject its card.",
    "La solicitud que te propuse no se ha enviado. Para descartarla, rechaza su tarjeta.",
)
WHICH_WAY = Phrase("Do you approve or reject request {id}?", "¿Apruebas o rechazas la solicitud {id}?")

_FROM_RECORD: dict[str, Origin] = dict.fromkeys(
    ("request", "employee", "first_day", "last_day", "half", "days", "note"), "directory"
)


class CancelDraft(BaseModel):
    request: Number | None = None


class DecideDraft(CancelDraft):
    decision: Decision | None = None
    comment: str | None = Field(None, max_length=MAX_NOTE, description="The manager's words for the employee, if any.")


class Shown(Span):
    """The request as the HR system holds it, for the card."""

    request: Number
    employee: str
    days: Days

    def fields(self, language: Language) -> list[tuple[str, str]]:
        return [
            (EMPLOYEE(language), self.employee),
            (DATES(language), wording.dates(self, language)),
            (DAYS(language), wording.number(self.days, language)),
        ]


class Decided(Shown, Ruling):
    note: str = ""


class CancelLeave(Write[CancelDraft, Shown]):
    name = "cancel_leave"
    description = "Propose withdrawing a leave request that was already sent."
    arguments = CancelDraft
    exact = Shown
    sends = Cancellation
    guarded = ("request",)

    async def resolve(self, draft: CancelDraft, job: Job) -> Prepared[Shown] | Outcome:
        number, periods = said_number(job), said_days(own_words(job), job)
        if not (number or periods) and any(card.tool == "request_leave" for card in job.pending):
            return Nothing(reason=UNSENT(job.language))
        people = [] if number else await said_people(self.system, job)
        query = StatusQuery(request=number, employee=people[0].email if people else None)
        found = await self.system.requests(query, job)
        if number:
            _check(found[0], job, "pending", "approved")
        else:
            found = tuple(one for one in found if _open(one, job))
        live = _narrowed(during(found, periods) if periods and not number else found, draft.request, job)
        if len(live) != 1:
            return which(live, job, self.name) if live else Nothing(reason=NOTHING_TO_CANCEL(job.language))
        if live[0].employee.email == job.caller.email and live[0].state == "approved" and _begun(live[0], job):
            return Nothing(reason=wording.failure(Failure(code="started", message=""), job.language))
        return Prepared(Shown.model_validate(_shown(live[0])), _FROM_RECORD)

    def preview(self, arguments: Shown, caller: Caller, language: Language) -> Preview:
        return Preview(title=CANCEL(language, id=arguments.request), fields=tuple(arguments.fields(language)))

    def receipt(self, request: Request, attempt: Attempt) -> Receipt:
        return _receipt(request, attempt)


class DecideLeave(Write[DecideDraft, Decided]):
    name = "decide_leave"
    description = "As a manager or HR, propose approving or rejecting someone else's pending request."
    arguments = DecideDraft
    exact = Decided
    sends = Ruling
    guarded = ("request",)
    editable = ("comment",)

    async def resolve(self, draft: DecideDraft, job: Job) -> Prepared[Decided] | Outcome:
        decision = draft.decision or (job.state.get("decision") if job.follows else None)
        found = await self._meant(draft, job)
        if not found:
            return Nothing(reason=NOTHING_TO_DECIDE(job.language))
        if len(found) > 1:
            return which(found, job, self.name, decision=str(decision) if decision else None)
        if decision is None:
            text = WHICH_WAY(job.language, id=found[0].id)
            return Question(text=text, state={"tool": self.name, "asked": True, "request": found[0].id})
        values = {"decision": decision, "comment": quoted(draft.comment, job), "note": found[0].note}
        return Prepared(Decided.model_validate(_shown(found[0]) | values), _FROM_RECORD | {"comment": "employee"})

    async def _meant(self, draft: DecideDraft, job: Job) -> Sequence[Request]:
        if number := said_number(job):
            found = await self.system.requests(StatusQuery(request=number), job)
            if found[0].employee.email == job.caller.email:
                raise Denied(wording.failure(Failure(code="own_request", message=""), job.language))
            _check(found[0], job, "pending")
            return found
        waiting: Sequence[Request] = await self.system.requests(StatusQuery(to_decide=True), job)
        if named := {person.email for person in await said_people(self.system, job)}:
            waiting = [one for one in waiting if one.employee.email in named]
        if periods := said_days(own_words(job), job):
            waiting = during(waiting, periods)
        if draft.request:
            return [one for one in waiting if one.id == draft.request]
        return _narrowed(waiting, None, job)

    def preview(self, arguments: Decided, caller: Caller, language: Language) -> Preview:
        fields = [*arguments.fields(language), (NOTE(language), arguments.note), (COMMENT(language), arguments.comment)]
        title = DECIDE[arguments.decision](language, id=arguments.request)
        return Preview(title=title, fields=tuple(field for field in fields if field[1]))

    def receipt(self, request: Request, attempt: Attempt) -> Receipt:
        return _receipt(request, attempt)


def _open(request: Request, job: Job) -> bool:
    return request.state == "pending" or (request.state == "approved" and request.last_day >= job.now.date())


def _begun(request: Request, job: Job) -> bool:
    return request.first_day <= job.now.date()


def _check(request: Request, job: Job, *states: str) -> None:
    if request.state not in states:
        raise Denied(wording.failure(Failure(code="settled", message="", state=request.state), job.language))


def _narrowed(found: Sequence[Request], hint: int | None, job: Job) -> Sequence[Request]:
    """A model's number, or the request just discussed, only chooses among those that fit the employee's words."""
    meant = hint or (job.state.get("request") if job.follows else None)
    return [one for one in found if one.id == meant] or found


def _shown(request: Request) -> dict[str, object]:
    return dict(request.span) | {"request": request.id, "employee": request.employee.name, "days": request.days}


def _receipt(request: Request, attempt: Attempt) -> Receipt:
    me = attempt.caller.email
    other = request.approver if request.employee.email == me else request.employee
    notices = (tell(other.email, request),) if other else ()
    return Receipt(
        reference=str(request.id), summary=statements.request(request, me, attempt.language), notices=notices
    )
