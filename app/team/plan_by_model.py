"""Planning for a strong model: one structured call, checked against the team."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from app.models.service import ChatService
from app.team.contracts import Plan, Reply, Task
from app.team.prompts import prompt
from app.team.roster import Roster
from app.team.situation import Situation
from plugins.base import Record, Schema, narrow, schema_of
from plugins.language.words import mentions

MAX_TASKS = 8
Line = Annotated[str, Field(max_length=500)]


class Planned(Record):
    specialist: str
    goal: str = Field(max_length=8000)
    reason: Line
    needs: list[int] = []
    writes: list[str] = []
    after_approval: bool = False
    follows: bool = False
    each: bool = False
    review: Line | None = None


class Planning(Record):
    tasks: list[Planned] = Field(max_length=MAX_TASKS)
    conclude: bool = False
    reply: Reply | None = None
    question: Line | None = None
    topic: str | None = None
    uncovered: list[Line] = Field(default=[], max_length=MAX_TASKS)


async def plan(situation: Situation, service: ChatService) -> Plan:
    roster = situation.roster
    planning = await service.shaped(
        Planning,
        _instructions(roster),
        _request(situation),
        agent="supervisor",
        schema=_schema(roster),
        check=lambda planning: next(_problems(planning, roster), None),
    )
    tasks = tuple(_task(number, planned, situation) for number, planned in enumerate(planning.tasks, 1))
    uncovered = tuple(part for part in planning.uncovered if mentions(situation.text, part))
    reply = planning.reply if not tasks or planning.reply == "remember" else None
    return Plan(
        tasks=tasks,
        conclude=planning.conclude and len(tasks) > 1,
        reply=reply or (None if tasks or uncovered or planning.question or planning.topic else "vague"),
        question=None if tasks or reply else planning.question,
        topic=planning.topic,
        uncovered=uncovered,
    )


def _instructions(roster: Roster) -> str:
    lines = [prompt("planner"), "", "Specialists:"]
    for name, post in roster.specialists.items():
        lines.append(f"- {name}: {post.purpose}" + (f" Write tools: {', '.join(post.writes)}." if post.writes else ""))
    if roster.fallback:
        lines.append(f"Any other question goes to {roster.fallback}.")
    return "\n".join(lines)


def _request(situation: Situation) -> str:
    pending = [f"{name}: {tool}" for name in situation.roster.specialists for tool in situation.pending(name)]
    sections = {
        "The employee's earlier messages": "\n".join(situation.turn.conversation.words),
        "Worked on the previous request": ", ".join(situation.last),
        "Proposals awaiting approval": ", ".join(pending),
        "Request": situation.text,
    }
    return "\n\n".join(f"{title}:\n{text}" for title, text in sections.items() if text)


def _schema(roster: Roster) -> Schema:
    writes = list(dict.fromkeys(tool for post in roster.specialists.values() for tool in post.writes))
    task = narrow(Planned, specialist=list(roster.specialists), writes=writes or None)
    tasks = schema_of(Planning)["properties"]["tasks"] | {"items": task}
    return narrow(Planning, tasks=tasks, topic=[*roster.sensitive, None] if roster.sensitive else None)


def _problems(planning: Planning, roster: Roster) -> Iterator[str]:
    if planning.topic is not None and planning.topic not in roster.sensitive:
        yield f"topic: choose from {', '.join(roster.sensitive) or 'nothing'}, or null."
    for number, task in enumerate(planning.tasks, 1):
        if task.specialist not in roster.specialists:
            yield f"Task {number}: the specialist must be one of {', '.join(roster.specialists)}."
        elif foreign := set(task.writes) - set(roster.specialists[task.specialist].writes):
            yield f"Task {number}: {task.specialist} has no write tool {min(foreign)}."
        if any(not 1 <= need < number for need in task.needs):
            yield f"Task {number}: it can only need earlier tasks, numbered from 1."


def _task(number: int, planned: Planned, situation: Situation) -> Task:
    return Task(
        **planned.model_dump(exclude={"goal", "needs"}),
        id=f"t{number}",
        goal=planned.goal.strip() or situation.text,
        needs=tuple(f"t{need}" for need in dict.fromkeys(planned.needs)),
    )
