"""Mail as `.eml` and calendars as `.ics`, which any mail or calendar program opens."""

import hashlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr
from zoneinfo import ZoneInfo

import icalendar

from plugins.office.records import Event, Message, Person
from plugins.office.wording import one_line

_HEADER_LENGTH = 900
_UNFOLDED = 60


class _Text(icalendar.vText):
    """The library takes the `\\N` of `C:\\New` for a line break."""

    def to_ical(self) -> bytes:
        return re.sub(r"\r\n?|\n", r"\\n", re.sub(r"[\\;,]", r"\\\g<0>", self)).encode()


def stable_name(item_id: str) -> str:
    """An id that is safe in a file name or a header."""
    return hashlib.sha256(item_id.encode()).hexdigest()[:16]


def as_eml(message: Message) -> bytes:
    mail = EmailMessage(SMTP.clone(refold_source="none"))
    name, subject = (one_line(text, _HEADER_LENGTH) for text in (message.sender.name, message.subject))
    # Text that looks like an encoded word would be decoded, line breaks and all, unless it is itself encoded.
    if "=?" in name:
        mail.set_raw("From", f"{Header(name, 'utf-8').encode()} <{message.sender.email}>")
    else:
        mail["From"] = formataddr((name, message.sender.email))
    for header, addresses in (("To", message.to), ("Cc", message.cc), ("Bcc", message.bcc)):
        if addresses:
            mail[header] = ", ".join(addresses)
    # A long one can gain a space where it is folded.
    if "=?" in subject or len(subject) > _UNFOLDED:
        mail.set_raw("Subject", Header(subject, "utf-8", header_name="Subject").encode())
    else:
        mail["Subject"] = subject
    mail["Date"] = message.at
    mail["Message-ID"] = f"<{stable_name(message.id)}@conserje.invalid>"
    mail.set_content(message.body)
    for file in message.attachments:
        mail.add_attachment(file.content, maintype="text", subtype="csv", filename=file.name)
    return mail.as_bytes()


def as_ics(events: Iterable[Event], zone: ZoneInfo, now: datetime) -> bytes:
    calendar = icalendar.Calendar(version="2.0", prodid="-//Conserje//EN")
    for event in events:
        calendar.add_component(_component(event, zone, now))
    return bytes(calendar.to_ical())


def _component(event: Event, zone: ZoneInfo, now: datetime) -> icalendar.Event:
    entry = icalendar.Event()
    for name, moment in (("dtstart", event.start), ("dtend", event.end)):
        entry.add(name, moment.astimezone(zone).date() if event.all_day else moment.astimezone(UTC))
    entry.add("uid", f"{stable_name(event.id)}@conserje.invalid")
    entry.add("dtstamp", now.astimezone(UTC))
    for name, text in (
        ("summary", event.subject),
        ("description", event.body),
        ("location", event.room and event.room.name),
    ):
        if text:
            entry.add(name, _Text(text))
    _add_person(entry, "organizer", event.organizer)
    for person in event.attendees:
        _add_person(entry, "attendee", person)
    return entry


def _add_person(entry: icalendar.Event, role: str, person: Person) -> None:
    entry.add(role, f"mailto:{person.email}", parameters={"CN": one_line(person.name, 200)} if person.name else {})
