"""Finding a model's quote in its source. What the employee sees is always the source's own text."""

import re

QUOTE_BREAK = "\x1e"
"""Separates several quotes from one source."""
_LOOKALIKES = str.maketrans("“”«»‘’–—", '""""\'\'--')
_SENTENCE_END = re.compile(
    r"(?<=[.!?])\s+(?=[^\sa-záéíóúñ\d])|\n\s*\n|\n(?=\s*(?:[-*•|#]|\d+[.)]))"
    # After a heading or a table's row. A wrapped line goes on in lower case, or after a short word such as "in".
    r"|(?:(?<=\w{4})|(?<=[^\w\s,]))\n(?=[A-ZÁÉÍÓÚÑ¿¡])"
)


def locate(quote: str, text: str) -> str | None:
    """The whole sentences of the text that hold the quote, so that a fragment cannot leave out a "not"."""
    matches = [_find(part, text) for part in quote.split(QUOTE_BREAK)]
    spans = [match.span() for match in matches if match]
    if len(spans) < len(matches):
        return None
    first, last = min(start for start, _ in spans), max(end for _, end in spans)
    breaks = list(_SENTENCE_END.finditer(text))
    start = max((gap.end() for gap in breaks if gap.end() <= first), default=0)
    end = min((gap.start() for gap in breaks if gap.start() >= last), default=len(text))
    return text[start:end].strip()


def _find(quote: str, text: str) -> re.Match[str] | None:
    if not (pieces := quote.translate(_LOOKALIKES).strip("\"' .…").split()):
        return None
    # The edges keep "20 €" from being found in "120 €", and "40" in "40.000".
    pattern = r"(?<!\w)(?<!\d[.,])" + r"\s+".join(map(re.escape, pieces)) + r"(?!\w)(?![.,]\d)"
    return re.search(pattern, text.translate(_LOOKALIKES), re.IGNORECASE)


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def same_words(first: str, second: str) -> bool:
    return first.split() == second.split()
