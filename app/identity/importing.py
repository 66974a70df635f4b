"""Employee records from a spreadsheet: all of its rows or none."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from uuid import UUID
from zoneinfo import available_timezones

import asyncpg

from plugins.base import Record, new_id
from plugins.base.errors import Conflict, InvalidInput
from plugins.base.postgres import Connection, Pool
from plugins.files.sheets import Sheet, read_sheets
from plugins.text.words import words

MAX_CELL = 2000
HEADINGS = {
    "email": "email, e mail, mail, email address, work email, correo, correo electronico, userprincipalname, upn",
    "name": "name, full name, display name, displayname, employee, nombre, nombre completo, empleado",
    "first": "first name, given name, givenname",
    "last": "last name, surname, apellido, apellidos",
    "groups": "groups, group, grupos, grupo",
    "timezone": "timezone, time zone, zona horaria, huso horario",
    "office": "office, office location, officelocation, location, oficina, sede",
    "department": "department, dept, departamento",
    "language": "language, preferredlanguage, idioma",
    "active": "active, enabled, accountenabled, activo, activa",
    "object_id": "object id, objectid, entra id",
}
_FIELDS = {heading: field for field, headings in HEADINGS.items() for heading in headings.split(", ")}
_ADDRESS = re.compile(r"[^@\s,;<>]{1,128}@[^@\s,;<>]{1,125}")
_LANGUAGES = dict.fromkeys(["es", "spanish", "espanol", "castellano"], "es")
_LANGUAGES |= dict.fromkeys(["en", "english", "ingles"], "en")
_ACTIVE = dict.fromkeys(["true", "yes", "si", "1", "verdadero"], True)
_ACTIVE |= dict.fromkeys(["false", "no", "0", "falso"], False)
_NEW = {"groups": [], "timezone": "UTC", "office": "", "language": "en", "active": True}
_NEW |= {"department": "", "zone_is_fixed": False}
_COLUMNS = ("id", "email", "name", *_NEW)

Values = dict[str, object]


class Imported(Record):
    added: int
    updated: int
    unchanged: int
    deactivated: int
    ignored: tuple[str, ...]
    """Columns that were not used."""


@dataclass(frozen=True)
class _Row:
    line: int
    email: str
    object_id: str | None
    values: Values
    """Only what the row says: the rest of an existing record stays."""


async def import_people(pool: Pool, name: str, data: bytes, *, complete: bool = False) -> Imported:
    """With `complete`, the file is the whole staff, and whoever it leaves out is deactivated."""
    rows, ignored = await asyncio.to_thread(_read, name, data)
    try:
        async with pool.acquire() as connection, connection.transaction():
            return await _store(connection, rows, ignored, complete)
    except asyncpg.UniqueViolationError as error:
        raise Conflict(f"Two employees would be the same. {error.detail} Correct the file, or unlink one.") from error


async def _store(connection: Connection, rows: list[_Row], ignored: tuple[str, ...], complete: bool) -> Imported:
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('people', 0))")
    known = await connection.fetch(
        "SELECT p.*, object_id FROM conserje.people p LEFT JOIN server.identities ON user_id = p.id"
    )
    by_key = {key: dict(record) for record in known for key in (record["email"], record["object_id"]) if key}
    before = [by_key.get(row.object_id) or by_key.get(row.email) for row in rows]
    after = [_merged(row, old) for row, old in zip(rows, before, strict=True)]
    if len({new["id"] for new in after}) < len(after):
        raise InvalidInput("Two rows are the same employee, one by address and one by object id. Keep one.")
    changed = [new for new, old in zip(after, before, strict=True) if new != old]
    columns, values = ", ".join(_COLUMNS), ", ".join(f"${n}" for n in range(1, len(_COLUMNS) + 1))
    await connection.executemany(
        f"""INSERT INTO conserje.people ({columns}) VALUES ({values})
            ON CONFLICT (id) DO UPDATE SET ({columns}) = ({values})""",
        [[new[column] for column in _COLUMNS] for new in changed],
    )
    await connection.executemany(
        "INSERT INTO server.identities VALUES ($1, $2) ON CONFLICT (object_id) DO NOTHING",
        [(new["object_id"], new["id"]) for new in changed if new["object_id"]],
    )
    left = await connection.fetch(
        "UPDATE conserje.people SET active = false WHERE $1 AND active AND id <> ALL($2) RETURNING id",
        complete,
        [new["id"] for new in after],
    )
    added, same = before.count(None), len(rows) - len(changed)
    return Imported(added=added, updated=len(changed) - added, unchanged=same, deactivated=len(left), ignored=ignored)


def _merged(row: _Row, old: Values | None) -> Values:
    record = old or {"id": new_id(), "name": row.email, "object_id": None, **_NEW}
    return record | row.values | {"email": row.email, "object_id": row.object_id or record["object_id"]}


def _read(name: str, data: bytes) -> tuple[list[_Row], tuple[str, ...]]:
    sheets = [sheet for sheet in read_sheets(name, data) if "email" in _fields(sheet)]
    rows: dict[str, _Row] = {}
    for row in (row for sheet in sheets for row in _rows(sheet)):
        for key in filter(None, (row.email, row.object_id)):
            if (first := rows.setdefault(key, row)) is not row:
                raise InvalidInput(f"Line {row.line}: {key} is on line {first.line} too. Keep one.")
    if not rows:
        raise InvalidInput("The file lists nobody. It needs a heading `email`, and a row for each employee.")
    unused = (h for sheet in sheets for h, field in zip(sheet.header, _fields(sheet), strict=True) if h and not field)
    return [row for key, row in rows.items() if key == row.email], tuple(dict.fromkeys(unused))


def _fields(sheet: Sheet) -> list[str | None]:
    """Each column's field. Of two columns for one field, the first counts."""
    fields = [_FIELDS.get(" ".join(words(heading))) for heading in sheet.header]
    return [None if field in fields[:at] else field for at, field in enumerate(fields)]


