"""Requesting leave."""

from datetime import datetime, time, timedelta

from plugins.base import (
    Attempt,
    Caller,
    Denied,
    Job,
    Notice,
    Origin,
    Outcome,
    Prepared,
    Preview,
    Question,
    Receipt,
)
from plugins.base.errors import InvalidInput, NoEffect, Refused, Unavailable
from plugins.leave import lookup, statements, wording
from plugins.leave.checking import Checked, Checker, Offer, ask, remember, remembered
from plugins.leave.contract import Charge, Check, CheckQuery, NewRequest, Request, Span
from plugins.leave.drafts import RequestDraft
from plugins.leave.reads import Reads
from plugins.leave.statements import fact, stated
from plugins.leave.wishes import FIELDS, Wish, joined
from plugins.leave.writes import DATES, DAYS, LANGUAGES, Write
from plugins.text.phrases import Language, Phrase

TITLE = Phrase("Leave request", "Solicitud de vacaciones")
CHARGE = Phrase("{days} from {year}, leaving {left}", "{days} de {year}; quedarán {left}")
APPROVER = Phrase("To be approved by", "Debe aprobarlas")
NOTE = Phrase("Note", "Nota")
UNCOUNTED = Phrase("Counted by the HR system on confirming", "Los contará el sistema de Recursos Humanos al confirmar")
NEAREST = Phrase(
    "These are the nearest dates that work. Which shall I request?",
    "Estas son las fechas más cercanas que sí son posibles. ¿Cuál solicito?",
)
SUGGESTED = Phrase(
    "These dates would work. Shall I request one of them, or others?",
    "Estas fechas serían posibles. ¿Solicito alguna, o prefieres otras?",
)
ONE_AT_A_TIME = Phrase(
    "Stretches and half days that the HR system cannot join go separately, so this takes {n} requests ({days} in all). "
    "Which shall I start with?",
    "Los periodos y medios días que no se pueden unir van aparte: hacen falta {n} solicitudes ({days} en total). "
    "¿Por cuál empiezo?",
)
NO_MIDDAY = Phrase(
    "The HR system takes a half day only as a request of its own. Ask for it separately.",
    "El sistema de Recursos Humanos solo admite un medio día como solicitud aparte. Pídelo por separado.",
)
SURE = Phrase("Shall I request these days, or others?", "¿Solicito estos días, o son otros?")
REST = Phrase(
    "Leave {dates} is not part of this request. Ask me for it next.",
    "Esta solicitud no incluye las vacaciones {dates}. Pídemelas a continuación.",
)
STANDS = Phrase(
    "Request {id} stays as it is. Ask me to cancel it if this one replaces it.",
    "La solicitud {id} sigue en pie. Pídeme que la cancele si esta la sustituye.",
)
ONLY_OWN = Phrase(
    "I can only request your own leave. {name} has to ask for theirs.",
    "Solo puedo pedir tus propias vacaciones. {name} tiene que pedir las suyas.",
)
OTHER_DATES = Phrase("I found no dates nearby that work. Any others?", "No encuentro fechas cercanas posibles. ¿Otras?")
SENT = Phrase(
    "Request {id} sent: leave {dates} ({days}). It is not approved until {approver} decides.",
    "Solicitud {id} enviada: vacaciones {dates} ({days}). No estará aprobada hasta que decida {approver}.",
)
ASKS = Phrase(
    "{name} requests leave {dates} ({days}): request {id}.", "{name} pide vacaciones {dates} ({days}): solicitud {id}."
)


class Estimate(Span):
    """What these dates cost when they were proposed."""

    charges: tuple[Charge, ...]


class Wanted(NewRequest):
    starts_midday: bool = False
    ends_midday: bool = False
    approver: str | None = None
    estimate: Estimate | None = None


