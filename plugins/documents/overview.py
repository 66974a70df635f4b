"""The main rules of a document, for a request that no single sentence answers."""

import re
from collections.abc import Sequence

from plugins.documents.catalog import Catalog, Document, Stored
from plugins.documents.finder import Found
from plugins.documents.search.quotes import Quote, joined
from plugins.documents.search.scoring import Hit
from plugins.documents.terms import terms
from plugins.documents.vectors import SENTENCES, TITLE, unit

ROOM = 1_200
MAX_RULES = 9
PASSAGES = 400
HITS = 30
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


def named_document(found: Found) -> Hit:
    """The best passage of the document whose title is most like the search."""

    def likeness(hit: Hit) -> float:
        title = found.question.coverage(terms(hit.stored.document.title))
        return float(hit.stored.vectors[TITLE] @ found.question.vector) + title + hit.score / 2

    return max(found.hits[:HITS], key=likeness)


async def overview(catalog: Catalog, document: Document) -> list[Quote]:
    passages = await catalog.passages_of(document, 0, PASSAGES)
    return _main_rules(passages) if passages else []


def _main_rules(passages: Sequence[Stored]) -> list[Quote]:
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
    room = ROOM
    for quote in sorted(candidates, key=lambda quote: -quote.score):
        fits = len(chosen) < MAX_RULES and len(quote.text) <= room
        if fits and all(quote.text != other.text for other in chosen):
            chosen.append(quote)
            room -= len(quote.text)
    return joined(sorted(chosen or candidates[:1], key=lambda quote: (quote.stored.number, quote.first)))


def _weight(sentence: str) -> float:
    signs = (_AMOUNT.search(sentence), _NUMBER.search(_DATE.sub("", sentence)), _BINDING.search(sentence))
    incomplete = sentence.endswith((":", "?")) or len(sentence.split()) < 5
    return sum(map(bool, signs)) - 2 * incomplete
