"""OCR, with the Tesseract that Conserje installs and with a stand-in for Document Intelligence."""

import io

import pytest

from app.local.programs import tesseract_program
from app.wiring import documents
from plugins.base import silent
from plugins.base.errors import TooLarge
from plugins.documents import formats
from plugins.documents.formats import pictures
from plugins.documents.ocr.tesseract import Tesseract
from tests.documents import files
from tests.documents.conftest import EMPLOYEE, lines, passages
from tests.support.document_intelligence import KEY, document_intelligence
from tests.support.postgres import CACHE

SPANISH = "La compañía abona 38 € al mes tras un año de dedicación."
ENGLISH = "Claims above $1,250.75 are due within 30 days."
PAGE = files.pdf([(72, 100, 11, SPANISH), (72, 140, 11, ENGLISH)])
SCAN = files.picture(PAGE, 1.5, "PDF")


def word_with_a_scan(document):
    document.add_paragraph("Anexo firmado.")
    document.add_picture(io.BytesIO(files.picture(PAGE)), width=5_000_000)


@pytest.fixture
async def tesseract():
    program = await tesseract_program(CACHE, silent)
    return Tesseract(lambda: program)


async def library_with(resources, **settings):
    resources.settings = resources.settings.model_copy(update={"cache": CACHE, **settings})
    await documents.leave_out_sample(resources)
    return await documents.library(resources)


async def found(library, text):
    return [(match.text, match.page, match.ocr) for match in await library.search(EMPLOYEE, text)]


async def test_a_skewed_scan_is_read_and_says_so(resources):
    library = await library_with(resources)
    assert (await library.upload("a.pdf", SCAN)).added == 1
    assert await found(library, "dedicación") == [(f"{SPANISH}\n{ENGLISH}", 1, True)]


@pytest.mark.parametrize(
    ("name", "kind", "turn"), [("a.jpg", "JPEG", -2), ("a.tif", "TIFF", 90), ("a.png", "PNG", 180)]
)
def test_a_picture_is_read_whichever_way_up(tesseract, name, kind, turn):
    assert lines(name, files.picture(PAGE, turn, kind), tesseract) == [SPANISH, ENGLISH]


def test_a_scan_keeps_its_table_and_boxes_and_drops_what_is_struck(tesseract):
    rows = [["Ciudad", "Límite"], ["Lisboa", "140 €"], ["Oporto", "95 €"]]
    page = [(78 + 120 * x, 55 + 22 * y, 11, text) for y, row in enumerate(rows) for x, text in enumerate(row)]
    page += [*files.ruling([72, 192, 312], [40, 62, 84, 106]), "72 701 10 10 re S", (88, 140, 11, "Incluye minibar")]
    page += [(72, 180, 11, "Son 300 450 € por curso."), files.line(94, 176.5, 113, 176.5)]
    assert lines("a.png", files.picture(files.pdf(page), 1), tesseract) == [
        "Ciudad: Lisboa | Límite: 140 €",
        "Ciudad: Oporto | Límite: 95 €",
        "☐ Incluye minibar",
        "Son 450 € por curso.",
    ]


def test_only_what_came_from_a_picture_is_marked(tesseract):
    read = [(each.text, each.ocr) for each in passages("a.docx", files.word(word_with_a_scan), tesseract)]
    assert read == [("Anexo firmado.", False), (f"{SPANISH}\n{ENGLISH}", True)]


def test_too_many_scanned_pages_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_SCANS", 1)
    with pytest.raises(TooLarge, match="scanned pages"):
        formats.read("a.pdf", files.with_scan(files.with_scan(files.pdf([], []), 1), 2))


async def test_a_program_that_does_not_run_is_named(resources, tmp_path):
    library = await library_with(resources, tesseract=tmp_path / "missing")
    [failure] = (await library.upload("a.pdf", SCAN)).failed
    assert "CONSERJE_TESSERACT" in failure.reason


async def test_document_intelligence_is_sent_only_scans_and_keeps_nothing(resources):
    async with document_intelligence(SPANISH, ENGLISH) as service:
        library = await library_with(resources, ocr_endpoint=service.url, ocr_key=KEY)
        await library.upload("typed.pdf", files.pdf([(72, 100, 11, "Taxi rules.")]))
        await library.upload("a.pdf", SCAN)
    assert (service.pictures, service.results) == (1, {})
    assert await found(library, "dedicación") == [(f"{SPANISH}\n{ENGLISH}", 1, True)]


async def test_a_wrong_key_is_named(resources):
    async with document_intelligence() as service:
        library = await library_with(resources, ocr_endpoint=service.url, ocr_key="wrong")
        [failure] = (await library.upload("a.pdf", SCAN)).failed
    assert "CONSERJE_OCR_KEY" in failure.reason


async def test_what_ocr_failed_on_is_warned_of_and_read_later(resources):
    async with document_intelligence(SPANISH) as service:
        library = await library_with(resources, ocr_endpoint=service.url, ocr_key=KEY)
        service.failing = True
        [warning] = (await library.upload("a.docx", files.word(word_with_a_scan))).warnings
        assert "near “Anexo firmado.”" in warning.reason and await found(library, "dedicación") == []
        service.failing = False
        assert [(await library.reread()).updated for _ in range(2)] == [1, 0]
    assert await found(library, "dedicación") == [(SPANISH, None, True)]
