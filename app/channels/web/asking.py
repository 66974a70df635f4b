"""Asking, with or without waiting for the answer."""

import logging
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Header, Request
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel

from app.assistant import checked
from app.channels.web import errors
from app.channels.web.asker import Asker, Counted, Serving, known_language, reading_in
from app.channels.web.shapes import JobReply, Text, UploadReply
from app.core.contracts import Plan
from app.core.failures import explain
from app.core.results import Answer
from app.core.turn import Step
from app.identity.identities import Identities
from app.jobs import Ask, Job, Ticket
from app.wiring.server import Server
from plugins.base import Caller, new_id
from plugins.base.errors import Conflict, NotFound, Unavailable

log = logging.getLogger("conserje")

CHANNEL = "web"
KEEP_ALIVE_SECONDS = 15
LONGEST_WAIT_SECONDS = 220
"""Behind an ingress. That of Container Apps ends a request at 240, and says nothing of the job."""

routes = APIRouter(prefix="/api", tags=["asking"])
Key = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=200, description="Sent again within a day, it gives the same job."),
]


class Question(Text):
    conversation_id: str | None = None


@dataclass(frozen=True)
class Polled:
    """The web's part in its jobs. Nothing is sent: clients come for it."""

    identities: Identities

    async def caller(self, job: Job) -> Caller:
        identity = await self.identities.of_user(job.ticket.sender)
        return reading_in(identity.caller, known_language(job.ticket.reply_to.get("language")))

    async def progress(self, job: Job, step: Step) -> None:
        pass

    async def deliver(self, job: Job) -> None:
        pass


@routes.post("/ask", response_model=Answer)
async def ask(
    question: Question, request: Request, caller: Asker, server: Serving, key: Key = None
) -> Answer | JSONResponse:
    """Ask, and wait for the answer. If the connection drops, the run goes on."""
    job, began = await _submit(server, caller, question, key), time.monotonic()
    async with aclosing(server.jobs.follow(caller, job.id)) as states:
        async for job in states:
            if server.worker.stopped and not job.finished:
                raise Unavailable(f"This replica is shutting down. The answer will be at /api/jobs/{job.id}.")
            if server.settings.public_url and not job.finished and time.monotonic() - began > LONGEST_WAIT_SECONDS:
                raise Unavailable(f"This is taking long, and goes on. The answer will be at /api/jobs/{job.id}.")
    if answer := (await server.jobs.with_answer(caller, job)).answer:
        return answer
    return errors.response(job.error or Conflict("This was stopped before it was answered. Ask again."), request)


@routes.post("/plan")
async def plan(question: Question, caller: Counted, server: Serving) -> Plan:
    """Who would do what. Nothing runs."""
    await server.jobs.allowance.check_tokens(caller.id)
    charge = partial(server.jobs.allowance.charge, caller.id)
    return await server.assistant.plan(caller, question.text, question.conversation_id, charge=charge)


@routes.post("/jobs", status_code=202)
async def start_job(question: Question, caller: Asker, server: Serving, key: Key = None) -> JobReply:
    """Ask without waiting. The job's id is also its run's."""
    return JobReply.of(await server.jobs.with_answer(caller, await _submit(server, caller, question, key)))


@routes.get("/jobs/{job_id}")
async def get_job(job_id: str, caller: Asker, server: Serving) -> JobReply | UploadReply:
    try:
        job = await server.jobs.get(caller, job_id)
    except NotFound:
        if upload := await server.uploads.get(caller, job_id):
            return UploadReply.of(upload)
        raise
    return JobReply.of(await server.jobs.with_answer(caller, job))


@routes.post("/jobs/{job_id}/stop")
async def stop_job(job_id: str, caller: Asker, server: Serving) -> JobReply:
    return JobReply.of(await server.jobs.with_answer(caller, await server.jobs.stop(caller, job_id)))


@routes.get("/jobs/{job_id}/events", response_class=StreamingResponse)
async def follow_job(
    job_id: str, caller: Asker, server: Serving, seen: Annotated[int, Header(alias="Last-Event-ID", ge=0)] = 0
) -> StreamingResponse:
    """Server-sent events: each `step` so far and to come, then `end` with the job. Reconnect if it closes sooner."""
    await server.jobs.get(caller, job_id)
    events = _quietly(_events(server, caller, job_id, seen))
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def _submit(server: Server, caller: Caller, question: Question, key: str | None) -> Job:
    if question.conversation_id is not None:
        await server.assistant.runs.conversation(caller.id, question.conversation_id)
    work = Ask(text=checked(question.text, "question"))
    ticket = Ticket(channel=CHANNEL, sender=caller.id, key=key or new_id(), reply_to={"language": caller.language})
    await server.jobs.submit(work, ticket, question.conversation_id)
    job = await server.jobs.get(caller, ticket.job_id)
    if (job.work, job.conversation_id) != (work, question.conversation_id or ticket.conversation_id):
        raise Conflict("That Idempotency-Key was used for another question. Use a new one.")
    return job


async def _events(server: Server, caller: Caller, job_id: str, seen: int) -> AsyncGenerator[str]:
    yield "retry: 1000\n\n"
    spoke = time.monotonic()
    async with aclosing(server.jobs.follow(caller, job_id)) as states:
        async for job in states:
            for step in job.steps[seen:]:
                seen += 1
                yield f"id: {seen}\n" + _event("step", step)
            if job.finished:
                yield _event("end", JobReply.of(await server.jobs.with_answer(caller, job)))
            elif server.worker.stopped:
                return
            elif time.monotonic() - spoke > KEEP_ALIVE_SECONDS:
                spoke = time.monotonic()
                yield ":\n\n"


async def _quietly(events: AsyncGenerator[str]) -> AsyncIterator[str]:
    """A stream has no status left to give. It ends, and the client gets the error when it connects again."""
    try:
        async with aclosing(events):
            async for event in events:
                yield event
    except Exception as error:
        log.info("A progress stream ended early: %s", explain(error))


def _event(name: str, data: BaseModel) -> str:
    return f"event: {name}\ndata: {data.model_dump_json(ensure_ascii=True)}\n\n"
