"""CSV and XLSX as people save them, into rows under a found header.

Errors do not name the file: the caller does.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from pathlib import PurePath

from plugins.base.errors import InvalidInput
from plugins.files.encoding import decode
from plugins.files.limits import MAX_CELLS, MAX_CHARACTERS, MAX_ROWS, check

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 1_000_000
MAX_TITLE_ROWS = 20
MAX_UNIT = 12

Cells = tuple[str, ...]
Line = tuple[int, Cells]

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FIGURE = re.compile(r"[^\w]*(?:[A-Z]{3} ?)?\d[\d\s.,:/%€$£)-]*(?:[A-Z]{3})?")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Sheet:
    name: str
    """The tab's name; empty for a CSV file."""
    titles: tuple[str, ...]
    """The lines above the header."""
    header: Cells
    """As wide as every row. A cell is empty where the column has no name."""
    rows: tuple[Cells, ...]
    """Trimmed text, without blank rows. A workbook's dates are ISO 8601 and its decimal mark is a point."""
    lines: tuple[int, ...]
    """Each row's line in the file, from 1."""
    columns: tuple[int, ...] = ()
    """Each column's place in the file, from 0."""
    first_line: int = 0
    """The header's, or with none the first row's."""


def read_sheets(name: str, data: bytes) -> list[Sheet]:
    """The tables that hold anything. Raises `InvalidInput`."""
    if data.startswith(b"PK\x03\x04") or PurePath(name).suffix.lower() in (".xlsx", ".xlsm", ".xls"):
        from plugins.files.workbooks import read_tabs

        return [sheet for tab in read_tabs(data) for sheet in sheets_in(tab.name, tab.lines())]
    lines = _delimited(decode(data))
    return [_sheet("", lines)] if lines else []


def sheets_in(tab: str, lines: Iterable[Line]) -> list[Sheet]:
    return [_sheet(tab, table) for table in _tables(_filled(lines))]


def is_figure(cell: str) -> bool:
    return _FIGURE.fullmatch(cell) is not None


def is_header(cells: Cells) -> bool:
    """Columns are named with words or years, never with amounts."""
    return not any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells[:2]) or (
        not _FIGURE.fullmatch(cells[0]) and len(cells) > 2 and cells[1:3] == ("1", "2")
    )


def _delimited(text: str) -> list[Line]:
    check(len(text), MAX_CHARACTERS, "characters")
    if declared := _DECLARED.match(text):
        text, delimiter = "\n" + text[declared.end() :], declared[1]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(text[:SAMPLE_CHARACTERS], candidate))
    try:
        _check_size(_records(text, delimiter))
        return _filled(_records(text, delimiter))
    except csv.Error as error:
        raise InvalidInput(f"The table cannot be read: {error}. Close the quotation mark, or save it again.") from error


def _check_size(lines: Iterable[Line]) -> None:
    """In a pass that keeps nothing."""
    cells = 0
    for rows, row in enumerate((row for _, row in lines if any(row)), start=1):
        check(rows, MAX_ROWS, "rows")
        check(cells := cells + len(row), MAX_CELLS, "cells")


