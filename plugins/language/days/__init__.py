"""Days as people name them, in Spanish or English: "del 28 de diciembre al 5 de enero", "next Friday", "en marzo"."""

import re
from dataclasses import replace
from datetime import date
from itertools import pairwise

from plugins.base.errors import InvalidInput
from plugins.language.calendar import DAY, WEEK, monday, month_of, moved
from plugins.language.days.doubts import find_doubt
from plugins.language.days.mentions import Mention, find_mentions
from plugins.language.days.ranges import BACKWARDS, NO_SUCH_DAY, OR, DayRange, ImpossibleDate, Joiner, Part
from plugins.language.lengths import NUMBER, UNIT, UNITS, number
from plugins.language.lexicon import CARDINALS
from plugins.text.phrases import Language, Phrase
from plugins.text.words import blank, plain

__all__ = [
    "BACKWARDS", "DayRange", "ImpossibleDate", "Part", "Unreadable",
    "find_days", "looks_back", "read_days", "read_list",
]  # fmt: skip

UNREAD = Phrase(
    "I am not sure which days you mean by “{words}”. What are the dates?",
    "No sé con certeza a qué días te refieres con «{words}». ¿Qué fechas son?",
)

_PAST_TENSE = re.compile(
    r"\b(?:did (?:i|we) (?:have|meet)|who (?:was|were)|(?:was|were) (?:\w+ ){0,2}(?:out|off|away|on leave)"
    r"|tuve|tuvimos|estuvo|estuvieron|faltaron|quien (?:falto|libro))\b"
)

# What may stand around a date without changing it.
_FILLER = frozenset(
    """the of on in at for from by to till til until through thru up and or between during starting start beginning
    since day all whole entire full both inclusive included sometime some time any s
    el la los las de del en a al para por y o entre desde hasta partir durante empezando dia dias todo toda entero
    entera completo completa ambos incluido incluidos mismo algun""".split()
)
_MARKS = ' .,;!?¿¡"“”«»'
_PARTS: dict[str, Part] = {"morning": "morning", "manana": "morning", "afternoon": "afternoon", "tarde": "afternoon"}
_UP_TO = re.compile(r"(?:hasta|(?:up )?until|till?|through|up to|(?P<before>before|antes del?))\b ?")
# "The two days before Friday" and "the week before Friday" are stretches, and do not match.
_RELATIVE = re.compile(
    rf"(?:(?:on |for |to |para )?(?P<n>{NUMBER}) (?P<unit>{UNIT})|(?:on |for |to |para )?(?:the |el |al )?(?:day|dia)) "
    r"(?:(?P<before>before|prior to|antes del?|anterior al?)|after|despues del?|siguiente al?) (?P<day>.+)"
)
_SINCE = re.compile(r"(?:since|desde)\b")
_OPEN_ENDED = re.compile(r"\b(?:until|till?|to|hasta|al?|and|y|or|o)$")
_EVERY = re.compile(r"\b(?:los|all) $")
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_SPELT = {word: str(value) for word, value in CARDINALS.items()}
_SPELT |= {word: f"{value}th" for value, word in enumerate(_ORDINALS, 1) if value > 4}
_SPELT |= {"lun": "lunes", "mie": "miercoles", "jue": "jueves", "vie": "viernes", "sat": "saturday", "sun": "sunday"}


class Unreadable(InvalidInput):
    """Some of the words were not understood. `say` asks the employee for the dates."""

    def __init__(self, words: str) -> None:
        super().__init__(f"“{words}” is not one day, stretch of days, week or month.")
        self.words = words

    def say(self, language: Language) -> str:
        return UNREAD(language, words=self.words)


def read_days(
    phrase: str, today: date, *, language: Language | None, past: bool = False, near: DayRange | None = None
) -> list[DayRange]:
    """Each reading of a phrase that names one day, stretch, week or month. Raises `Unreadable` or `ImpossibleDate`.

    A date without a year is the next such day or, with `past`, the latest. `near` is the stretch under discussion:
    "el 12" stays in its month, "Thursday" in its week, and "until the 12th" starts where it does (or else today).
    A day may be counted from another: "a week before 20 March".
    """
    text = " ".join(plain(phrase).strip(_MARKS).split())
    up_to = _UP_TO.match(text)
    relative = _RELATIVE.fullmatch(text, up_to.end() if up_to else 0)
    if not relative:
        return _readings(phrase, today, language, past, near)
    try:
        anchors = _readings(relative["day"], today, language, past, near)
    except Unreadable:
        raise Unreadable(phrase) from None
    count = number(relative["n"] or "1") * (-1 if relative["before"] else 1)
    if count % 1 or any(anchor.window for anchor in anchors) or (up_to and past and not near):
        raise Unreadable(phrase)
    found = []
    for anchor in anchors:
        day = moved(anchor.first if count < 0 else anchor.last, int(count), UNITS[(relative["unit"] or "day")[:3]])
        found.append(DayRange(day, day, part=anchor.part))
    if up_to:
        first = near.first if near else today
        return [_up_to(end, first, phrase, before=bool(up_to["before"]), window=near is None) for end in found]
    return found


