"""What is on a page, in points from its top left corner as a reader holds it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

THIN = 3
"""Anything thicker is a fill, and not a line."""


class Box(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def size(self) -> float:
        return self.width * self.height

    def within(self, other: "Box") -> "Box":
        return Box(
            max(self.left, other.left),
            min(self.right, other.right),
            max(self.top, other.top),
            min(self.bottom, other.bottom),
        )

    def holds(self, other: "Box") -> bool:
        return self.left <= other.centre < self.right and self.top <= other.middle < self.bottom

    def is_raised_from(self, base: "Box") -> bool:
        return self.height < 0.85 * base.height and 0.2 * base.height < base.bottom - self.bottom < 0.8 * base.height

    def strikes(self, word: "Box") -> bool:
        """Whether this line runs at the height of a word's small letters. An underline is lower."""
        return word.top + 0.33 * word.height < self.middle < word.top + 0.7 * word.height


def around(boxes: Iterable[Box]) -> Box:
    lefts, rights, tops, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), max(rights), min(tops), max(bottoms))


@dataclass(slots=True)
class Run:
    """Words that follow one another on a line."""

    text: str
    page: int
    left: float
    right: float
    top: float
    bottom: float
    bold: bool = False
    ocr: bool = False

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 1)

    @property
    def box(self) -> Box:
        return Box(self.left, self.right, self.top, self.bottom)

    def level_with(self, other: "Run") -> bool:
        overlap = min(self.bottom, other.bottom) - max(self.top, other.top)
        return self.page == other.page and overlap > 0.4 * min(self.height, other.height)


@dataclass(slots=True)
class Grid(Run):
    """A ruled table, which takes one place among the page's runs."""

    rows: list[list[list[Run]]] = field(default_factory=list)
    """Each cell's lines. A merged cell is in every position that it covers."""
    edges: list[float] = field(default_factory=list)
    line_height: float = 1

    @property
    def height(self) -> float:
        return self.line_height


def in_lines(words: Iterable[Run]) -> list[list[Run]]:
    """By position alone, whatever order they come in."""
    lines: list[list[Run]] = []
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        if lines and lines[-1][0].level_with(word):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def insert(words: list[Run], new: Run) -> None:
    """Puts what is not in the flow of text, such as a form's field, where a reader meets it."""
    level = [(at, word) for at, word in enumerate(words) if word.level_with(new)]
    if level:
        at, nearest = min(level, key=lambda each: max(each[1].left - new.right, new.left - each[1].right))
        words.insert(at + (nearest.left < new.left), new)
        return
    above = [at for at, word in enumerate(words) if word.top < new.top]
    at = max(above, key=lambda at: (round(words[at].top), words[at].left <= new.right), default=-1) + 1
    while 0 < at < len(words) and words[at].level_with(words[at - 1]):
        at += 1
    words.insert(at, new)
