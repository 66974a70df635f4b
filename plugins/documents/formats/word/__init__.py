"""DOCX, with tracked changes taken as accepted."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import nsmap, qn
from lxml import etree

from plugins.documents.content import Block, Content, bounded
from plugins.documents.footnotes import noted
from plugins.documents.formats import drawingml
from plugins.documents.formats.context import IN_SENTENCE, NOT_READ, UNSEEN, Context, near
from plugins.documents.formats.equations import linear
from plugins.documents.formats.numerals import numeral
from plugins.documents.formats.pictures import embedded, is_large
from plugins.documents.formats.tables import grid
from plugins.documents.formats.word.numbering import Numbering
from plugins.documents.formats.word.styles import Styles, find, is_on, value
from plugins.files.archives import check_archive, check_markup
from plugins.files.symbols import as_drawn, box, raised

MAX_SPAN = 64
MAX_BOLD_HEADING = 80
BOLD_LEVEL = 7
LOOKED_ROWS = 6

_SIGNS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "sdtPr")
_NO_FILL = (None, "", "auto", "FFFFFF")
_PICTURE_BETWEEN_WORDS = etree.XPath(
    "w:r[w:drawing/wp:inline//a:blip][preceding-sibling::w:r/w:t][following-sibling::w:r/w:t]", namespaces=nsmap
)


def read(data: bytes, context: Context) -> Content:
    check_archive(data)
    check_markup(data)
    document = docx.Document(io.BytesIO(data))
    saved = document.core_properties.modified
    blocks = _Reader(document, context).blocks(document.element.body)
    return Content(bounded(blocks), saved=saved.date() if saved else None)


class _Reader:
    def __init__(self, document: Any, context: Context) -> None:
        self._part, self._context = document.part, context
        self._styles = Styles(document.styles.element)
        self._numbering = Numbering(self._related("numbering"), self._styles)
        parts = ((kind, self._related(f"{kind}s")) for kind in ("footnote", "endnote"))
        self._notes = {(kind, note.get(qn("w:id"))): note for kind, part in parts if part is not None for note in part}
        self._cited: Counter[str] = Counter()
        self._floating: list[Any] = []
        """The drawings of the paragraph that is being read."""
        self._last = ""
        self._on_white = not document.element.xpath("w:background | .//wp:anchor | .//w:pict")

    def _related(self, kind: str) -> Any:
        parts = (each.target_part for each in self._part.rels.values() if each.reltype.endswith(f"/{kind}"))
        return next((drawingml.parsed(part.blob) for part in parts), None)

    def blocks(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            if (name := _name(element)) == "tbl":
                yield from self._table(element)
            elif name == "p":
                yield from self._paragraph(element)
            elif name == "altChunk":
                self._context.warn(NOT_READ, near(self._last))
            elif name not in _UNSEEN:
                yield from self.blocks(element)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        style = self._styles.of(paragraph)
        outer, self._floating = self._floating, []
        text = "".join(self._inline(paragraph, style)).strip()
        drawings, self._floating = self._floating, outer
        mark = find(paragraph, "pPr")
        is_gone = value(mark, "rPr/del") is not None or is_on(self._styles.run(mark, style, "vanish"))
        number = self._numbering.next(paragraph) if text or not is_gone else ""
        if text and not self._styles.name(style).startswith("toc "):
            self._last = text
            yield Block(f"{number} {text}".lstrip(), level=self._level(paragraph, text))
        if drawings and text and _PICTURE_BETWEEN_WORDS(paragraph):
            self._context.warn(IN_SENTENCE, near(text))
        for drawing in drawings:
            yield from self._drawing(drawing)

    def _level(self, paragraph: Any, text: str) -> int:
        if level := self._styles.heading_level(paragraph):
            return level
        return (
            BOLD_LEVEL if len(text) <= MAX_BOLD_HEADING and not text.endswith(".") and self._is_bold(paragraph) else 0
        )

    def _is_bold(self, paragraph: Any) -> bool:
        runs = [run for run in paragraph.iter(qn("w:r")) if (run.findtext(qn("w:t")) or "").strip()]
        return bool(runs) and all(is_on(self._styles.run(run, self._styles.of(paragraph), "b")) for run in runs)

    def _inline(self, parent: Any, style: str | None) -> Iterator[str]:
        for node in parent:
            if (name := _name(node)) == "r":
                yield self._run(node, style)
            elif name in ("oMath", "oMathPara"):
                yield linear(node)
            elif name == "sdt" and (ticked := node.find("{*}sdtPr/{*}checkbox/{*}checked")) is not None:
                if "".join(self._inline(node, style)):
                    yield f" {box(is_on(''.join(ticked.attrib.values())))} "
            elif name not in _UNSEEN:
                yield from self._inline(node, style)

    def _run(self, run: Any, style: str | None) -> str:
        own = run if find(run, "rPr") is not None else None

        def setting(name: str, attribute: str = "val") -> str | None:
            return self._styles.run(own, style, name, attribute)

        if any(is_on(setting(name)) for name in ("vanish", "strike", "dstrike")):
            return ""
        is_raised, font = setting("vertAlign") == "superscript", setting("rFonts", "ascii")
        text = "".join(self._content(node, font, is_raised) for node in run)
        if setting("color") == "FFFFFF" and text.strip() and self._is_on_white(run, style):
            self._context.warn(UNSEEN, near(self._last))
            return ""
        return text

    def _is_on_white(self, run: Any, style: str | None) -> bool:
        paragraph = next(run.iterancestors(qn("w:p")))
        fills = (self._styles.run(run, style, "shd", "fill"), self._styles.paragraph(paragraph, "shd", "fill"))
        boxed = next(run.iterancestors(qn("w:tc"), qn("w:txbxContent")), None) is not None
        plain = all(fill in _NO_FILL for fill in fills) and not self._styles.run(run, style, "highlight")
        return self._on_white and plain and not boxed

    def _content(self, node: Any, font: str | None, is_raised: bool) -> str:
        match name := _name(node):
            case "t":
                text = as_drawn(node.text or "", font)
                return raised(text) if is_raised else text
            case "sym":
                return as_drawn(chr(int(node.get(qn("w:char"), "20"), 16) | 0xF000), node.get(qn("w:font")))
            case "fldChar":
                return _field(find(node, "ffData"))
            case "footnoteReference" | "endnoteReference":
                return self._note(name.removesuffix("Reference"), node)
            case "drawing" | "pict" | "object":
                self._floating.append(node)
            case "AlternateContent":
                self._floating += node[:1]
        return _SIGNS.get(name, "")

    def _note(self, kind: str, reference: Any) -> str:
        self._cited[kind] += 1
        count = self._cited[kind]
        # Taken out while it is read, so that a note cannot cite itself.
        note = self._notes.pop((kind, reference.get(qn("w:id"))), ())
        text = " ".join(block.text for block in self.blocks(note))
        return noted(raised(str(count)) if kind == "footnote" else f"({numeral(count, 'roman')})", text)

    def _drawing(self, drawing: Any) -> Iterator[Block]:
        if is_on(next((each.get("hidden") for each in drawing.iter("{*}docPr")), None)):
            return
        if boxes := list(_own(drawing, "txbxContent")):
            yield from (block for each in boxes for block in self.blocks(each))
            return
        if any(True for _ in drawing.iter("{*}chart", "{*}OLEObject", "{*}control")):
            self._context.warn(NOT_READ, near(self._last))
        yield from map(Block, drawingml.diagram_texts(drawing, self._part))
        if any(is_large(int(size.get("cx")), int(size.get("cy"))) for size in drawing.iter("{*}extent")):
            for picture in drawingml.pictures(drawing, self._part):
                yield from embedded(picture, self._context, near(self._last))

    def _table(self, table: Any) -> Iterator[Block]:
        rows: list[list[str]] = []
        looks: list[list[str]] = []
        repeated, pictures = 0, list[Block]()
        for row in (row for row in _own(table, "tr") if value(row, "trPr/del") is None):
            cells = [""] * min(int(value(row, "trPr/gridBefore") or 0), MAX_SPAN)
            looks.append(cells.copy())
            for cell in _own(row, "tc"):
                inside = list(self.blocks(cell))
                pictures += [block for block in inside if block.ocr]
                text = " ".join(block.text for block in inside if not block.ocr)
                if rows and value(cell, "tcPr/vMerge") in ("", "continue"):
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])
                elif cells and value(cell, "tcPr/hMerge") in ("", "continue"):
                    text = cells[-1]
                span = min(int(value(cell, "tcPr/gridSpan") or 1), MAX_SPAN)
                cells += [text] * span
                looks[-1] += [self._look(cell)] * span if len(rows) < LOOKED_ROWS else []
            repeated += repeated == len(rows) and is_on(value(row, "trPr/tblHeader"))
            rows.append(cells)
        header_rows = repeated if 0 < repeated < len(rows) else None
        yield from grid(rows, header_rows=header_rows, looks=looks, styled=self._styles.marks_first_row(table))
        yield from pictures

    def _look(self, cell: Any) -> str:
        fill = value(cell, "tcPr/shd", "fill")
        return "bold" * any(map(self._is_bold, cell.findall(qn("w:p"))[:1])) + ("" if fill in _NO_FILL else str(fill))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _own(parent: Any, name: str) -> Iterator[Any]:
    """The children with this name, also those inside content controls."""
    for child in parent:
        if _name(child) == name:
            yield child
        elif _name(child) not in _UNSEEN:
            yield from _own(child, name)


def _field(form: Any) -> str:
    """A check box or a drop-down list of the older kind, whose state is in no text."""
    if form is None:
        return ""
    if find(form, "checkBox") is not None:
        ticked = value(form, "checkBox/checked")
        return f" {box(is_on(value(form, 'checkBox/default') if ticked is None else ticked))} "
    options = [entry.get(qn("w:val"), "") for entry in form.iter(qn("w:listEntry"))]
    chosen = int(value(form, "ddList/result") or value(form, "ddList/default") or 0)
    return "".join(options[chosen : chosen + 1])
