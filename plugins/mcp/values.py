"""Reading one field of a draft, whole: a day, a time, a length, a number or an address."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time
from decimal import Decimal

from babel.dates import format_date

from plugins.base import Job, Option, Question, State
from plugins.base.drafts import sources
from plugins.language.days import DayRange, ImpossibleDate, Unreadable, read_days
from plugins.language.lengths import read_minutes
from plugins.language.lexicon import NUMBERS
from plugins.language.quantities import is_money, written
from plugins.language.times import Clock, read_time
from plugins.mcp.parameters import Parameter
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, blank, plain, words

ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")

WHICH = Phrase("Which do you mean by “{words}”?", "¿A cuál te refieres con «{words}»?")
ONE_DAY = Phrase("Which day exactly, within “{words}”?", "¿Qué día exactamente, dentro de «{words}»?")
ONE_TIME = Phrase("What time exactly, within “{words}”?", "¿A qué hora exactamente, dentro de «{words}»?")
UNREAD = Phrase(
    "I can't read “{words}” as “{label}”. What should it be?", "No entiendo «{words}» como «{label}». ¿Qué debo poner?"
)
ADDRESS_UNSAID = Phrase(
    "Which address should I use? Please type it.", "¿Qué dirección debo usar? Escríbela, por favor."
)

_CENTS = {"cents", "centimos", "centavos"}
_DAYS_IN = {"": 1, "days": 1, "nights": 1, "weeks": 7}


class Unclear(Exception):
    """A field that cannot be resolved. With a `reason`, the model may correct it before the employee is asked."""

    def __init__(self, text: str, fields: Sequence[str] = (), options: Sequence[Option] = (), reason: str = "") -> None:
        super().__init__(text)
        state: State = {"asked": list(fields)}
        self.question, self.reason = Question(text=text, options=tuple(options), state=state), reason


def days(field: str, phrase: str, job: Job, near: date | None, *, closing: bool) -> DayRange:
    """One day or one stretch. A `closing` day counts on from `near`."""
    today, around = job.requested_at.date(), DayRange(near, near) if near else None
    try:
        readings = read_days(phrase, today, language=job.language, near=around)
        if closing and near and readings[0].last < near:
            readings = read_days(f"until {phrase}", today, language=job.language, near=around)
    except Unreadable as error:
        raise Unclear(error.say(job.language), [field], reason=f"{field}: {error} Give only the day.") from error
    except ImpossibleDate as error:
        raise Unclear(error.say(job.language), [field]) from error
    if readings[0].window:
        raise Unclear(ONE_DAY(job.language, words=phrase), [field])
    if closing:
        readings = [replace(reading, first=reading.last) for reading in readings]
    if len(readings) > 1:
        raise Unclear(WHICH(job.language, words=phrase), [field], [_day_option(field, one, job) for one in readings])
    return readings[0]


def _day_option(field: str, reading: DayRange, job: Job) -> Option:
    ends = list(dict.fromkeys((reading.first, reading.last)))
    label = " – ".join(format_date(day, "full", locale=job.language) for day in ends)
    return Option(label=label, changes={field: " to ".join(map(str, ends))})


def clock(field: str, phrase: str, job: Job, half: str | None) -> Clock:
    try:
        read = read_time(phrase, half=half)
    except ImpossibleDate as error:
        raise Unclear(error.say(job.language), [field], reason=f"{field}: give only the time of day.") from error
    if read.window:
        raise Unclear(ONE_TIME(job.language, words=phrase), [field])
    if read.other:
        labels = [written_clock(one, read) for one in (read.start, read.other)]
        options = [Option(label=label, changes={field: label}) for label in labels]
        raise Unclear(WHICH(job.language, words=phrase), [field], options)
    return read


def written_clock(start: time, read: Clock) -> str:
    """A time in the zone of one that was read, written so that it has one reading."""
    if read.zone is None:
        return f"{start:%H:%M}"
    region, _, place = read.zone.key.rpartition("/")
    # The sign of "Etc/GMT-2" is the opposite of the usual one.
    zone = f"UTC{-int(place[3:]):+d}" if region == "Etc" else place.replace("_", " ")
    return f"{start:%H:%M} {zone}"


def amount(parameter: Parameter, phrase: str, job: Job) -> Decimal:
    """In the parameter's own unit."""
    if (value := _amount(parameter, phrase)) is None:
        (field,) = parameter.fields
        question = UNREAD(job.language, words=phrase, label=parameter.label)
        raise Unclear(question, [field], reason=f"{field}: give only the number, with any unit.")
    return value


def _amount(parameter: Parameter, phrase: str) -> Decimal | None:
    named, found = set(words(parameter.label)), written(phrase)
    if parameter.kind in ("hours", "minutes") and re.search(r"[^\d\s.,]", phrase) and (minutes := read_minutes(phrase)):
        return from_minutes(parameter, minutes)
    rest = [word for word in words(blank(phrase, [(one.start, one.end) for one in found])) if word not in named]
    if not found:
        spelt = " ".join(rest)
        return Decimal(NUMBERS[spelt]) if spelt in NUMBERS and plain(phrase).strip() not in ("a", "an") else None
    if len(found) > 1 or not set(rest) <= FUNCTION_WORDS:
        return None
    value, unit = found[0].quantity.value, found[0].quantity.unit
    if parameter.kind == "days":
        return value * _DAYS_IN[unit] if unit in _DAYS_IN else None
    if parameter.kind in ("hours", "minutes"):
        return None if unit else value
    return value * 100 if is_money(unit) and named & _CENTS else value


def from_minutes(parameter: Parameter, minutes: int) -> Decimal:
    return Decimal(minutes) / (60 if parameter.kind == "hours" else 1)


def typed(parameter: Parameter, number: Decimal) -> int | float | str:
    """A fraction stays one even where the schema wants an integer, to be refused rather than rounded."""
    value = int(number) if number == int(number) else float(number)
    return value if parameter.numeric else str(value)


def check_addresses(field: str, text: str, job: Job) -> None:
    """The gate traces word by word, and an address can be put together from words that were said apart."""
    if addresses := set(ADDRESS.findall(text.lower())):
        given = [*sources(job), job.caller.email, *(finding.statement for finding in job.shared)]
        given += [str(job.revises.arguments)] if job.revises else []
        if unsaid := addresses - set(ADDRESS.findall("\n".join(given).lower())):
            raise Unclear(ADDRESS_UNSAID(job.language), [field], reason=f"The employee did not give {min(unsaid)}.")
