"""What a company says about its database: who sees which rows, and what its figures are called."""

import re
import tomllib
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

import sqlglot
from pydantic import AfterValidator, Field, ValidationError, model_validator
from sqlglot import exp

from plugins.base import Label, Record
from plugins.base.errors import Misconfigured
from plugins.data.functions import AGGREGATES
from plugins.language.periods import Calendar


def expression(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, read="postgres")


def _parsable(sql: str) -> str:
    try:
        expression(sql)
    except sqlglot.errors.SqlglotError as error:
        raise ValueError("this is not valid SQL") from error
    return sql


def _period(words: str) -> str:
    # Any day will do. Words that name no period would silently mean all dates.
    if len(Calendar(date(2001, 6, 15)).find(words)) != 1:
        raise ValueError('this is not one period, such as "this year"')
    return words


def _aggregates(sql: str) -> bool:
    return any(
        isinstance(node, exp.AggFunc) or (isinstance(node, exp.Anonymous) and node.name.lower() in AGGREGATES)
        for node in expression(sql).walk()
    )


Sql = Annotated[str, AfterValidator(_parsable)]
Name = Annotated[str, Field(pattern=r"^[^\W\d]\w{0,62}$")]
Place = Annotated[str, Field(pattern=r"^[^.]+\.[^.]+$")]
"""`table.column`"""


class TableEntry(Record):
    source: str | None = None
    """`schema.table`; by default the entry's name, in `public`."""
    label: Label | None = None
    description: str = ""
    words: tuple[str, ...] = ()
    """What people call its rows."""
    shared: bool = False
    groups: tuple[str, ...] = ()
    """Who sees every row."""
    rows: Sql | None = None
    """Which rows everybody else sees: a condition on `:email`, `:id` or `:groups`."""
    whole: str | None = None
    """A dimension of whose every value a caller sees either all rows or none."""
    columns: tuple[str, ...] = ()
    """The columns of its view; by default, all."""
    references: dict[str, Place] = Field(default_factory=dict)
    listing: dict[Place, Label] = Field(default_factory=dict)
    """The columns and headings of a list of its rows."""

    @property
    def restricted(self) -> bool:
        return bool(self.rows or self.groups)

    @property
    def offered(self) -> bool:
        return self.shared or self.restricted

    @model_validator(mode="after")
    def _one_scope(self) -> Self:
        if self.shared and self.restricted:
            raise ValueError("a shared table cannot also have `rows` or `groups`")
        return self


class Metric(Record):
    label: Label
    sql: Sql
    """An aggregate over `table`; or, without one, arithmetic on other metrics."""
    table: str | None = None
    where: Sql | None = None
    date: str | None = None
    monthly: bool = False
    """Each row stands for a whole month, so a period cannot be finer."""
    default_period: Annotated[str, AfterValidator(_period)] | None = None
    unit: str = ""
    words: tuple[str, ...] = ()
    remainder: bool = False
    """It is what is left of a budget: one metric minus another."""

    @cached_property
    def additive(self) -> bool:
        """Whether the figures of its parts add up to that of the whole."""
        return self.remainder or (self.kind in ("sum", "count") and not expression(self.sql).find(exp.Distinct))

    @property
    def divides(self) -> bool:
        return expression(self.sql).find(exp.Div) is not None

    @cached_property
    def kind(self) -> Literal["sum", "count", "average", "other"]:
        node = expression(self.sql)
        if isinstance(node, exp.Round):
            node = node.this
        if isinstance(node, exp.Sum):
            return "sum"
        return "count" if isinstance(node, exp.Count) else "average" if isinstance(node, exp.Avg) else "other"

    @cached_property
    def operands(self) -> list[str]:
        """The columns that it aggregates, or the metrics that it combines."""
        return list(dict.fromkeys(column.name for column in expression(self.sql).find_all(exp.Column)))

    @model_validator(mode="after")
    def _one_figure(self) -> Self:
        if self.table and not _aggregates(self.sql):
            raise ValueError("`sql` must be an aggregate, such as sum(amount)")
        if self.remainder and (self.table or not re.fullmatch(r"\w+ - \w+", expression(self.sql).sql())):
            raise ValueError("a `remainder` must be one metric minus another, such as budget - spend")
        return self


class Relative(Record):
    """Words such as "my department", whose value depends on who says them."""

    words: tuple[str, ...]
    sql: Sql
    label: Label | None = None
    """What to call its values, where it gives several that count as one group."""


class Dimension(Record):
    label: Label
    column: Place
    words: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Other names for its values."""
    labels: dict[str, Label] = Field(default_factory=dict)
    """How to show those of its values that are codes."""
    after: tuple[str, ...] = ()
    """A value that several dimensions share is this one's after these words."""
    relative: tuple[Relative, ...] = ()
    people: bool = False
    """Its values are the full names of colleagues."""

    @property
    def table(self) -> str:
        return self.column.partition(".")[0]


class Catalog(Record):
    version: Literal[1] = 1
    fiscal_year_starts: int = Field(default=1, ge=1, le=12)
    tables: dict[Name, TableEntry] = Field(default_factory=dict)
    metrics: dict[Name, Metric] = Field(default_factory=dict)
    dimensions: dict[Name, Dimension] = Field(default_factory=dict)
    glossary: dict[str, str] = Field(default_factory=dict)

    def source(self, table: str) -> tuple[str, str]:
        schema, _, name = (self.tables[table].source or table).rpartition(".")
        return schema or "public", name

    def parts(self, metric: str) -> dict[str, Metric]:
        """The metrics over tables that make up this one."""
        entry = self.metrics[metric]
        return {metric: entry} if entry.table else {name: self.metrics[name] for name in entry.operands}

    def mixed_units(self, metric: str) -> list[str]:
        """The units of the metrics that this one adds or subtracts. With more than one, it means nothing."""
        entry = self.metrics[metric]
        if entry.table or expression(entry.sql).find(exp.Mul, exp.Div):
            return []
        return list(dict.fromkeys(part.unit for part in self.parts(metric).values() if part.unit))

    @model_validator(mode="after")
    def _connected(self) -> Self:
        tables = [metric.table for metric in self.metrics.values() if metric.table]
        tables += [dimension.table for dimension in self.dimensions.values()]
        for entry in self.tables.values():
            tables += [place.partition(".")[0] for place in (*entry.listing, *entry.references.values())]
        _require(tables, set(self.tables), "tables")
        _require([entry.whole for entry in self.tables.values() if entry.whole], set(self.dimensions), "dimensions")
        combined = [name for metric in self.metrics.values() if not metric.table for name in metric.operands or [""]]
        _require(combined, {name for name, metric in self.metrics.items() if metric.table}, "metrics with a table")
        return self


def _require(names: list[str], known: set[str], section: str) -> None:
    if missing := [name for name in names if name not in known]:
        raise ValueError(f"{missing[0]!r} is not among the {section}")


def load_catalog(path: Path) -> Catalog:
    try:
        return Catalog.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise Misconfigured(f"Cannot read the catalog {path} ({error}). Check CONSERJE_DATA_CATALOG.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top level"
        raise Misconfigured(f"The catalog {path} is not valid at {place}: {first['msg']}. Correct it.") from error
