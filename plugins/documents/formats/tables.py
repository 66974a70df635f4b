"""Tables whose format does not say which row is the header."""

from collections.abc import Iterator, Sequence

from plugins.documents.content import Block, table, tidy
from plugins.files.sheets import is_header


def grid(rows: Sequence[Sequence[str]], page: int | None = None, header_rows: int | None = None) -> Iterator[Block]:
    """A merged cell is expected in every position that it covers."""
    filled = [cells for row in rows if any(cells := tuple(map(tidy, row)))]
    while filled and len(set(filled[0])) == 1:
        yield Block(filled.pop(0)[0], page=page)  # a title across the table, or a box around a paragraph
        header_rows = (header_rows and header_rows - 1) or None
    if not filled:
        return
    count = _header_rows(filled) if header_rows is None else header_rows
    header = [" ".join(dict.fromkeys(column)) for column in zip(*filled[:count], strict=False)]
    yield from table(header, filled[count:], page)


def _header_rows(rows: list[tuple[str, ...]]) -> int:
    is_form = rows[0][0].endswith(":") and rows[-1][0].endswith(":")
    if len(rows) < 2 or is_form or not is_header(rows[0]):
        return 0
    named = [cell for cell in rows[0] if cell]
    grouped = len(set(named)) < len(named) and rows[1][0] in ("", rows[0][0])
    return 2 if grouped and len(rows) > 2 else 1
