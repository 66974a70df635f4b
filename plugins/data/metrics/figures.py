"""One reading run and put into words, with what row security did to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from plugins.base import Caption, Evidence, Figure, Finding, Handle, Table
from plugins.base.errors import Misconfigured
from plugins.data import wording
from plugins.data.cells import Formats
from plugins.data.errors import BadQuery, TooSlow
from plugins.data.metrics.inquiry import Inquiry
from plugins.data.request import Filter, Reading, Request
from plugins.data.results import SHOWN_ROWS, cite, counted, figure
from plugins.data.sql.database import Result, Row
from plugins.language.lexicon import listed
from plugins.language.periods import Period, months_from
from plugins.text.phrases import Language, Phrase

NAMED_IN_SCOPE = 5


def number(cell: Any) -> Decimal:
    """A sum over no rows is nought."""
    return Decimal(str(cell or 0))


@dataclass(frozen=True)
class Scope:
    """What the caller sees of the rows that a reading is about."""

    partial: bool = False
    hidden: bool = False
    """The reading names something of which the caller sees nothing."""
    visible: tuple[str, ...] = ()
    dimension: str | None = None
    """The one whose values are `visible`."""

    @property
    def named(self) -> str:
        return f" ({', '.join(self.visible)})" if 0 < len(self.visible) <= NAMED_IN_SCOPE else ""

    def cuts(self, by: Sequence[str]) -> bool:
        """Whether a figure of this breakdown may lack some of its own rows."""
        return self.partial and self.dimension not in by


@dataclass(frozen=True)
class Told:
    """A finding, with what a comparison needs of it. One with no evidence says why there is no figure."""

    reading: Reading
    finding: Finding
    evidence: tuple[Evidence, ...] = ()
    sentences: tuple[str, ...] = ()
    """The statement without its caveats."""
    rows: Sequence[Row] = ()
    truncated: bool = False
    scope: Scope = Scope()
    shown: Filter | None = None

    @property
    def value(self) -> Decimal:
        return number(self.rows[0][-1])

    def but(self, **changes: object) -> "Told":
        return replace(self, finding=self.finding.model_copy(update=changes))

    def noting(self, note: str) -> "Told":
        others = self.finding.for_others and f"{self.finding.for_others} {note}"
        return self.but(statement=f"{self.finding.statement} {note}", for_others=others)


@dataclass(frozen=True)
class Figures:
    inquiry: Inquiry
    request: Request

    @property
    def language(self) -> Language:
        return self.inquiry.job.language

    @cached_property
    def formats(self) -> Formats:
        return Formats.of(self.inquiry.job.caller, self.language)

    @cached_property
    def describer(self) -> wording.Describer:
        return wording.Describer(self.inquiry.catalog, self.formats)

    def label(self, reading: Reading, *, dated: bool = True) -> str:
        return self.describer.reading(reading, self.inquiry.compiler.amount_unit(reading.metric), dated=dated)

    def unknown(self, reading: Reading, reason: str) -> Finding:
        return Finding(statement=f"{self.label(reading)}: {reason}", status="unknown")

    def row_count(self, shown: int, total: int, *, download: bool = True) -> str:
        return wording.row_count(shown, total, total, self.formats, download=download)

    def group_name(self, reading: Reading, row: Row) -> str:
        return ", ".join(self._group_cells(reading, row))

    def _group_cells(self, reading: Reading, row: Row) -> list[str]:
        *cells, last = map(self.describer.group, reading.by, row)
        return [*cells, f"{last} ({reading.part})" if reading.part else last]

    def narrowed(self, reading: Reading, scope: Scope) -> Reading:
        """Labelled as the visible part's, where that is all that it covers."""
        if not scope.cuts(reading.by):
            return reading
        names = listed(scope.visible, self.language) if scope.named else wording.VISIBLE_PART(self.language)
        return reading.but(part=wording.ONLY(self.language, names=names))

    async def tell(self, asked: Reading) -> Told:
        reading, compiler = self.dated(asked), self.inquiry.compiler
        if len(units := compiler.catalog.mixed_units(reading.metric)) > 1:
            return Told(reading, self.unknown(reading, wording.MIXED(self.language, one=units[0], other=units[1])))
        result = await self._query(sql := compiler.sql(reading))
        scope = await self._scope(reading, result)
        if lacking := self._lacking(reading, result, scope):
            return Told(reading, lacking, scope=scope)
        if not reading.rows and not compiler.metrics[reading.metric].additive:
            reading = self.narrowed(reading, scope)
        sentences, figures, table = await self._body(reading, sql, result)
        if not result.rows or result.rows == [(None,)]:
            sentences.append(wording.NO_ROWS(self.language))
        evidence = []
        if total := await self._total(reading, result):
            sentences.append(total[0].text)
            evidence, figures = [total[0]], (*total[1], *figures)
        source = compiler.metrics[reading.metric].table
        cited = cite(self.inquiry.job.caller, sql, result, " ".join(sentences), source)
        evidence.insert(0, cited.model_copy(update={"caption": self._caption(reading)}))
        widened = asked.period is not None and asked.period != reading.period
        finding = Finding(
            statement="",
            status="verified" if self.request.certain and not widened else "inferred",
            evidence=tuple(item.id for item in evidence),
            figures=figures,
            table=table,
        )
        told = Told(reading, finding, tuple(evidence), rows=result.rows, truncated=result.truncated, scope=scope)
        return self.showing(self.worded(told, sentences), result.rows[:SHOWN_ROWS])

    def worded(self, told: Told, sentences: Sequence[str]) -> Told:
        language, sentences = self.language, tuple(filter(None, sentences))
        notes = [
            wording.TAKEN_AS(
                language,
                words=wording.quoted([each.said], language),
                values=each.group or listed(each.values, language),
            )
            for each in told.reading.filters
            if each.said
        ]
        if self.request.ignored:
            notes.append(wording.IGNORED(language, words=wording.quoted(self.request.ignored, language)))

        def statement(opening: Phrase, closing: Phrase) -> str:
            if told.reading.part:
                return " ".join([opening(language, scope=told.scope.named), *sentences, *notes])
            return " ".join([*sentences, *[closing(language, scope=told.scope.named)] * told.scope.partial, *notes])

        own = statement(wording.ONLY_PART, wording.PARTIAL)
        others = statement(wording.ONLY_PART_FOR_OTHERS, wording.PARTIAL_FOR_OTHERS)
        told = told.but(caveat=wording.PARTIAL_FOR_OTHERS(language, scope=told.scope.named) * told.scope.partial)
        return replace(told, sentences=sentences).but(statement=own, for_others=None if others == own else others)

    def joined(
        self, sides: Sequence[Told], sentences: Sequence[str], figures: tuple[Figure, ...], working: tuple[str, ...]
    ) -> Told:
        """One finding that rests on several, and is no surer than the least sure of them."""
        evidence = tuple(item for side in sides for item in side.evidence)
        scope = next((side.scope for side in sides if side.scope.partial), sides[0].scope)
        told = replace(sides[0], evidence=evidence, scope=scope).but(
            evidence=tuple(item.id for item in evidence),
            status="verified" if all(side.finding.status == "verified" for side in sides) else "inferred",
            figures=figures,
            working=working,
        )
        return self.worded(told, sentences)

    def showing(self, told: Told, rows: Sequence[Row]) -> Told:
        """Record who or what the rows are, in order, for "them" and "the second one"."""
        reading, entries = told.reading, self.inquiry.catalog.dimensions
        if reading.rows:
            people = {entry.column: name for name, entry in entries.items() if entry.people}
            columns = [people.get(place, "") for place in self.inquiry.compiler.listing(reading.metric)]
        else:
            columns = list(reading.by)
        named = sorted((name for name in columns if name in entries), key=lambda name: not entries[name].people)
        if not named:
            return told
        values = tuple(str(cell) for row in rows if (cell := row[columns.index(named[0])]) is not None)
        handles = tuple(Handle(kind="person", ref=value) for value in values if entries[named[0]].people)
        return replace(told, shown=Filter(dimension=named[0], values=values)).but(handles=handles)

    def _lacking(self, reading: Reading, result: Result, scope: Scope) -> Finding | None:
        """Why there is no figure, where nought would mislead."""
        language, metric = self.language, self.inquiry.compiler.metrics[reading.metric]
        single = not reading.by and not reading.rows
        empty = not result.rows or (single and not result.rows[0][-1])
        if scope.hidden:
            statement = wording.HIDDEN(language, reading=self.label(reading), scope=scope.named)
            return Finding(statement=statement, status="unknown")
        if empty and reading.period and reading.period.first and reading.period.first > self.inquiry.calendar.today:
            return self.unknown(reading, wording.NOT_YET(language))
        if empty and scope.partial:
            return self.unknown(reading, wording.NONE_VISIBLE(language, scope=scope.named))
        if single and result.rows[0][0] is None and metric.kind != "sum":
            return self.unknown(reading, (wording.NO_DIVISOR if metric.divides else wording.NO_ROWS)(language))
        return None

    async def _total(self, reading: Reading, shown: Result) -> tuple[Evidence, tuple[Figure, ...]] | None:
        """What a whole list or breakdown adds up to."""
        metric, whole = self.inquiry.compiler.metrics[reading.metric], reading.but(rows=False, by=(), order=None)
        if metric.kind != "sum" or reading.top or len(shown.rows) < 2 or any(b.of_groups for b in reading.bounds):
            return None
        result = await self._query(sql := self.inquiry.compiler.sql(whole))
        text = wording.IN_ALL(self.language, total=self.formats.cell(result.rows[0][0], metric.unit))
        figures = figure(self.label(whole), result.rows[0][0], metric.unit)
        return cite(self.inquiry.job.caller, sql, result, text, metric.table), figures

    async def _query(self, sql: str) -> Result:
        try:
            return await self.inquiry.source.database.query(self.inquiry.job.caller, sql)
        except TooSlow:
            raise
        except BadQuery as error:
            raise Misconfigured(
                "The catalog does not fit the database. Have an operator run `conserje data tables`."
            ) from error

    def dated(self, reading: Reading) -> Reading:
        """With the metric's default period, and in whole months where its rows are months."""
        catalog, period = self.inquiry.catalog, reading.period
        if period is None and (default := catalog.metrics[reading.metric].default_period):
            found = replace(self.inquiry.calendar, previous=None).find(default)
            period = found[0].period if found else None
        if period and any(part.monthly for part in catalog.parts(reading.metric).values()):
            first, last = (day and day.replace(day=1) for day in (period.first, period.last))
            period = Period(first, last and months_from(last, 1).last, period.months)
        return reading.but(period=period)

    async def _scope(self, reading: Reading, result: Result) -> Scope:
        wholes = {table.entry.whole for table in result.relations if table.partial_for(self.inquiry.job.caller)}
        whole = wholes.pop() if len(wholes) == 1 else None
        if not whole or not self.inquiry.compiler.supports(reading.metric, whole):
            return Scope(partial=result.partial)
        asked = {value for f in reading.filters if f.dimension == whole and not f.exclude for value in f.values}
        summed = self.inquiry.compiler.metrics[reading.metric].kind == "sum"
        if len(asked) == 1 and summed and result.rows and result.rows[0][-1]:
            return Scope()  # the one thing that was asked about has rows, so it is visible
        seen = await self._query(self.inquiry.compiler.sql(Reading(metric=reading.metric, by=(whole,))))
        visible = tuple(sorted(str(row[0]) for row in seen.rows))
        if not asked or seen.truncated:
            return Scope(partial=True, visible=visible, dimension=whole)
        unseen = asked - set(visible)
        hidden = bool(unseen) and (unseen == asked or not reading.by)
        return Scope(partial=bool(unseen), hidden=hidden, visible=visible, dimension=whole)

    async def _body(
        self, reading: Reading, sql: str, result: Result
    ) -> tuple[list[str], tuple[Figure, ...], Table | None]:
        compiler, label = self.inquiry.compiler, self.label(reading)
        unit = compiler.metrics[reading.metric].unit
        if not reading.by and not reading.rows:
            value = result.rows[0][0] or 0
            return [f"{label}: {self.formats.cell(value, unit)}."], figure(label, value, unit), None
        table = self._listing(reading, result) if reading.rows else self.breakdown(reading, result.rows)
        amount, places = compiler.amount(reading.metric), compiler.listing(reading.metric)
        if len(result.rows) == 1 and reading.rows and amount in places:
            value, unit = result.rows[0][places.index(amount)], compiler.amount_unit(reading.metric)
            return [f"{label}: {self.formats.cell(value, unit)}."], figure(label, value, unit), table
        count = await counted(self.inquiry.source.database, self.inquiry.job.caller, sql, result, self.formats)
        if reading.rows or not result.rows:
            return [f"{label}: {count}."], (), table if table.rows else None
        names = [", ".join(row[:-1]) for row in table.rows]
        named = zip(names, result.rows, strict=False)
        figures = tuple(each for name, row in named for each in figure(f"{name}: {label}", row[-1], unit))
        if len(result.rows) == 1:
            return [f"{names[0]}: {table.rows[0][-1]} ({label})."], figures, None
        sentences = [f"{label}: {count}."]
        if reading.order:
            tied = [name for name, row in zip(names, table.rows, strict=True) if row[-1] == table.rows[0][-1]]
            opening = wording.LOWEST if reading.order == "least" else wording.HIGHEST
            first = listed(tied, self.language)
            sentences.insert(0, opening(self.language, name=first, amount=table.rows[0][-1]))
        return sentences, figures, table

    def breakdown(self, reading: Reading, rows: Sequence[Row]) -> Table:
        unit = self.inquiry.compiler.metrics[reading.metric].unit
        return Table(
            columns=self._group_headings(reading),
            rows=tuple(
                (*self._group_cells(reading, row), self.formats.cell(row[-1], unit)) for row in rows[:SHOWN_ROWS]
            ),
        )

    def _group_headings(self, reading: Reading) -> tuple[str, ...]:
        metric = self.inquiry.compiler.metrics[reading.metric]
        return (*(self.describer.name(name).capitalize() for name in reading.by), metric.label(self.language))

    def _caption(self, reading: Reading) -> Caption:
        compiler = self.inquiry.compiler
        metric = compiler.metrics[reading.metric]
        if reading.rows:
            places, amount = compiler.listing(reading.metric), compiler.amount(reading.metric)
            labels = self.inquiry.catalog.tables[metric.table or ""].listing
            headings = tuple(labels[place](self.language) for place in places)
            units = tuple(compiler.amount_unit(reading.metric) if place == amount else None for place in places)
        else:
            headings, units = self._group_headings(reading), (*[None] * len(reading.by), metric.unit)
        return Caption(title=self.label(reading), headings=headings, units=units)

    def _listing(self, reading: Reading, result: Result) -> Table:
        caption = self._caption(reading)
        dimensions = {entry.column: name for name, entry in self.inquiry.catalog.dimensions.items()}
        names = [dimensions.get(place, "") for place in self.inquiry.compiler.listing(reading.metric)]
        worded = (map(self.describer.worded, names, row) for row in result.rows[:SHOWN_ROWS])
        return Table(
            columns=caption.headings, rows=tuple(tuple(map(self._listed, row, caption.units)) for row in worded)
        )

    def _listed(self, value: object, unit: str | None) -> str:
        """A whole number other than the amount is likely a year or a reference, which separators would garble."""
        return self.formats.cell(value, unit or "", label=unit is None and isinstance(value, int))
