"""One cell of a workbook: its value under its style."""

import re
from collections.abc import Callable
from datetime import datetime, time
from functools import cache
from typing import Any

from babel.dates import get_day_names, get_month_names
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_excel
from xlfmt import format_value

from plugins.files.symbols import as_drawn, raised

_CURRENCY = re.compile(r"[€£]|(?<!\[)\$|\b(?:EUR|USD|MXN)\b")
_SYSTEM_DATES = re.compile(rf"{BUILTIN_FORMATS[14]}$|{BUILTIN_FORMATS[22]}$|\[\$-(?:F800|x-sysdate)")
"""These look different on each reader's computer."""
_SPANISH = re.compile(r'\[\$-(?:[0-9A-F]*0A|es[\w,-]*)\]|"\s*de\s*"|\\d\\e', re.IGNORECASE)


class CellStyles:
    def __init__(self, sheet: Any) -> None:
        self._book = sheet.parent
        self._style: Callable[[int], Any] = cache(lambda style: ReadOnlyCell(sheet, 1, 1, None, style_id=style or 0))
        self.look = cache(self._look)
        self.is_white = cache(self._is_white)

    def exact(self, value: Any, style: int) -> str:
        """Unrounded, with dates in ISO 8601."""
        code = self._style(style).number_format or ""
        if isinstance(value, bool) or not isinstance(value, int | float):
            return _plain(value)
        if is_date_format(code):
            try:
                return _plain(from_excel(value, self._book.epoch, timedelta=is_timedelta_format(code)))
            except (OverflowError, ValueError):
                return "#VALUE!"
        if "%" in re.sub(r'"[^"]*"|\\.', "", code):
            return f"{value * 100:.12g}%"
        if re.fullmatch("00+", code):
            return f"{value:0{len(code)}.0f}"
        if currency := _CURRENCY.search(code):
            return f"{round(value, 4):.15g} {currency[0]}"
        return f"{value:.15g}"

    def shown(self, value: Any, style: int) -> str:
        cell = self._style(style)
        if isinstance(value, CellRichText):
            runs = (_in_font(str(run), getattr(run, "font", None) or cell.font) for run in value)
            return self._formatted("".join(runs), style)
        return _in_font(self._formatted(value, style), cell.font)

    def _formatted(self, value: Any, style: int) -> str:
        code = self._style(style).number_format or "General"
        if code == "General" and type(value) in (int, str):
            return str(value)  # a narrow column would shorten an account number to 1.2E+14
        if _SYSTEM_DATES.match(code):
            return self.exact(value, style)
        try:
            text = str(format_value(value, code, date1904=self._book.epoch == CALENDAR_MAC_1904))
        except (ValueError, ArithmeticError):  # the spreadsheet shows ####
            return self.exact(value, style)
        if not isinstance(value, str) and _SPANISH.search(code) and is_date_format(code):
            return re.sub(r"[A-Z][a-z]+", lambda name: _spanish("mmmm" in code).get(name[0], name[0]), text)
        return text

    def _look(self, style: int) -> str:
        cell = self._style(style)
        return "bold" * bool(cell.font.b) + (str(cell.fill.fgColor.value) if _fill(cell) == "solid" else "")

    def _is_white(self, style: int) -> bool:
        cell = self._style(style)
        return _fill(cell) is None and _is_white(cell.font.color)

    def may_hide(self, formatting: Any) -> bool:
        styles = self._book._differential_styles
        changes = (styles[rule.dxfId] for rule in formatting.rules if rule.dxfId is not None)
        return any(
            each.numFmt or (each.font and (each.font.strike or (_is_white(each.font.color) and not each.fill)))
            for each in changes
        )


def _plain(value: object) -> str:
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "minutes")
    return str(value)


def _in_font(text: str, font: Any) -> str:
    if font.strike:
        return ""
    text = as_drawn(text, getattr(font, "rFont", None) or font.name)
    return raised(text) if font.vertAlign == "superscript" else text


def _fill(cell: Any) -> str | None:
    return getattr(cell.fill, "patternType", "gradient")


def _is_white(colour: Any) -> bool:
    return (
        bool(colour)
        and not colour.tint
        and (str(colour.value)[2:] == "FFFFFF" or (colour.type, colour.value) == ("theme", 0))
    )


@cache
def _spanish(whole_months: bool) -> dict[str, str]:
    """May is spelled the same in full and in short."""
    widths: Any = ("abbreviated", "wide") if whole_months else ("wide", "abbreviated")
    tables = [
        (names(width, locale="en"), names(width, locale="es"))
        for width in widths
        for names in (get_month_names, get_day_names)
    ]
    return {english[key]: spanish[key] for english, spanish in tables for key in english}
