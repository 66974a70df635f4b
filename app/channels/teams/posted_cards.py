"""The proposal cards that are out there, kept true to their proposals wherever those are decided."""

import logging
from dataclasses import dataclass

from microsoft_teams.api.activities.message import MessageActivityInput

from app.channels.teams import cards, messages
from app.channels.teams.connector import Chat, Gone, Rejected
from app.channels.teams.context import Context
from app.channels.teams.elements import Card
from app.core.results import Proposal
from plugins.base import Caller
from plugins.base.errors import ConserjeError

log = logging.getLogger("conserje")

BATCH = 50
_OPEN = ("pending", "executing", "unknown")


@dataclass(frozen=True)
class Board:
    context: Context

    def card(self, caller: Caller, proposal: Proposal, problem: str | None = None) -> Card:
        return cards.proposal_card(proposal, caller.zone, self.context.page(proposal.run_id), problem)

    def message(self, caller: Caller, proposal: Proposal, problem: str | None = None) -> MessageActivityInput:
        return messages.with_card(self.card(caller, proposal, problem), proposal.preview.title)

    async def pin(self, caller: Caller, chat: Chat, activity_id: str, proposal: Proposal, *, drawn: bool) -> None:
        """Record which proposal a message stands for. One that is not `drawn` yet is left to `refresh`."""
        await self.context.store.pool.execute(
            """INSERT INTO teams.cards SELECT user_id, $2, $3, $4, id, $6 FROM conserje.proposals
               WHERE user_id = $1 AND id = $5
               ON CONFLICT (user_id, chat, activity_id) DO UPDATE SET proposal_id = $5, shown = $6, live = true""",
            caller.id,
            chat.service_url,
            chat.id,
            activity_id,
            proposal.id,
            _look(proposal) if drawn else "",
        )

    async def draw(
        self, caller: Caller, chat: Chat, activity_id: str, proposal: Proposal, problem: str | None = None
    ) -> None:
        """If this overwrites something newer, the record shows that, and `refresh` mends it."""
        await self.context.connector.update(chat, activity_id, self.message(caller, proposal, problem))
        await self.context.store.pool.execute(
            """UPDATE teams.cards SET shown = $4, live = $5 OR proposal_id <> $6
               WHERE user_id = $1 AND chat = $2 AND activity_id = $3""",
            caller.id,
            chat.id,
            activity_id,
            _look(proposal),
            proposal.state in _OPEN,
            proposal.id,
        )

    async def refresh(self) -> None:
        rows = await self.context.store.pool.fetch(
            """SELECT c.user_id, service_url, chat, activity_id, proposal_id
               FROM teams.cards c JOIN conserje.proposals p ON p.id = proposal_id
               WHERE live AND shown <> p.id || ' ' || p.state ORDER BY random() LIMIT $1""",
            BATCH,
        )
        for user_id, service_url, chat, activity_id, proposal_id in rows:
            try:
                await self._redraw(user_id, Chat(service_url=service_url, id=chat), activity_id, proposal_id)
            except ConserjeError as error:
                log.warning("A Teams card is still out of date: %s", error)

    async def _redraw(self, user_id: str, chat: Chat, activity_id: str, proposal_id: str) -> None:
        owner = await self.context.server.identities.people.by_id(user_id, inactive=True)
        proposal = await self.context.server.assistant.approvals.proposals.get(user_id, proposal_id)
        try:
            await self.draw(owner, chat, activity_id, proposal)
        except (Gone, Rejected):
            query = "DELETE FROM teams.cards WHERE user_id = $1 AND chat = $2 AND activity_id = $3"
            await self.context.store.pool.execute(query, user_id, chat.id, activity_id)


def _look(proposal: Proposal) -> str:
    return f"{proposal.id} {proposal.state}"
