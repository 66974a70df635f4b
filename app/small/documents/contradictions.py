"""What code can tell of documents that disagree: the same statement, with other numbers."""

import re

from plugins.documents.finder import Found
from plugins.documents.search.quotes import Quote
from plugins.documents.terms import language_of, numbers, terms
from plugins.documents.vectors import SENTENCES
from plugins.text.words import fold

PASSAGES = 10
SAME_WORDS = 0.6
SAME_MEANING = 0.8
SOME_WORDS = 0.35

_NAME = re.compile(r"(?<=[^.!?|\n] )[A-ZÁÉÍÓÚÑ][a-záéíóúñü]{2,}")


def rivals_of(quote: Quote, found: Found, embedded: bool) -> list[Quote]:
    """From each other document, a sentence that gives the quoted one's rule another figure.

    Cosines count only if they are the `embedded` model's.
    """
    rivals: dict[str, Quote] = {}
    for hit in found.hits[:PASSAGES] if numbers(quote.text) else ():
        if (id := hit.stored.document.id) != quote.stored.document.id and id not in rivals:
            sentences = (Quote(hit.stored, at, at) for at in range(len(hit.stored.passage.spans)))
            alike = [other for other in sentences if _same_statement(quote, other, embedded)]
            if alike and not any(_agree(quote.text, other.text) for other in alike):
                rivals[id] = max(alike, key=lambda other: _cosine(quote, other))
    return list(rivals.values())


def _agree(one: str, other: str) -> bool:
    return numbers(one) <= numbers(other) or numbers(other) <= numbers(one)


def _same_statement(one: Quote, other: Quote, embedded: bool) -> bool:
    if _names(one.text) != _names(other.text):
        return False  # a limit for Lisbon and one for Paris do not disagree
    first, second = ({term for term in terms(quote.text) if term.isalpha()} for quote in (one, other))
    shared = len(first & second) / max(len(first | second), 1)
    if min(len(first), len(second)) < 2 or _swaps_a_word(first, second):
        return False
    translated = language_of(one.text) != language_of(other.text)
    same_meaning = embedded and _cosine(one, other) >= SAME_MEANING
    return shared >= SAME_WORDS or (same_meaning and (translated or shared >= SOME_WORDS))


def _swaps_a_word(first: set[str], second: set[str]) -> bool:
    """Twin sentences with one word changed, such as national and international, are about different things."""
    return len(first - second) == len(second - first) == 1


def _names(text: str) -> set[str]:
    return {fold(name)[:4] for name in _NAME.findall(text)}


def _cosine(one: Quote, other: Quote) -> float:
    return float(one.stored.vectors[SENTENCES][one.first] @ other.stored.vectors[SENTENCES][other.first])
