"""From the phrases for a day, a time, a length and a zone to one `When`. Every word is read, or asked about."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from plugins.base import Question, Retry
from plugins.language.calendar import DAY, moved
from plugins.language.days import DayRange, ImpossibleDate, Part, Unreadable, find_days, read_days
from plugins.language.days.ranges import BACKWARDS
from plugins.language.lengths import read_length, read_minutes, scan_minutes
from plugins.language.times import UNREAD_TIME, Clock, find_zone, read_time, read_zone, time_spans
from plugins.office import wording
from plugins.office.context import Interrupted, OfficeContext
from plugins.office.slots import Period
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, blank, plain, words

Span = tuple[int, int]

SOON = 14 * DAY
PARTS: dict[Part | None, tuple[time, time]] = {
    "morning": (time(0), time(14)),
    "afternoon": (time(14), time(0)),
    None: (time(0), time(0)),
}

WHICH_DAY = Phrase("Which day do you mean?", "¿Qué día quieres decir?")
WHICH_TIME = Phrase("Which time do you mean?", "¿A qué hora te refieres?")
HOW_LONG = Phrase(
    "I am not sure how long “{words}” is. How many minutes?", "No sé cuánto es «{words}». ¿Cuántos minutos?"
)

_HOURS = re.compile(
    r"\b(?:(?P<morning>(?:this )?mornings?|(?:la|las|esta) mananas?|before lunch|antes de comer|first thing"
    r"|primera hora)|(?P<afternoon>(?:this )?afternoons?|evening|tonight|(?:(?:la|las|esta) )?(?:tardes?|noche)"
    r"|after lunch|despues de comer)|(?P<all_day>all[ -]day|(?:whole|full|entire) day|todo el dia"
    r"|dia (?:entero|completo))|(?P<soonest>as soon as possible|asap|any ?time|whenever|cuanto antes"
    r"|lo antes posible|cuando sea)|same time|misma hora)\b"
)
END_OF = re.compile(r"^(?:(?:the )?end of|(?:el )?(?:fin|final|finales) del?) ")
_YEAR_END = re.compile(r"(?:the )?end of (?:the |this )?year|(?:el )?(?:fin|final|finales) del? (?:este )?ano")


@dataclass(frozen=True)
class When:
    days: tuple[DayRange, ...] = ()
    """Each reading of the day."""
    clock: Clock | None = None
    minutes: int | None = None
    zone: ZoneInfo | None = None
    unknown_zone: str = ""
    """Words for a zone that name none, such as "her time"."""
    part: Part | None = None
    all_day: bool = False
    soonest: bool = False

    def __bool__(self) -> bool:
        hours = self.clock or self.part or self.all_day or self.soonest
        return bool(self.days or hours or self.minutes or self.zone or self.unknown_zone)

    @property
    def day(self) -> DayRange | None:
        return self.days[0] if self.days else None

    def over(self, earlier: "When") -> "When":
        """This, with what it leaves unsaid taken from the earlier one."""
        hours = self if self.clock or self.part or self.all_day or self.soonest else earlier
        return replace(self, days=self.days or earlier.days, clock=hours.clock, part=hours.part, all_day=hours.all_day)

    def until(self, phrase: str, context: OfficeContext) -> "When":
        """With the end that a field of its own gives."""
        if not phrase:
            return self
        if self.clock is None and self.day and not time_spans(phrase):
            last = read_when(context, day=phrase, near=self.day).day
            if last and last.last >= self.day.first:
                return replace(self, days=(DayRange(self.day.first, last.last),))
        try:
            if self.clock is None:
                raise ImpossibleDate(UNREAD_TIME, phrase)
            end = read_time(re.sub(r"^(?:until|till|hasta) ", "", plain(phrase)))
            closes = end.other if end.other and end.start <= self.clock.start else end.start
            if time(0) < closes <= self.clock.start:
                raise ImpossibleDate(BACKWARDS, f"{self.clock.start:%H:%M} – {phrase}")
        except ImpossibleDate as error:
            raise _unread(phrase, error.say(context.language)) from error
        return replace(self, clock=replace(self.clock, end=closes), zone=self.zone or end.zone)

    def periods(self, days: DayRange, zone: ZoneInfo) -> list[Period]:
        """The hours of each day that the words leave open."""
        clock = self.clock
        opens, closes = (clock.start, clock.end) if clock and clock.end else PARTS[self.part]
        each = (days.first + offset * DAY for offset in range((days.last - days.first).days + 1))
        return [(at(day, opens, zone), at(day + DAY if closes == time(0) else day, closes, zone)) for day in each]


@dataclass(frozen=True)
class Spans:
    """Where a text names each kind of thing."""

    zones: list[Span]
    lengths: list[Span]
    days: list[Span]
    clocks: list[Span]
    hours: list[Span]
    """A part of the day, all of it, or any of it."""


def at(day: date, clock: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, clock, zone).astimezone(UTC)


def find_spans(text: str, today: date) -> Spans:
    """The text must be composed (NFC)."""
    zones = [zone[1]] if (zone := find_zone(text)) else []
    marked = [span for span in time_spans(text) if {"past", "to"} & set(words(text[slice(*span)]))]
    lengths = [span for _, span, _ in scan_minutes(text) if not _within(span, marked)]
    rest = blank(text, zones + lengths)
    try:
        days = [found.span for found in find_days(rest, today)]
    except ImpossibleDate as error:
        start = plain(rest).find(error.words)
        days = [(start, start + len(error.words))] if start >= 0 else []
    clocks = time_spans(blank(rest, days))
    hours = [match.span() for match in _HOURS.finditer(plain(blank(rest, clocks)))]
    return Spans(zones, lengths, days, clocks, hours)


def read_when(
    context: OfficeContext,
    *,
    day: str = "",
    time: str = "",
    length: str = "",
    zone: str = "",
    near: DayRange | None = None,
    past: bool = False,
) -> When:
    """The day's field may hold a time too, and the time's a day. Raises `Interrupted`."""
    reader = _Reader(context, near, past)
    own, other = reader.read(time, clock_first=True), reader.read(day, clock_first=False)
    # After a question, the reply is in its own field, and what it corrects may still be in the other.
    if not context.job.asked and own.clock and other.clock and own.clock.start != other.clock.start:
        raise _unread(f"{day} {time}", WHICH_TIME(context.language))
    if not context.job.asked and own.days and other.days and own.days != other.days:
        raise _unread(f"{day} {time}", WHICH_DAY(context.language))
    part, clock = own.part or other.part, own.clock or other.clock
    if clock and other.part and own.clock and not own.part:
        clock = reader.read(time, clock_first=True, part=part).clock
    when = When(
        days=other.days or own.days,
        clock=clock,
        minutes=own.minutes or other.minutes,
        zone=own.zone or other.zone,
        part=part,
        all_day=own.all_day or other.all_day,
        soonest=own.soonest or other.soonest,
    )
    if zone:
        when = replace(when, zone=read_zone(zone), unknown_zone="" if read_zone(zone) else zone)
    if not length:
        return when
    if minutes := read_minutes(length):
        return replace(when, minutes=minutes)
    if (found := _HOURS.search(plain(length))) and found["all_day"] and not _names(blank(length, [found.span()])):
        return replace(when, all_day=True)
    raise _unread(length, HOW_LONG(context.language, words=length))


def read_shift(phrase: str, context: OfficeContext) -> timedelta:
    """How far "an hour" or "dos días" moves a meeting."""
    if not phrase:
        return timedelta()
    if minutes := read_minutes(phrase):
        return timedelta(minutes=minutes)
    length = read_length(phrase)
    if length and length.unit != "month" and length.count == int(length.count):
        return int(length.count) * (7 if length.unit == "week" else 1) * DAY
    raise _unread(phrase, HOW_LONG(context.language, words=phrase))


def last_day(phrase: str, first: date, question: Phrase, context: OfficeContext) -> date:
    """Where something that starts on `first` ends: on a day, with a week or a month, or after "six weeks"."""
    length = read_length(phrase)
    if length and length.count == int(length.count) and 0 < length.count < 1000:
        return moved(first, int(length.count), length.unit) - DAY
    text = re.sub(r"^(?:until|till|through|hasta) ", "", plain(phrase).strip())
    if _YEAR_END.fullmatch(text):
        return date(first.year, 12, 31)
    try:
        today, near = context.job.requested_at.date(), DayRange(first, first)
        found = read_days(f"until {END_OF.sub('', text)}", today, language=context.language, near=near)
    except (ImpossibleDate, Unreadable) as error:
        raise _unread(phrase, question(context.language)) from error
    labels = {one.last.isoformat(): wording.day(one.last, context.language) for one in found}
    chosen = context.choose("last day", WHICH_DAY(context.language), labels) if len(labels) > 1 else next(iter(labels))
    return date.fromisoformat(chosen)


def one_day(when: When, context: OfficeContext) -> DayRange | None:
    if len(when.days) < 2:
        return when.day
    readings = {wording.days(one.first, one.last, "en"): one for one in when.days}
    labels = {key: wording.days(one.first, one.last, context.language) for key, one in readings.items()}
    return readings[context.choose("day", WHICH_DAY(context.language), labels)]


def one_clock(when: When, context: OfficeContext) -> Clock | None:
    clock = when.clock
    if clock is None or clock.other is None:
        return clock
    labels = {f"{one:%H:%M}": f"{one:%H:%M}" for one in (clock.start, clock.other)}
    return replace(
        clock, start=time.fromisoformat(context.choose("time", WHICH_TIME(context.language), labels)), other=None
    )


@dataclass(frozen=True)
class _Reader:
    context: OfficeContext
    near: DayRange | None
    past: bool

    def read(self, phrase: str, *, clock_first: bool, part: Part | None = None) -> When:
        """A bare "12" is an hour in the time's field, and a date in the day's."""
        text = re.sub(r"(?<=\d)[Tt](?=\d\d:)", " ", unicodedata.normalize("NFC", phrase).strip())
        if not text:
            return When()
        with suppress(ImpossibleDate, Unreadable):
            return _timed(text, part) if clock_first else self._dated(text)
        try:
            return self._mixed(text, part)
        except ImpossibleDate as error:
            raise Interrupted(Question(text=error.say(self.context.language))) from error
        except Unreadable as error:
            question = (
                UNREAD_TIME(self.context.language, words=text) if clock_first else error.say(self.context.language)
            )
            raise _unread(text, question) from error

    def _dated(self, text: str) -> When:
        today = self.context.job.requested_at.date()
        days = read_days(text, today, language=self.context.language, past=self.past, near=self.near)
        return When(tuple(days), part=days[0].part)

    def _mixed(self, text: str, part: Part | None) -> When:
        now = self.context.job.requested_at
        spans = find_spans(text, now.date())
        hours = [match for span in spans.hours if (match := _HOURS.match(plain(text), span[0]))]
        kinds = {match.lastgroup for match in hours}
        part = "morning" if "morning" in kinds else "afternoon" if "afternoon" in kinds else part
        when = When(part=part, all_day="all_day" in kinds, soonest="soonest" in kinds)
        taken = spans.zones + spans.lengths + spans.clocks
        taken += [span for span in spans.hours if not _within(span, spans.days)]
        if _names(rest := blank(text, taken)):
            dated = self._dated(_trimmed(rest))
            when = replace(when, days=dated.days, part=dated.part or part)
        if spans.clocks:
            clock = _timed(" ".join(text[slice(*span)] for span in spans.clocks), when.part).clock
            when = replace(when, clock=clock, zone=clock.zone if clock else None)
        if zone := find_zone(text):
            when = replace(when, zone=zone[0])
        lengths = [(minutes, distance) for minutes, span, distance in scan_minutes(text) if span in spans.lengths]
        for minutes, distance in lengths:
            if not minutes or (when.minutes and not distance) or (distance and (when.days or when.clock)):
                raise Unreadable(text)
            if distance:
                then = (now.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(now.tzinfo)
                when = replace(
                    when, days=(DayRange(then.date(), then.date()),), clock=Clock(time(*then.timetuple()[3:5]))
                )
            else:
                when = replace(when, minutes=minutes)
        if not when and not hours:
            raise Unreadable(text)
        return when


def _timed(text: str, part: Part | None) -> When:
    clock = read_time(text, half=part and ("a" if part == "morning" else "p"))
    return When(clock=clock, zone=clock.zone)


def _trimmed(text: str) -> str:
    """Without the words that led to a time which has been taken out, as the "a" of "el lunes a las 10"."""
    said = text.replace(",", " ").split()
    while not _names(said[-1]):
        said.pop()
    return " ".join(said)


def _names(text: str) -> bool:
    """Whether anything is left of a phrase but the words that joined its parts."""
    return bool(set(words(text)) - FUNCTION_WORDS - {"dentro"})


def _within(span: Span, others: list[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def _unread(phrase: str, question: str) -> Interrupted:
    reason = f"“{phrase}” cannot be read. Put in each field only the employee's words for that day, time or length."
    return Interrupted(Retry(reason=reason, otherwise=Question(text=question)))
