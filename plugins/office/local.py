"""The local office: a directory, mailboxes and calendars in PostgreSQL. Nothing leaves the machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import asyncpg

from plugins.base import Attempt, Caller
from plugins.base.errors import NoEffect
from plugins.base.postgres import Pool
from plugins.language.phrases import Phrase
from plugins.language.words import words
from plugins.office.records import Event, Folder, MailQuery, Message, Person, Schedule
from plugins.office.writes import Mail, Meeting

MIGRATIONS = Path(__file__).parent / "migrations"

INTERRUPTED = Phrase(
    "The mail was interrupted before it was sent. Approve it again.",
    "El correo se interrumpió antes de enviarse. Apruébalo de nuevo.",
)

_PEOPLE = "SELECT email, name, department, office FROM office.directory WHERE "
_EVENTS = """SELECT *, (SELECT jsonb_object_agg(email, name) FROM office.directory WHERE email = ANY(calendars)) names
             FROM office.events WHERE NOT cancelled AND calendars @> ARRAY[$1::text] AND """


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

    async def people(self, caller: Caller, name: str) -> list[Person]:
        wanted = words(name)
        return await self._people("NOT room AND words @> $1", wanted) if wanted else []

    async def person(self, caller: Caller, address: str) -> Person | None:
        return next(iter(await self._people("email = lower($1)", address)), None)

    async def manager(self, caller: Caller) -> Person | None:
        managers = await self._people("email = (SELECT manager FROM office.directory WHERE email = $1)", caller.email)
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
        return [_event(row, caller) for row in rows]

    async def event(self, caller: Caller, event_id: str) -> Event | None:
        row = await self.pool.fetchrow(_EVENTS + "id = $2", caller.email, event_id)
        return _event(row, caller) if row else None

    async def schedules(
        self, caller: Caller, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, Schedule]:
        rows = await self.pool.fetch(
            """SELECT email, timezone, ARRAY(
                   SELECT (starts, ends) FROM office.events
                   WHERE NOT cancelled AND calendars @> ARRAY[email] AND ends > $2 AND starts < $3 ORDER BY starts) busy
               FROM office.directory WHERE email = ANY($1)""",
            *(addresses, start, end),
        )
        return {row["email"]: Schedule(busy=row["busy"], timezone=row["timezone"]) for row in rows}

    async def sent(self, attempt: Attempt) -> str | None:
        return attempt.key if await self.message(attempt.caller, attempt.key) else None

    async def send(self, mail: Mail, attempt: Attempt) -> str:
        sender = Person(email=attempt.caller.email, name=attempt.caller.name)
        fields = mail.model_dump(include={"to", "cc", "subject", "body"})
        message = Message(id=attempt.key, sender=sender, at=attempt.now, **fields)
        known = await self._people("email = ANY($1)", [address.lower() for address in mail.recipients])
        received = message.model_copy(update={"unread": True})
        await self.file([(sender.email, "sent", message), *((person.email, "inbox", received) for person in known)])
        return attempt.key

    async def trace(self, attempt: Attempt) -> str | None:
        if sent := await self.sent(attempt):
            return sent
        raise NoEffect.saying(INTERRUPTED, attempt.language)

    async def created(self, attempt: Attempt) -> str | None:
        found: str | None = await self.pool.fetchval("SELECT id FROM office.events WHERE id = $1", attempt.key)
        return found

    async def create(self, meeting: Meeting, attempt: Attempt) -> str:
        event = Event(
            id=attempt.key,
            organizer=Person(email=attempt.caller.email),
            mine=True,
            attendees=tuple(Person(email=address) for address in meeting.attendees),
            room=Person(email=meeting.room) if meeting.room else None,
            **meeting.model_dump(include={"subject", "body", "start", "end", "all_day", "online"}),
        )
        await self.book([event])
        return attempt.key

    async def move(self, caller: Caller, event: Event, start: datetime, end: datetime) -> None:
        moved = "UPDATE office.events SET starts = $3, ends = $4 WHERE id = $1 AND organizer = $2"
        await self.pool.execute(moved, event.id, caller.email, start, end)

    async def cancel(self, caller: Caller, event: Event) -> None:
        cancelled = "UPDATE office.events SET cancelled = true WHERE id = $1 AND organizer = $2"
        await self.pool.execute(cancelled, event.id, caller.email)

    async def forget(self, caller: Caller) -> None:
        """The listing, mailbox and calendar go. As in any mail system, what colleagues have received stays theirs."""
        await self.pool.execute(
            """WITH mail AS (DELETE FROM office.messages WHERE owner = $1),
                    own AS (DELETE FROM office.events WHERE organizer = $1),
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
            """INSERT INTO office.messages VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
               ON CONFLICT DO NOTHING""",
            [(owner, folder, *_columns(message)) for owner, folder, message in copies],
        )

    async def book(self, events: Iterable[Event]) -> None:
        await self.pool.executemany(
            """INSERT INTO office.events
                   (id, organizer, attendees, room, subject, body, starts, ends, all_day, recurring, online)
               VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING""",
            [(*_parties(e), e.subject, e.body, e.start, e.end, e.all_day, e.recurring, e.online) for e in events],
        )


def _columns(m: Message) -> tuple[object, ...]:
    folded = " " + " ".join(words(f"{m.sender.label} {m.subject} {m.body}"))
    return m.id, m.sender.email, m.sender.name, m.to, m.cc, m.subject, m.body, folded, m.at, m.unread


def _parties(event: Event) -> tuple[object, ...]:
    attendees = [person.email.lower() for person in event.attendees]
    return event.id, event.organizer.email, attendees, event.room.email.lower() if event.room else None


def _message(row: asyncpg.Record) -> Message:
    fields = {name: row[name] for name in ("id", "to", "cc", "subject", "body", "at", "unread")}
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
        **{name: row[name] for name in ("id", "subject", "body", "all_day", "recurring", "online")},
    )
