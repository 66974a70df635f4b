"""Characters as they are drawn. A symbol font stores its ticks and boxes as letters, or as private characters."""

TICKED = "☒"
UNTICKED = "☐"

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _table(letters: str, signs: str) -> dict[int, str]:
    return {base + ord(letter): sign for letter, sign in zip(letters, signs, strict=True) for base in (0, 0xF000)}


_WINGDINGS = _table("opqr¨xýþûü", "☐☐☐☐☐☒☒☑✗✓")
_FONTS = {
    "wingdings2": _table("£*OPQRST", "☐☐✗✓☒☑☒☒"),
    "wingdings3": {},
    "wingdings": _WINGDINGS,
    "opensymbol": {code: sign for code, sign in _WINGDINGS.items() if code > 0xF000},  # LibreOffice's stand-in for it
    "webdings": _table("acr", "✓☐✗"),
    "dingbats": _table("345678opqr", "✓✓✗✗✗✗☐☐☐☐"),
    "symbol": {
        0xF000 + code: sign for code, sign in zip(b"\xa3\xb3\xb1\xb4\xb8\xb9<>=+-%", "≤≥±×÷≠<>=+-%", strict=True)
    },
}


def box(ticked: bool) -> str:
    return TICKED if ticked else UNTICKED


def as_drawn(text: str, font: str | None) -> str:
    name = (font or "").lower().replace(" ", "").replace("-", "")
    return next((text.translate(table) for family, table in _FONTS.items() if family in name), text)


def is_mark(text: str) -> bool:
    return len(text) == 1 and text in "☐☒☑✓✔✗✘"


def raised(text: str) -> str:
    """A superscript. In plain digits, a footnote's mark would turn 140 into 1401."""
    return text.translate(_RAISED)
