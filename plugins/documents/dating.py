"""When a document took effect, so that a reader can judge between two that disagree."""

import re
from contextlib import suppress
from datetime import date

from plugins.documents.content import Content
from plugins.language.lexicon import MONTHS
from plugins.text.words import fold

OPENING_BLOCKS = 12
CLOSING_BLOCKS = 3

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b\.?"
_FORMS = [
    re.compile(form)
    for form in (
        r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:de |of )?{_MONTH},? (?:del? )?(?P<year>\d{{4}})\b",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})\b",
        # Figures alone are taken only where the day cannot be mistaken for the month.
        r"\b(?P<day>1[3-9]|[23]\d)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})\b",
        r"\b(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4})\b",
        r"\b0?(?P<day>\d\d?)[-/.]0?(?P<month>(?P=day))[-/.](?P<year>\d{4})\b",
    )
]
_CUE = re.compile(r"\b(?:effective|updated|revised|date[d:]|version|vigen\w+|vigor|actualiza\w+|revisad\w|fecha:)")


def date_of(content: Content) -> date | None:
    """The declared date, else one that the text states about itself, else the metadata's."""
    ends = [*content.blocks[:OPENING_BLOCKS], *content.blocks[-CLOSING_BLOCKS:]]
    texts = [fold(block.text[:500]) for block in ends]
    stated = (first_date(text[cue.end() : cue.end() + 60]) for text in texts for cue in _CUE.finditer(text))
    return content.dated or next(filter(None, stated), content.saved)


def first_date(text: str) -> date | None:
    found = (match for form in _FORMS for match in form.finditer(fold(text)))
    for match in sorted(found, key=lambda match: match.start()):
        with suppress(ValueError):
            return date(int(match["year"]), MONTHS.get(match["month"]) or int(match["month"]), int(match["day"]))
    return None
