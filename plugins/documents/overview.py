"""The main rules of a document or a section, for a request that no single sentence answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from plugins.documents.catalog import Stored
from plugins.documents.finder import Found
from plugins.documents.quotes import Quote, joined
from plugins.documents.requests import GENERIC, KINDS, Request
from plugins.documents.scoring import Hit
from plugins.documents.terms import terms
from plugins.documents.vectors import HEADING, SENTENCES, TITLE, unit

ROOM = 1_200
MAX_RULES = 9
MAX_SCOPES = 2
HITS = 30
NAMED = 0.65
"""The cosine at which a topic is another way of saying a title."""
REPEAT_COST = 1.5

_AMOUNT = re.compile(
    r"[€$£] ?\d|\d ?(?:[€$£%]|eur|usd|mxn|pesos|d[oó]l|"
    r"(?:\w+ )?(?:d[ií]as|days|horas|hours|semanas|weeks|meses|months))",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d")
_DATE = re.compile(r"(?:\d+ de \w+ de |\w+ \d+, )?\b(?:19|20)\d\d\b(?:-\d\d-\d\d)?")
_BINDING = re.compile(
    r"""\b(?:l[ií]mit\w*|tope|cap|m[aá]xim\w+|m[ií]nim\w+|hasta|up\ to|at\ (?:least|most)|al\ menos|within|plazo|must
          |deben?|debes|obligatori\w+|requi\w+|prohib\w+|never|nunca|nadie|not\ allowed|no\ se|hay\ que)\b""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Scope:
    """The document of this passage, or only its section."""

    stored: Stored
    section: bool = False

    @property
    def name(self) -> str:
        return self.stored.passage.heading if self.section else self.stored.document.title

    @property
    def key(self) -> tuple[str, str]:
        return self.stored.document.id, self.stored.passage.section if self.section else ""

    def covers(self, stored: Stored) -> bool:
        return stored.passage.section.startswith(self.key[1])


def named_scopes(request: Request, found: Found) -> list[Scope]:
    """What the request names, if it asks for nothing narrower than that."""
    hits, question = found.hits[:HITS], found.question
    subject = question.weights.keys() - GENERIC
    if not hits or not subject or not (request.broad or question.weights.keys() & KINDS):
        return []
    scopes = {scope.key: scope for hit in hits for scope in (Scope(hit.stored), Scope(hit.stored, section=True))}
    named = [scope for scope in scopes.values() if subject <= question.matches(terms(scope.name)).keys()]
    if named:
        return _tightest(named, len(subject))
    return _alike(found, hits) if request.broad and not request.narrowed else []


def _tightest(named: list[Scope], size: int) -> list[Scope]:
    """A name that says no more than the request, a title before a heading; failing that, a few titles."""
    exact = [scope for scope in named if len(set(terms(scope.name)) - GENERIC) <= size]
    for candidates in (exact, named):
        if chosen := [scope for scope in candidates if not scope.section] or candidates[:1]:
            return chosen[:MAX_SCOPES]
    return []


def _alike(found: Found, hits: Sequence[Hit]) -> list[Scope]:
    def likeness(hit: Hit, row: int) -> float:
        return float(hit.stored.vectors[row] @ found.question.vector)

    best = max(hits, key=lambda hit: likeness(hit, TITLE) + hit.score / 10)
    rival = max(likeness(hit, HEADING) for hit in hits)
    return [Scope(best.stored)] if likeness(best, TITLE) >= max(NAMED, rival - 0.05) else []


def main_rules(passages: Sequence[Stored], share: float = 1) -> list[Quote]:
    """The sentences that set amounts, limits and duties, spread over the sections, in the document's order."""
    theme = unit(sum(stored.vectors[SENTENCES].mean(axis=0) for stored in passages) + passages[0].vectors[TITLE])
    candidates = []
    for stored in passages:
        cosines = stored.vectors[SENTENCES] @ theme
        own = [
            (_weight(text) + cosines[at] / 2 - min(at, 3) / 5, at) for at, text in enumerate(stored.passage.sentences)
        ]
        ranked = enumerate(sorted(own, reverse=True))
        candidates += [Quote(stored, at, at, float(weight) - REPEAT_COST * place) for place, (weight, at) in ranked]
    chosen: list[Quote] = []
    room = share * ROOM
    for quote in sorted(candidates, key=lambda quote: -quote.score):
        fits = len(chosen) < share * MAX_RULES and len(quote.text) <= room
        if fits and all(quote.text != other.text for other in chosen):
            chosen.append(quote)
            room -= len(quote.text)
    return joined(sorted(chosen or candidates[:1], key=lambda quote: (quote.stored.number, quote.first)))


def _weight(sentence: str) -> float:
    signs = (_AMOUNT.search(sentence), _NUMBER.search(_DATE.sub("", sentence)), _BINDING.search(sentence))
    incomplete = sentence.endswith((":", "?")) or len(sentence.split()) < 5
    return sum(map(bool, signs)) - 2 * incomplete
