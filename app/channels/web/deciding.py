"""Proposals, and colleagues' requests."""

from fastapi import APIRouter
from pydantic import BaseModel, StrictBool

from app.channels.web.asker import Asker, Counted, Reading, Serving
from app.core.results import Decision, Proposal, TeamRequest
from plugins.base import State
from plugins.base.errors import NotFound

routes = APIRouter(prefix="/api", tags=["approvals"])


class Edit(BaseModel):
    changes: State


class Ruling(BaseModel):
    comment: str = ""


class Settlement(BaseModel):
    happened: StrictBool


@routes.get("/approvals")
async def list_approvals(caller: Asker, server: Serving) -> list[Proposal]:
    """What awaits the caller's word."""
    return await server.assistant.approvals.open(caller)


@routes.get("/approvals/{proposal_id}")
async def get_proposal(proposal_id: str, caller: Asker, server: Serving) -> Proposal:
    approvals = server.assistant.approvals
    await approvals.open(caller)
    proposal = await approvals.proposals.get(caller.id, proposal_id)
    if proposal.state != "pending" and await approvals.withheld(caller, proposal):
        raise NotFound("This proposal drew on something that you may no longer read.")
    return proposal


@routes.post("/approvals/{proposal_id}/approve")
async def approve(proposal_id: str, caller: Asker, server: Serving) -> Decision:
    """Carry it out, once. `state` says how it ended, and approving again only repeats that."""
    return await server.assistant.decide(caller, proposal_id, True)


@routes.post("/approvals/{proposal_id}/reject")
async def reject(proposal_id: str, caller: Asker, server: Serving) -> Decision:
    return await server.assistant.decide(caller, proposal_id, False)


@routes.post("/approvals/{proposal_id}/edit")
async def edit(proposal_id: str, body: Edit, caller: Counted, server: Serving, language: Reading) -> Proposal:
    """A new proposal with these changes. The old one dies, and the same edit again gives the same new one."""
    return await server.assistant.approvals.edit(caller, proposal_id, body.changes, language)


@routes.post("/approvals/{proposal_id}/settle")
async def settle(proposal_id: str, body: Settlement, caller: Asker, server: Serving) -> Decision:
    """Say what became of a write whose outcome is unknown."""
    return await server.assistant.settle(caller, proposal_id, body.happened)


@routes.get("/requests")
async def list_requests(caller: Asker, server: Serving) -> list[TeamRequest]:
    """What colleagues have asked the caller to decide, as the HR system has it now."""
    return await server.assistant.awaiting(caller)


@routes.post("/requests/{request_id}/{choice}")
async def answer_request(
    request_id: str, choice: str, caller: Counted, server: Serving, body: Ruling | None = None
) -> Decision:
    """Make a proposal of one of its choices, and approve it. `state` says how it ended."""
    return await server.assistant.answer_request(caller, request_id, choice, body.comment if body else "")
