"""PDF: runs of text with their positions, less the running headers and footers."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.base.errors import InvalidInput, TooLarge
from plugins.documents.content import Content, pages_named
from plugins.documents.dating import first_date
from plugins.documents.formats.glyphs import words_of
from plugins.documents.formats.layout import BULLET, Run, arrange

MAX_PAGES = 5_000
CELL_GAP = 0.85
"""A space wider than this many line heights separates two cells."""
EDGE_LINES = 3
STAMP_CHARACTERS = 100

_PDFIUM = threading.Lock()  # the library is not thread-safe
_SENTENCE_END = re.compile(r"[a-z]{3}\.$")
_PAGE_NUMBER = re.compile(r"(?:p[aá]g(?:e|ina)?\.? ?)?[-– ]*(\d+)(?: ?(?:of|de|/) ?\d+)?[-– ]*", re.IGNORECASE)


def read(name: str, data: bytes) -> Content:
    with _PDFIUM, closing(_open(data)) as document:
        if len(document) > MAX_PAGES:
            raise TooLarge(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
        pages = [_page(document, number) for number in range(len(document))]
        unread = [at + 1 for at, runs in enumerate(pages) if not runs or _is_picture(document, at, runs)]
        stamp = document.get_metadata_value("ModDate") or document.get_metadata_value("CreationDate")
    if not any(pages):
        raise InvalidInput("The PDF has no text: it is blank or scanned. Run it through OCR first.")
    saved = first_date(re.sub(r"^(?:D:)?(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", stamp))
    return Content(
        list(arrange(_without_running_text(pages))),
        saved=saved,
        warnings=[f"Little or no text on {pages_named(unread)}."] if unread else [],
    )


def _open(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InvalidInput("The PDF is encrypted. Save a copy with no password.") from error
        raise


def _page(document: Any, number: int) -> list[Run]:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        lines: list[list[Run]] = []
        for word in words_of(text, number + 1):
            if lines and lines[-1][-1].level_with(word) and word.left > lines[-1][-1].right - word.height:
                lines[-1].append(word)
            else:
                lines.append([word])
        return [run for line in lines for run in _runs(line)]


def _runs(line: list[Run]) -> list[Run]:
    """Wide spaces part cells, unless the line is justified: then even its narrowest space is stretched."""
    gaps = [word.left - before.right for before, word in pairwise(line)]
    stretched = 2 * min(gaps) if len(gaps) > 3 and min(gaps) < CELL_GAP * line[0].height else 0
    runs = line[:1]
    for word, gap in zip(line[1:], gaps, strict=True):
        last = runs[-1]
        style = word if BULLET.fullmatch(last.text + " ") else last
        usual = CELL_GAP * max(last.height, word.height) * (2 if _SENTENCE_END.search(last.text) else 1)
        if style is word or gap < max(stretched, usual):
            joined = replace(style, text=f"{last.text} {word.text}", left=last.left, right=word.right)
            runs[-1] = replace(joined, bold=style.bold and word.bold)
        else:
            runs.append(word)
    return runs


def _is_picture(document: Any, number: int, runs: list[Run]) -> bool:
    """A scan often carries a little text: a stamp, or a page number."""
    if sum(len(run.text) for run in runs) > STAMP_CHARACTERS:
        return False
    with closing(document[number]) as page:
        boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
        return bool(covered > page.get_width() * page.get_height() / 2)


def _without_running_text(pages: list[list[Run]]) -> list[Run]:
    edges = [list(_edge(runs)) for runs in pages]
    counts = Counter(mark for runs in edges for mark in {mark for run in runs for mark in _marks(run)})
    often = max(2, 0.4 * len(pages))
    kept: list[Run] = []
    for runs, edge in zip(pages, edges, strict=True):
        running = [run for run in edge if _is_page_number(run) or any(counts[mark] >= often for mark in _marks(run))]
        kept += [run for run in runs if run not in running] or (runs if len(edge) == len(runs) else [])
    return kept


def _edge(runs: list[Run]) -> Iterator[Run]:
    """The few lines at the top and at the bottom that a gap sets apart from the rest of the page."""
    for sign in (1, -1):
        ordered = sorted(runs, key=lambda run: sign * run.top)
        apart = lines = 0
        for at, (run, following) in enumerate(pairwise(ordered), start=1):
            lines += not run.level_with(following)
            if lines > EDGE_LINES:
                break
            if abs(following.top - run.top) > 1.9 * min(run.height, following.height):
                apart = at
                break
        yield from ordered[:apart]


def _marks(run: Run) -> Iterator[tuple[int, str]]:
    """What stays the same from page to page: the height, and the text but for a number that counts the pages."""
    height = round(run.top / 4)
    yield height, run.text
    for number in re.finditer(r"\d{1,4}", run.text):
        yield height, f"{run.text[: number.start()]}<{int(number[0]) - run.page}>{run.text[number.end() :]}"


def _is_page_number(run: Run) -> bool:
    found = _PAGE_NUMBER.fullmatch(run.text)
    return found is not None and found[1] == str(run.page)
