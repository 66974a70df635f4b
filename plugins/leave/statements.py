"""What the HR system said, as findings."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from plugins.base import Evidence, Figure, Finding, Handle, State, Stated, Table
from plugins.language.lexicon import listed
from plugins.leave import wording
from plugins.leave.contract import Balance, Calendar, Check, Period, Person, Request, Span
from plugins.text.phrases import Language, Phrase

Fact = tuple[Finding, Evidence]

MAX_ROWS = 40
SOURCE = Phrase("HR system", "Sistema de Recursos Humanos")

_MINE = Phrase("Your leave balance for {year} is {days}", "Tu saldo de vacaciones de {year} es de {days}")
_THEIRS = Phrase("{name}'s leave balance for {year} is {days}", "El saldo de {name} para {year} es de {days}")
_PARTS = Phrase(
    " (allowance: {entitled}; carried over: {carried_over}; taken or approved: {taken}; awaiting approval: {pending}).",
    " (asignados: {entitled}; del año anterior: {carried_over}; disfrutados o aprobados: {taken}; "
    "pendientes de aprobación: {pending}).",
)
_I_HAVE = Phrase("I have {days} of holiday left in {year}.", "Me quedan {days} de vacaciones en {year}.")
_FIGURES = {
    "entitled": Phrase("Allowance for {year}", "Días asignados en {year}"),
    "carried_over": Phrase("Days carried over into {year}", "Días del año anterior en {year}"),
    "taken": Phrase("Days taken or approved in {year}", "Días disfrutados o aprobados en {year}"),
    "pending": Phrase("Days awaiting approval in {year}", "Días pendientes de aprobación en {year}"),
}
_RANKED = Phrase(
    "In your team, the most days left for {year}: {most}, with {high}. The fewest: {fewest}, with {low}",
    "En tu equipo, con más días sin gastar de {year}: {most}, con {high}. Con menos: {fewest}, con {low}",
)
_RANKED_COLUMNS = Phrase(
    "Who|Available|Taken or approved|Pending", "Quién|Disponibles|Disfrutados o aprobados|Pendientes"
)
_MY_REQUEST = Phrase(
    "My leave {dates} ({days}) is {state}.", "Mi solicitud de vacaciones {dates} ({days}) está {state}."
)
_MY_DATES = Phrase("I plan to be on leave {dates} ({days}).", "Tengo previsto estar de vacaciones {dates} ({days}).")
_LEFT_AFTER = Phrase("Days left in {year} afterwards", "Días que quedarían de {year}")
_PEOPLE_AWAY = Phrase("People away", "Personas ausentes")
_TOTAL = Phrase("Together they take {days}, in {n} requests.", "En total descuentan {days}, en {n} solicitudes.")
_POSSIBLE = Phrase("Leave {dates} is possible. ", "Puedes pedir vacaciones {dates}. ")
_MY_TEAM = Phrase("my team", "mi equipo")
_AVAILABLE = Phrase("Days available in {year}", "Días disponibles en {year}")
_REQUEST = Phrase(
    "Request {id}{whose}, {dates} ({days}), is {state}", "La solicitud {id}{whose}, {dates} ({days}), está {state}"
)
_WHOSE = Phrase(" by {name}", " de {name}")
_WAITS = Phrase(": {name} has not decided yet.", ": {name} aún no ha decidido.")
_BY = Phrase(" by {name}.", " por {name}.")
_COMMENT = Phrase(" Comment: “{text}”", " Comentario: «{text}»")
_REQUEST_COLUMNS = Phrase("Request|Employee|Dates|Days|State", "Solicitud|Persona|Fechas|Días|Estado")
_MORE = Phrase(" (the first {shown} of {count})", " (las primeras {shown} de {count})")
_TEAM = Phrase("your team", "tu equipo")
_COMPANY = Phrase("the company", "la empresa")
_AWAY = Phrase("Absences in {scope} {dates}", "Ausencias en {scope} {dates}")
_AWAY_ONE = Phrase("{name}'s absences {dates}", "Ausencias de {name} {dates}")
_NOBODY = Phrase("Nobody in {scope} is on leave {dates}.", "Nadie de {scope} está de vacaciones {dates}.")
_PRESENT = Phrase("{name} has no leave {dates}.", "{name} no tiene vacaciones {dates}.")
_ABSENCE_COLUMNS = Phrase("Who|Dates|State", "Quién|Fechas|Estado")
_COST = Phrase("Leave {dates} takes {charges}.", "Las vacaciones {dates} descuentan {charges}.")
_CHARGE = Phrase("{days} from {year} (of {available} available)", "{days} de {year} (de {available} disponibles)")
_WORKING = Phrase("Working days", "Días laborables")
_HOLIDAYS = Phrase(" Public holidays cost nothing: {days}.", " Los festivos no cuentan: {days}.")
_COVERED = Phrase(
    "Team cover is enough. Colleagues away on the busiest of those days: {away}, in a team of {team_size} where "
    "{allowed} may be away at once.",
    "Hay cobertura suficiente. Compañeros ausentes en el día con más ausencias: {away}, en un equipo de {team_size} "
    "donde pueden faltar {allowed} a la vez.",
)
_BLOCKED = Phrase("Leave {dates} is not possible. {why}", "No es posible pedir vacaciones {dates}. {why}")
_NEAREST = Phrase("The nearest dates that work: {options}.", "Las fechas más cercanas que sí son posibles: {options}.")
_ALSO = Phrase("These dates would work too: {options}.", "También serían posibles estas fechas: {options}.")
_SUGGESTED = Phrase("These dates would work: {options}.", "Estas fechas serían posibles: {options}.")


def stated(facts: Sequence[Fact], *, final: bool = True, state: State | None = None) -> Stated:
    findings, evidence = zip(*facts, strict=True)
    return Stated(findings=findings, evidence=evidence, final=final, state=state)


def fact(text: str, language: Language, *, table: Table | None = None, **fields: Any) -> Fact:
    """`fields` are the finding's."""
    record = "\n".join([text, *(" · ".join(row) for row in (table.rows if table else ()))])
    evidence = Evidence(kind="record", source=SOURCE(language), text=record)
    return Finding(statement=text, status="verified", evidence=(evidence.id,), table=table, **fields), evidence


