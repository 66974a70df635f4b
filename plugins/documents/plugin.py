"""The `documents` specialist's one tool, and the search that code makes before the model is asked."""

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema
from semantic_kernel.functions import kernel_function

from plugins.base import (
    DECLINE,
    REPORT,
    Briefing,
    Call,
    Caller,
    Draft,
    Evidence,
    Job,
    NotFound,
    Outcome,
    Plugin,
    Retry,
    Seen,
    Split,
)
from plugins.documents.finder import MAX_QUESTION
from plugins.documents.library import Library
from plugins.documents.reading import PassageReader

SEARCH = "search"
APPROVED_FIRST = "An approved answer to this very question comes before the documents: report it, and not them."


class Search(Draft):
    query: str = Field(min_length=1, max_length=MAX_QUESTION, description="A question, or a few words on one topic.")
    overview: bool = Field(default=False, description="Get the main rules of the document that the query names.")
    table: bool = Field(default=False, description="Get the table that matches best, whole.")
    message: SkipJsonSchema[str] = Field(default="", max_length=MAX_QUESTION)
    """The employee's own wording, which is searched for too: a restatement can lose the word that matters."""


class Documents(Plugin):
    def __init__(self, library: Library) -> None:
        self.library = library

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome:
        message = job.words[-1] if job.words else ""
        search = Search(query=job.goal[:MAX_QUESTION], overview=job.summary, message=message[:MAX_QUESTION])
        outcome = await call(SEARCH, search)
        if isinstance(outcome, Seen) and outcome.evidence:
            return Briefing(background=outcome.note, offers=dict.fromkeys((SEARCH, REPORT, DECLINE)))
        return NotFound() if isinstance(outcome, Seen | Retry) else outcome

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool:
        return await self.library.may_read(caller, evidence)

    @kernel_function
    async def search(self, search: Search, job: Job) -> Outcome:
        """Search the documents that the employee may read."""
        if not search.query.strip():
            return Retry(reason="The query is empty.")
        reading = PassageReader(self.library, job.caller, job.focus)
        if job.each and job.focus is None and len(parts := await reading.sources(search.query)) > 1:
            return Split(parts=tuple(parts))
        if search.table and (table := await reading.table(search.query)):
            count = f"These are {len(table.shown)} of its {len(table.rows)} rows: say so. "
            note = "If this table is the answer, cite it in one short statement, and it is shown to the employee."
            return Seen(evidence=(table.evidence(),), note=(count if table.missing else "") + note)
        if search.overview:
            quotes = await reading.main_rules(search.query)
        else:
            quotes = await reading.passages([text for text in (search.query, search.message) if text.strip()])
        note = "" if quotes else "There are no documents that the employee may read."
        if any(quote.stored.document.approved for quote in quotes):
            note = APPROVED_FIRST
        return Seen(evidence=tuple(quote.evidence() for quote in quotes), note=note)
