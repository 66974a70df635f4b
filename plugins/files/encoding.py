"""Bytes to text, however the file was saved."""

import codecs
import re
import unicodedata

from plugins.base.errors import InvalidInput

SAMPLE = 4096
MAX_CONTROL_SHARE = 0.02

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_LINE_END = re.compile("\r+\n|\r")
_WESTERN = ("cp1252", "mac_roman", "cp850")
_LIKELY = re.compile(r"(?<=[a-z])[áéíóúñü]|[áéíóúñüÁÉÍÓÚÑ](?=[a-z])|(?<=[A-Z])[ÁÉÍÓÚÑ]|(?<!\w)[¿¡€“«]|[’”»€](?!\w)")
_APOSTROPHE = re.compile(r"(?<=[a-z])[’–—](?:(?=(?:s|t|d|m|re|ll|ve)\b)|(?= ))")


def decode(data: bytes) -> str:
    """Composed text with `\\n` line ends and no byte-order mark. Raises `InvalidInput` for what is not text."""
    try:
        text = _characters(data)
    except UnicodeDecodeError as error:
        raise InvalidInput("The text is cut short or damaged. Save it again as UTF-8.") from error
    text = _COLOUR.sub("", text.rstrip("\x00\x1a"))
    if len(_CONTROL.findall(text[:SAMPLE])) > max(1, MAX_CONTROL_SHARE * len(text[:SAMPLE])):
        raise InvalidInput("The file holds binary data, not text. Check its extension, or save it again as UTF-8.")
    return unicodedata.normalize("NFC", _LINE_END.sub("\n", _CONTROL.sub("", text).replace("\ufeff", "")))


def _characters(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if encoding := _unmarked_utf16(data[:SAMPLE]):
        return data.decode(encoding)
    text = data.decode("utf-8", errors="surrogateescape")
    strays = len(_STRAY_BYTE.findall(text))
    if len(text) - len(text.encode("ascii", errors="ignore")) >= 2 * strays:
        # UTF-8, perhaps with a few characters pasted in from Windows.
        return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", errors="replace"), text)
    return max((data.decode(encoding, errors="replace") for encoding in _WESTERN), key=_plausibility)


def _unmarked_utf16(sample: bytes) -> str:
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) < max(2, len(sample) / 4) or min(even, odd) > len(sample) / 20:
        return ""
    return "utf-16-be" if even > odd else "utf-16-le"


def _plausibility(text: str) -> int:
    """General detectors misjudge short files. Knowing that the text is Spanish or English settles it."""
    return len(_LIKELY.findall(text)) + len(_APOSTROPHE.findall(text)) - text.count("\ufffd")
