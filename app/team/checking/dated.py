"""The calendar's part in a sum: "weekdays(2027-05-03, 2027-05-14)" is 10, if both days are in the sources."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from functools import cached_property

from babel.dates import format_date

from plugins.language.calendar import DAY, moved
from plugins.language.days import ImpossibleDate, find_days
from plugins.language.days.prose import calendar_days
from plugins.language.quantities import Quantity, unit_of
from plugins.language.times import find_times
from plugins.text.phrases import Language, Phrase
from plugins.text.words import blank

DATE = "date"
"""The unit of a day of the calendar, whose value is its ordinal."""
FORMS = "weekdays(DATE, DATE), days(DATE, DATE), weekdays(2 weeks), hours(09:00, 17:30) or DATE - 15 days"

_WEEKDAYS = Phrase("weekdays ({first} to {last})", "días de lunes a viernes ({first} a {last})")
_DAYS = Phrase("days ({first} to {last})", "días ({first} a {last})")
_HOURS = Phrase("hours ({first} to {last})", "horas ({first} a {last})")
_UNITS = {
    "weekdays": Phrase("weekday|weekdays", "día de lunes a viernes|días de lunes a viernes"),
    "days": Phrase("day|days", "día|días"),
    "weeks": Phrase("week|weeks", "semana|semanas"),
    "months": Phrase("month|months", "mes|meses"),
}

_START = r"(?:\d{4}-\d\d-\d\d|today)"
_STEP = r" *([+-]) *(\d{1,4}) *(weekdays?|days?|d[ií]as?|weeks?|semanas?|months?|mes(?:es)?)\b"
_DATE = rf"{_START}(?:{_STEP})*"
_TIME = r"\d\d?:\d\d"
TERM = re.compile(
    rf"\b(?:(?P<count>weekdays|days)\( *(?P<first>{_DATE}) *, *(?P<last>{_DATE}) *\)"
    r"|weekdays\( *(?P<weeks>\d{1,3}(?:\.\d)?) *(?:weeks?|semanas?) *\)"
    rf"|hours\( *(?P<opens>{_TIME}) *, *(?P<closes>{_TIME}) *\)|{_DATE})"
)


class BadDate(Exception):
    """The model's mistake, which it is told."""


@dataclass(frozen=True)
class Reckoned:
    value: Decimal
    units: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Calendar:
    """The days and times that a sum may start from."""

    sources: str = ""
    words: Sequence[str] = ()
    """The employee's, in which "next Friday" is a date too."""
    today: date | None = None

    def reckon(self, term: re.Match[str], known: Sequence[Quantity], language: Language) -> Reckoned:
        if term["weeks"]:
            weeks = Decimal(term["weeks"])
            return Reckoned(weeks * 5, ("days",), f"{_length(weeks, 'weeks', known, language)} × 5")
        if term["opens"]:
            opens, closes = self._minutes(term["opens"]), self._minutes(term["closes"])
            text = _HOURS(language, first=term["opens"], last=term["closes"])
            return Reckoned(Decimal((closes - opens) % (24 * 60)) / 60, ("hours",), text)
        if not term["count"]:
            day, text = self._day(term[0], known, language)
            return Reckoned(Decimal(day.toordinal()), (DATE,), text)
        (first, start), (last, end) = (self._day(term[name], known, language) for name in ("first", "last"))
        if last < first:
            raise BadDate(f"{end} is before {start}.")
        if term["count"] == "days":
            return Reckoned(Decimal((last - first).days), ("days", "nights"), _DAYS(language, first=start, last=end))
        whole, rest = divmod((last - first).days + 1, 7)
        count = whole * 5 + sum((first.weekday() + step) % 7 < 5 for step in range(rest))
        return Reckoned(Decimal(count), ("days",), _WEEKDAYS(language, first=start, last=end))

    def _day(self, expression: str, known: Sequence[Quantity], language: Language) -> tuple[date, str]:
        day = self.today if expression.startswith("today") else date.fromisoformat(expression[:10])
        if day is None or not self._has(day, known):
            raise BadDate(f"The date {day or 'today'} is not in the quoted evidence or the employee's words.")
        text = spelt(day, language)
        for sign, count, name in re.findall(_STEP, expression):
            unit = "weekdays" if name.startswith("weekday") else unit_of(name)
            text += f" {sign.replace('-', '−')} {_length(Decimal(count), unit, known, language)}"
            steps = int(sign + count)
            day = _weekdays_on(day, steps) if unit == "weekdays" else moved(day, steps, unit.removesuffix("s"))
        return day, text

    def _has(self, day: date, known: Sequence[Quantity]) -> bool:
        """A date is often given without its year, which is then this one or the next or the last."""
        year = Quantity(Decimal(day.year)) in known or (self.today is not None and abs(day.year - self.today.year) <= 1)
        written = calendar_days(";\n".join([self.sources, *self.words]))
        return day == self.today or (year and (day.month, day.day) in written) or day in self._spoken

    @cached_property
    def _spoken(self) -> set[date]:
        found: set[date] = set()
        for text in self.words:
            for past in (False, True):
                with suppress(ImpossibleDate):
                    for days in find_days(text, self.today, past=past) if self.today else ():
                        found |= {end for reading in days.readings for end in (reading.first, reading.last)}
        return found

    def _minutes(self, written: str) -> int:
        hour, minute = map(int, written.split(":"))
        if time(0 if hour == 24 else hour, minute) not in self._times:
            raise BadDate(f"The time {written} is not in the quoted evidence or the employee's words.")
        return hour * 60 + minute

    @cached_property
    def _times(self) -> set[time | None]:
        found: set[time | None] = set()
        for line in "\n".join([self.sources, *self.words]).splitlines():
            plain = re.findall(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)", line)
            found |= {time(int(hour) % 24, int(minute)) for hour, minute in plain}
            with suppress(ImpossibleDate):
                undated = blank(line, [days.span for days in find_days(line, self.today)] if self.today else [])
                found |= {each for clock in find_times(undated) for each in (clock.start, clock.end, clock.other)}
        return found


def spelt(day: date, language: Language) -> str:
    return format_date(day, "long", locale="es" if language == "es" else "en_GB")


def _length(count: Decimal, unit: str, known: Sequence[Quantity], language: Language) -> str:
    """As the working shows it. "A week" and "un mes" have no figure, so 1 needs no source."""
    wanted = Quantity(count, "days" if unit == "weekdays" else unit)
    if count != 1 and not any(wanted.matches(each) for each in known):
        raise BadDate(f"“{wanted}” is not in the quoted evidence or the employee's words.")
    return f"{count} {_UNITS[unit](language).split('|')[count != 1]}"


def _weekdays_on(day: date, count: int) -> date:
    step = DAY if count > 0 else -DAY
    for _ in range(abs(count)):
        day += step
        while day.weekday() > 4:
            day += step
    return day
