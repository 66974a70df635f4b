"""Arranging a meeting, or blocking time."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from plugins.base import Attempt, Caller, Prepared, Preview, Receipt
from plugins.base.errors import InvalidInput, NoEffect
from plugins.language.dates import DayRange, ImpossibleDate, find_days
from plugins.language.lengths import plain
from plugins.language.phrases import Language, Phrase
from plugins.language.times import Clock
from plugins.language.words import mentions
from plugins.office import cards, habits, slots, wording
from plugins.office.addressing import BLOCKS, invited
from plugins.office.composing import check_draft
from plugins.office.desk import Desk, OfficeAction, by_code
from plugins.office.drafts import MeetingDraft
from plugins.office.finding import keywords
from plugins.office.recipients import addresses, names_of
from plugins.office.records import Person
from plugins.office.rules import lapses
from plugins.office.scheduling import DEFAULT_MINUTES, Placed, Scheduler
from plugins.office.timing import DAY, When
from plugins.office.titles import title
from plugins.office.writes import Meeting

CREATE = Phrase("Send this invitation", "Enviar esta invitación")
BLOCK = Phrase("Add this to your calendar", "Añadir esto a tu calendario")
CREATED = Phrase("“{subject}” is in your calendar: {when}.", "«{subject}» ya está en tu calendario: {when}.")
INTERRUPTED = Phrase(
    "The calendar did not confirm the change. Approve it again: it cannot happen twice.",
    "El calendario no ha confirmado el cambio. Apruébalo de nuevo: no puede hacerse dos veces.",
)
NO_SERIES = Phrase(
    "I can only arrange single meetings, not a series. Ask for one day, or make the series in Outlook.",
    "Solo puedo crear reuniones sueltas, no series. Pide un día concreto o crea la serie en Outlook.",
)
NO_ROOM = Phrase(
    "No such room is free then. Ask for another time, or for no room.",
    "No hay ninguna sala así libre a esa hora. Pide otra hora, o que sea sin sala.",
)
ROOM_TAKEN = Phrase(
    "{room} has been booked since. Edit the room or the time.",
    "{room} se ha ocupado entretanto. Cambia la sala o la hora.",
)

_SERIES = re.compile(
    r"\b(?:(?:every|each|cada|todos los|todas las) (?:other |two |dos )?"
    r"(?:\w*day|weeks?|month|dias?|semanas?|mes|\w+es)"
    r"|on (?:mon|tues|wednes|thurs|fri|week)days|recurring|recurrente)\b"
)
_ROOM = re.compile(r"(?<!\bno )(?<!\bsin )(?<!without a )\b(?:room|sala)\b")
_ROOM_NAME = re.compile(r"\b(?i:room|sala) ([A-Z]\w+)|\bthe ([A-Z]\w+) (?i:room)\b")
_NO_ROOM = re.compile(r"\b(?:no|sin|without a) (?:room|sala)\b")
_ONLINE = re.compile(r"\b(?:teams|online|video\w*|virtual|remote|en linea)\b")
_OFFLINE = re.compile(r"\b(?:in person|face to face|presencial|en persona|(?:no|sin|without) (?:teams|link|enlace))\b")
_REWORKS = re.compile(r"\b(?:make it|instead|actually|rather|better|mejor|hazla|que sea|add|anade|also|tambien)\b")
_ANEW = re.compile(r"\b(?:another|otra|(?:an?|una) (?:\S+ )?(?:meeting|call|reunion|llamada)|block|bloquea\w*)\b")
_ISO = re.compile(r"\b\d{4}-\d\d-\d\d\b")


class CreateEvent(OfficeAction[MeetingDraft, Meeting]):
    name = "create_event"
    description = "Propose a meeting, or block time. Code finds a free slot, and adds a room or a Teams link."
    arguments = MeetingDraft
    exact = Meeting
    guarded = ("attendees", "room", "start", "end")
    editable = ("subject", "start", "end", "attendees", "room", "online", "body")

    async def propose(self, draft: MeetingDraft, desk: Desk) -> Prepared[Meeting]:
        flat, pending = plain(desk.talk.said), desk.pending()
        if _SERIES.search(flat):
            raise InvalidInput(NO_SERIES(desk.language))
        reworks = (desk.talk.thread.follows or _REWORKS.search(flat)) and not _ANEW.search(flat)
        pending = pending if draft.revises or (reworks and draft == MeetingDraft()) else None
        old = Meeting.model_validate(pending.arguments) if pending else None
        check_draft(desk, draft.body, draft.subject, earlier=old.body if old else "")
        when, rooms = await desk.timing.read(draft.when), await self._rooms(desk, old)
        people, named = await _attendees(draft, desk, old, rooms)
        blocking = not people and (bool(BLOCKS.search(flat)) or bool(old and old.all_day))
        scheduler = _scheduler(desk, people + rooms if len(rooms) == 1 else people, old, blocking)
        placed = await scheduler.place(_completed(when, desk, old, blocking))
        room = await _free_room(rooms, placed, desk)
        subject = draft.subject or title(desk, [*when.spans, *named], people, blocking, old.subject if old else None)
        online = not _OFFLINE.search(flat) and bool(
            _ONLINE.search(flat) or (old.online if old else people and not room)
        )
        details = {"subject": subject, "body": draft.body or (old.body if old else ""), "online": online}
        meeting = Meeting.model_validate(details | await arranged(desk, placed, people, room))
        origins = by_code(Meeting)
        origins["attendees"] = "directory"
        origins |= {name: "model" for name in ("subject", "body") if getattr(draft, name)}
        return Prepared(meeting, origins, replaces=pending.id if pending else None, lapses=lapses(meeting))

    async def _rooms(self, desk: Desk, old: Meeting | None) -> list[Person]:
        """The rooms that would do, which is none unless one is wanted."""
        flat = plain(desk.talk.said)
        if not _ROOM.search(flat):
            kept = old.room if old and not _NO_ROOM.search(flat) else None
            return [await desk.people.directory.at(kept)] if kept else []
        rooms = await self.office.rooms(desk.caller)
        named = [room for room in rooms if mentions(flat, _ROOM.sub("", plain(room.name))) or room.email in flat]
        local = [room for room in rooms if room.office in ("", desk.caller.office)]
        if fitting := named or (None if _names_a_room(desk.talk.said) else local):
            return fitting
        raise InvalidInput(NO_ROOM(desk.language))

    def preview(self, arguments: Meeting, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *cards.clashes(arguments, language))
        heading = CREATE if arguments.recipients else BLOCK
        return Preview(title=heading(language), fields=cards.fields(arguments, language), warnings=warnings)

    async def execute(self, arguments: Meeting, attempt: Attempt) -> Receipt:
        with self.before_writing():
            if created := await self.office.created(attempt):
                return receipt(CREATED, arguments, created, attempt)
            self.recheck(arguments, attempt)
            await self.recheck_people(arguments, attempt)
            if arguments.room:
                schedules = await self.office.schedules(
                    attempt.caller, [arguments.room], arguments.start, arguments.end
                )
                if any(slots.is_busy(one, arguments.start, arguments.end) for one in schedules.values()):
                    raise NoEffect(
                        ROOM_TAKEN(attempt.language, room=arguments.names.get(arguments.room, arguments.room))
                    )
        return receipt(CREATED, arguments, await self.office.create(arguments, attempt), attempt)

    async def reconcile(self, arguments: Meeting, attempt: Attempt) -> Receipt | None:
        if created := await self.office.created(attempt):
            return receipt(CREATED, arguments, created, attempt)
        raise NoEffect(INTERRUPTED(attempt.language))


def receipt(phrase: Phrase, meeting: Meeting, reference: str, attempt: Attempt) -> Receipt:
    when = wording.zoned(meeting.start, meeting.end, attempt.caller.zone, attempt.language, meeting.all_day)
    return Receipt(reference=reference, summary=phrase(attempt.language, subject=meeting.subject, when=when))


async def arranged(
    desk: Desk, placed: Placed, people: list[Person], room: Person | None, leaving: slots.Period | None = None
) -> dict[str, Any]:
    """A meeting's times and people, with what their calendars say about it."""
    caller, everyone = desk.caller, people + ([room] if room else [])
    fields = {"start": placed.start, "end": placed.end, "all_day": placed.all_day, "timezone": caller.timezone}
    fields |= {"attendees": addresses(people), "room": room and room.email, "names": names_of(everyone)}
    if placed.all_day or placed.end - placed.start > DAY:
        return fields
    schedules = await Scheduler(desk, addresses(everyone), leaving=leaving).schedules(placed.start, placed.end)
    zones = {one.timezone for one in schedules.values() if one.timezone} - {caller.timezone}
    local = placed.start.astimezone(caller.zone).utcoffset()
    return fields | {
        "zones": sorted(name for name in zones if placed.start.astimezone(ZoneInfo(name)).utcoffset() != local),
        "checked": slots.availability(schedules, placed.start, placed.end, caller.zone),
    }


