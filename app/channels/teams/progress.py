"""Signs of life during a run: the typing indicator and, once it gets long, a line that says what is happening."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field

from microsoft_teams.api.activities import TypingActivityInput

from app.channels.teams import messages, wording
from app.channels.teams.context import Context, Sender
from app.core.turn import Step
from app.jobs import Job
from plugins.base.errors import ConserjeError
from plugins.text.phrases import Language

TICK_SECONDS = 3.0
"""Teams shows the typing indicator for about this long."""
SILENCE_SECONDS = 120
"""With no step for this long, the job has moved to another replica."""


@dataclass
class _Report:
    step: Step
    heard_at: float = field(default_factory=time.monotonic)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    line: str = ""


@dataclass
class ProgressReports:
    context: Context
    _running: dict[str, tuple[_Report, asyncio.Task[None]]] = field(default_factory=dict)

    def tell(self, job: Job, sender: Sender, step: Step) -> None:
        if job.id not in self._running:
            report = _Report(step)
            self._running[job.id] = report, asyncio.create_task(self._tick(job, sender, report))
        report, _ = self._running[job.id]
        if step.activity != "finished":
            report.step, report.heard_at = step, time.monotonic()

    async def end(self, job: Job, sender: Sender) -> None:
        if running := self._running.get(job.id):
            running[0].ended.set()
            await running[1]
        if status := job.notes.get("status"):
            with suppress(ConserjeError):
                await self.context.connector.delete(sender.chat, str(status))
            await self.context.server.jobs.note(job, {"status": None})

    async def close(self) -> None:
        tasks = [task for _, task in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _tick(self, job: Job, sender: Sender, report: _Report) -> None:
        try:
            while time.monotonic() - report.heard_at < SILENCE_SECONDS:
                await self.context.connector.send(sender.chat, TypingActivityInput())
                with suppress(TimeoutError):
                    async with asyncio.timeout(TICK_SECONDS):
                        await report.ended.wait()
                if report.ended.is_set():
                    return
                if sender.private:  # Which specialist is at work is nobody else's business.
                    await self._show(job, sender, report)
        except ConserjeError:
            return  # Progress is not worth a retry.
        finally:
            del self._running[job.id]

    async def _show(self, job: Job, sender: Sender, report: _Report) -> None:
        if (line := _line(report.step, sender.language)) == report.line:
            return
        connector, report.line = self.context.connector, line
        if status := job.notes.get("status"):
            await connector.update(sender.chat, str(status), messages.sentence(line))
        else:
            status = await connector.send(sender.chat, messages.sentence(line))
            await self.context.server.jobs.note(job, {"status": status})


def _line(step: Step, language: Language) -> str:
    specialist = step.agent.partition(".")[0]
    if step.activity == "checking":
        return wording.CHECKING(language)
    if specialist == "supervisor":
        return wording.PLANNING(language)
    return wording.WORKING.get(specialist, wording.CONSULTING)(language, specialist=specialist)
