"""Which person, which dates and which request the fields of a draft name."""

import re
from collections.abc import Sequence

from plugins.base import Denied, Job, Option, Question, Retry
from plugins.language.days import DayRange, ImpossibleDate, Unreadable, read_list
from plugins.leave import wording
from plugins.leave.contract import MAX_NUMBER, Match, People, PeopleQuery, Person, Request, StatusQuery
from plugins.leave.drafts import Selection
from plugins.leave.system import Stop, System
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, words

MAX_CHOICES = 8

WHO = Phrase("Who do you mean by “{name}”?", "¿A quién te refieres con «{name}»?")
NOBODY = Phrase(
    "The HR system has nobody called “{name}”. What is their first name and surname?",
    "En el sistema de Recursos Humanos no consta «{name}». ¿Cuál es su nombre y apellido?",
)
WHICH = Phrase("Which request?", "¿Qué solicitud?")
WHICH_NUMBER = Phrase("What is the request's number?", "¿Cuál es el número de la solicitud?")

_ONESELF = {"i", "me", "my", "myself", "yo", "mi", "mis"}
_MANAGER = {"manager", "boss", "jefe", "jefa", "responsable"}
_NUMBER = re.compile(r"\D{0,24}(\d{1,10})\W*")


async def person(system: System, job: Job, name: str | None, chosen: str | None = None) -> Person | None:
    """None for the caller."""
    found = await people(system, job, name) if name else []
    if len(found) > 1:
        found = [one for one in found if one.email == chosen] or [one for one in found if one.close] or found
    if len(found) > 1:
        options = tuple(Option(label=one.name, changes={"chosen": one.email}) for one in found[:MAX_CHOICES])
        raise Stop(Question(text=WHO(job.language, name=name), options=options))
    return found[0] if found and found[0].email != job.caller.email else None


async def people(system: System, job: Job, name: str) -> list[Match]:
    """Everyone who bears all the words of a name. There is at least one."""
    said = set(words(name))
    if said and said <= _ONESELF:
        return [Match(name=job.caller.name, email=job.caller.email, close=True)]
    if said - _ONESELF and said - _ONESELF <= _MANAGER and job.employee.manager:
        name = job.employee.manager
    if "@" in name:
        return [Match(name=name, email=name.strip().lower(), close=True)]
    wanted = set(words(name)) - FUNCTION_WORDS
    shown = [one for one in job.shown("person") if "@" in one.ref and wanted and wanted <= set(words(one.label))]
    if shown:
        return [Match(name=one.label, email=one.ref, close=True) for one in {one.ref: one for one in shown}.values()]
    found = await system.read("find_people", PeopleQuery(words=tuple(sorted(wanted))), People, job) if wanted else None
    if matches := [one for one in (found.people if found else ()) if wanted <= set(words(one.name))]:
        return matches
    reason = f"Nobody is called “{name}”. `person` takes one colleague's name and nothing else."
    raise Stop(Retry(reason=reason, otherwise=Question(text=NOBODY(job.language, name=name))))


def periods(phrase: str, job: Job, *, past: bool = False, near: DayRange | None = None) -> list[DayRange]:
    try:
        return read_list(phrase, job.requested_at.date(), language=job.language, past=past, near=near)
    except ImpossibleDate as error:
        raise Stop(Question(text=error.say(job.language))) from error
    except Unreadable as error:
        raise Stop(Retry(reason=str(error), otherwise=Question(text=error.say(job.language)))) from error


def during(requests: Sequence[Request], found: Sequence[DayRange]) -> list[Request]:
    readings = [reading for days in found for reading in days.readings]
    return [one for one in requests if any(one.first_day <= p.last and p.first <= one.last_day for p in readings)]


def number(draft: Selection, job: Job) -> int | None:
    """The one request that a number, a position or the conversation singles out."""
    if draft.request:
        match = _NUMBER.fullmatch(draft.request)
        if match and 0 < int(match[1]) <= MAX_NUMBER:
            return int(match[1])
        question = Question(text=WHICH_NUMBER(job.language))
        raise Stop(Retry(reason="`request` takes one request's number, in figures.", otherwise=question))
    if draft.position and (shown := job.shown("leave", draft.position)) and shown[0].ref.isdecimal():
        return int(shown[0].ref)
    return None


async def select(system: System, job: Job, draft: Selection, *, to_decide: bool = False) -> list[Request]:
    """The requests that fit the number and the person: by default the caller's own, or those theirs to decide."""
    if single := number(draft, job):
        query = StatusQuery(request=single)
    elif to_decide:
        query = StatusQuery(to_decide=True)
    else:
        other = await person(system, job, draft.person, draft.chosen)
        return list(await system.requests(StatusQuery(employee=other.email if other else None), job))
    named = {match.email for match in await people(system, job, draft.person)} if draft.person else None
    return [one for one in await system.requests(query, job) if named is None or one.employee.email in named]


def one_of(requests: Sequence[Request], draft: Selection, job: Job, nothing: str) -> Request:
    """Raises `Stop` unless exactly one of them is meant."""
    if not requests:
        raise Stop(Denied(reason=nothing))
    picked = [one for one in requests if str(one.id) == draft.chosen]
    # A position that names nothing shown must not fall on the only request there is.
    lost = bool(draft.position) and not number(draft, job)
    if not picked and (len(requests) > 1 or lost):
        raise Stop(
            Question(text=WHICH(job.language), options=tuple(option(one, job) for one in requests[:MAX_CHOICES]))
        )
    return (picked or requests)[0]


def option(request: Request, job: Job) -> Option:
    whose = "" if request.employee.email == job.caller.email else f"{request.employee.name}, "
    label = f"{whose}{wording.dates(request, job.language)} (#{request.id})"
    return Option(label=label, changes={"chosen": str(request.id)})


def latest(job: Job) -> int | None:
    """The employee's latest request or cancellation. Memory gives its number, never its state."""
    mine = (reference for tool, reference in reversed(job.episodes) if tool in ("request_leave", "cancel_leave"))
    return next((int(reference) for reference in mine if reference.isdecimal()), None)