def handle(found: Request, language: Language) -> Handle:
    return Handle(
        kind="leave", ref=str(found.id), label=f"{found.employee.name}, {wording.brief_dates(found, language)}"
    )


def balance(found: Balance, other: Person | None, language: Language) -> Fact:
    values = {"name": other and other.name, "year": found.year, "days": wording.days(found.available, language)}
    text = (_THEIRS if other else _MINE)(language, **values)
    text += _PARTS(language, **{name: wording.number(value, language) for name, value in found})
    labels = {"available": _AVAILABLE, **_FIGURES}
    figures = tuple(_days(label(language, year=found.year), getattr(found, name)) for name, label in labels.items())
    if other:
        return fact(text, language, figures=figures, handles=(_person(other),))
    return fact(text, language, figures=figures, for_others=_I_HAVE(language, **values))


def ranking(found: Sequence[tuple[Person, Balance]], language: Language) -> Fact:
    ranked = sorted(found, key=lambda pair: (-pair[1].available, pair[0].name))
    high, low = ranked[0][1].available, ranked[-1][1].available
    most, fewest = ([who.name for who, one in ranked if one.available == days] for days in (high, low))
    title = _RANKED(
        language,
        year=ranked[0][1].year,
        most=listed(most, language),
        high=wording.days(high, language),
        fewest=listed(fewest, language),
        low=wording.days(low, language),
    )
    rows = [
        (who.name, *(wording.number(days, language) for days in (one.available, one.taken, one.pending)))
        for who, one in ranked
    ]
    figures = tuple(_days(who.name, one.available) for who, one in ranked[:MAX_ROWS])
    handles = tuple(_person(who) for who, _ in ranked[:MAX_ROWS])
    return _tabled(title, _RANKED_COLUMNS, rows, language, figures=figures, handles=handles)


def status(found: Request, reader: str, language: Language) -> Fact:
    days, state = wording.days(found.days, language), wording.STATES[found.state](language)
    mine = found.employee.email == reader
    return fact(
        request(found, reader, language),
        language,
        figures=(_days(_WORKING(language), found.days),),
        handles=(handle(found, language), *(() if mine else (_person(found.employee),))),
        for_others=_MY_REQUEST(language, dates=wording.dates(found, language), days=days, state=state)
        if mine
        else None,
    )


def request(found: Request, reader: str, language: Language) -> str:
    text = _REQUEST(
        language,
        id=found.id,
        whose="" if found.employee.email == reader else _WHOSE(language, name=found.employee.name),
        dates=wording.dates(found, language),
        days=wording.days(found.days, language),
        state=wording.STATES[found.state](language),
    )
    if found.state == "pending":
        return text + _WAITS(language, name=wording.approver(found.approver, language))
    text += _BY(language, name=found.decided_by.name) if found.decided_by else "."
    return text + (_COMMENT(language, text=found.comment) if found.comment else "")


