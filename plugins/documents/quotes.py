"""Choosing the words that answer a question, and knowing when none do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugins.base import Evidence, Ranker
from plugins.documents.catalog import Stored
from plugins.documents.content import CELL_MARK
from plugins.documents.finder import Found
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

MIN_CLOSENESS = 0.3
MIN_COVERAGE = 0.15
SCORE_IN_LOGITS = 6
RANKED = (2.0, 3.5)
"""The confidence below which nothing answers, and that from which the best quote surely does."""
UNRANKED = (0.8, 1.1)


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


async def answering(found: Found, ranker: Ranker | None) -> tuple[list[Quote], bool]:
    """Single sentences, the best first or none at all, and whether the best surely answers the question."""
    hits = [hit for hit in found.hits[:PASSAGES] if is_related(hit)]
    if not (quotes := _shortlist(found, hits)):
        return [], False
    if ranker is None:
        confidence, (possible, sure) = max(hit.closeness + hit.coverage for hit in hits), UNRANKED
    else:
        logits = await ranker.rank(found.question.text, [_in_context(quote) for quote in quotes])
        ranked = zip(quotes, logits, strict=True)
        quotes = _best_first([replace(quote, score=quote.score + RANKER_WEIGHT * logit) for quote, logit in ranked])
        confidence, (possible, sure) = _confidence(max(hits, key=lambda hit: hit.fit), max(logits)), RANKED
    return quotes if confidence >= possible else [], confidence >= sure


def _shortlist(found: Found, hits: Sequence[Hit]) -> list[Quote]:
    each = (_best_first(_sentences(found, hit))[:SENTENCES_EACH] for hit in hits)
    return _best_first([quote for quotes in each for quote in quotes])[:SENTENCES]


def _in_context(quote: Quote) -> str:
    """A sentence often leaves its subject to the headings."""
    headings = dict.fromkeys(filter(None, (quote.stored.document.title, quote.stored.passage.heading)))
    return ". ".join((*headings, quote.text))


def _confidence(best: Hit, logit: float) -> float:
    return logit + SCORE_IN_LOGITS * best.fit


def _sentences(found: Found, hit: Hit) -> list[Quote]:
    scores = sentence_scores(found.question, hit.stored)
    bonus = QUANTITY_BONUS * wants_quantity(found.question.text)
    numbered = (bool(numbers(sentence)) for sentence in hit.stored.passage.sentences)
    return [Quote(hit.stored, at, at, hit.score + scores[at] + bonus * has) for at, has in enumerate(numbered)]


def _best_first(quotes: list[Quote]) -> list[Quote]:
    return sorted(quotes, key=lambda quote: -quote.score)


def fitted(ranked: Sequence[Quote], found: Found) -> list[Quote]:
    """The best sentence, and as much as there is room for of its close rivals and of its own paragraph."""
    best, paragraph = ranked[0], _paragraph(ranked[0])
    rivals = [
        _with_its_list(quote)
        for quote in ranked[1:]
        if _within(quote, paragraph) or quote.score >= best.score - _margin(quote, best)
    ]
    # A rule's exception usually follows it, and what a pronoun stands for comes just before.
    around = [Quote(best.stored, at, at) for at in (best.last + 1, best.first - 1)]
    chosen = [_with_its_list(_with_its_section(best, found))]
    for quote in (*rivals, *(each for each in around if _within(each, paragraph))):
        more = joined([*chosen, quote])
        if _length(more) <= ROOM and len(more) <= MAX_QUOTES and not any(quote.text in each.text for each in chosen):
            chosen = more
    return chosen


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


def _margin(quote: Quote, best: Quote) -> float:
    """Rows of one table look alike, so only a near tie shows that both were asked for."""
    rows = quote.stored is best.stored and CELL_MARK in quote.text and CELL_MARK in best.text
    return RUNNER_UP / 3 if rows else RUNNER_UP


def _with_its_list(quote: Quote) -> Quote:
    """A sentence that ends in a colon, or a question, says nothing without what follows it."""
    if quote.text.endswith((":", "?")):
        for last in range(quote.last + 1, len(quote.stored.passage.spans)):
            if len((longer := replace(quote, last=last)).text) > ROOM:
                break
            quote = longer
    return quote


def _with_its_section(quote: Quote, found: Found) -> Quote:
    """When the headings say all that was asked, the answer is what stands under them, such as a procedure's steps."""
    stored = quote.stored
    covered = found.question.coverage(terms(f"{stored.document.title} {stored.passage.heading}"))
    if covered < HEADING_COVERS or wants_quantity(found.question.text) or CELL_MARK in quote.text:
        return quote
    count = len(stored.passage.spans)
    around = (
        replace(quote, first=first, last=last) for first in range(quote.first + 1) for last in range(quote.last, count)
    )
    return max((wider for wider in around if len(wider.text) <= ROOM), key=lambda wider: len(wider.text), default=quote)


def _paragraph(quote: Quote) -> Quote:
    passage = quote.stored.passage
    lines = [passage.text.count("\n", 0, start) for start, _ in passage.spans]
    same = [at for at, line in enumerate(lines) if line == lines[quote.first]]
    return Quote(quote.stored, same[0], same[-1])


def _within(quote: Quote, other: Quote) -> bool:
    return quote.stored is other.stored and other.first <= quote.first <= quote.last <= other.last
