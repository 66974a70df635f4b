"""A query's whole result as a CSV or XLSX file, in which no cell can become a formula."""

import asyncio
import csv
import io
import math
import re
import tempfile
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import date, datetime, tzinfo
from decimal import Decimal
from functools import partial
from itertools import zip_longest
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal

from babel.numbers import get_currency_symbol, is_currency

from plugins.base import Caller, Caption
from plugins.data.cells import as_text, local
from plugins.data.sql.database import EXPORT_LIMITS, Database, Limits, Row, Stream

Format = Literal["csv", "xlsx"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
CHUNK_BYTES = 1 << 16
_EXCEL_DIGITS = 15
_EXCEL_FIRST_YEAR = 1900
_EXCEL_CHARACTERS = 32_767
_COLUMN_WIDTH = 22
_CUT = " [truncated]"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Export:
    """Iterate over it for the file's bytes. A refusal comes before the first of them.

    `rows`, `truncated` and `partial` are final after the last. A truncated file says so in its last row.
    With a `caption`, the columns have its headings and units in place of the query's names.
    """

    def __init__(
        self,
        database: Database,
        caller: Caller,
        sql: str,
        kind: Format,
        limits: Limits = EXPORT_LIMITS,
        caption: Caption | None = None,
    ):
        self.media_type = MEDIA_TYPES[kind]
        self.rows, self.truncated, self.partial = 0, False, False
        self._open = partial(database.stream, caller, sql, limits)
        self._kind, self._caller, self._zone = kind, caller, caller.zone
        self._caption = caption

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._csv() if self._kind == "csv" else self._xlsx()

    async def save(self, path: Path) -> None:
        """Write the file whole or not at all."""
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:  # noqa: ASYNC230
                async for chunk in self:
                    file.write(chunk)
            draft.replace(path)

    async def _batches(self, stream: Stream) -> AsyncIterator[list[Row]]:
        heading: list[Row] = [_headings(self._caption) if self._caption else stream.columns]
        async for batch in stream.batches():
            yield heading + batch
            heading = []
        self.rows, self.truncated = stream.count, stream.truncated
        self.partial = any(relation.partial_for(self._caller) for relation in stream.relations)
        if self.truncated:
            yield [(f"Truncated after {self.rows} rows",)]

    async def _csv(self) -> AsyncIterator[bytes]:
        encoding = "utf-8-sig"  # without the mark, Excel garbles accents
        async with self._open() as stream:
            async for batch in self._batches(stream):
                text = io.StringIO()
                csv.writer(text).writerows([_csv_cell(value, self._zone) for value in row] for row in batch)
                yield text.getvalue().encode(encoding)
                encoding = "utf-8"

    async def _xlsx(self) -> AsyncIterator[bytes]:
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        formats = [_number_format(unit) for unit in self._caption.units] if self._caption else []
        for letter in ascii_uppercase[: len(formats)]:
            sheet.column_dimensions[letter].width = _COLUMN_WIDTH
        with tempfile.TemporaryFile() as file:
            try:
                async with self._open() as stream:
                    async for batch in self._batches(stream):
                        await asyncio.to_thread(_extend, sheet, batch, self._zone, formats)
            finally:
                await asyncio.to_thread(book.save, file)  # which also removes openpyxl's own scratch file
            file.seek(0)
            while chunk := file.read(CHUNK_BYTES):
                yield chunk


def _headings(caption: Caption) -> Row:
    return tuple(
        f"{name} ({unit})" if unit else name for name, unit in zip(caption.headings, caption.units, strict=True)
    )


def _number_format(unit: str | None) -> str | None:
    """Excel shows it with the reader's own separators."""
    return f'#,##0.00 "{get_currency_symbol(unit, "en")}"' if unit and is_currency(unit) else None


def _csv_cell(value: Any, zone: tzinfo) -> str:
    text = as_text(value, zone)
    risky = text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n"))
    return "'" + text if risky and not isinstance(value, int | float | Decimal) else text


def _extend(sheet: Any, rows: Iterable[Row], zone: tzinfo, formats: Sequence[str | None]) -> None:
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any, number_format: str | None) -> Any:
        if value is None or (isinstance(value, int | float | Decimal) and _fits(value)):
            if number_format and value is not None:
                amount = WriteOnlyCell(sheet)
                amount.value, amount.number_format = value, number_format
                return amount
            return value
        if isinstance(value, date) and value.year > _EXCEL_FIRST_YEAR:
            moment = local(value, zone)
            return moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment
        text = WriteOnlyCell(sheet, _excel_text(as_text(value, zone)))
        text.data_type = "s"
        return text

    for row in rows:
        sheet.append([cell(*pair) for pair in zip_longest(row, formats)])


def _excel_text(text: str) -> str:
    """A cell holds only so much, and would be cut without a word."""
    text = _NOT_XML.sub("\ufffd", text)
    return text if len(text) <= _EXCEL_CHARACTERS else text[: _EXCEL_CHARACTERS - len(_CUT)] + _CUT


def _fits(number: float | Decimal) -> bool:
    """Whether Excel keeps it exactly. A longer number is written as text."""
    if isinstance(number, float):
        return math.isfinite(number)
    exact = Decimal(number)
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    return exact.is_finite() and len(digits) <= _EXCEL_DIGITS and abs(exact.adjusted()) < 300
