"""News for a person, pushed to their private chat: a request to decide, a decision, a reply to an escalation."""

import logging
from contextlib import suppress
from dataclasses import dataclass

from app.channels.teams import cards, messages
from app.channels.teams.connector import Chat, Gone, Rejected
from app.channels.teams.context import Context
from app.core.results import Message
from plugins.base.errors import ConserjeError
from plugins.base.postgres import Pool
from plugins.text.phrases import Language

log = logging.getLogger("conserje")

BATCH = 50

# Each person's oldest, so that their news keeps its order and nobody's failures hold up the rest.
_WAITING = """
    SELECT * FROM (
        SELECT DISTINCT ON (m.user_id) m.id, text, choices, created_at, escalation_id, language,
            object_id, service_url, chat
        FROM conserje.messages m JOIN teams.accounts USING (user_id) JOIN conserje.people p ON p.id = m.user_id
        WHERE NOT delivered AND active AND chat IS NOT NULL
            AND NOT EXISTS (SELECT FROM teams.news WHERE message_id = m.id)
        ORDER BY m.user_id, created_at) oldest
    ORDER BY random() LIMIT $1"""
# Those with news and no known chat, each tried once a day. The service URL is the last that a token vouched for.
_UNREACHED = """
    SELECT DISTINCT user_id, i.object_id,
        coalesce(a.service_url, (SELECT service_url FROM teams.accounts ORDER BY seen_at DESC LIMIT 1)) AS service_url
    FROM conserje.messages m JOIN server.identities i USING (user_id) LEFT JOIN teams.accounts a USING (user_id)
        JOIN conserje.people p ON p.id = user_id
    WHERE NOT delivered AND active AND chat IS NULL AND EXISTS (SELECT FROM teams.accounts)
        AND NOT EXISTS (SELECT FROM teams.handled WHERE digest = sha256(convert_to($2 || user_id, 'UTF8')))
    LIMIT $1"""
_TRIED = "open a chat with "


@dataclass(frozen=True)
class News:
    context: Context

    async def open_chats(self) -> None:
        """Teams often says nothing of an install by policy, yet opens a chat with anyone who has the app."""
        connector, store = self.context.connector, self.context.store
        for user_id, object_id, service_url in await store.pool.fetch(_UNREACHED, BATCH, _TRIED):
            with suppress(Gone, Rejected):
                chat = await connector.private_chat(service_url, object_id)
                member = await connector.member(chat, object_id)
                await store.remember(user_id, object_id, member.id, service_url, chat.id)
            await store.first_time(_TRIED + user_id)

    async def push(self) -> None:
        for row in await self.context.store.pool.fetch(_WAITING, BATCH):
            message = Message(**{name: row[name] for name in Message.model_fields})
            try:
                chat = Chat(service_url=row["service_url"], id=row["chat"])
                await self._send(message, chat, row["language"], row["escalation_id"])
            except (Gone, Rejected):  # It stays unread, for their next message or the web page.
                await self.context.store.forget_chat(row["object_id"])
            except ConserjeError as error:
                log.warning("News for someone in Teams is still waiting: %s", error)

    async def _send(self, message: Message, chat: Chat, language: Language, thread: str | None) -> None:
        """The claim commits only once Teams has the card, and until then it holds off any other replica."""
        async with self.context.store.pool.acquire() as connection, connection.transaction():
            claim = "INSERT INTO teams.news VALUES ($1) ON CONFLICT DO NOTHING RETURNING true"
            if await connection.fetchval(claim, message.id):
                card = messages.with_card(cards.news_card(message, language, thread), message.text)
                await self.context.connector.send(chat, card)
                await connection.execute("UPDATE conserje.messages SET delivered = true WHERE id = $1", message.id)


async def hand_back(pool: Pool, news: tuple[Message, ...]) -> None:
    """News that came attached to an answer goes the way of all other news."""
    if news:
        await pool.execute(
            """UPDATE conserje.messages m SET delivered = false
               WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM teams.news WHERE message_id = m.id)""",
            [message.id for message in news],
        )