def _records(text: str, delimiter: str) -> Iterator[Line]:
    # An open quote would swallow the rest of the file in silence, so a last line shows whether it did.
    lines = (line[0] for line in re.finditer(".*\n|.+", text))
    reader = csv.reader(chain(lines, ["\x01"]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells == ["\x01"]:
            return
        if cells and cells[-1].endswith("\x01"):
            raise csv.Error(f"a quoted cell on line {line} never ends")
        yield line, tuple(cells)
        line = reader.line_num + 1


def _regularity(text: str, delimiter: str) -> tuple[int, bool]:
    """How many rows the delimiter cuts to one width. On a tie the comma loses: it also occurs in names and amounts."""
    try:
        rows = list(islice(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), SAMPLE_ROWS))
    except csv.Error:
        return 0, False
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return (max(widths.values()) + widths.total(), delimiter != ",") if widths else (0, delimiter == ",")


def _filled(lines: Iterable[Line]) -> list[Line]:
    trimmed = ((number, tuple(" ".join(cell.split()) for cell in cells)) for number, cells in lines)
    return [(number, cells) for number, cells in trimmed if any(cells)]


def _tables(lines: list[Line]) -> Iterator[list[Line]]:
    """A tab may hold several tables, one under another."""
    start = 0
    for at in range(1, len(lines)):
        after_gap = lines[at][0] > lines[at - 1][0] + 1
        above = [cells for _, cells in lines[max(start, at - 2) : at] if after_gap and _width(cells) > 1]
        if len(above) == 2 and _has_figures(above[-1]) and _opens_table(lines[at : at + 4]):
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def _opens_table(lines: list[Line]) -> bool:
    wide = [cells for _, cells in lines if _width(cells) > 1]
    if len(wide) < 2 or _has_figures(wide[0]) or any("@" in cell for cell in wide[0]):
        return False
    if _width(wide[0]) == 2 and any(cell[:1].isdigit() for cell in wide[0]):
        return False  # an amount with its unit
    return any(name and _FIGURE.fullmatch(cell) for name, cell in zip(wide[0], wide[1], strict=False))


def _has_figures(cells: Cells) -> bool:
    return any(_FIGURE.fullmatch(cell) for cell in cells)


def _width(cells: Cells) -> int:
    return sum(map(bool, cells))


def _sheet(name: str, lines: list[Line]) -> Sheet:
    at = _header_row([cells for _, cells in lines[:SAMPLE_ROWS]])
    used = sorted({column for _, cells in lines[at:] for column, cell in enumerate(cells) if cell})
    table = [(n, tuple(cells[column] if column < len(cells) else "" for column in used)) for n, cells in lines]
    first = table[at][1]
    header, body = (first, table[at + 1 :]) if is_header(first) else (("",) * len(used), table[at:])
    body = [(number, cells) for number, cells in body if cells != header]
    if at and any(header) and table[at - 1][0] + 1 == table[at][0] and _width(table[at - 1][1]) > 1:
        header = _grouped(table[at - 1][1], header)
    if len(body) > 1 and any(header) and _is_units(body[0][1], body[1][1]):
        units = body.pop(0)[1]
        header = tuple(
            f"{name} ({unit})" if unit.strip("-") else name for name, unit in zip(header, units, strict=True)
        )
    titles = tuple(" ".join(filter(None, cells)) for _, cells in lines[:at])
    rows, numbers = tuple(cells for _, cells in body), tuple(number for number, _ in body)
    return Sheet(name, titles, header, rows, numbers, tuple(used), lines[at][0])


def _header_row(rows: list[Cells]) -> int:
    """The first row that is about as wide as the table. Narrower ones above it are titles, or group its columns."""
    widths = Counter(width for width in map(_width, rows) if width > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=1)
    for at, cells in enumerate(rows[:MAX_TITLE_ROWS]):
        below, after = [*rows[at + 1 : at + 3], (), ()][:2]
        gaps = [column for column, cell in enumerate(below) if cell and not "".join(cells[column : column + 1])]
        groups = gaps and not _has_figures(below) and (_has_figures(after) or (gaps != [0] and _width(cells) < usual))
        if not groups and (_width(cells) >= usual or _width(cells) > max(1, usual / 2)):
            return at
    return 0


def _grouped(groups: Cells, names: Cells) -> Cells:
    """A name that is missing or repeated takes that of the group above it."""
    spread: Iterator[str] = accumulate(groups, lambda left, cell: cell or left)
    return tuple(
        name if name and names.count(name) == 1 else f"{group} {name}".strip()
        for group, name in zip(spread, names, strict=True)
    )


def _is_units(cells: Cells, below: Cells) -> bool:
    """A row with no label, and short words only where the next has figures."""
    filled = [(cell, under) for cell, under in zip(cells, below, strict=True) if cell]
    short = all(len(cell) <= MAX_UNIT and _FIGURE.fullmatch(under) for cell, under in filled)
    return short and not cells[0] and not _has_figures(cells)
