"""How a meeting repeats, and the days on which it falls."""

import calendar
import itertools
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Annotated, Any, Literal, Self

from babel.dates import get_day_names
from pydantic import Field, field_validator, model_validator

from plugins.base import Record
from plugins.base.errors import Invalid
from plugins.language.lexicon import listed
from plugins.office import wording
from plugins.text.phrases import Language, Phrase

MAX_INTERVAL = 99
LONGEST = timedelta(days=731)
"""For a series with an end. One with none is looked at, and in the local office kept, for this long."""
WORKDAYS = (0, 1, 2, 3, 4)

_NUMBERS = Phrase(
    "The interval must be from 1 to {limit}, and the number of times at least 1.",
    "El intervalo tiene que estar entre 1 y {limit}, y el número de veces ser al menos 1.",
)
_ONE_END = Phrase(
    "Give a last day or a number of times, and not both.",
    "Indica un último día o un número de veces, no las dos cosas.",
)
_NO_INTERVAL = Phrase(
    "A series on every working day has no interval.", "Una serie de todos los días laborables no lleva intervalo."
)
_EVERY = {
    "day": Phrase("Every day, weekends included", "Todos los días, fines de semana incluidos"),
    "week": Phrase("Every week on {on}", "Cada semana, el {on}"),
    "month": Phrase("Every month on {on}", "Cada mes, el {on}"),
}
_SPACED = {
    "day": Phrase("Every {n} days", "Cada {n} días"),
    "week": Phrase("Every {n} weeks on {on}", "Cada {n} semanas, el {on}"),
    "month": Phrase("Every {n} months on {on}", "Cada {n} meses, el {on}"),
}
_EACH_WORKDAY = Phrase("Monday to Friday", "De lunes a viernes")
_DAY_OF_MONTH = Phrase("day {day}", "día {day}")
_OR_LAST = Phrase(" (or the last, in a shorter month)", " (o el último, si el mes es más corto)")
_PLACES = Phrase("the first|the second|the third|the fourth|the last", "primer|segundo|tercer|cuarto|último")
_ENDLESS = Phrase("{pattern}, with no end date", "{pattern}, sin fecha de fin")
_ENDING = Phrase("{pattern}, until {day} ({count} in all)", "{pattern}, hasta el {day} ({count} en total)")


class Recurrence(Record):
    """What it leaves unsaid, such as the weekday, is as on the first day."""

    every: Literal["day", "week", "month"]
    interval: int = 1
    until: date | None = Field(None, exclude_if=lambda day: day is None)
    count: int | None = Field(None, exclude_if=lambda count: count is None)
    weekdays: tuple[Annotated[int, Field(ge=0, le=6)], ...] = Field((), exclude_if=lambda days: not days)
    """Several days of each week, from 0 for Monday."""
    week_of_month: Literal[1, 2, 3, 4, -1] | None = Field(None, exclude_if=lambda place: place is None)
    """Each month on such a weekday, where -1 is the last, and not on a date."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, values: Any) -> Any:
        """A form may say "workday", and may keep what belonged to another kind of series."""
        if not isinstance(values, dict):
            return values
        if values.get("every") == "workday":
            values = values | {"every": "day", "weekdays": WORKDAYS}
        stale = "weekdays" if values.get("every") == "month" else "week_of_month"
        return {name: value for name, value in values.items() if name != stale and value not in ("", None)}

    @field_validator("interval", "count", mode="before")
    @classmethod
    def _whole_number(cls, value: Any) -> Any:
        if isinstance(value, str) and not value.strip().isdecimal():
            raise Invalid(_NUMBERS, limit=MAX_INTERVAL)
        return value

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if not 1 <= self.interval <= MAX_INTERVAL or (self.count is not None and self.count < 1):
            raise Invalid(_NUMBERS, limit=MAX_INTERVAL)
        if self.until and self.count:
            raise Invalid(_ONE_END)
        if self.every == "day" and self.weekdays and self.interval > 1:
            raise Invalid(_NO_INTERVAL)
        return self

    def days(self, first: date) -> list[date]:
        """As far as `LONGEST`. They begin with `first` only if the pattern falls on it."""
        last = min(self.until or date.max, first + min(LONGEST, date.max - first))
        each = (first + timedelta(days=n) for n in range((last - first).days + 1))
        falling: Iterator[date] = (day for day in each if self._falls_on(day, first))
        return list(itertools.islice(falling, self.count and min(self.count, LONGEST.days + 1)))

    def outlasts(self, first: date) -> bool:
        """Whether it has an end, and that lies beyond `LONGEST`."""
        return bool((self.until and self.until - first > LONGEST) or len(self.days(first)) < (self.count or 0))

    def describe(self, first: date, language: Language) -> str:
        names = get_day_names("wide", locale=language)
        on = listed((names[day] for day in sorted({*self.weekdays}) or [first.weekday()]), language)
        if self.week_of_month:
            on = f"{_PLACES(language).split('|')[max(self.week_of_month - 1, -1)]} {on}"
        elif self.every == "month":
            on = _DAY_OF_MONTH(language, day=first.day) + (_OR_LAST(language) if first.day > 28 else "")
        every = "week" if self.weekdays else self.every
        pattern = (_SPACED if self.interval > 1 else _EVERY)[every](language, n=self.interval, on=on)
        if self.weekdays == WORKDAYS and self.interval == 1:
            pattern = _EACH_WORKDAY(language)
        if not (self.until or self.count):
            return _ENDLESS(language, pattern=pattern)
        days = self.days(first)
        return _ENDING(language, pattern=pattern, day=wording.day(days[-1], language), count=len(days))

    def _falls_on(self, day: date, first: date) -> bool:
        if self.every == "month":
            months = (day.year - first.year) * 12 + day.month - first.month
            if self.week_of_month:
                same = day.weekday() == first.weekday() and is_in_week(day, self.week_of_month)
            else:
                same = day.day == min(first.day, _month_length(day))
            return same and months % self.interval == 0
        if self.every == "day" and not self.weekdays:
            return (day - first).days % self.interval == 0
        weeks = ((day - first).days + first.weekday()) // 7
        return day.weekday() in (self.weekdays or (first.weekday(),)) and weeks % self.interval == 0


def is_in_week(day: date, place: int) -> bool:
    """Whether it is that month's first, second … or last such weekday."""
    return day.day + 7 > _month_length(day) if place == -1 else (day.day + 6) // 7 == place


def _month_length(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]
