"""The local office: a directory, mailboxes and calendars in PostgreSQL. Nothing leaves the machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import asyncpg

from plugins.base import Attempt, Caller
from plugins.base.errors import NoEffect
from plugins.base.postgres import Pool
from plugins.office.records import Event, Folder, MailQuery, Message, Person, Replies, Response, Schedule
from plugins.office.writes import Mail, Meeting
from plugins.text.phrases import Phrase
from plugins.text.words import words

MIGRATIONS = Path(__file__).parent / "migrations"

INTERRUPTED = Phrase(
    "The mail was interrupted before it was sent. Approve it again.",
    "El correo se interrumpió antes de enviarse. Apruébalo de nuevo.",
)

AUTOMATIC = Phrase("Automatic reply: {subject}", "Respuesta automática: {subject}")

_PEOPLE = "SELECT email, name, department, office FROM office.directory WHERE "
_EVENTS = """SELECT *, (SELECT jsonb_object_agg(email, name) FROM office.directory WHERE email = ANY(calendars)) names,
                    (SELECT response FROM office.responses WHERE email = $1 AND event = e.id) to_event,
                    (SELECT response FROM office.responses WHERE email = $1 AND event = e.series) to_series
             FROM office.events e WHERE NOT cancelled AND calendars @> ARRAY[$1::text] AND """


@dataclass(frozen=True)
class Listing:
    """An entry of the directory."""

    person: Person
    timezone: str
    manager: str | None = None
    room: bool = False


@dataclass(frozen=True)
class LocalOffice:
    pool: Pool
    keeps_order = False

    async def people(self, caller: Caller, name: str) -> list[Person]:
        wanted = words(name)
        return await self._people("NOT room AND words @> $1", wanted) if wanted else []

    async def person(self, caller: Caller, address: str) -> Person | None:
        return next(iter(await self._people("email = lower($1)", address)), None)

    async def manager(self, caller: Caller, address: str | None = None) -> Person | None:
        condition = "email = (SELECT manager FROM office.directory WHERE email = $1)"
        managers = await self._people(condition, address or caller.email)
        return next(iter(managers), None)

    async def reports(self, caller: Caller, address: str) -> list[Person]:
        return await self._people("manager = $1", address)

    async def rooms(self, caller: Caller) -> list[Person]:
        return await self._people("room = $1", True)

    async def _people(self, condition: str, value: object) -> list[Person]:
        return [Person(**row) for row in await self.pool.fetch(f"{_PEOPLE}{condition} ORDER BY words, email", value)]

    async def messages(self, caller: Caller, query: MailQuery) -> list[Message]:
        rows = await self.pool.fetch(
            """SELECT * FROM office.messages
               WHERE owner = $1 AND folder = $2 AND folded LIKE ALL($3) AND ($4::text[] = '{}' OR sender = ANY($4))
                 AND at >= coalesce($5, at) AND coalesce(at < $6, true) AND (unread OR NOT $7)
               ORDER BY at DESC, id LIMIT $8""",
            *(caller.email, query.folder, [f"% {word}%" for word in words(" ".join(query.words))], query.senders),
            *(query.since, query.until, query.unread, query.limit),
        )
        return [_message(row) for row in rows]

    async def message(self, caller: Caller, message_id: str) -> Message | None:
        found = "SELECT * FROM office.messages WHERE owner = $1 AND id = $2"
        row = await self.pool.fetchrow(found, caller.email, message_id)
        return _message(row) if row else None

    async def mark_read(self, caller: Caller, message_id: str) -> None:
        read = "UPDATE office.messages SET unread = false WHERE owner = $1 AND id = $2"
        await self.pool.execute(read, caller.email, message_id)

    async def events(self, caller: Caller, start: datetime, end: datetime) -> list[Event]:
        rows = await self.pool.fetch(
            _EVENTS + "ends > $2 AND starts < $3 ORDER BY starts, id", caller.email, start, end
        )
        return [event for row in rows if (event := _event(row, caller)).response != "decline"]

    async def event(self, caller: Caller, event_id: str) -> Event | None:
        row = await self.pool.fetchrow(_EVENTS + "$2 IN (id, series) ORDER BY starts LIMIT 1", caller.email, event_id)
        if row and row["series"] == event_id:
            return _event(row, caller).model_copy(update={"id": event_id, "response": row["to_series"]})
        return _event(row, caller) if row else None

    async def schedules(
        self, caller: Caller, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, Schedule]:
        rows = await self.pool.fetch(
            """SELECT email, timezone, ARRAY(
                   SELECT (starts, ends) FROM office.events e
                   LEFT JOIN office.responses one ON (one.email, one.event) = (d.email, e.id)
                   LEFT JOIN office.responses whole ON (whole.email, whole.event) = (d.email, e.series)
                   WHERE NOT cancelled AND calendars @> ARRAY[d.email] AND ends > $2 AND starts < $3
                     AND coalesce(one.response, whole.response, '') <> 'decline' ORDER BY starts) busy
               FROM office.directory d WHERE email = ANY($1)""",
            *(addresses, start, end),
        )
        return {row["email"]: Schedule(busy=row["busy"], timezone=row["timezone"]) for row in rows}

    async def sent(self, attempt: Attempt) -> str | None:
        return attempt.key if await self.message(attempt.caller, attempt.key) else None

    async def send(self, mail: Mail, attempt: Attempt) -> str:
        message = _written(mail, attempt)
        known = await self._people("email = ANY($1)", [address.lower() for address in mail.recipients])
        received, me = message.model_copy(update={"unread": True, "bcc": ()}), attempt.caller.email
        copies: list[tuple[str, Folder, Message]] = [(one.email, "inbox", received) for one in known]
        copies += [(me, "inbox", reply) for reply in await self._replies_to(mail, known, attempt)]
        await self.file([(me, "sent", message), *copies])
        return attempt.key

    async def _replies_to(self, mail: Mail, readers: list[Person], attempt: Attempt) -> list[Message]:
        away = """SELECT email, message FROM office.replies WHERE email = ANY($1) AND email <> $2
                  AND $3 >= coalesce(starts, $3) AND coalesce($3 < ends, true)"""
        me, subject = attempt.caller.email, AUTOMATIC(attempt.language, subject=mail.subject)
        texts = {
            row["email"]: row["message"]
            for row in await self.pool.fetch(away, [r.email for r in readers], me, attempt.now)
        }
        common = {"to": (me,), "subject": subject, "at": attempt.now, "unread": True}
        return [
            Message.model_validate({"id": f"{attempt.key}-{n}", "sender": one, "body": texts[one.email], **common})
            for n, one in enumerate(readers)
            if one.email in texts
        ]

    async def saved(self, attempt: Attempt) -> str | None:
        return await self.sent(attempt)

    async def save(self, mail: Mail, attempt: Attempt) -> str:
        await self.file([(attempt.caller.email, "drafts", _written(mail, attempt))])
        return attempt.key

    async def replies(self, caller: Caller) -> Replies | None:
        held = 'SELECT message, outside_message, starts AS start, ends AS "end" FROM office.replies WHERE email = $1'
        row = await self.pool.fetchrow(held, caller.email)
        return Replies(**row) if row else None

    async def set_replies(self, caller: Caller, replies: Replies | None) -> None:
        if replies is None:
            await self.pool.execute("DELETE FROM office.replies WHERE email = $1", caller.email)
            return
        await self.pool.execute(
            """INSERT INTO office.replies VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (email) DO UPDATE SET (message, outside_message, starts, ends) = ($2, $3, $4, $5)""",
            *(caller.email, replies.message, replies.outside_message, replies.start, replies.end),
        )

    async def trace(self, attempt: Attempt) -> str | None:
        if sent := await self.sent(attempt):
            return sent
        raise NoEffect.saying(INTERRUPTED, attempt.language)

    async def created(self, attempt: Attempt) -> str | None:
        made = "SELECT true FROM office.events WHERE $1 IN (id, series) LIMIT 1"
        return attempt.key if await self.pool.fetchval(made, attempt.key) else None

    async def create(self, meeting: Meeting, attempt: Attempt) -> str:
        event = Event(
            id=attempt.key,
            organizer=Person(email=attempt.caller.email),
            mine=True,
            attendees=tuple(Person(email=address) for address in meeting.attendees),
            room=Person(email=meeting.room) if meeting.room else None,
            **meeting.model_dump(include={"subject", "body", "start", "end", "all_day", "online"}),
        )
        series = {"recurring": True, "series": attempt.key}
        occurrences = (
            event.model_copy(update={"id": f"{attempt.key}-{n}", "start": start, "end": end, **series})
            for n, (start, end) in enumerate(meeting.periods, 1)
        )
        await self.book(occurrences if meeting.recurrence else [event])
        return attempt.key

    async def move(self, caller: Caller, event: Event, start: datetime, end: datetime) -> None:
        moved = "UPDATE office.events SET starts = $3, ends = $4 WHERE id = $1 AND organizer = $2"
        await self.pool.execute(moved, event.id, caller.email, start, end)

    async def cancel(self, caller: Caller, event: Event) -> None:
        cancelled = "UPDATE office.events SET cancelled = true WHERE $1 IN (id, series) AND organizer = $2"
        await self.pool.execute(cancelled, event.id, caller.email)

    async def respond(self, caller: Caller, event: Event, response: Response, comment: str) -> None:
        """The comment reaches the organiser in Conserje's own notification."""
        await self.pool.execute(
            """WITH singly AS (DELETE FROM office.responses
                               WHERE email = $1 AND event IN (SELECT id FROM office.events WHERE series = $2))
               INSERT INTO office.responses VALUES ($1, $2, $3)
               ON CONFLICT (email, event) DO UPDATE SET response = $3""",
            *(caller.email, event.id, response),
        )

    async def forget(self, caller: Caller) -> None:
        """The listing, mailbox and calendar go. As in any mail system, what colleagues have received stays theirs."""
        await self.pool.execute(
            """WITH mail AS (DELETE FROM office.messages WHERE owner = $1),
                    own AS (DELETE FROM office.events WHERE organizer = $1),
                    answers AS (DELETE FROM office.responses WHERE email = $1),
                    automatic AS (DELETE FROM office.replies WHERE email = $1),
                    listing AS (DELETE FROM office.directory WHERE email = $1),
                    reports AS (UPDATE office.directory SET manager = NULL WHERE manager = $1 AND email <> $1)
               UPDATE office.events SET attendees = array_remove(attendees, $1)
               WHERE organizer <> $1 AND $1 = ANY(attendees)""",
            caller.email,
        )

    async def enrol(self, listings: Iterable[Listing]) -> None:
        await self.pool.executemany(
            "INSERT INTO office.directory VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
            [
                (p.email, p.name, words(p.name), p.department, p.office, entry.timezone, entry.manager, entry.room)
                for entry in listings
                for p in [entry.person]
            ],
        )

    async def file(self, copies: Iterable[tuple[str, Folder, Message]]) -> None:
        """Put each message in an owner's folder, all or none."""
        await self.pool.executemany(
            """INSERT INTO office.messages VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
               ON CONFLICT DO NOTHING""",
            [(owner, folder, *_columns(message)) for owner, folder, message in copies],
        )

    async def book(self, events: Iterable[Event]) -> None:
        await self.pool.executemany(
            """INSERT INTO office.events
                   (id, organizer, attendees, room, subject, body, starts, ends, all_day, recurring, online, series)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING""",
            [
                (*_parties(e), e.subject, e.body, e.start, e.end, e.all_day, e.recurring, e.online, e.series)
                for e in events
            ],
        )


