"""Requesting leave."""

from datetime import datetime, time, timedelta

from pydantic import BaseModel, Field

from plugins.base import Attempt, Caller, Job, Nothing, Notice, Origin, Outcome, Prepared, Preview, Question, Receipt
from plugins.base.errors import InvalidInput
from plugins.language.phrases import Language, Phrase
from plugins.language.words import words
from plugins.leave import statements, wording
from plugins.leave.contract import MAX_NOTE, Charge, Check, CheckQuery, NewRequest, Request, Span
from plugins.leave.reads import LEFT, MAX_QUOTE, refuses_offer, wish_after
from plugins.leave.wishes import find_query, own_words
from plugins.leave.writes import DATES, DAYS, LANGUAGES, Write, quoted

TITLE = Phrase("Leave request", "Solicitud de vacaciones")
CHARGE = Phrase("{days} from {year}, leaving {left}", "{days} de {year}; quedarán {left}")
APPROVER = Phrase("To be approved by", "Debe aprobarlas")
NOTE = Phrase("Note", "Nota")
UNCOUNTED = Phrase("Counted by the HR system on confirming", "Los contará el sistema de Recursos Humanos al confirmar")
PICK = Phrase("Which shall I request?", "¿Cuál solicito?")
OTHER_DATES = Phrase("I found no dates nearby that work. Any others?", "No encuentro fechas cercanas posibles. ¿Otras?")
SENT = Phrase(
    "Request {id} sent: leave {dates} ({days}). It is not approved until {approver} decides.",
    "Solicitud {id} enviada: vacaciones {dates} ({days}). No estará aprobada hasta que decida {approver}.",
)
ASKS = Phrase(
    "{name} requests leave {dates} ({days}): request {id}.", "{name} pide vacaciones {dates} ({days}): solicitud {id}."
)

_BESIDES = {"also", "too", "another", "plus", "tambien", "ademas"}


class RequestDraft(BaseModel):
    when: str | None = Field(None, max_length=MAX_QUOTE, description="The employee's own words for dates and length.")
    note: str | None = Field(None, max_length=MAX_NOTE, description="Their words, only if meant for the manager.")


class Estimate(Span):
    """What these dates cost when they were proposed."""

    charges: tuple[Charge, ...]


class Wanted(NewRequest):
    approver: str | None = None
    estimate: Estimate | None = None


class RequestLeave(Write[RequestDraft, Wanted]):
    name = "request_leave"
    description = "Propose a leave request, or new dates for the one just proposed. It checks the rules first."
    arguments = RequestDraft
    exact = Wanted
    sends = NewRequest
    guarded = ("first_day", "last_day", "half")
    editable = ("first_day", "last_day", "half", "note")

    async def resolve(self, draft: RequestDraft, job: Job) -> Prepared[Wanted] | Outcome:
        if refuses_offer(job):
            return Nothing(reason=LEFT(job.language))
        check = await self.system.read("check_leave", find_query(job, draft.when, self.name), Check, job)
        if check.obstacles:
            return _offer(check, job)
        wanted = Wanted(
            **dict(check.span),
            note=quoted(draft.note, job),
            approver=check.approver.name if check.approver else None,
            estimate=Estimate(**dict(check.span), charges=check.charges),
        )
        origins: dict[str, Origin] = dict.fromkeys((*self.guarded, "estimate"), "code")
        origins |= {"note": "employee", "approver": "directory"}
        return Prepared(wanted, origins, _replaced(wanted, job), _lapses(wanted, job.caller))

    def preview(self, arguments: Wanted, caller: Caller, language: Language) -> Preview:
        fields = [
            (DATES(language), wording.dates(arguments, language)),
            (DAYS(language), _cost(arguments, language)),
            (APPROVER(language), arguments.approver or wording.HR(language)),
            (NOTE(language), arguments.note),
        ]
        return Preview(title=TITLE(language), fields=tuple(field for field in fields if field[1]))

    async def review(self, arguments: Wanted, caller: Caller, now: datetime) -> datetime:
        job = Job(caller=caller, goal="", words=(), language=caller.language, now=now)
        check = await self.system.read("check_leave", CheckQuery(**dict(arguments.span)), Check, job)
        if check.obstacles:
            raise InvalidInput(statements.verdict(check, caller.language))
        return _lapses(arguments, caller)

    def receipt(self, request: Request, attempt: Attempt) -> Receipt:
        language = attempt.language
        if request.state != "pending":
            return Receipt(
                reference=str(request.id), summary=statements.request(request, attempt.caller.email, language)
            )
        summary = SENT(language, approver=wording.approver(request.approver, language), **_values(request, language))
        notices = (_for_approver(request.approver.email, request),) if request.approver else ()
        return Receipt(reference=str(request.id), summary=summary, notices=notices)


def _offer(check: Check, job: Job) -> Question:
    language = job.language
    then = (
        (statements.alternatives(check, language), PICK(language)) if check.alternatives else (OTHER_DATES(language),)
    )
    state = wish_after(check).state(RequestLeave.name, asked=True)
    return Question(text=" ".join((statements.verdict(check, language), *then)), state=state)


def _replaced(wanted: Wanted, job: Job) -> str | None:
    """The card that these dates correct. Dates asked for besides it leave it standing."""
    cards = [(card.id, Span.model_validate(card.arguments)) for card in job.pending if card.tool == RequestLeave.name]
    for card, span in cards:
        same_half = not (span.half and wanted.half) or span.half == wanted.half
        if same_half and span.first_day <= wanted.last_day and wanted.first_day <= span.last_day:
            return card
    return cards[-1][0] if cards and job.follows and not _BESIDES & set(words(own_words(job))) else None


def _lapses(span: Span, caller: Caller) -> datetime:
    return datetime.combine(span.first_day + timedelta(days=1), time(), caller.zone)


def _cost(wanted: Wanted, language: Language) -> str:
    if wanted.estimate is None or wanted.estimate.span != wanted.span:
        return UNCOUNTED(language)
    return " · ".join(
        CHARGE(
            language,
            days=wording.days(c.days, language),
            year=c.year,
            left=wording.number(c.available - c.days, language),
        )
        for c in wanted.estimate.charges
    )


def _values(request: Request, language: Language) -> dict[str, object]:
    return {"id": request.id, "dates": wording.dates(request, language), "days": wording.days(request.days, language)}


def _for_approver(recipient: str, request: Request) -> Notice:
    text = {each: ASKS(each, name=request.employee.name, **_values(request, each)) for each in LANGUAGES}
    choices = [("decide_leave", {"request": request.id, "decision": choice}) for choice in ("approve", "reject")]
    return Notice.model_validate({"recipient": recipient, "text": text, "choices": choices})
