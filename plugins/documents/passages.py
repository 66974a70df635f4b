"""Content cut into passages, and passages into the sentences that can be quoted."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import sentencex

from plugins.base.errors import InvalidInput, TooLarge
from plugins.documents.content import Block, Content, tidy
from plugins.documents.footnotes import Note, beside, without_notes
from plugins.documents.terms import language_of

MAX_CHARACTERS = 1_500
MAX_SENTENCES = 16
MAX_PASSAGES = 20_000
MAX_HEADING = 200
LONG_SENTENCE = 400
SHORT_SENTENCE = 25
SECTION_MARK = " › "

Span = tuple[int, int]

_CLAUSE_END = re.compile(r"(?<=[;:,|]) ")


@dataclass(frozen=True)
class Passage:
    """Part of one section on one page: a line for each heading, paragraph, item or row."""

    text: str
    spans: tuple[Span, ...]
    """Where its sentences and rows are in `text`. Headings are not among them."""
    section: str = ""
    page: int | None = None
    ocr: bool = False

    @property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @property
    def heading(self) -> str:
        return self.section.rpartition(SECTION_MARK)[2]


def title_of(name: str, content: Content) -> str:
    first = next((block for block in content.blocks if block.text.strip()), Block(""))
    from_name = re.sub(r"[-_.]+", " ", PurePath(name).stem)
    return tidy(content.title or (without_notes(first.text)[0] if first.level else "") or from_name)[:MAX_HEADING]


def cut(content: Content) -> list[Passage]:
    blocks = [
        block if (text := tidy(block.text)) == block.text else replace(block, text=text) for block in content.blocks
    ]
    if not any(block.text for block in blocks):
        blocks = [Block(tidy(content.title))]
    cutter = _Cutter(language_of(" ".join(block.text[:300] for block in blocks[:100])))
    for block in blocks:
        cutter.add(block)
    cutter.close()
    if not cutter.passages:
        raise InvalidInput("The file is empty: it holds no text. Restore it or delete it.")
    return cutter.passages


@dataclass
class _Cutter:
    language: str
    passages: list[Passage] = field(default_factory=list)
    headings: dict[int, str] = field(default_factory=dict)
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    page: int | None = None
    ocr: bool = False

    def add(self, block: Block) -> None:
        if (block.page, block.ocr) != (self.page, self.ocr):
            self.close()
            self.page, self.ocr = block.page, block.ocr
        text, notes = without_notes(block.text)
        if block.level and len(text) <= MAX_HEADING:
            self._head(replace(block, text=text))
            self._write([piece for note in notes for piece in _row(str(note))])
        elif text or notes:
            self._write(_noted(_row(text) if block.row else _sentences(text, self.language), notes))

    def _head(self, block: Block) -> None:
        if self.spans or len(self.text) > 2 * MAX_HEADING:
            self.close()
        self.headings = {level: text for level, text in self.headings.items() if level < block.level}
        if block.text:
            self.headings[block.level] = block.text
            self.text += "\n" * bool(self.text) + block.text

    def _write(self, sentences: list[str]) -> None:
        # A paragraph stays whole when it can, and a short opening stays with what it introduces.
        if len(self.text) > MAX_CHARACTERS / 5 and self.spans and not self._fits(sentences):
            self.close()
        for at, sentence in enumerate(sentences):
            if not self._fits([sentence]):
                self.close()
            self.text += (" " if at else "\n") * bool(self.text)
            self.spans.append((len(self.text), len(self.text) + len(sentence)))
            self.text += sentence

    def _fits(self, sentences: list[str]) -> bool:
        length = len(self.text) + sum(len(sentence) + 1 for sentence in sentences)
        return length <= MAX_CHARACTERS and len(self.spans) + len(sentences) <= MAX_SENTENCES

    def close(self) -> None:
        if self.text:
            section = SECTION_MARK.join(dict.fromkeys(list(self.headings.values())[-3:]))
            spans = tuple(self.spans) or ((0, len(self.text)),)
            self.passages.append(Passage(self.text, spans, section, self.page, self.ocr))
        self.text, self.spans = "", []
        if len(self.passages) > MAX_PASSAGES:
            raise TooLarge(f"The file makes more than {MAX_PASSAGES:,} passages. Split it.")


def _noted(sentences: list[str], notes: list[Note]) -> list[str]:
    """A footnote is part of its sentence, so that no quote has the rule without its exception."""
    return [piece for sentence in beside(sentences, notes) for piece in _row(sentence)] if notes else sentences


def _row(text: str) -> list[str]:
    return [text] if len(text) <= 2 * LONG_SENTENCE else list(_pieces(text))


def _sentences(text: str, language: str) -> list[str]:
    """Joined by single spaces they give the text back, but for a word longer than any sentence."""
    found: list[str] = []
    open_ended = False
    for sentence in sentencex.segment(language, text) if len(text) > SHORT_SENTENCE else [text]:
        if found and (open_ended or len(found[-1]) < SHORT_SENTENCE):
            found[-1] += sentence
        else:
            found.append(sentence)
        open_ended = not sentence.endswith(" ")
    if "".join(found) != text:
        found = [text]
    return [piece for sentence in found for piece in _pieces(sentence.strip())]


def _pieces(sentence: str) -> Iterator[str]:
    """A sentence too long to quote or to embed is cut between clauses, or failing that between words."""
    piece = ""
    for clause in _CLAUSE_END.split(sentence) if len(sentence) > LONG_SENTENCE else [sentence]:
        parts = textwrap.wrap(clause, LONG_SENTENCE, break_on_hyphens=False) if clause[LONG_SENTENCE:] else [clause]
        for part in parts:
            if piece and len(piece) + len(part) >= LONG_SENTENCE:
                yield piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
    if piece:
        yield piece
