"""The characters of a PDF's page as words, placed as a reader who holds the text upright sees them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from plugins.documents.content import raised
from plugins.documents.formats.layout import Run

BOLD_WEIGHT = 600
SAMPLED_WORDS = 50
SUPERSCRIPT_SIZE = 0.85
SUPERSCRIPT_RISE = 0.2

_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_LATER_DIGIT = re.compile(r"(?<=.)[0-9]")


class _Box(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float

    def is_raised_from(self, base: "_Box") -> bool:
        height = base.bottom - base.top
        smaller = self.bottom - self.top < SUPERSCRIPT_SIZE * height
        return smaller and base.bottom - self.bottom > SUPERSCRIPT_RISE * height


def words_of(text: Any, page: int) -> Iterator[Run]:
    # Read one by one, because only then is a character's position in the string also its index in the page.
    characters = "".join(chr(min(raw.FPDFText_GetUnicode(text, at), 0x10FFFF)) for at in range(text.count_chars()))
    words = list(_WORD.finditer(characters))
    sampled = words[:: len(words) // SAMPLED_WORDS + 1]
    directions = Counter(_direction(text, found.start()) for found in sampled)
    direction = max(directions, key=directions.__getitem__, default=1)
    for found in words:
        first, last = _box(text, found.start(), direction), _box(text, found.end() - 1, direction)
        spelled = found[0]
        for digit in _LATER_DIGIT.finditer(found[0]):
            if _box(text, found.start() + digit.start(), direction).is_raised_from(first):
                spelled = spelled[: digit.start()] + raised(digit[0]) + spelled[digit.end() :]
        bold = raw.FPDFText_GetFontWeight(text, found.start()) >= BOLD_WEIGHT
        word = spelled.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        yield Run(word, page, first.left, last.right, first.top, first.bottom, bold)


def _direction(text: Any, at: int) -> complex:
    """Which way the writing runs, to the nearest quarter turn. A landscape page is often drawn on its side."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, at, matrix)
    if abs(matrix.a) >= abs(matrix.b):
        return -1 if matrix.a < 0 else 1
    return -1j if matrix.b < 0 else 1j


def _box(text: Any, at: int, direction: complex) -> _Box:
    left, bottom, right, top = text.get_charbox(at, loose=True)
    one, other = complex(left, bottom) / direction, complex(right, top) / direction
    across, down = sorted((one.real, other.real)), sorted((-one.imag, -other.imag))
    return _Box(across[0], across[1], down[0], down[1])
