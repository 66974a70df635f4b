"""A PDF knows only where its text is. This finds the paragraphs, headings and tables in it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from plugins.documents.content import Block, table
from plugins.files.sheets import is_header

LINE_GAP = 0.65
"""More space than this between two lines, in line heights, ends a paragraph."""
LARGER = 1.12
MAX_HEADING = 120
MAX_CELL_LINES = 8

BULLET = re.compile(r"(?:[-–•◦▪●○■*o\uf000-\uf8ff]|\d{1,2}(?:\.\d{1,2})*[.)]|[a-z]\)) ")
_SIGN = re.compile(r"^[•◦▪●○■\uf000-\uf8ff] ?")
_BROKEN_WORD = re.compile(r"([\w-]*)[\ufffe\x02] ([\w-]*)")


@dataclass
class Run:
    """Words that follow one another on a line. `top` and `bottom` grow down the page."""

    text: str
    page: int
    left: float
    right: float
    top: float
    bottom: float
    bold: bool

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 1)

    def level_with(self, other: "Run") -> bool:
        overlap = min(self.bottom, other.bottom) - max(self.top, other.top)
        return self.page == other.page and overlap > 0.4 * min(self.height, other.height)


Cell = list[Run]
Row = list[Cell]
"""Cells side by side. A paragraph is a row of one cell."""
_NO_TABLE: Row = []


def arrange(runs: list[Run]) -> Iterator[Block]:
    heights: Counter[int] = Counter()
    for run in runs:
        heights[round(run.height)] += len(run.text)
    body = max(heights, key=heights.__getitem__, default=1)
    larger = sorted((height for height in heights if height > LARGER * body), reverse=True)
    rows, header = _rows(runs), _NO_TABLE
    for at, row in enumerate(rows):
        if len(row) > 1:
            header = header if _under(header, row) else _as_header(row, rows[at + 1 : at + 2])
            yield from _table_row(header, row)
        else:
            yield (block := _paragraph(row[0], larger))
            # A table goes on, across pages too, until a heading or a paragraph that starts at its left edge.
            if header and (block.level or row[0][0].left < header[0][0].right):
                header = _NO_TABLE


def _rows(runs: list[Run]) -> list[Row]:
    margins = {page: max(run.right for run in own) for page, own in groupby(runs, key=lambda run: run.page)}
    rows: list[Row] = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        opens_row = following is not None and run.level_with(following) and following.left > run.right
        if rows and _is_beside(rows[-1], run):
            rows[-1].append([run])
        elif rows and _is_below(rows[-1], run, margins[run.page]) and (len(rows[-1]) > 1 or not opens_row):
            rows[-1][-1].append(run)
        else:
            rows.append([[run]])
    return rows


def _is_beside(row: Row, run: Run) -> bool:
    cell = row[-1]
    if run.page != cell[0].page or len(cell) > MAX_CELL_LINES or run.left < max(line.right for line in cell):
        return False
    return run.bottom > cell[0].top - run.height and run.top < max(each[-1].bottom for each in row)


def _is_below(row: Row, run: Run, margin: float) -> bool:
    last = row[-1][-1]
    if run.page != last.page or not -0.5 * last.height < run.top - last.bottom < LINE_GAP * last.height:
        return False
    if len(row) > 1:
        return run.left > max(line.right for line in row[-2]) and run.left < last.right
    if BULLET.match(run.text) or max(run.height, last.height) > LARGER * min(run.height, last.height):
        return False
    if run.text[0].islower():
        return True
    room_left = margin - last.right > (len(run.text.split()[0]) + 6) * 0.5 * run.height
    in_narrow_cell = last.right - last.left < 12 * last.height and not last.text.endswith((".", ":"))
    return run.bold == last.bold and (not room_left or (in_narrow_cell and run.right - run.left < 12 * run.height))


def _text(cell: Cell) -> str:
    lines = (run.text if re.search(r"\w-$", run.text) else run.text + " " for run in cell)
    return _SIGN.sub("", _BROKEN_WORD.sub(_mended, "".join(lines))).strip()


def _mended(halves: re.Match[str]) -> str:
    """A hyphen at the end of a line is dropped, unless it belongs to the word."""
    compound = "-" in halves[0] or not (halves[1][-1:].isalpha() and halves[2][:1].islower())
    return halves[1] + "-" * compound + halves[2]


def _paragraph(cell: Cell, larger: list[int]) -> Block:
    text, first = _text(cell), cell[0]
    level = 0
    if len(text) <= MAX_HEADING and not text.endswith((".", ",", ";")) and not _SIGN.match(first.text):
        if round(first.height) in larger:
            level = larger.index(round(first.height)) + 1
        elif all(run.bold for run in cell):
            level = len(larger) + 2
    return Block(text, level, first.page)


def _as_header(row: Row, below: list[Row]) -> Row:
    names = tuple(map(_text, row))
    heads = below and len(below[0]) > 1 and _under(row, below[0]) and is_header(names) and ":" not in "".join(names)
    return row if heads else _NO_TABLE


def _table_row(header: Row, row: Row) -> Iterator[Block]:
    names, texts = list(map(_text, header)), list(map(_text, row))
    if texts != names:
        yield next(table(names, [_under(header, row) or texts], row[0][0].page))


def _under(header: Row, row: Row) -> list[str] | None:
    """The row's cells by column, or None if it does not fit the header."""
    if len(row) > len(header) or _text(row[0]).endswith(":"):
        return None
    cells = [""] * len(header)
    for at, cell in enumerate(row):
        column = max(range(len(header)), key=lambda index: _overlap(header[index], cell))
        if len(row) == len(header) and _overlap(header[at], cell) > -3 * cell[0].height:
            column = at
        if cells[column]:
            return None
        cells[column] = _text(cell)
    return cells


def _overlap(one: Cell, other: Cell) -> float:
    right = min(max(run.right for run in one), max(run.right for run in other))
    return right - max(min(run.left for run in one), min(run.left for run in other))
