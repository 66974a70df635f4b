"""A reading as SQL. Every name comes from the catalog, and every value is a literal that code quotes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from plugins.base import Caller
from plugins.base.errors import Misconfigured
from plugins.data.catalog import Catalog, Metric, expression
from plugins.data.errors import BadQuery
from plugins.data.names import literal, quote
from plugins.data.request import GRAINS, Filter, Reading
from plugins.data.sql import joins
from plugins.data.sql.database import Database
from plugins.data.sql.schema import Tables, check_names
from plugins.data.sql.views import bind
from plugins.language.calendar import DAY


@dataclass(frozen=True)
class Compiler:
    catalog: Catalog
    tables: Tables
    """Those that the caller may read."""

    @cached_property
    def _joins(self) -> list[joins.Join]:
        return joins.declared(self.tables)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {
            name: metric
            for name, metric in self.catalog.metrics.items()
            if all(part.table in self.tables for part in self.catalog.parts(name).values())
        }

    def reaches(self, table: str | None, other: str) -> bool:
        return joins.path(self._joins, [table or ""], other, upwards=True) is not None

    def supports(self, metric: str, dimension: str) -> bool:
        """Whether the metric can be filtered or split by a dimension or a grain of time."""
        parts = self.catalog.parts(metric).values()
        if dimension in self.catalog.dimensions:
            return all(self.reaches(part.table, self.catalog.dimensions[dimension].table) for part in parts)
        return dimension in GRAINS and all(p.date and not (p.monthly and dimension in ("day", "week")) for p in parts)

    def amount(self, metric: str) -> str | None:
        """The one column that the metric's table is measured by."""
        table = self.catalog.metrics[metric].table
        own = [self.catalog.metrics[metric], *self.metrics.values()]
        measured = (m for m in own if table and m.table == table and m.kind in ("sum", "average"))
        inner = next((expression(m.sql).find(exp.Sum, exp.Avg) for m in measured), None)
        return f"{table}.{inner.this.name}" if inner and isinstance(inner.this, exp.Column) else None

    def amount_unit(self, metric: str) -> str:
        entry = self.catalog.metrics[metric]
        siblings = (other.unit for other in self.metrics.values() if other.table == entry.table)
        return entry.unit or next(filter(None, siblings), "")

    def listing(self, metric: str) -> list[str]:
        table = self.catalog.metrics[metric].table
        places = self.catalog.tables[table].listing if table else {}
        return [place for place in places if self.reaches(table, place.partition(".")[0])]

    def sql(self, reading: Reading) -> str:
        if reading.rows:
            return self._rows(reading)
        metric, name = self.catalog.metrics[reading.metric], quote(reading.metric)
        body = self._grouped(reading, metric, {name: metric.sql}) if metric.table else self._combined(reading)
        if not reading.by:
            return body
        if limits := [f"{name} {bound.operator} {bound.value:f}" for bound in reading.bounds if bound.of_groups]:
            body = f"SELECT * FROM ({body}) AS totals WHERE {' AND '.join(limits)}"
        value = f"{len(reading.by) + 1} {_direction(reading)}"
        if reading.top:
            return f"{body} ORDER BY {value} FETCH FIRST {reading.top} ROWS WITH TIES"
        in_sequence = not reading.order and (len(reading.by) > 1 or reading.by[0] in GRAINS)
        return f"{body} ORDER BY {_positions(reading.by) if in_sequence else value + ', 1'}"

    def _grouped(self, reading: Reading, metric: Metric, values: dict[str, str]) -> str:
        columns = [f"{self._group(name, metric)} AS {quote(name)}" for name in reading.by]
        columns += [f"{_qualified(sql, metric)} AS {name}" for name, sql in values.items()]
        grouping = f" GROUP BY {_positions(reading.by)}" if reading.by else ""
        return f"SELECT {', '.join(columns)} {self._source(reading, metric, ())}{grouping}"

    def _combined(self, reading: Reading) -> str:
        """Each part is added up on its own, so that no join can count a row twice."""
        parts = self.catalog.parts(reading.metric)
        selects = [
            self._grouped(reading, part, {quote(other): part.sql if other == name else "0" for other in parts})
            for name, part in parts.items()
        ]
        formula = expression(self.catalog.metrics[reading.metric].sql)
        for column in list(formula.find_all(exp.Column)):
            column.replace(exp.Sum(this=exp.cast(column.copy(), "numeric")))
        for division in formula.find_all(exp.Div):
            division.set("expression", exp.Nullif(this=division.expression, expression=exp.Literal.number(0)))
        columns = ", ".join([*map(quote, reading.by), f"{formula.sql('postgres')} AS {quote(reading.metric)}"])
        grouping = f" GROUP BY {_positions(reading.by)}" if reading.by else ""
        return f"SELECT {columns} FROM ({' UNION ALL '.join(selects)}) AS parts{grouping}"

    def _rows(self, reading: Reading) -> str:
        metric, places = self.catalog.metrics[reading.metric], self.listing(reading.metric)
        names = [place.partition(".")[2] for place in places]
        columns = [
            _column(place) + (f" AS {quote(place.replace('.', '_'))}" if names.count(name) > 1 else "")
            for place, name in zip(places, names, strict=True)
        ]
        select = f"SELECT {', '.join(columns)} {self._source(reading, metric, places)}"
        if reading.order in ("most", "least"):
            order = f"{_column(self.amount(reading.metric) or '')} {_direction(reading)}"
        else:
            order = f"{quote(metric.table or '', metric.date)} {_direction(reading)}" if metric.date else "1"
        return f"{select} ORDER BY {order}" + (f" FETCH FIRST {reading.top} ROWS WITH TIES" if reading.top else "")

    def _group(self, name: str, metric: Metric) -> str:
        if name in self.catalog.dimensions:
            return _column(self.catalog.dimensions[name].column)
        day = quote(metric.table or "", metric.date or "")
        if name in ("quarter", "year") and (offset := self.catalog.fiscal_year_starts - 1):
            return f"(date_trunc('{name}', {day} - interval '{offset} months') + interval '{offset} months')::date"
        return f"date_trunc('{name}', {day})::date"

    def _source(self, reading: Reading, metric: Metric, places: Iterable[str]) -> str:
        assert metric.table
        used = [*reading.by, *(each.dimension for each in reading.filters)]
        wanted = [self.catalog.dimensions[name].table for name in used if name in self.catalog.dimensions]
        wanted += [place.partition(".")[0] for place in places]
        steps = [
            join for table in wanted for join in joins.path(self._joins, [metric.table], table, upwards=True) or ()
        ]
        joined = [
            f" LEFT JOIN {quote(join.parent)} ON {quote(join.parent, join.key)} = {quote(join.table, join.column)}"
            for join in dict.fromkeys(steps)
        ]
        conditions = self._conditions(reading, metric)
        return f"FROM {quote(metric.table)}{''.join(joined)}" + (
            f" WHERE {' AND '.join(conditions)}" if conditions else ""
        )

    def _conditions(self, reading: Reading, metric: Metric) -> list[str]:
        conditions = [f"({_qualified(metric.where, metric)})"] if metric.where else []
        conditions += map(self._filter, reading.filters)
        for bound in (bound for bound in reading.bounds if not bound.of_groups):
            conditions.append(f"{_column(self.amount(reading.metric) or '')} {bound.operator} {bound.value:f}")
        if reading.period and metric.date:
            day, first, last = quote(metric.table or "", metric.date), reading.period.first, reading.period.last
            conditions += [f"{day} >= '{first}'"] if first else []
            conditions += [f"{day} < '{last + DAY}'"] if last else []
        return conditions

    def _filter(self, wanted: Filter) -> str:
        column, values = (
            _column(self.catalog.dimensions[wanted.dimension].column),
            ", ".join(map(literal, wanted.values)),
        )
        if not values:
            return "TRUE" if wanted.exclude else "FALSE"
        if wanted.exclude:
            return f"({column} IN ({values})) IS NOT TRUE"
        return f"{column} = {values}" if len(wanted.values) == 1 else f"{column} IN ({values})"


