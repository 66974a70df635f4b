"""Words about a day that `mentions` reads wrongly or not at all. Acting on the rest would be a guess."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from plugins.language.days.mentions import Mention
from plugins.language.lengths import NUMBER, UNIT
from plugins.language.lexicon import CARDINALS, MONTHS, WEEKDAYS

Span = tuple[int, int]

_MARK = "\1"
_DAY = rf"(?:the |el |la )?{_MARK}+(?!{_MARK}|['’]s)"
_MONTHS = [name for name in MONTHS if len(name) > 3] + ["may"]
_WEEKDAYS = [name for name in WEEKDAYS if len(name) > 5 or name == "lunes"]
_MONTH, _WEEKDAY = (f"(?:{'|'.join(names)})" for names in (_MONTHS, _WEEKDAYS))
_SPELT = "|".join(word for word in CARDINALS if word.isalpha())
_MISSPELLABLE = [name for name in (*_WEEKDAYS, "tomorrow", "yesterday") if len(name) > 5]

# "Christmas lunch" is a thing, and "Christmas off" a time.
_NOT_A_THING = r"(?! (?!(?:off|at|with|for|and|to|until|instead|then|please|week|holidays?|break|is|would)\b)[a-z])"
_VAGUE = (
    rf"(?:(?:christmas|xmas|easter|new year(?:['’]?s)?|thanksgiving|summer|autumn|winter|spring)\b{_NOT_A_THING}"
    r"|navidad(?:es)?|semana santa|pascua|carnaval|puente|verano|otono|invierno|primavera|bank holiday|long weekend"
    r"|(?:next|this) (?:quarter|year)|(?:proximo|este) (?:trimestre|ano)|(?:trimestre|ano) que viene"
    r"|(?:end|rest) of (?:the )?(?:week|month|year)|(?:fin|finales|resto) del? (?:mes|ano)"
    r"|(?:another|other|different) (?:day|date|week)s?|otr[oa]s? (?:dia|fecha|semana)s?)\b"
)
_UNTIL = r"(?:to|until|till|through|hasta|al?)"

# These see the text itself.
_MISREAD = re.compile(
    rf"\b(?:{_WEEKDAY},? (?:of|in|en|del?|dentro de) (?:{_MONTH}|{NUMBER} (?:weeks|semanas)|la otra semana"
    r"|(?:the|next|this|este|proximo) (?:month|mes)|mes)"
    rf"|(?:in|en|dentro de) {NUMBER} (?:weeks|semanas),? (?:on|el) {_WEEKDAY}"
    rf"|(?:good|maundy|holy|easter) {_WEEKDAY}|{_WEEKDAY} (?:santo|de pascua)"
    rf"|{_WEEKDAY} after next|(?:a|one) week (?:on|from) (?:{_WEEKDAY}|tomorrow)"
    rf"|(?<!\bde )(?:every|each|cada|los)(?: other)? {_WEEKDAY}(?! \d\d?\b)|on {_WEEKDAY}s"
    r"|(?:first|last|primer|ultimo) (?:working )?(?:day|dia)(?: laborable)? (?:of|in|del?) \w+"
    rf"|(?:twenty|thirty)[ -]first(?: of)? {_MONTH}|(?:del (?:{_SPELT}) al )?(?:{_SPELT}|veinti\w+) de {_MONTH})\b"
)
# These see each mention as a run of marks.
_SHIFTED = re.compile(
    rf"(?:\b(?:{NUMBER} )?{UNIT} |{_MARK}+ )?"
    r"\b(?:before|after|prior to|(?:antes|despues) del?|(?:anterior|siguiente) al?) "
    rf"(?:{_DAY}|(?:la )?{_VAGUE})"
    rf"|\b(?:except(?: for)?|excluding|apart from|(?<!why )not|(?<!al )(?<!lo )menos|excepto|salvo|pero no)"
    rf" (?:on )?{_DAY}|{_MARK}+ no\W*$"
)
_OPEN_RANGE = re.compile(rf"{_MARK}+ {_UNTIL} (?:the |el |la )?{_VAGUE}|\b{_VAGUE} {_UNTIL} {_DAY}")
_ALONE = re.compile(
    rf"\b(?:(?:in|over|during|for|at) the |(?<!\bthe )(?<!\bmy )(?<!\bde )(?<!about )(?<!sobre )){_VAGUE}"
)
_BESIDE_NUMBER = re.compile(r"(?<!at )(?<!las )(?<![\w:.])\d\d?(?:st|nd|rd|th)? (?:de |of )?([a-z]{4,12})\b")
_LONG_WORD = re.compile(r"\b[a-z]{5,12}\b")


def find_doubt(text: str, mentions: Sequence[Mention], *, ranges: bool) -> Span | None:
    """`text` must be `plain`. Without `ranges`, "to Friday" ends no range."""
    marked = list(text)
    for mention in mentions:
        marked[mention.start : mention.end] = _MARK * (mention.end - mention.start)
    rest = "".join(marked)
    match = (
        _MISREAD.search(text)
        or _SHIFTED.search(rest)
        or (_OPEN_RANGE.search(rest) if ranges else None)
        # Beside exact dates, a season is only their reason.
        or (None if mentions else _ALONE.search(rest))
    )
    return match.span() if match else next(_misspelt(text, bool(mentions)), None)


def _misspelt(text: str, dated: bool) -> Iterator[Span]:
    for match in _BESIDE_NUMBER.finditer(text):
        if match[1] not in MONTHS and get_close_matches(match[1], _MONTHS, 1, 0.8):
            yield match.span()
    for match in () if dated else _LONG_WORD.finditer(text):
        if get_close_matches(match[0], _MISSPELLABLE, 1, 0.85):
            yield match.span()
