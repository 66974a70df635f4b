"""A weak model's usual slips, mended by code where the schema leaves one way to mend them. It invents nothing."""

import re
from collections.abc import Callable, Iterator

from sqlglot import exp

from app.small.data.linking import Links
from plugins.data.dialect import parse, write
from plugins.data.functions import AGGREGATES
from plugins.data.names import quote
from plugins.data.spelling import name_words, stem
from plugins.data.sql import joins
from plugins.data.sql.guard import find, stored_tables
from plugins.data.sql.schema import Relation, Tables
from plugins.text.words import fold


def mend(sql: str, tables: Tables, links: Links) -> str:
    tree = parse(sql)
    stored = {id(node): relation for node in list(stored_tables(tree)) if (relation := _relation(node, tables))}
    for select in list(tree.find_all(exp.Select)):
        nodes = [each.this for each in (select.args.get("from_"), *select.args.get("joins", ())) if each]
        if nodes and all(id(node) in stored for node in nodes):
            _Select(select, {node.alias_or_name: stored[id(node)] for node in nodes}, tables, links).mend()
        _complete_grouping(select)
    for node in list(tree.walk()):
        _mend_arithmetic(node)
    return write(tree)


def _relation(node: exp.Table, tables: Tables) -> Relation | None:
    if relation := find(node, tables):
        return relation
    alike = [table for table in tables.values() if stem(table.key[1].lower()) == stem(node.name.lower())]
    if len(alike) != 1:
        return None
    named = exp.to_table(alike[0].sql, dialect="postgres")
    if not node.alias and node.name != named.name:
        node.set("alias", exp.TableAlias(this=node.this.copy()))
    node.set("this", named.this)
    node.set("db", named.args.get("db"))
    return alike[0]


def _identifier(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=quote(name) != name)


def _column(alias: str, name: str) -> exp.Column:
    return exp.Column(this=_identifier(name), table=_identifier(alias))


def _spelling(name: str, table: Relation) -> str | None:
    """The table's column of that name, give or take case and a prefix."""
    own = {stem(word) for word in name_words(table.key[1])}

    def bare(column: str) -> list[str]:
        return [stem(word) for word in name_words(column) if stem(word) not in own] or ["name"]

    tests: list[Callable[[str], bool]] = [
        lambda column: column.lower() == name.lower(),
        lambda column: bare(column) == bare(name),
        # "country" for billing_country; but an id with another prefix is another table's.
        lambda column: len(name) > 3 and not name.endswith("id") and column.lower().endswith(name.lower()),
    ]
    alike = next(filter(None, (list(filter(test, table.columns)) for test in tests)), [])
    return alike[0] if len(alike) == 1 else None


