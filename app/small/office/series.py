"""Where a message says how often a meeting repeats, on which days, and until when."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from app.small.office.forms import Fields
from plugins.language.days import ImpossibleDate, Unreadable, read_days
from plugins.language.lengths import NUMBER, UNIT, UNITS, number
from plugins.language.lexicon import FULL_MONTHS, WEEKDAYS, either
from plugins.office.recurrence import MAX_INTERVAL
from plugins.office.timing import END_OF, Span, find_spans
from plugins.text.words import blank, plain

ENDING_WORDS = 6

_NAME = f"(?:{either(WEEKDAYS)})"
_PLACE = r"(?:first|second|third|fourth|last|primer|segundo|tercer|cuarto|ultimo)"
_ON = re.compile(
    rf"\b(?:{_PLACE} (?={_NAME} (?:of|de)))?{_NAME}s?(?:(?:,| and| y| &| to| a)(?: on| los| el)? {_NAME}s?)*\b"
    r"(?!,? \d\d? (?:de |of )?[a-z]{3}(?<!hor)(?<!min))"
)
_FIXED = re.compile(
    r"\b(?:(?P<workday>every (?:week|work|working |business )day|(?:on )?weekdays|entre semana"
    r"|(?:cada dia|(?:todos )?los dias) (?:laborables?|habil(?:es)?|de diario))"
    rf"|(?P<fortnight>every (?:other|second) (?:week|(?={_NAME}\b(?! of)))|every fortnight|cada (?:15|quince) dias"
    rf"|(?:un|una) (?:semana|{_NAME}) si y otr[oa] no)"
    rf"|(?:every|each|cada|once an?|una vez (?:al|a la|por)|todos los|todas las) "
    rf"(?:(?P<n>{NUMBER}) )?(?P<unit>{UNIT})\b"
    rf"|(?P<mornings>every(?= morning| afternoon)|(?:cada|todas las)(?= mananas?\b| tardes?\b)))"
)
_WEEKLY = re.compile(
    rf"\b(?:(?:every|each|cada|todos los|los)(?= (?:{_PLACE} )?{_NAME}s?\b(?! \d\d? de))"
    rf"|(?=(?:{_NAME})(?<=day)s\b))"
)
_ADJECTIVE = re.compile(
    r"\b(?:(?P<fortnight>fortnightly|bi-?weekly|quincenal(?:mente)?)|(?P<day>daily|diari[oa]|diariamente)"
    r"|(?P<week>weekly|semanal(?:mente)?)|(?P<month>monthly|mensual(?:mente)?)|(?P<quarter>quarterly|trimestral))\b"
)
_TIMES = re.compile(
    rf"\b(?:(?:for|durante) )?(?P<n>{NUMBER}) (?:times|sessions|occurrences|meetings|veces|sesiones|reuniones)\b"
)
_LASTING = re.compile(rf"\b(?:for|durante|por) (?:the next |l[oa]s proxim[oa]s )?(?P<length>{NUMBER} {UNIT})\b")
_WEEKS = re.compile(rf"(?<!\bin )(?<!\bde )(?<!\ben )\b(?P<length>{NUMBER} (?:weeks|months|semanas|meses))\b")
_FROM_TO = re.compile(r"\b(?:from|del?|desde) (?:\S+ ){1,4}?(?=(?:to|al?) ([^,;.]+))")
_UNTIL = re.compile(r"\b(?:until|till|through|ending|hasta) (?!las? \d)([^,;.]+)")
_KINDS = {"fortnight": ("week", 2), "quarter": ("month", 3), "mornings": ("workday", 1)}


@dataclass(frozen=True)
class Repetition:
    fields: Fields
    """A draft's `recurrence`, as far as the words go."""
    rest: str
    """The text without them, in which a day can only be the first."""
    outright: list[Span]
    """Such as "every Monday"."""
    adjectives: list[Span]
    """Such as "weekly", which may as well describe a report."""


def find_repetition(text: str, today: date) -> Repetition:
    fixed = list(_FIXED.finditer(plain(text)))
    weekly, adjectives = list(_WEEKLY.finditer(plain(text))), list(_ADJECTIVE.finditer(plain(text)))
    rest = blank(text, [one.span() for one in fixed + weekly])
    kinds = {_kind(one) for one in fixed or adjectives}
    if weekly and not fixed:  # "every Monday, about the monthly report"
        kinds = {kind for kind in kinds if kind[0] == "week"} or {("week", 1)}
    fields: Fields = dict(zip(("every", "interval"), kinds.pop(), strict=True)) if len(kinds) == 1 else {}
    if times := _TIMES.search(plain(rest)):
        fields["count"], rest = max(1, int(number(times["n"]))), blank(rest, [times.span()])
    elif lasting := _LASTING.search(plain(rest)) or (fields and _WEEKS.search(plain(rest))):
        fields["until"], rest = text[slice(*lasting.span("length"))], blank(rest, [lasting.span()])
    elif ending := _ending(rest, today):
        fields["until"], rest = text[slice(*ending)].partition(" ")[2], blank(rest, [ending])
    elif fields and (last := _last_of_stretch(rest, today)):
        fields["until"] = last
    on = _ON.search(plain(rest))
    if on and not plain(rest)[: on.start()].rstrip().endswith(("next", "this", "proximo", "este")):
        after = (
            re.match(r"\s*(?:of|del?)(?: the month| mes)?\b", plain(rest)[on.end() :])
            if re.match(_PLACE, on[0])
            else None
        )
        fields["on"], rest = (
            text[slice(*on.span())],
            blank(rest, [(on.start(), on.end() + (after.end() if after else 0))]),
        )
    outright = [(one.start(), one.end() + 1) for one in fixed + weekly]
    return Repetition(fields, rest, outright, [one.span() for one in adjectives])


def _kind(match: re.Match[str]) -> tuple[str, int]:
    if match.lastgroup == "unit":
        return UNITS[match["unit"][:3]], min(max(int(number(match["n"] or "1")), 1), MAX_INTERVAL)
    return _KINDS.get(match.lastgroup or "", (match.lastgroup or "", 1))


def _last_of_stretch(text: str, today: date) -> str:
    """The second half of "from 3 to 7 May". The stretch stays in the text, since the first half may need its month."""
    spans = find_spans(text, today)
    for stretch in _FROM_TO.finditer(plain(text)):
        start, word = stretch.start(1), stretch[1].partition(" ")[0]
        month_end = start + len(word) if word in FULL_MONTHS else 0
        end = next((end for first, end in spans.days if first <= start < end), month_end)
        if end and word not in WEEKDAYS:
            return text[start:end]
    return ""


def _ending(text: str, today: date) -> Span | None:
    """The longest run after "until" that is a day. With none, its first words, which the plugin reads or asks about."""
    clocks = find_spans(text, today).clocks
    for until in _UNTIL.finditer(plain(text)):
        if any(start <= until.start(1) < end for start, end in clocks):
            continue
        ends = [until.start(1) + word.end() for word in re.finditer(r"\S+", until[1])][:ENDING_WORDS]
        ends = [end for end in ends if not any(until.start(1) < start < end for start, _ in clocks)]
        for end in reversed(ends):
            run = END_OF.sub("", plain(text)[until.start(1) : end])
            with suppress(Unreadable):
                with suppress(ImpossibleDate):
                    read_days(run, today, language=None)
                return until.start(), end
        if ends:
            return until.start(), ends[-1]
    return None
