"""Settling a request that exists: the employee cancels it, or their manager decides."""

from plugins.base import (
    Attempt,
    Awaiting,
    Caller,
    Choice,
    Denied,
    Job,
    Option,
    Origin,
    Outcome,
    Prepared,
    Preview,
    Question,
    Receipt,
    State,
)
from plugins.leave import lookup, statements, wording
from plugins.leave.contract import Cancellation, Days, Failure, Number, Request, RequestState, Ruling, Span, StatusQuery
from plugins.leave.drafts import DecideDraft, Selection
from plugins.leave.system import HrRefusal, Stop, System
from plugins.leave.wishes import weekdays
from plugins.leave.writes import DATES, DAYS, Write, tell
from plugins.text.phrases import Language, Phrase

CANCEL = Phrase("Cancel leave request {id}", "Cancelar la solicitud de vacaciones {id}")
DECIDE = {
    "approve": Phrase("Approve leave request {id}", "Aprobar la solicitud de vacaciones {id}"),
    "reject": Phrase("Reject leave request {id}", "Rechazar la solicitud de vacaciones {id}"),
}
CONFIRM = {
    "approve": Phrase("Approve the leave", "Aprobar las vacaciones"),
    "reject": Phrase("Reject the leave", "Rechazar las vacaciones"),
}
LATER = Phrase("Decide later", "Decidir más tarde")
WITHDRAW = Phrase("Cancel the leave", "Cancelar las vacaciones")
KEEP = Phrase("Keep the leave", "Mantenerlas")
ASKS = Phrase("{name} asks for leave", "{name} pide vacaciones")
NUMBER = Phrase("Request", "Solicitud")
EMPLOYEE = Phrase("Employee", "Persona")
NOTE = Phrase("Their note", "Su nota")
COMMENT = Phrase("Comment", "Comentario")
NOTHING_TO_CANCEL = Phrase("You have no such leave to cancel.", "No tienes vacaciones así que se puedan cancelar.")
NOTHING_THEN = Phrase(
    "There is no leave to cancel {dates}, so I have cancelled nothing.",
    "No hay vacaciones que cancelar {dates}, así que no he cancelado nada.",
)
ELSEWHERE = Phrase(" What is booked: {dates}.", " Lo que hay pedido: {dates}.")
WHOLE = Phrase(
    "Those days are only part of a request, which can only be handled whole. Shall I go on with all of it?",
    "Esos días son solo parte de una solicitud, que solo se puede tramitar entera. ¿Sigo con toda ella?",
)
WAYS = {"approve": Phrase("Approve", "Aprobar"), "reject": Phrase("Reject", "Rechazar")}
NOTHING_TO_DECIDE = Phrase("No such request awaits your decision.", "Ninguna solicitud así espera tu decisión.")
UNSENT = Phrase(
    "The request that I proposed has not been sent. To drop it, reject its card.",
    "La solicitud que te propuse no se ha enviado. Para descartarla, rechaza su tarjeta.",
)
WHICH_WAY = Phrase("Do you approve or reject request {id}?", "¿Apruebas o rechazas la solicitud {id}?")

_FROM_RECORD: dict[str, Origin] = dict.fromkeys(
    ("request", "employee", "first_day", "last_day", "half", "starts_midday", "ends_midday", "days", "note"),
    "directory",
)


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


class CancelLeave(Write[Selection, Shown]):
    name = "cancel_leave"
    description = "Propose withdrawing a leave request that was already sent."
    arguments = Selection
    exact = Shown
    sends = Cancellation
    guarded = ("request",)

    async def resolve(self, draft: Selection, job: Job) -> Prepared[Shown] | Outcome:
        language = job.language
        if not (_names_one(draft) or job.shown("leave")) and any(card.tool == "request_leave" for card in job.pending):
            return Denied(reason=UNSENT(language))
        found = await _candidates(self.system, draft, job, self.name, "pending", "approved")
        live = [one for one in found if one.state == "pending" or one.last_day >= job.now.date() or draft.request]
        nothing = NOTHING_TO_CANCEL(language)
        if draft.when:
            periods = lookup.periods(draft.when, job)
            nothing = NOTHING_THEN(language, dates=wording.between(periods[0].first, periods[-1].last, language))
            booked = [wording.dates(one, language) for one in live[: lookup.MAX_CHOICES]]
            nothing += ELSEWHERE(language, dates="; ".join(booked)) if booked else ""
        request = _meant(live, draft, job, nothing)
        if request.employee.email == job.caller.email and request.state == "approved" and _begun(request, job):
            raise HrRefusal(wording.failure(Failure(code="started", message=""), language))
        return Prepared(Shown.model_validate(_shown(request)), _FROM_RECORD, _replaced(request, job, self.name))

    def preview(self, arguments: Shown, caller: Caller, language: Language) -> Preview:
        title, fields = CANCEL(language, id=arguments.request), tuple(arguments.fields(language))
        return Preview(title=title, fields=fields, confirm=WITHDRAW(language), dismiss=KEEP(language))

    def receipt(self, request: Request, attempt: Attempt) -> Receipt:
        return _receipt(request, attempt)


