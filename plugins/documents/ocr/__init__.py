"""Engines that find the words in a picture. They block, and raise `Unavailable` or `Misconfigured`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Word(NamedTuple):
    """In pixels from the top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    confidence: float
    """From 0 to 1."""
    line: int


class Recognised(NamedTuple):
    words: Sequence[Word]
    """In reading order."""
    turn: int = 0
    """The degrees anticlockwise, in quarter turns, that would set the picture upright."""


class Ocr(Protocol):
    def read(self, png: bytes, columns: bool = False) -> Recognised:
        """`columns` says that the page is set in two or more, like a newspaper."""
