"""The days that an employee wants, from their own words and what they said before. No model supplies a date."""

import re
from datetime import date, timedelta
from decimal import Decimal

from pydantic import ValidationError

from plugins.base import Job, Question, Record, State
from plugins.language.dates import DayRange, ImpossibleDate, find_days, find_length
from plugins.language.lengths import NUMBERS, find_minutes, plain
from plugins.language.phrases import Phrase
from plugins.language.words import mentions, words
from plugins.leave import wording
from plugins.leave.contract import CheckQuery, Half, Span

A_FEW = 3
WEEK = timedelta(days=7)
HALF_DAY = Decimal("0.5")
SHORT_REPLY = 4
HALF_REACH = len(" in the afternoons")

WHEN = Phrase("Which days would you like off?", "¿Qué días quieres librar?")
HOW_LONG = Phrase("How many days would you like off?", "¿Cuántos días quieres librar?")
WHICH_HALF = Phrase("The morning or the afternoon?", "¿Por la mañana o por la tarde?")
WHICH = Phrase("Which do you mean? {options}.", "¿A qué fechas te refieres? {options}.")
ONE_AT_A_TIME = Phrase(
    "A request covers one stretch of days. Which shall I start with? {options}.",
    "Cada solicitud cubre un solo periodo. ¿Por cuál empiezo? {options}.",
)
HALF_APART = Phrase(
    "A half day is requested on its own. Which whole days, or which half day, shall I start with?",
    "El medio día se pide por separado. ¿Por qué días enteros, o por qué medio día, empiezo?",
)
NO_HOURS = Phrase(
    "Leave is taken in whole or half days. The morning, the afternoon, or the whole day?",
    "Las vacaciones se piden por días enteros o medios días. ¿La mañana, la tarde o el día entero?",
)
TOO_FAR = Phrase(
    "I can only handle up to a year of leave, in this century. Which days do you mean?",
    "Solo puedo tramitar hasta un año de vacaciones, y en este siglo. ¿Qué días quieres?",
)

_FEW = re.compile(r"\b(?:(?:unos|algunos|varios) (?:cuantos |pocos )?dias|(?:few|some|several) days|some time)\b")
_SOME_DAY = re.compile(r"\b(?:algun dia|some ?day)\b")
_STARTING = re.compile(
    r"\b(?:desde|a partir del?|empezando|from|starting(?: on)?|beginning(?: on)?) (?:el |the )?(?:dia )?$"
)
_ENDING = re.compile(r"\b(?:hasta|until|till|through) (?:el |the )?(?:dia )?$")
_BETWEEN = re.compile(r"\b(?:entre|between) (?:el |the )?$")
_ORDINALS = {"primera": 1, "primero": 1, "first": 1, "segunda": 2, "segundo": 2, "second": 2, "tercera": 3, "third": 3}
_HALVES: dict[Half, re.Pattern[str]] = {
    "morning": re.compile(r"\b(?:(?:las?|de) mananas?|mornings?)\b"),
    "afternoon": re.compile(r"\b(?:tardes?|afternoons?)\b"),
}


class Unclear(Exception):
    def __init__(self, question: Question) -> None:
        super().__init__(question.text)
        self.question = question


class Wish(Record):
    first: date | None = None
    last: date | None = None
    window: bool = False
    """Some time from `first` to `last`. Otherwise all of it or, with no `last`, from `first` on."""
    length: Decimal | None = None
    """In working days."""
    weeks: bool = False
    """The length was given in weeks, which a public holiday does not prolong."""
    half: Half | None = None
    options: tuple[Span, ...] = ()
    """Dates that were offered, by number."""

    @classmethod
    def of(cls, span: Span, length: Decimal | None = None) -> "Wish":
        return cls(first=span.first_day, last=span.last_day, half=span.half, length=length)

    def state(self, tool: str, *, asked: bool = False) -> State:
        return {"tool": tool, "asked": asked, "wish": self.model_dump(mode="json")}


def own_words(job: Job, quoted: str | None = None) -> str:
    """The model's quotation, or else the task, provided that the employee wrote it. Failing both, their message."""
    for text in filter(None, (quoted, job.goal)):
        if any(mentions(message, text) for message in job.words):
            return text
    return job.words[-1] if job.words else ""


