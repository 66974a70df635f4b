"""The ways in which a text can name a day or a stretch of days. `ranges` joins them and puts them on the calendar."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from plugins.language.calendar import DAY, WEEK, monday, month_of, moved
from plugins.language.lengths import NUMBER, UNIT, UNITS, number
from plugins.language.lexicon import MONTHS, PLACES, WEEKDAYS, counted, either

_NEAR = counted("anteayer|antier, ayer|yesterday, hoy|today|tonight, manana|tomorrow|tmrw", first=-2)
# A season ("Navidad") has no agreed dates, and `doubts` asks about it.
_FEASTS = {
    r"noche ?buena|(?:christmas|xmas) eve|vispera de navidad": (12, 24),
    r"dia de navidad|(?:christmas|xmas) day": (12, 25),
    r"boxing day": (12, 26),
    r"noche ?vieja|new year['’]?s eve": (12, 31),
    r"(?:dia de )?ano nuevo|new year['’]?s day": (1, 1),
    r"vispera de reyes": (1, 5),
    r"dia de reyes|(?:(?<=\bhasta )|(?<=\ben ))reyes": (1, 6),  # also a surname
}
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b"
_FULL_MONTH = rf"(?P<month>may|{'|'.join(name for name in MONTHS if len(name) > 3)})\b"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})\b"
_PLACE = rf"(?P<ordinal>{either(PLACES)})"
_LEAD = rf"(?:(?:(?:next|this|proximo|este) )?{_WEEKDAY},? (?:the |dia )?)?"
_DAY = r"(?P<day>\d{1,2}|primero|first)(?:st|nd|rd|th|ro|o|°)?\b"
_YEAR = (
    r"(?:\.?,? (?:del? |of )?"
    r"(?P<year>(?:19|20)\d\d|(?:next|last) year|ano (?:que viene|pasado|proximo)|proximo ano)\b)?"
)
_NO_COUNT = (
    rf"(?![:/%]|[.,]\d|[ -]?(?:[ap]\.?m\b|h\b|hrs?\b|min|hora|hour|o'clock|{UNIT}\b|de la (?:man|tar|noc)|por ciento))"
)
_NEXT = r"(?:next|proxim[oa]|siguiente|coming|following)"
_COMING = r"(?:que viene|que entra|proxim[oa]|entrante|siguiente)"


@dataclass(frozen=True)
class Mention:
    """Either the parts of a date that were spoken, or days that the words alone fix."""

    start: int = 0
    end: int = 0
    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    fixed: tuple[date, date] | None = None
    other: date | None = None
    window: bool = False
    swappable: bool = False
    """Day and month were both figures, and either could be the month."""
    bare: bool = False
    """A number that is a day only if it is joined to one."""
    week_of: bool = False


Reader = Callable[[re.Match[str], date, bool], Mention]
TextKind = Literal["prose", "request", "phrase"]
"""Prose was written on some other day, so only its full dates count. A phrase is known to be all a date."""


def _single(day: date, other: date | None = None) -> Mention:
    return Mention(fixed=(day, day), other=other)


def _year(said: str | None, today: date) -> int | None:
    if said and said.isdigit():
        return int(said) + (2000 if len(said) == 2 else 0)
    return today.year + _step(said) if said else None


def _feast(match: re.Match[str], today: date, past: bool) -> Mention:
    month, day = next(day for name, day in _FEASTS.items() if re.compile(name).match(match.string, match.start()))
    return Mention(day=day, month=month, year=_year(match["year"], today))


def _spoken(match: re.Match[str], today: date, past: bool) -> Mention:
    parts = match.groupdict()
    day, month, year = parts["day"], parts.get("month"), parts.get("year")
    return Mention(
        day=int(day) if day.isdigit() else 1,
        month=(int(month) if month.isdigit() else MONTHS[month]) if month else None,
        year=_year(year, today),
        weekday=WEEKDAYS.get(parts.get("weekday") or ""),
    )


def _numeric(match: re.Match[str], today: date, past: bool) -> Mention:
    mention, day, month = _spoken(match, today, past), int(match["day"]), int(match["month"])
    if month > 12 >= day:
        return replace(mention, day=month, month=day)
    return replace(mention, swappable=day <= 12 and day != month)


def _weekday(match: re.Match[str], today: date, past: bool) -> Mention:
    weekday, words = WEEKDAYS[match["weekday"]], (match["before"] or "") + (match["after"] or "")
    coming = today + ((weekday - today.weekday() - 1) % 7 + 1) * DAY
    if not words:
        return Mention(weekday=weekday)
    if "last" in words or "pasado" in words:
        return _single(today - ((today.weekday() - weekday - 1) % 7 + 1) * DAY)
    if re.match("this|este", words):
        return _single(today, coming) if weekday == today.weekday() else Mention(weekday=weekday)
    # Said on a Monday, "next Friday" is this week's to some people and next week's to others.
    return _single(coming, coming + WEEK if "next" in words and monday(coming) == monday(today) else None)


def _distance(match: re.Match[str], today: date, past: bool) -> Mention:
    count = int(number(match["n"])) * (-1 if re.search(r"^hace|ago$", match[0]) else 1)
    return _single(moved(today, count, UNITS[match["unit"][:3]]))


def _recent(match: re.Match[str], today: date, past: bool) -> Mention:
    days = int(number(match["n"])) * {"day": 1, "week": 7, "month": 30}[UNITS[match["unit"][:3]]]
    return Mention(fixed=(today - days * DAY, today), window=True)


def _step(words: str) -> int:
    if "after next" in words:
        return 2
    return -1 if re.search("last|pasad", words) else 1 if re.search(f"{_NEXT}|{_COMING}", words) else 0


def _week(match: re.Match[str], today: date, past: bool) -> Mention:
    first = monday(today) + _step(match[0]) * WEEK
    weekend = re.search("weekend|fin de|finde", match[0])
    return Mention(fixed=(first + (5 * DAY if weekend else 0 * DAY), first + 6 * DAY), window=True)


def _month(match: re.Match[str], today: date, past: bool) -> Mention:
    return Mention(fixed=month_of(today, _step(match[0])), window=True)


def _month_named(match: re.Match[str], today: date, past: bool) -> tuple[date, date]:
    month = MONTHS[match["month"]]
    ahead = -((today.month - month) % 12) if past else (month - today.month) % 12
    year = _year(match["year"], today)
    return month_of(date(year, month, 1)) if year else month_of(today, ahead)


def _named_month(match: re.Match[str], today: date, past: bool) -> Mention:
    return Mention(fixed=_share(match.groupdict(), *_month_named(match, today, past)), window=True)


def _share(parts: dict[str, str | None], first: date, last: date) -> tuple[date, date]:
    """The part of a month that was named."""
    if third := parts.get("third"):
        index = 0 if re.match("princ|prim|inic|early|beg|start", third) else 1 if third.startswith("m") else 2
        return first + 10 * index * DAY, last if index == 2 else first + (10 * index + 9) * DAY
    if not (ordinal := parts.get("ordinal")):
        return first, last
    if parts["piece"] in ("quincena", "half"):
        return (first, first + 14 * DAY) if PLACES[ordinal] == 1 else (first + 15 * DAY, last)
    # A week belongs to the month that holds its Thursday.
    place = PLACES[ordinal]
    start = monday(last - 3 * DAY) if place < 0 else monday(first + 3 * DAY) + (place - 1) * WEEK
    return start, start + 6 * DAY


def _nth(match: re.Match[str], today: date, past: bool) -> Mention:
    first, last = _month_named(match, today, past)
    days = [day for step in range(last.day) if (day := first + step * DAY).weekday() == WEEKDAYS[match["weekday"]]]
    place = PLACES[match["ordinal"]]
    return _single(days[place if place < 0 else place - 1])


def _coming(match: re.Match[str], today: date, past: bool) -> Mention:
    days = int(number(match["n"])) * {"day": 1, "week": 7, "month": 30}[UNITS[match["unit"][:3]]]
    return Mention(fixed=(today, today + days * DAY), window=True)


def _rest(match: re.Match[str], today: date, past: bool) -> Mention:
    ends = {"week": monday(today) + 6 * DAY, "month": month_of(today)[1], "year": date(today.year, 12, 31)}
    return Mention(fixed=(today, ends[UNITS.get(match["unit"][:3], "year")]), window=True)


def _end(match: re.Match[str], today: date, past: bool) -> Mention:
    first, last = month_of(today if match["unit"][0] == "m" else date(today.year, 12, 1))
    return Mention(fixed=(first + 20 * DAY, last), window=True)


def _whole_year(match: re.Match[str], today: date, past: bool) -> Mention:
    year = int(match["year"] or today.year + _step(match[0]))
    return Mention(fixed=(date(year, 1, 1), date(year, 12, 31)), window=True)


def _beside(text: str, first: date, last: date) -> Mention | None:
    """ "That week", "el día siguiente": said of the days under discussion."""
    if match := _THOSE.search(text):
        return Mention(*match.span(), fixed=(first, last), window=True)
    match = _BESIDE.search(text)
    if not match or match[0] == match["unit"]:
        return None
    moved = match["following"] or match["after"] or ""
    step = -1 if re.search("previous|before|ante", moved) else 1 if moved else 0
    day, unit = last if step > 0 else first, UNITS[match["unit"][:3]]
    week = monday(day) + step * WEEK
    spans = {"day": (day + step * DAY,) * 2, "week": (week, week + 6 * DAY), "month": month_of(day, step)}
    return Mention(*match.span(), fixed=(spans[unit][0], spans[unit][1]), window=unit != "day")


def _bare(match: re.Match[str], today: date, past: bool) -> Mention:
    return Mention(day=int(match["day"]), bare=True)


# The first pattern to claim a stretch of text keeps it.
_IN_FIGURES: list[tuple[str, Reader]] = [
    (rf"{_LEAD}(?P<year>\d{{4}})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)(?:t(?=\d))?", _spoken),
    (rf"{_LEAD}(?P<day>\d\d?)(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<year>(?:19|20)\d\d|(?<=/)\d\d)\b", _numeric),
]
_NTH, _IN_YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"\.?,? (?:del? )?(?P<year>(?:19|20)\d\d)\b"
# A guard that misses a date lets it through, so these doubt less than a request's. Those with a year go first.
_IN_PROSE: list[tuple[str, Reader]] = [
    (rf"{_LEAD}{_NTH} (?:de |of )?{_MONTH}{_IN_YEAR}", _spoken),
    (rf"{_LEAD}{_MONTH}\.? {_NTH}{_IN_YEAR}", _spoken),
    (rf"{_LEAD}{_NTH} (?:de |of )?{_MONTH}(?!(?<=may) be\b)", _spoken),
    (rf"{_LEAD}{_MONTH}\.? (?:the )?{_NTH}(?!:\d)", _spoken),
]
_BARE: tuple[str, Reader] = (rf"{_LEAD}{_NTH}{_NO_COUNT}", _bare)
_PATTERNS: list[tuple[str, Reader]] = [
    *_IN_FIGURES,
    (
        rf"{_LEAD}(?!24/7)(?P<day>\d\d?)/(?P<month>\d\d?)\b(?! (?:de |of an? )?(?:dia|day|hora|hour)){_NO_COUNT}",
        _numeric,
    ),
    # "The Christmas Eve rota" is a thing.
    (rf"(?<!\bthe )(?<!about )(?<!sobre )(?:{'|'.join(_FEASTS)})\b{_YEAR}", _feast),
    (rf"{_LEAD}(?<!at )(?<!las ){_DAY} (?:de |of )?{_MONTH}(?! (?:i|we|be)\b){_YEAR}", _spoken),
    (rf"{_LEAD}{_MONTH}\.? (?:the )?{_DAY}{_NO_COUNT}{_YEAR}", _spoken),
    (
        rf"{_PLACE} (?P<piece>semana|week|quincena|half) (?:de|of|in) {_MONTH}{_YEAR}",
        _named_month,
    ),
    (
        r"(?P<third>principios?|primeros|inicios?|mediados|finales|fines|early|mid|late|beginning|start|middle|end)"
        rf"(?: de| of)?[ -]{_FULL_MONTH}{_YEAR}",
        _named_month,
    ),
    (
        rf"(?:(?:next|this|proximo|este) )?{_WEEKDAY},? (?:the |dia )?{_DAY}{_NO_COUNT}(?! ?(?:-|to) ?\d+ ?[:ap])",
        _spoken,
    ),
    (rf"(?:(?<=\bel )|(?<=\bdel )|(?<=\bdia )|(?<=\bdias ))(?P<day>\d\d?)\b{_NO_COUNT}", _spoken),
    (r"(?<=\bthe )(?P<day>\d\d?)(?:st|nd|rd|th)\b(?! (?:floor|quarter|time|draft|version))", _spoken),
    (r"pasado manana\b|day after tomorrow\b", lambda m, today, past: _single(today + 2 * DAY)),
    (r"antes de ayer\b|day before yesterday\b", lambda m, today, past: _single(today - 2 * DAY)),
    (r"(?:esta (?:manana|tarde|noche)|this (?:morning|afternoon|evening))\b", lambda m, today, past: _single(today)),
    (
        rf"(?<!\bla )(?<!media )(?<!\buna )(?<!cada )(?:{'|'.join(_NEAR)})\b",
        lambda m, today, past: _single(today + _NEAR[m[0]] * DAY),
    ),
    (rf"(?:last|past|ultim[oa]s) (?P<n>{NUMBER}) (?P<unit>{UNIT})\b(?! (?:of|in|del?)\b)", _recent),
    (rf"(?:dentro de|en|in|hace) (?P<n>{NUMBER}) (?P<unit>{UNIT})\b", _distance),
    (rf"(?P<n>{NUMBER}) (?P<unit>{UNIT}) (?:ago|from now|from today)\b", _distance),
    (
        rf"(?:week after next|(?:this|est[ae]|last|pasad[ao]|{_NEXT}) (?:week(?:end)?|(?:fin de )?semana|finde)"
        rf"|(?:fin de )?semana (?:{_COMING}|pasad[ao]))\b",
        _week,
    ),
    (rf"(?:(?:this|este|last|{_NEXT}) (?:month|mes)|mes (?:{_COMING}|pasado))\b", _month),
    (
        rf"(?P<before>(?:this coming|this|este|last|pasado|{_NEXT}) )?{_WEEKDAY}(?P<after> (?:{_COMING}|pasado)\b)?",
        _weekday,
    ),
    (
        rf"(?:en|in|during|durante|for|of|todo|mes de|this|next) {_FULL_MONTH}(?! (?:be|have|not)\b){_YEAR}",
        _named_month,
    ),
    _BARE,
]
# These are safe only in a phrase that is known to be a date. They go before and after the others.
_FIRST_ALONE: list[tuple[str, Reader]] = [
    (
        rf"{_PLACE} {_WEEKDAY} (?:de|of|in) {_MONTH}{_YEAR}",
        _nth,
    ),
    (rf"(?:next|coming|proxim[oa]s) (?P<n>{NUMBER}) (?P<unit>{UNIT})\b", _coming),
    (
        r"(?:rest of|resto del?|lo que queda del?) (?:the |this |la |est[ae] )?"
        r"(?P<unit>week|semana|month|mes|year|ano)\b",
        _rest,
    ),
    (r"(?:end of|fin(?:al|ales)? del?) (?:the |this |este )?(?P<unit>month|mes|year|ano)\b(?! que| pasado)", _end),
]
_LAST_ALONE: list[tuple[str, Reader]] = [
    (rf"(?:(?:mes de|month of|proximo) )?{_MONTH}{_YEAR}", _named_month),
    (
        rf"(?:(?:this|este|last|{_NEXT}) (?:year|ano)|ano (?:{_COMING}|pasado)|(?:ano |year )?(?P<year>20\d\d))\b",
        _whole_year,
    ),
    (r"(?:weekend|fin de semana|finde)\b", _week),
]
_THOSE = re.compile(r"\b(?:(?:th[eo]se|es[oa]s|est[oa]s) (?:days|dates|dias|fechas)|then|entonces)$")
_BESIDE = re.compile(
    r"\b(?:(?:(?:that|es[ae]) )?(?:same|mism[oa]) |that |es[ae] |(?P<following>following |next (?=day)|previous ))?"
    r"(?P<unit>day|dia|week|semana|month|mes)"
    r"(?P<after> (?:after|before|siguiente|anterior|(?:de )?despues|(?:de )?antes))?$"
)


def _compiled(patterns: list[tuple[str, Reader]]) -> list[tuple[re.Pattern[str], Reader]]:
    return [(re.compile(rf"(?<![\w/@])(?<!\d[.,:])(?:{pattern})"), reader) for pattern, reader in patterns]


_READERS = {
    "prose": _compiled([*_IN_FIGURES, *_IN_PROSE, _BARE]),
    "request": _compiled(_PATTERNS),
    "phrase": _compiled([*_FIRST_ALONE, *_PATTERNS, *_LAST_ALONE]),
}
_WEEK_OF = re.compile(r"(?:semana del|week (?:of|starting|commencing)(?: the)?) $")


def find_mentions(
    text: str, today: date, past: bool, kind: TextKind, about: tuple[date, date] | None = None
) -> list[Mention]:
    """In the order of the text, which must be `plain`. A phrase may be `about` other days."""
    taken = bytearray(len(text))
    found = []
    if about and (beside := _beside(text, *about)):
        taken[beside.start :] = b"\1" * (beside.end - beside.start)
        found.append(beside)
    for pattern, reader in _READERS[kind]:
        for match in pattern.finditer(text):
            start, end = match.span()
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                week_of = _WEEK_OF.search(text, max(0, start - 24), start)
                start = week_of.start() if week_of else start
                found.append(replace(reader(match, today, past), start=start, end=end, week_of=bool(week_of)))
    return sorted(found, key=lambda mention: mention.start)