class DecideLeave(Write[DecideDraft, Decided]):
    name = "decide_leave"
    description = "As a manager or HR, propose approving or rejecting a colleague's request."
    arguments = DecideDraft
    exact = Decided
    sends = Ruling
    guarded = ("request",)
    editable = ("comment",)

    async def resolve(self, draft: DecideDraft, job: Job) -> Prepared[Decided] | Outcome:
        language = job.language
        found = await _candidates(self.system, draft, job, self.name, "pending")
        request = _meant(found, draft, job, NOTHING_TO_DECIDE(language))
        if request.employee.email == job.caller.email:
            raise HrRefusal(wording.failure(Failure(code="own_request", message=""), language))
        card = job.revises.arguments if job.revises and job.revises.tool == self.name else {}
        # An earlier release kept the decision in the state while it asked which request.
        decision = draft.decision or card.get("decision") or (job.state.get("decision") if job.asked else None)
        if decision is None:
            options = tuple(Option(label=label(language), changes={"decision": way}) for way, label in WAYS.items())
            return Question(text=WHICH_WAY(language, id=request.id), options=options)
        # A reason belongs to the decision that it was given for.
        same = (card.get("request"), card.get("decision")) == (request.id, decision)
        comment = draft.comment if draft.comment is not None else str(card.get("comment", "")) if same else ""
        values = {"decision": decision, "comment": " ".join(comment.replace("\0", "").split()), "note": request.note}
        origins: dict[str, Origin] = _FROM_RECORD | {"comment": "employee"}
        return Prepared(Decided.model_validate(_shown(request) | values), origins, _replaced(request, job, self.name))

    def preview(self, arguments: Decided, caller: Caller, language: Language) -> Preview:
        fields = [*arguments.fields(language), (NOTE(language), arguments.note), (COMMENT(language), arguments.comment)]
        return Preview(
            title=DECIDE[arguments.decision](language, id=arguments.request),
            fields=tuple(field for field in fields if field[1]),
            confirm=CONFIRM[arguments.decision](language),
            dismiss=LATER(language),
        )

    def receipt(self, request: Request, attempt: Attempt) -> Receipt:
        return _receipt(request, attempt)


def awaiting(request: Request, language: Language) -> Awaiting:
    _, *dates_and_days = Shown.model_validate(_shown(request)).fields(language)
    fields = [*dates_and_days, (NOTE(language), request.note), (NUMBER(language), str(request.id))]
    drafts: dict[str, State] = {way: {"request": request.id, "decision": way} for way in CONFIRM}
    return Awaiting(
        id=f"leave-{request.id}",
        title=ASKS(language, name=request.employee.name),
        fields=tuple(field for field in fields if field[1]),
        choices=tuple(
            Choice(name=way, label=label(language), tool=DecideLeave.name, draft=drafts[way], asks_why=way == "reject")
            for way, label in CONFIRM.items()
        ),
    )


def _names_one(draft: Selection) -> bool:
    return bool(draft.request or draft.person or draft.when or draft.position)


async def _candidates(system: System, draft: Selection, job: Job, tool: str, *states: RequestState) -> list[Request]:
    """The requests in one of these states that the draft names or, if it names none, that were just in view."""
    in_view = [handle.ref for handle in job.shown("leave") if handle.ref.isdecimal()]
    if job.revises and job.revises.tool == tool:
        in_view = [str(job.revises.arguments["request"])]
    if len(in_view) == 1 and not _names_one(draft):
        found, single = list(await system.requests(StatusQuery(request=int(in_view[0])), job)), True
    else:
        found = await lookup.select(system, job, draft, to_decide=tool == DecideLeave.name)
        single = lookup.number(draft, job) is not None
    if single and found and found[0].state not in states:
        raise HrRefusal(wording.failure(Failure(code="settled", message="", state=found[0].state), job.language))
    found = [one for one in found if one.state in states]
    if draft.when or not in_view:
        return found
    seen = [one for one in found if str(one.id) in in_view]
    return seen or (found if _names_one(draft) else [])


def _meant(found: list[Request], draft: Selection, job: Job, nothing: str) -> Request:
    periods = lookup.periods(draft.when, job) if draft.when else []
    request = lookup.one_of(lookup.during(found, periods) if periods else found, draft, job, nothing)
    named = {day for days in periods for one in days.readings for day in weekdays(one.first, one.last)}
    partly = not set(weekdays(request.first_day, request.last_day)) <= named or (
        not request.half and any(days.part for days in periods)
    )
    # A month names a leave that runs into the next; a day or a week may be all that is meant.
    if 0 < len(named) < 15 and partly and draft.chosen != str(request.id):
        raise Stop(Question(text=WHOLE(job.language), options=(lookup.option(request, job),)))
    return request


def _replaced(request: Request, job: Job, tool: str) -> str | None:
    if job.revises and job.revises.tool == tool:
        return job.revises.id
    return next(
        (card.id for card in job.pending if (card.tool, card.arguments.get("request")) == (tool, request.id)), None
    )


def _begun(request: Request, job: Job) -> bool:
    return request.first_day <= job.now.date()


def _shown(request: Request) -> dict[str, object]:
    return dict(request.span) | {"request": request.id, "employee": request.employee.name, "days": request.days}


def _receipt(request: Request, attempt: Attempt) -> Receipt:
    me = attempt.caller.email
    other = request.approver if request.employee.email == me else request.employee
    notices = (tell(other.email, request),) if other else ()
    summary, handle = statements.request(request, me, attempt.language), statements.handle(request, attempt.language)
    return Receipt(reference=str(request.id), summary=summary, notices=notices, handle=handle)
