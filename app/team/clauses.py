"""Cutting a request into the employee's own clauses. A weak model garbles a request that it rewrites."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from plugins.language.words import fold, words

MAX_CLAUSES = 8
PHRASE_WORDS = 4
"""After an "and", this many words may be a request even without a verb: "and last month's total spend"."""

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»')
_BREAK = re.compile(
    r"(?P<strong>(?<=[.?!;])\s+|\s*\n\s*)|(?P<link>,?\s+(?=(?:and|y|e|then|plus|luego|después|despues)\s))"
    r"|(?<!also)(?<!además)(?<!then),\s+|\s+(?=¿)",
    re.IGNORECASE,
)
_TIE = re.compile(r"(?:^|(?<=^¿))(?:(?:and|also|plus|y|además|ademas|también|tambien),?\s+)+", re.IGNORECASE)
_LINKS = frozenset(
    """and y e then luego despues also ademas tambien please porfa favor por finally plus now ahora so pues wait espera
    oye ok vale""".split()
)
_ASKING = frozenset(
    """what whats which who whom whose when where why how is are was were do does did can could should will would am has
    have que cual cuales quien quienes cuando donde como cuanto cuanta cuantos cuantas puedo puedes hay tengo""".split()
)
_VERBS = frozenset(
    """tell show give find get list send email mail write reply forward book block schedule cancel move check look
    summarise summarize sum recap outline describe explain read search fetch pull remind ask let notify invite request
    compare calculate""".split()
)
# Spanish imperatives take pronouns: "envía", "envíalo", "envíaselo".
_IMPERATIVES = re.compile(
    r"(?:di|dí|da|haz|envia|manda|escribe|avisa|responde|contesta|reserva|bloquea|pide|cancela|mueve|busca|muestra|"
    r"resume|explica|cuenta|consulta|mira|comprueba|pasa|pon|crea|convoca|agenda|solicita|compara)"
    r"(?:me|le|les|se|nos)?(?:lo|la|los|las)?"
)
_NOT_OPENERS = frozenset("the a an my our el la los las un una mi mis en de del in on for to it its no si if".split())
_POINTS_BACK = re.compile(
    r"\b(?:it|its|them|they|their|those|that(?= to\b|$)|"
    r"this(?! (?:year|half|quarter|month|week|morning|afternoon|evening|fiscal|\w+day)\b)|"
    r"(?:the (?:result|figure|total|number|summary|answer)|el (?:resultado|dato|total|resumen|importe)|"
    r"la (?:cifra|respuesta))(?! (?:of|for|de|del)\b)|"
    r"eso|esto|ello|lo(?! que\b)|lo que (?:has|hayas|encuentres|salga)|"
    r"(?:envia|manda|pasa|di|cuenta|reenvia|comparte)(?:se|me)?l[oa]s?)\b"
)
_DICTATES = re.compile(r"\b(?:that|saying|to say|(?<!\blo )que|diciendo(?:le)?)\b\s+\w|:\s")
_ENVELOPE = re.compile(
    r"\W*\w{2,}(?<![bc])les? a(?: \S+){1,4}? que(?= \w)|[^?]+? (?:saying|diciendo|dici[eé]ndoles?)(?= \w)",
    re.IGNORECASE,
)
_WAITS = re.compile(r"^(?:(?:and|y) )?(?:then|luego|despues|once|when|after|cuando|una vez)\b")
_CONTINUES = re.compile(r"^(?:and|y|what about|how about|mejor|instead|actually|rather|now|ahora)\b|\binstead$")
_STANDING = re.compile(
    r"^(?:remember (?:that )?i|recuerda que|acuerdate de que|from now on|a partir de ahora|de ahora en adelante)\b"
)
_SAME_PERSON = re.compile(r"^(?:and|y) (?:\w+ (?:him|her|them)\b|(?:di|cuenta|pregunta|pide)les? (?:que|si)\b)")
_EACH = re.compile(r"\b(?:each|every|cada|todas las|todos los|all (?:the|our))\b")


@dataclass(frozen=True)
class Clause:
    source: str
    start: int
    end: int
    new_sentence: bool = True
    opens: bool = True
    """It starts the way a request does."""

    @property
    def text(self) -> str:
        return self.source[self.start : self.end].strip(" ,;")

    @property
    def gist(self) -> str:
        """What to route by. A leading "and" would read as a follow-up, and a dictated message as its own subject."""
        text = _TIE.sub("", self.text) if self.start and self.length >= PHRASE_WORDS else self.text
        envelope = None if self.asks else _ENVELOPE.match(text)
        return envelope[0] if envelope else text

    @property
    def _plain(self) -> str:
        return " ".join(words(self.text))

    @property
    def length(self) -> int:
        return len([word for word in words(self.text) if word not in _LINKS])

    @property
    def points_back(self) -> bool:
        """Whether it refers to an earlier clause, outside any message that it dictates."""
        return bool(
            _POINTS_BACK.search(" ".join(words(_DICTATES.split(fold(self.text).replace("that to ", "it to "))[0])))
        )

    @property
    def asks(self) -> bool:
        return self.text.endswith("?") or _first_word(self.text) in _ASKING

    @property
    def orders(self) -> bool:
        return _is_order(_first_word(self.text))

    @property
    def dictates(self) -> bool:
        return bool(_DICTATES.search(fold(self.text).replace("que viene", "")))

    @property
    def waits(self) -> bool:
        return bool(_WAITS.search(self._plain))

    @property
    def continues(self) -> bool:
        return bool(_CONTINUES.search(self._plain))

    @property
    def same_person(self) -> bool:
        """Such as "and tell him that…", which says what the message before it should hold."""
        return bool(_SAME_PERSON.search(self._plain))

    @property
    def standing(self) -> bool:
        """Whether it says outright that it is meant for the future."""
        return bool(_STANDING.search(self._plain))

    @property
    def each(self) -> bool:
        return bool(_EACH.search(self._plain))

    def through(self, later: "Clause") -> "Clause":
        return Clause(self.source, self.start, later.end, self.new_sentence, self.opens or later.opens)


def openers(examples: Iterable[str]) -> frozenset[str]:
    """The words that the team's examples begin with, so that a new specialist brings its own verbs."""
    return frozenset(_first_word(example) for example in examples) - _NOT_OPENERS


