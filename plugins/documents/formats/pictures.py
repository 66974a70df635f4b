"""Pictures through OCR: a file of its own, a scanned page, or a large picture inside a document."""

import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image, ImageDraw, ImageOps

from plugins.base.errors import Misconfigured, TooLarge, Unavailable
from plugins.documents.content import Block, Content, NothingToRead, bounded
from plugins.documents.formats.context import UNREAD, Context, Place
from plugins.documents.formats.pages.layout import arrange
from plugins.documents.formats.pages.running import without_running_text
from plugins.documents.formats.pages.shapes import Box, Run
from plugins.documents.ocr import Ocr
from plugins.files.limits import check

MAX_SCANS = 500
MAX_PIXELS = 12_000_000
"""A larger picture is reduced to this: A4 at 350 dots an inch."""
MAX_FILE_PIXELS = 60_000_000
MIN_WIDTH, MIN_HEIGHT = 200, 60
"""In points, or for a file in pixels. A smaller picture is a logo or an icon."""
EMU = 12_700

_KINDS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_NOT_OPENED = "A picture is in a format that is not read, or is too large: {}."
_UNSURE = "OCR could not read everything, or is unsure of a figure: {}. Check it against the original."


def read(data: bytes, context: Context) -> Content:
    with _open(data) as file:
        check_pages(count := getattr(file, "n_frames", 1) if file.format == "TIFF" else 1)
        pages = [recognise(_frame(file, at), context, at + 1) for at in range(count)]
    if not any(pages):
        raise NothingToRead(str(context.ocr_failure or "The picture holds no text that can be read."))
    for number in (at + 1 for at, runs in enumerate(pages) if not runs):
        context.warn(UNREAD, number)
    return Content(bounded(arrange(without_running_text(pages), context.warn)))


def is_large(width: int, height: int) -> bool:
    """As Office measures."""
    return width >= MIN_WIDTH * EMU and height >= MIN_HEIGHT * EMU


def check_pages(count: int) -> None:
    check(count, MAX_SCANS, "scanned pages")


def embedded(data: bytes, context: Context, place: Place) -> Iterator[Block]:
    """Its headings are not the document's."""
    try:
        with _open(data) as file:
            picture = _frame(file, 0)
    except (OSError, TooLarge):
        context.warn(_NOT_OPENED, place)
        return
    page = place if isinstance(place, int) else None
    blocks = arrange(recognise(picture, context, place), lambda problem, _: context.warn(problem, place))
    yield from (replace(block, level=0, page=page) for block in blocks)


def _open(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Image.open(io.BytesIO(data), formats=_KINDS)
    except Image.DecompressionBombError as error:
        raise TooLarge(f"The file has more than {MAX_FILE_PIXELS:,} pixels. Reduce it.") from error


def _frame(file: Image.Image, at: int) -> Image.Image:
    file.seek(at)
    check(file.width * file.height, MAX_FILE_PIXELS, "pixels")
    file.draft("L", None)
    grey = file.point(lambda level: level / 256).convert("L") if file.mode.startswith("I;16") else file.convert("L")
    if file.has_transparency_data:
        grey.paste(255, mask=ImageOps.invert((file if file.mode == "RGBA" else file.convert("RGBA")).getchannel("A")))
    grey.getexif().update(file.getexif())
    ImageOps.exif_transpose(grey, in_place=True)
    across, down = map(float, file.info.get("dpi", (1, 1)))
    if across and down and 1.5 < across / down < 2.5:  # a fax has half as many rows
        grey = grey.resize((grey.width, round(grey.height * across / down)))
    return ImageOps.scale(grey, min(1, (MAX_PIXELS / (grey.width * grey.height)) ** 0.5))


def recognise(
    picture: Image.Image, context: Context, place: Place, area: Box | None = None, typed: Sequence[Box] = ()
) -> list[Run]:
    """`area` is where the picture is on its page, and `typed` the text over it, which has been read already."""
    from plugins.documents.formats.pages.recognition import Recognition

    if picture.width < MIN_WIDTH or picture.height < MIN_HEIGHT:
        return []
    if area:
        _blank_out(picture, area, typed)
    try:
        found = Recognition.of(picture, lambda: _engine(context))
    except (Unavailable, Misconfigured, TooLarge) as error:
        context.ocr_failure = error
        context.warn(f"Pictures were not read: {{}}. {error}", place)
        return []
    if found is None:
        return []
    if found.is_doubtful:
        context.warn(_UNSURE, place)
    return found.runs(place if isinstance(place, int) else 1, area)


def _blank_out(picture: Image.Image, area: Box, typed: Sequence[Box]) -> None:
    scale = picture.width / area.width
    for each in (each for each in typed if each.width > 0):
        corners = (each.left - area.left, each.top - area.top, each.right - area.left, each.bottom - area.top)
        ImageDraw.Draw(picture).rectangle([corner * scale for corner in corners], fill=255)


def _engine(context: Context) -> Ocr:
    """After one failure the rest of the file does not wait for it again."""
    if context.ocr is None or context.ocr_failure:
        raise context.ocr_failure or Misconfigured("There is no OCR engine here.")
    context.scans += 1
    check(context.scans, MAX_SCANS, "scanned pages and large pictures")
    return context.ocr
