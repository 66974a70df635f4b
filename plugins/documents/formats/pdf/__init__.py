"""PDF: each page's text and fields, with OCR for the pictures that have no text over them."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.base.errors import InvalidInput, TooLarge
from plugins.documents.content import Content, bounded
from plugins.documents.formats import pictures
from plugins.documents.formats.context import LABELLED, UNREAD, Context
from plugins.documents.formats.pages.layout import arrange
from plugins.documents.formats.pages.lines import runs_of
from plugins.documents.formats.pages.running import without_running_text
from plugins.documents.formats.pages.shapes import Box, Run, around
from plugins.documents.formats.pdf.drawing import Drawing
from plugins.documents.formats.pdf.forms import Annotations, fill_in
from plugins.documents.formats.pdf.glyphs import Glyphs
from plugins.files.archives import PROTECTED
from plugins.files.limits import MAX_CHARACTERS, MAX_LINES, check
from plugins.language.days.prose import first_date

MAX_PAGES = 5_000
MAX_PAGE_CHARACTERS = 200_000
STAMP_CHARACTERS = 100
"""A scan often carries a little text: a stamp, or a page number."""
OUTLINED_PATHS = 20
"""A page with no text and this many paths may have had its letters turned into outlines."""
SCAN_SCALE = 300 / 72

_PDFIUM = threading.Lock()  # the library is not thread-safe
_LABEL = re.compile(rb"MSIP_Label_[\w-]{36}_Name(?:>|\s*\()([ -(*-;=-~]{1,100})[<)]")
_XFA = "The form is of the XFA kind, and what was filled in is not read: {}. Print it to PDF."


def read(data: bytes, context: Context) -> Content:
    with _opened(data) as document:
        with _PDFIUM:
            _check(document, data, context)
            read = _pages(document, context)
            stamp = document.get_metadata_value("ModDate") or document.get_metadata_value("CreationDate")
        pictures.check_pages(sum(bool(areas) and not runs for runs, areas in read))
        pages = [_with_scans(document, at + 1, *page, context) for at, page in enumerate(read)]
    if not any(pages):
        cause = context.ocr_failure or ""
        raise InvalidInput(f"The PDF has no text: it is blank, or scanned and illegible. {cause}".strip())
    saved = first_date(re.sub(r"^(?:D:)?(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", stamp))
    return Content(bounded(arrange(without_running_text(pages), context.warn)), saved=saved)


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    try:
        with _PDFIUM:
            document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if b"MicrosoftIRMServices" in data:
            raise InvalidInput(PROTECTED) from error
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidInput("The PDF is encrypted. Save a copy with no password.") from error
        raise
    try:
        yield document
    finally:
        with _PDFIUM:
            document.close()


def _check(document: Any, data: bytes, context: Context) -> None:
    # A label wraps the encrypted file in a readable one, whose only page says that it is protected.
    attached = (document.get_attachment(at).get_name() for at in range(document.count_attachments()))
    if any("MicrosoftIRMServices" in name for name in attached) or re.search(
        rb"/AFRelationship\s*/EncryptedPayload", data
    ):
        raise InvalidInput(PROTECTED)
    if len(document) > MAX_PAGES:
        raise TooLarge(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
    if label := _LABEL.search(data):
        context.warn(LABELLED, label[1].decode())
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        context.warn(_XFA, "every page")
    characters = 0
    for at in range(len(document)):
        with closing(document[at]) as page, closing(page.get_textpage()) as text:
            check(text.count_chars(), MAX_PAGE_CHARACTERS, f"characters on page {at + 1}")
            check(characters := characters + text.count_chars(), MAX_CHARACTERS, "characters")


def _pages(document: Any, context: Context) -> list[tuple[list[Run], list[Box]]]:
    """Each page's runs, and the areas that need OCR."""
    if document.get_formtype() != raw.FORMTYPE_XFA_FULL:
        document.init_forms()
    pages, lines = [], 0
    for number in range(1, len(document) + 1):
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
            drawing = Drawing(page, text)
            annotations = Annotations(page, drawing)
            words = list(Glyphs(text, drawing, annotations.strikes).words(number, context))
            areas = _scanned(drawing, words)
            fill_in(words, annotations, drawing, number)
        pages.append((runs_of(words, drawing.rules), areas))
        check(lines := lines + len(pages[-1][0]), MAX_LINES, "lines")
    return pages


def _scanned(drawing: Drawing, words: list[Run]) -> list[Box]:
    whole = drawing.whole
    shown = [picture.within(whole) for picture in drawing.pictures if whole.holds(picture)]
    if not any(word.text for word in words):
        return [whole] if shown or drawing.paths >= OUTLINED_PATHS else []
    # Some scanners store a page as strips, or as layers.
    if sum(picture.size for picture in shown) > whole.size / 2:
        shown = [around(shown)]
    large = (
        area for area in dict.fromkeys(shown) if area.width >= pictures.MIN_WIDTH and area.height >= pictures.MIN_HEIGHT
    )
    # A signature's stamp in the margin can be long, so only the middle counts.
    return [
        area
        for area in large
        if sum(len(word.text) for word in words if _middle(area).holds(word.box)) <= STAMP_CHARACTERS
    ]


def _middle(area: Box) -> Box:
    x, y = area.width / 12, area.height / 10
    return Box(area.left + x, area.right - x, area.top + y, area.bottom - y)


def _with_scans(document: Any, number: int, runs: list[Run], areas: list[Box], context: Context) -> list[Run]:
    unread = not runs
    for area in areas:
        with _PDFIUM, closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
            drawing = Drawing(page, text)
            picture = drawing.render(area, SCAN_SCALE, pictures.MAX_PIXELS)
        found = pictures.recognise(picture, context, number, area, [run.box for run in runs])
        at = sum(run.top < found[0].top for run in runs) if found else 0
        runs = [*runs[:at], *found, *runs[at:]]
        unread = not found and (unread or area.size > drawing.whole.size / 2)
    if unread:
        context.warn(UNREAD, number)
    return runs
