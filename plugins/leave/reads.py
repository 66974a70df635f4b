"""The tools that only look: balance, status, calendar and a check of dates."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from pydantic import ValidationError

from plugins.base import Denied, Foreign, Job, Outcome, Question
from plugins.language.lexicon import listed
from plugins.leave import lookup, statements
from plugins.leave.checking import TOO_FAR, Checker, Offer, remember, remembered
from plugins.leave.contract import (
    Balance,
    BalanceQuery,
    Balances,
    Calendar,
    CalendarQuery,
    People,
    PeopleQuery,
    Period,
    Person,
    Request,
)
from plugins.leave.drafts import BalanceDraft, CalendarDraft, CheckDraft, ReadDraft, Selection, StatusDraft
from plugins.leave.statements import Fact, fact, stated
from plugins.leave.system import HrRefusal, Stop, System
from plugins.leave.wishes import Wish
from plugins.text.phrases import Phrase

TEAM_DAYS = 14
PERSON_DAYS = 90
MAX_PERIODS = 6

NO_BALANCE = Phrase("HR has not loaded a balance for {year}.", "Recursos Humanos no ha cargado el saldo de {year}.")
NO_REQUESTS = Phrase("The HR system has no such leave request.", "No consta ninguna solicitud de vacaciones así.")
OTHERS = Phrase("Other requests", "Otras solicitudes")
TO_DECIDE = Phrase("Requests that await your decision", "Solicitudes que esperan tu decisión")
UNSENT = Phrase(
    "The request that I proposed has not reached the HR system: you have yet to confirm it.",
    "La solicitud que te propuse no ha llegado a Recursos Humanos: falta que la confirmes.",
)
NONE_TO_DECIDE = Phrase("No leave request awaits your decision.", "Ninguna solicitud espera tu decisión.")
NO_TEAM = Phrase(
    "The HR system lists nobody who reports to you, and a balance is only for its owner, their manager and HR. "
    "If you do manage someone, ask me by their name.",
    "El sistema de Recursos Humanos no indica a nadie a tu cargo, y un saldo solo lo ven su titular, su responsable y "
    "Recursos Humanos. Si tienes a alguien a tu cargo, pregúntame por su nombre.",
)
LEFT_OUT = Phrase("I found no balance for {year} for {names}.", "No encuentro el saldo de {year} de {names}.")


@dataclass(frozen=True)
class Reads:
    system: System

    async def leave_balance(self, draft: BalanceDraft, job: Job) -> Outcome:
        if draft.kind == "other":
            return Foreign()
        periods = lookup.periods(draft.year, job) if draft.year else []
        years = sorted({day.year for days in periods for day in (days.first, days.last)}) or [job.now.year]
        if draft.team and not draft.person:
            return stated(await self._team(years, job), final=_ends(draft, job))
        other = await lookup.person(self.system, job, draft.person, draft.chosen)
        return stated(await self.balances(other, years, job), final=_ends(draft, job))

    async def leave_status(self, draft: StatusDraft, job: Job) -> Outcome:
        language, me = job.language, job.caller.email
        found = await lookup.select(self.system, job, draft, to_decide=draft.to_decide)
        single = lookup.number(draft, job)
        if draft.when:
            coming = lookup.during(found, lookup.periods(draft.when, job))
            found = coming or lookup.during(found, lookup.periods(draft.when, job, past=True))
        elif not (single or draft.to_decide):
            found = _current(found, job)
        if draft.to_decide and not single:
            waiting = statements.requests(TO_DECIDE(language), found, me, language)
            return stated([waiting if found else fact(NONE_TO_DECIDE(language), language)], final=_ends(draft, job))
        facts = [statements.status(one, me, language) for one in found[:1]]
        if found[1:]:
            facts.append(statements.requests(OTHERS(language), found[1:], me, language))
        if not (single or draft.person or draft.when):
            unsent = [fact(UNSENT(language), language)] if any(p.tool == "request_leave" for p in job.pending) else []
            theirs = await lookup.select(self.system, job, Selection(), to_decide=True)
            facts = [
                *unsent,
                *([statements.requests(TO_DECIDE(language), theirs, me, language)] if theirs else []),
                *facts,
            ]
        return stated(facts or [fact(NO_REQUESTS(language), language)], final=_ends(draft, job))

    async def team_calendar(self, draft: CalendarDraft, job: Job) -> Outcome:
        other = await lookup.person(self.system, job, draft.person, draft.chosen)
        if draft.person and not other:
            other = Person(name=job.caller.name, email=job.caller.email)
        facts, periods = [], _periods(draft, job)
        for period in periods:
            query = CalendarQuery(**dict(period), employee=other.email if other else None, everyone=not draft.team)
            found = await self.system.read("team_calendar", query, Calendar, job)
            facts.append(statements.absences(found, period, other, job.language))
        # The days just looked at are what "then I'll take that week" means, but they displace no wish of the same days.
        wish, seen = remembered(job), Wish(first=periods[0].first_day, last=periods[0].last_day)
        same = wish.first and periods[0].first_day <= wish.first <= periods[-1].last_day
        state = remember(seen.but(window=seen.first != seen.last)) | {"browsed": True} if draft.when else None
        return stated(facts, final=_ends(draft, job), state=None if same else state)

    async def check_leave(self, draft: CheckDraft, job: Job) -> Outcome:
        language = job.language
        found = await Checker(self.system, job).check(draft, remembered(job) if job.follows or job.asked else Wish())
        if found.suggested:
            spans = [check.span for check in found.checks]
            facts = [
                fact(statements.suggestions(spans, language), language),
                statements.cost(found.checks[0], language),
            ]
        else:
            facts = []
            for check in found.checks:
                facts.append(fact(statements.possible(check, language), language))
                facts += [statements.cost(check, language)] if check.charges else []
            [check, *others] = found.checks
            spans = [] if others else list(check.alternatives)
            facts += [statements.total(found.checks, language)] if others else []
            facts += [fact(statements.alternatives(check, language), language)] if spans else []
        works = not any(check.obstacles for check in found.checks)
        state = remember(found.wish, [Offer.of(span, job) for span in spans]) | {"works": works}
        return stated(facts, final=_ends(draft, job), state=state)

    async def balances(self, other: Person | None, years: list[int], job: Job) -> list[Fact]:
        found = await self._years(other, job)
        return [
            statements.balance(found[year], other, job.language)
            if year in found
            else fact(NO_BALANCE(job.language, year=year), job.language)
            for year in years
        ]

    async def _years(self, other: Person | None, job: Job) -> dict[int, Balance]:
        query = BalanceQuery(employee=other.email if other else None)
        return {one.year: one for one in (await self.system.read("leave_balance", query, Balances, job)).years}

    async def _team(self, years: list[int], job: Job) -> list[Fact]:
        """A server that does not list a manager's reports finds nobody by no words, or refuses."""
        team: dict[Person, dict[int, Balance]] = {}
        with suppress(HrRefusal):
            found = await self.system.read("find_people", PeopleQuery(words=()), People, job)
            team = {one: {} for one in found.people if one.close and one.email != job.caller.email}
        for member in team:
            with suppress(HrRefusal):
                team[member] = await self._years(member, job)
        if not any(team.values()):
            raise Stop(Denied(reason=NO_TEAM(job.language)))
        facts = []
        for year in years:
            if known := [(member, found[year]) for member, found in team.items() if year in found]:
                facts.append(statements.ranking(known, job.language))
            if missing := [member.name for member, found in team.items() if year not in found]:
                names = listed(missing, job.language)
                facts.append(fact(LEFT_OUT(job.language, year=year, names=names), job.language))
        return facts


