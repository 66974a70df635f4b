"""Free SQL: a model's query, run through both walls and shown for what it is."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from plugins.base import Finding, Job, Nothing, Outcome, Retry, Stated, Table
from plugins.data import wording
from plugins.data.cells import Formats
from plugins.data.database import Database, Result
from plugins.data.errors import BadQuery, UnknownName
from plugins.data.linking import Links, name_words
from plugins.data.repair import mend
from plugins.data.request import Memory
from plugins.data.results import SHOWN_ROWS, cite, counted, figure

SMALL_SQL_CHARACTERS = 450
REPAIRS = 2
NAME_REPAIRS = 1
"""A model that invents a name twice is looking for something that is not there."""
_LABELS = {"id", "year", "ano", "code", "codigo", "zip"}


class SelectArguments(BaseModel):
    sql: str = Field(description="One PostgreSQL SELECT over the listed tables.", max_length=6000)


@dataclass
class Selection:
    """One task's attempts at a query."""

    database: Database
    job: Job
    question: str
    links: Links
    failed: list[str] = field(default_factory=list)
    inventions: int = 0

    async def run(self, written: str) -> Outcome:
        caller, small, sql = self.job.caller, self.job.profile == "small", written
        if written in self.failed or (small and len(written) >= SMALL_SQL_CHARACTERS):
            # The model is going round in circles, and asking again would only cost the employee another wait.
            return Nothing(reason=wording.FAILED(self.job.language))
        try:
            if small:
                sql = mend(written, await self.database.tables(caller), self.links)
            result = await self.database.query(caller, sql)
        except BadQuery as error:
            return self._failed(written, error)
        if not result.relations:
            return self._failed(written, BadQuery("The query reads no table. Use the listed tables, or decline."))
        return await self._state(sql.strip(), result)

    def _failed(self, sql: str, error: BadQuery) -> Outcome:
        self.failed.append(sql)
        self.inventions += isinstance(error, UnknownName)
        if len(self.failed) > REPAIRS or self.inventions > NAME_REPAIRS:
            return Nothing(reason=wording.FAILED(self.job.language))
        return Retry(reason=str(error))

    async def _state(self, sql: str, result: Result) -> Outcome:
        language, formats = self.job.language, Formats.of(self.job.caller, self.job.language)
        blank = all(value is None or (result.partial and value == 0) for row in result.rows for value in row)
        if blank and result.partial:
            return Nothing(reason=wording.NONE_VISIBLE(language, scope=""))
        if blank:
            return Nothing(reason=f"{wording.NO_MATCH(language)} {wording.QUERY(language, sql=sql)}")
        labels = [bool(_LABELS & set(name_words(column)[-1:])) for column in result.columns]
        rows = tuple(
            tuple(formats.cell(value, label=label) for value, label in zip(row, labels, strict=True))
            for row in result.rows[:SHOWN_ROWS]
        )
        single = len(result.rows) == 1 and len(result.columns) == 1 and not result.truncated
        body = rows[0][0] if single else await counted(self.database, self.job.caller, sql, result, formats)
        source = wording.FROM_QUERY(language, tables=wording.listed([t.name for t in result.relations], language))
        statement = f"{source}: {body}." + (f" {wording.PARTIAL(language, scope='')}" if result.partial else "")
        evidence = cite(self.job.caller, sql, result, statement)
        finding = Finding(
            statement=statement,
            status="inferred",
            evidence=(evidence.id,),
            figures=figure(result.columns[0], result.rows[0][0]) if single else (),
            table=None if single else Table(columns=result.columns, rows=rows),
        )
        return Stated(findings=(finding,), evidence=(evidence,), state=Memory(question=self.question).state)
