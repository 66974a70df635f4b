"""A meeting as its approver sees it."""

from zoneinfo import ZoneInfo

from plugins.base import DayOff
from plugins.office import wording
from plugins.office.context import labelled
from plugins.office.writes import Cancellation, Meeting, Move, Rsvp
from plugins.text.phrases import Language, Phrase

SUBJECT = Phrase("Subject", "Asunto")
WAS = Phrase("Now", "Ahora")
WHEN = Phrase("When", "Cuándo")
THERE = Phrase("In {zone}", "En {zone}")
ATTENDEES = Phrase("Attendees", "Asistentes")
NOBODY = Phrase("Only you", "Solo tú")
ROOM = Phrase("Room", "Sala")
ONLINE = Phrase("Teams link", "Enlace de Teams")
YES = Phrase("Yes", "Sí")
BODY = Phrase("Text", "Texto")
SERIES = Phrase("Series", "Serie")
ONLY_THIS = Phrase("Only this occurrence", "Solo esta repetición")
WHOLE = Phrase("The whole series", "La serie entera")
NEXT = Phrase("Next", "Próxima")
FIRST = Phrase("First", "Primera")
REPEATS = Phrase("Repeats", "Se repite")
ORGANIZER = Phrase("Organiser", "Organiza")
FIRST_CHECKED = Phrase(
    "I have checked people's calendars for the first date only.",
    "Solo he comprobado los calendarios de los asistentes para la primera fecha.",
)
BUSY = Phrase("{who} has something else then.", "{who} tiene otra cosa a esa hora.")
OFF_HOURS = Phrase("It is outside the working hours of {who}.", "Cae fuera del horario laboral de {who}.")
UNCHECKED = Phrase("I have not checked the calendar of {who}.", "No he comprobado el calendario de {who}.")
HOLIDAY = Phrase("{day} is a public holiday: {name}.", "El {day} es festivo: {name}.")
ON_LEAVE = Phrase("You are on leave on {day}.", "El {day} estás de vacaciones.")
LEAVE_ASKED = Phrase("You have asked for leave on {day}.", "Has pedido vacaciones para el {day}.")


def fields(meeting: Meeting, language: Language) -> tuple[tuple[str, str], ...]:
    zone, times = ZoneInfo(meeting.timezone), (meeting.start, meeting.end)
    rows = [(SUBJECT(language), meeting.subject)]
    if isinstance(meeting, Move):
        rows += [(WAS(language), wording.zoned(meeting.old_start, meeting.old_end, zone, language, meeting.all_day))]
    whole = isinstance(meeting, Cancellation) and meeting.series
    when = NEXT if whole else FIRST if meeting.recurrence else WHEN
    rows += [(when(language), wording.zoned(*times, zone, language, meeting.all_day))]
    rows += [(THERE(language, zone=name), wording.zoned(*times, ZoneInfo(name), language)) for name in meeting.zones]
    rows += [
        (REPEATS(language), repeats(meeting, language)),
        (SERIES(language), (WHOLE if whole else ONLY_THIS)(language) if getattr(meeting, "recurring", False) else ""),
        (ORGANIZER(language), labelled(meeting, meeting.recipients))
        if isinstance(meeting, Rsvp)
        else (ATTENDEES(language), labelled(meeting, meeting.attendees) or NOBODY(language)),
        (ROOM(language), labelled(meeting, (meeting.room,)) if meeting.room else ""),
        (ONLINE(language), YES(language) if meeting.online else ""),
        (BODY(language), meeting.body),
    ]
    return tuple((label, value) for label, value in rows if value)


def repeats(meeting: Meeting, language: Language) -> str:
    return meeting.recurrence.describe(meeting.start.date(), language) if meeting.recurrence else ""


def clashes(meeting: Meeting, language: Language) -> list[str]:
    checked = meeting.checked
    if checked is None or (checked.start, checked.end) != (meeting.start, meeting.end):
        found = [(UNCHECKED, meeting.recipients)]
    else:
        unseen = tuple(one for one in meeting.recipients if one not in checked.free + checked.busy)
        found = [(BUSY, checked.busy), (OFF_HOURS, checked.off_hours), (UNCHECKED, unseen)]
    warnings = [phrase(language, who=meeting.names.get(one, one)) for phrase, people in found for one in people]
    warnings += [FIRST_CHECKED(language)] if meeting.recurrence and meeting.attendees and checked else []
    return [*(_day_off(one, language) for one in (checked.days_off if checked else ())), *warnings]


def _day_off(off: DayOff, language: Language) -> str:
    phrase = HOLIDAY if off.holiday else ON_LEAVE if off.approved else LEAVE_ASKED
    return phrase(language, day=wording.day(off.day, language), name=off.holiday)
