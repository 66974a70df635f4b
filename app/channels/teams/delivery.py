"""The worker's side of the bot: who a job is for, and where its result goes."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from microsoft_teams.api.activities.message import MessageActivityInput

from app.channels.teams import audience, cards, messages, news, threads, wording
from app.channels.teams.connector import Chat, Gone, Rejected
from app.channels.teams.context import Context, Sender
from app.channels.teams.elements import clipped
from app.channels.teams.posted_cards import Board
from app.channels.teams.progress import ProgressReports
from app.channels.teams.signin import SignIn
from app.core.failures import for_employee
from app.core.results import Answer, Proposal
from app.core.turn import Step
from app.jobs import Ask, Decide, Job
from plugins.base import Caller
from plugins.base.errors import Misconfigured, NotFound, SignInRequired

log = logging.getLogger("conserje")

MAX_QUESTION = 300


@dataclass
class Delivery:
    """The server's `Channel`."""

    context: Context
    sign_in: SignIn
    board: Board

    @cached_property
    def progress_reports(self) -> ProgressReports:
        return ProgressReports(self.context)

    async def caller(self, job: Job) -> Caller:
        return await self.sign_in.caller(_sender(job))

    async def progress(self, job: Job, step: Step) -> None:
        self.progress_reports.tell(job, _sender(job), step)

    async def deliver(self, job: Job) -> None:
        await self.progress_reports.end(job, sender := _sender(job))
        try:
            await _Reply(self.context, self.sign_in, self.board, job, sender).send()
        except (Gone, Rejected) as error:
            log.warning("Job %s cannot be delivered in Teams: %s", job.id, error)


def _sender(job: Job) -> Sender:
    return Sender.model_validate(job.ticket.reply_to)


