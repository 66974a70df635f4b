"""A request about a whole document or section is answered with its main rules, not with one sentence."""

import re
from collections.abc import Sequence

from plugins.documents.catalog import Stored
from plugins.documents.finder import Found
from plugins.documents.quotes import Quote, joined
from plugins.documents.scoring import Hit
from plugins.documents.terms import terms
from plugins.documents.vectors import HEADING, SENTENCES, TITLE, unit

ROOM = 1_200
MAX_RULES = 9
MAX_PASSAGES = 400
HITS = 20
NAMED = 0.6
"""How well a topic must match a title or a heading to be its name."""
TITLE_LEAD = 0.05

_ASKS_FOR_OVERVIEW = re.compile(
    r"""\b(?:(?:(?:haz|da)(?:me|nos)?|hacer(?:me)?|dar(?:me)?|give\ (?:me|us)|quiero|necesito|i\ (?:need|want))\ )?
        (?:(?:un|una|an?|the|los|las)\ )?(?:(?:breve|brief|short|quick)\ )?
        (?:res[uú]m(?:en|e|eme|ir|irme|es|elo|ela)|sinteti\w+|s[ií]ntesis|summar\w+|sum\ up|overview|outline|recap|gist
          |rundown|tl;?dr|highlights|in\ (?:short|brief|a\ nutshell)|en\ pocas\ palabras|a\ grandes\ rasgos
          |(?:main|key|basic)\ (?:points|rules|limits|takeaways)|lo\ (?:m[aá]s\ importante|esencial|principal|b[aá]sico)
          |(?:puntos|normas|reglas|l[ií]mites)\ (?:principales|clave|b[aá]sic[oa]s|m[aá]s\ importantes)
          |principales\ (?:puntos|normas|reglas|l[ií]mites))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_WHAT_IT_SAYS = re.compile(
    r"""\b(?:qu[eé]\ (?:dicen?|establece|indica)|de\ qu[eé]\ (?:trata|va)|en\ qu[eé]\ consiste|expl[ií]ca(?:me|r|rme)?
          |cu[eé]ntame|h[aá]blame|tell\ me\ about|explain|describe|walk\ me\ through|says?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_KINDS = frozenset(terms("policy policies política normativa normas reglas rules document documento company empresa"))
_AMOUNT = re.compile(r"[€$£]\s?\d|\d\s?(?:[€$£]|eur|usd|mxn|pesos|d[oó]l)", re.IGNORECASE)
_NUMBER = re.compile(r"\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_BINDING = re.compile(
    r"""\b(?:l[ií]mit\w*|tope|cap|m[aá]xim\w+|m[ií]nim\w+|hasta|up\ to|at\ (?:least|most)|al\ menos|within|plazo|must
          |deben?|debes|obligatori\w+|requi\w+|prohib\w+|never|nunca|nadie|not\ allowed|no\ se|hay\ que)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def topic_of(request: str) -> tuple[str, bool]:
    """The request less its way of asking, and whether that way calls for a summary."""
    topic, summaries = _ASKS_FOR_OVERVIEW.subn(" ", request)
    topic = " ".join(_ASKS_WHAT_IT_SAYS.sub(" ", topic).split()).strip(" ¿?¡!.,:")
    return (topic, summaries > 0) if terms(topic) else (request, False)


def asks_broadly(request: str) -> bool:
    return bool(_ASKS_FOR_OVERVIEW.search(request) or _ASKS_WHAT_IT_SAYS.search(request))


def named_document(found: Found, broadly: bool) -> Stored | None:
    """A passage of the document that the question names, if it asks for nothing narrower."""
    if not (hits := found.hits[:HITS]):
        return None
    best = max(hits, key=lambda hit: _title_match(found, hit) + hit.score / 10)
    asked = set(found.question.weights)
    if asked - _KINDS and asked - _KINDS <= set(terms(best.stored.document.title)) and (broadly or asked & _KINDS):
        return best.stored
    rivals = (_match(found, hit, HEADING, hit.stored.passage.heading) for hit in hits)
    match = _title_match(found, best)
    return best.stored if broadly and match >= max(NAMED, max(rivals) - TITLE_LEAD) else None


def _title_match(found: Found, hit: Hit) -> float:
    return _match(found, hit, TITLE, hit.stored.document.title)


def _match(found: Found, hit: Hit, row: int, name: str) -> float:
    shared = found.question.coverage([term for term in terms(name) if term not in _KINDS])
    return float(hit.stored.vectors[row] @ found.question.vector) + shared / 2


def main_rules(passages: Sequence[Stored], room: int = ROOM) -> list[Quote]:
    """The sentences that set amounts, limits and duties, spread over the sections, in the document's order."""
    theme = unit(sum(stored.vectors[SENTENCES].mean(axis=0) for stored in passages) + passages[0].vectors[TITLE])
    candidates = []
    for stored in passages:
        cosines = stored.vectors[SENTENCES] @ theme
        own = [(_weight(text) + cosines[at] - at / 10, at) for at, text in enumerate(stored.passage.sentences)]
        # Each further sentence of a passage is worth less than the one before.
        ranked = enumerate(sorted(own, reverse=True))
        candidates += [Quote(stored, at, at, float(weight) - 1.5 * place) for place, (weight, at) in ranked]
    chosen: list[Quote] = []
    for quote in sorted(candidates, key=lambda quote: -quote.score):
        if len(chosen) < MAX_RULES and len(quote.text) <= room and all(quote.text != other.text for other in chosen):
            chosen.append(quote)
            room -= len(quote.text)
    return joined(sorted(chosen or candidates[:1], key=lambda quote: (quote.stored.number, quote.first)))


def _weight(sentence: str) -> float:
    signs = (_AMOUNT.search(sentence), _NUMBER.search(_YEAR.sub("", sentence)), _BINDING.search(sentence))
    incomplete = sentence.endswith((":", "?")) or len(sentence.split()) < 5
    return sum(map(bool, signs)) - 2 * incomplete
