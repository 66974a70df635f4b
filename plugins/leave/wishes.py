"""The days that an employee wants: what they wanted before, changed by the fields of a draft."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import ConfigDict

from plugins.base import Job, Record
from plugins.language.calendar import DAY, WEEK, monday
from plugins.language.days import DayRange, ImpossibleDate, Unreadable, read_list
from plugins.language.days.ranges import BACKWARDS
from plugins.language.lengths import find_length, find_minutes
from plugins.leave.contract import MAX_SPAN_DAYS, Half, Span
from plugins.leave.drafts import DaysDraft, Share
from plugins.text.words import FUNCTION_WORDS, plain, words

A_FEW = Decimal(3)
HALF_DAY = Decimal("0.5")
FIELDS = ("when", "first", "last", "back", "length", "half", "without")

_EDGE = re.compile(r"\b(?:(?P<start>first|primer[oa]?s?)|last|final|ultim[oa]s?)\b ?")
_VAGUE = re.compile(r"(?:(?:un[oa]s|algun[oa]s|varios|cuantos|pocos|a|few|some|several) )+(?:dias|diitas|days|time)")
_ALL_OF = frozenset(words("all whole entire full todo toda entero entera completo completa"))
"""With one of these, a month is the leave itself, and not somewhere to put it."""
_AROUND_LENGTH = FUNCTION_WORDS | set(
    words("just only off more whole full entire working business holiday vacation leave")
    + words("solo libre libres laborable laborables habiles mas entera entero completa completo vacaciones seguidos")
)


class Wish(Record):
    """Kept between turns, so a field is never renamed."""

    model_config = ConfigDict(extra="ignore")

    first: date | None = None
    last: date | None = None
    window: bool = False
    """Some time from `first` to `last`. Otherwise all of it or, with no `last`, from `first` on."""
    length: Decimal | None = None
    """In working days."""
    weeks: bool = False
    """The length was given in weeks, which a public holiday does not prolong."""
    from_end: bool = False
    """The length is counted back from `last`."""
    half: Half | None = None
    """Of every day."""
    halves: dict[date, Half] = {}
    skipped: tuple[date, ...] = ()

    @classmethod
    def of(cls, span: Span) -> Self:
        ends = (span.first_day, span.last_day) if span.halved_ends else ()
        halves = {day: half for day in ends if (half := span.half_on(day))}
        return cls(first=span.first_day, last=span.last_day, half=span.half, halves=halves)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def near(self) -> DayRange | None:
        return DayRange(self.first, max(self.first, self.last or self.first)) if self.first else None

    @property
    def exact(self) -> bool:
        return bool(self.first and self.last and not self.window and not self.from_end)

    def spans(self) -> list[Span]:
        """An exact wish as every HR system takes it: stretches of whole days, and single half days."""
        assert self.first and self.last
        whole = Span(first_day=self.first, last_day=self.last)
        if self.first == self.last and not self.skipped:
            return [whole.model_copy(update={"half": self.half or self.halves.get(self.first)})]
        if not (self.half or self.halves or self.skipped):
            return [whole]
        spans: list[Span] = []
        running = False
        for day in weekdays(self.first, self.last):
            half = self.half or self.halves.get(day)
            if day not in self.skipped:
                first = spans.pop().first_day if running and not half else day
                spans.append(Span(first_day=first, last_day=day, half=half))
            running = not half and day not in self.skipped
        return spans


@dataclass(frozen=True)
class Unread:
    """A field that could not be read."""

    field: str
    error: Unreadable | ImpossibleDate


@dataclass(frozen=True)
class Revision:
    readings: list[Wish]
    """More than one if a date is ambiguous."""
    unread: Unread | None = None
    """The readings then hold the other fields, for the reply to complete."""


def weekdays(first: date, last: date) -> list[date]:
    days = (first + step * DAY for step in range(min((last - first).days + 1, 2 * MAX_SPAN_DAYS)))
    return [day for day in days if day.weekday() < 5]


def joined(spans: Sequence[Span]) -> list[Span]:
    """With an afternoon made the start of the stretch that follows it, and a morning the end of the one before."""
    whole = list(spans[:1])
    for span in spans[1:]:
        before = whole[-1]
        touching = before.half_on(before.last_day) != "morning" and span.half != "afternoon"
        if touching and len(weekdays(before.last_day, span.first_day)) == 2:
            ends = {"starts_midday": bool(before.half_on(before.first_day)), "ends_midday": bool(span.half)}
            whole[-1] = Span.model_validate({"first_day": before.first_day, "last_day": span.last_day, **ends})
        else:
            whole.append(span)
    return whole


def revise(base: Wish, draft: DaysDraft, job: Job) -> Revision:
    reader = _Reader(draft, job)
    steps = {
        "when": reader.when,
        "first": reader.first,
        "last": reader.last,
        "back": reader.back,
        "length": reader.length,
        "without": reader.without,
    }
    readings, unread = [base], None
    for field, step in steps.items():
        if phrase := getattr(draft, field):
            try:
                readings = [changed for wish in readings for changed in step(wish, phrase)]
            except (Unreadable, ImpossibleDate) as error:
                unread = unread or Unread(field, error)
                lost = {"when": ("first", "last"), "first": ("first",), "last": ("last",), "back": ("last",)}
                readings = [wish.but(**dict.fromkeys(lost.get(field, ()))) for wish in readings]
    return Revision([_shared(wish, draft.half) for wish in readings] if draft.half else readings, unread)


@dataclass(frozen=True)
class _Reader:
    """Each method applies one field to a wish, and gives a wish for each reading."""

    draft: DaysDraft
    job: Job

    def read(self, phrase: str, near: DayRange | None) -> list[DayRange]:
        return read_list(phrase, self.job.requested_at.date(), language=self.job.language, near=near)

    def one(self, phrase: str, near: DayRange | None) -> list[DayRange]:
        found = self.read(phrase, near)
        if len(found) > 1:
            raise Unreadable(phrase)
        return found[0].readings

    def when(self, wish: Wish, phrase: str) -> Iterator[Wish]:
        if wish.last and not wish.first:
            yield from self.first(wish, phrase)
            return
        found = self.read(phrase, wish.near)
        if len(found) > 1:
            yield _listed(found, phrase)
            return
        for days in found[0].readings:
            if days.window and not self.draft.length and _ALL_OF & set(words(phrase)):
                yield _dated(days).but(window=False)
                continue
            if days.window and not days.part and (days.first, days.last) == (wish.first, wish.last):
                yield wish
                continue
            new = _dated(days)
            single = days.first == days.last
            if days.window and not wish.length and wish.exact and (moved := _same_weekdays(wish, days)):
                yield from (moved, new) if not self.draft.length else (new,)
            elif days.window or (single and not days.part and (not wish.first or wish.window)):
                # The length that was waiting for its dates.
                open_ended = single and bool(wish.length and wish.length > 1)
                last, half = None if open_ended else new.last, new.half or wish.half
                yield new.but(length=wish.length, weeks=wish.weeks, last=last, half=half)
            elif single and not days.part and (wish.half or wish.length == HALF_DAY):
                yield new.but(half=wish.half, length=wish.length)
            else:
                yield new

    def first(self, wish: Wish, phrase: str) -> Iterator[Wish]:
        if self.draft.last:
            yield from self.both(wish, phrase, self.draft.last)
            return
        for days in self.one(phrase, wish.near):
            if days.first != days.last and not days.window:
                yield _dated(days)
                continue
            keeps_end = (
                wish.last and days.first <= wish.last and not wish.window and (self.draft.when or not wish.length)
            )
            halves = {day: half for day, half in wish.halves.items() if day != wish.first}
            halves |= {days.first: days.part} if days.part else {}
            yield wish.but(first=days.first, last=wish.last if keeps_end else None, window=False, halves=halves)

    def both(self, wish: Wish, first: str, last: str) -> Iterator[Wish]:
        """Read together, since "el 8" takes its month from "el 10 de marzo"."""
        try:
            found = self.one(first if first == last else f"{first} to {last}", wish.near)
        except Unreadable:
            found = self.one(f"{first} {last}", wish.near)
        yield from (_dated(days).but(window=False) for days in found)

    def last(self, wish: Wish, phrase: str) -> Iterator[Wish]:
        if self.draft.first:
            yield wish
            return
        for days in self.one(f"until {phrase}", wish.near):
            halves = {day: half for day, half in wish.halves.items() if day != wish.last}
            halves |= {days.last: days.halves[1]} if days.halves[1] else {}
            # A half day that grows into a stretch starts with that half.
            if wish.half and wish.first and wish.first == wish.last:
                halves, wish = halves | {wish.first: wish.half}, wish.but(half=None)
            yield wish.but(last=days.last, window=False, length=None, weeks=False, halves=halves)

    def back(self, wish: Wish, phrase: str) -> Iterator[Wish]:
        for days in self.one(f"until {phrase}", wish.near):
            if days.halves[1] == "afternoon":
                yield wish.but(last=days.last, window=False, length=None, halves=wish.halves | {days.last: "morning"})
            elif off := weekdays(days.first, days.last - DAY):
                yield wish.but(last=off[-1], window=False, length=None, weeks=False)
            else:
                raise ImpossibleDate(BACKWARDS, phrase)

    def length(self, wish: Wish, phrase: str) -> Iterator[Wish]:
        length, weeks, edge = read_length(phrase)
        new = wish.but(length=length, weeks=weeks, half=wish.half if length <= 1 or self.draft.when else None)
        dated_now = self.draft.when or self.draft.last or self.draft.back
        if not (wish.first and wish.last):
            yield new.but(last=wish.first) if wish.first and 0 < length <= 1 else new
        elif edge:
            yield new.but(window=False, from_end=True) if edge == "end" else new.but(window=False, last=None)
        elif wish.window:
            yield new
        elif length == HALF_DAY:
            yield new if dated_now else new.but(last=wish.first)
        elif wish.first == wish.last or not dated_now:
            yield new.but(last=wish.first if length == 1 else None)
        else:
            # Both a stretch and a length: they agree, or else the stretch is where the length must fit.
            most = len(weekdays(wish.first, wish.last))
            counts = (most, (wish.last - wish.first).days + 1)
            if length in counts or wish.skipped or wish.halves or length % 1 or _VAGUE.search(plain(phrase)):
                yield wish
            elif length < most:
                yield new.but(window=True)
            else:
                yield from (wish, new.but(last=None))

    def without(self, wish: Wish, phrase: str) -> Iterator[Wish]:
        if not wish.first:
            raise Unreadable(phrase)
        wish = in_weeks(wish)
        found = self.read(phrase, wish.near)
        days = {day: one.part for one in found for day in weekdays(one.first, one.last)}
        assert wish.first
        if any(one.other for one in found) or not any(wish.first <= day <= (wish.last or day) for day in days):
            raise Unreadable(phrase)
        kept = {day: "afternoon" if part == "morning" else "morning" for day, part in days.items() if part}
        skipped = (*wish.skipped, *(day for day, part in days.items() if not part))
        yield wish.but(skipped=skipped, halves=wish.halves | kept)


def in_weeks(wish: Wish) -> Wish:
    """Weeks from a first day are calendar weeks, so their end needs no counting."""
    if not (wish.weeks and wish.length and wish.first and wish.last is None and wish.length < MAX_SPAN_DAYS):
        return wish
    return wish.but(last=weekdays(wish.first, wish.first + WEEK * int(wish.length / 5) - DAY)[-1])


def _dated(days: DayRange) -> Wish:
    halves = {day: part for day, part in zip((days.first, days.last), days.halves, strict=True) if part}
    return Wish(first=days.first, last=days.last, window=days.window, half=days.part, halves=halves)


def _listed(found: list[DayRange], phrase: str) -> Wish:
    if any(days.other or (days.window and days.last - days.first > WEEK) for days in found):
        raise Unreadable(phrase)
    first, last = min(days.first for days in found), max(days.last for days in found)
    wanted = {day for days in found for day in weekdays(days.first, days.last)}
    halves = {day: half for days in found for day, half in _dated(days).halves.items()}
    halves |= {days.first: days.part for days in found if days.part}
    return Wish(first=first, last=last, halves=halves, skipped=tuple(sorted(set(weekdays(first, last)) - wanted)))


def _same_weekdays(wish: Wish, week: DayRange) -> Wish | None:
    """Part of one week, moved to another. None if it is no different from that whole week."""
    assert wish.first and wish.last
    moved = week.first - monday(wish.first)
    if week.last - week.first != 6 * DAY or moved.days % 7 or not moved or len(weekdays(wish.first, wish.last)) >= 5:
        return None
    return Wish(first=wish.first + moved, last=wish.last + moved, half=wish.half)


def _shared(wish: Wish, share: Share) -> Wish:
    if share == "whole":
        return wish.but(half=None, halves={}, length=None if wish.length == HALF_DAY else wish.length)
    if share in ("morning", "afternoon"):
        return wish if wish.halves else wish.but(half=share)
    wish = in_weeks(wish)
    ends = {wish.first: "afternoon"} if "starts" in share else {}
    ends |= {wish.last: "morning"} if "ends" in share else {}
    if None in ends:
        # There is no day to halve yet, and a fraction makes sure that it is asked for.
        return wish.but(length=(wish.length or 1) + HALF_DAY)
    return wish.but(half=None, halves=wish.halves | ends)


def read_length(phrase: str) -> tuple[Decimal, bool, Literal["start", "end"] | None]:
    """Working days, whether they were given as weeks, and from which end of the dates under discussion."""
    text = plain(phrase)
    edge = _EDGE.search(text)
    said = [word for word in _EDGE.sub("", text).split() if word not in _AROUND_LENGTH or word in ("a", "un", "una")]
    side: Literal["start", "end"] | None = None if not edge else "start" if edge["start"] else "end"
    if _VAGUE.fullmatch(" ".join(said)):
        return A_FEW, False, side
    if find_minutes(text) and not find_length(text):
        return HALF_DAY, False, None
    # A bare number answers "How many days?", and "the first week" is one week. "Days" alone is no number of them.
    one = [] if any(word.endswith("s") for word in said) else [" ".join(["1", *said])]
    for whole in (_EDGE.sub("", text), " ".join(said), " ".join([*said, "days"]), *one):
        if (length := find_length(whole)) and _all_needed(whole):
            return length.working_days, length.unit == "week" and length.count % 1 == 0, side
    raise Unreadable(phrase)


def _all_needed(phrase: str) -> bool:
    """Whether every word counts towards the length, so that "three or four days" is not read as four."""
    said, length = phrase.split(), find_length(phrase)
    spare = (word for at, word in enumerate(said) if find_length(" ".join(said[:at] + said[at + 1 :])) == length)
    return all(word in _AROUND_LENGTH for word in spare)
