"""What every format is read into."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from plugins.base.errors import InvalidInput
from plugins.files.limits import MAX_CHARACTERS, MAX_ROWS, check

CELL_MARK = " | "
LONG_CELL = 20

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


@dataclass(frozen=True)
class Block:
    """A paragraph, a list item, a table row or a heading."""

    text: str
    level: int = 0
    """A heading's depth, from 1."""
    page: int | None = None
    row: bool = False
    ocr: bool = False


@dataclass(frozen=True)
class Content:
    blocks: Sequence[Block]
    title: str = ""
    dated: date | None = None
    """The date that the author declared."""
    saved: date | None = None
    """The date in the file's metadata."""
    warnings: Sequence[str] = ()
    """What could not be read faithfully, and where."""
    unfinished: bool = False
    """OCR was needed and failed, so another try may read more."""


class OcrOutage(InvalidInput):
    """The file is all pictures and the OCR service failed or refused, so a later try may read it."""


class NothingToRead(InvalidInput):
    """A picture with no text. In a folder that is no fault: it is a logo or a photograph."""


def tidy(text: str) -> str:
    """One line of visible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).translate(_LIGATURES).split()))


def bounded(blocks: Iterable[Block]) -> list[Block]:
    """Stops a reader as soon as it has made more than could be stored."""
    kept: list[Block] = []
    characters = 0
    for block in blocks:
        kept.append(block)
        check(len(kept), MAX_ROWS, "paragraphs, list items and rows")
        check(characters := characters + len(block.text), MAX_CHARACTERS, "characters")
    return kept


def table(header: Sequence[str], rows: Iterable[Sequence[str]], page: int | None = None) -> Iterator[Block]:
    """Every row carries its columns' names, so that it can be quoted alone."""
    names = [tidy(name).rstrip(":") for name in header]
    unused = dict.fromkeys(filter(None, names))
    for row in rows:
        if len(row) > 1 and len(set(row)) == 1 and any(map(str.isalpha, row[0])):
            yield Block(tidy(row[0]), page=page, row=True)  # merged across the table, it is under no column
            continue
        cells = [(names[at] if at < len(names) else "", text) for at, cell in enumerate(row) if (text := tidy(cell))]
        for name, _ in cells:
            unused.pop(name, None)
        labelled = _unmerged([f"{name}: {text}" if name else text for name, text in cells])
        yield Block(CELL_MARK.join(labelled).replace(f":{CELL_MARK}", ": "), page=page, row=True)
    if unused:
        yield Block(CELL_MARK.join(unused), page=page, row=True)


def _unmerged(cells: list[str]) -> list[str]:
    """A merged cell comes once for each column. Short cells that are equal may as well be two values, and stay."""
    runs = [list(run) for _, run in groupby(cells)]
    return [cell for run in runs for cell in (run[:1] if len(runs) == 1 or len(run[0]) > LONG_CELL else run)]
