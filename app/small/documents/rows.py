"""The rows of a table that a question names. A ranker cannot tell rows apart, and would give London's for Tokyo."""

from itertools import pairwise

from plugins.documents.library import Library
from plugins.documents.search.quotes import Quote
from plugins.documents.search.scoring import Question
from plugins.documents.search.tables import DocumentTable, cells
from plugins.documents.terms import terms

MAX_NAMED = 6
MAX_PHRASES = 24
TRANSLATION = 0.9
"""The cosine at which a word is a row's name in the other language."""


async def named_rows(library: Library, table: DocumentTable, question: Question) -> dict[int, set[str]]:
    """By position, each with the question's terms that name it. None, when the whole table answers better."""
    named = {at: own for at, row in enumerate(table.rows) if (own := _naming(row, question))}
    if library.ranker and not table.missing:
        named = await _translated(library, table, question) | named
    # "Senior engineer" names one row, and not also those of "Senior" and "Engineer".
    rows = {at: own for at, own in sorted(named.items()) if not any(own < other for other in named.values())}
    return rows if len(rows) <= MAX_NAMED else {}


def _naming(row: Quote, question: Question) -> set[str]:
    found: set[str] = set()
    for at, ((column, _), value) in enumerate(cells(row.text).items()):
        own = set(terms(value))
        # An amount is what is asked for, and never the row's name.
        is_name = at == 0 or all(term.isalpha() for term in own)
        if is_name and own - set(terms(column)) and all(question.matches([term]) for term in own):
            found |= question.matches(list(own)).keys()
    return found


async def _translated(library: Library, table: DocumentTable, question: Question) -> dict[int, set[str]]:
    written = terms(" ".join(row.text for row in table.rows))
    known = question.matches(written).keys()
    words = [word.strip("¿?¡!.,;:").title() for word in question.text.split()]
    phrases = [*((word,) for word in words), *pairwise(words)]
    usable = [" ".join(phrase) for phrase in phrases if all(map(terms, phrase))]
    unknown = [phrase for phrase in dict.fromkeys(usable) if set(terms(phrase)) - known][:MAX_PHRASES]
    if not unknown:
        return {}
    names = [next(iter(cells(row.text).values())) for row in table.rows]
    vectors = await library.shelf.embedder.embed([*names, *unknown])
    cosines = vectors[: len(names)] @ vectors[len(names) :].T
    return {at: set(terms(unknown[int(own.argmax())])) for at, own in enumerate(cosines) if own.max() >= TRANSLATION}
