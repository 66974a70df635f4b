"""Which person and which request the employee means."""

import re
from collections.abc import Sequence

from plugins.base import Job, Question
from plugins.language.dates import DayRange
from plugins.language.lengths import plain
from plugins.language.phrases import Phrase
from plugins.language.words import mentions, words
from plugins.leave import wording
from plugins.leave.contract import MAX_NUMBER, MAX_WORDS, YEARS, Match, People, PeopleQuery, Request
from plugins.leave.system import System
from plugins.leave.wishes import Unclear, own_words, said_days

MAX_CHOICES = 8
LONGEST_NAME = 40

WHO = Phrase("Who do you mean: {names}?", "¿A quién te refieres: {names}?")
WHICH = Phrase("Which request? {options}.", "¿Qué solicitud? {options}.")

_LABELLED = re.compile(r"(?:\b(?:solicitud|peticion|request|numero|number|no?\.|no)|#) ?(\d{3,10})\b|#(\d{1,10})\b")
_BARE = re.compile(r"(?<![\w/.,:-])\d{4,10}(?![\w/:-]|[.,]\d)")
# A colleague may be called Mia, Will or Grant.
_ORDINARY = frozenset("will may mark grant bill mia mi an al sol luz paz ya son day dia".split())


def said_number(job: Job) -> int | None:
    text = plain(own_words(job))
    labelled = (int(match[1] or match[2]) for match in _LABELLED.finditer(text))
    bare = (int(match[0]) for match in _BARE.finditer(text) if int(match[0]) not in YEARS)
    alone = [int(text)] if job.state.get("asked") and re.fullmatch(r" *\d{1,10} *", text) else []
    return next((number for number in (*labelled, *bare, *alone) if 0 < number <= MAX_NUMBER), None)


def remembered(job: Job) -> int | None:
    """The employee's latest request or cancellation. Memory gives its number, never its state."""
    mine = (reference for tool, reference in reversed(job.episodes) if tool in ("request_leave", "cancel_leave"))
    return next((int(reference) for reference in mine if reference.isdecimal()), None)


async def said_person(system: System, job: Job, tool: str, quoted: str | None = None) -> Match | None:
    """The colleague whom the employee names, if any."""
    people = await said_people(system, job, quoted)
    if len(people) > 1:
        names = ", ".join(person.name for person in people[:MAX_CHOICES])
        raise Unclear(Question(text=WHO(job.language, names=names), state={"tool": tool, "asked": True}))
    return people[0] if people else None


async def said_people(system: System, job: Job, quoted: str | None = None) -> list[Match]:
    text = own_words(job, quoted)
    capitals = {word for typed in text.split()[1:] if typed[0].isupper() for word in words(typed)}
    said = dict.fromkeys(words(_without_dates(text, job)))
    names = [word for word in said if len(word) <= LONGEST_NAME and (word in capitals or word not in _ORDINARY)]
    found = await system.read("find_people", PeopleQuery(words=tuple(names[:MAX_WORDS])), People, job)
    others = [person for person in found.people if person.email != job.caller.email]
    if len(others) < len(found.people):
        return []
    full = [person for person in others if mentions(text, person.name)]
    return full or [person for person in others if person.close] or others


def during(requests: Sequence[Request], periods: Sequence[DayRange]) -> list[Request]:
    return [one for one in requests if any(one.first_day <= p.last and p.first <= one.last_day for p in periods)]


def which(requests: Sequence[Request], job: Job, tool: str, **kept: str | None) -> Question:
    options = "; ".join(
        f"{one.id}: {'' if one.employee.email == job.caller.email else one.employee.name + ', '}"
        f"{wording.dates(one, job.language)}"
        for one in requests[:MAX_CHOICES]
    )
    return Question(text=WHICH(job.language, options=options), state={"tool": tool, "asked": True, **kept})


def _without_dates(text: str, job: Job) -> str:
    """ "En abril" is a month, though Abril is a name."""
    characters = list(plain(text))
    for days in said_days(text, job):
        characters[slice(*days.span)] = " " * (days.span[1] - days.span[0])
    return "".join(characters)
