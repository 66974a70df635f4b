"""Moving and cancelling a meeting. Of a series, only the one occurrence is touched."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from plugins.base import Attempt, Caller, Prepared, Preview, Receipt
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.language.dates import DayRange
from plugins.language.lengths import find_length, plain, scan_minutes
from plugins.language.mentions import WEEK, monday
from plugins.language.phrases import Language, Phrase
from plugins.office import cards
from plugins.office.desk import Desk, OfficeAction, by_code
from plugins.office.drafts import CancelDraft, MoveDraft
from plugins.office.finding import the_event
from plugins.office.meetings import INTERRUPTED, arranged, receipt, standing
from plugins.office.recipients import addresses, names_of
from plugins.office.records import Event
from plugins.office.rules import check_times, lapses
from plugins.office.scheduling import WHEN, Placed, Scheduler
from plugins.office.timing import DAY, When, at, blank
from plugins.office.writes import Cancellation, Move

MOVE = Phrase("Move this meeting", "Mover esta reunión")
CANCEL = Phrase("Cancel this meeting", "Cancelar esta reunión")
MOVED = Phrase("“{subject}” is now on {when}.", "«{subject}» pasa al {when}.")
CANCELLED = Phrase(
    "“{subject}” is no longer in your calendar: {when}.", "«{subject}» ya no está en tu calendario: {when}."
)
NOT_MINE = Phrase(
    "{organizer} organises that meeting, and only they can change it. I can write to them for you.",
    "Esa reunión la organiza {organizer}, y nadie más puede cambiarla. Puedo escribirle de tu parte.",
)
CHANGED = Phrase(
    "The meeting has changed or gone since this was proposed. Ask again.",
    "La reunión ha cambiado o ya no existe desde que se hizo la propuesta. Pídelo de nuevo.",
)
UNMOVED = Phrase("The meeting is already at that time.", "La reunión ya es a esa hora.")

_TOWARDS = re.compile(r"\b(?:to|until|till|for|al?|para|hasta)(?: (?:the|el|la|las))? $")
_TO_PART = re.compile(r"\b(?:to|a|para) (?:the|la|por la) (?:morning|afternoon|manana|tarde)\b")
_EARLIER = re.compile(r"\b(?:earlier|forward|sooner|up|adelant\w+|antes)\b")
_SHIFTS = re.compile(
    r"\b(?:earlier|forward|later|back|by|delay|postpone|(?:adelant|retras|atras|aplaz|posp)\w+|antes|tarde)\b"
)
_WEEKDAY_ALONE = re.compile(r"[a-z]+(?:day|es|do|go)")


class MoveEvent(OfficeAction[MoveDraft, Move]):
    name = "move_event"
    description = "Propose a new time for a meeting that the employee organises."
    arguments = MoveDraft
    exact = Move
    guarded = ("event", "attendees", "start", "end")
    editable = ("start", "end")

    async def propose(self, draft: MoveDraft, desk: Desk) -> Prepared[Move]:
        said, pending = desk.talk.source(draft.to) or desk.talk.said, desk.pending()
        shift, said = _shift(said)
        which, old, new = await _halves(said, draft, desk, bool(shift))
        earlier = Move.model_validate(pending.arguments) if pending else None
        same = earlier and not old and (desk.talk.thread.follows or not which.strip())
        event = (same and earlier and await self.office.event(desk.caller, earlier.event)) or None
        event = _own(event or await the_event(which, old, desk), desk)
        placed = await _new_place(event, _same_week(new, event, said, desk), shift, desk)
        if (placed.start, placed.end) == (event.start, event.end):
            raise InvalidInput(UNMOVED(desk.language))
        fields = await arranged(desk, placed, list(event.attendees), event.room, (event.start, event.end))
        move = Move.model_validate(_described(event, desk) | fields | {"old_start": event.start, "old_end": event.end})
        replaces = pending.id if pending and earlier and earlier.event == event.id else None
        return Prepared(move, by_code(Move), replaces=replaces, lapses=lapses(move))

    def check(self, write: Move, caller: Caller, now: datetime, language: Language) -> None:
        self.rules.check_outsiders(write.recipients, caller, language)
        check_times(write, now, language)

    def preview(self, arguments: Move, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *cards.clashes(arguments, language))
        return Preview(title=MOVE(language), fields=cards.fields(arguments, language), warnings=warnings)

    async def execute(self, arguments: Move, attempt: Attempt) -> Receipt:
        with self.before_writing():
            event = await self.office.event(attempt.caller, arguments.event)
        if not _is_at(event, arguments.start, arguments.end):
            event = _unchanged(event, arguments, arguments.old_start, arguments.old_end, attempt)
            self.recheck(arguments, attempt)
            await self.office.move(attempt.caller, event, arguments.start, arguments.end)
        return receipt(MOVED, arguments, arguments.event, attempt)

    async def reconcile(self, arguments: Move, attempt: Attempt) -> Receipt | None:
        if _is_at(await self.office.event(attempt.caller, arguments.event), arguments.start, arguments.end):
            return receipt(MOVED, arguments, arguments.event, attempt)
        raise NoEffect(INTERRUPTED(attempt.language))


class CancelEvent(OfficeAction[CancelDraft, Cancellation]):
    name = "cancel_event"
    description = "Propose cancelling a meeting that the employee organises."
    arguments = CancelDraft
    exact = Cancellation
    guarded = ("event", "attendees", "start", "end")

    async def propose(self, draft: CancelDraft, desk: Desk) -> Prepared[Cancellation]:
        which = _pointed(draft.meeting, desk) or desk.talk.said
        event = _own(await the_event(which, await desk.timing.parse(which), desk), desk)
        return Prepared(Cancellation.model_validate(_described(event, desk)), by_code(Cancellation), lapses=event.end)

    def check(self, write: Cancellation, caller: Caller, now: datetime, language: Language) -> None:
        self.rules.check_outsiders(write.recipients, caller, language)

    def preview(self, arguments: Cancellation, caller: Caller, language: Language) -> Preview:
        warnings = tuple(self.warnings(arguments, caller, language))
        return Preview(title=CANCEL(language), fields=cards.fields(arguments, language), warnings=warnings)

    async def execute(self, arguments: Cancellation, attempt: Attempt) -> Receipt:
        with self.before_writing():
            event = await self.office.event(attempt.caller, arguments.event)
        if event:
            self.recheck(arguments, attempt)
            await self.office.cancel(
                attempt.caller, _unchanged(event, arguments, arguments.start, arguments.end, attempt)
            )
        return receipt(CANCELLED, arguments, arguments.event, attempt)

    async def reconcile(self, arguments: Cancellation, attempt: Attempt) -> Receipt | None:
        if await self.office.event(attempt.caller, arguments.event):
            raise NoEffect(INTERRUPTED(attempt.language))
        return receipt(CANCELLED, arguments, arguments.event, attempt)


def _pointed(pointer: str | None, desk: Desk) -> str | None:
    return pointer if desk.talk.source(pointer) else None


def _own(event: Event, desk: Desk) -> Event:
    if not event.mine:
        raise InvalidInput(NOT_MINE(desk.language, organizer=event.organizer.label))
    return event


def _described(event: Event, desk: Desk) -> dict[str, Any]:
    return event.model_dump(include={"subject", "start", "end", "all_day", "recurring"}) | {
        "event": event.id,
        "timezone": desk.caller.timezone,
        "attendees": addresses(event.attendees),
        "room": event.room and event.room.email,
        "names": names_of(filter(None, (*event.attendees, event.room))),
    }


def _is_at(event: Event | None, start: datetime, end: datetime) -> bool:
    return event is not None and (event.start, event.end) == (start, end)


def _unchanged(event: Event | None, shown: Cancellation, start: datetime, end: datetime, attempt: Attempt) -> Event:
    """The event, if it is still the one that was approved, with the same people."""
    if event and event.mine and _is_at(event, start, end) and set(addresses(event.attendees)) == set(shown.attendees):
        return event
    raise Refused(CHANGED(attempt.language))


def _shift(text: str) -> tuple[timedelta | None, str]:
    """How far "an hour later" or "retrasa dos días" moves it, and the text without those words."""
    flat = plain(text)
    if not _SHIFTS.search(flat):
        return None, text
    sign = -1 if _EARLIER.search(flat) else 1
    for minutes, span, _ in scan_minutes(text):
        if not flat.endswith("de ", 0, span[0]) and not re.match(r" (?:meeting|call)", flat[span[1] :]):
            return sign * timedelta(minutes=minutes), blank(text, [span])
    length = find_length(re.sub(r" (?:later|earlier|antes|despues|mas tarde)\b", "", flat))
    if length and length.unit != "month" and length.count == int(length.count):
        return sign * int(length.count) * (WEEK if length.unit == "week" else DAY), text
    return None, text


async def _halves(said: str, draft: MoveDraft, desk: Desk, shifted: bool) -> tuple[str, When, When]:
    """The words for the meeting, when it is, and when it is to be."""
    when, flat = await desk.timing.parse(said, join=False), plain(said)
    days, clocks = (
        [one.span[0] for one in found if _TOWARDS.search(flat[: one.span[0]])] for found in (when.days, when.clocks)
    )
    if draft.to and plain(draft.to) in flat:
        cut = flat.rindex(plain(draft.to))
    elif shifted or not (days or clocks):
        cut = part.start() if (part := _TO_PART.search(flat)) else len(said)
    else:
        cut = (days or clocks)[-1]
    new = when.within(cut, len(said))
    new = replace(new, part=new.part if cut < len(said) else None, minutes=None)
    if which := _pointed(draft.meeting, desk):
        return which, await desk.timing.parse(which, join=False), new
    old = replace(when.within(0, cut), part=None if new.part else when.part, minutes=None, zone=None)
    return said[:cut], old, new


def _same_week(new: When, event: Event, said: str, desk: Desk) -> When:
    """Moving next week's meeting "to Thursday" may mean that week's Thursday or the coming one."""
    day = new.day
    if day is None or day.other or not _WEEKDAY_ALONE.fullmatch(plain(said)[slice(*day.span)]):
        return new
    then = monday(event.start.astimezone(desk.caller.zone).date()) + day.first.weekday() * DAY
    return replace(new, days=(replace(day, other=DayRange(then, then)),)) if then > day.first else new


async def _new_place(event: Event, new: When, shift: timedelta | None, desk: Desk) -> Placed:
    zone, length = desk.caller.zone, event.end - event.start
    if shift and not (new.days or new.clocks):
        # Whole days keep the time on the clock, whatever the clocks do in between.
        start, end = (
            moment.astimezone(zone) + shift if not shift % DAY else moment + shift
            for moment in (event.start, event.end)
        )
        return Placed(start, end, event.all_day)
    now = standing(event.start, event.end, event.all_day, desk)
    when = await desk.timing.single(new or await desk.timing.ask(WHEN(desk.language)))
    if event.all_day and when.day:
        last = when.day.first + round(length / DAY) * DAY
        return Placed(at(when.day.first, time(0), zone), at(last, time(0), zone), all_day=True)
    people = addresses(filter(None, (*event.attendees, event.room)))
    scheduler = Scheduler(desk, people, length, leaving=(event.start, event.end))
    return await scheduler.place(when if when.day and when.day.window else when.over(now))