def _ends(draft: ReadDraft, job: Job) -> bool:
    return not (draft.more or job.writes)


def _current(found: list[Request], job: Job) -> list[Request]:
    """The requests that still matter, the one most likely meant first."""
    shown = [handle.ref for handle in job.shown("leave")]
    meant = shown[0] if len(shown) == 1 else str(lookup.latest(job))
    coming = [one for one in found if one.state != "cancelled" and one.last_day >= job.now.date()]
    live = [one for one in found if str(one.id) == meant or one.state == "pending" or one in coming]
    return sorted(live, key=lambda one: str(one.id) != meant) or found[:1]


def _periods(draft: CalendarDraft, job: Job) -> list[Period]:
    today, near = job.now.date(), remembered(job).near if job.follows or job.asked else None
    try:
        if not draft.when:
            if near and not draft.person:
                return [Period(first_day=near.first, last_day=near.last)]
            reach = timedelta(days=(PERSON_DAYS if draft.person else TEAM_DAYS) - 1)
            return [Period(first_day=today - reach * draft.past, last_day=today + reach * (not draft.past))]
        found = lookup.periods(draft.when, job, past=draft.past, near=near)
        readings = [[Period(first_day=one.first, last_day=one.last) for one in days.readings] for days in found]
        if len(readings) > MAX_PERIODS:
            return [Period(first_day=min(days.first for days in found), last_day=max(days.last for days in found))]
    except ValidationError as error:
        raise Stop(Question(text=TOO_FAR(job.language))) from error
    # Looking costs nothing, so an ambiguous date is answered both ways.
    return [period for periods in readings for period in periods]
