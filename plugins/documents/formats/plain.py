"""Plain text."""

import re
from collections.abc import Iterator

from plugins.documents.content import Block, Content, bounded
from plugins.documents.formats.context import Context
from plugins.documents.formats.tables import grid
from plugins.files.encoding import decode
from plugins.files.limits import MAX_CELLS, check, check_text

WRAPPED_WIDTH = 55

_ITEM = re.compile(r"\s*(?:(?:[-*•]|\d{1,2}[.)]|\[[ xX]\])\s|[☐☒☑✓✗¹²³†])")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")


def read(data: bytes, context: Context) -> Content:
    check_text(whole := decode(data))
    paragraphs = filter(None, map(str.strip, re.split(r"\n\s*\n", whole)))
    return Content(bounded(block for text in paragraphs for block in _blocks(text.split("\n"))))


def _blocks(lines: list[str]) -> Iterator[Block]:
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]):
        yield Block(lines[0], level=1 if "=" in lines[1] else 2)
        lines = lines[2:]
    if len(lines) > 1 and all("\t" in line.strip() for line in lines):
        check(sum(line.count("\t") for line in lines), MAX_CELLS, "cells")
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
