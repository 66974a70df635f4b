"""Runs of text into paragraphs, headings and the rows of tables."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, takewhile

from plugins.documents.content import Block, table
from plugins.documents.formats.pages.shapes import Grid, Run
from plugins.documents.formats.tables import SAMPLE_ROWS, column_names, count_header_rows, has_header
from plugins.files.symbols import is_mark, raised

LINE_GAP = 0.65
"""More space than this between two lines, in line heights, ends a paragraph."""
LARGER = 1.12
MAX_HEADING = 120
MAX_CELL_LINES = 8

BULLET = re.compile(r"(?:[-–•◦▪●○■*o☐☒☑✓✔✗✘\uf000-\uf8ff]|[⁰¹²³⁴-⁹]+|\d{1,2}(?:\.\d{1,2})*[.)]|[a-z]\)) ")
CLAUSE = re.compile(r"(?:[a-z]\.|\d{1,2}(?:\.\d{1,2})+|(?:[A-Z][^\W\d]+ )?(?:\d{1,3}|[IVX]+)\.[º-]?) (?=[A-ZÁÉÍÓÚ¿])")
_MARK = re.compile(r"(?<=[^⁰¹²³⁴-⁹])(?<!\bm)[⁰¹²³⁴-⁹]+")
_NOTE_NUMBER = re.compile(r"(\d{1,3})[.)]? ?(?=[A-ZÁÉÍÓÚ¿«“]|$)")
_UNEVEN = "A table with no lines has merged or uneven cells, which may be under the wrong heading: {}."
_SIGN = re.compile(r"^[•◦▪●○■\uf000-\uf8ff] ?")
_BROKEN_WORD = re.compile(r"([\w-]*)[\ufffe\x02] ([\w-]*)")


Cell = list[Run]
Row = list[Cell]
"""Cells side by side. A paragraph is a row of one cell."""
_NO_TABLE: Row = []


def arrange(runs: list[Run], warn: Callable[[str, int], None]) -> Iterator[Block]:
    heights: Counter[int] = Counter()
    for run in runs:
        heights[round(run.height)] += len(run.text)
    body = max(heights, key=heights.__getitem__, default=1)
    larger = sorted((height for height in heights if height > LARGER * body), reverse=True)
    rows, header = _rows(_with_note_marks(runs)), _NO_TABLE
    names: list[str] = []
    for at, row in enumerate(rows):
        first = row[0][0]
        if isinstance(first, Grid):
            names, blocks = _ruled(first, names if at and _goes_on(rows[at - 1][0][0], first) else None)
            yield from (replace(block, ocr=first.ocr) for block in blocks)
            header = _NO_TABLE
        elif len(row) > 1:
            # A table that began with no header does not find one further down.
            if not _under(header, row):
                within = at and not header and len(rows[at - 1]) > 1 and _follows(rows[at - 1], row)
                header = _NO_TABLE if within else _as_header(row, rows[at + 1 : at + SAMPLE_ROWS])
            if header and not (_under(header, row) or [""])[0]:
                warn(_UNEVEN, first.page)
            yield from (replace(block, ocr=first.ocr) for block in _table_row(header, row))
        else:
            yield (block := _paragraph(row[0], larger))
            # A table goes on, across pages too, until a heading or a paragraph that starts at its left edge.
            if header and (block.level or row[0][0].left < header[0][0].right):
                header = _NO_TABLE


def _with_note_marks(runs: list[Run]) -> list[Run]:
    """A line that opens with the number of an earlier mark is its note, if in smaller type or the page's last such."""
    kept: list[Run] = []
    marks: dict[str, Run] = {}
    last = {(run.page, found[1]): run for run in runs if (found := _NOTE_NUMBER.match(run.text))}
    for run in runs:
        beside = bool(kept) and kept[-1].level_with(run) and not isinstance(run, Grid)
        found = None if beside or isinstance(run, Grid) else _NOTE_NUMBER.match(run.text)
        marked = marks.get(mark := raised(found[1])) if found else None
        if found and marked and _is_note(run, marked, last.get((marked.page, found[1])) is run):
            kept.append(replace(run, text=f"{mark} {run.text[found.end() :]}"))
            del marks[mark]
        elif beside and BULLET.fullmatch(kept[-1].text):
            kept[-1] = replace(run, text=kept[-1].text + run.text, left=kept[-1].left)
        else:
            kept.append(run)
            marks |= dict.fromkeys(_MARK.findall(run.text), run)
    return kept


