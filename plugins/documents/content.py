"""What every format is read into."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

CELL_MARK = " | "

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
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


@dataclass(frozen=True)
class Content:
    blocks: Sequence[Block]
    title: str = ""
    dated: date | None = None
    """The date that the author declared."""
    saved: date | None = None
    """The date in the file's metadata."""


def tidy(text: str) -> str:
    """One line of visible characters."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).translate(_LIGATURES).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], page: int | None = None) -> Iterator[Block]:
    """Every row carries its columns' names, so that it can be quoted alone."""
    names = [tidy(name).rstrip(":") for name in header]
    unused = dict.fromkeys(filter(None, names))
    for row in rows:
        cells = [(names[at] if at < len(names) else "", text) for at, cell in enumerate(row) if (text := tidy(cell))]
        for name, _ in cells:
            unused.pop(name, None)
        labelled = dict.fromkeys(f"{name}: {text}" if name else text for name, text in cells)
        yield Block(CELL_MARK.join(labelled).replace(f":{CELL_MARK}", ": "), page=page, row=True)
    if unused:
        yield Block(CELL_MARK.join(unused), page=page, row=True)
