"""How periods are worded, in text without case or accents. Each rule names the method of `Calendar` that reads it."""

import re

from plugins.language.lexicon import FULL_MONTHS, MONTHS, NUMBERS, ORDINALS, either

UNITS = {
    "day": "day|days|dia|dias",
    "week": "week|weeks|semana|semanas",
    "month": "month|months|mes|meses",
    "quarter": "(?:fiscal )?quarters?|trimestres?(?: fiscal)?",
    "half": "half[- ]year|semester|semestres?",
    "fiscal": "(?:fiscal|financial) years?|fy|anos? fiscal(?:es)?|ejercicios?(?: fiscal)?",
    "year": "(?:calendar )?years?|anos?(?: natural)?",
}
STEPS = {
    "last|past|previous|prior|preceding|pasad[oa]|anterior|ultim[oa]|previ[oa]": -1,
    "this|current|este|esta|actual|presente|en curso": 0,
    "next|coming|following|proxim[oa]|siguiente|que viene": 1,
    "before last|antepasad[oa]": -2,
}

_UNIT, _STEP = "|".join(UNITS.values()), "|".join(STEPS)
_COUNT = rf"\d{{1,4}}|{either(NUMBERS)}"
_MONTH = "|".join(FULL_MONTHS)
_ANY_MONTH = rf"(?:{'|'.join(MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FOUR_DIGITS = r"(?:19|20)\d\d(?![.,]?\d| ?(?:[€$%]|eur|usd|dol|peso))"
YEARLY = f"(?:{UNITS['fiscal']}|{UNITS['year']})"
_YEAR = (
    rf"(?:,? (?:(?:of|in|de|del|en|el|the) ){{0,2}}"
    rf"(?P<year>(?:{YEARLY} ?)?{_FOUR_DIGITS}|fy ?\d\d|(?:{_STEP}) {YEARLY}|{YEARLY} (?:{_STEP})))"
)
_PART = "quarter|trimestre|half|semestre|mitad"
TO = r"(?: ?[-–—] ?| (?:to|through|until|till|a|al|hasta)(?: el| the)? )"
AND = r"(?:,? (?:and|y|e|or|o|vs\.?|versus)(?: (?:el|the|en|in))? |, )"
AROUND = frozenset("during over throughout all whole vs versus or o durante todo toda".split())
"""Words beside a period that leave it as it is."""
AMOUNT_BEFORE = re.compile(r"(?:[€$#]|than|over|above|under|below|(?:mas|menos|encima|debajo) de|top|\bid|\d[.,]) ?$")


RULES = [
    ("numeric", r"(?P<y>\d{4})-(?P<m>\d\d)(?:-(?P<d>\d\d))?"),
    ("numeric", r"(?:(?P<d>\d\d?)[/-])?(?P<m>\d\d?)[/-](?P<y>\d{4})"),
    ("numeric", r"(?P<d>\d\d?)/(?P<m>\d\d?)/(?P<y>\d\d)"),
    (
        "days",
        rf"{_DAY}(?:(?:{TO}| y el | and )(?P<until>\d\d?)(?:st|nd|rd|th)?)? (?:de |of )?"
        rf"(?P<month>{_ANY_MONTH}){_YEAR}?",
    ),
    ("days", rf"(?P<month>{_ANY_MONTH}) {_DAY}(?:{TO}(?P<until>\d\d?)(?:st|nd|rd|th)?)?{_YEAR}?"),
    (
        "month",
        rf"(?:(?P<step>{_STEP}) )?(?:(?:mes de|month of) )?(?P<month>{_MONTH})(?!(?<=may) (?:i|we|be|have"
        rf"|not|see)\b)(?:{_YEAR}| (?P<after>pasado))?",
    ),
    ("month", rf"(?P<month>{'|'.join(sorted(MONTHS.keys() - FULL_MONTHS.keys() - {'ago'}))})\.?{_YEAR}?"),
    ("part", rf"(?P<part>[qths])(?P<n>[1-4]){_YEAR}?"),
    ("part", rf"(?P<n>[1-4])(?P<part>[qt]){_YEAR}?"),
    ("part", rf"(?P<part>quarter|trimestre|semestre) (?P<n>[1-4]){_YEAR}?"),
    ("whole_year", rf"{_FOUR_DIGITS} {YEARLY}"),
    ("part", rf"(?P<year>{_FOUR_DIGITS}|fy ?\d\d)[ -](?P<part>[qth])(?P<n>[1-4])"),
    ("part", rf"(?P<n>{'|'.join(ORDINALS)}) (?P<part>{_PART})(?:{_YEAR}| (?P<current>del ano|of the year))?"),
    ("part", rf"(?P<n>last|final|ultimo) (?P<part>{_PART})(?:{_YEAR}| (?P<current>del ano|of the year))"),
    ("whole_year", rf"(?:{YEARLY} (?:de )?|fy)?{_FOUR_DIGITS}|fy ?\d\d"),
    ("relative", rf"(?P<step>{_STEP}) (?:full |complete )?(?P<unit>{_UNIT})"),
    (
        "relative",
        rf"(?P<unit>{_UNIT}) (?P<step>pasad[oa]|anterior|actual|en curso|proxim[oa]|siguiente|que viene"
        r"|before last|antepasad[oa])",
    ),
    (
        "recent",
        rf"(?:(?:last|past|previous|ultim[oa]s|pasad[oa]s) (?P<n>{_COUNT})|(?P<m>{_COUNT}) ultim[oa]s) "
        rf"(?P<full>full |complete |whole )?(?P<unit>{_UNIT})(?P<complete> complet[oa]s)?",
    ),
    ("ago", rf"(?P<n>{_COUNT}) (?P<unit>{_UNIT}) ago"),
    ("ago", rf"hace (?P<n>{_COUNT}) (?P<unit>{_UNIT})"),
    ("named_day", r"today|hoy|yesterday|ayer|anteayer|antier|antes de ayer|day before yesterday"),
    ("to_date", rf"(?:this )?(?P<unit>{_UNIT})[ -]to[ -]date"),
    ("to_date", rf"(?:this|este|esta) (?P<unit>{_UNIT}) (?:so far|hasta (?:ahora|hoy|la fecha))"),
    ("to_date", rf"(?:lo que (?:va|llevamos) (?:de|del)(?: este| esta)?|so far this) (?P<unit>{_UNIT})"),
    (
        "to_date",
        r"(?:desde (?:principios?|comienzos?|el inicio) del?|since the (?:start|beginning) of the) "
        rf"(?P<unit>{_UNIT})",
    ),
    ("to_date", r"(?P<unit>[yqm])td"),
    ("current", r"(?:(?<=del )|(?<=of the )|(?<=for the ))(?P<unit>year|quarter|month|ano|trimestre|mes|ejercicio)"),
    (
        "neighbour",
        r"(?:el|la|del|periodo) (?:anterior|previ[oa]|siguiente|de antes)(?! \w*(?:ano|mes|trimestre"
        r"|semana))|(?:one|period) (?:before|after)(?: that)?|(?:previous|prior|next) (?:one|period)|before that",
    ),
    (
        "year_earlier",
        rf"(?:same|mism[oa]) (?:period|periodo|{_UNIT}) (?:(?:of |in )?(?:the )?(?:last|previous) year"
        r"|del ano (?:pasado|anterior))|a year (?:earlier|before)|un ano antes",
    ),
    ("unit_before", rf"(?P<unit>{_UNIT}) before(?: that|(?= ?(?:[?.,!]|$)))"),
]
