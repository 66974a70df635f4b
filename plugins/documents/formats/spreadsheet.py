"""CSV and XLSX."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from plugins.documents.content import Block, Content, bounded, table
from plugins.documents.formats.context import Context
from plugins.documents.formats.pictures import embedded
from plugins.documents.formats.tables import SAMPLE_ROWS, has_header
from plugins.files.sheets import Cells, Sheet, read_sheets, sheets_in
from plugins.files.workbooks import Tab, read_tabs

_DEFAULT_NAME = re.compile(r"(?:Sheet|Hoja) ?\d*")


def read(data: bytes, context: Context) -> Content:
    if data.startswith(b"PK\x03\x04") or PurePath(context.name).suffix.lower() in (".xlsx", ".xlsm"):
        return Content(bounded(block for tab in read_tabs(data, as_shown=True) for block in _tab(tab, context)))
    return Content(bounded(block for sheet in read_sheets(context.name, data) for block in _sheet(sheet, Tab(""))))


def _tab(tab: Tab, context: Context) -> Iterator[Block]:
    for problem, place in tab.problems.items():
        context.warn(problem, place)
    for sheet in sheets_in(tab.name, tab.lines()):
        yield from _sheet(sheet, tab)
    if tab.texts or tab.pictures:
        yield _heading(tab)
        yield from map(Block, tab.texts)
        yield from (block for picture in tab.pictures for block in embedded(picture, context, tab.name))


def _heading(tab: Tab) -> Block:
    return Block("" if _DEFAULT_NAME.fullmatch(tab.name) else tab.name, level=2)


def _sheet(sheet: Sheet, tab: Tab) -> Iterator[Block]:
    yield _heading(tab)
    for at, title in enumerate(sheet.titles):
        yield Block(title, level=0 if at else 3)
    lines = [sheet.first_line] * any(sheet.header) + list(sheet.lines)
    rows = [sheet.header] * any(sheet.header) + list(sheet.rows)
    rows = [_spread(row, line, sheet, tab) for line, row in zip(lines, rows, strict=True)]
    looks = [[tab.looks.get(line, {}).get(column, "") for column in sheet.columns] for line in lines[:3]]
    header = rows.pop(0) if has_header(rows[:SAMPLE_ROWS], looks) else ()
    yield from table(header, (row for row in rows if not _is_note(row)))
    yield from (Block(row[0]) for row in rows if _is_note(row))


def _spread(row: Cells, line: int, sheet: Sheet, tab: Tab) -> Cells:
    """A value that is merged across columns holds for each. Done last, since a merged title would pass for a header."""
    if line not in tab.across:
        return row
    cells = list(row)
    for merged in tab.across[line]:
        places = [at for at, column in enumerate(sheet.columns) if column in merged]
        for at in places:
            cells[at] = cells[at] or cells[places[0]]
    return tuple(cells)


def _is_note(row: Cells) -> bool:
    return row[0].startswith(("*", "(*", "†", "¹", "²", "³")) and set(row[1:]) <= {"", row[0]}
