"""Bytes to text, however the file was saved."""

import re
import unicodedata

import chardet

from plugins.base.errors import InvalidInput

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman", "cp850")
"""Those that Spanish and English are saved in. Left to choose among all, a detector misjudges short files."""


def decode(data: bytes) -> str:
    """Composed text with `\\n` line ends and no byte-order mark. Raises `InvalidInput` for what is not text."""
    encoding = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    if encoding is None:
        raise InvalidInput("The file holds binary data, not text. Check its extension, or save it again as UTF-8.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise InvalidInput("The text is cut short or damaged. Save it again as UTF-8.") from error
    text = re.sub("[\x00\x1a\ufeff]", "", re.sub("\r{1,2}\n|\r", "\n", text))
    return unicodedata.normalize("NFC", text)
