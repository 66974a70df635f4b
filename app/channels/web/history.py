"""Conversations and their runs."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, StrictBool

from app.channels.web.asker import Asker, Counted, Serving
from app.channels.web.shapes import JobReply, Problem
from app.core.results import Entry, Exchange, Proposal
from app.core.views import Escalation, Heading
from app.jobs import Ask, Job
from plugins.base import Record

routes = APIRouter(prefix="/api", tags=["history"])


class Past(Exchange):
    error: Problem | None
    rating: int | None
    comment: str | None


class Conversation(Record):
    id: str
    exchanges: list[Past]
    jobs: list[JobReply]
    """Questions that are not answered yet."""


class Trace(Exchange):
    conversation_id: str
    entries: list[Entry]


class Feedback(BaseModel):
    helpful: StrictBool
    comment: str | None = None


class Dispute(BaseModel):
    note: str = ""


@routes.get("/conversations")
async def list_conversations(
    caller: Asker,
    server: Serving,
    q: Annotated[str, Query(max_length=200, description="Words that its questions hold.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> list[Heading]:
    """The latest first."""
    return await server.assistant.runs.conversations(caller.id, limit, offset, q)


@routes.get("/conversations/{conversation_id}")
async def get_conversation(conversation_id: str, caller: Asker, server: Serving) -> Conversation:
    # Jobs first: one that ends between the two readings is then shown as open, and its stream ends at once.
    jobs = {job.id: job for job in await server.jobs.ledger.of_conversation(caller.id, conversation_id)}
    exchanges = {exchange.run_id: exchange for exchange in await server.assistant.history(caller, conversation_id)}
    ratings = await server.assistant.conversations.ratings(caller.id, conversation_id)
    unfinished = {job.id: JobReply.of(job) for job in jobs.values() if isinstance(job.work, Ask) and not job.finished}
    past = [
        Past(**dict(exchange), error=Problem.of(jobs[id]) if id in jobs else None, rating=rating, comment=comment)
        for id, exchange in (_asked(jobs) | exchanges).items()
        if id not in unfinished
        for rating, comment in [ratings.get(id, (None, None))]
    ]
    past.sort(key=lambda each: jobs[each.run_id].created_at if each.run_id in jobs else each.asked_at)
    return Conversation(id=conversation_id, exchanges=past, jobs=list(unfinished.values()))


@routes.delete("/conversations/{conversation_id}", status_code=204)
async def delete_conversation(conversation_id: str, caller: Asker, server: Serving) -> None:
    await server.assistant.conversations.delete(caller.id, conversation_id)


@routes.get("/runs/{run_id}")
async def get_run(run_id: str, caller: Asker, server: Serving) -> Trace:
    assistant = server.assistant
    return Trace(
        **dict(await assistant.archive.exchange(caller, run_id)),
        conversation_id=(await assistant.runs.get(caller.id, run_id)).conversation_id,
        entries=await assistant.archive.trace(caller, run_id),
    )


@routes.post("/runs/{run_id}/feedback", status_code=204)
async def give_feedback(run_id: str, body: Feedback, caller: Asker, server: Serving) -> None:
    await server.assistant.rate(caller, run_id, body.helpful, (body.comment or "").strip() or None)


@routes.post("/runs/{run_id}/dispute")
async def dispute(run_id: str, caller: Counted, server: Serving, body: Dispute | None = None) -> Escalation:
    """Hand the question, its answer and a note to the people responsible."""
    return await server.assistant.dispute(caller, run_id, body.note if body else "")


@routes.post("/runs/{run_id}/ask-person")
async def ask_person(run_id: str, caller: Counted, server: Serving) -> Proposal:
    """Take up the answer's `offer`. The reply is a proposal, which still has to be approved."""
    return await server.assistant.ask_person(caller, run_id)


def _asked(jobs: dict[str, Job]) -> dict[str, Exchange]:
    """A job that was stopped or refused early has no run to stand for it."""
    return {
        id: Exchange(run_id=id, question=job.work.text, asked_at=job.created_at, answer=None)
        for id, job in jobs.items()
        if isinstance(job.work, Ask) and job.state != "done"
    }
