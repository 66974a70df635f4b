"""Other words for a question's terms. Small embedding models miss much of the vocabulary of work across languages."""

import re
from functools import cache
from pathlib import Path

from plugins.documents.terms import terms
from plugins.text.words import words

GLOSSARY = Path(__file__).with_name("glossary.txt")

_ENDING = re.compile(r"(?<=...)(?:ing|ed|ies|es|[ey]|(?<!s)s)$")


def synonyms(text: str) -> dict[str, frozenset[str]]:
    """Each term of the text that the glossary knows, with the terms that may stand in for it."""
    said, found = f" {_plain(text)} ", dict[str, frozenset[str]]()
    for entry, own, others in _entries():
        for term in own if entry in said else ():
            found[term] = (found.get(term, frozenset()) | others) - {term}
    return found


def _plain(text: str) -> str:
    """Whole words but for their endings: stems are too short to look a meaning up by."""
    return " ".join(_ENDING.sub("", word) for word in words(text))


@cache
def _entries() -> list[tuple[str, list[str], frozenset[str]]]:
    lines = [line.split(",") for line in GLOSSARY.read_text("utf-8").splitlines() if not line.startswith("#")]
    # A phrase is recognised in a question, but only single words are looked for in its place.
    singles = [frozenset(term for entry in line if len(entry.split()) == 1 for term in terms(entry)) for line in lines]
    return [
        (f" {_plain(entry)} ", terms(entry), own) for line, own in zip(lines, singles, strict=True) for entry in line
    ]
