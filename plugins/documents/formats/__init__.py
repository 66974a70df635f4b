"""Files into content. Each format's library is imported only when such a file turns up."""

from importlib import import_module
from pathlib import PurePath

from plugins.base.errors import ConserjeError, InvalidInput, TooLarge
from plugins.documents.content import Content
from plugins.documents.ocr import Ocr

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
    }.items()
    for suffix in suffixes.split()
}
_UNSUPPORTED = (".doc", ".xls", ".ppt", ".rtf", ".odt", ".ods", ".odp", ".pages", ".numbers")


def is_document(name: str) -> bool:
    """Whether a person would expect the file to be read. If it then cannot be, they are told."""
    return PurePath(name).suffix.lower() in (*_READERS, *_UNSUPPORTED)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB. Split it.")


def read(name: str, data: bytes, ocr: Ocr | None = None) -> Content:
    """Raises `InvalidInput` with the reason."""
    check_size(len(data))
    module = _READERS.get(PurePath(name).suffix.lower())
    if module is None:
        raise InvalidInput("This format is not read. Save it as PDF, DOCX, PPTX, XLSX, CSV, HTML, Markdown or text.")
    if not data:
        raise InvalidInput("The file is empty. Restore it or delete it.")
    reader = import_module(f"{__name__}.{module}")
    try:
        content: Content = reader.read(name, data)
    except ConserjeError:
        raise
    except RecursionError as error:
        raise TooLarge("The file is nested too deeply. Simplify it, or save it as PDF.") from error
    except Exception as error:  # a damaged file makes a parser fail in many ways
        raise InvalidInput("The file is corrupt, or its extension is wrong. Open it and save it again.") from error
    return content
