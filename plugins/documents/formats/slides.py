"""PPTX. A slide is a page; hidden slides are left out."""

import io
from collections.abc import Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from plugins.documents.content import Block, Content, pages_named, raised
from plugins.documents.formats.tables import grid
from plugins.files.archives import check_archive

_RUNNING = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE)


def read(name: str, data: bytes) -> Content:
    check_archive(data)
    deck = Presentation(io.BytesIO(data))
    shown = [(page, slide) for page, slide in enumerate(deck.slides, start=1) if slide.element.get("show") != "0"]
    saved = deck.core_properties.modified
    blocks = [block for page, slide in shown for block in _slide(slide, page)]
    unread = {page for page, _ in shown} - {block.page for block in blocks if block.text.strip()}
    return Content(
        blocks,
        saved=saved.date() if saved else None,
        warnings=[f"Little or no text on {pages_named(unread)}."] if unread else [],
    )


def _slide(slide: Any, page: int) -> Iterator[Block]:
    _apply_formats(slide.element)
    title = slide.shapes.title
    yield Block(title.text if title is not None else "", level=1, page=page)
    for shape in slide.shapes:
        if shape != title:
            yield from _shape(shape, page)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        _apply_formats(slide.notes_slide.element)
        yield from (Block(paragraph.text, page=page) for paragraph in notes.paragraphs)


def _apply_formats(element: Any) -> None:
    """Those that change what the text says: striking out and superscript."""
    for run in element.iter(qn("a:r")):
        style = {} if run.rPr is None else run.rPr.attrib
        if style.get("strike", "noStrike") != "noStrike":
            run.text = ""
        elif float(style.get("baseline", "0").rstrip("%")) > 0:
            run.text = raised(run.text)


def _shape(shape: Any, page: int) -> Iterator[Block]:
    if isinstance(shape, GroupShape):
        for member in shape.shapes:
            yield from _shape(member, page)
    elif getattr(shape, "has_table", False):
        yield from grid(_cells(shape.table), page)
    elif shape.has_text_frame and not (shape.is_placeholder and shape.placeholder_format.type in _RUNNING):
        yield from (Block(paragraph.text, page=page) for paragraph in shape.text_frame.paragraphs)


def _cells(table: Any) -> list[list[str]]:
    rows = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for covered in rows[top : top + cell.span_height]:
                    span = slice(left, left + cell.span_width)
                    covered[span] = [cell.text] * len(covered[span])
    return rows
