"""Comparing text as people type it: whatever the case, accents or spacing."""

import re
import unicodedata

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


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def mentions(text: str, phrase: str) -> bool:
    """Whether the phrase's words occur in the text, whole and in order."""
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "
