"""What the employee's standing wishes say about meetings and mail. Where two disagree, the newest counts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time

from babel.dates import get_day_names

from plugins.language.days import ImpossibleDate
from plugins.language.lengths import find_minutes
from plugins.language.lexicon import FULL_WEEKDAYS, listed
from plugins.language.times import find_times
from plugins.text.phrases import Language, Phrase
from plugins.text.words import plain

NOON = time(14)
EVERY_DAY = frozenset(range(7))

LENGTH = Phrase(
    "Meetings last {minutes} minutes unless you say.", "Las reuniones duran {minutes} minutos si no dices otra cosa."
)
WITHIN = Phrase("When I pick a time, I try for this: {when}.", "Al elegir la hora, procuro que sea: {when}.")
OUTSIDE = Phrase("When I pick a time, I avoid this: {when}.", "Al elegir la hora, evito esto: {when}.")
BEFORE = Phrase("before {closes:%H:%M}", "antes de las {closes:%H:%M}")
AFTER = Phrase("from {opens:%H:%M}", "desde las {opens:%H:%M}")
SIGNED = Phrase("Mails are signed “{name}”.", "Los correos se firman como «{name}».")
COPIED = Phrase("Mails go with a copy to {who}.", "Los correos van con copia a {who}.")

_MEETINGS = re.compile(r"\b(?:meet\w*|calls?|reuni\w+|juntas?|llamadas?|citas?)\b")
_AGAINST = re.compile(r"\b(?:no|not|never|nothing|nunca|nada|ni|avoid|evita\w*|hate|odio)\b|n['’]t\b")
_EXCEPTION = re.compile(r"\b(?:except\w*|unless|salvo|a menos que)\b")
# After a comma, only words that take a side begin a clause: "no meetings on Mondays, Fridays or after 5" is one.
_CLAUSE = re.compile(
    r"[;.]\s|\s(?:but|pero)\s|\s(?=never\b|nunca\b)|(?:,|\sand|\sy)\s(?=(?:i |y |and )?"
    r"(?:no|not|nothing|nada|don['’]t|avoid|evita\w*|pref\w+|always|siempre|only|solo|mejor|ideally)\b)"
)
_BETWEEN = re.compile(r"\b(?:between|entre|from|de) (?:las? )?\d.*")
_LIMIT = re.compile(r"\b(?:(before|antes de)|after|despues de|a partir de) (?:las? )?(?=(.+))")
_PART = re.compile(r"\b(?:(mornings?|mananas?)|afternoons?|tardes?)\b")
_WEEKDAY = re.compile(rf"\b({'|'.join(FULL_WEEKDAYS)})s?\b")
_SIGNATURE = re.compile(r"\b(?:sign|firma\w*|firmo)\b.{0,60}?\b(?:as|with|como|con) ")
# All of the wish must be read: "cc my manager on mails to clients" is not about every mail.
_COPY = re.compile(
    r"(?:(?:please|remember to|from now on|a partir de ahora|always|siempre),? )*"
    r"(?:cc|copy(?: in)?|(?:copia|pon)(?: siempre)?(?: en (?:copia|cc))?(?: siempre)? al?) "
    r"(?P<who>(?:(?!\b(?:on|in|en|when|if|unless|cuando|si|for|para)\b).)+?)(?: en (?:copia|cc))?(?: siempre)?"
    r"(?: (?:on|in|en) (?:all |every |todos )?(?:of )?(?:my |mis |los )?(?:e?-?mails?|correos))?[.!]?"
)


@dataclass(frozen=True)
class Hours:
    """Part of the week that is wanted for meetings, or else avoided."""

    opens: time
    closes: time
    weekdays: frozenset[int]
    avoided: bool

    def suit(self, start: datetime, end: datetime) -> bool:
        """The times are the employee's own."""
        today = start.weekday() in self.weekdays
        if self.avoided:
            return not (today and start.time() < self.closes and self.opens < end.time())
        return today and self.opens <= start.time() and end.time() <= self.closes

    def describe(self, language: Language) -> str:
        names = get_day_names("wide", locale=language)
        days = "" if self.weekdays == EVERY_DAY else listed((names[n] for n in sorted(self.weekdays)), language)
        if self.opens == time.min:
            hours = "" if self.closes == time.max else BEFORE(language, closes=self.closes)
        elif self.closes == time.max:
            hours = AFTER(language, opens=self.opens)
        else:
            hours = f"{self.opens:%H:%M}–{self.closes:%H:%M}"
        return (OUTSIDE if self.avoided else WITHIN)(language, when=", ".join(filter(None, (days, hours))))


def honours(preference: str) -> bool:
    """Whether code can act on this wish, with no model's help."""
    return bool(effects(preference, "en"))


def effects(preference: str, language: Language) -> list[str]:
    """All that code makes of a wish, so that the employee can see what it does not."""
    wish = [preference]
    found = [LENGTH(language, minutes=minutes)] if (minutes := usual_minutes(wish)) else []
    found += [hours.describe(language) for hours in usual_hours(wish)]
    found += [SIGNED(language, name=name)] if (name := signature(wish)) else []
    return found + [COPIED(language, who=who) for who in copies(wish)]


def signature(preferences: Sequence[str]) -> str | None:
    for wish in reversed(preferences):
        if match := _SIGNATURE.search(plain(wish)):
            return wish[match.end() :].strip(" .\"“”«»'") or None
    return None


def copies(preferences: Sequence[str]) -> list[str]:
    """The employee's words for each person who gets a copy of every mail."""
    named = (wish[slice(*match.span("who"))] for wish in preferences if (match := _COPY.fullmatch(plain(wish))))
    return [one for people in named for one in re.split(r",\s*|\s(?:and|y(?: a)?)\s", people) if one]


def usual_minutes(preferences: Sequence[str]) -> int | None:
    lengths = (find_minutes(clause) for clause in _clauses(preferences) if not _AGAINST.search(clause))
    return next(filter(None, lengths), None)


def usual_hours(preferences: Sequence[str]) -> list[Hours]:
    """The newest first. A wish with an exception is left whole: half of it could mean the opposite."""
    found = []
    for clause in _clauses([wish for wish in preferences if not _EXCEPTION.search(plain(wish))]):
        days = frozenset(FULL_WEEKDAYS[name] for name in _WEEKDAY.findall(clause))
        try:
            stretches = _stretches(clause) or [(time.min, time.max)] * bool(days)
        except ImpossibleDate:
            continue
        found += [Hours(*stretch, days or EVERY_DAY, bool(_AGAINST.search(clause))) for stretch in stretches]
    return found


def _clauses(preferences: Sequence[str]) -> Iterator[str]:
    """Of the wishes about meetings. A "never" speaks for its own clause alone."""
    for wish in map(plain, reversed(preferences)):
        if _MEETINGS.search(wish):
            yield from _CLAUSE.split(wish)


def _stretches(clause: str) -> list[tuple[time, time]]:
    if (between := _BETWEEN.search(clause)) and (clocks := find_times(between[0])) and clocks[0].end:
        return [(clocks[0].start, clocks[0].end)]
    limits = [(bool(one[1]), at[0].start) for one in _LIMIT.finditer(clause) if (at := find_times(f"at {one[2]}"))]
    if not limits and (part := _PART.search(clause)):
        limits = [(bool(part[1]), NOON)]
    return [(time.min, boundary) if before else (boundary, time.max) for before, boundary in limits]
