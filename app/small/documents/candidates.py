"""The stretches of text that may answer a question, in the order in which search and the ranker believe them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from plugins.base import Ranker
from plugins.documents.finder import Found
from plugins.documents.search.quotes import Quote
from plugins.documents.search.scoring import Hit, Question, sentence_scores
from plugins.documents.search.tables import is_row, rows_of

ROOM = 400
"""The characters of one quote, unless a single sentence is longer."""
PASSAGES = 12
EACH_PASSAGE = 2
SEARCH_IN_LOGITS = 6
RANKED = 5
SURE = 8.0
SURE_LEAD = 1.5


@dataclass(frozen=True)
class Candidate:
    sentence: Quote
    """The sentence or row that is nearest to the question."""
    quote: Quote
    """With what surrounds it: a rule's exception usually follows it."""
    confidence: float
    """On the ranker's scale. Without a ranker, only the order means anything."""

    @property
    def tabular(self) -> bool:
        return is_row(self.sentence.text)

    def same_as(self, other: "Candidate") -> bool:
        """Rows of one table are one candidate, and code picks among them."""
        rows = self.tabular and other.tabular and self.quote.stored.place == other.quote.stored.place
        return rows or self.quote.holds(other.sentence) or other.quote.holds(self.sentence)


async def ranked(found: Found, ranker: Ranker | None, count: int = RANKED) -> list[Candidate]:
    """Search nominates `count`, and the ranker, which is slow, reads only those."""
    nominated = merged(each for hit in found.hits[:PASSAGES] for each in _within(found.question, hit))[:count]
    if ranker is None:
        return nominated
    logits = await ranker.rank(found.question.text, [_in_context(each.quote) for each in nominated])
    return merged(
        replace(each, confidence=each.confidence + logit) for each, logit in zip(nominated, logits, strict=True)
    )


def merged(candidates: Iterable[Candidate]) -> list[Candidate]:
    return distinct(sorted(candidates, key=lambda each: -each.confidence))


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    kept: list[Candidate] = []
    for candidate in candidates:
        if not any(candidate.same_as(other) for other in kept):
            kept.append(candidate)
    return kept


def is_sure(candidates: Sequence[Candidate]) -> bool:
    """For candidates that the embedded ranker has scored."""
    return bool(candidates) and candidates[0].confidence >= SURE and lead(candidates) >= SURE_LEAD


def lead(candidates: Sequence[Candidate]) -> float:
    """How far the best is ahead of the next."""
    return candidates[0].confidence - candidates[1].confidence if candidates[1:] else float("inf")


def _within(question: Question, hit: Hit) -> list[Candidate]:
    scores, rows = sentence_scores(question, hit.stored), rows_of(hit.stored)
    candidates = []
    for at, score in enumerate(scores):
        sentence = Quote(hit.stored, at, at)
        if rows and at == rows[0].first - 1:
            sentence = max(rows, key=lambda row: scores[row.first])  # what introduces a table stands for it
        candidates.append(Candidate(sentence, _surrounded(sentence), SEARCH_IN_LOGITS * (hit.score + score)))
    return merged(candidates)[:EACH_PASSAGE]


def _surrounded(sentence: Quote) -> Quote:
    """As much as fits of its paragraph, and then of its section by whole paragraphs or items."""
    if is_row(sentence.text):
        return sentence
    passage, quote = sentence.stored.passage, sentence
    lines = [passage.text.count("\n", 0, start) for start, _ in passage.spans]
    own = [at for at, line in enumerate(lines) if line == lines[sentence.first]]
    for at in sorted(own, key=lambda at: abs(at - sentence.first - 0.25)):
        quote = _widened(quote, [at])
    for line in sorted(set(lines), key=lambda line: abs(line - lines[sentence.first] - 0.25)):
        quote = _widened(quote, [at for at, other in enumerate(lines) if other == line])
    return quote


def _widened(quote: Quote, sentences: Sequence[int]) -> Quote:
    wider = replace(quote, first=min(quote.first, *sentences), last=max(quote.last, *sentences))
    return wider if len(wider.text) <= ROOM and not is_row(wider.text) else quote


def _in_context(quote: Quote) -> str:
    """A paragraph often leaves its subject to the headings."""
    headings = dict.fromkeys(filter(None, (quote.stored.document.title, quote.stored.passage.heading)))
    return ". ".join((*headings, quote.text))
