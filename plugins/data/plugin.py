"""The data specialist's tools, and what its model is shown."""

from dataclasses import replace
from weakref import finalize

from semantic_kernel.functions import kernel_function

from plugins.base import DECLINE, Briefing, Call, Caller, Embedder, Evidence, Job, Outcome, Plugin, Schema
from plugins.base.errors import Misconfigured
from plugins.data import outline
from plugins.data.arguments import MetricArguments, SelectArguments
from plugins.data.likeness import Likeness
from plugins.data.metrics.figures import Figures
from plugins.data.metrics.inquiry import Inquiry
from plugins.data.metrics.metric import measure
from plugins.data.selection import Selection
from plugins.data.sql.database import Database
from plugins.data.sql.values import Values


class DataPlugin(Plugin):
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self.likeness = Likeness(embedder)
        self._database, self._values = database, Values(database)
        self._selections: dict[int, Selection] = {}

    async def inquiry(self, job: Job) -> Inquiry:
        inquiry = await Inquiry.open(job, self._values)
        if not inquiry.compiler.tables:
            raise Misconfigured(
                "No table of the company database can be read yet. Set CONSERJE_DATA_SHARED or install the views."
            )
        return inquiry

    async def begin(self, job: Job, call: Call) -> Briefing:
        inquiry = await self.inquiry(job)
        offers: dict[str, Schema | None] = {"select": None, DECLINE: None}
        background = [await outline.tables(inquiry, self.likeness)]
        if inquiry.compiler.metrics:
            offers = {"metric": None, **offers}
            background.insert(0, await outline.metrics(inquiry, self.likeness))
        request = "\n".join([job.goal, *outline.glossary(inquiry), *_previous(inquiry)])
        return Briefing(background="\n".join(background), request=request, offers=offers)

    @kernel_function
    async def metric(self, draft: MetricArguments, job: Job) -> Outcome:
        """Get listed metrics, and compare them."""
        return await measure(draft, await self.inquiry(job))

    @kernel_function
    async def select(self, draft: SelectArguments, job: Job) -> Outcome:
        """Run one SELECT, for what no metric measures."""
        if id(job) not in self._selections:
            # A copy, because holding the job itself would keep it alive.
            self._selections[id(job)] = Selection(await self.inquiry(replace(job)))
            finalize(job, self._selections.pop, id(job), None)
        return await self._selections[id(job)].run(draft)

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool | None:
        return await self._database.may_read(caller, evidence)


def _previous(inquiry: Inquiry) -> list[str]:
    if (earlier := inquiry.earlier) is None or not earlier.metrics:
        return [f"It follows: {inquiry.memory.question[-300:]}"] if inquiry.memory.question else []
    labels = [Figures(inquiry, earlier).label(reading) for reading in earlier.readings(frozenset())[:4]]
    joiner = " ÷ " if earlier.compare == "ratio" and len(labels) == 2 else "; "
    lines = [f"Previous request, which `metric` revises: {joiner.join(labels)}"]
    if shown := inquiry.memory.shown:
        lines.append(f"Its rows ({shown.dimension}): {'|'.join(shown.values)}")
    return lines
