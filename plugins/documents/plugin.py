"""The `documents` specialist's one tool, and the search that code makes before any model is asked."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from plugins.base import (
    DECLINE,
    REPORT,
    Briefing,
    Call,
    Caller,
    Contradiction,
    Evidence,
    Example,
    Finding,
    Job,
    Nothing,
    Outcome,
    Plugin,
    Record,
    Retry,
    Seen,
    Split,
    Stated,
    Tool,
)
from plugins.documents.finder import MAX_QUESTION
from plugins.documents.followups import question_of
from plugins.documents.library import Library
from plugins.documents.reading import Reading, Selection

SEARCH = "search"
MAX_REPLY_TOKENS = 32

_EXAMPLES = (
    Example(
        "[1] Visitors sign in at the front desk.\n[2] The car park closes at 21:00.\n\nWhen does the car park close?",
        REPORT,
        {"evidence": [2]},
    ),
    Example("[1] Plants are watered on Mondays.\n\nWho owns the building?", REPORT, {"evidence": []}),
    Example(
        "[1] El comedor abre a las 13:00.\n[2] Los viernes, el comedor abre a las 12:30.\n\n¿Cuándo abre el comedor?",
        REPORT,
        {"evidence": [1, 2]},
    ),
)


class Search(Record):
    query: str = Field(min_length=1, max_length=MAX_QUESTION, description="A question, or a few words on one topic.")
    overview: bool = Field(default=False, description="Return the main rules of the document that matches best.")


class Documents(Plugin):
    def __init__(self, library: Library) -> None:
        self.library = library
        self._tools = (Tool(SEARCH, "Search the documents that the employee may read.", Search, self._search),)

    async def tools(self) -> Sequence[Tool[Any]]:
        return self._tools

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome | None:
        question = question_of(job)[:MAX_QUESTION]
        outcome = await call(SEARCH, Search(query=question))
        if not isinstance(outcome, Seen):
            return Nothing() if isinstance(outcome, Retry) else outcome
        if not outcome.evidence:
            return Nothing()
        if job.profile == "large":
            return Briefing(request=question, offers=dict.fromkeys((SEARCH, REPORT, DECLINE)))
        if len(outcome.essential) == len(outcome.evidence):
            # No choice is left for a model that may only quote.
            return Stated(findings=tuple(map(_quoted, outcome.evidence)), state={"question": question})
        return Briefing(request=question, examples=_EXAMPLES, offers={REPORT: None}, max_tokens=MAX_REPLY_TOKENS)

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool:
        return caller.groups is not None and await self.library.readable(caller, evidence.ref or "") is not None

    async def _search(self, search: Search, job: Job) -> Outcome:
        if not search.query.strip():
            return Retry(reason="The query is empty.")
        reading = Reading(self.library, job.caller, whole_passages=job.profile == "large")
        if job.each and job.focus is None and len(parts := await reading.sources(search.query)) > 1:
            return Split(parts=tuple(parts))
        return _seen(await reading.select(search.query, search.overview, job.focus))


def _seen(selection: Selection) -> Seen:
    sure = [quote.evidence() for quote in selection.sure]
    evidence = (*sure, *(quote.evidence() for quote in selection.possible))
    ids = tuple(item.id for item in sure)
    return Seen(
        evidence=evidence,
        essential=ids,
        contradictions=(Contradiction(evidence=ids),) if selection.disagree else (),
        note="" if evidence else "Nothing matches. Try other words, or report the answer as unknown.",
    )


def _quoted(evidence: Evidence) -> Finding:
    return Finding(statement=evidence.quote, status="verified", evidence=(evidence.id,), author="quote")
