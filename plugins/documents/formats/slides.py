"""PPTX. A slide is a page; hidden slides and shapes are left out."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from plugins.documents.content import Block, Content, bounded
from plugins.documents.formats import drawingml
from plugins.documents.formats.context import NOT_READ, UNREAD, UNSEEN, Context
from plugins.documents.formats.equations import linear
from plugins.documents.formats.numerals import numeral
from plugins.documents.formats.pictures import embedded, is_large
from plugins.documents.formats.tables import grid
from plugins.files.archives import check_archive, check_markup
from plugins.files.symbols import as_drawn, is_mark, raised

_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)
_ON = ("1", "true")


def read(data: bytes, context: Context) -> Content:
    check_archive(data)
    check_markup(data)
    deck = Presentation(io.BytesIO(data))
    shown = [
        (page, slide)
        for page, slide in enumerate(deck.slides, start=1)
        if slide.element.get("show") not in ("0", "false")
    ]
    saved = deck.core_properties.modified
    blocks = bounded(block for page, slide in shown for block in _Slide(deck, slide, page, context).blocks())
    for page in {page for page, _ in shown} - {block.page for block in blocks if block.text.strip()}:
        context.warn(UNREAD, page)
    return Content(blocks, saved=saved.date() if saved else None)


@dataclass
class _Slide:
    deck: Any
    slide: Any
    page: int
    context: Context

    def blocks(self) -> Iterator[Block]:
        # A shape with an equation is stored twice, the second time as a picture, and python-pptx reads neither.
        for either in list(self.slide.element.iter("{*}AlternateContent")):
            for shape in list(either[0]) if len(either) else ():
                either.addprevious(shape)
        title = self.slide.shapes.title
        heading = "" if title is None or self._is_unseen(title) else " ".join(self._text(title))
        yield Block(heading, level=1, page=self.page)
        for shape in self.slide.shapes:
            if shape != title and not self._is_unseen(shape):
                yield from self._shape(shape)
        if self.slide.has_notes_slide and (notes := self.slide.notes_slide.notes_placeholder) is not None:
            yield from (Block(line, page=self.page) for line in _lines(notes.element.find("{*}txBody"), []))

    def _is_unseen(self, shape: Any) -> bool:
        if None in (shape.left, shape.top, shape.width, shape.height) or not self.deck.slide_width:
            return _is_hidden(shape)
        beside = shape.left >= self.deck.slide_width or shape.left + shape.width < 0
        if outside := beside or shape.top >= self.deck.slide_height or shape.top + shape.height < 0:
            self.context.warn(UNSEEN, self.page)
        return bool(outside) or _is_hidden(shape)

    def _shape(self, shape: Any) -> Iterator[Block]:
        if isinstance(shape, GroupShape):
            yield from (block for member in shape.shapes if not _is_hidden(member) for block in self._shape(member))
        elif getattr(shape, "has_table", False):
            yield from _table(shape.table, self.page)
        elif shape.has_text_frame:
            if not (shape.is_placeholder and shape.placeholder_format.type in _RUNNING):
                yield from (Block(line, page=self.page) for line in self._text(shape))
        elif any(True for _ in shape.element.iter("{*}chart", "{*}oleObj")):
            self.context.warn(NOT_READ, self.page)
        else:
            yield from (Block(text, page=self.page) for text in drawingml.diagram_texts(shape.element, shape.part))
            for picture in (
                drawingml.pictures(shape.element, shape.part) if is_large(shape.width or 0, shape.height or 0) else ()
            ):
                yield from embedded(picture, self.context, self.page)

    def _text(self, shape: Any) -> Iterator[str]:
        """A placeholder takes its style from the layout's, and that from the master."""
        holders, master = [shape], []
        if shape.is_placeholder:
            layout, place = self.slide.slide_layout, shape.placeholder_format
            holders += [each for each in layout.placeholders if each.placeholder_format.idx == place.idx]
            master = layout.slide_master.element.findall(f"{{*}}txStyles/{{*}}{'body' if place.idx else 'title'}Style")
        lists = [style for holder in holders for style in holder.element.findall("{*}txBody/{*}lstStyle")]
        return _lines(shape.element.find("{*}txBody"), lists + master)


