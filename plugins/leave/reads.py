"""The tools that only look: balance, status, calendar and a check of dates."""

from dataclasses import dataclass
from datetime import timedelta

from pydantic import BaseModel, Field, ValidationError

from plugins.base import Job, Nothing, Outcome, Question, State
from plugins.language.dates import looks_back
from plugins.language.phrases import Phrase
from plugins.language.words import mentions, words
from plugins.leave import statements
from plugins.leave.contract import (
    YEARS,
    BalanceQuery,
    Balances,
    Calendar,
    CalendarQuery,
    Check,
    Number,
    Period,
    Request,
    StatusQuery,
)
from plugins.leave.statements import Fact, fact, stated
from plugins.leave.subjects import during, remembered, said_number, said_person
from plugins.leave.system import System
from plugins.leave.wishes import TOO_FAR, Unclear, Wish, find_query, own_words, said_days

CALENDAR_DAYS = 14
MAX_QUOTE = 200

NO_BALANCE = Phrase("HR has not loaded a balance for {year}.", "Recursos Humanos no ha cargado el saldo de {year}.")
NO_REQUESTS = Phrase("The HR system has no such leave request.", "No consta ninguna solicitud de vacaciones así.")
OTHERS = Phrase("Other requests", "Otras solicitudes")
TO_DECIDE = Phrase("Requests that await your decision", "Solicitudes que esperan tu decisión")
UNSENT = Phrase(
    "The request that I proposed has not reached the HR system: you have yet to confirm it.",
    "La solicitud que te propuse no ha llegado a Recursos Humanos: falta que la confirmes.",
)
LEFT = Phrase("All right, I have requested nothing.", "De acuerdo, no he pedido nada.")
_RELATIVE_YEARS = {"next year": 1, "año que viene": 1, "próximo año": 1, "año próximo": 1, "año siguiente": 1}


class Step(BaseModel):
    more: bool = Field(False, description="True only if you will call another tool after this one.")

    def ends(self, job: Job) -> bool:
        return not (self.more or (job.writes and job.profile == "large"))


class About(Step):
    person: str | None = Field(
        None, max_length=MAX_QUOTE, description="A colleague's name as written, if one is meant."
    )


class BalanceDraft(About):
    year: int | None = Field(None, ge=YEARS[0], le=YEARS[-1], description="Only if they ask about another year.")


class StatusDraft(About):
    request: Number | None = None


class CheckDraft(Step):
    when: str | None = Field(None, max_length=MAX_QUOTE, description="The employee's own words for dates and length.")


class CalendarDraft(About, CheckDraft):
    pass


