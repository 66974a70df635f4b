"""Comparing text as people type it: whatever the case, accents or spacing."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")

FUNCTION_WORDS = frozenset(
    "a an the of on at in to from for and with s el la los las un una de del al en y e con para por".split()
)
"""Articles and prepositions, which name no value."""

POINTERS = frozenset("it that those them there eso ese esa esos esas ellos ellas ahi alli".split())
"""Pronouns that may stand for something said before."""


def fold(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def aligned(text: str) -> str:
    """Folded, with each character still in its place."""
    return "".join(fold(character)[:1] or " " for character in text)


@lru_cache(maxsize=32)
def plain(text: str) -> str:
    """The composed text, aligned, with a space for any kind of white space."""
    return re.sub(r"\s", " ", aligned(unicodedata.normalize("NFC", text)))


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with these stretches turned to spaces, so that positions stay."""
    letters = list(text)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def mentions(text: str, phrase: str) -> bool:
    """Whether the phrase's words occur in the text, whole and in order."""
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "
