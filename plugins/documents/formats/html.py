"""HTML, and whatever is rendered to it."""

import re
from collections.abc import Iterator

from lxml import etree

from plugins.base.errors import TooLarge
from plugins.documents.content import Block, Content, raised
from plugins.documents.dating import first_date
from plugins.documents.formats.tables import grid
from plugins.files.encoding import decode

MAX_SPAN = 50
MAX_DEPTH = 200

Element = etree._Element

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN = {"head", "script", "style", "template", "noscript", "nav", "svg", "iframe", "select", "del", "s", "strike"}
_INLINE = frozenset(
    "a abbr b bdi big cite code data dfn em font i img ins kbd label mark q samp small span strong sub time tt u "
    "var wbr".split()
)
_ABSENT = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_BLANKED = re.compile(r"visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_DATES = "//meta[@name='date' or @name='last-modified' or @property='article:modified_time']/@content"


def read(name: str, data: bytes) -> Content:
    return parse(decode(data))


def parse(markup: str) -> Content:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser would drop whatever follows a closing tag of the page.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", markup).encode() or b" ", parser)
    if root is None:
        return Content([])
    title, saved = root.findtext("head/title") or "", first_date(str(root.xpath(_DATES)))
    _drop_unseen(root)
    return Content(list(_blocks(root)), title, saved=saved)


def _drop_unseen(root: Element) -> None:
    for element in list(root.iterdescendants()):
        blanked = _BLANKED.search(element.get("style") or "")
        if _is_absent(element) or (blanked and element.tag not in ("td", "th")):
            element.tag = "del"
        elif blanked:
            element.text, element[:] = None, []  # the cell still takes up its column
    etree.strip_elements(root, "del", with_tail=False)


def _blocks(element: Element, depth: int = 0) -> Iterator[Block]:
    words: list[str] = []
    for piece in _pieces(element, depth):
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


def _pieces(element: Element, depth: int) -> Iterator[str | Block | None]:
    """Running text, finished blocks, and None where a paragraph ends."""
    if depth > MAX_DEPTH:
        raise TooLarge(f"The markup is nested more than {MAX_DEPTH} deep. Simplify it, or save it as PDF.")
    yield element.text or ""
    for child in element:
        yield from _child(child, depth + 1)
        yield child.tail or ""


def _child(element: Element, depth: int) -> Iterator[str | Block | None]:
    if element.tag == "sup":
        yield from (raised(piece) if isinstance(piece, str) else piece for piece in _pieces(element, depth))
    elif element.tag in _INLINE:
        yield from _pieces(element, depth)
    elif element.tag in _HEADINGS:
        yield Block(_text(element, depth), level=_HEADINGS[element.tag])
    elif element.tag == "pre":
        yield from map(Block, "".join(map(str, element.itertext())).splitlines())
    elif element.tag == "table" and not _is_layout(element):
        yield from _table(element, depth)
    else:
        yield None
        yield from _pieces(element, depth)
        yield None


def _is_absent(element: Element) -> bool:
    if element.tag in _UNSEEN or element.get("hidden") is not None or _ABSENT.search(element.get("style") or ""):
        return True
    return element.get("role") in ("navigation", "banner", "contentinfo")


def _is_layout(table: Element) -> bool:
    return next(table.iterdescendants("table", "h1", "h2"), None) is not None or table.find(".//tr") is None


def _text(element: Element, depth: int) -> str:
    return " ".join(block.text for block in _blocks(element, depth))


def _table(table: Element, depth: int) -> Iterator[Block]:
    yield from (Block(_text(caption, depth)) for caption in table.iter("caption"))
    rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
    labels = [all(cell.tag == "th" for cell in row) for row in rows]
    cells = _spread(rows, depth)
    marked = sum(any(map(str.strip, row)) for row in cells[: labels.index(False) if False in labels else 1])
    labelled_down = not marked and all(row and row[0].tag == "th" for row in rows)
    yield from grid(cells, header_rows=0 if labelled_down else marked if labels[:1] == [True] else None)


def _spread(rows: list[list[Element]], depth: int) -> list[list[str]]:
    """Put each cell's text in every position that it spans."""
    places: list[dict[int, str]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in places[at]:
                column += 1
            covered = dict.fromkeys(range(column, column + _span(cell, "colspan")), _text(cell, depth))
            for below in places[at : at + _span(cell, "rowspan")]:
                below.update(covered)
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in places]


def _span(cell: Element, name: str) -> int:
    value = (cell.get(name) or "").strip()
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1
