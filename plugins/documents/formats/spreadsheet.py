"""CSV and XLSX."""

import re
from collections.abc import Iterator

from plugins.documents.content import Block, Content, table
from plugins.files.sheets import Sheet, read_sheets

_DEFAULT_NAME = re.compile(r"(?:Sheet|Hoja) ?\d*")


def read(name: str, data: bytes) -> Content:
    return Content([block for sheet in read_sheets(name, data) for block in _blocks(sheet)])


def _blocks(sheet: Sheet) -> Iterator[Block]:
    yield Block("" if _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name, level=2)
    for at, title in enumerate(sheet.titles):
        yield Block(title, level=0 if at else 3)
    yield from table(sheet.header, sheet.rows)