def _is_hidden(shape: Any) -> bool:
    return any(each.get("hidden") in _ON for each in shape.element.findall("*/{*}cNvPr"))


def _lines(body: Any, lists: list[Any]) -> Iterator[str]:
    counts: dict[int, int] = {}
    for paragraph in () if body is None else body.findall("{*}p"):
        own = paragraph.findall("{*}pPr")
        depth = int(own[0].get("lvl", 0)) if own else 0
        inherited = [level for each in lists for level in each.findall(f"{{*}}lvl{depth + 1}pPr")]
        usual = [style for level in inherited for style in level.findall("{*}defRPr")]
        text = "".join(_piece(node, usual) for node in paragraph)
        if any((each.text or "").strip() for each in paragraph.iter("{*}t")):
            bullet = _bullet([*own, *inherited], depth, counts)
            yield f"{bullet} {text}".strip() if text.strip() else ""


def _piece(node: Any, usual: list[Any]) -> str:
    name = str(node.tag).rpartition("}")[2]
    if name not in ("r", "fld"):
        return " " if name == "br" else "".join(map(linear, node.iter("{*}oMath")))
    styles = [*node.findall("{*}rPr"), *usual]
    style = {name: value for each in reversed(styles) for name, value in each.attrib.items()}
    if style.get("strike", "noStrike") != "noStrike" or (
        node.find("{*}rPr/{*}noFill") is not None and node.find("{*}rPr/{*}ln/{*}solidFill") is None
    ):
        return ""
    text = as_drawn(node.findtext("{*}t") or "", _font(node, "latin"))
    text = re.sub("[\uf000-\uf0ff]", lambda private: as_drawn(private[0], _font(node, "sym")), text)
    return raised(text) if float(style.get("baseline", "0").rstrip("%")) > 0 else text


def _font(run: Any, kind: str) -> str:
    return "".join(font.get("typeface", "") for font in run.findall(f"{{*}}rPr/{{*}}{kind}"))


def _bullet(styles: list[Any], depth: int, counts: dict[int, int]) -> str:
    bullet = next((each for style in styles for each in style.iter("{*}buNone", "{*}buAutoNum", "{*}buChar")), None)
    kind = "" if bullet is None else bullet.get("type", "")
    for level in [level for level in counts if level > depth or (level == depth and not kind)]:
        del counts[level]
    if bullet is None:
        return ""
    if not kind:
        font = next((each.get("typeface") for style in styles for each in style.iter("{*}buFont")), None)
        return sign if is_mark(sign := as_drawn(bullet.get("char", ""), font)) else ""
    counts[depth] = counts.get(depth, -1) + 1
    number = numeral(int(bullet.get("startAt", 1)) + counts[depth], kind)
    return "(" * kind.endswith("Both") + number + (")" if "Paren" in kind else "." * kind.endswith("Period"))


def _table(table: Any, page: int) -> Iterator[Block]:
    cells = [list(row.cells) for row in table.rows]
    rows = [[" ".join(_lines(cell._tc.txBody, [])) for cell in row] for row in cells]
    for top, row in enumerate(cells):
        for left, cell in enumerate(row):
            if cell.is_merge_origin:
                text, span = rows[top][left], slice(left, left + cell.span_width)
                for covered in rows[top : top + cell.span_height]:
                    covered[span] = [text] * len(covered[span])
    looks = [["bold" * any(each.get("b") in _ON for each in cell._tc.iter("{*}rPr")) for cell in row] for row in cells]
    return grid(rows, page, looks=looks, styled=table.first_row)