class _Select:
    def __init__(self, select: exp.Select, sources: dict[str, Relation], tables: Tables, links: Links) -> None:
        self.select, self.sources, self.tables, self.links = select, sources, tables, links

    def mend(self) -> None:
        for number, join in enumerate(self.select.args.get("joins", ())[:], 1):
            self._mend_join(join, list(self.sources)[:number])
        outputs = {each.alias: each.this for each in self.select.expressions if each.alias}
        for column in list(self._columns()):
            clause = column.find_ancestor(exp.Order, exp.Group, exp.Having, exp.Select)
            if column.table or column.name not in outputs or clause is self.select:
                self._mend_column(column)
            elif isinstance(clause, exp.Having) and not self._holders(column):
                column.replace(outputs[column.name].copy())
        for column in self._columns():
            self._mend_values(column)

    def _columns(self) -> Iterator[exp.Column]:
        return (c for c in self.select.find_all(exp.Column) if c.parent_select is self.select and not c.is_star)

    def _holders(self, column: exp.Column) -> list[str]:
        return [a for a, table in self.sources.items() if column.name in table.columns and column.table in ("", a)]

    def _mend_join(self, join: exp.Join, earlier: list[str]) -> None:
        """Two columns that are no key, where the schema has one, become that key."""
        on, alias = join.args.get("on"), join.this.alias_or_name
        if not isinstance(on, exp.EQ) or not all(isinstance(side, exp.Column) for side in (on.left, on.right)):
            return
        sides = [
            (self.sources[a].name, c.name)
            for c in on.find_all(exp.Column)
            for a in self._holders(c)[:1]
            if a in (*earlier, alias)
        ]
        keys = [{(key.table, key.column), (key.parent, key.key)} for key in self.links.joins]
        if len(sides) == 2 and (set(sides) in keys or sides[0][1] == sides[1][1] != "id"):
            return
        names = {self.sources[each].name: each for each in earlier}
        route = joins.path(self.links.joins, names, self.sources[alias].name)
        if not route or (
            len(route) > 1 and any(k.table in self.sources or k.parent in self.sources for k in route[1:-1])
        ):
            return
        position = self.select.args["joins"].index(join)
        for key in route[:-1]:
            self._join(key, names, position)
            position += 1
        join.set("on", _condition(route[-1], names | {self.sources[alias].name: alias}))

    def _join(self, key: joins.Join, aliases: dict[str, str], position: int | None = None) -> None:
        table = self.tables[key.parent if key.table in aliases else key.table]
        node = exp.to_table(table.sql, dialect="postgres")
        aliases[table.name], self.sources[node.name] = node.name, table
        joined = list(self.select.args.get("joins", ()))
        joined.insert(len(joined) if position is None else position, exp.Join(this=node, on=_condition(key, aliases)))
        self.select.set("joins", joined)

    def _mend_column(self, column: exp.Column) -> None:
        holders = self._holders(column)
        if len(holders) == 1 or (not holders and self._outer(column)):
            return
        meant = [alias for alias, table in self.sources.items() if column.table in (alias, table.key[1])]
        found = [(alias, name) for alias in meant if (name := _spelling(column.name, self.sources[alias]))]
        found = found or self._elsewhere(column, meant) or self._only_date(column)
        if found:
            column.replace(_column(*found[0]))

    def _only_date(self, column: exp.Column) -> list[tuple[str, str]]:
        """It makes up a name for the date, or copies a worked example's."""
        use = column.parent
        texts = [each.name for each in use.find_all(exp.Literal)] if isinstance(use, exp.Predicate) else []
        called = use.name.lower() if isinstance(use, exp.Anonymous) else ""
        part = isinstance(use, exp.Extract) or called in ("year", "month")
        dated = part or any(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in texts)
        dates = [(a, name) for a, t in self.sources.items() for name, its in t.columns.items() if its.category == "D"]
        return dates if dated and len(dates) == 1 else []

    def _outer(self, column: exp.Column) -> bool:
        """Whether it may belong to an enclosing query."""
        return (
            self.select.parent_select is not None
            and not self.select.find_ancestor(exp.CTE)
            and column.table not in self.sources
        )

    def _elsewhere(self, column: exp.Column, meant: list[str]) -> list[tuple[str, str]]:
        unjoined = [table for table in self.tables.values() if table not in self.sources.values()]
        if not meant and (named := [t for t in unjoined if t.key[1] == column.table and _spelling(column.name, t)]):
            return self._reach(named[0], _spelling(column.name, named[0]) or "")
        if exact := [(alias, column.name) for alias, table in self.sources.items() if column.name in table.columns]:
            return exact
        if alike := [(alias, name) for alias, table in self.sources.items() if (name := _spelling(column.name, table))]:
            return alike if len(alike) == 1 else []
        holders = [(t, name) for t in unjoined if t in self.links.tables and (name := _spelling(column.name, t))]
        return self._reach(*holders[0]) if len(holders) == 1 else []

    def _reach(self, table: Relation, column: str) -> list[tuple[str, str]]:
        aliases = {relation.name: alias for alias, relation in self.sources.items()}
        route = joins.path(self.links.joins, aliases, table.name)
        for key in route or ():
            self._join(key, aliases)
        return [(aliases[table.name], column)] if route else []

    def _mend_values(self, column: exp.Column) -> None:
        """A value in the wrong case, or without its accents, becomes the stored one; and 1 becomes true."""
        if not isinstance(column.parent, exp.EQ | exp.NEQ | exp.In) or not (holders := self._holders(column)):
            return
        table = self.sources[holders[0]]
        stored = self.links.values.get((table.name, column.name), [])
        for text in list(column.parent.find_all(exp.Literal)):
            if table.columns[column.name].type == "boolean" and text.name in ("0", "1"):
                text.replace(exp.Boolean(this=text.name == "1"))
            elif text.is_string and text.name not in stored:
                text.set("this", next((value for value in stored if fold(value) == fold(text.name)), text.name))


def _condition(key: joins.Join, aliases: dict[str, str]) -> exp.Expr:
    return _column(aliases[key.table], key.column).eq(_column(aliases[key.parent], key.key))


def _aggregates(node: exp.Expr) -> bool:
    inside = node.walk(prune=lambda each: isinstance(each, exp.Subquery | exp.Window))
    return any(isinstance(each, exp.Anonymous) and each.name.lower() in AGGREGATES for each in inside)


def _complete_grouping(select: exp.Select) -> None:
    grouped = (
        [each for each in select.args["group"].expressions if not _aggregates(each)] if select.args.get("group") else []
    )
    if grouped:
        select.args["group"].set("expressions", list(grouped))
    elif select.args.get("group") and select.args["group"].expressions:
        select.set("group", None)
    ordering = select.args["order"].expressions if select.args.get("order") else []
    if not (grouped or any(map(_aggregates, [*select.expressions, *ordering]))):
        return
    for position, output in enumerate(select.expressions, 1):
        plain = output.unalias()
        present = any(each.name in (plain.name, output.alias or None, str(position)) for each in grouped)
        if isinstance(plain, exp.Column) and not plain.is_star and not present:
            select.group_by(plain.copy(), copy=False)


def _mend_arithmetic(node: exp.Expr) -> None:
    if isinstance(node, exp.Ordered) and node.args.get("desc"):
        node.set("nulls_first", False)  # or the "highest" would be a row with no value
    elif isinstance(node, exp.Div) and not node.find(exp.Interval):
        if not node.this.find(exp.Cast):
            node.set("this", exp.cast(node.this, "numeric", copy=False))
        if not isinstance(node.expression, exp.Literal) and node.expression.name.lower() != "nullif":
            node.set("expression", exp.Anonymous(this="NULLIF", expressions=[node.expression, exp.Literal.number(0)]))
    elif isinstance(node, exp.Anonymous) and node.name.lower() in ("year", "month", "day") and node.expressions:
        node.replace(exp.Extract(this=exp.var(node.name.upper()), expression=node.expressions[0]))
    elif isinstance(node, exp.Anonymous) and node.name.lower() == "round" and len(node.expressions) == 2:
        node.set("expressions", [exp.cast(node.expressions[0], "numeric", copy=False), node.expressions[1]])
