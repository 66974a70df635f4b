"""Free SQL: a model's query, run through both walls and shown for what it is."""

from dataclasses import dataclass, field

from plugins.base import Finding, Handle, NotFound, Outcome, Retry, Stated, Table
from plugins.data import wording
from plugins.data.arguments import SelectArguments
from plugins.data.cells import Formats
from plugins.data.errors import BadQuery, UnknownName
from plugins.data.metrics.inquiry import Inquiry
from plugins.data.request import Memory
from plugins.data.results import SHOWN_ROWS, cite, counted, figure
from plugins.data.spelling import name_words
from plugins.data.sql.database import Result
from plugins.language.lexicon import listed

REPAIRS = 2
NAME_REPAIRS = 1
"""A model that invents a name twice is looking for something that is not there."""
_LABELS = {"id", "year", "ano", "code", "codigo", "zip"}
_EMPTY = "No rows. Check the values and dates and query again, or repeat this query if none is the answer."


@dataclass
class Selection:
    """One task's attempts at a query."""

    inquiry: Inquiry
    failed: list[str] = field(default_factory=list)
    inventions: int = 0
    found_nothing: bool = False

    async def run(self, draft: SelectArguments) -> Outcome:
        job, sql = self.inquiry.job, draft.sql.strip()
        if sql in self.failed:
            # The model is going round in circles, and asking again would only cost the employee another wait.
            return NotFound(reason=wording.FAILED(job.language))
        try:
            result = await self.inquiry.source.database.query(job.caller, sql)
        except BadQuery as error:
            return self._failed(sql, error)
        if not result.relations:
            return self._failed(sql, BadQuery("The query reads no table. Use the listed tables, or decline."))
        if all(value is None or (result.partial and value == 0) for row in result.rows for value in row):
            if not (draft.once or self.found_nothing) and len(self.failed) < REPAIRS:
                self.found_nothing = True
                return Retry(reason=_EMPTY)
            if result.partial:
                return NotFound(reason=wording.NONE_VISIBLE(job.language, scope=""))
            if draft.once or result.rows:
                return NotFound(reason=wording.NO_MATCH(job.language))
        return await self._state(sql, result)

    def _failed(self, sql: str, error: BadQuery) -> Outcome:
        self.failed.append(sql)
        self.inventions += isinstance(error, UnknownName)
        if len(self.failed) > REPAIRS or self.inventions > NAME_REPAIRS:
            return NotFound(reason=wording.FAILED(self.inquiry.job.language))
        return Retry(reason=str(error))

    async def _state(self, sql: str, result: Result) -> Outcome:
        caller, language = self.inquiry.job.caller, self.inquiry.job.language
        formats = Formats.of(caller, language)
        labels = [bool(_LABELS & set(name_words(column)[-1:])) for column in result.columns]
        rows = tuple(
            tuple(formats.cell(value, label=label) for value, label in zip(row, labels, strict=True))
            for row in result.rows[:SHOWN_ROWS]
        )
        single = len(result.rows) == 1 and len(result.columns) == 1 and not result.truncated
        body = rows[0][0] if single else await counted(self.inquiry.source.database, caller, sql, result, formats)
        source = wording.FROM_QUERY(language, tables=listed([t.name for t in result.relations], language))
        statement, others = f"{source}: {body}.", None
        if result.partial:
            others = f"{statement} {wording.PARTIAL_FOR_OTHERS(language, scope='')}"
            statement = f"{statement} {wording.PARTIAL(language, scope='')}"
        evidence = cite(caller, sql, result, statement)
        cells = zip(result.columns, result.rows[0], labels, strict=True) if len(result.rows) == 1 else ()
        finding = Finding(
            statement=statement,
            for_others=others,
            status="inferred",
            evidence=(evidence.id,),
            figures=tuple(each for column, value, label in cells if not label for each in figure(column, value)),
            table=None if single or not rows else Table(columns=result.columns, rows=rows),
            handles=self._people(rows),
        )
        return Stated(findings=(finding,), evidence=(evidence,), state=Memory(question=self.inquiry.question).state)

    def _people(self, rows: tuple[tuple[str, ...], ...]) -> tuple[Handle, ...]:
        """From the first column that holds nothing but people whom the catalog knows."""
        entries = self.inquiry.catalog.dimensions
        known = {value for name, values in self.inquiry.values.items() if entries[name].people for value in values}
        names = next((column for column in zip(*rows, strict=True) if set(column) <= known), ())
        return tuple(Handle(kind="person", ref=name) for name in names)
