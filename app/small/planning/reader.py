from dataclasses import dataclass
from typing import Any

from app.team.contracts import Plan, Task


@dataclass(frozen=True)
class VotingReader:
    routing: Any
    service: Any
    plugin: Any

    async def warm(self) -> None:
        await self.routing.fitted()

    async def read(self, situation: Any) -> Plan:
        if situation.asker:
            return Plan(tasks=situation.resumed())
        (reading,) = await self.routing.read([situation.text])
        if reading.best.kind == "talk" and reading.best.name in ("greeting", "thanks", "about"):
            return Plan.model_validate({"reply": reading.best.name})
        name = reading.ranked("specialist")[0][0]
        likely = reading.tools(name)[:1]
        writes = tuple(tool for tool in likely if tool in situation.roster.specialists[name].writes)
        return Plan(
            tasks=(Task(id="t1", specialist=name, goal=situation.text, reason="", likely=likely, writes=writes),)
        )
