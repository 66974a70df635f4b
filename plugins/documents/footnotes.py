"""A footnote travels inside its block, at its mark, until the block is cut into sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from plugins.documents.content import Block

REACH = 500
"""How many blocks before a typed note are searched for its mark."""

# Unicode's own signs for an annotation within text.
_NOTE = re.compile(r" ?\ufff9([^\ufff9-\ufffb]*)\ufffa([^\ufff9-\ufffb]*)\ufffb")
_TYPED = re.compile(r"([⁰¹²³⁴-⁹]+|\(\*+\)|\*{1,3}|[†‡]) ?(?=[\w¿¡«“\"(])")


class Note(NamedTuple):
    at: int
    mark: str
    text: str

    def __str__(self) -> str:
        return f"[{self.mark} {self.text}]"


def noted(mark: str, text: str) -> str:
    text = " ".join(without_notes(text)[0].split())
    return f"\ufff9{mark}\ufffa{text}\ufffb" if text else mark


def without_notes(text: str) -> tuple[str, list[Note]]:
    if "\ufff9" not in text:
        return text, []
    plain, *rest = _NOTE.split(text)
    notes = []
    for mark, note, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        notes.append(Note(len(plain), mark, note))
        plain += after if plain else after.lstrip()
    return plain, notes


def beside(sentences: Sequence[str], notes: Sequence[Note]) -> Iterator[str]:
    """Each sentence with its marks where they were, and its notes after it."""
    start, waiting = 0, list(reversed(notes))
    for number, sentence in enumerate(sentences or [""], start=1):
        own, end = [], start + len(sentence)
        while waiting and (waiting[-1].at <= end or number >= len(sentences)):
            own.append(waiting.pop())
        for note in reversed(own):
            sentence = sentence[: note.at - start] + note.mark + sentence[note.at - start :]
        yield " ".join([sentence, *map(str, own)]).strip()
        start = end + 1


def with_typed_notes(blocks: Sequence[Block]) -> list[Block]:
    """Moves a paragraph such as `* Only for staff` to the marks on its page, or for an endnote on an earlier one."""
    kept: list[Block] = []
    for at, block in enumerate(blocks):
        found = None if block.level else _TYPED.match(block.text)
        others = (*blocks[max(at - 1, 0) : at], *blocks[at + 1 : at + 2])
        is_item = found and any(other.text.startswith(found[1] + " ") for other in others)
        if not found or is_item or not _attach(kept, found[1], replace(block, text=block.text[found.end() :])):
            kept.append(block)
    return kept


def _attach(blocks: list[Block], mark: str, note: Block) -> bool:
    if "*" in note.text:
        return False  # emphasis, as people type it
    signs = r"*†‡⁰¹²³⁴-⁹\ufff9"
    square = r"(?<!\bm)(?<!\b[ck]m)"
    place = re.compile(rf"(?<=[^{signs}(]){square}{re.escape(mark)}(?![\w{signs}]| \d)")
    whole, attached = noted(mark, note.text), False
    for at in range(len(blocks) - 1, max(len(blocks) - REACH, 0) - 1, -1):
        text = blocks[at].text
        if blocks[at].page != note.page and (attached or not mark.isdigit()):
            break
        if mark in text and not re.search(r"(?<!\S)\*+\w", text) and place.search(text):
            blocks[at], attached = replace(blocks[at], text=place.sub(lambda _: whole, text)), True
    return attached
