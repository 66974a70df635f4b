"""How long something lasts: "tres días", "two weeks", "hora y media"."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from plugins.language.lexicon import NUMBERS, either
from plugins.text.words import FUNCTION_WORDS, blank, plain, words

Unit = Literal["day", "week", "month"]

NUMBER = rf"(?:\d{{1,4}}(?:[.,]\d{{1,2}})?|{either(NUMBERS)})"
UNITS: dict[str, Unit] = {"dia": "day", "day": "day", "sem": "week", "wee": "week", "mes": "month", "mon": "month"}
UNIT = r"(?:dias?|days?|semanas?|weeks?|mes(?:es)?|months?)"

_HALF = Decimal("0.5")
_ALONE = r"(?<![\w:/.,-])"
_SPAN = re.compile(
    rf"{_ALONE}(?:(?P<half>medio dia|media jornada|half[ -](?:a )?day)|(?P<fortnight>una quincena|a fortnight)"
    rf"|(?P<alone>dia|semana|mes) y medi[oa]"
    rf"|(?P<n>{NUMBER})(?P<before> and a half)?[ -](?:(?:working|business|more|full|extra|vacation|holiday) )?"
    rf"(?P<unit>{UNIT})(?P<after> y medi[oa]| and a half)?)\b"
)
_MINUTES = re.compile(
    rf"{_ALONE}(?:(?P<half>media hora|half[ -](?:an )?hour)|(?P<quarter>(?:tres|three)[ -])?"
    r"(?P<quarters>cuartos? de hora|quarters? of an hour)|(?P<alone>hora y media)"
    rf"|(?P<hours>{NUMBER})(?P<before> and a half)?(?:[ -]|(?<=\d))(?:horas?|hours?|hrs?|h)(?![a-z])"
    rf"(?:(?P<after> y media| and a half)|(?: y| and)? ?(?P<rest>{NUMBER}) ?(?:minut[oe]s?|mins?|m)|(?P<glued>\d\d))?"
    rf"|(?P<minutes>{NUMBER})(?:[ -]|(?<=\d))(?:minut[oe]s?|mins?))\b"
)
_DISTANCE_BEFORE = re.compile(r"\b(?:dentro de|en|in|hace) (?:un |a )?$")
_DISTANCE_AFTER = re.compile(r" (?:ago|from now|from today|later|earlier|antes|despues|mas tarde)\b")
_FILLER = FUNCTION_WORDS | set("about around long lasting by just only unos unas durante solo duracion".split())
_CLOCK_BEFORE = re.compile(r"\b(?:las?|at) $")


@dataclass(frozen=True)
class Length:
    count: Decimal
    unit: Unit

    @property
    def working_days(self) -> Decimal:
        """With five to a week, and four weeks to a month."""
        return self.count * {"day": 1, "week": 5, "month": 20}[self.unit]


def number(word: str) -> Decimal:
    return Decimal(NUMBERS[word]) if word in NUMBERS else Decimal(word.replace(",", "."))


def find_length(text: str) -> Length | None:
    """The first length in days or more. "In two weeks" says when, not how long."""
    for match in _SPAN.finditer(plain(text)):
        if _is_distance(match):
            continue
        if match["half"]:
            return Length(_HALF, "day")
        if match["fortnight"]:
            return Length(Decimal(2), "week")
        if match["alone"]:
            return Length(1 + _HALF, UNITS[match["alone"][:3]])
        extra = _HALF if match["before"] or match["after"] else 0
        return Length(number(match["n"]) + extra, UNITS[match["unit"][:3]])
    return None


def read_length(phrase: str) -> Length | None:
    """The length in a phrase that is some days, weeks or months and nothing else."""
    match = _SPAN.search(plain(phrase))
    whole = match and set(words(blank(match.string, [match.span()]))) <= _FILLER
    return find_length(match[0]) if match and whole else None


def read_minutes(phrase: str) -> int | None:
    """The minutes in a phrase that is one length and nothing else: "hora y media", "for 45 mins". Otherwise None."""
    text = " ".join(plain(phrase).split())
    text = re.sub(r"^hour\b|^hora$", "1 hour", re.sub(r"(?<=\d) ?(?:m$|')", " min", text))
    found = list(_MINUTES.finditer(f"{text} min" if re.fullmatch(r"[1-9]\d[05]?", text) and int(text) > 12 else text))
    if len(found) != 1 or not set(words(blank(found[0].string, [found[0].span()]))) <= _FILLER:
        return None
    return _minutes(found[0])


def find_minutes(text: str) -> int | None:
    """The first length in hours or minutes."""
    return next((minutes for minutes, _, distance in scan_minutes(text) if not distance), None)


def scan_minutes(text: str) -> list[tuple[int, tuple[int, int], bool]]:
    """Each stretch of minutes, where it stands, and whether it is a distance such as "in two hours"."""
    found = _MINUTES.finditer(plain(text))
    return [(_minutes(m), m.span(), _is_distance(m)) for m in found if not _is_clock(m)]


def _minutes(match: re.Match[str]) -> int:
    if match["half"] or match["alone"]:
        return 30 if match["half"] else 90
    if match["quarters"]:
        return 45 if match["quarter"] else 15
    if match["minutes"]:
        return int(number(match["minutes"]))
    rest = 30 if match["before"] or match["after"] else number(match["rest"] or match["glued"] or "0")
    return int(number(match["hours"]) * 60 + rest)


def _is_clock(match: re.Match[str]) -> bool:
    """ "A las 5 h" and "16h" are times of day."""
    if not match["hours"]:
        return False
    abbreviated = re.fullmatch(r"\d+ ?h(\d\d)?", match[0]) is not None
    return _preceded(match, _CLOCK_BEFORE) or (abbreviated and number(match["hours"]) > 7)


def _is_distance(match: re.Match[str]) -> bool:
    return _preceded(match, _DISTANCE_BEFORE) or _DISTANCE_AFTER.match(match.string, match.end()) is not None


def _preceded(match: re.Match[str], pattern: re.Pattern[str]) -> bool:
    return pattern.search(match.string, max(0, match.start() - 16), match.start()) is not None
