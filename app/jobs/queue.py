"""What channels use: handing a job in, and following it from any replica."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from app.assistant import Assistant, checked
from app.jobs.allowance import Allowance, Overloaded
from app.jobs.ledger import FULL, Ledger
from app.jobs.records import Ask, Channel, Job, Ticket, Work
from app.jobs.signals import Signals, pause
from plugins.base import Caller, State
from plugins.base.errors import Conflict, NotFound
from plugins.base.postgres import storable

POLL_SECONDS = 1
OVERLOAD_SECONDS = 10


@dataclass
class Jobs:
    assistant: Assistant
    ledger: Ledger
    intake: Ledger
    """On connections of its own, so that accepting a message never waits behind the runs."""
    allowance: Allowance
    max_queued: int
    channels: dict[str, Channel] = field(default_factory=dict)
    signals: Signals = field(default_factory=Signals)

    async def submit(self, work: Work, ticket: Ticket, conversation_id: str | None = None) -> None:
        """Once this returns, `ticket.job_id` will be done. The caller has checked whose `conversation_id` is."""
        if isinstance(work, Ask):
            work = Ask(text=checked(work.text, "question"))
        limits = self.max_queued, self.allowance.requests_per_minute
        wait = await self.intake.add(work, ticket, conversation_id or ticket.conversation_id, *limits)
        if wait == FULL:
            raise Overloaded("Too many messages are waiting. Try again in a moment.", OVERLOAD_SECONDS)
        self.allowance.refuse_if(wait)

    async def note(self, job: Job, facts: State) -> None:
        """Record what has been sent for a job. A second delivery finds it in `job.notes`."""
        await self.ledger.note(job, facts)
        job.notes.update(facts)

    async def resume(self, channel: str, sender: str) -> int:
        """Run again, with no notes, the sender's recent jobs that failed for want of a sign-in."""
        return await self.ledger.resume(channel, storable(sender))

    async def get(self, caller: Caller, job_id: str) -> Job:
        job = await self.ledger.get(job_id)
        if job is None or job.user_id != caller.id:
            raise NotFound(f"You have no job {job_id!r}. Finished ones are kept for a day; see its run instead.")
        return job

    async def with_answer(self, caller: Caller, job: Job) -> Job:
        """The job with its run's answer, as the caller may see it now."""
        if job.state != "done" or not isinstance(job.work, Ask):
            return job
        answer = (await self.assistant.archive.exchange(caller, job.id)).answer
        return job.model_copy(update={"answer": answer and answer.model_copy(update={"messages": job.messages})})

    async def follow(self, caller: Caller, job_id: str) -> AsyncGenerator[Job]:
        """The job whenever it may have changed, and at least every second, until it has finished."""
        with self.signals.expecting(job_id) as changed:
            while not (job := await self.get(caller, job_id)).finished:
                yield job
                await pause(changed, POLL_SECONDS)
                changed.clear()
        yield job

    async def stop(self, caller: Caller, job_id: str) -> Job:
        job = await self.get(caller, job_id)
        if not isinstance(job.work, Ask):
            raise Conflict("Only a question can be stopped. Wait for this to end.")
        await self.ledger.ask_to_stop(job)
        return await self.get(caller, job_id)
