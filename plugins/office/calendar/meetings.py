"""Arranging a meeting, or blocking time."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any, TypeVar, get_args
from zoneinfo import ZoneInfo

from plugins.base import Attempt, Caller, Handle, Notice, Prepared, Preview, Receipt
from plugins.base.errors import InvalidInput, NoEffect
from plugins.language.calendar import DAY
from plugins.language.days import DayRange
from plugins.language.lexicon import listed
from plugins.language.times import Clock
from plugins.office import habits, slots, wording
from plugins.office.absence import AWAY, Absence
from plugins.office.calendar import cards
from plugins.office.calendar.repeating import Series
from plugins.office.context import OfficeAction, OfficeContext, by_code
from plugins.office.drafts import MeetingDraft
from plugins.office.editing import NO_SUBJECT, require, typed_people, typed_room
from plugins.office.mail.composing import check_draft
from plugins.office.mail.sending import unchanged
from plugins.office.office import Office
from plugins.office.people import People, addresses, names_of, on_card
from plugins.office.records import Person
from plugins.office.recurrence import Recurrence
from plugins.office.rules import check_times, lapses
from plugins.office.scheduling import DEFAULT_MINUTES, Placed, Scheduler, during
from plugins.office.timing import When, read_when
from plugins.office.writes import Meeting, Move
from plugins.text.phrases import Language, Phrase
from plugins.text.words import FUNCTION_WORDS, words

Placeable = TypeVar("Placeable", Meeting, Move)

# A title names the attendees up to this many.
NAMED = 3
# Graph gives a schedule for two months at most.
LOOK_AHEAD = 59 * DAY

MEETING = Phrase("Meeting", "Reunión")
BUSY = Phrase("Busy", "Ocupado")
CREATE = Phrase("Send this invitation", "Enviar esta invitación")
BLOCK = Phrase("Add this to your calendar", "Añadir esto a tu calendario")
CREATED = Phrase("“{subject}” is in your calendar: {when}.", "«{subject}» ya está en tu calendario: {when}.")
INTERRUPTED = Phrase(
    "The calendar did not confirm the change. Approve it again: it cannot happen twice.",
    "El calendario no ha confirmado el cambio. Apruébalo de nuevo: no puede hacerse dos veces.",
)
SERIES_CREATED = Phrase(
    "“{subject}” is in your calendar from {when}. {repeats}.",
    "«{subject}» ya está en tu calendario desde el {when}. {repeats}.",
)
INVITES_TO_SERIES = Phrase(
    "{name} invites you to “{subject}”, from {when}. {repeats}.",
    "{name} te invita a «{subject}», desde el {when}. {repeats}.",
)
NO_ROOM = Phrase(
    "No such room is free then. Ask for another time, or for no room.",
    "No hay ninguna sala así libre a esa hora. Pide otra hora, o que sea sin sala.",
)
ROOM_TAKEN = Phrase(
    "{room} has been booked since. Edit the room or the time.",
    "{room} se ha ocupado entretanto. Cambia la sala o la hora.",
)
ROOM_BUSY = Phrase("{room} is booked then. Choose another time.", "{room} está ocupada a esa hora. Elige otra hora.")
INVITES = Phrase("{name} invites you to “{subject}”: {when}.", "{name} te invita a «{subject}»: {when}.")


class CreateEvent(OfficeAction[MeetingDraft, Meeting]):
    name = "create_event"
    description = "Propose a meeting or a series, or block time. Given no time, code finds a free slot."
    arguments = MeetingDraft
    exact = Meeting
    guarded = ("attendees", "room", "start", "end", "recurrence")
    editable = ("subject", "start", "end", "recurrence", "attendees", "room", "online", "body")

    async def propose(self, draft: MeetingDraft, context: OfficeContext) -> Prepared[Meeting]:
        pending, language = context.revised(self.name), context.language
        old = Meeting.model_validate(pending.arguments) if pending else None
        check_draft(context, draft.body, draft.subject, earlier=f"{old.subject}\n{old.body}" if old else "")
        people, rooms = await _attendees(draft, context, old), await _rooms(draft, context, old)
        placed, recurrence = await _place(draft, context, old, people, rooms)
        times = {"start": placed.start, "end": placed.end, "all_day": placed.all_day, "recurrence": recurrence}
        unplaced = Meeting.model_validate({"subject": "", "timezone": context.caller.timezone, **times})
        check_times(unplaced, context.job.now, language)
        room = await _free_room(rooms, unplaced, context)
        own_title = old and old.subject != _title(on_card(old, old.attendees), context)
        subject = wording.capital(draft.subject) or (old.subject if old and own_title else _title(people, context))
        subject, online = AWAY(language) if draft.while_away else subject, draft.online
        if online is None:
            online = old.online if old and old.attendees else bool(people and not room)
        details = {"subject": subject, "body": draft.body or (old.body if old else ""), "online": online}
        meeting = Meeting.model_validate(
            details | {"recurrence": recurrence} | await arranged(context, placed, people, room)
        )
        if meeting == old and not draft.unsupported:
            raise unchanged(context)
        origins = by_code(Meeting) | (pending.origins if pending else {})
        origins["attendees"] = "directory"
        origins |= {name: "model" for name in ("subject", "body") if getattr(draft, name)}
        return Prepared(meeting, origins, pending.id if pending else None, lapses(meeting), placed.notes)

    async def completed(self, edited: Meeting, context: OfficeContext) -> Meeting:
        require(edited.subject, NO_SUBJECT, context)
        room = await typed_room(edited.room, context) if edited.room and edited.room.strip() else None
        apart = (context.caller.email, room and room.email)
        people = [one for one in await typed_people(edited.attendees, context) if one.email not in apart]
        return await rearranged(edited, people, room, context)

    def preview(self, arguments: Meeting, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *cards.clashes(arguments, language))
        heading = CREATE if arguments.recipients else BLOCK
        return Preview(title=heading(language), fields=cards.fields(arguments, language), warnings=warnings)

    async def execute(self, arguments: Meeting, attempt: Attempt) -> Receipt:
        with self.before_writing():
            if created := await self.office.created(attempt):
                return self._created(arguments, created, attempt)
            self.recheck(arguments, attempt)
            await self.recheck_people(arguments, attempt)
            if room := await taken_room(arguments, self.office, attempt.caller):
                raise NoEffect.saying(ROOM_TAKEN, attempt.language, room=room)
        return self._created(arguments, await self.office.create(arguments, attempt), attempt)

    async def reconcile(self, arguments: Meeting, attempt: Attempt) -> Receipt | None:
        if created := await self.office.created(attempt):
            return self._created(arguments, created, attempt)
        raise NoEffect.saying(INTERRUPTED, attempt.language)

    def _created(self, meeting: Meeting, reference: str, attempt: Attempt) -> Receipt:
        done, news = (SERIES_CREATED, INVITES_TO_SERIES) if meeting.recurrence else (CREATED, INVITES)
        return receipt(done, meeting, reference, attempt, news if self.rules.announce else None)


def receipt(phrase: Phrase, meeting: Meeting, reference: str, attempt: Attempt, news: Phrase | None) -> Receipt:
    """`news` is what the attendees are told."""
    caller, subject = attempt.caller, meeting.subject
    when = {
        one: wording.zoned(meeting.start, meeting.end, caller.zone, one, meeting.all_day) for one in get_args(Language)
    }
    values = {one: {"subject": subject, "when": when[one], "repeats": cards.repeats(meeting, one)} for one in when}
    text = {one: news(one, name=caller.name, **values[one]) for one in when} if news else {}
    return Receipt(
        reference=reference,
        summary=phrase(attempt.language, **values[attempt.language]),
        notices=tuple(Notice(recipient=one, text=text) for one in meeting.attendees if text and one != caller.email),
        handle=Handle(kind="event", ref=reference, label=when[attempt.language]),
    )


async def taken_room(meeting: Meeting, office: Office, caller: Caller) -> str | None:
    """The name of its room, if another meeting has that then."""
    if not meeting.room:
        return None
    taken = (await _free([meeting.room], meeting, office, caller)).get(meeting.room) is False
    return meeting.names.get(meeting.room, meeting.room) if taken else None


async def rearranged(edited: Placeable, people: list[Person], room: Person | None, context: OfficeContext) -> Placeable:
    """An edited meeting, checked as a new one is. A start that is moved past the end takes the end along."""
    old = type(edited).model_validate(context.job.revises.arguments) if context.job.revises else edited
    if edited.end == old.end <= edited.start:
        days = (edited.start.date() - old.start.date()).days * DAY
        end = old.end.replace(tzinfo=None) + days if old.all_day else edited.start + old.length
        edited = type(edited).model_validate(dict(edited) | {"end": end})
    check_times(edited, context.job.now, context.language)
    leaving = (edited.old_start, edited.old_end) if isinstance(edited, Move) else None
    fields = await arranged(context, Placed(edited.start, edited.end, edited.all_day), people, room, leaving)
    meeting = type(edited).model_validate(dict(edited) | {"zones": (), "checked": None} | fields)
    if taken := await taken_room(meeting, context.office, context.caller):
        raise InvalidInput(ROOM_BUSY(context.language, room=taken))
    return meeting


async def arranged(
    context: OfficeContext,
    placed: Placed,
    people: list[Person],
    room: Person | None,
    leaving: slots.Period | None = None,
) -> dict[str, Any]:
    """A meeting's times and people, with what their calendars say about it."""
    caller, everyone = context.caller, people + ([room] if room else [])
    fields = {"start": placed.start, "end": placed.end, "all_day": placed.all_day, "timezone": caller.timezone}
    fields |= {"attendees": addresses(people), "room": room and room.email, "names": names_of(everyone)}
    if placed.all_day or placed.end - placed.start > DAY:
        return fields
    schedules = await Scheduler(context, addresses(everyone), leaving=leaving).schedules(placed.start, placed.end)
    zones = {one.timezone for one in schedules.values() if one.timezone} - {caller.timezone}
    local = placed.start.astimezone(caller.zone).utcoffset()
    days = (moment.astimezone(caller.zone).date() for moment in (placed.start, placed.end))
    days_off = during(await context.days_off(context.job, *days), placed, caller.zone)
    checked = slots.availability(schedules, placed.start, placed.end, caller.zone)
    return fields | {
        "zones": sorted(name for name in zones if placed.start.astimezone(ZoneInfo(name)).utcoffset() != local),
        "checked": checked.model_copy(update={"days_off": days_off}),
    }


