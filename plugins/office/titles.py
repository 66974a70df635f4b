"""A meeting's title, from the employee's own words where they gave any."""

import re
from collections.abc import Iterable, Sequence

from plugins.language.lengths import plain
from plugins.language.phrases import Phrase
from plugins.language.words import words
from plugins.office import wording
from plugins.office.addressing import TOPIC
from plugins.office.desk import Desk
from plugins.office.dictation import capital
from plugins.office.records import Person
from plugins.office.timing import Span, blank
from plugins.office.vocabulary import GRAMMAR

LENGTH = 80
NAMED = 3

MEETING = Phrase("Meeting", "Reunión")
BUSY = Phrase("Busy", "Ocupado")

_CUT = "\0"
_QUOTED = re.compile(r"[\"“«]([^\"”»]+)[\"”»]")
_PURPOSE = re.compile(r"\b(?:for|para|por) (?=\w)")
_KIND = re.compile(
    r"(?:\b(?:an?|una?) |^(?=lunch|coffee|call|comida|cafe|llamada))[\0 ]*"
    r"([^\0,.]+?)(?: de)? (?:with|con|for|para|on|el|at)\b"
)
_EXTRAS = re.compile(
    r"[\0,;.?!]| (?:and|y) (?:send|invite|book|get|add|invita|reserva|envia)| (?:with|con|in|en|por|on) "
    r"(?:a |una |la |the )?(?:room|sala|teams|enlace)"
)
_GENERIC = re.compile(
    r"meeting|reunion|event|evento|appointment|cita|room|sala|slot|hueco|teams|favor|time|those days|esos dias"
)


def title(desk: Desk, spans: Iterable[Span], people: Sequence[Person], blocking: bool, earlier: str | None) -> str:
    """`spans` are the words about times and people, which are no part of it."""
    text = blank(desk.talk.said, spans, _CUT)
    if quoted := _QUOTED.search(desk.talk.said):
        return wording.one_line(quoted[1], LENGTH)
    if topic := _after(text, TOPIC) or (not earlier and _after(text, _PURPOSE)) or earlier:
        return topic
    kind = _KIND.search(plain(text))
    name = (kind and _tidy(text[slice(*kind.span(1))])) or (BUSY if blocking else MEETING)(desk.language)
    if not 0 < len(people) <= NAMED:
        return name
    first_names = (one.split()[0] for one in (desk.caller.name, *(person.name or person.email for person in people)))
    return f"{name}: {wording.listed(first_names, desk.language)}"


def _after(text: str, cue: re.Pattern[str]) -> str:
    for match in cue.finditer(plain(text)):
        extra = _EXTRAS.search(plain(text), match.end())
        if topic := _tidy(text[match.end() : extra.start() if extra else None]):
            return topic
    return ""


def _tidy(text: str) -> str:
    kept = text.split()
    while kept and set(words(kept[-1])) <= GRAMMAR:
        kept.pop()
    phrase = " ".join(kept)
    return "" if _GENERIC.fullmatch(plain(phrase)) else capital(wording.one_line(phrase, LENGTH))