def _written(mail: Mail, attempt: Attempt) -> Message:
    sender = Person(email=attempt.caller.email, name=attempt.caller.name)
    fields = mail.model_dump(include={"to", "cc", "bcc", "subject", "body", "attachments"})
    return Message(id=attempt.key, sender=sender, at=attempt.now, **fields)


def _columns(m: Message) -> tuple[object, ...]:
    folded = " " + " ".join(words(f"{m.sender.label} {m.subject} {m.body}"))
    files = [one.model_dump(mode="json") for one in m.attachments]
    return m.id, m.sender.email, m.sender.name, m.to, m.cc, m.subject, m.body, folded, m.at, m.unread, m.bcc, files


def _parties(event: Event) -> tuple[object, ...]:
    attendees = [person.email.lower() for person in event.attendees]
    return event.id, event.organizer.email, attendees, event.room.email.lower() if event.room else None


def _message(row: asyncpg.Record) -> Message:
    fields = {name: row[name] for name in ("id", "to", "cc", "bcc", "subject", "body", "at", "unread", "attachments")}
    return Message(sender=Person(email=row["sender"], name=row["sender_name"]), **fields)


def _event(row: asyncpg.Record, caller: Caller) -> Event:
    def person(address: str) -> Person:
        return Person(email=address, name=(row["names"] or {}).get(address, ""))

    return Event(
        start=row["starts"],
        end=row["ends"],
        organizer=person(row["organizer"]),
        mine=row["organizer"] == caller.email,
        attendees=tuple(map(person, row["attendees"])),
        room=person(row["room"]) if row["room"] else None,
        response=row["to_event"] or row["to_series"],
        **{name: row[name] for name in ("id", "subject", "body", "all_day", "recurring", "online", "series")},
    )
