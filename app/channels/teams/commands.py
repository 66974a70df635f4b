"""What needs no run: the welcome, the menu's commands, and thumbs up or down."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from microsoft_teams.api.activities.invoke.message.submit_action import MessageSubmitActionValue

from app.assistant import MAX_CHARACTERS
from app.channels.teams import cards, menu, messages, wording
from app.channels.teams.context import Context, Sender
from app.channels.teams.posted_cards import Board
from app.channels.teams.signin import SignIn
from app.core.failures import for_employee
from plugins.base import Caller
from plugins.base.errors import ConserjeError, Forbidden, SignInRequired
from plugins.text.words import words

Command = Callable[[Sender], Awaitable[None]]

MAX_LISTED = 10
LONGEST_COMMAND = 40


@dataclass(frozen=True)
class Courtesies:
    context: Context
    sign_in: SignIn
    board: Board

    def command(self, text: str) -> Command | None:
        commands = {menu.NEW: self._start_afresh, menu.PENDING: self._list_pending, menu.SIGN_OUT: self._sign_out}
        said = words(text) if len(text) <= LONGEST_COMMAND else []
        return next((command for titles, command in commands.items() if said in map(words, titles)), None)

    async def welcome(self, sender: Sender) -> None:
        language = sender.language
        with suppress(ConserjeError):
            if sender.private and (person := await self._recognised(sender)):
                language = person.language
        # One install can be announced twice, in two kinds of activity.
        if await self.context.store.first_time(f"welcome {sender.chat.id}"):
            await self.context.say(sender.chat, wording.WELCOME(language))

    async def feedback(self, sender: Sender, value: MessageSubmitActionValue) -> None:
        """Only the person who asked can rate an answer. A thumb down brings the offer of a person."""
        context = self.context
        run_id = await context.store.run_of(sender.object_id, sender.chat, sender.clicked or "")
        if not (run_id and (user_id := await context.store.user_id(sender.object_id))):
            return
        owner, comment = await context.server.identities.people.by_id(user_id), _comment(value.feedback)
        await context.server.assistant.rate(owner, run_id, value.reaction == "like", comment or None)
        if value.reaction == "dislike":
            run = await context.server.assistant.runs.get(user_id, run_id)
            card = cards.dispute_card(run, sender.language, comment, shared=context.server.settings.share_gaps)
            message = messages.with_card(card, wording.OFFER_A_PERSON(sender.language))
            await context.connector.send(await context.private_chat(sender), message)

    async def _recognised(self, sender: Sender) -> Caller | None:
        """Let news reach someone for whom an administrator installed the app. It gives them no access."""
        member = await self.context.connector.member(sender.chat, sender.teams_id)
        person = await self.context.server.identities.known_as(member.user_principal_name, member.email)
        bound = await self.context.server.identities.object_id(person.id)
        if member.user_role != "user" or bound not in (None, sender.object_id):
            return None
        await self.context.remember(person.id, sender)
        return person

    async def _start_afresh(self, sender: Sender) -> None:
        await self.context.store.start_afresh(sender.object_id)
        await self.context.say(sender.chat, wording.STARTED_AFRESH(sender.language))

    async def _sign_out(self, sender: Sender) -> None:
        await self.sign_in.sign_out(sender)
        await self.context.say(sender.chat, wording.SIGNED_OUT(sender.language))

    async def _list_pending(self, sender: Sender) -> None:
        try:
            caller = await self.sign_in.caller(sender)
        except SignInRequired:
            await self.context.say(sender.chat, wording.SIGN_IN_FIRST(sender.language))
            return await self.sign_in.prompt(sender)
        except Forbidden as error:
            return await self.context.say(sender.chat, for_employee(error)[sender.language])
        if not (waiting := await self.context.server.assistant.approvals.open(caller)):
            await self.context.say(sender.chat, wording.NOTHING_PENDING(sender.language))
        for proposal in waiting[-MAX_LISTED:]:
            activity_id = await self.context.connector.send(sender.chat, self.board.message(caller, proposal))
            await self.board.pin(caller, sender.chat, activity_id, proposal, drawn=True)


def _comment(feedback: str) -> str:
    try:
        return str(json.loads(feedback)["feedbackText"] or "").strip()[:MAX_CHARACTERS]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
