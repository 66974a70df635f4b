"""The first wall: one SELECT over permitted tables and functions, written out again from the tree that was checked."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from plugins.data.dialect import parse, write
from plugins.data.errors import QueryRefused, UnknownName
from plugins.data.functions import FUNCTIONS
from plugins.data.sql.schema import Relation, Tables

TABLES_NAMED = 12

_REFUSED: dict[type, str] = {
    exp.DML: "a statement that writes",
    exp.DDL: "a statement that writes",
    exp.Command: "a command",
    exp.Into: "INTO",
    exp.Lock: "a row lock",
    exp.Placeholder: "a parameter",
    exp.Parameter: "a parameter",
    exp.Operator: "OPERATOR()",
    exp.Dot: "a qualified function or a field of an expression",
    exp.ObjectIdentifier: "a cast to a system type",
    exp.PseudoType: "a cast to a system type",
    exp.ByteString: "an E'' string",
    exp.UnicodeString: "a U&'' string",
    exp.TableSample: "TABLESAMPLE",
    exp.NextValueFor: "a sequence",
}


@dataclass(frozen=True)
class Checked:
    sql: str
    """What runs. Each table has its schema, so no search path can put another in its place."""
    relations: tuple[Relation, ...]


def check(sql: str, tables: Tables) -> Checked:
    tree = parse(sql)
    _inspect(tree)
    relations = {}
    for node in list(stored_tables(tree)):
        relation = relations[id(node)] = _resolve(node, tables)
        if not node.alias and node.name != relation.key[1]:
            node.set("alias", exp.TableAlias(this=node.this.copy()))
        node.set("db", exp.to_identifier(relation.key[0], quoted=True))
        node.set("this", exp.to_identifier(relation.key[1], quoted=True))
    _inspect_columns(tree, relations)
    written = write(tree)
    # Writing can turn one construct into another, so the text that will run is read once more.
    _inspect(parse(written))
    return Checked(written, tuple({relation.name: relation for relation in relations.values()}.values()))


def _inspect(tree: exp.Expr) -> None:
    if not isinstance(tree, exp.Select | exp.SetOperation | exp.Subquery):
        raise QueryRefused("Only SELECT is allowed: Conserje never changes the company's database.")
    for node in tree.walk():
        if offence := _offence(node):
            raise QueryRefused(f"The query uses {offence}, which is not allowed. Use a plain SELECT.")


def _offence(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Anonymous):
        qualified = isinstance(node.parent, exp.Table) and node.parent.db
        return f"the function {node.name[:63]!r}" if qualified or node.name.lower() not in FUNCTIONS else None
    if isinstance(node, exp.DataType) and node.this == exp.DataType.Type.USERDEFINED:
        return "a cast to a type that is not built in"
    if isinstance(node, exp.CTE) and not isinstance(node.this, exp.Query | exp.Values):
        return "a statement that writes"
    return next((offence for kind, offence in _REFUSED.items() if isinstance(node, kind)), None)


def stored_tables(tree: exp.Expr) -> Iterator[exp.Table]:
    """The references to tables and views, as opposed to functions and the query's own WITH."""
    for node in tree.find_all(exp.Table):
        if isinstance(node.this, exp.Identifier) and (node.db or node.name not in _visible_ctes(node)):
            yield node


def _visible_ctes(node: exp.Expr) -> Iterator[str]:
    """Without RECURSIVE, a CTE sees only those before it: its own name means the stored table."""
    while (parent := node.parent) is not None:
        if isinstance(parent, exp.With):
            yield from (cte.alias for cte in parent.expressions[: None if parent.recursive else node.index])
        elif (clause := parent.args.get("with_")) and clause is not node:
            yield from (cte.alias for cte in clause.expressions)
        node = parent


def find(node: exp.Table, tables: Tables) -> Relation | None:
    if node.catalog:
        return None
    if node.db:
        return next((table for table in tables.values() if table.key == (node.db, node.name)), None)
    return tables.get(node.name) or tables.get(f"public.{node.name}")


def _resolve(node: exp.Table, tables: Tables) -> Relation:
    if relation := find(node, tables):
        return relation
    name = ".".join(part.name for part in node.parts)[:130]
    known = ", ".join(table.sql for table in list(tables.values())[:TABLES_NAMED])
    more = ", …" if len(tables) > TABLES_NAMED else "."
    remedy = f"Use one of: {known}{more}" if tables else "None is shared yet: set CONSERJE_DATA_SHARED."
    raise UnknownName(f"There is no table {name!r} that you may read. {remedy}")


def _inspect_columns(tree: exp.Expr, relations: dict[int, Relation]) -> None:
    """PostgreSQL reads `t.f` as the call `f(t)` when `t` has no such column."""
    columns: dict[str, set[str]] = {}
    derived, scalar = set[str](), dict[str, set[str]]()
    for source in tree.find_all(exp.Table, exp.Subquery, exp.Unnest, exp.Lateral, exp.Values):
        name = source.alias_or_name
        if id(source) in relations:
            columns.setdefault(name, set()).update(relations[id(source)].columns, source.alias_column_names)
        elif isinstance(source, exp.Values) or isinstance(source.this, exp.Identifier | exp.Query):
            derived.add(name)
        else:
            own = {*source.alias_column_names} or {name, "key", "value"}
            scalar[name] = scalar.get(name, own) & own
    for column in tree.find_all(exp.Column):
        if not column.table or column.is_star:
            continue
        known = scalar.get(column.table, columns.get(column.table, set()))
        if column.name not in known and (column.table in scalar or column.table not in derived):
            raise UnknownName(
                f"The column {f'{column.table}.{column.name}'!r} does not exist. Check its name and table."
            )
