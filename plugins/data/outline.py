"""Tables and metrics, written out for a model."""

from collections.abc import Iterable, Sequence

from plugins.data.compiler import Compiler
from plugins.data.joins import Join
from plugins.data.linking import Links
from plugins.data.names import literal, quote
from plugins.data.schema import Column, Relation

NARROW_TABLE = 7
SMALL_CATEGORY = 25
COMMENT_CHARACTERS = 100
FULL_CHARACTERS = 3600
_TYPES = {
    "character varying": "text",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
}


def brief(links: Links) -> str:
    """For a small model, which reads slowly and is led astray by whatever it is shown."""
    keys = _between(links.tables, links.joins)
    joining = {place for join in keys for place in ((join.table, join.column), (join.parent, join.key))}
    lines = []
    for table in links.tables:
        wanted = [name for name in table.columns if (table.name, name) in links.columns | joining]
        others = sorted((c for c in table.columns.values() if c.name not in wanted), key=_plainness)
        shown = {*wanted, *(column.name for column in others[: max(NARROW_TABLE - len(wanted), 3)])}
        lines.append(f"{table.sql}({', '.join(quote(name) for name in table.columns if name in shown)})")
    lines += [f"Join: {_condition(join)}" for join in keys]
    for (name, column), values in links.named.items():
        if column and any(table.name == name for table in links.tables):
            lines.append(f"Value: {quote(name.rpartition('.')[2], column)} = {' or '.join(map(literal, values[:4]))}")
    return "\n".join(lines)


def _plainness(column: Column) -> int:
    """Of the columns that the question does not name, those most likely to be needed come first."""
    name = column.name.lower()
    if name.endswith(("name", "title", "nombre")) or column.primary:
        return 0
    return 2 if name.endswith("id") else 1 if column.category in "ND" else 3


def full(tables: Sequence[Relation], links: Links) -> str:
    """For a strong model: types, comments and values, for as many tables as fit. The others are only named."""
    shown: list[Relation] = []
    text = ""
    for table in tables:
        if not shown or len(text + _table(table, links)) <= FULL_CHARACTERS or table in links.tables[:3]:
            shown.append(table)
            text += _table(table, links)
    keys = "".join(f"Join: {_condition(join)}\n" for join in _between(shown, links.joins))
    return (text + keys).strip()


def _table(table: Relation, links: Links) -> str:
    columns = []
    for column in table.columns.values():
        values = links.values.get((table.name, column.name), [])
        relevant = (table.name, column.name) in links.columns
        text = f"{quote(column.name)} {_TYPES.get(column.type, column.type)}"
        if len(values) > SMALL_CATEGORY and (named := links.named.get((table.name, column.name))):
            text += f" has {', '.join(map(literal, named))}"
        elif values and len(values) <= SMALL_CATEGORY and (relevant or sum(map(len, values)) < 80):
            text += f" e.g. {'|'.join(map(literal, values))}"
        elif values and relevant:
            text += f" e.g. {literal(values[0])}"
        columns.append(text + (_comment(column.comment) if relevant or len(table.columns) <= 2 * NARROW_TABLE else ""))
    return f"{table.sql}{_comment(table.comment)}({', '.join(columns)})\n"


def _comment(text: str) -> str:
    return f" /* {' '.join(text.split())[:COMMENT_CHARACTERS]} */" if text else ""


def _between(tables: Iterable[Relation], keys: Iterable[Join]) -> list[Join]:
    names = {table.name for table in tables}
    return [join for join in keys if {join.table, join.parent} <= names and join.table != join.parent]


def _condition(join: Join) -> str:
    return f"{quote(join.table.rpartition('.')[2], join.column)} = {quote(join.parent.rpartition('.')[2], join.key)}"


def metrics(compiler: Compiler, names: Iterable[str]) -> str:
    lines = []
    for name in names:
        metric = compiler.metrics[name]
        dimensions = [each for each in compiler.catalog.dimensions if compiler.supports(name, each)]
        dated = ", dated" if compiler.supports(name, "month") else ""
        lines.append(f"{name}: {metric.label.en}{dated}; by {', '.join(dimensions) or 'nothing'}")
    return "\n".join(lines)
