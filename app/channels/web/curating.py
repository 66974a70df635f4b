"""Routes for an operator who improves the answers: gaps, approved answers, usage, and the switch on writes."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, StrictBool

from app.channels.web.asker import Operator, Serving
from app.curation.answers import ApprovedAnswer, Wording
from app.curation.gaps import Gap
from app.curation.usage import Usage, usage
from plugins.base import Record

GROUPED_AT_ONCE = 32
"""The newest questions need not wait for the duty that groups the rest."""

routes = APIRouter(prefix="/api", tags=["curating"])


class Switch(BaseModel):
    enabled: StrictBool


class Writes(Record):
    enabled: bool
    locked: bool
    """`CONSERJE_WRITES` is off, which the switch cannot undo."""


@routes.get("/gaps")
async def list_gaps(_: Operator, server: Serving, limit: Annotated[int, Query(ge=1, le=1000)] = 100) -> list[Gap]:
    """The commonest first."""
    if not server.settings.share_gaps:
        return []
    await server.gaps.group(GROUPED_AT_ONCE)
    return await server.gaps.commonest(limit)


@routes.delete("/gaps/{id}", status_code=204)
async def dismiss_gap(id: str, operator: Operator, server: Serving) -> None:
    await server.gaps.dismiss(operator, id)


@routes.get("/answers")
async def list_answers(_: Operator, server: Serving) -> list[ApprovedAnswer]:
    answers = await server.answers()
    await answers.mend()
    return await answers.all()


@routes.post("/answers")
async def approve_answer(body: Wording, operator: Operator, server: Serving) -> ApprovedAnswer:
    """Those who had asked it, and may read it, are told."""
    return await (await server.answers()).save(operator, body)


@routes.get("/answers/{id}")
async def get_answer(id: str, _: Operator, server: Serving) -> ApprovedAnswer:
    return await (await server.answers()).get(id)


@routes.put("/answers/{id}")
async def revise_answer(id: str, body: Wording, operator: Operator, server: Serving) -> ApprovedAnswer:
    return await (await server.answers()).save(operator, body, id)


@routes.delete("/answers/{id}", status_code=204)
async def remove_answer(id: str, operator: Operator, server: Serving) -> None:
    await (await server.answers()).remove(operator, id)


@routes.get("/usage")
async def get_usage(
    _: Operator, server: Serving, weeks: Annotated[int, Query(ge=1, le=104)] = 12, specialist: str | None = None
) -> Usage:
    return await usage(server.resources.pool, server.resources.clock(), weeks, specialist or None)


@routes.get("/writes")
async def get_writes(_: Operator, server: Serving) -> Writes:
    return Writes(enabled=await server.operations.writes_enabled(), locked=not server.settings.writes)


@routes.put("/writes")
async def switch_writes(body: Switch, operator: Operator, server: Serving) -> Writes:
    """Stop every write on every replica, or allow them again."""
    await server.operations.switch_writes(body.enabled, operator.id)
    return await get_writes(operator, server)