def _readings(phrase: str, today: date, language: Language | None, past: bool, near: DayRange | None) -> list[DayRange]:
    joiner, found = _read(phrase, today, language, past, near)
    choices = all(OR.fullmatch(joiner.text, left.span[1], right.span[0]) for left, right in pairwise(found))
    if not choices or any(days.halves != (None, None) for days in found):
        raise Unreadable(phrase)
    return [replace(reading, other=None) for days in found for reading in days.readings]


def read_list(
    phrase: str, today: date, *, language: Language | None, past: bool = False, near: DayRange | None = None
) -> list[DayRange]:
    """Like `read_days`, for a phrase that may name several: "el 3 y el 10 de marzo". Each has its `readings`."""
    joiner, found = _read(phrase, today, language, past, near)
    for left, right in pairwise(found):
        gap = re.findall(r"\w+|[,&]", joiner.text[left.span[1] : right.span[0]])
        if not {",", "&", "y", "and"} & set(gap) or {"o", "or", "to", "al", "hasta", "until"} & set(gap):
            raise Unreadable(phrase)
    return found


def find_days(
    text: str,
    today: date,
    *,
    language: Language | None = None,
    past: bool = False,
    join: bool = True,
    strict: bool = False,
) -> list[DayRange]:
    """Every day or range in the text, in its order. Raises `ImpossibleDate`.

    A date without a year is the next such day or, with `past`, the latest. In Spanish, "03/04" has one reading.
    Without `join`, "from Tuesday to Thursday" is two days and not a range.
    With `strict`, for days that will be acted on, words such as "until Easter" raise rather than being passed over.
    """
    reading = Joiner(plain(text), today, past, language == "es")
    mentions = reading.share_months(reading.place_weekdays(find_mentions(reading.text, today, past, "request")))
    days = [mention for mention in mentions if not mention.bare]
    if strict and (doubt := find_doubt(reading.text, days, ranges=join)):
        raise ImpossibleDate(UNREAD, reading.text[slice(*doubt)])
    return reading.merge(list(reading.ranges(days))) if join else [reading.one(mention) for mention in days]


def looks_back(text: str) -> bool:
    """Whether a question is in the past tense, so that its "Monday" is the last one."""
    return _PAST_TENSE.search(plain(text)) is not None


def _read(
    phrase: str, today: date, language: Language | None, past: bool, near: DayRange | None
) -> tuple[Joiner, list[DayRange]]:
    text = " ".join(plain(phrase).strip(_MARKS).split())
    text = re.sub(r"[a-z]+", lambda word: _SPELT.get(word[0], word[0]), text)
    up_to = _UP_TO.match(text)
    joiner = Joiner(text[up_to.end() :] if up_to else text, today, past, language == "es")
    about = (near.first, near.last) if near else None
    mentions = find_mentions(joiner.text, today, past, "phrase", about)
    mentions = joiner.share_months(joiner.place_weekdays(mentions))
    mentions = _without_echoes(joiner, [replace(mention, bare=False) for mention in mentions])
    if near:
        mentions = _placed(joiner, mentions, near, end=up_to is not None)
    rest = blank(joiner.text, [(mention.start, mention.end) for mention in mentions])
    left = [word for word in re.findall(r"[^\W_]+", rest) if word not in _FILLER]
    weekly = any(m.weekday is not None and not m.day and joiner.before(m, _EVERY) for m in mentions)
    if not mentions or weekly or _OPEN_ENDED.search(text) or any(word not in _PARTS for word in left):
        raise Unreadable(phrase)

    found = joiner.merge(list(joiner.ranges(mentions)))
    if len(found) == 1 and len(left) == 1 and found[0].window:
        found = [replace(found[0], part=_PARTS[left[0]])]
    # A morning or afternoon that no day took would be lost.
    if len(left) > sum(part is not None for days in found for part in (days.part, *days.halves)):
        raise Unreadable(phrase)
    if up_to:
        if len(found) > 1 or (past and not near):
            raise Unreadable(phrase)
        return joiner, [
            _up_to(found[0], near.first if near else today, phrase, before=bool(up_to["before"]), window=near is None)
        ]
    if past and len(mentions) == 1 and _SINCE.match(text) and found[0].first <= today:
        return joiner, [DayRange(found[0].first, today, window=True)]
    return joiner, found


