"""Mentions of days, joined into stretches and put on the calendar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Literal

from plugins.base.errors import InvalidInput
from plugins.language.calendar import DAY, WEEK, monday, month_of
from plugins.language.days.mentions import Mention
from plugins.text.phrases import Language, Phrase

Part = Literal["morning", "afternoon"]

# Without a year, a longer range is taken for one written backwards.
LONGEST_UNDATED = 300 * DAY

NO_SUCH_DAY = Phrase(
    "“{words}” is not on the calendar. Which day do you mean?",
    "«{words}» no existe en el calendario. ¿Qué día quieres?",
)
BACKWARDS = Phrase(
    "“{words}” ends before it starts. Which do you mean?", "«{words}» termina antes de empezar. ¿Qué querías decir?"
)

_HALF = r"(?:(?:por|en) la (?:manana|tarde) |(?:in the )?(?:morning|afternoon) )?"
UNTIL = re.compile(
    rf" ?{_HALF}(?:[-–—]|al?|hasta|(?:up |through )?to|through|thru|(?:up )?until|till?) ?"
    r"(?:(?:la (?:manana|tarde) del?|(?:the )?(?:morning|afternoon) of) )?(?:el |the |la )?(?:dia )?"
)
AND = re.compile(r"(?:,|,? (?:y|and|&)) (?:el |the |on )?")
OR = re.compile(r" (?:o|or) (?:el |the |on )?")
_BETWEEN = re.compile(r"\b(?:entre|between) (?:el |the )?$")
_OF = re.compile(rf",? {_HALF}(?:de la |de |of the |of |on |el |del |la |from )?")
_PART_AFTER = re.compile(r",? (?:(?:por|en|de) la |in the )(manana|tarde|morning|afternoon)\b| (morning|afternoon)\b")
_PART_BEFORE = re.compile(r"\b(?:la (manana|tarde) del?|(morning|afternoon) (?:of|off on|off))(?: the| dia)? $")
_PART_WITHIN = re.compile(r"(?:esta|this) (manana|tarde|morning|afternoon)")


class ImpossibleDate(InvalidInput):
    """The words name a day or time that cannot be, or be told. `say` puts that as a question to the employee."""

    def __init__(self, phrase: Phrase, words: str) -> None:
        super().__init__(phrase("en", words=words))
        self.phrase, self.words = phrase, words
        self.telling(phrase, words=words)

    def say(self, language: Language) -> str:
        return self.phrase(language, words=self.words)


@dataclass(frozen=True)
class DayRange:
    first: date
    last: date
    window: bool = False
    """Some time within these days ("la semana que viene", "in March"), and not necessarily all of them."""
    part: Part | None = None
    """Half of a single day, or of any day in a window."""
    halves: tuple[Part | None, Part | None] = (None, None)
    """The part of the day said of a stretch's first day and of its last. Only `read_list` gives these."""
    other: "DayRange | None" = None
    """A second reading ("03/04", "next Friday" on a Monday, a weekday that the date contradicts). Ask which."""
    span: tuple[int, int] = field(default=(0, 0), compare=False)
    """Where the words stand in the composed (NFC) text."""

    @property
    def readings(self) -> "list[DayRange]":
        return [self, self.other] if self.other else [self]


