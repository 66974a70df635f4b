"""Plain text."""

import re
from collections.abc import Iterator

from plugins.documents.content import Block, Content
from plugins.documents.formats.tables import grid
from plugins.files.encoding import decode

WRAPPED_WIDTH = 55

_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")


def read(name: str, data: bytes) -> Content:
    paragraphs = re.split(r"\n\s*\n", decode(data))
    return Content([block for text in paragraphs if text.strip() for block in _blocks(text.strip().split("\n"))])


def _blocks(lines: list[str]) -> Iterator[Block]:
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]):
        yield Block(lines[0], level=1 if "=" in lines[1] else 2)
        lines = lines[2:]
    if len(lines) > 1 and all("\t" in line.strip() for line in lines):
        yield from grid([line.split("\t") for line in lines])
        return
    paragraphs: list[list[str]] = []
    for line in map(str.strip, lines):
        if paragraphs and _continues(paragraphs[-1][-1], line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    yield from (Block(" ".join(paragraph)) for paragraph in paragraphs)


def _continues(previous: str, line: str) -> bool:
    """Whether the line break is only the editor's wrapping."""
    return not _ITEM.match(line) and (line[:1].islower() or len(previous) >= WRAPPED_WIDTH)