@dataclass(frozen=True)
class Reads:
    system: System

    async def leave_balance(self, draft: BalanceDraft, job: Job) -> Outcome:
        """The days that an employee has left, with those pending and carried over."""
        mine = _before_request(draft, job) and draft.person is None
        other = None if mine else await said_person(self.system, job, "leave_balance", draft.person)
        query = BalanceQuery(employee=other.email if other else None)
        found = {one.year: one for one in (await self.system.read("leave_balance", query, Balances, job)).years}
        years = [draft.year] if draft.year else _said_years(job)
        facts = [
            statements.balance(found[year], other, job.language)
            if year in found
            else fact(NO_BALANCE(job.language, year=year), job.language)
            for year in years
        ]
        return stated(facts, final=draft.ends(job), state=_kept(job, "leave_balance"))

    async def leave_status(self, draft: StatusDraft, job: Job) -> Outcome:
        """The current state of leave requests, and those that await a manager's decision."""
        number = said_number(job) or draft.request
        other = None if number else await said_person(self.system, job, "leave_status", draft.person)
        found = await self.system.requests(StatusQuery(request=number, employee=other.email if other else None), job)
        shown = list(found) if number else _current(found, job)
        facts = [fact(statements.request(one, job.caller.email, job.language), job.language) for one in shown[:1]]
        if shown[1:]:
            facts.append(statements.requests(OTHERS(job.language), shown[1:], job.language))
        if not (number or other):
            facts = [*_unsent(job), *await self._to_decide(job), *facts]
        state = _kept(job, "leave_status") | {"request": shown[0].id if shown else None}
        return stated(facts or [fact(NO_REQUESTS(job.language), job.language)], final=draft.ends(job), state=state)

    async def team_calendar(self, draft: CalendarDraft, job: Job) -> Outcome:
        """Who in the employee's team is away. It never says why."""
        period = _period(job, draft.when)
        other = await said_person(self.system, job, "team_calendar", draft.person)
        query = CalendarQuery(**dict(period), employee=other.email if other else None, everyone=not _own_team(job))
        found = await self.system.read("team_calendar", query, Calendar, job)
        shown = statements.absences(found, period, other, job.language)
        return stated([shown], final=draft.ends(job), state=_kept(job, "team_calendar"))

    async def check_leave(self, draft: CheckDraft, job: Job) -> Outcome:
        """Whether some dates would work, what they would cost, and other dates if they would not."""
        if refuses_offer(job):
            return Nothing(reason=LEFT(job.language))
        check = await self.system.read("check_leave", find_query(job, draft.when, "check_leave"), Check, job)
        facts = [statements.cost(check, job.language)] if check.charges else []
        # A request that follows says what stands in its way, as its question.
        if not (check.obstacles and _before_request(draft, job)):
            facts.append(fact(statements.verdict(check, job.language), job.language))
            if check.alternatives:
                facts.append(fact(statements.alternatives(check, job.language), job.language))
        facts = facts or [fact(statements.verdict(check, job.language), job.language)]
        return stated(facts, final=draft.ends(job), state=wish_after(check).state("check_leave"))

    async def _to_decide(self, job: Job) -> list[Fact]:
        found = await self.system.requests(StatusQuery(to_decide=True), job)
        return [statements.requests(TO_DECIDE(job.language), found, job.language)] if found else []


def refuses_offer(job: Job) -> bool:
    said = set(words(own_words(job)))
    no, filler = {"no", "nope", "none", "neither", "ninguna", "ninguno"}, {"thanks", "thank", "you", "gracias", "mejor"}
    return bool(job.state.get("asked") and said & no and said <= no | filler)


def wish_after(check: Check) -> Wish:
    """What "book it" or "the second one" will mean next."""
    wish = Wish(length=check.days or None) if check.obstacles else Wish.of(check, check.days)
    return wish.model_copy(update={"options": check.alternatives})


def _before_request(step: Step, job: Job) -> bool:
    return "request_leave" in job.writes and not step.ends(job)


def _own_team(job: Job) -> bool:
    return bool({"team", "equipo", "department", "departamento"} & set(words(own_words(job))))


def _kept(job: Job, tool: str) -> State:
    """A glance at the balance does not lose the dates under discussion."""
    return {"tool": tool, "wish": job.state.get("wish")}


def _said_years(job: Job) -> list[int]:
    text, year = own_words(job), job.now.year
    named = [int(word) for word in words(text) if len(word) == 4 and word.isdecimal() and int(word) in YEARS]
    relative = [year + step for phrase, step in _RELATIVE_YEARS.items() if mentions(text, phrase)]
    return sorted({*named, *relative}) or [year]


def _current(found: tuple[Request, ...], job: Job) -> list[Request]:
    """The requests that still matter, the one most likely meant first."""
    if periods := said_days(own_words(job), job):
        return during(found, periods)
    latest = remembered(job)
    coming = [one for one in found if one.state != "cancelled" and one.last_day >= job.now.date()]
    live = [one for one in found if one.id == latest or one.state == "pending" or one in coming]
    return sorted(live, key=lambda one: one.id != latest) or list(found[:1])


def _unsent(job: Job) -> list[Fact]:
    return [fact(UNSENT(job.language), job.language)] if any(p.tool == "request_leave" for p in job.pending) else []


def _period(job: Job, quoted: str | None) -> Period:
    today = job.now.date()
    found = said_days(own_words(job, quoted), job, strict=True, past=looks_back(own_words(job)))
    try:
        if found:
            return Period(first_day=min(days.first for days in found), last_day=max(days.last for days in found))
    except ValidationError as error:
        raise Unclear(Question(text=TOO_FAR(job.language), state={"tool": "team_calendar", "asked": True})) from error
    return Period(first_day=today, last_day=today + timedelta(days=CALENDAR_DAYS - 1))
