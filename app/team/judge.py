"""The two roles that check another agent's words. Neither sees that agent's reasoning, and neither has tools."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from app.models.service import ChatService
from app.team.prompts import prompt
from app.team.verifier import Claim
from plugins.base import Record, schema_of


class Ruling(Record):
    supported: bool
    reason: str = Field(json_schema_extra={"maxLength": 20})


class Rulings(Record):
    rulings: list[Ruling]


class Critique(Record):
    acceptable: bool
    notes: str = Field(json_schema_extra={"maxLength": 300})


@dataclass(frozen=True)
class ModelJudge:
    service: ChatService
    parent: int | None = None

    async def __call__(self, claims: Sequence[Claim]) -> list[str | None]:
        count = len(claims)
        schema = schema_of(Rulings)
        exactly = schema["properties"]["rulings"] | {"minItems": count, "maxItems": count}
        reply = await self.service.shaped(
            Rulings,
            prompt("judge"),
            json.dumps([{"sources": sources, "claim": claim} for claim, sources in claims], ensure_ascii=False),
            agent="judge",
            schema=schema | {"properties": {"rulings": exactly}},
            check=lambda reply: None if len(reply.rulings) == count else f"Give exactly {count} rulings.",
            parent=self.parent,
        )
        return [None if r.supported else f"The sources do not support it. {r.reason}".strip() for r in reply.rulings]


async def criticise(service: ChatService, goal: str, criteria: str, draft: str, parent: int) -> str | None:
    """What the writer should change, or None."""
    request = json.dumps({"task": goal, "criteria": criteria, "draft": draft}, ensure_ascii=False)
    critique = await service.shaped(Critique, prompt("critic"), request, agent="critic", parent=parent)
    return None if critique.acceptable else critique.notes or criteria
