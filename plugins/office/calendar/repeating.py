"""From what was said about repeating to a series, and the day on which it starts."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from plugins.base import Question, Retry
from plugins.base.errors import InvalidInput
from plugins.language.calendar import DAY, monday
from plugins.language.days import DayRange
from plugins.language.lexicon import PLACES, WEEKDAYS
from plugins.office.context import Interrupted, OfficeContext
from plugins.office.drafts import Repeat
from plugins.office.recurrence import WORKDAYS, Recurrence, is_in_week
from plugins.office.timing import When, at, last_day, one_clock, one_day
from plugins.office.writes import Meeting
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, words

HOW_OFTEN = Phrase("How often?", "¿Cada cuánto?")
WHICH_DAYS = Phrase("On which days of the week?", "¿Qué días de la semana?")
UNTIL = Phrase("On which day does the series end?", "¿Qué día termina la serie?")
ONE_A_MONTH = Phrase(
    "A monthly series falls on one day of the month. Ask for each one separately.",
    "Una serie mensual cae en un solo día del mes. Pide cada una por separado.",
)
FREQUENCIES = {
    "week": Phrase("Every week", "Cada semana"),
    "workday": Phrase("Monday to Friday", "De lunes a viernes"),
    "month": Phrase("Every month", "Cada mes"),
    "never": Phrase("Only once", "Solo una vez"),
}

_AROUND = FUNCTION_WORDS | {"every", "each", "cada", "todos", "month", "mes"}
_RANGE = re.compile(r"(?:from |de )?(\w+) (?:to|through|a) (\w+)")


@dataclass(frozen=True)
class Weekdays:
    days: tuple[int, ...] = ()
    place: int | None = None
    """In the month."""


def read_weekdays(phrase: str) -> Weekdays | None:
    """A phrase that names days of the week and no date: "Mondays and Fridays", "el primer lunes"."""
    said = [
        word if word in WEEKDAYS else word.removesuffix("s") if word[:-1] in WEEKDAYS else word
        for word in words(phrase)
    ]
    days = [WEEKDAYS[word] for word in said if word in WEEKDAYS]
    places = [PLACES[word] for word in said if word in PLACES]
    if not days or len(places) > 1 or set(said) - WEEKDAYS.keys() - PLACES.keys() - _AROUND:
        return None
    if len(days) == 2 and _RANGE.fullmatch(" ".join(said)):
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    return Weekdays(tuple(sorted(set(days))), next(iter(places), None))


@dataclass(frozen=True)
class Series:
    """A series whose first day is yet to be settled."""

    every: str
    interval: int
    on: Weekdays
    draft: Repeat
    old: Recurrence | None

    @classmethod
    def of(cls, draft: Repeat | None, day: str, old: Meeting | None, context: OfficeContext) -> "Series | None":
        """What the draft leaves unsaid stays as on the card that it corrects. `day` may name weekdays too."""
        before = old.recurrence if old else None
        if draft is None and before is None:
            return None
        draft = draft or Repeat()
        on = read_weekdays(draft.on or day)
        if draft.on and on is None:
            reason = "`on` takes only days of the week. A date goes in `day`."
            raise Interrupted(Retry(reason=reason, otherwise=Question(text=WHICH_DAYS(context.language))))
        labels = {name: label(context.language) for name, label in FREQUENCIES.items()}
        every = draft.every or (before and before.every) or context.choose("every", HOW_OFTEN(context.language), labels)
        if every == "never":
            return None
        same = before if before and before.every == every else None
        if every == "workday":
            every, on = "day", Weekdays(WORKDAYS)
        elif on and on.place:
            every = "month"
        elif on and every == "day" and not (draft.on or len(on.days) > 1):
            on = None  # "every day from Monday"
        elif on and every == "day" and on.days != WORKDAYS:
            every = "week"
        if on is None and same and old:
            on = Weekdays(same.weekdays or ((old.start.weekday(),) if same.week_of_month else ()), same.week_of_month)
        if on and every == "month" and len(on.days) > 1:
            raise InvalidInput(ONE_A_MONTH(context.language))
        interval = draft.interval or (same.interval if same else 1)
        return cls(
            "week" if on and on.days and every == "day" and interval > 1 else every,
            interval,
            on or Weekdays(),
            draft,
            before,
        )

    def takes(self, day: str) -> bool:
        """Whether this phrase has said on which days it falls, and so is no start."""
        return read_weekdays(day) == self.on

    def starting(self, when: When, moved: bool, context: OfficeContext) -> When:
        """On the first of its days that is still to come. With `moved`, that may be earlier in the same week."""
        if self.draft.until and when.day and when.day.first < when.day.last and not when.day.window:
            when = replace(when, days=(DayRange(when.day.first, when.day.first),))  # "from the 3rd to the 7th"
        if not self.on.days and (when.days or self.every != "day"):
            return when
        now, given, clock = context.job.now, one_day(when, context), one_clock(when, context)
        day = max(now.date(), (monday(given.first) if moved else given.first) if given else now.date())
        if day == now.date() and not (clock and at(day, clock.start, when.zone or context.caller.zone) > now):
            day += DAY
        while self.on.days and not (
            day.weekday() in self.on.days and (not self.on.place or is_in_week(day, self.on.place))
        ):
            day += DAY
        return replace(when, days=(DayRange(day, day),), clock=clock)

    def rule(self, first: date, said: date | None, context: OfficeContext) -> Recurrence:
        """`said` is the first day where the time was given, which in another zone may not be the organiser's."""
        ending: dict[str, Any] = self.old.model_dump(include={"until", "count"}) if self.old else {}
        if self.draft.until:
            ending = {"until": last_day(self.draft.until, first, UNTIL, context)}
        elif self.draft.count:
            ending = {"count": self.draft.count}
        shift = (first - said).days if said else 0
        weekdays = sorted((day + shift) % 7 for day in self.on.days) if len(self.on.days) > 1 else []
        place = self.on.place or (min((first.day + 6) // 7, 5) if self.on.days and self.every == "month" else None)
        pattern = {"every": self.every, "interval": self.interval, "weekdays": weekdays}
        return Recurrence.model_validate(pattern | {"week_of_month": -1 if place == 5 else place} | ending)
