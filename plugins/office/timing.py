"""When a request says that something is to happen, with a question wherever that can be read in two ways."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeVar
from zoneinfo import ZoneInfo

from plugins.language.dates import DayRange, ImpossibleDate, Part, find_days
from plugins.language.lengths import plain, scan_minutes
from plugins.language.phrases import Language, Phrase
from plugins.language.times import Clock, find_zone, moments, sure_times
from plugins.office import wording
from plugins.office.dialogue import Dialogue, pick
from plugins.office.slots import Period

Span = tuple[int, int]
Said = TypeVar("Said", DayRange, Clock)

DAY = timedelta(days=1)
SOON = 14 * DAY
PARTS: dict[Part | None, tuple[time, time]] = {
    "morning": (time(0), time(14)),
    "afternoon": (time(14), time(0)),
    None: (time(0), time(0)),
}

WHICH_DAY = Phrase("Which day do you mean?", "¿Qué día quieres decir?")
WHICH_TIME = Phrase("Which time do you mean?", "¿A qué hora te refieres?")
TWICE = Phrase(
    "That time comes twice, because the clocks go back. Which one?",
    "Esa hora se repite, porque se atrasa el reloj. ¿Cuál de las dos?",
)

_PART = re.compile(
    r"\b(?:(mornings?|(?:la|las|esta) mananas?|before lunch|antes de comer)|afternoons?|evening|tonight"
    r"|(?:la|las|esta) (?:tardes?|noche)|after lunch|despues de comer)\b"
)
_ALL_DAY = re.compile(r"\b(?:all[ -]day|(?:whole|full|entire) day|todo el dia|dia (?:entero|completo))\b")
_SOON = re.compile(r"\b(?:as soon as possible|asap|any ?time|whenever|cuanto antes|lo antes posible|cuando sea)\b")
_ONE_TO_ONE = re.compile(r"\b1[:-]1\b|\bone[ -](?:to|on)[ -]one\b|\S+@\S+|[\"“«][^\"”»]*[\"”»]")
_DESCRIBES = re.compile(r"\b(?:del?|of|de la|de las) $")
_HOUR_ALONE = re.compile(r"\d\d?(?:[.:]\d\d)?")


@dataclass(frozen=True)
class When:
    days: tuple[DayRange, ...] = ()
    clocks: tuple[Clock, ...] = ()
    minutes: int | None = None
    zone: ZoneInfo | None = None
    part: Part | None = None
    all_day: bool = False
    spans: tuple[Span, ...] = ()
    """The words that all this was read from."""

    def __bool__(self) -> bool:
        return bool(self.days or self.clocks or self.minutes or self.part or self.all_day)

    @property
    def day(self) -> DayRange | None:
        return self.days[0] if self.days else None

    @property
    def clock(self) -> Clock | None:
        return self.clocks[0] if self.clocks else None

    def over(self, earlier: "When") -> "When":
        """This, with what it leaves unsaid taken from the earlier one."""
        timed = bool(self.clocks or self.part or self.all_day)
        hours = self if timed else earlier
        days, minutes = self.days or earlier.days, self.minutes or earlier.minutes
        return When(days, hours.clocks, minutes, self.zone or earlier.zone, hours.part, hours.all_day, earlier.spans)

    def within(self, start: int, end: int) -> "When":
        """Only the days and times that this stretch of the text touches."""

        def kept(items: tuple[Said, ...]) -> tuple[Said, ...]:
            return tuple(item for item in items if item.span[0] < end and start < item.span[1])

        return replace(self, days=kept(self.days), clocks=kept(self.clocks))

    def periods(self, days: DayRange, zone: ZoneInfo) -> list[Period]:
        """The hours of each day that the words leave open."""
        clock = self.clock
        opens, closes = (clock.start, clock.end) if clock and clock.end else PARTS[self.part]
        each = (days.first + offset * DAY for offset in range((days.last - days.first).days + 1))
        return [(at(day, opens, zone), at(day + DAY if closes == time(0) else day, closes, zone)) for day in each]


def at(day: date, clock: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, clock, zone).astimezone(UTC)


def blank(text: str, spans: Iterable[Span], mark: str = " ") -> str:
    for start, end in spans:
        text = text[:start] + mark * (end - start) + text[end:]
    return text


def read_when(text: str, now: datetime, language: Language, *, past: bool = False, join: bool = True) -> When:
    """Raises `ImpossibleDate`."""
    text = blank(text, (match.span() for match in _ONE_TO_ONE.finditer(plain(text))))
    flat, zone, lengths = plain(text), find_zone(text), scan_minutes(text)
    spans = [span for _, span, _ in lengths] + ([zone[1]] if zone else [])
    days = find_days(blank(text, spans), now.date(), language=language, past=past, join=join, strict=not past)
    spans += [found.span for found in days]
    said = _PART.search(flat)
    part: Part | None = None if said is None else "morning" if said[1] else "afternoon"
    clocks = sure_times(blank(text, spans), join=join, half=part and ("a" if part == "morning" else "p"))
    whole, soon = _ALL_DAY.search(flat), _SOON.search(flat)
    spans += [clock.span for clock in clocks] + [match.span() for match in (said, whole, soon) if match]
    if soon and not days:
        days = [DayRange(now.date(), now.date() + SOON, window=True)]
    if (ahead := next((n for n, _, distance in lengths if distance), None)) and join and not (days or clocks or past):
        then = (now.astimezone(UTC) + timedelta(minutes=ahead)).astimezone(now.tzinfo)
        days, clocks = [DayRange(then.date(), then.date())], [Clock(time(then.hour, then.minute))]
    minutes = next((n for n, _, distance in lengths if not distance), None)
    clocks = _between(clocks)
    chief = _chief(flat, [found for found in days if not found.window] or days) if join else days
    return When(tuple(chief), tuple(clocks), minutes, zone[0] if zone else None, part, bool(whole), tuple(spans))


def _between(clocks: list[Clock]) -> list[Clock]:
    """ "After 10 and before 12" is one window."""
    if len(clocks) == 2 and all(clock.window for clock in clocks):
        early, late = sorted(clocks, key=lambda clock: clock.start)
        if early.start == late.end == time(0) and early.end and late.start < early.end:
            return [replace(late, end=early.end)]
    return clocks


def _chief(text: str, days: Sequence[DayRange]) -> list[DayRange]:
    """In "on Monday, about Friday's launch", Friday only describes something."""

    def describes(found: DayRange) -> bool:
        start, end = found.span
        single = found.first == found.last
        return single and bool(text[end : end + 2] in ("'s", "’s") or _DESCRIBES.search(text[:start]))

    return list(dict.fromkeys([found for found in days if not describes(found)] or days))


@dataclass
class Timing:
    talk: Dialogue

    async def read(self, pointer: str | None = None, *, past: bool = False, join: bool = True) -> When:
        """What the request says. A model's pointer only chooses among the employee's own words."""
        source = self.talk.source(pointer) or self.talk.said
        when = await self.parse(source, past=past, join=join)
        start = plain(source).find(plain(pointer)) if pointer else -1
        if pointer and start >= 0:
            chosen = when.within(start, start + len(pointer))
            when = replace(when, days=chosen.days or when.days, clocks=chosen.clocks or when.clocks)
        return when if source == self.talk.said else (await self.parse(self.talk.said, past=past)).over(when)

    async def parse(self, text: str, *, past: bool = False, join: bool = True) -> When:
        try:
            return read_when(text, self.talk.now, self.talk.language, past=past, join=join)
        except ImpossibleDate as error:
            rest = re.sub(re.escape(error.words), lambda match: " " * len(match[0]), plain(text))
            answer = await self.ask(error.say(self.talk.language))
            return answer.over(await self.parse(rest, past=past, join=join)) if rest != plain(text) else answer

    async def ask(self, question: str) -> When:
        async def read(reply: str) -> When | None:
            return self._reply(reply) or None

        return await self.talk.ask(question, read)

    def _reply(self, reply: str) -> When:
        try:
            return read_when(
                f"at {reply}" if _HOUR_ALONE.fullmatch(reply) else reply, self.talk.now, self.talk.language
            )
        except ImpossibleDate:
            return When()

    async def single(self, when: When) -> When:
        """With one reading of the day and one of the time."""
        language = self.talk.language
        days = [replace(one, other=None) for found in when.days for one in (found, found.other) if one]
        if len(days) > 1:
            labels = [wording.days(one.first, one.last, language) for one in days]
            return await self._among(WHICH_DAY(language), [replace(when, days=(one,)) for one in days], labels, when)
        clocks = [replace(c, start=start, other=None) for c in when.clocks for start in (c.start, c.other) if start]
        if len(clocks) > 1:
            labels = [f"{one.start:%H:%M}" for one in clocks]
            return await self._among(WHICH_TIME(language), [replace(when, clocks=(c,)) for c in clocks], labels, when)
        return when

    async def _among(self, question: str, options: list[When], labels: list[str], when: When) -> When:
        async def read(reply: str) -> When | None:
            if len(fitting := pick(reply, labels)) == 1:
                return options[fitting[0]]
            return answer.over(when) if (answer := self._reply(reply)) else None

        return await self.single(await self.talk.ask(question + wording.numbered(labels), read))

    async def instant(self, day: date, clock: time, zone: ZoneInfo) -> datetime:
        """Raises `ImpossibleDate` for a time that the clocks skip."""
        found = moments(day, clock, zone)
        if len(found) == 1:
            return found[0]
        labels = [f"{one.astimezone(zone):%H:%M (UTC%z)}" for one in found]
        return await self.talk.choose(TWICE(self.talk.language), found, labels)