def cut(text: str, known_openers: Collection[str]) -> list[Clause]:
    """Every place where a new request may start. The planner joins what does not stand alone."""
    masked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), text)
    gaps = [gap for gap in _BREAK.finditer(masked) if gap.start() > 0 and gap.end() < len(text)]
    starts = [(0, "strong"), *((gap.end(), gap.lastgroup) for gap in gaps)]
    clauses: list[Clause] = []
    for (start, kind), end in zip(starts, [*(gap.start() for gap in gaps), len(text)], strict=True):
        clause = Clause(text, start, end, kind == "strong", _opens(text[start:end], kind == "strong", known_openers))
        separate = clause.opens or (kind == "link" and clause.length >= PHRASE_WORDS)
        if clauses and (not separate or len(clauses) == MAX_CLAUSES):
            clauses[-1] = clauses[-1].through(clause)
        else:
            clauses.append(clause)
    return clauses


def _opens(piece: str, strong: bool, known_openers: Collection[str]) -> bool:
    first = _first_word(piece)
    asks = first in _ASKING or _is_order(first) or piece.startswith("¿")
    return (asks or (strong and (first in known_openers or piece.endswith("?")))) and not _relative(
        piece, first, strong
    )


def _is_order(word: str) -> bool:
    return word in _VERBS or bool(_IMPERATIVES.fullmatch(word))


def _relative(piece: str, first: str, strong: bool) -> bool:
    """ ", que no llegó" and ", which was late" go on with the same request."""
    return not strong and first in ("que", "which", "who") and not re.match(r"¿|(?:and|y)\s+(?!que\b)", piece.lower())


def _first_word(text: str) -> str:
    return next((word for word in words(text[:80]) if word not in _LINKS), "")
