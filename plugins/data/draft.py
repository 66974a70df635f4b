"""A first catalog, from what the database says about itself. It shares no table that is not shared already."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from plugins.base import Caller
from plugins.data.catalog import Catalog
from plugins.data.names import quote
from plugins.data.spelling import name_words
from plugins.data.sql import joins
from plugins.data.sql.database import Database
from plugins.data.sql.schema import Column, Key, Relation, Tables, permitted
from plugins.data.sql.views import VIEWS

LISTED_COLUMNS = 6
_NOBODY = Caller(id="", email="", name="", groups=frozenset())
_HEADING = """\
# A draft: edit it, name it in CONSERJE_DATA_CATALOG, and check it with `conserje data tables`.
# Give each table `shared = true`, or else `rows` and `groups`. A table with neither cannot be read.
# Keep the metrics and dimensions that people ask about, and add their own `words` for each.
version = 1
fiscal_year_starts = 1
"""
_PERSONAL = re.compile(r"mail|phone|fax|address|postal|password|token|secret|url|description|comment|note")


async def draft_catalog(database: Database) -> str:
    found = {key: table for key, table in (await database.relations()).items() if key[0] != VIEWS}
    shared = {table.key for table in (await database.tables(_NOBODY)).values() if not table.partial_for(_NOBODY)}
    tables = _all(found)
    keys = joins.likely(tables)
    sections = [_table(table, table.key in shared, keys) for table in tables.values()]
    sections += [section for table in tables.values() for section in _metrics(table, keys)]
    sections += [section for table in tables.values() for section in _dimensions(table, keys)]
    return "\n".join([_HEADING, *sections]).rstrip()


def _all(found: dict[Key, Relation]) -> Tables:
    """Every table of the company's, even one that this role cannot read yet: its view is still to be made."""
    own = ("conserje", "data", "documents", "office", "leave") if ("conserje", "migrations") in found else ()
    opened = {
        key: replace(table, readable=True, columns={n: replace(c, readable=True) for n, c in table.columns.items()})
        for key, table in found.items()
        if key[0] not in own and not any("." in name for name in key)
    }
    return permitted(opened, Catalog(), ["*"])


def _name(*parts: str) -> str:
    name = re.sub(r"\W", "_", "_".join(parts))[:62]
    return f"_{name}" if name[0].isdigit() else name


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _spoken(*names: str) -> str:
    return " ".join(dict.fromkeys(word for name in names for word in name_words(name)))


def _table(table: Relation, shared: bool, keys: list[joins.Join]) -> str:
    name = _name(table.name)
    lines = [f"[tables.{_key(name)}]", f"source = {_text('.'.join(table.key))}"]
    lines += [f"description = {_text(table.comment)}"] if table.comment else []
    lines += (
        ["shared = true"]
        if shared
        else ["# shared = true", '# rows = "owner_email = :email"', '# groups = ["finance"]']
    )
    lines += [
        f"references.{_text(key.column)} = {_text(f'{_name(key.parent)}.{key.key}')}"
        for key in {key.column: key for key in keys if key.table == table.name}.values()
    ]
    listed = [column for column in _own(table, keys) if not _PERSONAL.search(column.name.lower())][:LISTED_COLUMNS]
    lines += [
        f"listing.{_text(f'{name}.{column.name}')} = {_text(_spoken(column.name).capitalize())}" for column in listed
    ]
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if name.isascii() else _text(name)


def _own(table: Relation, keys: list[joins.Join]) -> list[Column]:
    """The columns that say something, as opposed to keys."""
    joining = {key.column for key in keys if key.table == table.name} | {
        key.key for key in keys if key.parent == table.name
    }
    plain = (column for column in table.columns.values() if "." not in column.name and not column.primary)
    return [column for column in plain if column.name not in joining and name_words(column.name)[-1:] != ("id",)]


def _metrics(table: Relation, keys: list[joins.Join]) -> Iterator[str]:
    columns = _own(table, keys)
    dates = [column.name for column in columns if column.type.startswith(("date", "timestamp"))]
    sums = [
        (_name(table.name, c.name), _spoken(table.name, c.name).capitalize(), f"sum({quote(c.name)})")
        for c in columns
        if c.category == "N"
    ]
    for name, label, sql in (
        [*sums, (_name(table.name, "number"), f"Number of {_spoken(table.name)} rows", "count(*)")] if columns else ()
    ):
        lines = [
            f"[metrics.{_key(name)}]",
            f"label = {_text(label)}",
            f"table = {_text(_name(table.name))}",
            f"sql = {_text(sql)}",
        ]
        lines += [f"date = {_text(dates[0])}"] if len(dates) == 1 else [f"# date = {_text(each)}" for each in dates]
        yield "\n".join([*lines, "words = []"]) + "\n"


def _dimensions(table: Relation, keys: list[joins.Join]) -> Iterator[str]:
    for column in _own(table, keys):
        if column.textual and not _PERSONAL.search(column.name.lower()):
            label = _spoken(table.name) if column.name.lower() in ("name", "title", "nombre") else _spoken(column.name)
            place = f"{_name(table.name)}.{column.name}"
            heading = f"[dimensions.{_key(_name(table.name, column.name))}]"
            yield f"{heading}\nlabel = {_text(label)}\ncolumn = {_text(place)}\nwords = []\n"
