"""Which of the people in a request are to receive it. Someone who is only talked about is not one of them."""

import re
from dataclasses import dataclass

from plugins.language.lengths import plain
from plugins.office.dictation import OPENING, dictated
from plugins.office.parties import Party
from plugins.office.recipients import Recipients
from plugins.office.timing import Span

_TO = re.compile(
    r"\b(?:(?P<sure>tell|ask|remind|(?:write|e-?mail|mail|note|message) to|(?:escrib|dile|avisa|correo|pregunta)\w* a)"
    r"|e-?mail|mail|message|write|send|let|notify|inform|thank|drop|ping|shoot|contact|add|include|to|al?):? "
)
_FOR = re.compile(r"\b(?:for|para):? ")
_COPY = re.compile(
    r"[,;.(]? ?(?:\b(?:and|y) )?(?:\b(?:also|tambien|please) )?\b"
    r"(?:(?:with (?:a )?|con |(?:pon|ponme|poniendo|anade) )?"
    r"(?:en )?(?:cc(?:['’]?ing)?|copy(?:ing)?|copia(?:ndo)?))(?: in| to| a| para)?:? "
)
_PUT = re.compile(r"[,;.]? ?(?:\b(?:and|y) )?\b(?:put|add|with|con|(?:pon|poniendo|anade|mete) a) ")
_IN_COPY = re.compile(r" (?:in|on|to|en) (?:cc|copy|copia)\b")
_DROP = re.compile(
    r"\b(?:remove|without|not to|instead of|(?:quita|saca|elimina|no) a|sin|en (?:vez|lugar) de(?: a)?) "
)
_MESSAGE = re.compile(r"\b(?:saying|that says|to say|diciendo|que diga)\b|[\"“«]")
_NOT_TO = re.compile(
    r"\b(?:(?:subject|asunto) (?:to|a)|(?:don['’]?t|do not|never|no(?: les?| se lo)?) \w+(?: it)?(?: to| a)?) $"
)
_OR = re.compile(r",? (?:or|o|u) ")
_OBJECT = re.compile(r"\b(?:the|my|el|la|los|las|mi)\b")
_TELLS = re.compile(r"\b(?:tell|ask|remind|notify|(?:dile|diselo|avisa|escribe|pregunta)\w* a) $")
_WITHOUT = re.compile(r",? (?:but |and |pero |y )?(?:sin|without|no|don['’]?t|do not)(?: pongas| poner)?$")
_CLOSES = re.compile(r"[\s.,;!?)]*(?:please|por favor|too|tambien)?[\s.!?]*$")
_WITH = re.compile(
    r"\b(?:(?P<sure>with|con)|meet|see|invite|inviting|add|include|between|entre|for"
    r"|(?:convoca|invita|cita|anade|anad|inclu|suma|ver|reuni)\w* (?:tambien )?a):? "
)
_INVITES = re.compile(r"\b(?:invite|inviting|invita\w* a) ")
TOPIC = re.compile(
    r"\b(?:about|regarding|re:|sobre|acerca del?|called|titled|named|llamad[oa](?= [\"“«])|titulad[oa]"
    r"|para (?:hablar (?:del?|sobre)|(?=[a-z]+[aei]r\b))"
    r"|to (?:discuss|talk about|(?=review|plan|go over|prepare|catch))) ?"
)
BLOCKS = re.compile(r"\b(?:block\w*|bloque\w+|out of (?:the )?office|fuera de la oficina|as busy|como ocupad[oa])\b")
BLIND = re.compile(r"\b(?:bcc|cco|copia oculta|blind copy)\b")


@dataclass(frozen=True)
class Addressing:
    to: list[Party]
    cc: list[Party]
    dropped: list[Party]
    text: str
    """The request, less its words about copies."""
    head: str
    """What comes before the recipients."""
    rest: str
    """What follows them."""

    @property
    def dictates(self) -> bool:
        """Whether the people are to be told something, or a message plainly follows them or a colon."""
        if self.to and _TELLS.search(plain(self.head)):
            return True
        opening = OPENING.match(plain(self.rest.strip()))
        return bool(opening and (self.to or opening[0] == ":") and dictated(self.head, self.rest).body)


