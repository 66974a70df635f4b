"""How tables connect: by their foreign keys or, in a database that declares none, by their columns' names."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from plugins.data.spelling import stem
from plugins.data.sql.schema import Relation, Tables


class Join(NamedTuple):
    """Many rows of `table` to one of `parent`."""

    table: str
    column: str
    parent: str
    key: str

    def other(self, table: str) -> str:
        return self.parent if table == self.table else self.table


def declared(tables: Tables) -> list[Join]:
    return [
        Join(name, column, parent, key)
        for name, table in tables.items()
        for column, (parent, key) in table.references.items()
        if parent in tables
    ]


def likely(tables: Tables) -> list[Join]:
    keys = {name: key for name, table in tables.items() if (key := _key(table))}
    guessed = (join for table in tables.values() if not table.references for join in _guesses(table, keys, tables))
    return [*declared(tables), *guessed]


def _key(table: Relation) -> str | None:
    name = table.key[1].lower()
    usual = ["id", f"{name}_id", f"{name.removesuffix('s')}_id"]
    usual += [] if "_" in name else [f"{name[0]}id", f"{name}_name", f"{name}_code"]
    # The first column of course_offering, if it is offering_id.
    usual += [column for column in list(table.columns)[:1] if column == f"{name.rpartition('_')[2]}_id"]
    primary = [column.name for column in table.columns.values() if column.primary]
    return next((column for column in (*primary, *usual) if column in table.columns), None)


def _guesses(table: Relation, keys: dict[str, str], tables: Tables) -> Iterator[Join]:
    for column in table.columns.values():
        if column.name == keys.get(table.name) or not re.search(r"(id|_name|_code)$", column.name.lower()):
            continue
        for parent, key in keys.items():
            alike = tables[parent].columns[key].category == column.category
            if (
                parent != table.name
                and alike
                and _points_at(column.name.lower(), tables[parent].key[1].lower(), key.lower())
            ):
                yield Join(table.name, column.name, parent, key)


def _points_at(column: str, parent: str, key: str) -> bool:
    if column == key or (column.endswith("id") and stem(column[:-2].rstrip("_")) == stem(parent)):
        return column != "id"
    # Prefixed names: tblorder.ordcustid points at tblcustomer.tblcustid.
    shared = next((n for n, (a, b) in enumerate(zip(column, key, strict=False)) if a != b), 0)
    return len(key) - shared >= 6 and shared > 0 and column.endswith(key[shared:])


def path(joins: Iterable[Join], start: Iterable[str], goal: str, *, upwards: bool = False) -> list[Join] | None:
    """The fewest joins from any of some tables to another. Going only `upwards` multiplies no row."""
    joins = list(joins)
    routes: dict[str, list[Join]] = {table: [] for table in start}
    queue = deque(routes)
    while queue and goal not in routes:
        table = queue.popleft()
        for join in joins:
            if (table == join.table or (table == join.parent and not upwards)) and join.other(table) not in routes:
                routes[join.other(table)] = [*routes[table], join]
                queue.append(join.other(table))
    return routes.get(goal)
