"""What the bot's parts share, and where an activity came from."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from app.channels.teams import messages
from app.channels.teams.connector import Chat, Connector
from app.channels.teams.store import Store
from app.jobs import Ask, Choose, Decide, Ticket
from app.wiring.server import Server
from plugins.base import Record
from plugins.text.phrases import Language

CHANNEL = "teams"

Id = Annotated[str, Field(pattern=r"^[!-~]{1,512}$")]


class Sender(Record):
    """Who wrote or clicked, and where. It is stored with a job, to address the reply."""

    object_id: Id
    teams_id: Id
    chat: Chat
    private: bool
    activity_id: Id
    clicked: Id | None = None
    """The message whose button or thumb was pressed."""
    language: Language
    """Their Teams client's, for what is said before they are known."""
    timezone: str | None = None
    """Their device's."""


@dataclass(frozen=True)
class Context:
    server: Server
    connector: Connector
    store: Store

    def page(self, run_id: str) -> str | None:
        """Where the web page shows a run. It checks access anew."""
        url = self.server.settings.public_url
        return f"{url.rstrip('/')}/#/runs/{run_id}" if url else None

    async def submit(self, work: Ask | Choose | Decide, sender: Sender) -> None:
        ticket = Ticket(
            channel=CHANNEL,
            sender=sender.object_id,
            key=f"{sender.chat.id} {sender.activity_id}",  # A message's id is unique only within its chat.
            thread=await self.store.thread(sender.object_id, sender.chat, sender.private),
            reply_to=sender.model_dump(mode="json"),
        )
        await self.server.jobs.submit(work, ticket)

    async def say(self, chat: Chat, words: str) -> None:
        await self.connector.send(chat, messages.sentence(words))

    async def private_chat(self, sender: Sender) -> Chat:
        if sender.private:
            return sender.chat
        return await self.connector.private_chat(sender.chat.service_url, sender.teams_id)

    async def remember(self, user_id: str, sender: Sender) -> None:
        chat = sender.chat.id if sender.private else None
        await self.store.remember(user_id, sender.object_id, sender.teams_id, sender.chat.service_url, chat)

    async def first_time(self, sender: Sender) -> bool:
        """False for a redelivery. Only for what is not a job: the queue knows its own."""
        return await self.store.first_time(f"{sender.object_id} {sender.chat.id} {sender.activity_id}")
