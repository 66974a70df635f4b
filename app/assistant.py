"""The one façade. Every channel asks, decides and reads history through it."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from app.approvals import Approvals, derived_id
from app.archive import Archive
from app.core.budget import Budget, LimitReached
from app.core.contracts import Conversation, Plan, Task
from app.core.failures import explain, for_employee
from app.core.results import Answer, Decision, Exchange, Proposal, TeamRequest
from app.core.roster import Roster
from app.core.turn import Turn, Watcher
from app.core.views import Escalation
from app.store.conversations import Conversations
from app.store.escalations import Escalations, Referral
from app.store.memory import RECALLED_EPISODES, Memories
from app.store.messages import Messages
from app.store.runs import Runs
from app.team.answering.wording import REST_FAILED
from app.team.running.conversation import with_receipts
from plugins.base import Caller, Finding, State, new_id
from plugins.base.errors import Conflict, InvalidInput, NotFound, TooLarge, Unavailable
from plugins.base.postgres import storable
from plugins.language.detection import detect
from plugins.text.phrases import Phrase

if TYPE_CHECKING:
    from app.team.running.runner import Runner

MAX_CHARACTERS = 8000
CONTINUATIONS_AT_ONCE = 2
"""Each holds a pooled connection for as long as it runs."""
_TOO_LONG = Phrase(
    "That is too long: the limit is {limit:,} characters. Shorten it.",
    "Es demasiado largo: el límite es de {limit} caracteres. Acórtalo.",
)
_NOT_AWAITED = Phrase(
    "This request no longer awaits you: it has been decided or withdrawn.",
    "Esta solicitud ya no está pendiente de ti: se ha resuelto o se ha retirado.",
)
_EMPTY = Phrase("Type something first.", "Escribe algo primero.")


@dataclass(frozen=True)
class Assistant:
    roster: Roster
    runner: Callable[[], Runner]
    """Called only when needed: it loads Semantic Kernel."""
    approvals: Approvals
    archive: Archive
    runs: Runs
    conversations: Conversations
    memories: Memories
    messages: Messages
    escalations: Escalations
    clock: Callable[[], datetime]
    awaiting: Callable[[Caller], Awaitable[list[TeamRequest]]]
    """What colleagues have asked the caller to decide."""
    _continuing: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(CONTINUATIONS_AT_ONCE))

    async def ask(
        self,
        caller: Caller,
        text: str,
        conversation_id: str | None = None,
        *,
        run_id: str | None = None,
        watcher: Watcher | None = None,
    ) -> Answer:
        """Answer one message. An earlier call's `run_id` gives that answer again, or starts that run afresh."""
        turn = await self._turn(caller, text, conversation_id, run_id, watcher)
        answer = await self._begin(turn) or await self.runner().run(turn)
        if messages := await self.messages.undelivered(caller.id, answer.language):
            await self.messages.mark_delivered([message.id for message in messages])
        return answer.model_copy(update={"messages": messages})

    async def choose(
        self, caller: Caller, message_id: str, choice: int, *, run_id: str | None = None, watcher: Watcher | None = None
    ) -> Answer:
        """Turn one of a message's choices, counted from 0, into a proposal. No model is involved."""
        message = await self.messages.get(caller.id, message_id, caller.language)
        choices = dict(enumerate(message.choices))
        tool, arguments = choices.get(choice, ("", {}))
        if not (name := next((name for name, one in self.roster.specialists.items() if tool in one.writes), None)):
            raise InvalidInput(f"Message {message_id} has no choice {choice}. Ask in your own words instead.")
        text = f"{tool}: {', '.join(f'{key} {value}' for key, value in arguments.items())}"
        reason = "The employee chose it."
        task = Task(
            id="t1", specialist=name, goal=text, reason=reason, writes=(tool,), call=(tool, arguments), saved=True
        )
        turn = await self._turn(caller, message.text, None, run_id, watcher)
        turn.language = caller.language
        return await self._begin(turn) or await self.runner().run(turn, Plan(tasks=(task,)))

    async def answer_request(self, caller: Caller, request_id: str, choice: str, comment: str = "") -> Decision:
        """Decide a colleague's request. The caller has it before them, so their press is also the approval."""
        offered = [(one, way) for one in await self.awaiting(caller) for way in one.choices]
        for request, way in offered:
            if (request.id, way.name) == (request_id, choice):
                typed: State = {"comment": comment.strip()} if comment.strip() else {}
                proposal = await self.approvals.propose(caller, request.specialist, way.tool, way.draft, typed)
                return await self.decide(caller, proposal.id, True)
        gone = NotFound(f"No request {request_id!r} with the choice {choice!r} awaits you. List them again.")
        raise gone.telling(_NOT_AWAITED)

    async def warm(self) -> None:
        """Load the agents and whatever the planner has learned now, so that the first question need not."""
        await self.runner().team.planner.reader.warm()

    async def plan(
        self,
        caller: Caller,
        text: str,
        conversation_id: str | None = None,
        *,
        charge: Callable[[int], Awaitable[None]] | None = None,
    ) -> Plan:
        """What `ask` would set out to do. Nothing runs and nothing is stored, so `charge` is given the tokens used."""
        turn = await self._turn(caller, text, conversation_id)
        try:
            return await self.runner().plan(turn)
        except LimitReached as error:
            raise Unavailable(f"Planning met the limit on {error.limit}. Try again, or raise the limit.") from error
        finally:
            if charge and (tokens := turn.budget.input_tokens + turn.budget.output_tokens):
                await charge(tokens)

    async def decide(
        self, caller: Caller, proposal_id: str, approve: bool, *, watcher: Watcher | None = None
    ) -> Decision:
        """Approve or reject. Whatever of the plan was waiting for this write goes on once it is done."""
        decide = self.approvals.approve if approve else self.approvals.reject
        return await self._continued(caller, await decide(caller, proposal_id), watcher)

    async def settle(self, caller: Caller, proposal_id: str, happened: bool) -> Decision:
        return await self._continued(caller, await self.approvals.settle(caller, proposal_id, happened), None)

    async def history(self, caller: Caller, conversation_id: str) -> list[Exchange]:
        return await self.archive.history(caller, conversation_id)

    async def rate(self, caller: Caller, run_id: str, helpful: bool, comment: str | None = None) -> None:
        await self.runs.rate(await self.runs.get(caller.id, run_id), helpful, comment and checked(comment, "comment"))

    async def prefer(self, caller: Caller, text: str) -> None:
        await self.memories.prefer(caller.id, checked(text, "preference"))

    async def reply(self, caller: Caller, escalation_id: str, text: str) -> Escalation:
        return await self.escalations.reply(caller, escalation_id, checked(text, "reply"))

    async def dispute(self, caller: Caller, run_id: str, note: str = "") -> Escalation:
        """Hand a question and its answer to the people responsible for the specialist that gave it."""
        exchange = await self.archive.exchange(caller, run_id)
        if exchange.answer is None:
            raise Conflict(f"Run {run_id} has no answer to dispute. Ask again.")
        configs = (self.roster.specialists.get(name) for name in reversed(exchange.answer.specialists))
        group = next((one.escalate_to for one in configs if one and one.escalate_to), self.roster.escalate_to)
        shared = {"question": exchange.question, "answer": exchange.answer.answer}
        shared |= {"note": checked(note, "note")} if note.strip() else {}
        referral = Referral(
            id=new_id(), run_id=run_id, user_id=caller.id, group=group, reason="disputed", shared=shared
        )
        return await self.escalations.file(caller, referral)

    async def ask_person(self, caller: Caller, run_id: str) -> Proposal:
        """Take up an answer's offer: draw up the card that would pass its question on. Asking again gives that card."""
        answer = (await self.archive.exchange(caller, run_id)).answer
        if not (answer and answer.offer and self.roster.escalator):
            raise Conflict(f"Run {run_id} offers no person. Dispute its answer, or ask for a person in your own words.")
        for card in answer.proposals:
            if card.state in ("executing", "unknown", "done") or (
                card.state == "pending" and card.expires_at > self.clock()
            ):
                return card
        draft: State = {"group": answer.offer.group, "text": answer.offer.text}
        return await self.approvals.propose(caller, self.roster.escalator, "ask_person", draft, {}, answer)

    async def _turn(
        self,
        caller: Caller,
        text: str,
        conversation_id: str | None,
        run_id: str | None = None,
        watcher: Watcher | None = None,
    ) -> Turn:
        text, now = checked(text, "question"), self.clock()
        conversation, pending, done = Conversation(), list[Proposal](), list[Proposal]()
        if conversation_id is not None:
            conversation = await self.runs.conversation(caller.id, conversation_id)
            pending = await self.approvals.proposals.open(caller.id)
            if proposing := [recap.run_id for recap in conversation.turns if recap.proposed]:
                done = [one for one in await self.approvals.proposals.of_runs(proposing) if one.state == "done"]
            made = [(one.run_id, one.receipt.handle) for one in done if one.receipt and one.receipt.handle]
            conversation = with_receipts(conversation, made)
        return Turn(
            run_id=run_id or new_id(),
            conversation_id=conversation_id or derived_id(run_id or new_id(), "conversation"),
            caller=caller,
            text=text,
            language=detect(text, conversation.language or caller.language, ongoing=bool(conversation.language)),
            now=now.astimezone(caller.zone),
            budget=Budget(self.roster.limits),
            conversation=conversation,
            pending=tuple(
                proposal
                for proposal in pending
                if (proposal.state, proposal.conversation_id) == ("pending", conversation_id)
                and proposal.expires_at > now
                and proposal.run_id != run_id
            ),
            done=tuple(done),
            memories=await self.memories.of(caller.id, RECALLED_EPISODES),
            watcher=watcher,
        )

    async def _begin(self, turn: Turn) -> Answer | None:
        """Store the question. A run that was begun before gives its answer, or is cleared for another try."""
        if await self.runs.begin(turn.caller, turn.conversation_id, turn.run_id, turn.text):
            return None
        if answer := (await self.archive.exchange(turn.caller, turn.run_id)).answer:
            return answer
        await self.runs.restart(turn.run_id)
        await self.approvals.withdraw(turn.caller, turn.run_id)
        return None

    async def _continued(self, caller: Caller, proposal: Proposal, watcher: Watcher | None) -> Decision:
        """A failure here must not read as if the write had failed."""
        decision = Decision(**dict(proposal))
        try:
            for run_id in proposal.serves if proposal.state == "done" else ():
                if answer := await self._go_on(caller, run_id, proposal.conversation_id, watcher):
                    decision = decision.model_copy(update={"continued": answer})
        except Exception as error:
            cause = explain(error)
            problem = REST_FAILED(proposal.language, cause=cause)
            plain = {language: REST_FAILED(language, cause=text) for language, text in for_employee(cause).items()}
            return decision.model_copy(update={"problem": problem, "plain_problem": plain})
        return decision

    async def _go_on(
        self, caller: Caller, run_id: str, conversation_id: str | None, watcher: Watcher | None
    ) -> Answer | None:
        if (rest := await self.runs.rest(run_id)) is None:
            return None
        receipts = await self.approvals.proposals.receipts(caller.id, run_id)
        if not receipts.keys() >= set(rest.awaited) or await self.archive.withheld(caller, run_id):
            return None
        done = {task: (Finding(statement=receipt.summary, status="verified"),) for task, receipt in receipts.items()}
        # The same id on every try, under a lock, makes the rest run once.
        turn = await self._turn(caller, rest.words[-1], conversation_id, derived_id(run_id, "rest"), watcher)
        turn.language = rest.language
        turn.conversation = turn.conversation.model_copy(update={"words": rest.words[:-1]})
        async with self._continuing, self.runs.exclusive(turn.run_id):
            return await self._begin(turn) or await self.runner().run(turn, Plan(tasks=rest.tasks), rest.inputs | done)


def checked(text: str, what: str) -> str:
    if len(text) > MAX_CHARACTERS:
        error = TooLarge(f"The {what} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Shorten it.")
        raise error.telling(_TOO_LONG, limit=MAX_CHARACTERS)
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise InvalidInput(f"The {what} is empty. Type what you need.").telling(_EMPTY)
    cleaned: str = storable(text.strip())
    return cleaned