def requests(title: str, found: Sequence[Request], reader: str, language: Language) -> Fact:
    rows = [
        (
            str(one.id),
            one.employee.name,
            wording.brief_dates(one, language),
            wording.number(one.days, language),
            wording.STATES[one.state](language),
        )
        for one in found
    ]
    shown = found[:MAX_ROWS]
    others = dict.fromkeys(one.employee for one in shown if one.employee.email != reader)
    handles = (*(handle(one, language) for one in shown), *map(_person, others))
    count = Figure(label=title, value=Decimal(len(found)))
    return _tabled(title, _REQUEST_COLUMNS, rows, language, figures=(count,), handles=handles)


def absences(calendar: Calendar, period: Period, who: Person | None, language: Language) -> Fact:
    scope = (_COMPANY if calendar.everyone else _TEAM)(language)
    values = {"name": who and who.name, "dates": wording.dates(period, language), "scope": scope}
    found = calendar.absences
    names = list(dict.fromkeys(one.name for one in found))
    title = ((_AWAY_ONE if who else _AWAY) if found else (_PRESENT if who else _NOBODY))(language, **values)
    fields: dict[str, Any] = {
        "figures": (Figure(label=_PEOPLE_AWAY(language), value=Decimal(len(names))),),
        "handles": (_person(who),) if who else tuple(Handle(kind="person", ref=n, label=n) for n in names[:MAX_ROWS]),
        "for_others": title.replace(_TEAM(language), _MY_TEAM(language)),
    }
    if not found:
        return fact(title, language, **fields)
    states = {True: wording.STATES["approved"](language), False: wording.STATES["pending"](language)}
    rows = [(one.name, wording.brief_dates(one, language), states[one.approved]) for one in found]
    return _tabled(title, _ABSENCE_COLUMNS, rows, language, **fields)


def cost(check: Check, language: Language) -> Fact:
    charges = [
        _CHARGE(
            language, days=wording.days(c.days, language), year=c.year, available=wording.number(c.available, language)
        )
        for c in check.charges
    ]
    text = _COST(language, dates=wording.dates(check, language), charges=listed(charges, language))
    if free := [f"{wording.day(one.day, language, year=False)} ({one.name})" for one in check.holidays]:
        text += _HOLIDAYS(language, days=listed(free, language))
    left = (_days(_LEFT_AFTER(language, year=c.year), c.available - c.days) for c in check.charges)
    plan = _MY_DATES(language, dates=wording.dates(check, language), days=wording.days(check.days, language))
    figures = (_days(_WORKING(language), check.days), *left)
    return fact(text, language, figures=figures, for_others=None if check.obstacles else plan)


def total(checks: Sequence[Check], language: Language) -> Fact:
    days = sum((check.days for check in checks), Decimal(0))
    text = _TOTAL(language, days=wording.days(days, language), n=len(checks))
    return fact(text, language, figures=(_days(_WORKING(language), days),))


def possible(check: Check, language: Language) -> str:
    """The verdict, for someone who asked whether."""
    return ("" if check.obstacles else _POSSIBLE(language, dates=wording.dates(check, language))) + verdict(
        check, language
    )


def verdict(check: Check, language: Language) -> str:
    if check.obstacles:
        return _BLOCKED(
            language, dates=wording.dates(check, language), why=wording.obstacles(check.obstacles, language)
        )
    return _COVERED(language, **dict(check.cover))


def alternatives(check: Check, language: Language) -> str:
    return (_NEAREST if check.obstacles else _ALSO)(language, options=_numbered(check.alternatives, language))


def suggestions(spans: Sequence[Span], language: Language) -> str:
    return _SUGGESTED(language, options=_numbered(spans, language))


def _numbered(spans: Sequence[Span], language: Language) -> str:
    return "; ".join(f"({n}) {wording.dates(span, language)}" for n, span in enumerate(spans, 1))


def _days(label: str, value: Decimal) -> Figure:
    return Figure(label=label, value=value, unit="days")


def _person(who: Person) -> Handle:
    return Handle(kind="person", ref=who.email, label=who.name)


def _tabled(title: str, columns: Phrase, rows: Sequence[tuple[str, ...]], language: Language, **fields: Any) -> Fact:
    more = _MORE(language, shown=MAX_ROWS, count=len(rows)) if len(rows) > MAX_ROWS else ""
    table = Table(columns=tuple(columns(language).split("|")), rows=tuple(rows[:MAX_ROWS]))
    return fact(f"{title}{more}:", language, table=table, **fields)