@dataclass(frozen=True)
class _Reply:
    """One job's result. Each message is noted once sent, so that another try sends only the rest."""

    context: Context
    sign_in: SignIn
    board: Board
    job: Job
    sender: Sender

    async def send(self) -> None:
        job, sender = self.job, self.sender
        for answer in filter(None, [job.answer, job.decision.continued if job.decision else None]):
            await news.hand_back(self.context.store.pool, answer.messages)
        if sender.private or await self._suits_the_group():
            return await self._result(sender.chat)
        try:
            chat = await self.context.private_chat(sender)
            await self._take_aside(chat)
        except (Gone, Rejected):
            await self._say("no chat", sender.chat, wording.NO_PRIVATE_CHAT(sender.language))
        else:
            # Not noted: the job may have been resumed by now, and its notes would belong to the next round.
            pointer = wording.SIGN_IN_THERE if self._needs_sign_in else wording.IN_PRIVATE
            await self.context.say(sender.chat, pointer(sender.language))

    @property
    def _needs_sign_in(self) -> bool:
        return self.job.error is not None and SignInRequired.code in self.job.error.kinds

    async def _suits_the_group(self) -> bool:
        job, context, group = self.job, self.context, self.sender.chat
        if not (job.answer and job.caller) or job.notes.get("question"):
            return False
        with suppress(Gone, Rejected):
            return (
                await context.store.still_in_group(job.caller.id, job.ticket.thread or "", group)
                and await audience.is_for_anyone(context.server.assistant, job.caller, job.answer)
                and await context.connector.only_staff(group)
            )
        return False

    async def _take_aside(self, chat: Chat) -> None:
        job = self.job
        if isinstance(job.work, Ask) and not self._needs_sign_in:
            question = clipped(" ".join(job.work.text.split()), MAX_QUESTION)
            await self._say("question", chat, wording.YOU_ASKED(self.sender.language, question=question))
        if job.caller and job.answer:
            await self.context.store.go_private(job.caller.id, job.ticket.thread or "", chat)
        await self._result(chat)

    async def _result(self, chat: Chat) -> None:
        job, caller = self.job, self.job.caller
        if self._needs_sign_in:
            await self._ask_to_sign_in(chat)
        elif caller and isinstance(job.work, Decide):
            await self._outcome(chat, caller, job.work)
        elif caller and job.answer:
            await self._answer(chat, caller, job.answer)
        elif job.error:
            await self._say("error", chat, job.error.plain[self.sender.language])

    async def _ask_to_sign_in(self, chat: Chat) -> None:
        """Once for each job: Teams answers the card by itself, so asking again could go on for ever."""
        store, asked = self.context.store, f"sign-in {self.job.id}"  # Resuming a job clears its notes.
        if await store.was_handled(asked):
            return await self._say("error", chat, wording.SIGN_IN_FAILED(self.sender.language))
        try:
            await self.context.connector.send(chat, await self.sign_in.card(self.sender, chat))
        except Misconfigured as error:
            await self._say("error", chat, for_employee(error)[self.sender.language])
        await store.first_time(asked)

    async def _outcome(self, chat: Chat, caller: Caller, work: Decide) -> None:
        job, assistant = self.job, self.context.server.assistant
        with suppress(NotFound):
            proposal = await assistant.approvals.proposals.get(caller.id, work.proposal_id)
            problem = (
                job.error.plain[proposal.language] if job.error and proposal.state in ("pending", "done") else None
            )
            if not await self._redrawn(chat, caller, proposal, problem):
                await self._proposal(chat, caller, proposal, problem)
        # A second click on Approve is handed the same continuation.
        rest = job.decision.continued if job.decision else None
        if rest and (job.notes.get("answer 0") or not await self.context.store.answered(rest.run_id)):
            await self._answer(chat, caller, rest)

    async def _redrawn(self, chat: Chat, caller: Caller, proposal: Proposal, problem: str | None) -> bool:
        with suppress(Gone):
            if self.sender.clicked:
                await self.board.draw(caller, chat, self.sender.clicked, proposal, problem)
                return True
        return False

    async def _answer(self, chat: Chat, caller: Caller, answer: Answer) -> None:
        for number, part in enumerate(messages.of_answer(answer, self.context.page(answer.run_id))):
            try:
                activity_id = await self._post(f"answer {number}", chat, part)
            except Rejected:
                await self._say("undeliverable", chat, wording.UNDELIVERABLE(answer.language))
            else:
                await self.context.store.add_answer(caller.id, chat, activity_id, answer.run_id)
        for proposal in answer.proposals:
            await self._proposal(chat, caller, proposal)
        if answer.offer:
            offer = threads.offer_card(answer.run_id, answer.offer, answer.language)
            await self._post("ask", chat, messages.with_card(offer, wording.OFFER_A_PERSON(answer.language)))
        if not answer.specialists:
            await self._offer_a_person(chat, caller, answer)

    async def _proposal(self, chat: Chat, caller: Caller, proposal: Proposal, problem: str | None = None) -> None:
        try:
            activity_id = await self._post(f"card {proposal.id}", chat, self.board.message(caller, proposal, problem))
        except Rejected:
            await self._say("undeliverable", chat, wording.UNDELIVERABLE(proposal.language))
        else:
            await self.board.pin(caller, chat, activity_id, proposal, drawn=True)

    async def _offer_a_person(self, chat: Chat, caller: Caller, answer: Answer) -> None:
        """Someone who writes that an answer is wrong is told to use its dispute button. This is that button."""
        assistant = self.context.server.assistant
        if all(
            plan.reply != "dispute" for plan in audience.plans(await assistant.archive.trace(caller, answer.run_id))
        ):
            return
        runs = await assistant.runs.of_conversation(caller.id, answer.conversation_id)
        if disputed := [run for run in runs if run.answer and run.answer.specialists]:
            card = cards.dispute_card(disputed[-1], answer.language)
            await self._post("offer", chat, messages.with_card(card, wording.OFFER_A_PERSON(answer.language)))

    async def _say(self, name: str, chat: Chat, words: str) -> None:
        await self._post(name, chat, messages.sentence(words))

    async def _post(self, name: str, chat: Chat, message: MessageActivityInput) -> str:
        if not (activity_id := self.job.notes.get(name)):
            activity_id = await self.context.connector.send(chat, message)
            await self.context.server.jobs.note(self.job, {name: activity_id})
        return str(activity_id)
