"""Days, dates, states and refusals in the employee's language."""

from datetime import date
from decimal import Decimal

from babel.dates import format_date
from babel.numbers import format_decimal

from plugins.leave.contract import Failure, Half, Obstacle, Period, Person, Span
from plugins.text.phrases import Language, Phrase

HR = Phrase("HR", "Recursos Humanos")
STATES = {
    "pending": Phrase("awaiting approval", "pendiente de aprobación"),
    "approved": Phrase("approved", "aprobada"),
    "rejected": Phrase("rejected", "rechazada"),
    "cancelled": Phrase("cancelled", "cancelada"),
}
HALVES: dict[Half, Phrase] = {
    "morning": Phrase("morning", "por la mañana"),
    "afternoon": Phrase("afternoon", "por la tarde"),
}

_STARTS = Phrase("the first day, only the afternoon", "el primer día, solo la tarde")
_ENDS = Phrase("the last day, only the morning", "el último día, solo la mañana")
_DAY = Phrase("EEEE d MMMM", "EEEE d 'de' MMMM")
_YEAR = Phrase(" y", " 'de' y")
_ON = Phrase("on {day}", "el {day}")
_FROM = Phrase("from {first} to {last}", "del {first} al {last}")
_ONE_DAY = Phrase("1 day", "1 día")
_DAYS = Phrase("{n} days", "{n} días")
_OBSTACLES = {
    "no_working_days": Phrase("None of those days is a working day.", "Ninguno de esos días es laborable."),
    "notice": Phrase(
        "Leave needs {days} of notice, so it can start on {day} at the earliest.",
        "Hay que pedirlas con {days} de antelación, así que pueden empezar como pronto el {day}.",
    ),
    "longest": Phrase(
        "At most {n} working days can be taken in a row.", "No se pueden disfrutar más de {n} días laborables seguidos."
    ),
    "overlap": Phrase("They overlap your request {request}.", "Se solapan con tu solicitud {request}."),
    "balance": Phrase(
        "Your balance for {year} is not enough: {days} available.", "Tu saldo de {year} no alcanza: tienes {days}."
    ),
    "cover": Phrase(
        "On {day} your team already has as many people away as it may ({n}).",
        "El {day} tu equipo ya tiene el máximo de personas ausentes ({n}).",
    ),
}
_NO_BALANCE = Phrase("HR has not loaded your balance for {year}.", "Recursos Humanos no ha cargado tu saldo de {year}.")
_FAILURES = {
    "unknown_employee": Phrase(
        "The HR system has no record of you. Ask HR to add you.",
        "No figuras en el sistema de Recursos Humanos. Pídeles que te den de alta.",
    ),
    "forbidden": Phrase(
        "You do not have access to that person's leave. Ask them, their manager or HR.",
        "No tienes acceso a las vacaciones de esa persona. Pregúntale a ella, a su responsable o a Recursos Humanos.",
    ),
    "not_found": Phrase(
        "I can't find that request among those you may see.", "No encuentro esa solicitud entre las que puedes ver."
    ),
    "own_request": Phrase(
        "Nobody can decide on their own request. Ask your manager or HR.",
        "Nadie puede decidir sobre su propia solicitud. Habla con tu responsable o con Recursos Humanos.",
    ),
    "started": Phrase(
        "That leave has begun, so only HR can cancel it.",
        "Esas vacaciones ya han empezado: solo Recursos Humanos puede cancelarlas.",
    ),
}
_SETTLED = Phrase("That request is already {state}.", "Esa solicitud ya está {state}.")


def number(value: Decimal | int, language: Language) -> str:
    return format_decimal(value, locale=language)


def days(value: Decimal | int, language: Language) -> str:
    return _ONE_DAY(language) if value == 1 else _DAYS(language, n=number(value, language))


def day(value: date, language: Language, *, year: bool = True) -> str:
    return format_date(value, _DAY(language) + (_YEAR(language) if year else ""), locale=language)


def brief(value: date, language: Language) -> str:
    return format_date(value, "EEE d MMM y", locale=language)


def dates(period: Period, language: Language) -> str:
    """With its preposition: "from … to …", or "on …"."""
    return between(period.first_day, period.last_day, language) + half(period, language)


def between(first: date, last: date, language: Language) -> str:
    if first != last:
        return _FROM(language, first=day(first, language, year=first.year != last.year), last=day(last, language))
    return _ON(language, day=day(first, language))


def brief_dates(span: Span, language: Language) -> str:
    return " – ".join(brief(d, language) for d in sorted({span.first_day, span.last_day})) + half(span, language)


def half(period: Period, language: Language) -> str:
    if not isinstance(period, Span):
        return ""
    halves = [HALVES[period.half]] if period.half else [_STARTS] * period.starts_midday + [_ENDS] * period.ends_midday
    return f" ({'; '.join(one(language) for one in halves)})" if halves else ""


def approver(person: Person | None, language: Language) -> str:
    return person.name if person else HR(language)


def obstacles(found: tuple[Obstacle, ...], language: Language) -> str:
    return " ".join(_obstacle(obstacle, language) for obstacle in found)


def failure(found: Failure, language: Language) -> str:
    if found.obstacles:
        return obstacles(found.obstacles, language)
    if found.state:
        return _SETTLED(language, state=STATES[found.state](language))
    return _FAILURES[found.code](language) if found.code in _FAILURES else found.message


def _obstacle(found: Obstacle, language: Language) -> str:
    phrase = _NO_BALANCE if found.rule == "balance" and found.limit is None else _OBSTACLES[found.rule]
    limit = found.limit or 0
    return phrase(
        language,
        n=number(limit, language),
        days=days(limit, language),
        day=day(found.day, language) if found.day else "",
        year=found.year,
        request=found.request,
    )
