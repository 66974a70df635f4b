"""The form of a request, apart from its subject: it may ask for a summary, a quantity, or a comparison with a rule."""

import re
from dataclasses import dataclass

from plugins.documents.terms import terms

KINDS = frozenset(
    terms("policy política normativa normas reglas reglamento rules guidelines handbook manual documento")
)
ASIDES = KINDS | frozenset(terms("says dice according según"))
"""They speak of the source, and are seldom in the answer."""
GENERIC = ASIDES | frozenset(terms("company empresa limits límites main principales current actual vigente"))

_SUMMARY = re.compile(
    r"""\b(?:(?:(?:haz|da)(?:me|nos)?|hacer(?:me)?|haces|das|dar(?:me)?|give\ (?:me|us)
          |quiero|necesito|i\ (?:need|want))\ )?
        (?:(?:un|una|an?|the|los|las)\ )?(?:(?:breve|brief|short|quick)\ )?
        (?:res[uú]m(?:en|e|eme|ir|irme|es|elo|ela)|sinteti[zc]a\w*|summar(?:y|i[sz]e)|sum\ up|overview|recap|gist
          |rundown|tl;?dr|highlights|in\ (?:short|brief|a\ nutshell)|en\ pocas\ palabras|a\ grandes\ rasgos
          |(?:main|key|basic)\ (?:points|rules|limits|takeaways)|lo\ (?:m[aá]s\ importante|esencial|principal|b[aá]sico)
          |(?:puntos|normas|reglas|l[ií]mites)\ (?:principales|clave|b[aá]sic[oa]s|m[aá]s\ importantes)
          |principales\ (?:puntos|normas|reglas|l[ií]mites))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OPEN = re.compile(
    r"""\b(?:qu[eé]\ (?:dicen?|establece|indica)|de\ qu[eé]\ (?:trata|va)|en\ qu[eé]\ consiste|expl[ií]ca(?:me|r|rme)?
          |cu[eé]ntame|h[aá]blame|tell\ me\ about|explain|describe|walk\ me\ through|says?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT = re.compile(r"\b(?:about|on|regarding|sobre|acerca|respecto)\b", re.IGNORECASE)
_QUANTITY = re.compile(
    r"""\b(?:cu[aá]nt[oa]s?|cu[aá]ndo|how\ (?:much|many|long|often|old)|when|l[ií]mite?|tope|cap|m[aá]xim\w+|plazo
          |deadline|porcentaje|percent\w*|(?:what|which)\ year|qu[eé]\ (?:a[nñ]o|d[ií]a))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_COMPARISON = re.compile(
    r"""\b(?:under|below|within|over|above|against|exceed\w*|breach\w*|compl(?:y|ied|ies)\ with|compared?\ (?:to|with)
          |(?:debajo|encima|dentro)\ del?|super[aoó]\w*|sobrepas\w+|rebas\w+|exced\w+|respet[aoó]\w*|cumpl\w+
          |pas(?:ó|o|ado|amos)\ del?)\ (?P<rule>.+)""",
    re.IGNORECASE | re.VERBOSE,
)
_PERIOD = re.compile(
    r"""\b(?:(?:last|this|next|el|este|la|esta)\ )?(?:(?:[uú]ltim[oa]|pasad[oa])\ )?
        (?:quarter|month|year|week|trimestre|mes|a[nñ]o|semana)(?:\ (?:pasad[oa]|anterior))?\W*$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Request:
    topic: str
    """What to search for."""
    summary: bool
    broad: bool
    """It asks for a summary, or in general what something says."""
    narrowed: bool
    """It asks what one thing says about another."""


def understand(text: str, summary: bool = False) -> Request:
    rest, summaries = _SUMMARY.subn(" ", text)
    rest, open_questions = _OPEN.subn(" ", rest)
    if not (summaries or open_questions) or not terms(rest):
        return Request(text, summary, summary, narrowed=False)
    summary = summary or summaries > 0
    before, *after = _ABOUT.split(rest, maxsplit=1)
    names_source = bool(set(terms(before)) - GENERIC)
    topic = after[0] if after and terms(after[0]) and not names_source else rest
    narrowed = bool(after) and names_source and not summary
    return Request(text if narrowed else " ".join(topic.split()).strip(" ¿?¡!.,:"), summary, True, narrowed)


def wants_quantity(text: str) -> bool:
    return _QUANTITY.search(text) is not None


def compared_rule(text: str) -> str | None:
    """In "did we stay under the cap last month?", the cap: the rest is for whoever has the figures."""
    found = _COMPARISON.search(text)
    rule = _PERIOD.sub("", found["rule"]).strip(" ?.") if found else ""
    return rule if wants_quantity(rule) or KINDS & set(terms(rule)) else None
