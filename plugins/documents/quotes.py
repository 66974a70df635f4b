"""Choosing the words that answer a question, and knowing when none do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugins.base import Evidence, Ranker
from plugins.documents.catalog import Stored
from plugins.documents.content import CELL_MARK
from plugins.documents.finder import Found, in_context
from plugins.documents.requests import wants_quantity
from plugins.documents.scoring import Hit, sentence_scores
from plugins.documents.terms import numbers, terms

ROOM = 400
"""The characters that the quotes of one answer may take in all."""
PASSAGES = 4
SENTENCES = 6
SENTENCES_EACH = 4
QUANTITY_BONUS = 0.2
HEADING_COVERS = 0.8
RANKER_WEIGHT = 0.1
RUNNER_UP = 0.3
MAX_QUOTES = 3

ANSWERS = 0.0
"""The least `_confidence` of an answer."""
MIN_CLOSENESS = 0.3
MIN_COVERAGE = 0.15
UNRANKED_MATCH = 0.75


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
        )


def is_related(hit: Hit) -> bool:
    """A low bar, for a list that a person or a strong model will judge."""
    return hit.closeness >= MIN_CLOSENESS or hit.coverage >= MIN_COVERAGE


def best_sentence(found: Found, hit: Hit) -> Quote:
    return max(_sentences(found, hit), key=lambda quote: quote.score)


async def answering(found: Found, ranker: Ranker | None) -> list[Quote]:
    """Single sentences, the best first; none if the question is not answered."""
    hits = [hit for hit in found.hits[:PASSAGES] if is_related(hit)]
    quotes = _shortlist(found, hits)
    if not quotes:
        return []
    if ranker is None:
        return quotes if max(hit.closeness + hit.coverage for hit in hits) >= UNRANKED_MATCH else []
    logits = await ranker.rank(found.question.text, [in_context(quote.stored, quote.text) for quote in quotes])
    if _confidence(hits[0], max(logits)) < ANSWERS:
        return []
    ranked = zip(quotes, logits, strict=True)
    return _best_first([replace(quote, score=quote.score + RANKER_WEIGHT * logit) for quote, logit in ranked])


def _shortlist(found: Found, hits: Sequence[Hit]) -> list[Quote]:
    each = (_best_first(_sentences(found, hit))[:SENTENCES_EACH] for hit in hits)
    return _best_first([quote for quotes in each for quote in quotes])[:SENTENCES]


def _confidence(best: Hit, logit: float) -> float:
    return logit + 10 * (best.score - 0.6)


def _sentences(found: Found, hit: Hit) -> list[Quote]:
    scores = sentence_scores(found.question, hit.stored)
    bonus = QUANTITY_BONUS * wants_quantity(found.question.text)
    numbered = (bool(numbers(sentence)) for sentence in hit.stored.passage.sentences)
    return [Quote(hit.stored, at, at, hit.score + scores[at] + bonus * has) for at, has in enumerate(numbered)]


def _best_first(quotes: list[Quote]) -> list[Quote]:
    return sorted(quotes, key=lambda quote: -quote.score)


def fitted(ranked: Sequence[Quote], found: Found, room: int = ROOM) -> list[Quote]:
    """The best sentence with what completes it, and the runners-up that there is room for."""
    chosen = [_with_its_list(_with_its_section(ranked[0], found, room), room)]
    for quote in ranked[1:]:
        close = quote.score >= ranked[0].score - RUNNER_UP
        if close and not any(quote.text in other.text for other in chosen) and not _is_other_row(quote, ranked[0]):
            more = joined([*chosen, _with_its_list(quote, room)])
            chosen = more if _length(more) <= room and len(more) <= MAX_QUOTES else chosen
    following = _next_in_paragraph(chosen[0])
    longer = joined([*chosen, following]) if following else chosen
    return longer if _length(longer) <= room else chosen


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
    return one.stored is other.stored and one.first <= other.last + 1 and other.first <= one.last + 1


def _length(quotes: Sequence[Quote]) -> int:
    return sum(len(quote.text) for quote in quotes)


def _is_other_row(quote: Quote, best: Quote) -> bool:
    """Rows of one table look alike, so only a near tie shows that both were asked for."""
    rows = quote.stored is best.stored and CELL_MARK in quote.text and CELL_MARK in best.text
    return rows and quote.score < best.score - RUNNER_UP / 3


def _with_its_list(quote: Quote, room: int) -> Quote:
    """A sentence that ends in a colon, or a question, says nothing without what follows it."""
    if quote.text.endswith((":", "?")):
        for last in range(quote.last + 1, len(quote.stored.passage.spans)):
            if len((longer := replace(quote, last=last)).text) > room:
                break
            quote = longer
    return quote


def _with_its_section(quote: Quote, found: Found, room: int) -> Quote:
    """When the headings say all that was asked, the answer is what stands under them, such as a procedure's steps."""
    stored = quote.stored
    covered = found.question.coverage(terms(f"{stored.document.title} {stored.passage.heading}"))
    if covered < HEADING_COVERS or wants_quantity(found.question.text) or CELL_MARK in quote.text:
        return quote
    count = len(stored.passage.spans)
    around = (
        replace(quote, first=first, last=last) for first in range(quote.first + 1) for last in range(quote.last, count)
    )
    return max((wider for wider in around if len(wider.text) <= room), key=lambda wider: len(wider.text), default=quote)


def _next_in_paragraph(quote: Quote) -> Quote | None:
    """The condition or the exception usually comes right after the rule."""
    passage, at = quote.stored.passage, quote.last + 1
    if at < len(passage.spans) and passage.text[passage.spans[at][0] - 1] == " ":
        return Quote(quote.stored, at, at)
    return None
