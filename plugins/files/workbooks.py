"""The cells of an XLSX workbook, as text: either their values, or what the spreadsheet displays."""

import io
import warnings
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from plugins.base.errors import InvalidInput, TooLarge
from plugins.files.archives import check_archive, check_count
from plugins.files.cells import CellStyles
from plugins.files.drawings import drawn_on
from plugins.files.limits import MAX_CELLS, MAX_CHARACTERS, MAX_ROWS, check
from plugins.files.places import listed, ranges

MAX_STRINGS = 2_000_000
MAX_LOOKS = 1_000

Area = tuple[int, int, int, int]
"""Left, top, right and bottom, from 1."""


@dataclass
class Tab:
    name: str
    rows: dict[int, list[str]] = field(default_factory=dict)
    """By number. A cell merged downwards is in each of its rows."""
    across: dict[int, list[range]] = field(default_factory=lambda: defaultdict(list))
    """By row, the columns that are merged into one, from 0."""
    looks: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, what sets a cell off: its weight and its fill."""
    texts: list[str] = field(default_factory=list)
    """Its text boxes."""
    pictures: list[bytes] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """A sentence with `{}`, and the place to put there."""

    def drop(self, rows: set[int]) -> None:
        """Those below move up, as on the screen: a gap would pass for the end of the table."""
        gone = sorted(rows)

        def moved(by_row: dict[int, Any]) -> dict[int, Any]:
            return {row - bisect(gone, row): each for row, each in by_row.items() if row not in rows}

        self.rows, self.across, self.looks = moved(self.rows), moved(self.across), moved(self.looks)

    def lines(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Uses the rows up, so that a large tab is not in memory twice."""
        return ((number, tuple(self.rows.pop(number))) for number in sorted(self.rows))

    def put(self, row: int, column: int, text: str) -> None:
        cells = self.rows.setdefault(row, [])
        cells += [""] * (column - len(cells))
        cells[column - 1] = text

    def get(self, row: int, column: int) -> str:
        return "".join(self.rows.get(row, [])[column - 1 : column])


