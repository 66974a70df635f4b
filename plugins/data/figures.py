"""A request run and put into words, with what row security did to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from plugins.base import Evidence, Figure, Finding, Job, Nothing, Outcome, Stated, Status, Table
from plugins.base.errors import Misconfigured
from plugins.data import wording
from plugins.data.cells import Formats
from plugins.data.compiler import Compiler
from plugins.data.database import Database, Result
from plugins.data.errors import BadQuery, TooSlow
from plugins.data.request import Memory, Reading, Request
from plugins.data.results import SHOWN_ROWS, cite, counted, figure
from plugins.language.periods import Calendar, Period, months_from

NAMED_IN_SCOPE = 5


@dataclass(frozen=True)
class Scope:
    """What the caller sees of the rows that a reading is about."""

    partial: bool = False
    hidden: bool = False
    """The reading names something of which the caller sees nothing."""
    visible: tuple[str, ...] = ()

    @property
    def named(self) -> str:
        return f" ({', '.join(self.visible)})" if 0 < len(self.visible) <= NAMED_IN_SCOPE else ""


Told = tuple[Finding, tuple[Evidence, ...]]


@dataclass(frozen=True)
class Figures:
    database: Database
    compiler: Compiler
    job: Job
    request: Request

    @cached_property
    def _formats(self) -> Formats:
        return Formats.of(self.job.caller, self.job.language)

    @cached_property
    def _describer(self) -> wording.Describer:
        return wording.Describer(self.compiler.catalog, self._formats)

    async def state(self, question: str) -> Outcome:
        additive = frozenset(name for name, metric in self.compiler.metrics.items() if metric.kind in ("sum", "count"))
        readings = self.request.readings(additive)
        told = [await self._tell(reading) for reading in readings]
        if not any(evidence for _, evidence in told):
            return Nothing(reason=told[0][0].statement, final=True)
        # A total that includes something hidden is left out: its parts say which.
        several = [len(readings) > 1 and any(len(each.values) > 1 for each in r.filters) for r in readings]
        told = [each for each, total in zip(told, several, strict=True) if each[1] or not total]
        return Stated(
            findings=tuple(finding for finding, _ in told),
            evidence=tuple(item for _, evidence in told for item in evidence),
            state=Memory(question=question, request=self.request).state,
        )

    async def _tell(self, asked: Reading) -> Told:
        reading = self._dated(asked)
        label, language = self._describer.reading(reading, self._amount_unit(reading)), self.job.language
        sql = self.compiler.sql(reading)
        result = await self._query(sql)
        scope = await self._scope(reading, result)
        empty = not result.rows or (not reading.by and not reading.rows and not result.rows[0][-1])
        if scope.hidden:
            return _unknown(wording.HIDDEN(language, reading=label, scope=scope.named))
        if empty and scope.partial:
            return _unknown(f"{label}: {wording.NONE_VISIBLE(language, scope=scope.named)}")
        body, figures, table = await self._body(reading, label, sql, result)
        if body is None:
            return _unknown(f"{label}: {wording.NO_ROWS(language)}")
        evidence, notes = [], [wording.NO_ROWS(language)] if not result.rows or result.rows == [(None,)] else []
        if total := await self._total(reading, result):
            notes.append(total[0].text)
            evidence, figures = [total[0]], total[1]
        statement = " ".join([f"{label}: {body}.", *notes, *self._caveats(scope)])
        evidence.insert(0, cite(self.job.caller, sql, result, statement, self.compiler.metrics[reading.metric].table))
        widened = asked.period is not None and asked.period != reading.period
        status: Status = "verified" if self.request.certain and not widened else "inferred"
        ids = tuple(item.id for item in evidence)
        return Finding(statement=statement, status=status, evidence=ids, figures=figures, table=table), tuple(evidence)

    def _caveats(self, scope: Scope) -> Iterator[str]:
        language = self.job.language
        if scope.partial:
            yield wording.PARTIAL(language, scope=scope.named)
        if self.request.ignored:
            yield wording.IGNORED(language, words=wording.quoted(self.request.ignored, language))

    async def _total(self, reading: Reading, listed: Result) -> tuple[Evidence, tuple[Figure, ...]] | None:
        """What a whole list or breakdown adds up to."""
        metric, whole = self.compiler.metrics[reading.metric], reading.but(rows=False, by=(), order=None)
        if metric.kind != "sum" or reading.top or len(listed.rows) < 2:
            return None
        result = await self._query(sql := self.compiler.sql(whole))
        text = wording.IN_ALL(self.job.language, total=self._formats.cell(result.rows[0][0], metric.unit))
        figures = figure(self._describer.reading(whole, metric.unit), result.rows[0][0], metric.unit)
        return cite(self.job.caller, sql, result, text, metric.table), figures

    async def _query(self, sql: str) -> Result:
        try:
            return await self.database.query(self.job.caller, sql)
        except TooSlow:
            raise
        except BadQuery as error:
            raise Misconfigured(
                "The catalog does not fit the database. Have an operator run `conserje data tables`."
            ) from error

    def _dated(self, reading: Reading) -> Reading:
        """With the metric's default period, and in whole months where its rows are months."""
        catalog, period = self.compiler.catalog, reading.period
        if period is None and (default := catalog.metrics[reading.metric].default_period):
            found = Calendar(self.job.now.date(), catalog.fiscal_year_starts).find(default)
            period = found[0].period if found else None
        if period and any(part.monthly for part in catalog.parts(reading.metric).values()):
            first, last = (day and day.replace(day=1) for day in (period.first, period.last))
            period = Period(first, last and months_from(last, 1).last, period.months)
        return reading.but(period=period)

    async def _scope(self, reading: Reading, result: Result) -> Scope:
        wholes = {table.entry.whole for table in result.relations if table.partial_for(self.job.caller)}
        whole = wholes.pop() if len(wholes) == 1 else None
        if not whole or not self.compiler.supports(reading.metric, whole):
            return Scope(partial=result.partial)
        asked = {value for f in reading.filters if f.dimension == whole and not f.exclude for value in f.values}
        summed = self.compiler.metrics[reading.metric].kind == "sum"
        if len(asked) == 1 and summed and result.rows and result.rows[0][-1]:
            return Scope()  # the one thing that was asked about has rows, so it is visible
        seen = await self._query(self.compiler.sql(Reading(metric=reading.metric, by=(whole,))))
        visible = tuple(sorted(str(row[0]) for row in seen.rows))
        if not asked or seen.truncated:
            return Scope(partial=True, visible=visible)
        unseen = asked - set(visible)
        return Scope(partial=bool(unseen), hidden=bool(unseen) and (unseen == asked or not reading.by), visible=visible)

    async def _body(
        self, reading: Reading, label: str, sql: str, result: Result
    ) -> tuple[str | None, tuple[Figure, ...], Table | None]:
        metric = self.compiler.metrics[reading.metric]
        if not reading.by and not reading.rows:
            value = result.rows[0][0]
            if value is None and metric.kind != "sum":
                return None, (), None
            return self._formats.cell(value or 0, metric.unit), figure(label, value or 0, metric.unit), None
        table = self._listing(reading, result) if reading.rows else self._breakdown(reading, result)
        if len(result.rows) == 1 and reading.by:
            *groups, cell = table.rows[0]
            return f"{cell} ({', '.join(groups)})", figure(label, result.rows[0][-1], metric.unit), None
        amount, places = self.compiler.amount(reading.metric), self.compiler.listing(reading.metric)
        if len(result.rows) == 1 and reading.rows and amount in places:
            value, unit = result.rows[0][places.index(amount)], self._amount_unit(reading)
            return self._formats.cell(value, unit), figure(label, value, unit), table
        return (
            await counted(self.database, self.job.caller, sql, result, self._formats),
            (),
            table if table.rows else None,
        )

    def _amount_unit(self, reading: Reading) -> str:
        table = self.compiler.metrics[reading.metric].table
        return next(
            (metric.unit for metric in self.compiler.metrics.values() if metric.table == table and metric.unit), ""
        )

    def _breakdown(self, reading: Reading, result: Result) -> Table:
        metric = self.compiler.metrics[reading.metric]
        return Table(
            columns=(
                *(self._describer.name(name).capitalize() for name in reading.by),
                metric.label(self.job.language),
            ),
            rows=tuple(
                (*map(self._describer.group, reading.by, row), self._formats.cell(row[-1], metric.unit))
                for row in result.rows[:SHOWN_ROWS]
            ),
        )

    def _listing(self, reading: Reading, result: Result) -> Table:
        places, amount = self.compiler.listing(reading.metric), self.compiler.amount(reading.metric)
        headings = self.compiler.catalog.tables[self.compiler.metrics[reading.metric].table or ""].listing
        units = [self._amount_unit(reading) if place == amount else None for place in places]
        return Table(
            columns=tuple(headings[place](self.job.language) for place in places),
            rows=tuple(tuple(map(self._listed, row, units)) for row in result.rows[:SHOWN_ROWS]),
        )

    def _listed(self, value: object, unit: str | None) -> str:
        """A whole number other than the amount is likely a year or a reference, which separators would garble."""
        return self._formats.cell(value, unit or "", label=unit is None and isinstance(value, int))


def _unknown(statement: str) -> Told:
    return Finding(statement=statement, status="unknown"), ()
