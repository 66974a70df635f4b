"""What the columns and cells of a staff list mean, in Spanish or English."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from plugins.base.errors import InvalidInput
from plugins.files.sheets import Sheet
from plugins.text.words import words

Field = Literal[
    "email", "name", "surname", "manager", "office", "active", "year", "entitled", "carried_over", "taken", "remaining"
]
AMOUNTS: tuple[Field, ...] = ("entitled", "carried_over", "taken", "remaining")
MAX_DAYS = 366

# The first that fits wins: "manager email" is the manager, and "días disfrutados" are not the allowance.
_WORDS: dict[Field, str] = {
    "manager": "manager responsable jefe jefa supervisor reports approver aprobador",
    "email": "email mail correo upn",
    "surname": "surname apellido apellidos lastname",
    "office": "office oficina region sede centro location",
    "active": "active activo activa status estado",
    "carried_over": "carried carry carryover rollover arrastre arrastrados trasladados anterior previous",
    "taken": "taken used disfrutados usados consumidos tomados gastados",
    "remaining": "remaining left available balance saldo restantes disponibles pendientes",
    "entitled": "entitled entitlement allowance days dias vacaciones asignados anuales pto leave holiday holidays",
    "year": "year ano ejercicio",
    "name": "name nombre employee empleado empleada persona",
}
_UNRELATED = set(
    """id no n num numero number codigo code fecha date department departamento coste sick baja civil
    pending requested approval solicitados aprobar aprobacion worked trabajados propios""".split()
)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_DAYS = re.compile(r"(\d{1,3}(?:[.,]\d+)?)(?: ?(?:d[ií]as?|days?|d))?", re.IGNORECASE)
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_YES = {"si", "yes", "y", "s", "true", "verdadero", "1", "x", "activo", "activa", "active", "alta"}
_NO = {"no", "n", "false", "falso", "0", "inactivo", "inactiva", "inactive", "baja", "left", "terminated"}


@dataclass(frozen=True)
class Column:
    field: Field
    year: int | None = None
    """Named in the header, as in "Días 2026"."""


def columns(sheet: Sheet) -> list[Column | None]:
    found = [_column(title) for title in sheet.header]
    for at, column in enumerate(found):
        if column and column.field in AMOUNTS and column in found[:at]:
            first = sheet.header[found.index(column)]
            raise InvalidInput(f"the columns {first!r} and {sheet.header[at]!r} seem to mean the same; remove one")
    return found


def year_in(*texts: str) -> int | None:
    return next((int(match[0]) for text in texts if (match := _YEAR.search(text))), None)


def address(cell: str) -> str | None:
    """Also from "Ana Pérez <ana@example.com>"."""
    return match[0].lower() if (match := _ADDRESS.search(cell)) else None


def full_name(cell: str) -> str:
    surname, comma, given = cell.partition(",")
    return f"{given.strip()} {surname.strip()}".strip() if comma else cell


def days(cell: str) -> Decimal:
    match = _DAYS.fullmatch(cell)
    if match is None or (value := Decimal(match[1].replace(",", "."))) > MAX_DAYS:
        raise InvalidInput(f"{cell!r} is not a number of days from 0 to {MAX_DAYS}")
    return round(value, 2)


def flag(cell: str) -> bool:
    if (word := " ".join(words(cell))) not in _YES | _NO:
        raise InvalidInput(f"{cell!r} is neither yes nor no")
    return word in _YES


def _column(title: str) -> Column | None:
    said, year = set(words(title)), year_in(title)
    if said & _UNRELATED:
        return None
    if said == {"last", "name"}:
        return Column("surname")
    field = next((field for field, names in _WORDS.items() if said & set(names.split())), None)
    if field is None:
        return Column("entitled", year) if said == {str(year)} else None
    # "Carried over 2025" names the year that the days come from.
    return Column(field, year if field in AMOUNTS and field != "carried_over" else None)
