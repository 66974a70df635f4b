"""A stretch of a passage, which code copies so that it is always the document's own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugins.base import Evidence
from plugins.documents.catalog import Stored
from plugins.documents.search.scoring import Question, sentence_scores


@dataclass(frozen=True)
class Quote:
    """Consecutive sentences of one passage."""

    stored: Stored
    first: int
    last: int
    score: float = 0

    @property
    def text(self) -> str:
        passage = self.stored.passage
        return passage.text[passage.spans[self.first][0] : passage.spans[self.last][1]]

    def evidence(self) -> Evidence:
        document, passage = self.stored.document, self.stored.passage
        return Evidence(
            kind="document",
            source=document.source,
            text=passage.text,
            excerpt=self.text,
            ref=document.id,
            page=passage.page,
            section=passage.section or None,
            dated=document.dated,
            ocr=passage.ocr,
            url=document.url,
            approved=document.approved,
        )

    def holds(self, other: "Quote") -> bool:
        return self.stored.place == other.stored.place and self.first <= other.first <= other.last <= self.last


def best_sentence(question: Question, stored: Stored) -> Quote:
    scores = sentence_scores(question, stored)
    at = scores.index(max(scores))
    return Quote(stored, at, at, scores[at])


def joined(quotes: Sequence[Quote]) -> list[Quote]:
    """Quotes that touch become one, in the place of the earlier."""
    result: list[Quote] = []
    for quote in quotes:
        touching = [other for other in result if _touch(other, quote)]
        first, last = min(q.first for q in (quote, *touching)), max(q.last for q in (quote, *touching))
        place = result.index(touching[0]) if touching else len(result)
        result = [other for other in result if other not in touching]
        result.insert(place, replace(touching[0] if touching else quote, first=first, last=last))
    return result


def _touch(one: Quote, other: Quote) -> bool:
    return one.stored.place == other.stored.place and one.first <= other.last + 1 and other.first <= one.last + 1