def read_tabs(data: bytes, as_shown: bool = False) -> list[Tab]:
    """The visible tabs. An import wants every row, filtered out or not, with exact values; a reader, what is shown."""
    check_archive(data)
    try:
        check_count(data, r"xl/sharedStrings\.xml", lambda xml: xml.count(b"<si"), MAX_STRINGS, "different texts")
        check_count(data, r"xl/worksheets/[^/]+", lambda xml: xml.count(b"</c></row>"), MAX_ROWS, "rows")
        with warnings.catch_warnings(action="ignore"):
            reader: Any = ExcelReader(io.BytesIO(data), read_only=True, keep_links=False, rich_text=as_shown)
            reader.read()
            book = _Book(reader, as_shown)
            return [book.tab(sheet) for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
    except TooLarge:
        raise
    except Exception as error:  # a damaged workbook fails in many ways
        raise InvalidInput("The file is corrupt, or is not a workbook. Open it and save it again.") from error


class _Parser(WorkSheetParser):
    """openpyxl's streaming sheet reports neither merged cells nor hidden rows, but the parser under it does."""

    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        # A script that cannot calculate saves no value, or a zero.
        if element.find(FORMULA_TAG) is not None and element.get("t", "n") == "n":
            cell["saved"] = element.findtext(VALUE_TAG) or ""
        return cell


class _Book:
    def __init__(self, reader: Any, as_shown: bool) -> None:
        self._reader, self._as_shown = reader, as_shown
        self._cells = self._characters = 0
        calculation = reader.archive.read(reader.parser.workbook_part_name)
        self._unsaved = ("", "0") if b'fullCalcOnLoad="1"' in calculation else ("",)

    def tab(self, sheet: Any) -> Tab:
        tab, path = Tab(sheet.title), sheet._worksheet_path
        styles, hidden, unsaved, blank = CellStyles(sheet), set(), [], []
        with self._reader.archive.open(path) as source:
            parser: Any = _Parser(source, self._reader.shared_strings, data_only=True, rich_text=self._as_shown)
            for number, cells in parser.parse():
                if _is_hidden(parser.row_dimensions.pop(str(number), {}), "ht"):
                    hidden.add(number)
                for cell in cells:
                    if self._as_shown and cell.get("saved") in self._unsaved:
                        unsaved.append((number, cell["column"]))
                    elif cell["value"] is not None:
                        self._take(tab, styles, cell)
                        if self._as_shown and styles.is_white(cell["style_id"]):
                            blank.append((number, cell["column"]))
                self._count(len(tab.rows.get(number, ())), sum(map(len, tab.rows.get(number, ()))))
        # A table's style or a condition may colour the cell behind white text.
        if blank and not (parser.tables.tablePart or parser.formatting):
            for row, column in blank:
                tab.put(row, column, "")
            tab.problems["Text that cannot be seen was left out: {}."] = f"{tab.name} ({_named(blank)})"
        self._merge(tab, [area.bounds for area in parser.merged_cells.mergeCell] if parser.merged_cells else [])
        if self._as_shown:
            self._add_drawings(tab, path)
            _hide(tab, hidden, _hidden_columns(parser))
            _note_doubts(tab, unsaved, [each for each in parser.formatting if styles.may_hide(each)])
        return tab

    def _take(self, tab: Tab, styles: CellStyles, cell: dict[str, Any]) -> None:
        value, style = cell["value"], cell["style_id"] or 0
        tab.put(
            cell["row"], cell["column"], styles.shown(value, style) if self._as_shown else styles.exact(value, style)
        )
        if self._as_shown and (look := styles.look(style)) and (cell["row"] in tab.looks or len(tab.looks) < MAX_LOOKS):
            tab.looks.setdefault(cell["row"], {})[cell["column"] - 1] = look

    def _count(self, cells: int, characters: int) -> None:
        self._cells, self._characters = self._cells + cells, self._characters + characters
        check(self._cells, MAX_CELLS, "cells")
        check(self._characters, MAX_CHARACTERS, "characters")

    def _merge(self, tab: Tab, areas: list[Area]) -> None:
        last = max(tab.rows, default=0)
        for left, top, right, bottom in areas:
            text = tab.get(top, left)
            for row in range(top, min(bottom, last) + 1) if text else ():
                self._count(1 if row == top else left, 0)
                if row in tab.rows:
                    # Some programs keep what the covered cells held.
                    tab.rows[row][left:right] = [""] * len(tab.rows[row][left:right])
                    tab.put(row, left, text)
                    tab.across[row] += [range(left - 1, right)] * (right > left)

    def _add_drawings(self, tab: Tab, path: str) -> None:
        drawn = drawn_on(self._reader.archive, path)
        tab.texts, tab.pictures = drawn.texts, drawn.pictures
        for row, column, text in drawn.boxes:
            self._count(column, len(text))
            under = tab.get(row, column)
            tab.put(row, column, text if under in ("TRUE", "FALSE") else f"{text} {under}")
        if drawn.charts:
            tab.problems["Charts are not read: {}."] = tab.name


def _is_hidden(dimension: dict[str, str], size: str) -> bool:
    return dimension.get("hidden") in ("1", "true") or float(dimension.get(size, 1)) == 0


def _hidden_columns(parser: Any) -> set[int]:
    hidden = (each for each in parser.column_dimensions.values() if _is_hidden(each, "width"))
    return {column for each in hidden for column in range(int(each["min"]), min(int(each["max"]), 16_384) + 1)}


def _hide(tab: Tab, hidden: set[int], columns: set[int]) -> None:
    rows, used = hidden & tab.rows.keys(), set()
    tab.drop(hidden)
    for row, cells in tab.rows.items() if columns else ():
        for merged in tab.across.get(row, ()):
            # A merged cell shows in whichever of its columns are left.
            if (first := next((at for at in merged if at + 1 not in columns), merged.start)) != merged.start:
                tab.put(row, first + 1, cells[merged.start])
        for at in [at for at, cell in enumerate(cells) if cell and at + 1 in columns]:
            cells[at] = ""
            used.add(at + 1)
    places = [f"rows {ranges(rows)}"] * bool(rows) + [f"columns {ranges(used, get_column_letter)}"] * bool(used)
    if places:
        tab.problems["What is hidden or filtered out was left out: {}."] = f"{tab.name} ({'; '.join(places)})"


def _named(cells: list[tuple[int, int]]) -> str:
    return listed([f"{get_column_letter(column)}{row}" for row, column in cells])


def _note_doubts(tab: Tab, unsaved: list[tuple[int, int]], conditions: list[Any]) -> None:
    if cells := _named(unsaved):
        problem = "Formulas with no saved value were left out: {}. Open the file in a spreadsheet and save it."
        tab.problems[problem] = f"{tab.name} ({cells})"
    if areas := listed([str(each.sqref) for each in conditions]):
        problem = "A conditional format can strike out or change what is shown, and was not applied: {}."
        tab.problems[problem] = f"{tab.name} ({areas})"
