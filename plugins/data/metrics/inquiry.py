"""What one task can draw on: the catalog as its caller may see it, and the request that it follows."""

from dataclasses import dataclass

from plugins.base import Job, Question, Retry
from plugins.base.outcomes import Option, Outcome
from plugins.data.catalog import Catalog
from plugins.data.metrics.compiler import Compiler
from plugins.data.request import Memory, Request
from plugins.data.sql.values import Values
from plugins.language.periods import Calendar


class Unresolved(Exception):
    """A field of a draft cannot be resolved. The outcome is what the call comes to."""

    def __init__(self, outcome: Outcome | str) -> None:
        self.outcome = Retry(reason=outcome) if isinstance(outcome, str) else outcome


@dataclass(frozen=True)
class Inquiry:
    job: Job
    source: Values
    compiler: Compiler
    values: dict[str, list[str]]
    """Each dimension's values."""
    memory: Memory
    """Empty unless the task follows another."""

    @classmethod
    async def open(cls, job: Job, source: Values) -> "Inquiry":
        catalog, tables = source.database.catalog, await source.database.tables(job.caller)
        values = {
            name: list(dict.fromkeys([*dimension.values, *await source.of_dimension(job.caller, table, column)]))
            for name, dimension in catalog.dimensions.items()
            if (table := tables.get(dimension.table)) and (column := dimension.column.partition(".")[2])
        }
        memory = Memory.of(job.state) if job.follows or job.asked else Memory()
        return cls(job, source, Compiler(catalog, tables), values, memory)

    @property
    def catalog(self) -> Catalog:
        return self.compiler.catalog

    @property
    def earlier(self) -> Request | None:
        """The request to revise, unless the catalog or the caller's access has changed under it."""
        request = self.memory.request
        if request is None or not set(request.metrics) <= self.compiler.metrics.keys():
            return None
        return request if {each.dimension for each in request.filters} <= self.values.keys() else None

    @property
    def calendar(self) -> Calendar:
        previous = self.earlier.periods[-1] if self.earlier and self.earlier.periods else None
        return Calendar(self.job.requested_at.date(), self.catalog.fiscal_year_starts, previous)

    @property
    def question(self) -> str:
        """The goal with what it follows on from."""
        return f"{self.memory.question[-300:]} {self.job.goal}".strip()

    def ask(self, text: str, options: tuple[Option, ...] = ()) -> Question:
        """The reply counts as a follow-up, so an unrelated request must not be left there for it to revise."""
        return Question(text=text, options=options, state=self.memory.state)