def _up_to(end: DayRange, first: date, phrase: str, *, before: bool, window: bool) -> DayRange:
    last = end.first - DAY if before else end.last
    if last < first:
        raise ImpossibleDate(BACKWARDS, phrase)
    other = _up_to(end.other, first, phrase, before=before, window=window) if end.other else None
    return DayRange(first, last, window=window or before, halves=(None, end.part), other=other)


def _without_echoes(joiner: Joiner, mentions: list[Mention]) -> list[Mention]:
    """ "Mañana viernes" and "today, 25 December" name one day twice."""
    kept = mentions[:1]
    for right in mentions[1:]:
        left = kept[-1]
        beside = joiner.text[left.end : right.start].strip(" ,(") in ("", "the", "el")
        if beside and not (left.window or right.window) and _agree(joiner, left, right):
            kept[-1] = replace(
                right if left.weekday is not None and not left.day else left, start=left.start, end=right.end
            )
        else:
            kept.append(right)
    return kept


def _agree(joiner: Joiner, left: Mention, right: Mention) -> bool:
    for exact, loose in ((left, right), (right, left)):
        if exact.fixed or exact.day:
            day = joiner.one(exact).first
            return joiner.day(loose, day, False) == day
    return False


def _placed(joiner: Joiner, mentions: list[Mention], near: DayRange, *, end: bool) -> list[Mention]:
    """Complete from `near` what each mention leaves out. The end of a stretch follows from its start."""
    placed = list(mentions)
    for index, mention in enumerate(mentions):
        closes = index > 0 and joiner.spans(mentions[index - 1], mention)
        following = mentions[index + 1] if index + 1 < len(mentions) else None
        if mention.fixed or mention.year or mention.swappable or closes:
            continue
        if following and following.month and not mention.month and joiner.spans(mention, following):
            continue
        earliest = near.first if end else date.min if joiner.past or near.last < joiner.today else joiner.today
        day, *others = _candidates(joiner, mention, near, earliest, end=end)
        other = others[0] if others else None
        if mention.day and mention.weekday not in (None, day.weekday()):
            placed[index] = replace(mention, month=day.month, year=day.year)
        else:
            placed[index] = replace(mention, fixed=(day, day), other=other, weekday=None, day=None)
    return placed


def _candidates(joiner: Joiner, mention: Mention, near: DayRange, earliest: date, *, end: bool) -> list[date]:
    """The days that a mention may mean, the likeliest first."""

    def distance(day: date) -> int:
        return max((near.first - day).days, (day - near.last).days, 0)

    if mention.day is None:
        first = monday(near.last if end else near.first) + (mention.weekday or 0) * DAY
        weeks = max(1, (monday(near.last) - monday(near.first)) // WEEK + 1) if not end else 1
        days = [day for step in range(weeks) if (day := first + step * WEEK) >= earliest]
        inside = [day for day in days if not distance(day)]
        return inside or sorted(days, key=distance)[:1] or [joiner.day(mention, earliest, False)]
    months = [month_of(near.first, step) for step in range(-12, 14)]
    days = [
        first + (mention.day - 1) * DAY
        for first, last in months
        if 1 <= mention.day <= last.day and mention.month in (None, first.month)
    ]
    days = sorted((day for day in days if day >= earliest or (mention.month and end)), key=distance)
    if not days:
        raise ImpossibleDate(NO_SUCH_DAY, joiner.text[mention.start : mention.end])
    own = [day for day in days if month_of(near.first)[0] <= day <= month_of(near.last)[1]]
    if mention.month or not own or own[0] == days[0]:
        return days[:1]
    # On the 29th, "the 2nd" may well be next month's.
    fitting = [day for day in (own[0], days[0]) if mention.weekday in (None, day.weekday())]
    return fitting if fitting and distance(days[0]) <= 7 else own[:1]
