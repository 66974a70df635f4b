"""The cells of an XLSX workbook, as text."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from plugins.base.errors import InvalidInput, TooLarge
from plugins.files.archives import check_archive

MAX_CELLS = 5_000_000

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_CURRENCY = re.compile(r"[€£]|(?<!\[)\$|\b(?:EUR|USD|MXN)\b")

Lines = list[tuple[int, tuple[str, ...]]]


def read_tabs(data: bytes) -> list[tuple[str, Lines]]:
    """Each visible tab's name and numbered rows. A formula gives the value that was saved with it."""
    check_archive(data)
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [(tab.title, _lines(tab)) for tab in book.worksheets if tab.sheet_state == "visible"]
    except TooLarge:
        raise
    except Exception as error:  # a damaged workbook fails in many ways
        raise InvalidInput("The file is corrupt, or is not a workbook. Open it and save it again.") from error


def _lines(tab: Any) -> Lines:
    rows = dict(_rows(tab))
    with tab._get_source() as source:  # the streaming reader does not report merged cells
        merged = _MERGED.findall(source.read())
    for area in merged:
        column, top, _, bottom = (bound or 1 for bound in range_boundaries(area.decode()))
        value = "".join(rows.get(top, [])[column - 1 : column])
        for number in range(top + 1, min(bottom, top + len(rows)) + 1):
            if value and number in rows:
                rows[number] += [""] * (column - len(rows[number]))
                rows[number][column - 1] = value
    return [(number, tuple(cells)) for number, cells in rows.items()]


def _rows(tab: Any) -> Iterator[tuple[int, list[str]]]:
    tab.reset_dimensions()  # some programs declare them wrongly
    count = 0
    for number, row in enumerate(tab.iter_rows(), start=1):
        if (count := count + len(row) + 1) > MAX_CELLS:
            raise TooLarge(f"A sheet has more than {MAX_CELLS:,} cells. Split it.")
        if any(cells := [_text(cell.value, cell.number_format or "") for cell in row]):
            yield number, cells


def _text(value: object, style: str) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", style):
        return f"{value * 100:.12g}%"
    if re.fullmatch("00+", style):
        return f"{value:0{len(style)}.0f}"
    if currency := _CURRENCY.search(style):
        return f"{round(value, 4):.15g} {currency[0]}"
    return f"{value:.15g}"
