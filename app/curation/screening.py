"""What an operator must not see of a question: a private subject, and anyone's name."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from app.core.roster import Roster
from app.store.vectors import ExampleVectors
from plugins.documents.vectors import Vectors
from plugins.text.words import FUNCTION_WORDS, fold, words

UNRELATED = 0.4
"""Below this cosine, being nearer to a private example than to an ordinary one means nothing."""
BLANK = "[…]"

_SUBJECTS = Path(__file__).with_name("subjects.toml")
_ADDRESS_OR_NUMBER = re.compile(r"[^\s@]+@[\w.-]*\w|\+?\b\w*\d(?:[ -]?\d){6,}\w*")
_WORD = re.compile(r"[^\W\d_]+")
_BLANKS = re.compile(r"\[…\](?: \[…\])+")


@dataclass(frozen=True)
class Subjects:
    roster: Roster
    examples: ExampleVectors

    async def are_private(self, questions: Vectors) -> list[bool]:
        known = tomllib.loads(_SUBJECTS.read_text(encoding="utf-8"))
        sensitive = [text for topic in self.roster.sensitive.values() for text in topic.examples]
        private = (questions @ (await self.examples.of([*known["private"], *sensitive])).T).max(axis=1)
        ordinary = (questions @ (await self.examples.of(known["ordinary"])).T).max(axis=1)
        return [bool(near > max(other, UNRELATED)) for near, other in zip(private, ordinary, strict=True)]


def name_words(names: Collection[str]) -> frozenset[str]:
    return frozenset(word for name in names for word in words(name) if len(word) > 1) - FUNCTION_WORDS


def without_names(text: str, staff: frozenset[str], asker: str) -> str:
    """Many names are also words, so a colleague's needs a capital inside a sentence, or a second name beside it."""
    text, own = _ADDRESS_OR_NUMBER.sub(BLANK, " ".join(text.split())), name_words([asker])

    def blanked(word: re.Match[str]) -> str:
        before, after = text[: word.start()], text[word.end() :]
        beside = [*words(before)[-1:], *words(after)[:1]]
        capital = word[0].istitle() and before.rstrip()[-1:] not in ("", *".?!¿¡")
        is_name = fold(word[0]) in own or (fold(word[0]) in staff and (capital or not staff.isdisjoint(beside)))
        return BLANK if is_name else word[0]

    return _BLANKS.sub(BLANK, _WORD.sub(blanked, text))
