"""A document's table, put together again from its stored rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from plugins.base import Evidence
from plugins.documents.catalog import Catalog, Stored
from plugins.documents.content import CELL_MARK
from plugins.documents.search.quotes import Quote

MAX_ROWS = 40
REACH = 400
"""How many passages before and after a row are read for the rest of its table."""


@dataclass(frozen=True)
class DocumentTable:
    rows: Sequence[Quote]

    @property
    def shown(self) -> Sequence[Quote]:
        return self.rows[:MAX_ROWS]

    @property
    def missing(self) -> int:
        return len(self.rows) - len(self.shown)

    def grid(self) -> tuple[tuple[str, ...], tuple[tuple[str, ...], ...]]:
        """The columns' names and the rows that are shown. An empty cell was not stored, so cells go by name."""
        rows = [cells(row.text) for row in self.shown]
        columns = list(dict.fromkeys(column for row in sorted(rows, key=len, reverse=True) for column in row))
        return tuple(name for name, _ in columns), tuple(tuple(row.get(key, "") for key in columns) for row in rows)

    def evidence(self) -> Evidence:
        columns, rows = self.grid()
        text = "\n".join(row.text for row in self.shown)
        whole = {"text": text, "excerpt": "", "columns": columns, "rows": rows, "truncated": self.missing > 0}
        whole["ocr"] = any(row.stored.passage.ocr for row in self.shown)
        first = self.rows[0].evidence()
        count = f" ({len(rows)}/{len(self.rows)})" if self.missing else ""
        return first.model_copy(update=whole | {"section": f"{first.section or ''}{count}".strip() or None})


def cells(row: str) -> dict[tuple[str, int], str]:
    """By the column's name, which may be empty, and by how many earlier columns have that name."""
    found: dict[tuple[str, int], str] = {}
    for cell in row.split(CELL_MARK):
        name, named, value = cell.partition(": ")
        name, value = (name, value) if named else ("", cell)
        found[name, sum(other == name for other, _ in found)] = value
    return found


def is_row(text: str) -> bool:
    return CELL_MARK in text


def rows_of(stored: Stored) -> list[Quote]:
    return [Quote(stored, at, at) for at, text in enumerate(stored.passage.sentences) if is_row(text)]


async def table_around(catalog: Catalog, row: Quote) -> DocumentTable:
    """The row with its neighbours under the same columns, across passages and pages."""
    passages = await catalog.passages_of(row.stored.document, max(0, row.stored.number - REACH), 2 * REACH)
    lines = [Quote(stored, at, at) for stored in passages for at in range(len(stored.passage.spans))]
    places = [(line.stored.number, line.first) for line in lines]
    if (row.stored.number, row.first) not in places:
        return DocumentTable([row])  # the document has just been replaced
    at, columns = places.index((row.stored.number, row.first)), cells(row.text).keys()

    def belongs(line: Quote) -> bool:
        own = cells(line.text).keys()
        alike = 2 * len(own & columns) > min(len(own), len(columns)) and (is_row(line.text) or ("", 0) not in own)
        return alike and line.stored.passage.section == row.stored.passage.section

    before = list(takewhile(belongs, reversed(lines[:at])))
    return DocumentTable([*reversed(before), *takewhile(belongs, lines[at:])])
