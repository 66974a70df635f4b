"""Cutting a message where its punctuation and conjunctions allow, and seeing which stretches resemble requests."""

import re
from dataclasses import dataclass
from itertools import pairwise

from app.small.planning.router import Label, Scores
from app.small.planning.routing import Routing

MAX_PIECES = 6
STANDS_ALONE = 0.42
"""A stretch that resembles no request this much is background."""
PART_COST = 0.2
CONDITION_WORDS = 12
LEAD_IN_WORDS = 2

_QUOTED = re.compile(r'"[^"]{0,600}"|“[^”]{0,600}”|«[^»]{0,600}»')
_CUT = re.compile(
    r"(?<=[.?!;,\n])\s|\s(?=¿|(?:if|si)\s)|(?<!\d)\s(?=(?:and|y|e)\s)|\s(?=(?:and|y|e)\s\D)", re.IGNORECASE
)
_JOINT = re.compile(r"(?:and|y|e)\s+|(?<=¿)y\s+", re.IGNORECASE)
_IF = re.compile(r"(?:if|si)\s", re.IGNORECASE)


@dataclass(frozen=True)
class Stretch:
    """Consecutive pieces of a message."""

    first: int
    stop: int
    text: str
    scores: Scores

    @property
    def label(self) -> Label:
        return self.scores.requests[0]

    @property
    def strength(self) -> float:
        """After another request, "and send it to Ana" and "then tell her" are ones too."""
        return self.scores.strength + (self.scores.talk("refers", "afterwards") if self.first else 0)

    @property
    def asks(self) -> bool:
        return self.strength >= max(STANDS_ALONE, self.scores.talk("background", "condition"))


@dataclass(frozen=True)
class Message:
    pieces: list[str]
    stretches: dict[tuple[int, int], Stretch]

    @classmethod
    async def read(cls, text: str, routing: Routing) -> "Message":
        pieces = [
            part for n, piece in enumerate(_pieces(text)) for part in await _parted_at_condition(piece, n, routing)
        ]
        spans = [(first, stop) for first in range(len(pieces)) for stop in range(first + 1, len(pieces) + 1)]
        texts = [_bare("".join(pieces[first:stop]), first) for first, stop in spans]
        read = zip(spans, texts, await routing.read(texts), strict=True)
        return cls(pieces, {span: Stretch(*span, said, scores) for span, said, scores in read})

    @property
    def whole(self) -> Stretch:
        return self.stretches[0, len(self.pieces)]

    @property
    def opens_with_and(self) -> bool:
        return bool(_JOINT.match(self.whole.text.lstrip("¿")))

    def requests(self) -> list[Stretch]:
        """The stretches, apart from each other, that most resemble requests."""
        best: list[tuple[float, list[Stretch]]] = [(0, [])]
        for stop in range(1, len(self.pieces) + 1):
            ending = (self.stretches[first, stop] for first in range(stop))
            extended = [
                (best[one.first][0] + one.strength - PART_COST, [*best[one.first][1], one])
                for one in ending
                if one.asks and not any(map(self.is_condition, range(one.first, one.stop)))
            ]
            best.append(max([best[-1], *extended], key=lambda option: option[0]))
        return best[-1][1]

    def around(self, cores: list[Stretch]) -> list[Stretch]:
        """Each request with its background: what ends its sentence, and what leads up to it."""
        edges = [0]
        for core, following in pairwise(cores):
            edge = core.stop
            while edge < following.first and not self.opens_sentence(edge) and not self.is_condition(edge):
                edge += 1
            edges.append(edge)
        return [self.stretches[span] for span in pairwise([*edges, len(self.pieces)])]

    def after_condition(self) -> list[Stretch]:
        """What follows an "if" clause is a request, however little it resembles one."""
        end = len(self.pieces)
        return [self.stretches[piece + 1, end] for piece in range(end) if self.is_condition(piece)][-1:]

    def joined_before(self, stretch: Stretch) -> Stretch | None:
        """The clause that an "and" ties to this stretch."""
        tied = stretch.first and _JOINT.match(self.pieces[stretch.first]) and not self.is_condition(stretch.first - 1)
        return self.stretches[stretch.first - 1, stretch.first] if tied else None

    def without_condition(self, core: Stretch, stretch: Stretch) -> Stretch:
        """A condition resembles the request that would check it, and not the one that waits for it."""
        return core if any(map(self.is_condition, range(stretch.first, core.first))) else stretch

    def opens_sentence(self, piece: int) -> bool:
        return piece == 0 or self.pieces[piece - 1].rstrip(" ").endswith((".", "?", "!", ";", "\n"))

    def is_condition(self, piece: int) -> bool:
        return bool(_IF.match(_bare(self.pieces[piece], piece))) and piece < len(self.pieces) - 1


def _pieces(text: str) -> list[str]:
    masked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), text)
    pieces: list[str] = []
    for start, end in pairwise([0, *(cut.end() for cut in _CUT.finditer(masked)), len(text)]):
        piece = text[start:end]
        if pieces and (len(pieces) == MAX_PIECES or _goes_on(pieces[-1], piece)):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


def _goes_on(before: str, piece: str) -> bool:
    """After "check" or "tell me", an "if" means "whether"."""
    if not _has_words(before) or not piece.strip():
        return True
    return bool(_IF.match(piece)) and len(before.split()) <= LEAD_IN_WORDS and before.rstrip()[-1].isalpha()


def _has_words(piece: str) -> bool:
    return any(character.isalnum() for character in _JOINT.sub("", piece[:80], count=1))


async def _parted_at_condition(piece: str, first: int, routing: Routing) -> list[str]:
    """People leave out the comma in "if so let Ana know". The examples say where it would have gone."""
    if not _IF.match(_bare(piece, first)) or piece.rstrip().endswith("?"):
        return [piece]
    gaps = [gap.end() for gap in re.finditer(r"\S ", piece.rstrip())][1:CONDITION_WORDS]
    gaps = [gap for gap in gaps if routing.opens_an_order(piece[gap:])]
    scores = await routing.read([half for gap in gaps for half in (piece[:gap], piece[gap:])]) if gaps else []
    halves = zip(gaps, scores[::2], scores[1::2], strict=True)
    least = STANDS_ALONE if piece.rstrip().endswith(",") else PART_COST
    worth = {
        gap: head.talk("condition") / 4 + rest.strength
        for gap, head, rest in halves
        if rest.strength >= least and rest.requests[0].tool in routing.writes
    }
    if not worth:
        return [piece]
    gap = max(worth, key=lambda gap: worth[gap])
    return [piece[:gap], piece[gap:]]


def _bare(text: str, first: int) -> str:
    """A leading "and" would make a second request read as a follow-up."""
    text = text.strip(" ,;\n")
    joint = first and (_JOINT.match(text) or _JOINT.match(text, 1) if text.startswith("¿") else _JOINT.match(text))
    return text[: joint.start()] + text[joint.end() :] if joint else text
