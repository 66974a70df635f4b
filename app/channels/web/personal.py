"""The caller's own things: notifications, memory, escalations, mail, calendar and colleagues."""

from datetime import date, datetime, time, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from app.channels.web.asker import Asker, Counted, Serving
from app.channels.web.shapes import Text
from app.core.records import Memory
from app.core.results import Answer
from app.core.views import Escalation, Notification
from app.wiring.server import Server
from plugins.base import Caller
from plugins.base.errors import NotFound
from plugins.office import habits
from plugins.office.local import LocalOffice
from plugins.office.records import Event, Folder, MailQuery, Message, Person

routes = APIRouter(prefix="/api", tags=["personal"])
Limit = Annotated[int, Query(ge=1, le=1000, description="How many of the newest mails.")]
Start = Annotated[date | None, Query(ge=date(1970, 1, 1), le=date(9000, 1, 1), description="By default, today.")]
SUGGESTED = 8


class Remembered(Memory):
    subject: str | None
    """What an episode was about."""
    effects: list[str]
    """What Conserje's own rules make of a preference. With none, only a model may heed it."""


class Mail(Message):
    address: str = Field(serialization_alias="from")


@routes.get("/notifications")
async def list_notifications(caller: Asker, server: Serving) -> list[Notification]:
    return await server.assistant.messages.latest(caller.id, caller.language)


@routes.post("/notifications/read", status_code=204)
async def read_notifications(caller: Asker, server: Serving) -> None:
    await server.assistant.messages.mark_read(caller.id)


@routes.post("/notifications/{message_id}/choices/{index}")
async def choose(message_id: str, index: int, caller: Counted, server: Serving) -> Answer:
    """Make a proposal of one of a notification's choices, counted from 0."""
    return await server.assistant.choose(caller, message_id, index)


@routes.get("/memory")
async def list_memories(caller: Asker, server: Serving) -> list[Remembered]:
    memories = server.assistant.memories
    subjects = await memories.subjects(caller.id)
    return [
        Remembered(
            **dict(one),
            subject=subjects.get(one.id),
            effects=[] if one.tool else habits.effects(one.text, caller.language),
        )
        for one in await memories.of(caller.id)
    ]


@routes.post("/memory")
async def add_preference(body: Text, caller: Asker, server: Serving) -> list[Remembered]:
    await server.assistant.prefer(caller, body.text)
    return await list_memories(caller, server)


@routes.delete("/memory")
async def erase_memories(caller: Asker, server: Serving) -> dict[str, int]:
    return {"erased": await server.assistant.memories.erase(caller.id, None)}


@routes.delete("/memory/{memory_id}")
async def erase_memory(memory_id: str, caller: Asker, server: Serving) -> dict[str, int]:
    return {"erased": await server.assistant.memories.erase(caller.id, memory_id)}


@routes.get("/escalations")
async def list_escalations(caller: Asker, server: Serving, closed: bool = False) -> list[Escalation]:
    """The caller's own, and those that were handed to their groups."""
    return await server.assistant.escalations.visible_to(caller, closed=closed)


@routes.post("/escalations/{escalation_id}/reply")
async def reply_to_escalation(escalation_id: str, body: Text, caller: Counted, server: Serving) -> Escalation:
    return await server.assistant.reply(caller, escalation_id, body.text)


@routes.post("/escalations/{escalation_id}/close")
async def close_escalation(escalation_id: str, caller: Asker, server: Serving) -> Escalation:
    return await server.assistant.escalations.close(caller, escalation_id)


@routes.get("/inbox")
async def inbox(caller: Counted, server: Serving, limit: Limit = 20) -> list[Mail]:
    """Oldest first."""
    return await _mail(server, caller, "inbox", limit)


@routes.post("/inbox/{message_id}/read", status_code=204)
async def read_mail(message_id: str, caller: Asker, server: Serving) -> None:
    if not isinstance(office := await server.office(), LocalOffice):
        raise NotFound("Only the local office's mail is marked as read here. Use Outlook.")
    await office.mark_read(caller, message_id)


@routes.get("/outbox")
async def outbox(caller: Counted, server: Serving, limit: Limit = 100) -> list[Mail]:
    """Oldest first."""
    return await _mail(server, caller, "sent", limit)


@routes.get("/drafts")
async def drafts(caller: Counted, server: Serving, limit: Limit = 100) -> list[Mail]:
    """Oldest first."""
    return await _mail(server, caller, "drafts", limit)


@routes.get("/calendar")
async def calendar(
    caller: Counted, server: Serving, days: Annotated[int, Query(ge=1, le=366)] = 14, start: Start = None
) -> list[Event]:
    first = datetime.combine(start or server.resources.clock().astimezone(caller.zone).date(), time(0), caller.zone)
    return await (await server.office()).events(caller, first, first + timedelta(days=days))


@routes.get("/directory")
async def find_colleagues(q: Annotated[str, Query(max_length=100)], caller: Asker, server: Serving) -> list[Person]:
    """A few people with a name or an address that begins with each word typed."""
    listed = await (await server.office()).people(caller, q)
    known = [Person(email=one.email, name=one.name) for one in await server.identities.people.beginning(q, SUGGESTED)]
    return [*listed, *(one for one in known if all(one.email != other.email for other in listed))][:SUGGESTED]


@routes.get("/rooms")
async def list_rooms(caller: Asker, server: Serving) -> list[Person]:
    return await (await server.office()).rooms(caller)


async def _mail(server: Server, caller: Caller, folder: Folder, limit: int) -> list[Mail]:
    messages = await (await server.office()).messages(caller, MailQuery(folder=folder, limit=limit))
    return [Mail(**dict(message), address=message.sender.email) for message in reversed(messages)]
