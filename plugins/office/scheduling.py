"""From what was said about the time to a start and an end that suit everyone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from plugins.language.dates import DayRange, ImpossibleDate
from plugins.language.phrases import Phrase
from plugins.language.times import Clock
from plugins.office import slots, wording
from plugins.office.desk import Desk
from plugins.office.records import Schedule
from plugins.office.slots import Period
from plugins.office.timing import DAY, PARTS, SOON, When, at

DEFAULT_MINUTES = 30
LONGEST_SEARCH = 31 * DAY
NOTICE = timedelta(minutes=15)
WORKDAY = Schedule()

WHEN = Phrase(
    "When should it be? Give me a day, and a time if you have one.", "¿Cuándo? Dime un día y, si quieres, la hora."
)
WHAT_DAY = Phrase("On which day?", "¿Qué día?")
WHAT_TIME = Phrase("At what time, or is it all day?", "¿A qué hora, o es todo el día?")
PASSED = Phrase("That time has already passed. When should it be?", "Esa hora ya ha pasado. ¿Cuándo quieres que sea?")
NO_SLOT = Phrase(
    "There is no time within working hours when everyone is free ({days}).{next} When should it be?",
    "No hay ningún hueco común dentro del horario laboral ({days}).{next} ¿Cuándo quieres que sea?",
)
NEXT_SLOT = Phrase(" The next one is {moment}.", " El siguiente es el {moment}.")


@dataclass(frozen=True)
class Placed:
    start: datetime
    end: datetime
    all_day: bool = False


class _Unclear(Exception):
    """The argument is the question to ask."""


@dataclass
class Scheduler:
    desk: Desk
    people: Sequence[str]
    """Whose calendars count, besides the caller's."""
    length: timedelta = timedelta(minutes=DEFAULT_MINUTES)
    blocking: bool = False
    """A day without a time means all of it."""
    leaving: Period | None = None
    """Where the meeting is now, if it is being moved."""
    hours: tuple[time, time] | None = None
    """The hours that the employee prefers."""

    async def place(self, when: When) -> Placed:
        while True:
            when = await self.desk.timing.single(when)
            try:
                return await self._place(when)
            except ImpossibleDate as error:
                question = error.say(self.desk.language)
            except _Unclear as unclear:
                question = str(unclear)
            when = (await self.desk.timing.ask(question)).over(when)

    async def schedules(self, start: datetime, end: datetime) -> dict[str, Schedule]:
        """The caller's comes first, and is in the caller's zone."""
        caller = self.desk.caller
        found = await self.desk.office.schedules(caller, [caller.email, *self.people], start, end)
        own = found.get(caller.email, WORKDAY).model_copy(update={"timezone": caller.timezone})
        found = {caller.email: own} | {one: found[one] for one in self.people if one in found and one != caller.email}
        return {one: slots.without(found[one], self.leaving) for one in found} if self.leaving else found

    async def free(self, when: When, days: DayRange) -> list[datetime]:
        """Every start within the days that suits everyone whose calendar can be seen."""
        zone, soonest = when.zone or self.desk.caller.zone, self.desk.talk.now + NOTICE
        first = max(days.first, soonest.date())
        periods = when.periods(DayRange(first, min(days.last, first + LONGEST_SEARCH)), zone)
        periods = [(max(opens, soonest), closes) for opens, closes in periods if closes > soonest]
        if not periods:
            return []
        schedules = await self.schedules(periods[0][0], periods[-1][1])
        return list(slots.free_starts(schedules.values(), periods, self.length_of(when), self.desk.caller.zone))

    def length_of(self, when: When) -> timedelta:
        return timedelta(minutes=when.minutes) if when.minutes else self.length

    async def _place(self, when: When) -> Placed:
        zone, language = when.zone or self.desk.caller.zone, self.desk.language
        days, clock = when.day or self._today(when, zone), when.clock
        if days.last < self.desk.talk.now.date():
            raise _Unclear(PASSED(language))
        if clock and (not clock.window or (self.blocking and not when.minutes)):
            return await self._at(when, days, clock, zone)
        whole = not when.minutes and not self.people and not self.leaving
        if (
            when.all_day
            or (not when.minutes and self.blocking)
            or (whole and days.first < days.last and not days.window)
        ):
            return self._whole(when, days)
        if whole:
            raise _Unclear(WHAT_TIME(language))
        return await self._search(when, days)

    def _today(self, when: When, zone: ZoneInfo) -> DayRange:
        now = self.desk.talk.now.astimezone(zone)
        if when.clock and when.clock.start > now.time():
            return DayRange(now.date(), now.date())
        raise _Unclear((WHAT_DAY if when.clock or when.part else WHEN)(self.desk.language))

    async def _at(self, when: When, days: DayRange, clock: Clock, zone: ZoneInfo) -> Placed:
        if days.first < days.last:
            if not days.window:
                raise _Unclear(WHAT_DAY(self.desk.language))
            days = await self._day_for(when, days, clock, zone)
        start = await self.desk.timing.instant(days.first, clock.start, zone)
        if start <= self.desk.talk.now:
            raise _Unclear(PASSED(self.desk.language))
        if clock.end is None:
            return Placed(start, start + self.length_of(when))
        last = days.first + DAY if clock.end == time(0) else days.first
        return Placed(start, await self.desk.timing.instant(last, clock.end, zone))

    async def _day_for(self, when: When, days: DayRange, clock: Clock, zone: ZoneInfo) -> DayRange:
        """The first day of a window on which everyone is free at that time."""
        starts = (start.astimezone(zone) for start in await self.free(when, days))
        if start := next((one for one in starts if one.time() == clock.start), None):
            return DayRange(start.date(), start.date())
        raise _Unclear(WHAT_DAY(self.desk.language))

    def _whole(self, when: When, days: DayRange) -> Placed:
        zone, now = self.desk.caller.zone, self.desk.talk.now
        if when.part and days.first == days.last:
            noon = PARTS["morning"][1]
            opens, closes = (WORKDAY.opens, noon) if when.part == "morning" else (noon, WORKDAY.closes)
            start, end = max(at(days.first, opens, zone), slots.next_step(now + NOTICE)), at(days.first, closes, zone)
            if end <= start:
                raise _Unclear(PASSED(self.desk.language))
            return Placed(start, end)
        first, last = max(days.first, now.date()), days.last
        if days.window and (last - first).days > 1:  # "next week" is its working days
            last -= max(0, last.weekday() - WORKDAY.weekdays[-1]) * DAY
        return Placed(at(first, time(0), zone), at(last + DAY, time(0), zone), all_day=True)

    async def _search(self, when: When, days: DayRange) -> Placed:
        zone, language = self.desk.caller.zone, self.desk.language
        if starts := await self.free(when, days):
            opens, closes = self.hours or (time.min, time.max)
            start = next((one for one in starts if opens <= one.astimezone(zone).time() < closes), starts[0])
            return Placed(start, start + self.length_of(when))
        later = await self.free(replace(when, clocks=(), part=None), DayRange(days.first, days.last + SOON))
        hint = NEXT_SLOT(language, moment=wording.moment(later[0], zone, language)) if later else ""
        raise _Unclear(NO_SLOT(language, days=wording.days(days.first, days.last, language), next=hint))