def _column(place: str) -> str:
    return quote(*place.split("."))


def _direction(reading: Reading) -> str:
    return "ASC" if reading.order in ("least", "earliest") else "DESC NULLS LAST"


def _positions(by: tuple[str, ...]) -> str:
    return ", ".join(str(number + 1) for number in range(len(by)))


def _qualified(sql: str, metric: Metric) -> str:
    tree = expression(sql)
    for column in tree.find_all(exp.Column):
        if not column.table and not column.find_ancestor(exp.Select):
            column.set("table", exp.to_identifier(metric.table, quoted=quote(metric.table or "") != metric.table))
    return tree.sql("postgres", comments=False)


async def check_catalog(database: Database, caller: Caller) -> list[str]:
    """Have the database plan all that the catalog says, so that no employee meets a mistake.

    Returns the tables that it offers, but that nobody can read until their views are installed.
    """
    catalog = database.catalog
    check_names(catalog, await database.relations())
    # No row is read, so the tables of every group can be checked whoever asks.
    groups = frozenset(group for entry in catalog.tables.values() for group in entry.groups)
    anyone = caller.model_copy(update={"groups": groups})
    compiler = Compiler(catalog, await database.tables(anyone))
    for subject, sql in _queries(compiler):
        try:
            await database.query(anyone, f"SELECT 1 FROM ({sql}) AS planned LIMIT 0")
        except BadQuery as error:
            raise Misconfigured(f"The catalog's {subject} does not fit the database. {error}") from error
    return [name for name, entry in catalog.tables.items() if entry.offered and name not in compiler.tables]


def _queries(compiler: Compiler) -> Iterator[tuple[str, str]]:
    dimensions = compiler.catalog.dimensions
    for name in compiler.metrics:
        by = tuple(each for each in (*dimensions, "month") if compiler.supports(name, each))
        yield f"metric {name!r}", compiler.sql(Reading(metric=name, by=by))
        if compiler.listing(name):
            yield f"metric {name!r}", compiler.sql(Reading(metric=name, rows=True))
    for name, dimension in dimensions.items():
        for relative in dimension.relative if dimension.table in compiler.tables else ():
            yield f"dimension {name!r}", bind(relative.sql, {"email": "NULL", "id": "NULL"})