def said_days(text: str, job: Job, *, strict: bool = False, past: bool = False) -> list[DayRange]:
    try:
        return find_days(text, job.now.date(), language=job.language, strict=strict, past=past)
    except ImpossibleDate as error:
        raise Unclear(Question(text=error.say(job.language))) from error


def names_days(text: str, job: Job) -> bool:
    try:
        return bool(said_days(text, job, strict=True) or find_length(text))
    except Unclear:
        return True


def earlier_wish(job: Job) -> Wish:
    return Wish.model_validate(job.state.get("wish") or {})


def find_query(job: Job, quoted: str | None, tool: str) -> CheckQuery:
    """Raises `Unclear` with the question to ask."""
    text, earlier = own_words(job, quoted), earlier_wish(job)
    if not names_days(text, job) and earlier == Wish():
        text = job.words[-1] if job.words else ""
    asking = _Asking(job, tool)
    try:
        wish = _read(text, earlier, asking)
        return asking.query(wish.model_copy(update={"weeks": _in_weeks(text, wish, earlier)}))
    except ValidationError as error:
        raise asking.about(TOO_FAR, Wish()) from error


class _Asking:
    def __init__(self, job: Job, tool: str) -> None:
        self.job, self.tool = job, tool

    def about(self, phrase: Phrase, wish: Wish) -> Unclear:
        language = self.job.language
        options = "; ".join(f"({n}) {wording.dates(span, language)}" for n, span in enumerate(wish.options, 1))
        return Unclear(Question(text=phrase(language, options=options), state=wish.state(self.tool, asked=True)))

    def query(self, wish: Wish) -> CheckQuery:
        wish = _whole_weeks(wish, self.job.now.date())
        if wish.first is None:
            raise self.about(WHEN, wish)
        if wish.length and wish.length != HALF_DAY and wish.length % 1:
            raise self.about(HALF_APART, Wish())
        half = wish.half
        if wish.length == HALF_DAY and not (half := half or _half_in(*self.job.preferences[::-1])):
            raise self.about(WHICH_HALF, wish)
        chosen = wish.window or wish.last is None
        if chosen and not wish.length and not (wish.last and wish.last - wish.first < WEEK):
            raise self.about(HOW_LONG, wish)
        if half and wish.window:
            raise self.about(WHEN, Wish(length=HALF_DAY, half=half))
        first, last = (wish.first, wish.last or wish.first) if wish.length or not chosen else _weekdays(wish)
        length = max(1, int(wish.length)) if chosen and wish.length and not half else None
        explore = self.job.autonomy == "high"
        return CheckQuery(first_day=first, last_day=last, half=half, working_days=length, explore=explore)


def _read(text: str, earlier: Wish, asking: _Asking) -> Wish:
    job = asking.job
    found, length = _wanted_days(text, earlier, asking), _length(text)
    if found:
        _no_fractions(text, found, asking)
        return _dated(text, _one(found, length, asking), length, earlier if job.follows else Wish())
    if length:
        base = earlier if job.follows or job.pending else Wish()
        return _resized(base, length, _half_in(text))
    if earlier.options and ((picked := _number(text)) or not earlier.first):
        if not 1 <= (picked or 1) <= len(earlier.options):
            raise asking.about(WHICH, earlier)
        return Wish.of(earlier.options[(picked or 1) - 1])
    if job.follows and (half := _half_in(text)):
        return _resized(earlier, HALF_DAY, half)
    if job.state.get("asked") and earlier.first and not earlier.length and (count := _number(text)):
        return _resized(earlier, Decimal(count), None)
    return earlier


def _wanted_days(text: str, earlier: Wish, asking: _Asking) -> list[DayRange]:
    """A question about the dates keeps the length, for the reply to complete."""
    job = asking.job
    try:
        return list(dict.fromkeys(find_days(text, job.now.date(), language=job.language, strict=True)))
    except ImpossibleDate as error:
        length = _length(plain(text).replace(error.words, " ")) or (earlier.length if job.follows else None)
        kept = Wish(length=length)
        kept = kept.model_copy(update={"weeks": _in_weeks(text, kept, earlier)})
        raise Unclear(Question(text=error.say(job.language), state=kept.state(asking.tool, asked=True))) from error


