"""One job, from being picked to being delivered. Any step may have been done before, by a replica that died."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from app.approvals import NotRecorded
from app.core.failures import explain
from app.core.turn import Step, Watcher
from app.jobs.queue import Jobs
from app.jobs.records import Ask, Channel, Choose, Decide, Failure, Job
from app.jobs.signals import STOP, pause
from app.store import conversations
from plugins.base import Caller
from plugins.base.errors import ConserjeError, Unavailable

log = logging.getLogger("conserje")

WORK_ATTEMPTS = 5
DELIVERY_ATTEMPTS = 20
"""With the worker's back-off, about an hour."""
STEP_SECONDS = 0.25
DELIVERY_SECONDS = 120


class Again(Exception):
    """The job is not over, and should be picked up later."""

    def __init__(self, attempts: int) -> None:
        self.attempts = attempts


@dataclass
class Handling:
    jobs: Jobs
    channel: Channel
    job: Job

    @classmethod
    async def of(cls, jobs: Jobs, job_id: str) -> None:
        with jobs.signals.expecting(STOP + job_id) as stop:
            if (job := await jobs.ledger.start(job_id)) is None:
                return
            handling = cls(jobs, jobs.channels[job.ticket.channel], job)
            if not job.finished:
                await handling._work(stop)
                await jobs.ledger.finish(handling.job)
        await handling._deliver()
        await jobs.ledger.close(job)

    def _set(self, **fields: object) -> None:
        self.job = self.job.model_copy(update=fields)

    async def _work(self, stop: asyncio.Event) -> None:
        try:
            caller = await self._identify()
            if self.job.attempts > WORK_ATTEMPTS:
                raise Unavailable("This message was interrupted several times, so it was given up. Send it again.")
            if self.job.stopping or not await self._unless(stop, caller):
                return await self._end(caller, state="stopped")
        except Exception as error:
            failure = explain(error)
            # A service that says it is down has been retried already. A lost connection has not, nor has sign-in.
            passing = isinstance(failure, Unavailable) and (failure is not error or self.job.caller is None)
            if (passing or isinstance(error, NotRecorded)) and self.job.attempts < WORK_ATTEMPTS:
                raise Again(self.job.attempts) from error
            return await self._end(self.job.caller, state="failed", error=Failure.of(failure))
        self._set(state="done", messages=self.job.answer.messages if self.job.answer else ())

    async def _identify(self) -> Caller:
        caller = await self.channel.caller(self.job)
        if self.job.user_id != caller.id:
            await self.jobs.ledger.assign(self.job, caller.id)
            if isinstance(self.job.work, Ask):
                await conversations.begin(
                    self.jobs.ledger.pool, caller.id, self.job.conversation_id, self.job.work.text
                )
        self._set(caller=caller, user_id=caller.id)
        return caller

    async def _unless(self, stop: asyncio.Event, caller: Caller) -> bool:
        """Do the work. False if it was stopped first."""
        if isinstance(self.job.work, Ask) and self.job.attempts == 1:
            await self.jobs.allowance.check_tokens(caller.id)
        async with self._watching() as watcher:
            work, stopped = asyncio.create_task(self._perform(caller, watcher)), asyncio.create_task(stop.wait())
            try:
                await asyncio.wait((work, stopped), return_when=asyncio.FIRST_COMPLETED)
            finally:
                work.cancel()
                stopped.cancel()
                await asyncio.wait((work,))
        if not work.cancelled():
            work.result()
        return not work.cancelled()

    async def _perform(self, caller: Caller, watcher: Watcher | None = None) -> None:
        """Each of these gives its first outcome again when it is repeated."""
        assistant, job = self.jobs.assistant, self.job
        match job.work:
            case Ask(text=text):
                self._set(answer=await assistant.ask(caller, text, job.conversation_id, run_id=job.id, watcher=watcher))
            case Decide(proposal_id=proposal_id, approve=approve):
                self._set(decision=await assistant.decide(caller, proposal_id, approve, watcher=watcher))
            case Choose(message_id=message_id, index=index):
                self._set(answer=await assistant.choose(caller, message_id, index, run_id=job.id, watcher=watcher))

    async def _end(self, caller: Caller | None, **outcome: object) -> None:
        """End without an answer, leaving no card behind. An answer that was stored just in time stands."""
        if caller and isinstance(self.job.work, Ask):
            with suppress(ConserjeError):
                if answer := (await self.jobs.assistant.archive.exchange(caller, self.job.id)).answer:
                    return self._set(state="done", answer=answer)
            await self.jobs.assistant.approvals.withdraw(caller, self.job.id)
        self._set(**outcome)

    async def _deliver(self) -> None:
        try:
            async with asyncio.timeout(DELIVERY_SECONDS):
                if self.job.state == "done" and self.job.caller is None:
                    await self._recall()
                await self.channel.deliver(self.job)
        except Exception as error:
            log.warning("Job %s was not delivered (attempt %d): %s", self.job.id, self.job.attempts, explain(error))
            if self.job.attempts < DELIVERY_ATTEMPTS:
                raise Again(self.job.attempts) from error

    async def _recall(self) -> None:
        """Look up what an earlier attempt came to, if its sender may still see it."""
        try:
            caller = await self._identify()
            if isinstance(self.job.work, Ask):
                self.job = await self.jobs.with_answer(caller, self.job)
            else:
                await self._perform(caller)
        except Unavailable:
            raise
        except ConserjeError as error:
            self._set(state="failed", error=Failure.of(error))
            await self.jobs.ledger.finish(self.job)

    @asynccontextmanager
    async def _watching(self) -> AsyncIterator[Watcher]:
        """Pass steps on a few times a second, without ever holding the run up."""
        steps: list[Step] = []
        over = asyncio.Event()
        tellers = asyncio.create_task(self._record(steps, over)), asyncio.create_task(self._tell(steps, over))
        try:
            yield steps.append
        finally:
            over.set()
            await asyncio.wait(tellers, timeout=2)
            for teller in tellers:
                teller.cancel()

    async def _record(self, steps: list[Step], over: asyncio.Event) -> None:
        recorded, last = 0, False
        while not last:
            last = await pause(over, STEP_SECONDS)
            if fresh := steps[recorded:]:
                recorded += len(fresh)
                with suppress(Exception):
                    await self.jobs.ledger.add_steps(self.job, fresh)

    async def _tell(self, steps: list[Step], over: asyncio.Event) -> None:
        told = 0
        while not await pause(over, STEP_SECONDS):
            if len(steps) > told:
                told = len(steps)
                with suppress(Exception):
                    await self.channel.progress(self.job, steps[-1])
