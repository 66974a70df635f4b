"""What an OCR engine found in a picture, placed as the words of a PDF are."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean, median

from PIL.Image import Image

from plugins.documents.formats.pages.lines import runs_of
from plugins.documents.formats.pages.scans import Scan
from plugins.documents.formats.pages.shapes import Box, Run, in_lines, insert
from plugins.documents.ocr import Ocr, Word
from plugins.files.symbols import box

LINE_HEIGHT = 12
"""In points, for a picture whose size on paper is not known."""
LEGIBLE = 0.5
SURE = 0.75
MIN_WORDS = 3


@dataclass
class Recognition:
    scan: Scan
    lines: list[list[Word]]

    @classmethod
    def of(cls, picture: Image, engine: Callable[[], Ocr]) -> "Recognition | None":
        """None for a photograph or a blank page, in which an engine would find letters at random."""
        if (scan := Scan.of(picture)) is None:
            return None
        ocr = engine()
        words, turn = ocr.read(scan.png(), scan.columns)
        if turn and (upright := Scan.of(picture.rotate(turn, expand=True))):
            again = ocr.read(upright.png(), upright.columns).words
            scan, words = (upright, again) if len(_sure(again)) >= 0.8 * len(_sure(words)) else (scan, words)
        if len(_sure(words)) < max(MIN_WORDS, len(words) / 4):
            return None
        return cls(scan, [_mended(list(line)) for _, line in groupby(words, key=lambda word: word.line)])

    @property
    def is_doubtful(self) -> bool:
        figures = (word for line in self.lines if _is_legible(line) for word in line if re.search(r"[\d|]", word.text))
        return any(word.confidence < SURE for word in figures) or any(
            len(line) > 3 and not _is_legible(line) for line in self.lines
        )

    def runs(self, page: int, area: Box | None) -> list[Run]:
        lines = [(line, _size(line)) for line in self.lines if _is_legible(line)]
        usual = median(size for _, size in lines)
        height, width = self.scan.greys.shape
        scale = (area.size / (width * height)) ** 0.5 if area else LINE_HEIGHT / usual
        x, y = (area.left, area.top) if area else (0, 0)

        def placed(each: Box) -> Box:
            return Box(x + each.left * scale, x + each.right * scale, y + each.top * scale, y + each.bottom * scale)

        boxed = (each for line, size in lines for each in _boxed(line, usual if 0.75 < size / usual < 1.2 else size))
        words = [Run("" if self._is_struck(each) else word.text, page, *placed(each), ocr=True) for word, each in boxed]
        words = words if self.scan.columns else [word for line in in_lines(words) for word in line]
        for square, ticked in self.scan.boxes:
            tall = square._replace(top=square.middle - usual / 2, bottom=square.middle + usual / 2)
            insert(words, Run(box(ticked), page, *placed(tall), ocr=True))
        return runs_of(words, list(map(placed, self.scan.rules)))

    def _is_struck(self, word: Box) -> bool:
        return any(line.strikes(word) and line.within(word).width > 0.7 * word.width for line in self.scan.strokes)


def _mended(line: list[Word]) -> list[Word]:
    """Before a figure, the Spanish "o" is taken for a zero, though it is lower. A bar may be a 1 or an I."""
    for at, (word, following) in enumerate(pairwise(line.copy())):
        if (
            word.text == "0"
            and following.text[0].isdigit()
            and word.bottom - word.top < 0.87 * (word.bottom - following.top)
        ):
            line[at] = word._replace(text="o")
    return [word._replace(confidence=0) if word.text == "|" else word for word in line]


def _is_legible(line: Sequence[Word]) -> bool:
    return bool(_sure(line)) or fmean(word.confidence for word in line) >= LEGIBLE


def _sure(words: Sequence[Word]) -> list[Word]:
    return [
        word for word in words if word.confidence >= SURE and len(word.text) > 1 and any(map(str.isalnum, word.text))
    ]


def _descends(word: Word) -> bool:
    return bool(re.search(r"[gjpqyQ¿¡(),;/@]", word.text))


def _size(line: Sequence[Word]) -> float:
    """The height of the line's type, judged from letters that fill only part of it."""

    def share(word: Word) -> float:
        return (0.62 if re.search(r"[^acegmnopqrsuvwxyz.,:;-]", word.text) else 0.44) + 0.18 * _descends(word)

    return max(median((word.bottom - word.top) / share(word) for word in _sure(line) or line), 1)


def _boxed(line: Sequence[Word], size: float) -> Iterator[tuple[Word, Box]]:
    """Words on one baseline get the same box, as in a PDF."""
    feet = [word.bottom - 0.18 * size * _descends(word) for word in line]
    common = median(feet)
    for word, foot in zip(line, feet, strict=True):
        base = common if abs(foot - common) < 0.45 * size else foot
        yield word, Box(word.left, word.right, base - 0.8 * size, base + 0.2 * size)
