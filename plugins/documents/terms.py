"""The words by which text is matched: the same for both languages, so that names and cognates meet."""

import re
from decimal import Decimal
from functools import lru_cache

from plugins.text.phrases import Language
from plugins.text.words import words

STEM_LENGTH = 6
MAX_LENGTH = 40

_ENGLISH = frozenset(
    """a about after all also am an and any are as at be been being but by can could did do does each every
    for from get had has have he her here him his how i if in into is it its many me much must my no not of on
    or our per please s shall she should so some such t tell than that the their them then there these they this
    those to us was we were what when where which while who whom whose why will with would you your""".split()
)
_SPANISH = frozenset(
    """a al algo algun alguna cada como con cual cuales cuando cuanta cuantas cuanto cuantos de debe debo del
    dime donde e el ella ellas ellos en era eran es esa ese eso esta estan estas este esto estos favor fue
    fueron ha habia hace han hay la las le les lo los mas me mi mis muy ni no nos nuestra nuestro o para pero
    por puede pueden puedo que quien quienes se ser si sido sobre son su sus tambien te tenemos tengo tiene
    tienen tu tus u un una unas uno unos y ya yo""".split()
)
_COMMON = _ENGLISH | _SPANISH
_THOUSANDS = re.compile(r"(?<=\d)[.,](?=\d{3}(?!\d))")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|ies|[aeo]s|[aeoy]|(?<!s)s)$")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SPELLED = {
    word: Decimal(value)
    for names in (
        "two three four five six seven eight nine ten",
        "dos tres cuatro cinco seis siete ocho nueve diez",
    )
    for value, word in enumerate(names.split(), start=2)
}


def terms(text: str) -> list[str]:
    return [_stem(word) for word in words(_THOUSANDS.sub("", text)) if word not in _COMMON]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:STEM_LENGTH] if word.isalpha() else word[:MAX_LENGTH]


def numbers(text: str) -> set[Decimal]:
    digits = (_THOUSANDS.sub("", number).replace(",", ".") for number in _NUMBER.findall(text))
    spelled = {_SPELLED[word] for word in words(text) if word in _SPELLED}
    return {Decimal(number) for number in digits if number.count(".") < 2} | spelled


def language_of(text: str) -> Language:
    found = words(text)
    return "es" if sum(word in _SPANISH for word in found) > sum(word in _ENGLISH for word in found) else "en"
