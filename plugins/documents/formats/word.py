"""DOCX, with tracked changes taken as accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml import etree

from plugins.documents.content import Block, Content, raised
from plugins.documents.formats.tables import grid
from plugins.files.archives import check_archive

MAX_SPAN = 64
MAX_BOLD_HEADING = 80
BOLD_LEVEL = 7

_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_HEADING = re.compile(r"(?:heading|título) (\d)")


def read(name: str, data: bytes) -> Content:
    check_archive(data)
    document = docx.Document(io.BytesIO(data))
    body = document.element.body
    etree.strip_elements(body, *_UNSEEN, with_tail=False)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    saved = document.core_properties.modified
    return Content([*_blocks(body, styles), *_notes(document)], saved=saved.date() if saved else None)


def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[Block]:
    for element in parent:
        if element.tag == qn("w:tbl"):
            yield from _table(element, styles)
        elif element.tag != qn("w:p"):
            yield from _blocks(element, styles)
        elif text := _text(element):
            style = styles.get(_value(element, "w:pPr", "w:pStyle") or "", "")
            if not style.startswith("toc "):
                yield Block(text, level=_level(element, style, text))


def _value(element: Any, *path: str) -> str | None:
    """A property's value: None when it is absent, and empty when it is present with no value."""
    found = element.find("/".join(map(qn, path)))
    return None if found is None else str(found.get(qn("w:val"), ""))


def _is_on(run: Any, name: str) -> bool:
    return _value(run, "w:rPr", name) not in (None, "0", "false")


def _text(element: Any) -> str:
    pieces = []
    for node in element.iter(qn("w:p"), qn("w:r")):
        if node.tag == qn("w:p"):
            pieces.append(" ")
        elif not any(_is_on(node, name) for name in ("w:vanish", "w:strike", "w:dstrike")):
            text = "".join(part.text or "" if part.tag == qn("w:t") else _SIGNS.get(part.tag, "") for part in node)
            pieces.append(raised(text) if _value(node, "w:rPr", "w:vertAlign") == "superscript" else text)
    return "".join(pieces).strip()


def _level(paragraph: Any, style: str, text: str) -> int:
    if style == "title":
        return 1
    if heading := _HEADING.fullmatch(style):
        return int(heading[1]) + 1
    if (outline := _value(paragraph, "w:pPr", "w:outlineLvl")) and int(outline) < 9:
        return int(outline) + 2
    bold = all(_is_on(run, "w:b") for run in paragraph.iter(qn("w:r")) if _text(run))
    return BOLD_LEVEL if bold and len(text) <= MAX_BOLD_HEADING and not text.endswith(".") else 0


def _table(table: Any, styles: dict[str, str]) -> Iterator[Block]:
    rows: list[list[str]] = []
    for row in _own(table, "w:tr"):
        cells = [""] * min(int(_value(row, "w:trPr", "w:gridBefore") or 0), MAX_SPAN)
        for cell in _own(row, "w:tc"):
            above = "".join(rows[-1][len(cells) : len(cells) + 1]) if rows else ""
            continued = _value(cell, "w:tcPr", "w:vMerge") in ("", "continue")
            text = above if continued else " ".join(block.text for block in _blocks(cell, styles))
            cells += [text] * min(int(_value(cell, "w:tcPr", "w:gridSpan") or 1), MAX_SPAN)
        rows.append(cells)
    return grid(rows)


def _own(parent: Any, tag: str) -> Iterator[Any]:
    """The children with this tag, also those inside content controls."""
    for child in parent:
        if child.tag == qn(tag):
            yield child
        else:
            yield from _own(child, tag)


def _notes(document: Any) -> Iterator[Block]:
    for relation in document.part.rels.values():
        if relation.reltype.endswith(("/footnotes", "/endnotes")):
            notes = etree.fromstring(relation.target_part.blob, etree.XMLParser(resolve_entities=False))
            yield from (Block(_text(note)) for note in notes)