def _is_note(run: Run, marked: Run, is_last: bool) -> bool:
    is_prose = not run.bold and not BULLET.match(run.text) and len(run.text.split()) > 1
    return run.height < 0.95 * marked.height or (is_last and is_prose and run.height < LARGER * marked.height)


def _goes_on(before: Run, grid: Grid) -> bool:
    if not isinstance(before, Grid) or before.page + 1 != grid.page or len(before.edges) != len(grid.edges):
        return False
    shift = grid.left - before.left  # facing pages have different margins
    return all(abs(new - old - shift) < before.height for old, new in zip(before.edges, grid.edges, strict=True))


def _ruled(grid: Grid, names: list[str] | None) -> tuple[list[str], list[Block]]:
    """The columns' names and the rows. A table that goes on from the page before is given the names it had."""
    rows, titles = grid.rows, list[Block]()
    while rows and all(cell == rows[0][0] for cell in rows[0]):
        titles, rows = [*titles, Block(_text(rows[0][0]), page=grid.page)], rows[1:]
    texts, looks = [list(map(_text, row)) for row in rows], list(map(_looks, rows[:3]))
    count = count_header_rows(texts, looks)
    own = column_names(texts[:count])
    if names is None or own == names or (count and all(looks[0])):
        names, texts = own, texts[count:]
    blocks = table(names, (row for row in texts if row != names), grid.page)
    return names, [*titles, *blocks]


def _looks(row: Row) -> list[str]:
    return ["bold" * (bool(cell) and all(run.bold for run in cell)) for cell in row]


def _follows(above: Row, row: Row) -> bool:
    near = row[0][0].top - max(cell[-1].bottom for cell in above) < 2 * row[0][0].height
    return near and len(above) == len(row) and _looks(above) == _looks(row) and _under(above, row) is not None


def _rows(runs: list[Run]) -> list[Row]:
    margins = {page: max(run.right for run in own) for page, own in groupby(runs, key=lambda run: run.page)}
    rows: list[Row] = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        opens_row = following is not None and _opens_row(run, following)
        if not rows or isinstance(run, Grid) or isinstance(rows[-1][0][0], Grid) or run.ocr != rows[-1][0][0].ocr:
            rows.append([[run]])
        elif _is_beside(rows[-1], run):
            rows[-1].append([run])
        elif _is_below(rows[-1], run, margins[run.page]) and (len(rows[-1]) > 1 or not opens_row):
            rows[-1][-1].append(run)
        else:
            rows.append([[run]])
    return rows


def _opens_row(run: Run, following: Run) -> bool:
    """A cell that begins higher up is centred on several lines, of which this is the last."""
    return run.level_with(following) and following.left > run.right and run.top - following.top < 0.35 * run.height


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
    if (
        BULLET.match(run.text)
        or CLAUSE.match(run.text)
        or max(run.height, last.height) > LARGER * min(run.height, last.height)
    ):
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
    if (
        len(text) <= MAX_HEADING
        and not text.endswith((".", ",", ";"))
        and not _SIGN.match(first.text)
        and not is_mark(text[:1])
    ):
        if round(first.height) in larger:
            level = larger.index(round(first.height)) + 1
        elif all(run.bold for run in cell):
            level = len(larger) + 2
    return Block(text, level, first.page, ocr=first.ocr)


def _as_header(row: Row, below: list[Row]) -> Row:
    body = list(takewhile(lambda each: len(each) > 1 and _under(row, each), below))
    texts = [list(map(_text, row)), *(_under(row, each) or [] for each in body)]
    heads = ":" not in "".join(texts[0]) and has_header(texts, [_looks(each) for each in (row, *body[:2])])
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