@dataclass(frozen=True)
class Joiner:
    text: str
    today: date
    past: bool
    day_first: bool

    def joined(self, left: Mention, right: Mention, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(self.text, left.end, right.start) for pattern in patterns)

    def before(self, mention: Mention, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.search(self.text, max(0, mention.start - 32), mention.start)

    def spans(self, left: Mention, right: Mention) -> bool:
        return self.joined(left, right, UNTIL) or bool(self.before(left, _BETWEEN) and self.joined(left, right, AND))

    def place_weekdays(self, mentions: list[Mention]) -> list[Mention]:
        """Fix the weekdays beside a week, which is then spent: "lunes y martes de la semana que viene"."""
        placed, spent = list(mentions), set()
        for index, week in enumerate(mentions):
            if not (week.window and week.fixed and week.fixed[1] - week.fixed[0] == 6 * DAY):
                continue
            for step in (-1, 1):
                at = index + step
                while 0 <= at < len(mentions) and (weekday := mentions[at].weekday) is not None:
                    left, right = mentions[min(at, at - step)], mentions[max(at, at - step)]
                    gaps = (_OF,) if at == index + step else (UNTIL, AND, OR)
                    if mentions[at].day or not self.joined(left, right, *gaps):
                        break
                    day = week.fixed[0] + weekday * DAY
                    placed[at] = replace(placed[at], fixed=(day, day))
                    spent.add(index)
                    at += step
                if at != index + step:
                    near = placed[index + step]
                    placed[index + step] = replace(near, start=min(near.start, week.start), end=max(near.end, week.end))
        return [mention for index, mention in enumerate(placed) if index not in spent]

    def share_months(self, mentions: list[Mention]) -> list[Mention]:
        """Make days of the numbers in "3, 4 y 5 de marzo" and "March 3-7"."""
        found = list(mentions)
        for index in range(len(found) - 1, 0, -1):
            left, right = found[index - 1], found[index]
            if left.day and not left.month and right.day and right.month:
                if self.spans(left, right):
                    found[index - 1] = replace(left, bare=False)
                elif self.joined(left, right, AND, OR) and left.day < right.day:
                    found[index - 1] = replace(left, bare=False, month=right.month, year=right.year)
        for index in range(1, len(found)):
            left, right = found[index - 1], found[index]
            if left.day and not left.bare and right.day and not right.month:
                if self.spans(left, right):
                    found[index] = replace(right, bare=False)
                elif self.joined(left, right, AND, OR) and left.day < right.day:
                    found[index] = replace(right, bare=False, month=left.month, year=left.year)
        return found

    def ranges(self, mentions: list[Mention]) -> Iterator[DayRange]:
        index = 0
        while index < len(mentions):
            left, right = mentions[index], mentions[min(index + 1, len(mentions) - 1)]
            paired = left is not right and self.spans(left, right)
            if paired:
                days = self.between(left, right)
                yield replace(days, window=left.window, halves=(self.part(left), self.part(right)))
            else:
                yield self.one(left)
            index += 2 if paired else 1

    def merge(self, ranges: list[DayRange]) -> list[DayRange]:
        """ "Thursday and Friday" is one range."""
        merged = ranges[:1]
        for left, right in pairwise(ranges):
            whole = not any(days.window or days.part or days.other or any(days.halves) for days in (left, right))
            if whole and right.first == left.last + DAY and AND.fullmatch(self.text, left.span[1], right.span[0]):
                merged[-1] = replace(merged[-1], last=right.last, span=(merged[-1].span[0], right.span[1]))
            else:
                merged.append(right)
        return merged

    def one(self, mention: Mention) -> DayRange:
        span = mention.start, mention.end
        if mention.fixed and mention.window:
            return DayRange(*mention.fixed, window=True, span=span)
        day = self.day(mention, self.anchor(mention), self.past)
        if mention.week_of:
            return DayRange(monday(day), monday(day) + 6 * DAY, window=True, span=span)
        other, part = self.other(mention, day), self.part(mention)
        return DayRange(day, day, part=part, other=DayRange(other, other, part=part) if other else None, span=span)

    def between(self, left: Mention, right: Mention) -> DayRange:
        first, last = self.ends(left, right)
        if not self.ordered(left, right, first, last):
            swapped = self.swapped(left, right)
            if swapped is None:
                raise ImpossibleDate(BACKWARDS, self.text[left.start : right.end])
            return replace(swapped, span=(left.start, right.end))
        other = self.swapped(left, right)
        start, end = (
            self.other(replace(left, swappable=False), first),
            self.other(replace(right, swappable=False), last),
        )
        if start and not end and right.weekday is not None and not right.day:
            end = last + (start - first)
        if not other and (start or end) and (start or first) <= (end or last):
            other = DayRange(start or first, end or last)
        return DayRange(first, last, other=other, span=(left.start, right.end))

    def ordered(self, left: Mention, right: Mention, first: date, last: date) -> bool:
        return first <= last and bool((left.year and right.year) or last - first <= LONGEST_UNDATED)

    def swapped(self, left: Mention, right: Mention) -> DayRange | None:
        """The range with its figures read month first, if that makes sense too."""
        if self.day_first or not all(m.swappable or (m.day and m.day == m.month) for m in (left, right)):
            return None
        if not (left.swappable or right.swappable):
            return None
        left, right = (replace(m, day=m.month, month=m.day) for m in (left, right))
        first, last = self.ends(left, right)
        return DayRange(first, last) if self.ordered(left, right, first, last) else None

    def ends(self, left: Mention, right: Mention) -> tuple[date, date]:
        """The better specified end anchors the other."""
        if right.fixed and right.window:
            return self.day(left, self.anchor(left), self.past), right.fixed[1]
        if left.day and not left.year and right.month:
            last = self.day(right, self.today, self.past)
            return self.day(left, last, True), last
        first = self.day(left, self.anchor(left), self.past)
        return first, self.day(right, first if right.day else first + DAY, False)

    def anchor(self, mention: Mention) -> date:
        """On a Friday, "el viernes" is not today."""
        return self.today if mention.day or self.past else self.today + DAY

    def day(self, mention: Mention, anchor: date, backwards: bool) -> date:
        """The nearest day that fits, from the anchor on or back."""
        if mention.fixed:
            return mention.fixed[0]
        sign = -1 if backwards else 1
        if mention.day is None:
            return anchor + sign * ((sign * ((mention.weekday or 0) - anchor.weekday())) % 7) * DAY
        if mention.year:
            months = [(mention.year, mention.month or 0)]
        elif mention.month is not None:
            months = [(anchor.year + sign * step, mention.month) for step in range(2)]
        else:
            months = [month_of(anchor, sign * step)[0].timetuple()[:2] for step in range(3)]
        for year, month in months:
            day = _date(year, month, mention.day)
            if day and (mention.year or sign * (day - anchor).days >= 0):
                return day
        raise ImpossibleDate(NO_SUCH_DAY, self.text[mention.start : mention.end])

    def other(self, mention: Mention, day: date) -> date | None:
        if mention.day and mention.weekday == day.weekday():
            return None
        if mention.swappable and not self.day_first:
            return self.day(replace(mention, day=mention.month, month=mention.day), self.today, self.past)
        if mention.day and mention.weekday is not None:
            ahead = day + (mention.weekday - day.weekday()) % 7 * DAY
            return ahead if ahead - day <= 3 * DAY else ahead - WEEK
        return mention.other

    def part(self, mention: Mention) -> Part | None:
        match = (
            _PART_WITHIN.match(self.text, mention.start)
            or _PART_AFTER.match(self.text, mention.end)
            or self.before(mention, _PART_BEFORE)
        )
        if match is None:
            return None
        return "morning" if {"manana", "morning"} & set(match.groups()) else "afternoon"


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1900 <= year <= 2200 else None
    except ValueError:
        return None
