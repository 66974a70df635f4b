"""A picture of a page, made ready for OCR: even, straight and clean, with its lines and boxes taken out and kept."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

from plugins.documents.formats.pages.shapes import Box

LETTER = 26
"""The height in pixels that small letters are brought to. The lengths below are in such letters."""
RULE = 5
STROKE = 2.3
MAX_PIXELS = 14_000_000
MAX_SKEW = 10
MIN_LETTERS = 8
INK = 160

Pixels = Any
_ALL_ROUND = np.ones((3, 3), bool)


@dataclass
class Scan:
    greys: Pixels
    zoom: float
    rules: list[Box]
    strokes: list[Box]
    """Level lines of any length, which may strike a word out."""
    boxes: list[tuple[Box, bool]]
    columns: bool

    @classmethod
    def of(cls, picture: Image.Image) -> "Scan | None":
        """None if nothing in it has the size of letters."""
        picture = _even(picture)
        ink = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.6))) < INK
        if (letter := _letter_height(ink)) is None:
            return None
        zoom = min(LETTER / letter, (MAX_PIXELS / ink.size) ** 0.5)
        picture = ImageOps.scale(picture, zoom, Image.Resampling.LANCZOS)
        picture = picture.rotate(_skew(ink), Image.Resampling.BICUBIC, fillcolor=255)
        greys, letter = np.array(picture.filter(ImageFilter.GaussianBlur(1))), letter * zoom
        bands = _lighten_bands(greys, letter)
        rules, strokes = _take_rules(greys, letter)
        boxes = _take_boxes_and_specks(greys, letter)
        return cls(greys, zoom, rules + bands, strokes, boxes, _has_columns(greys < INK, letter))

    def png(self) -> bytes:
        Image.fromarray(self.greys).save(buffer := io.BytesIO(), "PNG", compress_level=1, dpi=(300, 300))
        return buffer.getvalue()


def _even(picture: Image.Image) -> Image.Image:
    """White paper and black ink, whatever the light was."""
    small = picture.reduce(max(1, max(picture.size) // 300))
    if np.median(np.asarray(small)) < 100:
        picture, small = ImageOps.invert(picture), ImageOps.invert(small)
    paper = Image.fromarray(ndimage.grey_closing(np.asarray(small), 31)).resize(picture.size, Image.Resampling.BILINEAR)
    shade = np.asarray(picture, np.float32) / np.maximum(np.asarray(paper), 64)
    sample = ndimage.uniform_filter(shade[: shade.shape[0] // 2 * 2], 2)[::2, ::2]
    black = min(float(np.quantile(sample, 0.0005)), 0.6)
    return Image.fromarray(((shade - black) * (255 / (0.96 - black))).clip(0, 255).astype(np.uint8))


def _pieces(ink: Pixels) -> tuple[Pixels, list[Any]]:
    labels, _ = ndimage.label(ink, _ALL_ROUND)
    return labels, ndimage.find_objects(labels)


def _box(place: Any) -> Box:
    return Box(place[1].start, place[1].stop, place[0].start, place[0].stop)


def _letter_height(ink: Pixels) -> float | None:
    boxes = (_box(place) for place in _pieces(ink)[1])
    heights = np.array([box.height for box in boxes if 5 <= box.height <= 200 and 3 <= box.width <= 6 * box.height])
    if len(heights) < MIN_LETTERS:
        return None
    # Weighted, so that a great many specks do not outvote the letters.
    heights.sort()
    weights = np.cumsum(np.minimum(heights, 40) ** 2)
    return float(heights[np.searchsorted(weights, weights[-1] * 0.4)])


def _skew(ink: Pixels) -> float:
    """The angle at which the ink falls most sharply into rows."""
    ys, xs = np.nonzero(ink)
    step = len(ys) // 60_000 + 1
    ys, xs = ys[::step], xs[::step]

    def sharpness(degrees: float) -> float:
        rows = np.rint(ys - xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.bincount(rows - rows.min()), dtype=float).sum())

    rough = max(np.arange(-MAX_SKEW, MAX_SKEW + 0.1, 0.25), key=sharpness)
    return round(float(max(rough + np.arange(-0.25, 0.26, 0.025), key=sharpness)), 3)


def _lighten_bands(greys: Pixels, letter: float) -> list[Box]:
    """A table's header is often white on dark, or black on grey. Returns the edges of such bands."""
    size = round(letter)
    filled = ndimage.uniform_filter((greys[::2, ::2] < 225).astype(np.float32), (size * 3 // 4, 3 * size)) > 0.72
    edges = []
    for place in _pieces(filled)[1]:
        near = _box(place)
        top, left = max(2 * int(near.top) - size, 0), max(2 * int(near.left) - 3 * size, 0)
        shaded = greys[top : 2 * int(near.bottom) + size, left : 2 * int(near.right) + 3 * size] < 225
        rows = np.flatnonzero(shaded.mean(axis=1) > 0.6)
        columns = np.flatnonzero(shaded[rows].mean(axis=0) > 0.9) if len(rows) else rows
        if not len(columns) or shaded[rows].mean(axis=1).max() < 0.8:
            continue
        band = Box(left + columns[0], left + columns[-1] + 1, top + rows[0], top + rows[-1] + 1)
        area = greys[band.top : band.bottom, band.left : band.right]
        if (area < 225).mean() < 0.75 or band.height < 1.5 * letter:
            continue
        fill, light, dark = (float(level) for level in np.quantile(area, (0.5, 0.98, 0.02)))
        if fill < INK and light - fill > fill - dark:
            area[:] = ((255.0 - area) * 255 / (255 - fill)).clip(0, 255)
            area[:3], area[-3:], area[:, :3], area[:, -3:] = 255, 255, 255, 255
            edges += [
                band._replace(bottom=band.top),
                band._replace(top=band.bottom),
                band._replace(right=band.left),
                band._replace(left=band.right),
            ]
        else:
            area[:] = (area * (255 / max(fill, 1))).clip(0, 255)
    return edges


def _long(ink: Pixels, length: float, axis: int) -> Pixels:
    size = round(length) | 1
    return ndimage.maximum_filter1d(ndimage.minimum_filter1d(ink, size, axis), size, axis)


def _thin(lines: Pixels, letter: float) -> Iterator[Box]:
    return (box for box in map(_box, _pieces(lines)[1]) if min(box.width, box.height) < 0.6 * letter)


def _take_rules(greys: Pixels, letter: float) -> tuple[list[Box], list[Box]]:
    """An engine reads a table's lines as letters, or skips what is between them."""
    faint = greys < 215
    across = _long(faint, RULE * letter, 1)
    # Letters that have run together also make a long line, but not one with paper all along its side.
    labels, places = _pieces(across)
    for number, place in enumerate(places, start=1):
        line = _box(place)
        sides = [faint[min(max(int(y), 0), len(faint) - 1), place[1]].mean() for y in (line.top - 3, line.bottom + 2)]
        if line.height > 0.6 * letter or (min(sides) > 0.25 and line.width < 12 * letter):
            across[place] &= labels[place] != number
    labels, places = _pieces(_long(faint, 1.8 * letter, 0))
    down, near = np.zeros_like(across), ndimage.maximum_filter(across, 7)
    for number, place in enumerate(places, start=1):
        line, ends = _box(place), (near[place][:5].any(), near[place][-5:].any())
        # A tall letter may stand on a line, but does not join two.
        if line.width < 0.6 * letter and (all(ends) or (line.height > 4 * letter and near[place].any())):
            down[place] |= labels[place] == number
    strokes = [*_thin(_long(greys < INK, STROKE * letter, 1), letter), *_thin(across, letter)]
    greys[ndimage.maximum_filter(across | down, 3)] = 255
    return [*_thin(across, letter), *_thin(down, letter)], strokes


def _take_boxes_and_specks(greys: Pixels, letter: float) -> list[tuple[Box, bool]]:
    labels, places = _pieces(greys < 200)
    keep = np.bincount(labels[greys < INK], minlength=len(places) + 1) >= 0.009 * letter**2
    boxes = []
    for number, place in enumerate(places, start=1):
        box = _box(place)
        if (
            0.9 * letter < box.height < 3 * letter
            and abs(box.width - box.height) < 0.15 * box.height
            and _is_square(labels[place] == number)
        ):
            margin = int(box.height) // 4
            inked = float((greys[place][margin:-margin, margin:-margin] < INK).mean())
            if inked < 0.9:
                boxes.append((box, inked > 0.08))
                labels[place] = 0
    keep[0] = False
    greys[~ndimage.maximum_filter(keep[labels], 3)] = 255
    return boxes


def _is_square(own: Pixels) -> bool:
    """Four full sides, which no letter has."""
    return all(side.any(axis=0).mean() > 0.92 for side in (own[:3], own[-3:], own.T[:3], own.T[-3:]))


def _has_columns(ink: Pixels, letter: float) -> bool:
    """Whether a good part of the page has full lines of text on both sides of a gutter."""
    used = np.flatnonzero(ink.any(axis=0))
    if not len(used):
        return False
    step, reach = round(3 * letter), round(letter)
    text = ndimage.maximum_filter1d(
        np.logical_or.reduceat(ink[:, used[0] : used[-1] + 1], np.arange(0, len(ink), step)), reach, 1
    )
    full = text[text.mean(axis=1) > 0.75]
    third = text.shape[1] // 4
    if len(full) < 4 or not third:
        return False
    gutter = ~full[:, third:-third]
    return bool(ndimage.minimum_filter1d(gutter, 4, 0, mode="constant").any())
