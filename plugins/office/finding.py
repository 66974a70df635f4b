"""Finding the mail or the meeting that the employee means, from their own words alone."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from zoneinfo import ZoneInfo

from plugins.base import Nothing
from plugins.language.dates import DayRange
from plugins.language.lengths import plain
from plugins.language.phrases import Phrase
from plugins.language.words import words
from plugins.office import wording
from plugins.office.desk import Desk
from plugins.office.dialogue import Interrupted, rank
from plugins.office.parties import Party
from plugins.office.records import Event, MailQuery, Message
from plugins.office.timing import DAY, PARTS, When, at, blank
from plugins.office.vocabulary import COMMON, ERRANDS, REQUESTS

HORIZON = 60 * DAY
MAX_CHOICES = 6
STEM = 5

NO_MAIL = Phrase("I found no such mail in your inbox.", "No he encontrado ese correo en tu bandeja de entrada.")
NO_EVENT = Phrase("I found no such meeting in your calendar.", "No he encontrado esa reunión en tu calendario.")
WHICH_MAIL = Phrase("Which mail do you mean?", "¿A qué correo te refieres?")
WHICH_EVENT = Phrase("Which meeting do you mean?", "¿A qué reunión te refieres?")

LATEST = re.compile(
    r"\b(?:last|latest|newest|most recent|ultimo|mas reciente)\b"
    r"(?! (?:week|month|\w+day|mes|\w+ (?:day|week|month)s)\b)"
)
NEXT = re.compile(r"\b(?:next|proxima|siguiente) (?:meeting|call|appointment|one|reunion|llamada|cita)\b")
_OWN = re.compile(r"\b(?:i|my|me|we|our|mis?|nos|ten[egid]\w*|tuv\w+|est(?:oy|amos|are))\b")
_UNREAD = re.compile(r"\b(?:unread|new|sin leer|no leidos?|nuevos?)\b")
_SIDE = re.compile(
    r"\b(?:(?P<since>since|desde)|(?P<after>after|despues del?)|(?P<before>before|antes del?)|(?P<until>until|hasta))"
    r"(?: the| el| la)? $"
)
_ABOUT = re.compile(r"\b(?:about|regarding|mentioning|mentions?|containing|sobre|acerca|mencion\w+|asunto|subject)\b")


def keywords(text: str) -> list[str]:
    return [word for word in words(text) if word not in COMMON | REQUESTS and len(word) > 1 and rank(word) is None]


def names_the_office(text: str) -> bool:
    """Whether it speaks of mail or meetings at all. "What's for lunch today?" only has a day in common with them."""
    return not (ERRANDS | REQUESTS).isdisjoint(words(text)) or bool(_OWN.search(plain(text)))


async def mail_query(text: str, desk: Desk, topic: str | None = None) -> tuple[MailQuery, tuple[str, ...]]:
    """What the text asks for, and its other words, which may or may not describe the mail."""
    about, zone = _ABOUT.search(plain(text)), desk.caller.zone
    head, tail = (text[: about.start()], text[about.end() :]) if about else (text, "")
    senders, when = await desk.people.directory.everyone(head), await desk.timing.parse(head, past=True)
    rest = blank(head, [*when.spans, *(party.span for party in senders)])
    names = [word for word in re.findall(r"(?<=\w )[^\W\d_]+", rest) if word.istitle() and keywords(word)]
    since, until = _received(head, when.day, zone) if when.day else (None, None)
    query = MailQuery(
        words=tuple(keywords(topic or tail) + keywords(" ".join(names))),
        senders=tuple(person.email for party in senders for person in party.options),
        since=since,
        until=until,
        unread=bool(_UNREAD.search(plain(head))),
    )
    return query, tuple(keywords(rest))


def _received(text: str, days: DayRange, zone: ZoneInfo) -> tuple[datetime | None, datetime | None]:
    start, end = at(days.first, time(0), zone), at(days.last + DAY, time(0), zone)
    side = _SIDE.search(plain(text), 0, days.span[0]) if days.window or days.first == days.last else None
    sides = {"since": (start, None), "after": (end, None), "before": (None, start), "until": (None, end)}
    return sides[side.lastgroup] if side and side.lastgroup else (start, end)


async def search_mail(text: str, desk: Desk, topic: str | None = None, *, strict: bool = False) -> list[Message]:
    """Unless `strict`, loose words that find nothing are let go."""
    query, loose = await mail_query(text, desk, topic)
    if loose and not query.words:
        found = await desk.office.messages(desk.caller, query.model_copy(update={"words": loose}))
        if found or (strict and not query.senders):
            return found
    return await desk.office.messages(desk.caller, query)


async def the_message(text: str, desk: Desk) -> Message:
    query, loose = await mail_query(text, desk)
    described = bool(loose or query != MailQuery())
    found = [] if described else await _shown_mail(desk)
    found = found or [one for one in await search_mail(text, desk, strict=True) if one.at <= desk.talk.now]
    if not found:
        raise Interrupted(Nothing(reason=NO_MAIL(desk.language)))
    one_thread = len({(one.sender.email, one.subject.lower().removeprefix("re: ")) for one in found}) == 1
    if LATEST.search(plain(text)) or one_thread:
        return max(found, key=lambda one: one.at)
    if (index := rank(text)) is not None and index < len(found):
        return found[index]
    labels = [mail_line(one, desk) for one in found[:MAX_CHOICES]]
    return await desk.talk.choose(WHICH_MAIL(desk.language), found, labels)


async def _shown_mail(desk: Desk) -> list[Message]:
    ids = [shown.removeprefix("mail ") for shown in desk.talk.thread.shown if shown.startswith("mail ")]
    return [message for one in ids if (message := await desk.office.message(desk.caller, one))]


def mail_line(message: Message, desk: Desk) -> str:
    sent = wording.moment(message.at, desk.caller.zone, desk.language)
    return f"{wording.one_line(message.sender.label, 120)}, {sent}: {wording.one_line(message.subject, 120)}"


async def matching_events(text: str, when: When, desk: Desk) -> tuple[list[Event], bool]:
    """The coming events that fit the text, and whether its loose words fitted too."""
    zone, now = when.zone or desk.caller.zone, desk.talk.now
    days = [one for found in when.days for one in (found, found.other) if one]
    start = min((at(one.first, time(0), zone) for one in days), default=now)
    end = max((at(one.last + DAY, time(0), zone) for one in days), default=now + HORIZON)
    events = await desk.office.events(desk.caller, start, end)
    parties = await desk.people.directory.everyone(blank(text, when.spans))
    events = [event for event in events if _is_at(event, when, desk) and all(_has(event, p) for p in parties)]
    wanted = {word[:STEM] for word in keywords(blank(text, [*when.spans, *(party.span for party in parties)]))}
    scores = [len(wanted & {word[:STEM] for word in words(_searchable(event))}) for event in events]
    best = max(scores, default=0)
    return [event for event, score in zip(events, scores, strict=True) if score == best], bool(best or not wanted)


def _searchable(event: Event) -> str:
    return " ".join([event.subject, *(person.label for person in event.attendees)])


def _is_at(event: Event, when: When, desk: Desk) -> bool:
    zone = when.zone or desk.caller.zone
    start, end = event.start.astimezone(zone), event.end.astimezone(zone)
    days = [one for found in when.days for one in (found, found.other) if one]
    if days and not any(start.date() <= one.last and at(one.first, time(0), zone) < end for one in days):
        return False
    if when.clock and when.clock.window:
        [(opens, closes)] = when.periods(DayRange(start.date(), start.date()), zone)
        return opens <= start < closes
    if when.clock:
        return start.time() in (when.clock.start, when.clock.other)
    return when.part is None or event.all_day or (start.time() < PARTS["morning"][1]) == (when.part == "morning")


def _has(event: Event, party: Party) -> bool:
    present = {person.email for person in (event.organizer, *event.attendees)}
    return any(person.email in present for person in party.options) or set(words(party.said)) <= set(
        words(event.subject)
    )


async def the_event(text: str, when: When, desk: Desk) -> Event:
    """One event, or one occurrence of a series."""
    found, fitted = await matching_events(text, when, desk)
    shown = [one.removeprefix("event ") for one in desk.talk.thread.shown if one.startswith("event ")]
    if shown and not when.days and (index := rank(text)) is not None:
        found = [event for event in found if event.id in shown[index : index + 1]]
    elif not when.days:
        found = [event for event in found if event.id in shown] or found
    found = [event for event in found if event.end > desk.talk.now]
    if not found:
        raise Interrupted(Nothing(reason=NO_EVENT(desk.language)))
    if NEXT.search(plain(text)) or (len(found) == 1 and (fitted or when.clocks)):
        return found[0]
    return await desk.talk.choose(WHICH_EVENT(desk.language), found, _lines(found[:MAX_CHOICES], desk))


def _lines(events: Sequence[Event], desk: Desk) -> list[str]:
    zone, language = desk.caller.zone, desk.language
    return [
        f"{wording.period(e.start, e.end, zone, language, e.all_day)}: {wording.one_line(e.subject, 120)}"
        for e in events
    ]
