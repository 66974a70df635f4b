"""Chosen text as findings, and the record of it that a follow-up starts from."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from plugins.base import Contradiction, Evidence, Finding, Job, Stated, Table
from plugins.documents.index import Place
from plugins.documents.library import Library
from plugins.documents.search.quotes import Quote
from plugins.documents.search.tables import DocumentTable
from plugins.text.phrases import Phrase

MISSING = Phrase(
    en="{name} (the first {shown} rows; {missing} more are in the document)",
    es="{name} (las primeras {shown} filas; hay {missing} más en el documento)",
)

OTHER_PART = Phrase(en="the other part of your question", es="la otra parte de tu pregunta")

Shown = Quote | DocumentTable


class _Quoted(BaseModel):
    quoted: list[tuple[Place, int, int]]
    """Each passage, with the first and the last sentence."""


def stated(shown: Sequence[Shown], job: Job, *, disagree: bool = False, partly: bool = False) -> Stated:
    pairs = [_quote(each) if isinstance(each, Quote) else _table(each, job) for each in shown]
    quotes = [each if isinstance(each, Quote) else _extent(each) for each in shown]
    evidence = tuple(item for _, item in pairs)
    gap = [Finding(statement=OTHER_PART(job.language), status="unknown")] if partly else []
    return Stated(
        findings=(*(finding for finding, _ in pairs), *gap),
        evidence=evidence,
        contradictions=(Contradiction(evidence=tuple(item.id for item in evidence)),) if disagree else (),
        state=_Quoted(quoted=[(each.stored.place, each.first, each.last) for each in quotes]).model_dump(mode="json"),
    )


async def last_quoted(library: Library, job: Job) -> list[Quote]:
    """What the previous answer quoted, as far as it is still current and the caller may still read it."""
    try:
        quoted = _Quoted.model_validate(job.state).quoted
    except ValidationError:
        return []
    passages = await library.passages_at(job.caller, {place for place, _, _ in quoted})
    current = {stored.place: stored for stored in passages}
    return [Quote(current[place], first, last) for place, first, last in quoted if place in current]


def _extent(table: DocumentTable) -> Quote:
    first = table.rows[0]
    return Quote(first.stored, first.first, max(row.last for row in table.rows if row.stored is first.stored))


def _quote(quote: Quote) -> tuple[Finding, Evidence]:
    evidence = quote.evidence()
    return Finding(statement=quote.text, status="verified", evidence=(evidence.id,), author="quote"), evidence


def _table(table: DocumentTable, job: Job) -> tuple[Finding, Evidence]:
    stored, (columns, rows) = table.rows[0].stored, table.grid()
    evidence = table.evidence()
    # In quotation marks, so that a document's heading is not taken for code's own words.
    name = f"“{stored.passage.heading or stored.document.title}”"
    statement = MISSING(job.language, name=name, shown=len(rows), missing=table.missing) if table.missing else name
    finding = Finding(
        statement=statement, status="verified", evidence=(evidence.id,), table=Table(columns=columns, rows=rows)
    )
    return finding, evidence
