"""Whether some dates work for one employee, and which others would. No input or output happens here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice, takewhile

from plugins.language.calendar import DAY
from plugins.leave.contract import MAX_SPAN_DAYS, YEARS, Charge, Cover, Half, Obstacle, Period, Span
from plugins.leave.hr.rules import Rules
from plugins.leave.hr.workdays import Workdays, each_day

SEARCH_DAYS = 60
EXPLORE_DAYS = 14
ALTERNATIVES = 3
HALVES: tuple[Half, ...] = ("morning", "afternoon")


class Booked(Span):
    """A request that is pending or approved."""

    id: int
    email: str


@dataclass(frozen=True, kw_only=True)
class Planner:
    rules: Rules
    workdays: Workdays
    today: date
    available: Mapping[int, Decimal]
    own: Sequence[Booked] = ()
    colleagues: Sequence[Booked] = ()
    team_size: int = 1

    def charges(self, span: Span) -> tuple[Charge, ...]:
        return tuple(
            Charge(year=year, days=days, available=self.available.get(year, Decimal(0)))
            for year, days in self.workdays.cost(span).items()
        )

    def cover(self, span: Span) -> Cover:
        away = max((self._away(day, span.half_on(day)) for day in self.workdays.within(span)), default=0)
        return Cover(team_size=self.team_size, allowed=self._allowed, away=away)

    def obstacles(self, span: Span) -> Iterator[Obstacle]:
        if not (days := self.workdays.within(span)):
            yield Obstacle(rule="no_working_days")
            return
        if days[0] < self._earliest:
            yield Obstacle(rule="notice", limit=Decimal(self.rules.notice_days), day=self._earliest)
        if clash := next(filter(None, (self._mine.get((d, h)) for d in days for h in _halves(span.half_on(d)))), None):
            yield Obstacle(rule="overlap", request=clash)
        if self._stretch(days, span) > self.rules.longest_days:
            yield Obstacle(rule="longest", limit=Decimal(self.rules.longest_days))
        for charge in self.charges(span):
            if charge.days > charge.available:
                known = charge.year in self.available
                yield Obstacle(rule="balance", year=charge.year, limit=charge.available if known else None)
        if full := next((day for day in days if self._away(day, span.half_on(day)) >= self._allowed), None):
            yield Obstacle(rule="cover", limit=Decimal(self._allowed), day=full)

    def works(self, span: Span) -> bool:
        return next(self.obstacles(span), None) is None

    def choose(self, period: Period, length: int, half: Half | None) -> Span | None:
        """The first run of working days that works within the period; failing that, the first at all."""
        starts = self.workdays.within(period) or [period.first_day]
        runs = [run for start in starts if (run := self._run(start, length, half))]
        inside = (run for run in runs if run.last_day <= period.last_day and self.works(run))
        return next(inside, next((run for run in runs if run.first_day >= self._earliest), runs[0] if runs else None))

    def nearest(self, span: Span) -> tuple[Span, ...]:
        """The nearest dates that work: as many days as were wanted, or else as many as can be had."""
        wanted = max(1, len(self.workdays.within(span)))
        affordable = max((int(self.available.get(day.year, 0)) for day in (span.first_day, span.last_day)), default=0)
        for length in dict.fromkeys((wanted, min(wanted, self.rules.longest_days, affordable))):
            if 0 < length <= self.rules.longest_days and (found := self._around(span, length, SEARCH_DAYS)):
                return tuple(islice(found, ALTERNATIVES))
        return ()

    def quieter(self, span: Span) -> tuple[Span, ...]:
        """Other dates close by that work too, those with the fewest colleagues away first."""
        found = self._around(span, len(self.workdays.within(span)), EXPLORE_DAYS)
        return tuple(sorted(found, key=lambda other: self.cover(other).away)[:ALTERNATIVES])

    def _around(self, span: Span, length: int, reach: int) -> list[Span]:
        centre = max(span.first_day, self._earliest)
        starts = (centre + DAY * n for n in sorted(range(-reach, reach + 1), key=lambda n: (abs(n), -n)))
        runs = (self._run(day, length, span.half) for day in starts if self.workdays.works(day))
        same = self.workdays.within(span)
        return [run for run in runs if run and self.works(run) and self.workdays.within(run) != same]

    def _run(self, start: date, length: int, half: Half | None) -> Span | None:
        first, last = self.workdays.run(start, 1 if half else length)
        if first.year not in YEARS or last.year not in YEARS or (last - first).days >= MAX_SPAN_DAYS:
            return None
        return Span(first_day=first, last_day=last, half=half)

    def _stretch(self, working: list[date], span: Span) -> int:
        """Whole working days off in a row, with the employee's requests on either side."""
        asked = set(_slots(span))
        days = [day for day in working if all((day, half) in asked or (day, half) in self._mine for half in HALVES)]
        if not days:
            return 0
        sides = self.workdays.onward(days[0] - DAY, -DAY), self.workdays.onward(days[-1] + DAY)
        return len(days) + sum(1 for side in sides for _ in takewhile(self._off, side))

    def _off(self, day: date) -> bool:
        return all((day, half) in self._mine for half in HALVES)

    def _away(self, day: date, half: Half | None) -> int:
        return max(len(self._theirs.get((day, part), ())) for part in _halves(half))

    @property
    def _earliest(self) -> date:
        return self.today + DAY * self.rules.notice_days

    @property
    def _allowed(self) -> int:
        return max(1, self.team_size * self.rules.away_percent // 100)

    @cached_property
    def _mine(self) -> dict[tuple[date, Half], int]:
        return {slot: booked.id for booked in self.own for slot in _slots(booked)}

    @cached_property
    def _theirs(self) -> dict[tuple[date, Half], set[str]]:
        away = defaultdict(set)
        for booked in self.colleagues:
            for slot in _slots(booked):
                away[slot].add(booked.email)
        return away


def _halves(half: Half | None) -> tuple[Half, ...]:
    return (half,) if half else HALVES


def _slots(span: Span) -> Iterator[tuple[date, Half]]:
    return ((day, half) for day in each_day(span) for half in _halves(span.half_on(day)))
