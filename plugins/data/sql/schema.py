"""The tables of a database, and which of them a caller may read."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from plugins.base import Caller
from plugins.base.errors import Misconfigured
from plugins.base.postgres import Connection
from plugins.data.catalog import Catalog, TableEntry
from plugins.data.names import quote
from plugins.data.sql.views import VIEWS, fingerprint

Key = tuple[str, str]
"""A schema and a table."""

_RELATIONS = """
SELECT n.nspname AS schema, c.relname AS name, coalesce(obj_description(c.oid, 'pg_class'), '') AS comment,
       c.relrowsecurity AS secured,
       has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') AS readable,
       (SELECT json_agg(json_build_object(
                   'name', a.attname, 'type', format_type(a.atttypid, NULL), 'category', t.typcategory,
                   'comment', coalesce(col_description(c.oid, a.attnum), ''),
                   'readable', has_column_privilege(c.oid, a.attnum, 'SELECT'),
                   'primary', EXISTS (SELECT FROM pg_constraint k
                                      WHERE k.conrelid = c.oid AND k.contype = 'p' AND k.conkey = ARRAY[a.attnum]),
                   'target', (SELECT json_build_array(fn.nspname, f.relname, fa.attname)
                              FROM pg_constraint k
                              JOIN pg_class f ON f.oid = k.confrelid AND NOT f.relispartition
                              JOIN pg_namespace fn ON fn.oid = f.relnamespace
                              JOIN pg_attribute fa ON fa.attrelid = f.oid AND fa.attnum = k.confkey[1]
                              WHERE k.conrelid = c.oid AND k.contype = 'f' AND k.conkey = ARRAY[a.attnum] LIMIT 1)
               ) ORDER BY a.attnum)
        FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped)::text AS columns
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', 'conserje_auth')
  AND NOT EXISTS (SELECT FROM pg_depend d
                  WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
ORDER BY 1, 2"""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    category: str
    """PostgreSQL's `typcategory`: S for text, E for an enum, N for a number, D for a date or time."""
    comment: str = ""
    primary: bool = False
    readable: bool = True
    target: tuple[str, ...] | None = None
    """The schema, table and column of its foreign key."""

    @property
    def textual(self) -> bool:
        return self.category in "SE"


@dataclass(frozen=True)
class Relation:
    name: str
    """What queries call it: with its schema only where two tables share a name."""
    key: Key
    columns: dict[str, Column]
    comment: str = ""
    readable: bool = True
    secured: bool = False
    """The database restricts its rows in a way that the catalog does not describe."""
    entry: TableEntry = field(default_factory=TableEntry)
    references: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each foreign key's relation and column."""

    @property
    def sql(self) -> str:
        return quote(*self.key) if self.name == ".".join(self.key) else quote(self.name)

    def partial_for(self, caller: Caller) -> bool:
        return self.secured or (self.entry.restricted and not set(self.entry.groups) & (caller.groups or set()))

    def open_to(self, caller: Caller) -> bool:
        return self.secured or bool(self.entry.rows) or not self.partial_for(caller)


Tables = dict[str, Relation]


async def introspect(connection: Connection) -> dict[Key, Relation]:
    """Every table and view, readable or not: a view borrows the keys and comments of its source."""
    found = {}
    for row in await connection.fetch(_RELATIONS):
        key = (row["schema"], row["name"])
        columns = {column["name"]: Column(**column) for column in json.loads(row["columns"] or "[]")}
        found[key] = Relation(row["name"], key, columns, row["comment"], row["readable"], row["secured"])
    return found


def check_names(catalog: Catalog, found: dict[Key, Relation]) -> None:
    """A misspelt table or column would otherwise just be missing from answers."""
    places = [dimension.column for dimension in catalog.dimensions.values()]
    for name, entry in catalog.tables.items():
        if catalog.source(name) not in found:
            source = quote(*catalog.source(name))
            raise Misconfigured(f"The catalog's table {name!r} is not in the database as {source}. Correct its source.")
        places += [f"{name}.{column}" for column in (*entry.columns, *entry.references)]
        places += [*entry.listing, *entry.references.values()]
    for place in places:
        table, _, column = place.partition(".")
        if column not in found[catalog.source(table)].columns:
            raise Misconfigured(f"The catalog names the column {place}, which is not in the database. Correct it.")


def permitted(found: dict[Key, Relation], catalog: Catalog, shared: Collection[str]) -> Tables:
    """The catalog's views, and whatever is declared shared."""
    chosen: dict[Key, Relation] = {}
    for name, entry in catalog.tables.items():
        source = catalog.source(name)
        if (view := found.get((VIEWS, name))) and view.readable:
            chosen[source] = _from_view(view, found.get(source), catalog)
        elif (
            (table := found.get(source)) and _needs_no_view(table, entry) and (entry.shared or _listed(source, shared))
        ):
            chosen[source] = replace(table, name=name, entry=entry)
    described = {key for name in catalog.tables for key in (catalog.source(name), (VIEWS, name))}
    others = [table for key, table in found.items() if key not in described and _listed(key, shared)]
    chosen |= _named((table for table in others if table.readable), taken=catalog.tables)
    return _linked({source: table for source, table in chosen.items() if table.readable})


def _needs_no_view(table: Relation, entry: TableEntry) -> bool:
    """Only the database can withhold rows or columns: `SELECT *` passes the guard."""
    readable = {name for name, column in table.columns.items() if column.readable}
    return not entry.restricted and readable <= set(entry.columns or readable)


def _listed(key: Key, shared: Collection[str]) -> bool:
    return any(name.lower() in ("*", key[1].lower(), ".".join(key).lower(), f"{key[0].lower()}.*") for name in shared)


def _from_view(view: Relation, source: Relation | None, catalog: Catalog) -> Relation:
    entry = catalog.tables[view.name]
    if view.comment != fingerprint(catalog, view.name):
        raise Misconfigured(
            f"The view {VIEWS}.{view.name} no longer matches the catalog. "
            "Have an administrator run the output of `conserje data views` again."
        )
    if source and source.readable and entry.restricted:
        raise Misconfigured(
            f"The role in CONSERJE_DATA_URL can read {quote(*source.key)} without going through its view. "
            "Revoke that, or log in with the role that `conserje data views` creates."
        )
    original = source.columns if source else {}
    columns = {name: replace(original.get(name, column), readable=True) for name, column in view.columns.items()}
    return replace(view, columns=columns, comment=source.comment if source else "", entry=entry)


def _named(tables: Iterable[Relation], taken: Iterable[str]) -> dict[Key, Relation]:
    tables = list(tables)
    uses = Counter([*taken, *(table.name for table in tables)])
    return {
        table.key: replace(
            table,
            name=table.name if uses[table.name] == 1 else ".".join(table.key),
            secured=table.secured or table.key[0] == VIEWS,
        )
        for table in tables
    }


def _linked(by_source: dict[Key, Relation]) -> Tables:
    names = {table.name for table in by_source.values()}
    tables = {}
    for table in by_source.values():
        shown = table.entry.columns or table.columns
        columns = {name: column for name, column in table.columns.items() if column.readable and name in shown}
        references = {
            name: (parent.name, column.target[2])
            for name, column in columns.items()
            if column.target and (parent := by_source.get((column.target[0], column.target[1])))
        }
        for name, place in table.entry.references.items():
            parent_name, _, key = place.partition(".")
            if parent_name in names:
                references[name] = (parent_name, key)
        comment = table.entry.description or table.comment
        tables[table.name] = replace(table, columns=columns, references=references, comment=comment)
    return tables
