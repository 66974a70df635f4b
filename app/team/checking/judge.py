"""The two roles that check another agent's words. Neither sees that agent's reasoning, and neither has tools."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from app.core.prompts import prompt
from app.kernel.chat_service import ChatService
from app.team.checking.sources import Asker
from app.team.checking.verifier import Claim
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

    async def __call__(self, claims: Sequence[Claim], asker: Asker) -> list[str | None]:
        count = len(claims)
        schema = schema_of(Rulings)
        exactly = schema["properties"]["rulings"] | {"minItems": count, "maxItems": count}
        reply = await self.service.shaped(
            Rulings,
            prompt("judge"),
            _case(claims, asker),
            agent="judge",
            schema=schema | {"properties": {"rulings": exactly}},
            check=lambda reply: None if len(reply.rulings) == count else f"Give exactly {count} rulings.",
            parent=self.parent,
        )
        return [None if r.supported else f"The sources do not support it. {r.reason}".strip() for r in reply.rulings]


def _case(claims: Sequence[Claim], asker: Asker) -> str:
    """Claims often share a source, which is given once."""
    sources = dict.fromkeys(source for claim in claims for source in claim.sources)
    numbers = {source: number for number, source in enumerate(sources, 1)}
    listed = [
        {"claim": claim.statement, "sources": [numbers[source] for source in claim.sources]}
        | ({"working": list(claim.working)} if claim.working else {})
        for claim in claims
    ]
    case = {"asker": str(asker), "sources": {number: source for source, number in numbers.items()}, "claims": listed}
    return json.dumps({title: part for title, part in case.items() if part}, ensure_ascii=False)


async def criticise(service: ChatService, goal: str, criteria: str, draft: str, parent: int) -> str | None:
    """What the writer should change, or None."""
    request = json.dumps({"task": goal, "criteria": criteria, "draft": draft}, ensure_ascii=False)
    critique = await service.shaped(Critique, prompt("critic"), request, agent="critic", parent=parent)
    return None if critique.acceptable else critique.notes or criteria
