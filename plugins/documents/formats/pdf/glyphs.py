"""The characters of a PDF's page as words. One that is struck out or cannot be seen has no text."""

import ctypes
import math
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import Any

import pypdfium2.raw as raw

from plugins.documents.formats.context import UNSEEN, Context
from plugins.documents.formats.pages.shapes import Box, Run
from plugins.documents.formats.pdf.drawing import Drawing
from plugins.files.symbols import as_drawn, raised

BOLD_WEIGHT = 600
ASCENT, DESCENT = 0.9, 0.22
"""Of the type's size."""

_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_DIGIT = re.compile(r"[0-9]")
_ALWAYS_DRAWN = re.compile(r"[A-Za-z0-9€$%]")
"""Another script, or a symbol, may be blank only because this machine has no font for it."""
_BOLD = re.compile(r"bold|black|heavy|demi|cmbx|sfbx", re.IGNORECASE)


class Glyphs:
    def __init__(self, text: Any, drawing: Drawing, strikes: Sequence[Box]) -> None:
        self._text, self._drawing = text, drawing
        level = (rule for rule in drawing.rules if rule.width > rule.height)
        self._strikes = sorted([*level, *strikes], key=lambda rule: rule.middle)
        self._heights = [rule.middle for rule in self._strikes]
        self._name = ctypes.create_string_buffer(256)

    def words(self, page: int, context: Context) -> Iterator[Run]:
        # Read one by one, because only then is a character's position in the string also its index in the page.
        codes = (raw.FPDFText_GetUnicode(self._text, at) for at in range(self._text.count_chars()))
        unseen = False
        for found in _WORD.finditer("".join(chr(min(code, 0x10FFFF)) for code in codes)):
            first, last = self._box(found.start()), self._box(found.end() - 1)
            box = max(first, last, key=lambda each: round(each.height))._replace(left=first.left, right=last.right)
            # A scanner leaves what it recognised as invisible text over the picture.
            invisible = self._is_invisible(found.start())
            ocr = invisible and any(picture.holds(box) for picture in self._drawing.pictures)
            if not ocr and (invisible or ((unseen or _ALWAYS_DRAWN.search(found[0])) and not self._drawing.shows(box))):
                context.warn(UNSEEN, page)
                unseen = True
                yield Run("", page, *box)
                continue
            unseen, font = False, self._font(found.start())
            text = as_drawn(self._spelled(found, box), font if len(found[0]) < 3 else "")
            bold = bool(_BOLD.search(font)) or raw.FPDFText_GetFontWeight(self._text, found.start()) >= BOLD_WEIGHT
            yield Run(text, page, *box, bold, ocr)

    def _spelled(self, found: re.Match[str], box: Box) -> str:
        letters = list(found[0])
        for digit in _DIGIT.finditer(found[0]):
            if self._box(found.start() + digit.start()).is_raised_from(box):
                letters[digit.start()] = raised(digit[0])
        if "\uf000" <= max(letters) <= "\uf0ff":
            letters = [as_drawn(letter, self._font(at)) for at, letter in enumerate(letters, start=found.start())]
        near = self._strikes[bisect(self._heights, box.top) : bisect(self._heights, box.bottom)]
        if lines := [line for line in near if line.strikes(box) and line.left < box.right and line.right > box.left]:
            centres = (self._box(at).centre for at in range(*found.span()))
            letters = [
                letter
                for letter, x in zip(letters, centres, strict=True)
                if not any(line.left < x < line.right for line in lines)
            ]
        return "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")

    def _box(self, at: int) -> Box:
        """Its height comes from the baseline and the size: with some fonts, a digit's own box would look raised."""
        own = self._drawing.box(*self._text.get_charbox(at, loose=True))
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self._text, at, x, y)
        raw.FPDFText_GetMatrix(self._text, at, matrix)
        size = raw.FPDFText_GetFontSize(self._text, at) * math.hypot(matrix.c, matrix.d)
        if not own.height / 2 < size < 3 * own.height:
            return own  # a font of bitmaps has units of its own
        base = self._drawing.box(x.value, y.value, x.value, y.value).top
        return Box(own.left, own.right, base - ASCENT * size, base + DESCENT * size)

    def _font(self, at: int) -> str:
        size = raw.FPDFText_GetFontInfo(self._text, at, self._name, len(self._name), None)
        return self._name.value.decode(errors="replace") if 0 < size <= len(self._name) else ""

    def _is_invisible(self, at: int) -> bool:
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(self._text, at))
        return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)
