"""What is filled in on a PDF's page: its fields, boxes that are only drawn, and what was typed or struck out on top."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median
from typing import Any

import pypdfium2.raw as raw

from plugins.documents.formats.pages.shapes import Box, Run, insert
from plugins.documents.formats.pdf.drawing import Drawing
from plugins.files.symbols import box

MAX_MARKS = 1_000
PASSWORD = 1 << 13

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_LISTS = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class Annotations:
    def __init__(self, page: Any, drawing: Drawing) -> None:
        self.strikes: list[Box] = []
        self.values: list[tuple[Box, str]] = []
        for at in range(min(raw.FPDFPage_GetAnnotCount(page), MAX_MARKS)):
            annotation = raw.FPDFPage_GetAnnot(page, at)
            try:
                if not raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
                    self._add(annotation, page.formenv, drawing)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)

    def _add(self, annotation: Any, form: Any, drawing: Drawing) -> None:
        kind, edges = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, edges)
        area = drawing.box(edges.left, edges.bottom, edges.right, edges.top)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            struck = list(_quads(annotation, drawing)) or [area]
            self.strikes += [each._replace(top=each.middle, bottom=each.middle) for each in struck]
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            self.values.append((area, _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")))
        elif kind == raw.FPDF_ANNOT_WIDGET:
            self.values.append((area, _value(annotation, form)))


def fill_in(words: list[Run], annotations: Annotations, drawing: Drawing, page: int) -> None:
    line = median(word.height for word in words) if words else 12
    taken = [area for area, _ in annotations.values]
    for square in sorted(drawing.squares[:MAX_MARKS], key=lambda square: -square.width):
        inside = [word for word in words if square.holds(word.box)]
        labelled = any(square.top < word.box.middle < square.bottom for word in words if word not in inside)
        is_number = any(word.text[1:] or word.text.isdecimal() for word in inside)
        if (
            labelled
            and not is_number
            and not any(area.holds(square) for area in taken)
            and (ticked := drawing.is_ticked(square)) is not None
        ):
            taken.append(square)
            words[:] = [word for word in words if word not in inside]
            insert(words, _run(box(ticked), square, line, page))
    for area, text in annotations.values:
        if text := " ".join(text.split()):
            # The line of dots or underscores that the field lies on says nothing.
            words[:] = [word for word in words if not (area.holds(word.box) and set(word.text) <= set("_.…☐"))]
            insert(words, _run(text, area, line, page))


def _run(text: str, area: Box, line: float, page: int) -> Run:
    top = area.middle - line / 2 if area.height < 2.5 * line else area.top
    run = Run(text, page, area.left, area.right, top, top + line)
    return replace(run, right=min(area.right, area.left + len(text) * line)) if text[1:] else run


def _quads(annotation: Any, drawing: Drawing) -> Iterator[Box]:
    quad = raw.FS_QUADPOINTSF()
    for at in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), MAX_MARKS)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield drawing.box(min(xs), min(ys), max(xs), max(ys))


def _value(field: Any, form: Any) -> str:
    # The state says which appearance is drawn. A file that lost its form in a merge still has it, and the value.
    state = _string(raw.FPDFAnnot_GetStringValue, field, b"AS")
    kind = raw.FPDFAnnot_GetFormFieldType(form, field) if form else -1
    if kind < 0:
        return box(state != "Off") if state else _string(raw.FPDFAnnot_GetStringValue, field, b"V")
    if kind in _BOXES:
        return box(state != "Off" if state else bool(raw.FPDFAnnot_IsChecked(form, field)))
    options = range(min(raw.FPDFAnnot_GetOptionCount(form, field), MAX_MARKS)) if kind in _LISTS else ()
    if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, field, at)]:
        return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen)
    is_text = kind in (*_LISTS, raw.FPDF_FORMFIELD_TEXTFIELD)
    secret = raw.FPDFAnnot_GetFormFieldFlags(form, field) & PASSWORD
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, field) if is_text and not secret else ""


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")
