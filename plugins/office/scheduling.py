"""From what was said about the time to a start and an end that suit everyone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from plugins.base import DayOff, Option, Question
from plugins.language.calendar import DAY
from plugins.language.days import DayRange, ImpossibleDate
from plugins.language.times import Clock, moments
from plugins.office import habits, slots, wording
from plugins.office.context import Interrupted, OfficeContext
from plugins.office.records import Schedule
from plugins.office.slots import Period
from plugins.office.timing import PARTS, SOON, When, at, one_clock, one_day
from plugins.text.phrases import Phrase

DEFAULT_MINUTES = 30
LONGEST_SEARCH = 31 * DAY
NOTICE = timedelta(minutes=15)
WORKDAY = Schedule()

WHEN = Phrase(
    "When should it be? Give me a day, and a time if you have one.", "¿Cuándo? Dime un día y, si quieres, la hora."
)
WHAT_DAY = Phrase("On which day?", "¿Qué día?")
WHAT_TIME = Phrase("At what time, or is it all day?", "¿A qué hora, o es todo el día?")
ALL_DAY = Phrase("All day", "Todo el día")
WHICH_ZONE = Phrase(
    "I do not know the time zone “{words}”. Which one do you mean?",
    "No conozco la zona horaria «{words}». ¿Cuál quieres decir?",
)
TWICE = Phrase(
    "That time comes twice, because the clocks go back. Which one?",
    "Esa hora se repite, porque se atrasa el reloj. ¿Cuál de las dos?",
)
PASSED = Phrase("That time has already passed. When should it be?", "Esa hora ya ha pasado. ¿Cuándo quieres que sea?")
NO_SLOT = Phrase(
    "There is no time within working hours when everyone is free ({days}).{next} When should it be?",
    "No hay ningún hueco común dentro del horario laboral ({days}).{next} ¿Cuándo quieres que sea?",
)
NOT_USUAL = Phrase(
    "No free time then fits all of your preferences.",
    "En esas fechas no hay ningún hueco que cumpla todas tus preferencias.",
)
NEXT_SLOT = Phrase(" The next one is {moment}.", " El siguiente es el {moment}.")


@dataclass(frozen=True)
class Placed:
    start: datetime
    end: datetime
    all_day: bool = False
    notes: tuple[str, ...] = ()
    """What the card should say about the choice."""


def during(days_off: Sequence[DayOff], placed: Placed, zone: ZoneInfo) -> tuple[DayOff, ...]:
    """Those that a meeting falls on."""
    periods = ((off, When(part=off.half).periods(DayRange(off.day, off.day), zone)[0]) for off in days_off)
    return tuple(off for off, (opens, closes) in periods if opens < placed.end and placed.start < closes)


def _ask(question: str, *options: Option) -> Interrupted:
    return Interrupted(Question(text=question, options=options))


@dataclass
class Scheduler:
    context: OfficeContext
    people: Sequence[str]
    """Whose calendars count, besides the caller's."""
    unseen: set[str] = field(default_factory=set, init=False)
    """Those whose calendar a search had to do without. A later look does not make them checked."""
    length: timedelta = timedelta(minutes=DEFAULT_MINUTES)
    leaving: Period | None = None
    """Where the meeting is now, if it is being moved."""

    async def place(self, when: When) -> Placed:
        """Raises `Interrupted` to ask."""
        when, context = await self.settled(when), self.context
        zone, clock = when.zone or context.caller.zone, when.clock
        days = when.day or self._unsaid_day(when, zone)
        if days.last < context.job.now.date():
            raise _ask(PASSED(context.language))
        if clock and not clock.window:
            return await self._at(when, days, clock, zone)
        alone = not (when.minutes or when.soonest or self.people or self.leaving)
        if clock and alone:
            opens = WORKDAY.opens if clock.start == time(0) else clock.start
            closes = WORKDAY.closes if clock.end == time(0) and opens < WORKDAY.closes else clock.end
            return await self._at(when, days, Clock(opens, closes), zone)
        stretch = days.first < days.last
        if when.part and stretch and (alone or when.all_day):
            raise _ask(WHAT_DAY(context.language))
        if when.all_day or (alone and (when.part or (stretch and not days.window))):
            return self._whole(when, days)
        if alone:
            raise _ask(WHAT_TIME(context.language), Option(label=ALL_DAY(context.language), changes={"all_day": True}))
        return await self._search(when, days)

    async def settled(self, when: When) -> When:
        """With one reading of the day, one of the time, and a zone that exists."""
        context, zone = self.context, when.zone
        if when.unknown_zone:
            everyone = await self.schedules(context.job.now, context.job.now + DAY)
            zones = {one.timezone: one.timezone for one in everyone.values() if one.timezone}
            question = WHICH_ZONE(context.language, words=when.unknown_zone)
            zone = ZoneInfo(context.choose(f"zone {when.unknown_zone}", question, zones))
        day = one_day(when, context)
        return replace(when, days=(day,) if day else (), clock=one_clock(when, context), zone=zone, unknown_zone="")

    async def schedules(self, start: datetime, end: datetime) -> dict[str, Schedule]:
        """The caller's comes first, and is in the caller's zone."""
        caller = self.context.caller
        found = await self.context.office.schedules(caller, [caller.email, *self.people], start, end)
        own = found.get(caller.email, WORKDAY).model_copy(update={"timezone": caller.timezone})
        self.unseen |= set(self.people) - found.keys()
        found = {caller.email: own} | {
            one: found[one] for one in self.people if one not in (caller.email, *self.unseen)
        }
        return {one: slots.without(found[one], self.leaving) for one in found} if self.leaving else found

    async def free(self, when: When, days: DayRange) -> list[datetime]:
        """Every start within the days that suits everyone whose calendar can be seen."""
        zone, soonest = when.zone or self.context.caller.zone, self.context.job.now + NOTICE
        first = max(days.first, soonest.date())
        periods = when.periods(DayRange(first, min(days.last, first + LONGEST_SEARCH)), zone)
        periods = [(max(opens, soonest), closes) for opens, closes in periods if closes > soonest]
        if not periods:
            return []
        schedules = await self.schedules(periods[0][0], periods[-1][1])
        return list(slots.free_starts(schedules.values(), periods, self.length_of(when), self.context.caller.zone))

    def length_of(self, when: When) -> timedelta:
        return timedelta(minutes=when.minutes) if when.minutes else self.length

    def _unsaid_day(self, when: When, zone: ZoneInfo) -> DayRange:
        now = self.context.job.requested_at.astimezone(zone)
        if when.soonest:
            return DayRange(now.date(), now.date() + SOON, window=True)
        if when.clock and when.clock.start > now.time():
            return DayRange(now.date(), now.date())
        raise _ask((WHAT_DAY if when.clock or when.part else WHEN)(self.context.language))

    def _instant(self, day: date, clock: time, zone: ZoneInfo) -> datetime:
        try:
            found = moments(day, clock, zone)
        except ImpossibleDate as error:
            raise _ask(error.say(self.context.language)) from error
        if len(found) == 1:
            return found[0]
        labels = {one.isoformat(): f"{one.astimezone(zone):%H:%M (UTC%z)}" for one in found}
        return datetime.fromisoformat(self.context.choose(f"twice {clock}", TWICE(self.context.language), labels))

    async def _at(self, when: When, days: DayRange, clock: Clock, zone: ZoneInfo) -> Placed:
        if days.first < days.last:
            if not days.window:
                raise _ask(WHAT_DAY(self.context.language))
            days = await self._day_for(when, days, clock, zone)
        start = self._instant(days.first, clock.start, zone)
        if start <= self.context.job.now:
            raise _ask(PASSED(self.context.language))
        if clock.end is None:
            return Placed(start, start + self.length_of(when))
        last = days.first + DAY if clock.end == time(0) else days.first
        return Placed(start, self._instant(last, clock.end, zone))

    async def _day_for(self, when: When, days: DayRange, clock: Clock, zone: ZoneInfo) -> DayRange:
        """The first day of a window on which everyone is free at that time."""
        starts = (start.astimezone(zone) for start in await self.free(when, days))
        if start := next((one for one in starts if one.time() == clock.start), None):
            return DayRange(start.date(), start.date())
        raise _ask(WHAT_DAY(self.context.language))

    def _whole(self, when: When, days: DayRange) -> Placed:
        zone, now = self.context.caller.zone, self.context.job.now
        if when.part and days.first == days.last:
            noon = PARTS["morning"][1]
            opens, closes = (WORKDAY.opens, noon) if when.part == "morning" else (noon, WORKDAY.closes)
            start, end = max(at(days.first, opens, zone), slots.next_step(now + NOTICE)), at(days.first, closes, zone)
            if end <= start:
                raise _ask(PASSED(self.context.language))
            return Placed(start, end)
        first, last = max(days.first, now.date()), days.last
        if days.window and (last - first).days > 1:  # "next week" is its working days
            last -= max(0, last.weekday() - WORKDAY.weekdays[-1]) * DAY
        return Placed(at(first, time(0), zone), at(last + DAY, time(0), zone), all_day=True)

    async def _preferred(self, places: list[Placed], when: When) -> Placed:
        """The first that is on a working day and within the employee's usual hours, as far as any is."""
        context, zone, notes = self.context, self.context.caller.zone, list[str]()
        off = await context.days_off(
            context.job, *(one.start.astimezone(zone).date() for one in (places[0], places[-1]))
        )
        places = [one for one in places if not during(off, one, zone)] or places
        for hours in habits.usual_hours(context.job.preferences):
            suiting = [one for one in places if hours.suit(one.start.astimezone(zone), one.end.astimezone(zone))]
            if not suiting and not (when.clock or when.part):
                notes = [NOT_USUAL(context.language)]
            places = suiting or places
        return replace(places[0], notes=tuple(notes))

    async def _search(self, when: When, days: DayRange) -> Placed:
        zone, language = self.context.caller.zone, self.context.language
        if starts := await self.free(when, days):
            starts = [one for one in starts if not self.leaving or one != self.leaving[0]] or starts
            return await self._preferred([Placed(one, one + self.length_of(when)) for one in starts], when)
        later = await self.free(replace(when, clock=None, part=None), DayRange(days.first, days.last + SOON))
        hint = NEXT_SLOT(language, moment=wording.moment(later[0], zone, language)) if later else ""
        raise _ask(NO_SLOT(language, days=wording.days(days.first, days.last, language), next=hint))
