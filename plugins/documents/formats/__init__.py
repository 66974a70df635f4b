"""Files into content. Each format's library is imported only when such a file turns up."""

from dataclasses import replace
from importlib import import_module
from pathlib import PurePath

from plugins.base.errors import ConserjeError, InvalidInput, Misconfigured, TooLarge, Unavailable
from plugins.documents.content import Content, OcrOutage
from plugins.documents.footnotes import with_typed_notes
from plugins.documents.formats.context import LABELLED, Context
from plugins.documents.ocr import Ocr
from plugins.files.archives import PROTECTED, label_of

MAX_BYTES = 100_000_000
EDITION = 2
"""Raise it when files would be read better: `documents reindex` then reads the stored ones again."""

_READERS = {
    suffix: module
    for module, suffixes in {
        "pdf": ".pdf",
        "word": ".docx",
        "slides": ".pptx",
        "spreadsheet": ".xlsx .xlsm .csv .tsv",
        "html": ".html .htm",
        "markdown": ".md .markdown",
        "plain": ".txt .text",
        "pictures": ".png .jpg .jpeg .tif .tiff .bmp .webp",
    }.items()
    for suffix in suffixes.split()
}
_UNSUPPORTED = (".doc", ".xls", ".ppt", ".rtf", ".odt", ".ods", ".odp", ".pages", ".numbers")
_PROTECTED = (".pfile", ".ppdf", ".ptxt", ".pjpg", ".pjpeg", ".ppng", ".ptif", ".ptiff", ".pbmp")
"""What a sensitivity label renames a file to when it encrypts it."""


def is_document(name: str) -> bool:
    """Whether a person would expect the file to be read. If it then cannot be, they are told."""
    return PurePath(name).suffix.lower() in (*_READERS, *_UNSUPPORTED, *_PROTECTED)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB. Split it.")


def read(name: str, data: bytes, ocr: Ocr | None = None) -> Content:
    """Raises `InvalidInput` with the reason."""
    check_size(len(data))
    if (suffix := PurePath(name).suffix.lower()) in _PROTECTED:
        raise InvalidInput(PROTECTED)
    if (module := _READERS.get(suffix)) is None:
        raise InvalidInput(
            "This format is not read. Save it as PDF, DOCX, PPTX, XLSX, CSV, HTML, Markdown, text or PNG."
        )
    if not data:
        raise InvalidInput("The file is empty. Restore it or delete it.")
    reader, context = import_module(f"{__name__}.{module}"), Context(name, ocr)
    try:
        content: Content = reader.read(data, context)
        if data.startswith(b"PK\x03\x04") and (label := label_of(data)):
            context.warn(LABELLED, label)
    except ConserjeError as error:
        if ocr and isinstance(context.ocr_failure, Unavailable | Misconfigured):
            raise OcrOutage(str(error)) from error
        raise
    except MemoryError as error:
        raise TooLarge("The file needs more memory than there is. Split it.") from error
    except RecursionError as error:
        raise TooLarge("The file is nested too deeply. Simplify it, or save it as PDF.") from error
    except Exception as error:  # a damaged file makes a parser fail in many ways
        raise InvalidInput("The file is corrupt, or its extension is wrong. Open it and save it again.") from error
    blocks = with_typed_notes(content.blocks)
    return replace(content, blocks=blocks, warnings=context.warnings, unfinished=bool(context.ocr_failure))
