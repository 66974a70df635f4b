"""What the HR system said, as findings."""

from collections.abc import Sequence

from plugins.base import Evidence, Figure, Finding, State, Stated, Table
from plugins.language.phrases import Language, Phrase
from plugins.leave import wording
from plugins.leave.contract import Balance, Calendar, Check, Period, Person, Request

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


def stated(facts: Sequence[Fact], *, final: bool, state: State | None = None) -> Stated:
    findings, evidence = zip(*facts, strict=True)
    return Stated(findings=findings, evidence=evidence, final=final, state=state)


def fact(text: str, language: Language, *, figures: tuple[Figure, ...] = (), table: Table | None = None) -> Fact:
    record = "\n".join([text, *(" · ".join(row) for row in (table.rows if table else ()))])
    evidence = Evidence(kind="record", source=SOURCE(language), text=record)
    return Finding(statement=text, status="verified", evidence=(evidence.id,), figures=figures, table=table), evidence


def balance(found: Balance, other: Person | None, language: Language) -> Fact:
    lead = _THEIRS if other else _MINE
    text = lead(language, name=other and other.name, year=found.year, days=wording.days(found.available, language))
    text += _PARTS(language, **{name: wording.number(value, language) for name, value in found})
    figure = Figure(label=_AVAILABLE(language, year=found.year), value=found.available, unit="days")
    return fact(text, language, figures=(figure,))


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


def requests(title: str, found: Sequence[Request], language: Language) -> Fact:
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
    return _tabled(title, _REQUEST_COLUMNS, rows, language)


def absences(calendar: Calendar, period: Period, who: Person | None, language: Language) -> Fact:
    scope = (_COMPANY if calendar.everyone else _TEAM)(language)
    values = {"name": who and who.name, "dates": wording.dates(period, language), "scope": scope}
    if not (found := calendar.absences):
        return fact((_PRESENT if who else _NOBODY)(language, **values), language)
    states = {True: wording.STATES["approved"](language), False: wording.STATES["pending"](language)}
    rows = [(one.name, wording.brief_dates(one, language), states[one.approved]) for one in found]
    return _tabled((_AWAY_ONE if who else _AWAY)(language, **values), _ABSENCE_COLUMNS, rows, language)


def cost(check: Check, language: Language) -> Fact:
    charges = [
        _CHARGE(
            language, days=wording.days(c.days, language), year=c.year, available=wording.number(c.available, language)
        )
        for c in check.charges
    ]
    text = _COST(language, dates=wording.dates(check, language), charges=wording.listed(charges, language))
    if free := [f"{wording.day(one.day, language, year=False)} ({one.name})" for one in check.holidays]:
        text += _HOLIDAYS(language, days=wording.listed(free, language))
    return fact(text, language, figures=(Figure(label=_WORKING(language), value=check.days, unit="days"),))


def verdict(check: Check, language: Language) -> str:
    if check.obstacles:
        return _BLOCKED(
            language, dates=wording.dates(check, language), why=wording.obstacles(check.obstacles, language)
        )
    return _COVERED(language, **dict(check.cover))


def alternatives(check: Check, language: Language) -> str:
    options = "; ".join(f"({n}) {wording.dates(span, language)}" for n, span in enumerate(check.alternatives, 1))
    return (_NEAREST if check.obstacles else _ALSO)(language, options=options)


def _tabled(title: str, columns: Phrase, rows: Sequence[tuple[str, ...]], language: Language) -> Fact:
    more = _MORE(language, shown=MAX_ROWS, count=len(rows)) if len(rows) > MAX_ROWS else ""
    table = Table(columns=tuple(columns(language).split("|")), rows=tuple(rows[:MAX_ROWS]))
    return fact(f"{title}{more}:", language, table=table)