async def address(text: str, people: Recipients) -> Addressing:
    """The first list of people is addressed, unless the message has already begun."""
    cc, text = await _copies(text, people)
    begun = _MESSAGE.search(plain(text))
    limit = begun.start() if begun else len(text)
    drops = await people.after(text, _DROP, end=limit)
    leaving = {party.span for run in drops for party in run}
    runs = await people.after(text, _TO, end=limit) or await people.after(text, _FOR, end=limit)
    runs = [run for run in runs if run[0].span not in leaving and not _NOT_TO.search(plain(text), 0, run[0].span[0])]
    to = runs[0] if runs and not _is_contested(plain(text), runs) else []
    start, end = (to[0].span[0], to[-1].span[1]) if to else (0, 0)
    rest = text[end:] if to else ""
    if not to and (opening := begun or OPENING.search(plain(text))):
        start, rest = opening.start(), text[opening.start() :]
    dropped = [party for run in drops for party in run]
    return Addressing(to, cc, dropped, text, text[:start], rest)


def _is_contested(flat: str, runs: list[list[Party]]) -> bool:
    """As in "Marta or Rosa", and "the report that I showed to Marta to Félix"."""
    start, end = runs[0][0].span[0], runs[0][-1].span[1]
    rival = len(runs) > 1 and not OPENING.search(flat, end, runs[1][0].span[0])
    return bool(_OR.match(flat, end) or (rival and _OBJECT.search(flat, 0, start)))


async def _copies(text: str, people: Recipients) -> tuple[list[Party], str]:
    """Copies are asked for before the message or after it, never inside it."""
    copies: list[Party] = []
    for cue in (_COPY, _PUT):
        position = 0
        while match := cue.search(plain(text), position):
            run, position = await people.directory.run(text, match.end(), expected=cue is _COPY), match.end()
            if span := run and _clause(plain(text), match, run[-1].span[1]):
                refused = _WITHOUT.search(plain(text), 0, span[0])
                position = refused.start() if refused else span[0]
                copies, text = copies if refused else copies + run, text[:position] + text[span[1] :]
    return copies, text


def _clause(flat: str, cue: re.Match[str], end: int) -> Span | None:
    if cue.re is _PUT:
        tail = _IN_COPY.match(flat, end)
        if tail is None:
            return None
        end = tail.end()
    end += flat[end : end + 1] == ")"
    opening = OPENING.search(flat, 0, cue.start())
    if opening is None:
        return cue.start(), end
    closes = _CLOSES.match(flat, end)
    quoted = sum(flat.count(mark, 0, cue.start()) for mark in '"“”«»') % 2
    apart = re.match(r"[,;.(]| ?(?:and|y|con|with|cc)\b", cue[0])
    return (cue.start(), len(flat)) if closes and apart and not quoted else None


async def invited(text: str, people: Recipients) -> tuple[list[Party], list[Party]]:
    """Who is to attend, and who is to be left out. Those named after the topic count only if nobody came before it."""
    topic = TOPIC.search(plain(text))
    cut = topic.start() if topic else len(text)
    dropped = [party for run in await people.after(text, _DROP, end=cut) for party in run if party.options]
    runs = await people.after(text, _WITH, end=cut)
    runs += (await people.after(text, _INVITES if runs or BLOCKS.search(plain(text)) else _WITH, cut))[:1]
    flat, leaving = plain(text), {party.span for party in dropped}
    # "A demo for Olivares" may well be for someone who is not coming.
    kept = [run for run in runs if not flat.endswith("for ", 0, run[0].span[0]) or (len(runs) == 1 and run[0].options)]
    return [party for run in kept for party in run if party.span not in leaving], dropped