async def _attendees(
    draft: MeetingDraft, desk: Desk, old: Meeting | None, rooms: list[Person]
) -> tuple[list[Person], list[tuple[int, int]]]:
    """Who comes, and where the request names people."""
    parties, dropped = await invited(desk.talk.said, desk.people)
    kept = [Person(email=one, name=old.names.get(one, "")) for one in old.attendees] if old else []
    chosen = await desk.people.pointed(draft.attendees, kept) if draft.attendees or draft.subject else parties
    leaving = {desk.caller.email, *addresses(rooms), *(one.email for party in dropped for one in party.options)}
    people = {person.email: person for person in kept + await desk.people.settle(chosen) if person.email not in leaving}
    return list(people.values()), [party.span for party in parties]


def _scheduler(desk: Desk, people: list[Person], old: Meeting | None, blocking: bool) -> Scheduler:
    wishes = desk.talk.job.preferences
    usual = timedelta(minutes=habits.usual_minutes(wishes) or DEFAULT_MINUTES)
    length = old.length if old and not old.all_day else usual
    return Scheduler(desk, addresses(people), length, blocking, hours=habits.usual_hours(wishes))


def _completed(when: When, desk: Desk, old: Meeting | None, blocking: bool) -> When:
    """What the request leaves unsaid comes from the proposal that it changes, or from the days under discussion."""
    if old:
        return when.over(standing(old.start, old.end, old.all_day, desk))
    if when.days or not (blocking or desk.talk.thread.inputs):
        return when
    return replace(when, days=_days_found(desk) or (_days_said(desk) if blocking else ()))