def _rows(sheet: Sheet) -> Iterator[_Row]:
    fields = _fields(sheet)
    for line, cells in zip(sheet.lines, sheet.rows, strict=True):
        try:
            yield _row(line, {field: cell for field, cell in zip(fields, cells, strict=True) if field})
        except ValueError as error:
            raise InvalidInput(f"Line {line}: {error} Nothing was imported.") from error


def _row(line: int, cells: dict[str, str]) -> _Row:
    if any(len(cell) > MAX_CELL or "\0" in cell for cell in cells.values()):
        raise ValueError(f"a cell is longer than {MAX_CELL:,} characters, or is not text.")
    if not (_ADDRESS.fullmatch(email := cells["email"].lower()) and email.isprintable()):
        raise ValueError(f"{cells['email']!r} is not an address.")
    name = " ".join(filter(None, (cells.get("name") or cells.get("first"), cells.get("last"))))
    name = cells["name"] if cells.get("name") and cells.get("last", "") in cells["name"] else name
    texts = {"name": name, "office": cells.get("office"), "department": cells.get("department")}
    values: Values = {field: text for field, text in texts.items() if text}
    if "groups" in cells:  # an empty cell takes them all away
        values["groups"] = sorted({group.strip().lower() for group in re.split("[,;|]", cells["groups"])} - {""})
    if zone := cells.get("timezone"):
        values["timezone"] = _choice(zone, _zones().get(zone.lower()), "a time zone like Europe/Madrid")
        values["zone_is_fixed"] = True
    if language := cells.get("language"):
        values["language"] = _choice(language, _LANGUAGES.get("".join(words(language)[:1])), "es or en")
    if active := cells.get("active"):
        values["active"] = _choice(active, _ACTIVE.get("".join(words(active))), "yes or no")
    return _Row(line, email, _object_id(cells["object_id"]) if cells.get("object_id") else None, values)


def _choice(text: str, value: object, expected: str) -> object:
    if value is None:
        raise ValueError(f"{text!r} is not {expected}.")
    return value


def _object_id(text: str) -> str:
    try:
        return str(UUID(text))
    except ValueError:
        raise ValueError(f"{text!r} is not an Entra object id.") from None


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}
