"""The data specialist's tools, and its first step: settle what the catalog settles, and narrow the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import finalize

from plugins.base import (
    Briefing,
    Call,
    Caller,
    Embedder,
    Evidence,
    Foreign,
    Job,
    Nothing,
    Outcome,
    Plugin,
    Question,
    Tool,
)
from plugins.base.errors import Misconfigured
from plugins.data import briefings, wording
from plugins.data.database import Database
from plugins.data.inquiry import Gaps, Inquiry
from plugins.data.likeness import Likeness
from plugins.data.linking import Linker, Links, Place
from plugins.data.metric import MetricArguments, about_dates, measure
from plugins.data.request import Memory, Request
from plugins.data.selection import SelectArguments, Selection
from plugins.data.values import Values

TABLES_SHOWN = {"small": 4, "large": 8}
LEAST_COVERAGE = 0.5
"""A small model is asked only when more than this share of a question's words is found in the schema."""
IGNORABLE_WORDS = 2
OPTIONS_OFFERED = 8


@dataclass
class _Task:
    inquiry: Inquiry
    selection: Selection | None = None


class DataPlugin(Plugin):
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database, self._values, self._likeness = database, Values(database), Likeness(embedder)
        self._tasks: dict[int, _Task] = {}
        self._tools: list[Tool[Any]] = [
            Tool("metric", "Get a listed metric. Code reads the period from the task.", MetricArguments, self._metric),
            Tool("select", "Run one SELECT, for what no metric measures.", SelectArguments, self._select),
        ]

    async def tools(self) -> Sequence[Tool[Any]]:
        return self._tools

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome | None:
        inquiry = (await self._task(job)).inquiry
        if not inquiry.compiler.tables:
            raise Misconfigured(
                "No table of the company database can be read yet. Set CONSERJE_DATA_SHARED or install the views."
            )
        found = inquiry.candidates()
        if found.metrics and found.together and not inquiry.read(found.metrics)[1] and job.autonomy != "high":
            return await call("metric", MetricArguments(metric=found.metrics[0]))
        if job.profile == "small" and found.metrics and (step := await self._by_metric(inquiry, call)):
            return step
        return await self._by_query(job, inquiry)

    async def _by_metric(self, inquiry: Inquiry, call: Call) -> Briefing | Outcome | None:
        """For a small model. None leaves the question to free SQL."""
        if _about_rules(inquiry):
            return Foreign()
        await inquiry.translate(self._likeness)
        found = inquiry.candidates()
        request, gaps = inquiry.read(found.metrics if found.together else found.metrics[:1])
        kinds, unknown = {gap for gap, _ in gaps}, any(not term.known for _, term in gaps)
        if question := _about_names(inquiry, request, gaps):
            return question
        if found.together and "thing" not in kinds and (question := about_dates(inquiry, request, gaps)):
            return question
        if found.named and not found.together and all(term.of("metric") for _, term in gaps):
            return briefings.choice_of_metric(inquiry, found.metrics)
        if kinds - {"word"} or len(gaps) > IGNORABLE_WORDS or not found.metrics:
            return None
        if found.together:
            return await call("metric", MetricArguments(metric=found.metrics[0]))
        if metrics := found.metrics if found.named else await inquiry.resembling(found.metrics, self._likeness):
            return briefings.choice_of_metric(inquiry, metrics)
        labels = [inquiry.compiler.metrics[name].label(inquiry.job.language) for name in found.metrics]
        return None if unknown else _ask(inquiry, labels, request.but(metrics=(), guessed=False))

    async def _by_query(self, job: Job, inquiry: Inquiry) -> Briefing | Outcome:
        links = (await self._selection(job)).links
        found = inquiry.candidates()
        if job.profile == "large":
            return briefings.large(inquiry, links) if links.tables or found.metrics else Foreign()
        gaps = inquiry.read(found.metrics[:1])[1] if found.metrics else []
        if absent := [term.text for gap, term in gaps if gap == "thing" and term.folded in links.unlinked]:
            return Nothing(reason=wording.UNKNOWN(job.language, words=wording.quoted(absent, job.language)))
        if not links.tables or (links.coverage <= LEAST_COVERAGE and len(links.unlinked) > 1):
            return Foreign()
        return briefings.small_query(inquiry, links)

    async def _metric(self, arguments: MetricArguments, job: Job) -> Outcome:
        inquiry = (await self._task(job)).inquiry
        return await measure(arguments, replace(inquiry, terms=list(inquiry.terms)), self._database)

    async def _select(self, arguments: SelectArguments, job: Job) -> Outcome:
        return await (await self._selection(job)).run(arguments.sql)

    async def _task(self, job: Job) -> _Task:
        """What is known about a job, for as long as the job lives."""
        if id(job) not in self._tasks:
            # A copy, because holding the job itself would keep it alive.
            self._tasks[id(job)] = _Task(await Inquiry.open(replace(job), self._values))
            finalize(job, self._tasks.pop, id(job), None)
        return self._tasks[id(job)]

    async def _selection(self, job: Job) -> Selection:
        task = await self._task(job)
        if task.selection is None:
            inquiry = task.inquiry
            links = await self._link(inquiry)
            task.selection = Selection(self._database, inquiry.job, inquiry.question, links)
        return task.selection

    async def _link(self, inquiry: Inquiry) -> Links:
        catalog, job = inquiry.compiler.catalog, inquiry.job
        known: list[tuple[str, Place]] = []
        for term in inquiry.terms:
            for meaning in term.of("value", "dimension"):
                table, _, column = catalog.dimensions[meaning.name].column.partition(".")
                known.append((term.text, (table, column)))
            for meaning in term.of("metric"):
                known += [(term.text, (part.table or "", None)) for part in catalog.parts(meaning.name).values()]
        linker = Linker(self._values, self._likeness, job.caller, inquiry.compiler.tables)
        undated = inquiry.question
        for term in (term for term in inquiry.terms if term.period):
            undated = undated.replace(term.text, " ")
        return await linker.link(undated, TABLES_SHOWN[job.profile], known)

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool | None:
        """A table that is no longer on offer takes its old results with it."""
        tables = await self._database.tables(caller)
        return None if all(name in tables for name in evidence.source.split(", ")) else False


def _about_rules(inquiry: Inquiry) -> bool:
    """Whether it uses the catalog's words to ask about something else: "who approves expenses?"."""
    found = inquiry.candidates()
    kinds = {gap for gap, _ in inquiry.read(found.metrics[:1])[1]}
    dated = any(term.period for term in inquiry.terms) or inquiry.memory.request is not None
    asks = any(term.cue("how_much", "amount", "count", "average", "list") or term.of("value") for term in inquiry.terms)
    return "policy" in kinds or (kinds == {"word"} and not dated and not (asks and found.named))


def _about_names(inquiry: Inquiry, request: Request, gaps: Gaps) -> Question | None:
    for gap, term in gaps:
        if gap == "thing" and len(names := inquiry.partial_names(term)) > 1:
            ignored = tuple(word for word in request.ignored if word != term.text)
            return _ask(inquiry, [name.value for name in names], request.but(ignored=ignored))
    return None


def _ask(inquiry: Inquiry, options: Sequence[str], request: Request) -> Question:
    language = inquiry.job.language
    shown = [*options[:OPTIONS_OFFERED], *["…"] * (len(options) > OPTIONS_OFFERED)]
    text = wording.WHICH(language, options=wording.listed(shown, language, choice=True))
    return Question(text=text, state=Memory(question=inquiry.question, request=request).state)
