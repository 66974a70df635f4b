"""HTML, and whatever is rendered to it."""

import re
from collections.abc import Iterator

from lxml import etree

from plugins.documents.content import Block, Content, bounded
from plugins.documents.formats.context import Context
from plugins.documents.formats.html.notes import move_notes
from plugins.documents.formats.html.screen import LOOK, Screen
from plugins.documents.formats.tables import grid
from plugins.files.encoding import decode
from plugins.files.limits import MAX_CELLS, check, nodes_in
from plugins.files.symbols import raised
from plugins.language.days.prose import first_date

MAX_SPAN = 50
MAX_ROW_SPAN = 5_000
MAX_NODES = 500_000
LOOKED_ROWS = 6

Element = etree._Element

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE = frozenset(
    "a abbr b bdi big cite code data dfn em font i img ins kbd label mark q samp small span strong sub time tt u "
    "var wbr".split()
)
_DATES = "//meta[@name='date' or @name='last-modified' or @property='article:modified_time']/@content"


def read(data: bytes, context: Context) -> Content:
    check(nodes_in(data), MAX_NODES, "elements and attributes")
    return parse(decode(data), context)


def parse(markup: str, context: Context) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows a closing tag of the page.
    data = re.sub(r"(?i)</(?:body|html)\s*>", "", markup).encode()
    check(nodes_in(data), MAX_NODES, "elements and attributes")
    root = etree.fromstring(data or b" ", parser)
    if root is None:
        return Content([])
    title, saved = root.findtext("head/title") or "", first_date(str(root.xpath(_DATES)))
    Screen(root, context).apply()
    move_notes(root)
    return Content(bounded(_blocks(root)), title, saved=saved)


def _blocks(element: Element) -> Iterator[Block]:
    words: list[str] = []
    for piece in _pieces(element):
        if isinstance(piece, str):
            words.append(piece)
            continue
        yield from _paragraph(words)
        words = []
        if piece:
            yield piece
    yield from _paragraph(words)


def _paragraph(words: list[str]) -> list[Block]:
    return [Block(text)] if (text := "".join(words)).strip() else []


def _pieces(element: Element) -> Iterator[str | Block | None]:
    """Running text, finished blocks, and None where a paragraph ends."""
    yield element.text or ""
    for child in element:
        yield from _child(child)
        yield child.tail or ""


def _child(element: Element) -> Iterator[str | Block | None]:
    if element.tag == "sup":
        yield from (raised(piece) if isinstance(piece, str) else piece for piece in _pieces(element))
    elif element.tag in _INLINE:
        yield from _pieces(element)
    elif element.tag in _HEADINGS:
        yield Block(_text(element), level=_HEADINGS[element.tag])
    elif element.tag == "pre":
        yield from map(Block, "".join(map(str, element.itertext())).splitlines())
    elif element.tag == "table" and not _is_layout(element):
        yield from _table(element)
    else:
        yield None
        yield from _pieces(element)
        yield None


def _is_layout(table: Element) -> bool:
    return next(table.iterdescendants("table", "h1", "h2"), None) is not None or table.find(".//tr") is None


def _text(element: Element) -> str:
    return " ".join(block.text for block in _blocks(element))


def _table(table: Element) -> Iterator[Block]:
    yield from (Block(_text(caption)) for caption in table.iter("caption"))
    rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
    labels = [all(cell.tag == "th" for cell in row) for row in rows]
    cells = _spread(rows)
    marked = sum(any(map(str.strip, row)) for row in cells[: labels.index(False) if False in labels else 1])
    labelled_down = not marked and all(row and row[0].tag == "th" for row in rows)
    looks = [[_look(cell) for cell in row for _ in range(_span(cell, "colspan"))] for row in rows[:LOOKED_ROWS]]
    headed = labels[:1] == [True] or table.find("thead/tr") is not None
    marked = marked or len(table.findall("thead/tr")) * (not labels[0])
    yield from grid(cells, header_rows=marked if headed else 0 if labelled_down else None, looks=looks)


def _look(cell: Element) -> str:
    strong = "".join(str(text) for part in cell.iter("b", "strong") for text in part.itertext()).strip()
    bold = cell.tag == "th" or (strong and strong == "".join(map(str, cell.itertext())).strip())
    return "bold" * bool(bold) + "".join(each.get(LOOK, "") for each in (cell, *cell.iterancestors("tr")))


def _spread(rows: list[list[Element]]) -> list[list[str]]:
    """Put each cell's text in every position that it spans."""
    places: list[dict[int, str]] = [{} for _ in rows]
    size = 0
    for at, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in places[at]:
                column += 1
            covered = dict.fromkeys(range(column, column + _span(cell, "colspan")), _text(cell))
            check(size := size + len(covered) * _span(cell, "rowspan"), MAX_CELLS, "cells")
            for below in places[at : at + _span(cell, "rowspan")]:
                below.update(covered)
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in places]


def _span(cell: Element, name: str) -> int:
    value = (cell.get(name) or "").strip()
    return min(max(int(value), 1), MAX_SPAN if name == "colspan" else MAX_ROW_SPAN) if value.isdecimal() else 1