async def _attendees(draft: MeetingDraft, context: OfficeContext, old: Meeting | None) -> list[Person]:
    kept = on_card(old, old.attendees) if old else []
    people = People(context, kept)
    coming = (await people.all(draft.attendees) or kept) + await people.all(draft.add)
    leaving = {context.caller.email, *addresses(await people.all(draft.remove))}
    return list({person.email: person for person in coming if person.email not in leaving}.values())


async def _rooms(draft: MeetingDraft, context: OfficeContext, old: Meeting | None) -> list[Person]:
    """The rooms that would do, which is none unless one is wanted."""
    if not (draft.room or draft.room_name):
        return on_card(old, [old.room]) if old and old.room and draft.room is None else []
    rooms = await context.office.rooms(context.caller)
    if name := set(words(draft.room_name)) - FUNCTION_WORDS - {"room", "sala"}:
        fitting = [room for room in rooms if name <= set(words(f"{room.label} {room.office}"))]
    else:
        fitting = [room for room in rooms if room.office in ("", context.caller.office)]
    if not fitting:
        raise InvalidInput(NO_ROOM(context.language))
    return fitting


async def _place(
    draft: MeetingDraft, context: OfficeContext, old: Meeting | None, people: list[Person], rooms: list[Person]
) -> tuple[Placed, Recurrence | None]:
    if draft.while_away:
        absence = Absence.of(context)
        return Placed(*absence.period(context), absence.whole_days), None
    wishes = context.job.preferences
    usual = timedelta(minutes=habits.usual_minutes(wishes) or DEFAULT_MINUTES)
    length = old.length if old and not old.all_day else usual
    calendars = addresses(people + rooms if len(rooms) == 1 else people)
    scheduler = Scheduler(context, calendars, length)
    before = standing(old.start, old.end, old.all_day, context) if old else When()
    series = Series.of(draft.recurrence, draft.day, old, context)
    day = "" if series and series.takes(draft.day) else draft.day
    when = read_when(context, day=day, time=draft.time, length=draft.length, zone=draft.zone, near=before.day)
    when = replace(when, all_day=when.all_day or draft.all_day, soonest=when.soonest or draft.first_free)
    when = when.over(before)
    if series is None:
        return await scheduler.place(when.until(draft.end, context)), None
    when = series.starting(when, bool(old and not day and (draft.day or series.draft.on)), context)
    placed = await scheduler.place(when.until(draft.end, context))
    first = placed.start.astimezone(context.caller.zone).date()
    return placed, series.rule(first, placed.start.astimezone(when.zone).date() if when.zone else None, context)


