"""Reporting periods in Spanish or English: "el trimestre pasado", "Q1 2025", "since March", "the last 30 days"."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import date, timedelta

from babel.dates import format_date

from plugins.language.calendar import DAY, add_months
from plugins.language.lexicon import MONTHS, NUMBERS, ORDINALS
from plugins.language.periods.words import (
    AMOUNT_BEFORE,
    AND,
    AROUND,
    RULES,
    STEPS,
    TO,
    UNITS,
    YEARLY,
)
from plugins.text.phrases import Language, Phrase
from plugins.text.words import FUNCTION_WORDS, aligned, words

LEAD = 30
"""How many characters before a period can bear on it. Looking no further keeps a long text linear."""
_LENGTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12, "fiscal": 12}
_SINCE, _UNTIL = Phrase("since {day}", "desde el {day}"), Phrase("until {day}", "hasta el {day}")


@dataclass(frozen=True)
class Period:
    """Both days are included. None leaves that end open."""

    first: date | None
    last: date | None
    months: int = 0
    """The step to the period before it, where that is counted in months."""

    def shifted(self, steps: int) -> "Period":
        if not (self.first and self.last):
            raise ValueError("an open period has no neighbour")
        if self.months:
            return months_from(add_months(self.first, steps * self.months), self.months)
        length = self.last - self.first + DAY
        return Period(self.first + steps * length, self.last + steps * length)

    def holds(self, day: date) -> bool:
        return (self.first or day) <= day <= (self.last or day)

    def label(self, language: Language) -> str:
        def day(value: date | None, pattern: str = "d MMM y") -> str:
            return format_date(value, pattern, locale=language)

        if not (self.first and self.last):
            return (_SINCE if self.first else _UNTIL)(language, day=day(self.first or self.last))
        if self.first == self.last:
            return day(self.first)
        return f"{day(self.first, 'd MMM' if self.first.year == self.last.year else 'd MMM y')} – {day(self.last)}"


@dataclass(frozen=True)
class Mention:
    period: Period
    start: int
    end: int


def months_from(first: date, months: int) -> Period:
    return Period(first, add_months(first, months) - DAY, months)


def _lookup(table: dict[str, int], text: str) -> int:
    return next(value for pattern, value in table.items() if re.fullmatch(pattern, text))


def _unit(text: str) -> str:
    return next(unit for unit, pattern in UNITS.items() if re.fullmatch(pattern, text))


def _count(text: str) -> int:
    return int(text) if text.isdigit() else NUMBERS[text]


Match = re.Match[str]


@dataclass(frozen=True)
class Calendar:
    today: date
    fiscal_start: int = 1
    """The month in which the fiscal year starts. It is named for the year in which it ends, and quarters follow it."""
    previous: Period | None = None
    """The period last spoken of, to which "the one before" refers."""

    def find(self, text: str) -> list[Mention]:
        """The periods that the text names, in order. What cannot be read for certain is left alone."""
        folded = re.sub(r"\s", " ", aligned(text))
        atoms = _Atom.find_all(folded)
        for index in reversed(range(len(atoms) - 1)):
            atoms[index].share_year(atoms[index + 1], folded)
        mentions: list[Mention] = []
        while atoms:
            calendar = replace(self, previous=mentions[-1].period) if mentions else self
            try:
                mentions.append(_take(atoms, folded, calendar))
            except (ValueError, OverflowError):
                continue
        return mentions

    def read(self, phrase: str) -> list[Period]:
        """The periods that a phrase names, or none if it has any other word: "early March" is not March."""
        phrase = " ".join(unicodedata.normalize("NFC", phrase).split())
        mentions = self.find(phrase)
        edges = [0, *(edge for mention in mentions for edge in (mention.start, mention.end)), len(phrase)]
        rest = " ".join(phrase[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return [mention.period for mention in mentions] if set(words(rest)) <= FUNCTION_WORDS | AROUND else []

    def around(self, day: date, unit: str, steps: int = 0) -> Period:
        """The whole unit that holds the day, or one of its neighbours."""
        if unit in ("day", "week"):
            first = day - timedelta(day.weekday() if unit == "week" else 0)
            return Period(first, first + timedelta(6 if unit == "week" else 0)).shifted(steps)
        length, origin = _LENGTHS[unit], 1 if unit == "year" else self.fiscal_start
        return months_from(add_months(day.replace(day=1), steps * length - (day.month - origin) % length), length)

    def _year(self, text: str, fiscal: bool = False) -> date:
        """The first day of the year that the text names."""
        fiscal = fiscal or bool(re.search(UNITS["fiscal"], text))
        if digits := re.search(r"\d+", text):
            day = date(int(digits[0]) + (2000 if len(digits[0]) == 2 else 0), 1, 1)
            return self.around(day, "fiscal" if fiscal else "year").first or day
        step = _lookup(STEPS, re.sub(rf"\b{YEARLY}\b", "", text).strip())
        return self.around(self.today, "fiscal" if fiscal else "year", step).first or self.today

    def _within(self, year: str | None, month: int, day: int = 1) -> date:
        """That day in the named year; with no year, the latest that has come."""
        if year:
            start = self._year(year)
            return date(start.year + (month < start.month), month, day)
        return date(self.today.year - ((month, day) > (self.today.month, self.today.day)), month, day)

    def _numeric(self, match: Match, _: str | None) -> Period:
        year, month = int(match["y"]) + (2000 if len(match["y"]) == 2 else 0), int(match["m"])
        if not match.groupdict().get("d"):
            return months_from(date(year, month, 1), 1)
        return self.around(date(year, month, int(match["d"])), "day")

    def _days(self, match: Match, year: str | None) -> Period:
        month = MONTHS[match["month"].rstrip(".")]
        first = self._within(year, month, int(match["day"]))
        last = first.replace(day=int(match.groupdict().get("until") or first.day))
        if last < first:
            raise ValueError("the days run backwards")
        return Period(first, last)

    def _month(self, match: Match, year: str | None) -> Period:
        first = self._within(year, MONTHS[match["month"].rstrip(".")])
        step = match.groupdict().get("step") or match.groupdict().get("after")
        if step and not year:
            back, current = _lookup(STEPS, step), first == self.today.replace(day=1)
            years = self.today.year - first.year if back == 0 else 1 if back > 0 else back + (not current)
            first = add_months(first, 12 * years)
        return months_from(first, 1)

    def _part(self, match: Match, year: str | None) -> Period:
        length = 3 if match["part"][0] in "qt" else 6
        number = int(match["n"]) if match["n"].isdigit() else ORDINALS.get(match["n"], 12 // length)
        if number * length > 12:
            raise ValueError("a year has no such part")
        start = self._year(year or "this year", fiscal=True)
        first = add_months(start, (number - 1) * length)
        this_year = match.groupdict().get("current")
        return months_from(first if year or this_year or first <= self.today else add_months(first, -12), length)

    def _whole_year(self, match: Match, _: str | None) -> Period:
        return months_from(self._year(match[0]), 12)

    def _relative(self, match: Match, _: str | None) -> Period:
        unit, step = _unit(match["unit"]), match["step"]
        if unit == "year" and step in ("past", "ultimo"):
            return Period(add_months(self.today, -12) + DAY, self.today, 12)
        follows = self.previous and step in ("previous", "prior", "preceding", "anterior", "following", "siguiente")
        origin = self.previous.first if self.previous and follows else None
        return self.around(origin or self.today, unit, _lookup(STEPS, step))

    def _recent(self, match: Match, _: str | None) -> Period:
        unit, count = _unit(match["unit"]), _count(match["n"] or match["m"])
        if not count:
            raise ValueError("an empty period")
        if match["full"] or match["complete"] or unit in ("quarter", "half", "fiscal"):
            first, last = self.around(self.today, unit, -count).first, self.around(self.today, unit, -1).last
            return Period(first, last, _LENGTHS.get(unit, 0) * count)
        if unit in _LENGTHS:
            return Period(add_months(self.today + DAY, -count * _LENGTHS[unit]), self.today, count * _LENGTHS[unit])
        return Period(self.today - timedelta(count * (7 if unit == "week" else 1) - 1), self.today)

    def _ago(self, match: Match, _: str | None) -> Period:
        return self.around(self.today, _unit(match["unit"]), -_count(match["n"]))

    def _named_day(self, match: Match, _: str | None) -> Period:
        back = 0 if match[0] in ("today", "hoy") else 1 if match[0] in ("yesterday", "ayer") else 2
        return self.around(self.today, "day", -back)

    def _current(self, match: Match, _: str | None) -> Period:
        return self.around(self.today, _unit(match["unit"]))

    def _to_date(self, match: Match, _: str | None) -> Period:
        unit = {"y": "year", "q": "quarter", "m": "month"}.get(match["unit"]) or _unit(match["unit"])
        return replace(self.around(self.today, unit), last=self.today)

    def _neighbour(self, match: Match, _: str | None) -> Period:
        if not self.previous:
            raise ValueError("nothing came before")
        return self.previous.shifted(1 if re.search("after|next|siguiente", match[0]) else -1)

    def _year_earlier(self, match: Match, _: str | None) -> Period:
        if not (self.previous and self.previous.first and self.previous.last):
            raise ValueError("nothing came before")
        first, after = add_months(self.previous.first, -12), add_months(self.previous.last + DAY, -12)
        return replace(self.previous, first=first, last=after - DAY)

    def _unit_before(self, match: Match, _: str | None) -> Period:
        return self.around((self.previous and self.previous.first) or self.today, _unit(match["unit"]), -1)


@dataclass
class _Atom:
    """One period as it stands in the text, which may yet borrow a year from the next or open a range."""

    match: Match
    rule: str
    year: str | None

    @classmethod
    def find_all(cls, text: str) -> list["_Atom"]:
        found = [
            cls(match, rule, match.groupdict().get("year"))
            for rule, pattern in RULES
            for match in re.finditer(rf"(?<![\w/])(?:{pattern})(?![\w/])", text)
            if not (rule == "whole_year" and AMOUNT_BEFORE.search(text, max(match.start() - LEAD, 0), match.start()))
        ]
        kept: list[_Atom] = []
        taken: set[int] = set()
        for atom in sorted(found, key=lambda atom: -len(atom.match[0])):
            if taken.isdisjoint(places := range(*atom.match.span())):
                taken.update(places)
                kept.append(atom)
        return sorted(kept, key=lambda atom: atom.match.start())

    @property
    def yearless(self) -> bool:
        return "year" in self.match.groupdict() and not self.year

    def gap(self, other: "_Atom", text: str) -> str:
        return text[self.match.end() : other.match.start()]

    def share_year(self, later: "_Atom", text: str) -> None:
        if self.yearless and re.fullmatch(AND, self.gap(later, text)) and not _between(text, self):
            self.year = later.year

    def read(self, calendar: Calendar) -> Period:
        period: Period = getattr(calendar, f"_{self.rule}")(self.match, self.year)
        return period


def _lead(text: str, atom: _Atom, leads: str) -> Match | None:
    start = atom.match.start()
    return re.compile(rf"\b(?:{leads})(?: (?:el|la|the))? $").search(text, max(start - LEAD, 0), start)


def _between(text: str, atom: _Atom) -> bool:
    return bool(_lead(text, atom, "between|entre"))


def _take(atoms: list[_Atom], text: str, calendar: Calendar) -> Mention:
    """Remove the first period from the atoms: two of them if they make a range."""
    atom = atoms.pop(0)
    if atoms and re.fullmatch(AND if _between(text, atom) else TO, atom.gap(atoms[0], text)):
        end = atoms.pop(0)
        lead = _lead(text, atom, "between|entre|from|desde|since")
        return Mention(_range(atom, end, calendar), (lead or atom.match).start(), end.match.end())
    period = atom.read(calendar)
    ends = {
        "since|desde|a partir del?|starting(?: in| from)?|on or after": (period.first, calendar.today),
        "until|till|up to|through|hasta|on or before": (None, period.last),
        "before|prior to|antes del?": (None, period.first and period.first - DAY),
        "after|despues del?": (period.last and period.last + DAY, None),
    }
    for leads, (first, last) in ends.items():
        if lead := _lead(text, atom, leads):
            return Mention(
                Period(first, None if first and last and last < first else last), lead.start(), atom.match.end()
            )
    return Mention(period, *atom.match.span())


def _range(start: _Atom, end: _Atom, calendar: Calendar) -> Period:
    if start.yearless:
        closing = end.read(calendar)
        opening = start.read(replace(calendar, today=closing.last or calendar.today))
        # "From January to December", asked in May, is this year's.
        if end.yearless and (latest := start.read(calendar)).first and latest.first.year == calendar.today.year:
            ahead = end.read(replace(calendar, today=date(calendar.today.year, 12, 31)))
            if ahead.last and ahead.last >= latest.first:
                opening, closing = latest, ahead
    else:
        opening = start.read(calendar)
        year_on = add_months(opening.first or calendar.today, 12) - DAY
        closing = end.read(replace(calendar, today=year_on) if end.yearless else calendar)
    first, last = opening.first, closing.last
    if not (first and last) or last < first:
        raise ValueError("the range runs backwards")
    whole = first.day == 1 and (last + DAY).day == 1
    return Period(first, last, (last.year - first.year) * 12 + last.month - first.month + 1 if whole else 0)
