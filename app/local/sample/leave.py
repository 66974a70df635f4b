"""The sample company's balances and holidays, dated around today."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from app.local.sample.staff import DEFAULT_USER, Employee, employee, staff
from plugins.base.postgres import Pool
from plugins.leave.contract import NewRequest
from plugins.leave.hr.rules import Rules
from plugins.leave.hr.store import Allowance, Member, Store

ENTITLED = 23
MOST_CARRIED_OVER = 5
FULL_WEEK = 6
"""So many weeks from now, the default user's team has no room for another absence."""
_NOTES = ("", "", "Viaje familiar", "Boda de un amigo", "Mudanza", "Descanso")


@dataclass(frozen=True)
class Holiday:
    person: Employee
    week: int
    """Counted from this one."""
    days: range = range(5)
    """Monday is 0."""
    approved: bool = True
    note: str = ""


async def seed(pool: Pool, today: date) -> None:
    rules = Rules()
    async with pool.acquire() as connection, connection.transaction():
        store = Store(connection)
        if await store.member(DEFAULT_USER):
            return
        await store.save_members([Member(p.email, p.name, p.manager, rules.offices[p.office]) for p in staff()])
        await store.save_allowances(list(_allowances(today)))
        for holiday in _holidays():
            await _book(store, rules, holiday, today - timedelta(days=today.weekday()))


async def _book(store: Store, rules: Rules, holiday: Holiday, monday: date) -> None:
    first, last = (monday + timedelta(weeks=holiday.week, days=holiday.days[end]) for end in (0, -1))
    new, person = NewRequest(first_day=first, last_day=last, note=holiday.note), holiday.person
    workdays = rules.workdays(rules.offices[person.office])
    if workdays.within(new):
        number = await store.add(person.email, new, workdays.cost(new))
        if holiday.approved:
            await store.settle(number, "approved", person.manager)


def _allowances(today: date) -> Iterator[Allowance]:
    chance = random.Random(23)
    for person in staff():
        carried, taken = chance.randint(0, MOST_CARRIED_OVER), chance.randint(0, today.month)
        if person.email == DEFAULT_USER:
            carried, taken = 3, today.month // 2
        yield Allowance(person.email, today.year - 1, Decimal(ENTITLED), taken_elsewhere=Decimal(ENTITLED - 10))
        yield Allowance(person.email, today.year, Decimal(ENTITLED), Decimal(carried), Decimal(taken))
        yield Allowance(person.email, today.year + 1, Decimal(ENTITLED))


def _holidays() -> Iterator[Holiday]:
    me = employee()
    team = [person for person in staff() if person.manager == me.manager and person != me]
    yield Holiday(me, -7, range(2, 5))
    yield Holiday(team[0], 0, note="Viaje familiar")
    yield Holiday(team[1], 0, range(3, 5))
    yield Holiday(team[2], 1, note="Boda de un amigo")
    yield Holiday(team[3], 1, range(2, 5), note="Mudanza")
    yield Holiday(team[4], 2, range(3), approved=False, note="Descanso")
    for person in team[5 : 5 + (len(team) + 1) * Rules().away_percent // 100]:
        yield Holiday(person, FULL_WEEK)
    yield from _elsewhere([person for person in staff() if person.manager not in (me.manager, None)])


def _elsewhere(people: list[Employee]) -> Iterator[Holiday]:
    """At most one person of a team in any week, which keeps within the rules whatever its size."""
    chance = random.Random(7)
    away: Counter[tuple[str | None, int]] = Counter()
    for person in people:
        week = chance.randint(-6, 10)
        away[person.manager, week] += 1
        if away[person.manager, week] == 1:
            yield Holiday(person, week, range(chance.randint(0, 3), 5), note=chance.choice(_NOTES))
