"""Which days cost leave."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import count, islice

import holidays

from plugins.language.calendar import DAY
from plugins.leave.contract import Holiday, Period, Span

HALF = Decimal("0.5")


@lru_cache(maxsize=256)
def public_holidays(region: str, language: str = "en") -> holidays.HolidayBase:
    """Raises `NotImplementedError` for a region that is not a known `COUNTRY` or `COUNTRY-SUBDIVISION`."""
    country, _, subdivision = region.partition("-")
    names = "es" if language == "es" else "en_US"
    return holidays.country_holidays(country, subdiv=subdivision or None, language=names)


def each_day(period: Period) -> Iterator[date]:
    return (period.first_day + DAY * n for n in range((period.last_day - period.first_day).days + 1))


@dataclass(frozen=True)
class Workdays:
    region: str
    closed: Mapping[date, str] = field(default_factory=dict)
    """Local holidays and company closures, by name."""

    def works(self, day: date) -> bool:
        public = public_holidays(self.region)
        return day.weekday() not in public.weekend and day not in public and day not in self.closed

    def within(self, period: Period) -> list[date]:
        return [day for day in each_day(period) if self.works(day)]

    def onward(self, start: date, step: timedelta = DAY) -> Iterator[date]:
        return (day for n in count() if self.works(day := start + step * n))

    def run(self, start: date, length: int) -> tuple[date, date]:
        """The first and last of so many working days in a row."""
        days = list(islice(self.onward(start), length))
        return days[0], days[-1]

    def cost(self, span: Span) -> dict[int, Decimal]:
        """Each day is charged to the year in which it falls."""
        years: dict[int, Decimal] = defaultdict(Decimal)
        for day in self.within(span):
            years[day.year] += HALF if span.half_on(day) else 1
        return dict(years)

    def holidays(self, period: Period, language: str) -> tuple[Holiday, ...]:
        public = public_holidays(self.region, language)
        weekdays = (day for day in each_day(period) if day.weekday() not in public.weekend)
        return tuple(Holiday(day=day, name=name) for day in weekdays if (name := self.closed.get(day, public.get(day))))
