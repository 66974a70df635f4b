"""Counts that refuse a file before it is parsed, or while it is: parsed, it takes up to 200 times its size."""

from plugins.base.errors import TooLarge

MAX_CHARACTERS = 30_000_000
MAX_ROWS = 320_000
MAX_LINES = 1_000_000
MAX_CELLS = 5_000_000


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(f"The file has more than {limit:,} {what}. Split it.")


def check_text(text: str) -> None:
    check(len(text), MAX_CHARACTERS, "characters")
    check(text.count("\n"), MAX_LINES, "lines")


def nodes_in(markup: bytes) -> int:
    """About how many elements and attributes a parser would make."""
    return markup.count(b"<") - markup.count(b"</") + markup.count(b'="') + markup.count(b"='")
