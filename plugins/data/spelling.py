"""Comparing the names of tables, columns and values with what people call them."""

import re
from functools import lru_cache

from plugins.text.words import FUNCTION_WORDS, words

KEPT_PHRASES = 30_000


@lru_cache(maxsize=KEPT_PHRASES)
def stem(word: str) -> str:
    """Enough to make singular and plural meet, in both languages."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    for ending in "ses":
        word = word.removesuffix(ending) if len(word) > 3 and not word.endswith("ss") else word
    return word


@lru_cache(maxsize=KEPT_PHRASES)
def key(phrase: str) -> tuple[str, ...]:
    """The same for "los viajes" and "Viaje". A phrase of nothing but articles keeps them: "A" may be a grade."""
    every = words(phrase)
    return tuple(map(stem, [word for word in every if word not in FUNCTION_WORDS] or every))


def name_words(name: str) -> tuple[str, ...]:
    return tuple(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