def _days_found(desk: Desk) -> tuple[DayRange, ...]:
    for finding in desk.talk.thread.inputs:
        if spelt := _ISO.findall(finding.typed)[:2]:
            days = find_days(" ".join(spelt), desk.talk.now.date(), join=False)
            return (DayRange(min(one.first for one in days), max(one.last for one in days)),)
    return ()


def _days_said(desk: Desk) -> tuple[DayRange, ...]:
    """Another clause of the same message may give them."""
    try:
        return tuple(find_days(desk.talk.messages[1], desk.talk.now.date(), language=desk.language, strict=True))
    except ImpossibleDate:
        return ()


def standing(start: datetime, end: datetime, all_day: bool, desk: Desk) -> When:
    first, last = start.astimezone(desk.caller.zone), end.astimezone(desk.caller.zone)
    if all_day:
        return When((DayRange(first.date(), last.date() - DAY),), all_day=True)
    return When((DayRange(first.date(), first.date()),), (Clock(first.time()),))


def _names_a_room(text: str) -> bool:
    return any(keywords(match[1] or match[2]) for match in _ROOM_NAME.finditer(text))


async def _free_room(rooms: list[Person], placed: Placed, desk: Desk) -> Person | None:
    if not rooms:
        return None
    schedules = await desk.office.schedules(desk.caller, addresses(rooms), placed.start, placed.end)
    for room in rooms:
        if room.email in schedules and not slots.is_busy(schedules[room.email], placed.start, placed.end):
            return room
    raise InvalidInput(NO_ROOM(desk.language))
