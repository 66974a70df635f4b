"""When a document took effect, so that a reader can judge between two that disagree."""

import re
from datetime import date

from plugins.documents.content import Content
from plugins.language.days.prose import first_date
from plugins.text.words import fold

OPENING_BLOCKS = 12
CLOSING_BLOCKS = 3

_CUE = re.compile(r"\b(?:effective|updated|revised|date[d:]|version|vigen\w+|vigor|actualiza\w+|revisad\w|fecha:)")


def date_of(content: Content) -> date | None:
    """The declared date, else one that the text states about itself, else the metadata's."""
    ends = [*content.blocks[:OPENING_BLOCKS], *content.blocks[-CLOSING_BLOCKS:]]
    texts = [fold(block.text[:500]) for block in ends]
    stated = (first_date(text[cue.end() : cue.end() + 60]) for text in texts for cue in _CUE.finditer(text))
    return content.dated or next(filter(None, stated), content.saved)
