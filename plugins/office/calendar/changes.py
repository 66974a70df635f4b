"""Moving a meeting or one occurrence, and cancelling either or a whole series."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any

from plugins.base import Attempt, Caller, Prepared, Preview, Question, Receipt
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.language.calendar import DAY
from plugins.office import wording
from plugins.office.calendar import cards
from plugins.office.calendar.meetings import INTERRUPTED, ROOM_BUSY, arranged, rearranged, receipt, standing, taken_room
from plugins.office.context import Interrupted, OfficeAction, OfficeContext, by_code
from plugins.office.drafts import CancelDraft, MoveDraft
from plugins.office.finding import Meant, the_event
from plugins.office.people import addresses, names_of, on_card
from plugins.office.records import Event
from plugins.office.rules import check_times, lapses
from plugins.office.scheduling import WHEN, Placed, Scheduler
from plugins.office.timing import at, one_day, read_shift, read_when
from plugins.office.writes import Cancellation, Move
from plugins.text.phrases import Language, Phrase

MOVE = Phrase("Move this meeting", "Mover esta reunión")
CANCEL = Phrase("Cancel this meeting", "Cancelar esta reunión")
MOVED = Phrase("“{subject}” is now on {when}.", "«{subject}» pasa al {when}.")
CANCELLED = Phrase(
    "“{subject}” is no longer in your calendar: {when}.", "«{subject}» ya no está en tu calendario: {when}."
)
SERIES_CANCELLED = Phrase(
    "The whole series “{subject}” is no longer in your calendar.", "La serie «{subject}» ya no está en tu calendario."
)
HAS_CANCELLED_SERIES = Phrase(
    "{name} has cancelled the series “{subject}”.", "{name} ha cancelado la serie «{subject}»."
)
CANCEL_SERIES = Phrase("Cancel this whole series", "Cancelar esta serie entera")
CALL_OFF_SERIES = Phrase("Cancel the series", "Cancelar la serie")
KEEP_SERIES = Phrase("Keep the series", "Mantenerla")
HAS_MOVED = Phrase("{name} has moved “{subject}” to {when}.", "{name} ha pasado «{subject}» al {when}.")
HAS_CANCELLED = Phrase("{name} has cancelled “{subject}”: {when}.", "{name} ha cancelado «{subject}»: {when}.")
CALL_OFF = Phrase("Cancel the meeting", "Cancelar la reunión")
KEEP = Phrase("Keep the meeting", "Mantenerla")
NOT_MINE = Phrase(
    "{organizer} organises that meeting, and only they can change it. I can decline it or write to them for you.",
    "Esa reunión la organiza {organizer}, y nadie más puede cambiarla. Puedo rechazarla o escribirle.",
)
CHANGED = Phrase(
    "The meeting has changed or gone since this was proposed. Ask again.",
    "La reunión ha cambiado o ya no existe desde que se hizo la propuesta. Pídelo de nuevo.",
)
UNMOVED = Phrase("The meeting is already at that time.", "La reunión ya es a esa hora.")
NO_SERIES = Phrase(
    "I can only move one occurrence; a whole series has to be changed in Outlook. Shall I go on with one?",
    "Solo puedo mover una repetición; la serie entera hay que cambiarla en Outlook. ¿Sigo con una sola?",
)
ONE_ONLY = Phrase("Yes, only one", "Sí, solo una")
CROSSES = Phrase(
    "Outlook does not let an occurrence reach or pass the day of another, and there is one on {day}. Choose a day "
    "between the two, or cancel this one.",
    "Outlook no permite llevar una repetición al día de otra ni más allá, y hay una el {day}. Elige un día entre las "
    "dos o cancela esta.",
)


class MoveEvent(OfficeAction[MoveDraft, Move]):
    name = "move_event"
    description = "Propose a new time for a meeting that the employee organises."
    arguments = MoveDraft
    exact = Move
    guarded = ("event", "attendees", "start", "end")
    editable = ("start", "end")

    async def propose(self, draft: MoveDraft, context: OfficeContext) -> Prepared[Move]:
        pending = context.revised(self.name)
        earlier = Move.model_validate(pending.arguments) if pending else None
        if draft.series:
            context.choose("series", NO_SERIES(context.language), {"one": ONE_ONLY(context.language)})
        event = (await _own_event(draft, context, earlier, singly=True)).event
        proposed = earlier and earlier.event == event.id and Placed(earlier.start, earlier.end, earlier.all_day)
        # Where the correction is about which meeting, it is still to go where the card said.
        if earlier and not proposed and not _names_a_place(draft):
            placed = Placed(earlier.start, earlier.start + (event.end - event.start), event.all_day)
        else:
            placed = await _new_place(event, proposed or Placed(event.start, event.end, event.all_day), draft, context)
        if (placed.start, placed.end) == (event.start, event.end):
            raise InvalidInput(UNMOVED(context.language))
        await self._keep_order(event, placed.start, context.caller, context.language)
        fields = await arranged(context, placed, list(event.attendees), event.room, (event.start, event.end))
        move = Move.model_validate(
            described(event, context) | fields | {"old_start": event.start, "old_end": event.end}
        )
        if room := await taken_room(move, self.office, context.caller):
            raise InvalidInput(ROOM_BUSY(context.language, room=room))
        return Prepared(move, by_code(Move), pending.id if pending else None, lapses(move), placed.notes)

    async def completed(self, edited: Move, context: OfficeContext) -> Move:
        if (edited.start, edited.end) == (edited.old_start, edited.old_end):
            raise InvalidInput(UNMOVED(context.language))
        if edited.recurring and (event := await self.office.event(context.caller, edited.event)):
            await self._keep_order(event, edited.start, context.caller, context.language)
        room = on_card(edited, [edited.room])[0] if edited.room else None
        return await rearranged(edited, on_card(edited, edited.attendees), room, context)

    def check(self, write: Move, caller: Caller, now: datetime, language: Language) -> None:
        self.rules.check_outsiders(write.recipients, caller, language)
        check_times(write, now, language)

    async def _keep_order(self, event: Event, start: datetime, caller: Caller, language: Language) -> None:
        zone = caller.zone
        first, last = sorted(moment.astimezone(zone).date() for moment in (event.start, start))
        if self.office.keeps_order and event.series and first < last:
            for other in await self.office.events(caller, at(first, time(0), zone), at(last + DAY, time(0), zone)):
                if other.series == event.series and other.id != event.id:
                    day = other.start.astimezone(zone).date()
                    raise InvalidInput(CROSSES(language, day=wording.days(day, day, language)))

    def preview(self, arguments: Move, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *cards.clashes(arguments, language))
        return Preview(title=MOVE(language), fields=cards.fields(arguments, language), warnings=warnings)

    async def execute(self, arguments: Move, attempt: Attempt) -> Receipt:
        with self.before_writing():
            event = await self.office.event(attempt.caller, arguments.event)
        if not _is_at(event, arguments.start, arguments.end):
            event = _unchanged(event, arguments, arguments.old_start, arguments.old_end, attempt)
            self.recheck(arguments, attempt)
            with self.before_writing():
                if room := await taken_room(arguments, self.office, attempt.caller):
                    raise NoEffect.saying(ROOM_BUSY, attempt.language, room=room)
            await self.office.move(attempt.caller, event, arguments.start, arguments.end)
        return self._moved(arguments, attempt)

    async def reconcile(self, arguments: Move, attempt: Attempt) -> Receipt | None:
        if _is_at(await self.office.event(attempt.caller, arguments.event), arguments.start, arguments.end):
            return self._moved(arguments, attempt)
        raise NoEffect.saying(INTERRUPTED, attempt.language)

    def _moved(self, move: Move, attempt: Attempt) -> Receipt:
        return receipt(MOVED, move, move.event, attempt, HAS_MOVED if self.rules.announce else None)


class CancelEvent(OfficeAction[CancelDraft, Cancellation]):
    name = "cancel_event"
    description = "Propose cancelling a meeting or a series that the employee organises."
    arguments = CancelDraft
    exact = Cancellation
    guarded = ("event", "attendees", "start", "end")

    async def propose(self, draft: CancelDraft, context: OfficeContext) -> Prepared[Cancellation]:
        pending = context.revised(self.name)
        meant = await _own_event(draft, context, Cancellation.model_validate(pending.arguments) if pending else None)
        event, fields = meant.event, described(meant.event, context)
        if meant.whole and event.series:
            # One occurrence may have guests of its own.
            fields |= _invited(await self.office.event(context.caller, event.series) or event) | {
                "series": event.series
            }
        cancellation = Cancellation.model_validate(fields)
        return Prepared(cancellation, by_code(Cancellation), pending.id if pending else None, event.end)

    def check(self, write: Cancellation, caller: Caller, now: datetime, language: Language) -> None:
        self.rules.check_outsiders(write.recipients, caller, language)

    def preview(self, arguments: Cancellation, caller: Caller, language: Language) -> Preview:
        whole = (CANCEL_SERIES, CALL_OFF_SERIES, KEEP_SERIES)
        title, confirm, dismiss = whole if arguments.series else (CANCEL, CALL_OFF, KEEP)
        return Preview(
            title=title(language),
            fields=cards.fields(arguments, language),
            warnings=tuple(self.warnings(arguments, caller, language)),
            confirm=confirm(language),
            dismiss=dismiss(language),
        )

    async def execute(self, arguments: Cancellation, attempt: Attempt) -> Receipt:
        with self.before_writing():
            event = await self.office.event(attempt.caller, arguments.target)
        if event:
            self.recheck(arguments, attempt)
            await self.office.cancel(
                attempt.caller, _unchanged(event, arguments, arguments.start, arguments.end, attempt)
            )
        return self._cancelled(arguments, attempt)

    async def reconcile(self, arguments: Cancellation, attempt: Attempt) -> Receipt | None:
        if await self.office.event(attempt.caller, arguments.target):
            raise NoEffect.saying(INTERRUPTED, attempt.language)
        return self._cancelled(arguments, attempt)

    def _cancelled(self, meeting: Cancellation, attempt: Attempt) -> Receipt:
        done, news = (SERIES_CANCELLED, HAS_CANCELLED_SERIES) if meeting.series else (CANCELLED, HAS_CANCELLED)
        made = receipt(done, meeting, meeting.target, attempt, news if self.rules.announce else None)
        return made.model_copy(update={"handle": None})


async def _own_event(
    draft: CancelDraft, context: OfficeContext, earlier: Cancellation | None, *, singly: bool = False
) -> Meant:
    meant = await the_event(draft, context, earlier, singly=singly)
    if not meant.event.mine:
        raise InvalidInput(NOT_MINE(context.language, organizer=meant.event.organizer.label))
    return meant


def described(event: Event, context: OfficeContext) -> dict[str, Any]:
    return event.model_dump(include={"subject", "start", "end", "all_day", "recurring"}) | {
        "event": event.id,
        "timezone": context.caller.timezone,
        **_invited(event),
    }


def _invited(event: Event) -> dict[str, Any]:
    names = names_of(filter(None, (*event.attendees, event.room)))
    return {"attendees": addresses(event.attendees), "room": event.room and event.room.email, "names": names}


def _is_at(event: Event | None, start: datetime, end: datetime) -> bool:
    return event is not None and (event.start, event.end) == (start, end)


def _unchanged(event: Event | None, shown: Cancellation, start: datetime, end: datetime, attempt: Attempt) -> Event:
    """The event, if it is still the one that was approved, with the same people."""
    in_place = shown.series or _is_at(event, start, end)
    if event and event.mine and in_place and set(addresses(event.attendees)) == set(shown.attendees):
        return event
    raise Refused.saying(CHANGED, attempt.language)


def _names_a_place(draft: MoveDraft) -> bool:
    return any((draft.new_day, draft.new_time, draft.new_length, draft.later_by, draft.earlier_by, draft.first_free))


async def _new_place(event: Event, place: Placed, draft: MoveDraft, context: OfficeContext) -> Placed:
    """What the draft leaves unsaid stays as in `place`."""
    if not _names_a_place(draft):
        raise Interrupted(Question(text=WHEN(context.language)))
    zone, length = context.caller.zone, place.end - place.start
    shift = read_shift(draft.later_by, context) - read_shift(draft.earlier_by, context)
    start, end = _shifted(place.start, shift, context), _shifted(place.end, shift, context)
    before = standing(start, end, place.all_day, context)
    new = read_when(
        context, day=draft.new_day, time=draft.new_time, length=draft.new_length, zone=draft.zone, near=before.day
    )
    new = replace(new, soonest=new.soonest or draft.first_free)
    if not new:
        return Placed(start, end, place.all_day)
    if place.all_day and not new.clock and (days := one_day(new, context)):
        last = days.first + round(length / DAY) * DAY
        return Placed(at(days.first, time(0), zone), at(last, time(0), zone), all_day=True)
    people = addresses(filter(None, (*event.attendees, event.room)))
    scheduler = Scheduler(context, people, length, leaving=(event.start, event.end))
    return await scheduler.place(new if new.day and new.day.window else new.over(before))


def _shifted(moment: datetime, shift: timedelta, context: OfficeContext) -> datetime:
    """Whole days keep the time on the clock, whatever the clocks do in between."""
    return moment + shift if shift % DAY else moment.astimezone(context.caller.zone) + shift
