"""What a PDF's page draws besides its text, and how it looks once drawn."""

import cmath
import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from PIL.Image import Image

from plugins.documents.formats.pages.shapes import THIN, Box

SAMPLED_CHARACTERS = 50
MAX_PATHS = 20_000
MAX_SEGMENTS = 2_000
LOOK_SCALE = 2
LOOK_PIXELS = 4_000_000
BOX_SIDES = (6, 20)
FAINT = 14
"""Levels of grey, of 255. Less contrast than this cannot be read."""


class Drawing:
    def __init__(self, page: Any, text: Any) -> None:
        self._page, self._direction = page, _direction(page, text)
        self._origin = Box(0, 0, 0, 0)
        self._origin = self.box(*page.get_bbox())
        self.whole = self.box(*page.get_bbox())
        self.rules: list[Box] = []
        self.squares: list[Box] = []
        self.pictures: list[Box] = []
        self.paths = 0
        for each in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]), MAX_PATHS):
            self._add(each)

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        one, other = complex(left, bottom) / self._direction, complex(right, top) / self._direction
        across, down = sorted((one.real, other.real)), sorted((-one.imag, -other.imag))
        x, y = self._origin.left, self._origin.top
        return Box(across[0] - x, across[1] - x, down[0] - y, down[1] - y)

    def _add(self, drawn: Any) -> None:
        matrix, outer = drawn.get_matrix(), drawn.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            self.pictures.append(self.box(*matrix.on_rect(0, 0, 1, 1)))
            return
        self.paths += 1
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(drawn, fill, stroke)
        for points in _outlines(drawn, matrix):
            xs, ys = [x for x, _, _ in points], [y for _, y, _ in points]
            box = self.box(min(xs), min(ys), max(xs), max(ys))
            if min(box.width, box.height) < THIN:
                self.rules += [box] * (max(box.width, box.height) > THIN)
            elif BOX_SIDES[0] <= box.width <= BOX_SIDES[1] and abs(box.width - box.height) < 0.2 * box.width:
                self.squares += [box] * (len(points) > 3)
            elif stroke.value:
                sides = (self.box(*start[:2], *end[:2]) for start, end in pairwise(points) if end[2])
                self.rules += [
                    side for side in sides if min(side.width, side.height) < 1 < THIN < max(side.width, side.height)
                ]

    def render(self, area: Box, scale: float, pixels: float) -> Image:
        """Upright and grey, at this scale if that takes no more than so many pixels."""
        scale = min(scale, math.sqrt(pixels / max(area.width * area.height, 1)))
        turn = round(math.degrees(cmath.phase(self._direction)) - self._page.get_rotation()) % 360
        margins = (area.left, self.whole.bottom - area.bottom, self.whole.right - area.right, area.top)
        crop = [max(margin, 0) for margin in margins]
        bitmap = self._page.render(scale, turn, crop, may_draw_forms=False, grayscale=True)
        try:
            picture: Image = bitmap.to_pil().copy()
        finally:
            bitmap.close()  # left to the collector, it would be freed outside the lock
        return picture

    @cached_property
    def _look(self) -> Any:
        return np.asarray(self.render(self.whole, LOOK_SCALE, LOOK_PIXELS))

    def _greys(self, area: Box, inset_x: float, inset_y: float) -> Any:
        scale = self._look.shape[1] / self.whole.width
        edges = (area.left + inset_x, area.right - inset_x, area.top + inset_y, area.bottom - inset_y)
        left, right, top, bottom = (max(round(edge * scale), 0) for edge in edges)
        return self._look[top:bottom, left:right]

    def shows(self, word: Box) -> bool:
        """False where the page is of one colour: the word is white on white, covered, clipped or off the page."""
        greys = self._greys(word, 0.5 * (word.width > 4), word.height / 4)
        return int(greys.max()) - int(greys.min()) > FAINT if greys.size > 1 else self.whole.holds(word)

    def is_ticked(self, square: Box) -> bool | None:
        """None for a bullet, a chart's key, or a square that cannot be seen."""
        inside, all_over = self._greys(square, square.width / 5, square.width / 5), self._greys(square, -1, -1)
        if not inside.size or int(all_over.max()) - int(all_over.min()) <= FAINT:
            return None
        if int(inside.max()) - int(inside.min()) > 4 * FAINT:
            return True
        return False if inside.mean() > 200 and inside.mean() - all_over.min() > FAINT else None


def _outlines(path: Any, matrix: Any) -> Iterator[list[tuple[float, float, bool]]]:
    """The points of each closed or open figure, and whether a straight line leads to each."""
    points: list[tuple[float, float, bool]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for at in range(min(raw.FPDFPath_CountSegments(path), MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_MOVETO and points:
            yield points
            points = []
        points.append((*matrix.on_point(x.value, y.value), kind == raw.FPDF_SEGMENT_LINETO))
    if points:
        yield points


def _direction(page: Any, text: Any) -> complex:
    """Which way the writing runs, to the nearest quarter turn. A landscape page is often drawn on its side."""
    directions: Counter[complex] = Counter()
    matrix, count = raw.FS_MATRIX(), text.count_chars()
    for at in range(0, count, count // SAMPLED_CHARACTERS + 1):
        if not raw.FPDFText_IsGenerated(text, at):
            raw.FPDFText_GetMatrix(text, at, matrix)
            along = abs(matrix.a) >= abs(matrix.b)
            directions[math.copysign(1, matrix.a) if along else math.copysign(1, matrix.b) * 1j] += 1
    return max(directions, key=directions.__getitem__, default=(1, 1j, -1, -1j)[page.get_rotation() // 90])