class RequestLeave(Write[RequestDraft, Wanted]):
    name = "request_leave"
    description = "Propose a holiday request, or correct the one proposed. It checks balance, cover and rules."
    arguments = RequestDraft
    exact = Wanted
    sends = NewRequest
    guarded = ("first_day", "last_day", "half", "starts_midday", "ends_midday")
    editable = ("first_day", "last_day", "half", "starts_midday", "ends_midday", "note")

    async def resolve(self, draft: RequestDraft, job: Job) -> Prepared[Wanted] | Outcome:
        language = job.language
        if other := await lookup.person(self.system, job, draft.person, draft.chosen):
            return Denied(reason=ONLY_OWN(language, name=other.name))
        card = Wanted.model_validate(job.revises.arguments) if job.revises and job.revises.tool == self.name else None
        found = await Checker(self.system, job).check(draft, _base(draft, card, job))
        check = found.checks[0]
        years = sorted({charge.year for one in found.checks for charge in one.charges})
        facts = [] if card or job.asked else await Reads(self.system).balances(None, years, job)
        if question := _question(found, draft, job):
            shown = stated(facts, state=question.state) if facts else None
            return question.model_copy(update={"stated": shown})

        facts += [statements.cost(check, language), fact(statements.verdict(check, language), language)]
        facts += [fact(statements.alternatives(check, language), language)] if check.alternatives else []
        wanted = Wanted(
            **dict(check.span),
            note=(card.note if card else "") if draft.note is None else " ".join(draft.note.replace("\0", "").split()),
            approver=check.approver.name if check.approver else None,
            estimate=Estimate(**dict(check.span), charges=check.charges),
        )
        origins: dict[str, Origin] = dict.fromkeys((*self.guarded, "estimate"), "code")
        origins |= {"note": "employee", "approver": "directory"}
        rest = [Offer.of(span, job, [one for one in found.rest if one != span]) for span in found.rest]
        offers = rest or [Offer.of(span, job) for span in check.alternatives]
        return Prepared(
            wanted,
            origins,
            replaces=job.revises.id if job.revises and card else _overlapped(wanted, job),
            lapses=_lapses(wanted, job.caller),
            omitted=(*(REST(language, dates=offer.label) for offer in rest), *_standing(job)),
            stated=stated(facts, state=remember(found.wish, offers) | {"works": not rest}),
        )

    def preview(self, arguments: Wanted, caller: Caller, language: Language) -> Preview:
        fields = [
            (DATES(language), wording.dates(arguments, language)),
            (DAYS(language), _cost(arguments, language)),
            (APPROVER(language), arguments.approver or wording.HR(language)),
            (NOTE(language), arguments.note),
        ]
        return Preview(title=TITLE(language), fields=tuple(field for field in fields if field[1]))

    async def review(self, arguments: Wanted, job: Job) -> Prepared[Wanted]:
        if arguments.halved_ends and not await self.system.takes_midday():
            raise InvalidInput(NO_MIDDAY(job.language))
        check = await self.system.read("check_leave", CheckQuery(**dict(arguments.span)), Check, job)
        if check.obstacles:
            raise InvalidInput(statements.verdict(check, job.language))
        counted = arguments.model_copy(update={"estimate": Estimate(**dict(arguments.span), charges=check.charges)})
        return Prepared(counted, {}, lapses=_lapses(arguments, job.caller))

    async def execute(self, arguments: Wanted, attempt: Attempt) -> Receipt:
        try:
            if arguments.halved_ends and not await self.system.takes_midday():
                raise Refused.saying(NO_MIDDAY, attempt.language)
        except Unavailable as error:
            raise NoEffect(f"Nothing was done. {error}") from error
        return await super().execute(arguments, attempt)

    def receipt(self, request: Request, attempt: Attempt) -> Receipt:
        language = attempt.language
        handle = statements.handle(request, language)
        if request.state != "pending":
            summary = statements.request(request, attempt.caller.email, language)
            return Receipt(reference=str(request.id), summary=summary, handle=handle)
        summary = SENT(language, approver=wording.approver(request.approver, language), **_values(request, language))
        notices = (_for_approver(request.approver.email, request),) if request.approver else ()
        return Receipt(reference=str(request.id), summary=summary, notices=notices, handle=handle)


def _base(draft: RequestDraft, card: Wanted | None, job: Job) -> Wish:
    """The dates that the draft changes."""
    wish = remembered(job)
    if job.asked:
        return wish
    if card:
        # The wish also knows the length that was asked for, unless the card was edited since.
        return wish if wish.exact and joined(wish.spans()) == [card.span] else Wish.of(card.span)
    if not job.follows:
        return Wish()
    if job.state.get("browsed") and not any(getattr(draft, name) for name in FIELDS):
        return Wish()
    if draft.when and any(pending.tool == RequestLeave.name for pending in job.pending):
        # Further days take only their month from those on the card.
        return Wish(first=wish.first, last=wish.last, window=True)
    return wish


def _question(found: Checked, draft: RequestDraft, job: Job) -> Question | None:
    """What stands between the checked dates and a card."""
    language, spans = job.language, [check.span for check in found.checks]
    if found.suggested:
        return ask(SUGGESTED(language), found.wish, [Offer.of(span, job) for span in spans])
    if len(spans) > 1:
        days = wording.days(sum(check.days for check in found.checks), language)
        blocked = [statements.verdict(check, language) for check in found.checks if check.obstacles]
        offers = [Offer.of(span, job, [one for one in spans if one != span]) for span in spans]
        return ask(" ".join([*blocked, ONE_AT_A_TIME(language, n=len(spans), days=days)]), found.wish, offers)
    [check] = found.checks
    if check.obstacles:
        text = f"{statements.verdict(check, language)} {(NEAREST if check.alternatives else OTHER_DATES)(language)}"
        return ask(text, found.wish, [Offer.of(span, job, found.rest) for span in check.alternatives])
    if draft.unsure and not found.picked:
        return ask(SURE(language), found.wish, [Offer.of(check.span, job)])
    return None


def _overlapped(wanted: Wanted, job: Job) -> str | None:
    """A card for some of the same days, which could not be confirmed as well."""
    for card in (card for card in job.pending if card.tool == RequestLeave.name):
        span = Span.model_validate(card.arguments)
        first, last = max(span.first_day, wanted.first_day), min(span.last_day, wanted.last_day)
        apart = first == last and {span.half_on(first), wanted.half_on(first)} == {"morning", "afternoon"}
        if first <= last and not apart:
            return card.id
    return None


def _standing(job: Job) -> list[str]:
    """ "Move it" after a request was sent makes a new one, and the HR system keeps the old."""
    sent = [handle.ref for handle in job.shown("leave") if handle.ref == str(lookup.latest(job))]
    moved = job.follows and sent and job.episodes[-1][0] == RequestLeave.name
    return [STANDS(job.language, id=sent[0])] if moved else []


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