def _title(people: list[Person], context: OfficeContext) -> str:
    if not 0 < len(people) <= NAMED:
        return (MEETING if people else BUSY)(context.language)
    first_names = (one.split()[0] for one in (context.caller.name, *(person.name or person.email for person in people)))
    return f"{MEETING(context.language)}: {listed(first_names, context.language)}"


def standing(start: datetime, end: datetime, all_day: bool, context: OfficeContext) -> When:
    first, last = start.astimezone(context.caller.zone), end.astimezone(context.caller.zone)
    if all_day:
        return When((DayRange(first.date(), last.date() - DAY),), all_day=True)
    return When((DayRange(first.date(), first.date()),), Clock(first.time()))


async def _free_room(rooms: list[Person], meeting: Meeting, context: OfficeContext) -> Person | None:
    if not rooms:
        return None
    free = await _free(addresses(rooms), meeting, context.office, context.caller)
    if room := next((room for room in rooms if free.get(room.email)), None):
        return room
    raise InvalidInput(NO_ROOM(context.language))


async def _free(rooms: Sequence[str], meeting: Meeting, office: Office, caller: Caller) -> dict[str, bool]:
    """Whether each room that can be seen is free every time that the meeting takes place."""
    free: dict[str, bool] = {}
    for _, group in groupby(meeting.periods, lambda period: (period[0] - meeting.start) // LOOK_AHEAD):
        periods = list(group)
        for room, schedule in (await office.schedules(caller, rooms, periods[0][0], periods[-1][1])).items():
            if isinstance(meeting, Move):
                schedule = slots.without(schedule, (meeting.old_start, meeting.old_end))
            free[room] = free.get(room, True) and not any(slots.is_busy(schedule, *one) for one in periods)
    return free