def _no_fractions(text: str, found: list[DayRange], asking: _Asking) -> None:
    """Hours, or half of a day in a range, must not be charged as whole days."""
    days = found[0]
    if len(found) > 1 or days.window or days.other:
        return
    near = plain(text)[days.span[0] : days.span[1] + HALF_REACH]
    if days.first < days.last and any(pattern.search(near) for pattern in _HALVES.values()):
        raise asking.about(HALF_APART, Wish())
    if days.first == days.last and not days.part and find_minutes(text) and not find_length(text):
        raise asking.about(NO_HOURS, Wish(first=days.first, last=days.last))


def _one(found: list[DayRange], length: Decimal | None, asking: _Asking) -> DayRange:
    days = found[0]
    exact = [one for one in found if not one.window]
    if len(found) == 2 and len(exact) == 1 and all(one.first <= exact[0].first <= one.last for one in found):
        days, found = exact[0], exact
    readings = found if len(found) > 1 else [days, days.other] if days.other else []
    if readings:
        options = tuple(Span(first_day=one.first, last_day=one.last, half=one.part) for one in readings)
        if length and length > 1 and all(one.first == one.last for one in readings) and len(found) == 1:
            raise asking.about(WHEN, Wish(length=length))
        raise asking.about(ONE_AT_A_TIME if len(found) > 1 else WHICH, Wish(options=options))
    return days


def _dated(text: str, days: DayRange, length: Decimal | None, earlier: Wish) -> Wish:
    before = plain(text)[: days.span[0]]
    single = days.first == days.last and not days.window
    if single and earlier.first and earlier.first <= days.first and _ENDING.search(before):
        return Wish(first=earlier.first, last=days.first)
    if days.part:
        return Wish(first=days.first, last=days.last, half=days.part)
    if length and not single and _BETWEEN.search(before):
        return Wish(first=days.first, last=days.last, window=True, length=length)
    starts = single and _STARTING.search(before) is not None
    if length is None and (days.window or starts or (single and (not earlier.first or earlier.length == HALF_DAY))):
        length = earlier.length
    half = (_half_in(text) or earlier.half) if length == HALF_DAY else None
    open_ended = starts or (single and length is not None and length > 1)
    return Wish(first=days.first, last=None if open_ended else days.last, window=days.window, length=length, half=half)


def _resized(wish: Wish, length: Decimal, half: Half | None) -> Wish:
    last = wish.last if wish.window else wish.first if length == HALF_DAY else None
    return Wish(first=wish.first, last=last, window=wish.window, length=length, half=half if length < 1 else None)


def _in_weeks(text: str, wish: Wish, earlier: Wish) -> bool:
    if length := find_length(text):
        return length.unit == "week" and length.count % 1 == 0
    return earlier.weeks and wish.length == earlier.length


def _whole_weeks(wish: Wish, today: date) -> Wish:
    """Weeks within a longer time start on its first Monday to come."""
    if not (wish.weeks and wish.length and wish.first and (wish.window or wish.last is None)):
        return wish
    first = wish.first
    if wish.last and wish.last - first > WEEK:
        first = max(first, today + timedelta(days=1))
        first += timedelta(days=-first.weekday() % 7)
    first, last = _weekdays(Wish(first=first, last=first + WEEK * int(wish.length / 5) - timedelta(days=1)))
    return Wish(first=first, last=last)


def _weekdays(wish: Wish) -> tuple[date, date]:
    """A whole week is asked for from Monday to Friday."""
    assert wish.first and wish.last
    return wish.first, max(wish.first, wish.last - timedelta(days=max(0, wish.last.weekday() - 4)))


def _length(text: str) -> Decimal | None:
    if length := find_length(text):
        return length.working_days
    return Decimal(A_FEW) if _FEW.search(plain(text)) else Decimal(1) if _SOME_DAY.search(plain(text)) else None


def _half_in(*texts: str) -> Half | None:
    for text in texts:
        if len(found := [half for half, pattern in _HALVES.items() if pattern.search(plain(text))]) == 1:
            return found[0]
    return None


def _number(text: str) -> int | None:
    said = words(text)
    if ordinal := next((_ORDINALS[word] for word in said if word in _ORDINALS), None):
        return ordinal
    last = said[-1] if 0 < len(said) <= SHORT_REPLY else ""
    return int(last) if last.isdecimal() and len(last) < 4 else NUMBERS.get(last)
