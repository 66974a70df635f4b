"""What a card's buttons do. A click names a verb and an id, and neither is trusted."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from app.channels.teams import cards, forms, messages, threads, wording
from app.channels.teams.context import Context, Sender
from app.channels.teams.elements import CARD_TYPE, Card, fits
from app.channels.teams.posted_cards import Board
from app.channels.teams.signin import SignIn
from app.core.failures import for_employee
from app.core.results import Proposal
from app.jobs import Choose, Decide
from plugins.base import Caller
from plugins.base.errors import Conflict, ConserjeError, NotFound, SignInRequired

Reply = dict[str, Any]

_SUBJECT = re.compile(r"([\w-]{1,64})(?:\.(\d{1,2}))?", re.ASCII)


@dataclass(frozen=True)
class Click:
    sender: Sender
    user_id: str
    """Whose account this is: enough to refuse a click. Granting one takes `SignIn.caller`."""
    activity_id: str
    verb: str
    subject: str
    index: int
    typed: forms.Typed


@dataclass(frozen=True)
class Buttons:
    context: Context
    sign_in: SignIn
    board: Board

    async def press(self, sender: Sender, verb: str, data: forms.Typed) -> Reply:
        handler, subject = self._handlers.get(verb), _SUBJECT.fullmatch(str(data.get("id")))
        user_id = await self.context.store.user_id(sender.object_id)
        # Cards are only ever sent in private. One that was forwarded must not be redrawn where others read it.
        if not (handler and subject and user_id and sender.private and sender.clicked):
            return _notice(wording.NOT_YOURS(sender.language))
        try:
            return await handler(Click(sender, user_id, sender.clicked, verb, subject[1], int(subject[2] or 0), data))
        except NotFound:
            return _notice(wording.NOT_YOURS(sender.language))
        except SignInRequired:
            await self.sign_in.prompt(sender)
            return _notice(wording.SIGN_IN_FIRST(sender.language))
        except ConserjeError as error:
            return _notice(for_employee(error)[sender.language])

    def still_working(self, sender: Sender) -> Reply:
        return _notice(wording.ACCEPTED(sender.language))

    async def show_late(self, sender: Sender, reply: Reply) -> None:
        """A reply for which Teams has stopped waiting."""
        if reply["type"] == CARD_TYPE and sender.clicked:
            message = messages.with_card(reply["value"], wording.UPDATED(sender.language))
            await self.context.connector.update(sender.chat, sender.clicked, message)
        elif sender.private and reply != self.still_working(sender):
            await self.context.say(sender.chat, reply["value"])

    @property
    def _handlers(self) -> dict[str, Callable[[Click], Awaitable[Reply]]]:
        return {
            "approve": self._decide,
            "reject": self._decide,
            "edit": self._edit,
            "save": self._save,
            "show": self._show,
            "happened": self._settle,
            "did_not_happen": self._settle,
            "choose": self._choose,
            "dispute": self._dispute,
            "ask_person": self._ask_person,
            "thread": self._thread,
            "reply": self._thread,
            "close": self._thread,
        }

    async def _decide(self, click: Click) -> Reply:
        """Only the worker replaces the card: one in this reply could arrive after the outcome, and hide it."""
        proposal = await self._proposal(click)
        await self.context.submit(Decide(proposal_id=proposal.id, approve=click.verb == "approve"), click.sender)
        return _notice(wording.ACCEPTED(proposal.language))

    async def _choose(self, click: Click) -> Reply:
        message = await self.context.server.assistant.messages.get(click.user_id, click.subject)
        await self.context.submit(Choose(message_id=message.id, index=click.index), click.sender)
        return _notice(wording.ACCEPTED(click.sender.language))

    async def _edit(self, click: Click) -> Reply:
        proposal, caller = await self._proposal(click), await self.sign_in.caller(click.sender)
        if proposal.state != "pending":
            return await self._replace(click, caller, proposal)
        return _form(forms.form_card(proposal, caller.zone), proposal)

    async def _save(self, click: Click) -> Reply:
        proposal, caller = await self._proposal(click), await self.sign_in.caller(click.sender)
        if proposal.state == "pending" and (changes := forms.changes(proposal, caller.zone, click.typed)):
            try:
                await self.context.server.assistant.approvals.edit(caller, proposal.id, changes)
            except Conflict:
                pass  # It was decided meanwhile, or this click came twice.
            except SignInRequired:
                raise
            except ConserjeError as error:
                problem = for_employee(error)[proposal.language]
                return _form(forms.form_card(proposal, caller.zone, click.typed, problem), proposal)
        return await self._replace(click, caller, await self._latest(await self._proposal(click)))

    async def _show(self, click: Click) -> Reply:
        proposal = await self._proposal(click)
        return await self._replace(click, await self.sign_in.caller(click.sender), proposal)

    async def _settle(self, click: Click) -> Reply:
        proposal, caller = await self._proposal(click), await self.sign_in.caller(click.sender)
        with suppress(Conflict):
            await self.context.server.assistant.approvals.settle(caller, proposal.id, click.verb == "happened")
        if (proposal := await self._proposal(click)).state == "done":
            # Approving what is done does nothing more than go on with the rest of its plan.
            await self.context.submit(Decide(proposal_id=proposal.id, approve=True), click.sender)
        return await self._replace(click, caller, proposal)

    async def _dispute(self, click: Click) -> Reply:
        caller, language = await self.sign_in.caller(click.sender), click.sender.language
        filed = await self.context.server.assistant.dispute(caller, click.subject, str(click.typed.get("note") or ""))
        card = cards.disputed_card(filed.group, language)
        with suppress(ConserjeError):
            message = messages.with_card(card, wording.PASSED_ON(language, group=filed.group))
            await self.context.connector.update(click.sender.chat, click.activity_id, message)
        return _card(card)

    async def _ask_person(self, click: Click) -> Reply:
        caller = await self.sign_in.caller(click.sender)
        return await self._replace(click, caller, await self.context.server.assistant.ask_person(caller, click.subject))

    async def _thread(self, click: Click) -> Reply:
        """It is shown in this reply alone, so that each reading checks who may."""
        caller, language = await self.sign_in.caller(click.sender), click.sender.language
        assistant, words = self.context.server.assistant, str(click.typed.get("reply") or "").strip()
        thread = await assistant.escalations.get(caller, click.subject)
        again = [(reply.by, reply.text) for reply in thread.replies[-1:]] == [(caller.email, words)]  # a double click
        if (click.verb == "reply" or (click.verb == "close" and words)) and not again:
            thread = await assistant.reply(caller, thread.id, words)
        if click.verb == "close":
            thread = await assistant.escalations.close(caller, thread.id)
        group = assistant.roster.groups.get(thread.group)
        return _card(threads.thread_card(thread, group.name(language) if group else thread.group, caller, language))

    async def _proposal(self, click: Click) -> Proposal:
        return await self.context.server.proposal(click.user_id, click.subject)

    async def _latest(self, proposal: Proposal) -> Proposal:
        """What an edit made of it."""
        if proposal.state != "superseded":
            return proposal
        siblings = await self.context.server.assistant.approvals.proposals.of_runs([proposal.run_id])
        return [one for one in siblings if (one.task_id, one.tool) == (proposal.task_id, proposal.tool)][-1]

    async def _replace(self, click: Click, caller: Caller, proposal: Proposal) -> Reply:
        """The reply changes the card in this client at once; the update changes it everywhere."""
        await self.board.pin(caller, click.sender.chat, click.activity_id, proposal, drawn=False)
        with suppress(ConserjeError):
            await self.board.draw(caller, click.sender.chat, click.activity_id, proposal)
        return _card(self.board.card(caller, proposal))


def _form(card: Card, proposal: Proposal) -> Reply:
    return _card(card) if fits(card) else _notice(wording.TOO_LONG_TO_EDIT(proposal.language))


def _card(card: Card) -> Reply:
    return {"statusCode": 200, "type": CARD_TYPE, "value": card}


def _notice(words: str) -> Reply:
    return {"statusCode": 200, "type": "application/vnd.microsoft.activity.message", "value": words}
