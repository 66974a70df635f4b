"""Planning for a strong model: one structured call, checked against the team."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from app.core.contracts import PREVIOUS, Plan, Recap, Task
from app.core.handles import without_people
from app.core.prompts import prompt
from app.core.records import Memory
from app.core.roster import Roster
from app.kernel.chat_service import ChatService
from app.team.planning.situation import Situation
from plugins.base import Handle, Record, Schema, narrow, schema_of
from plugins.text.phrases import Language
from plugins.text.words import mentions

MAX_TASKS = 8
TOPIC_EXAMPLES = 2
SMALL_TALK = ("greeting", "thanks", "farewell")
_REPLIES = {"type": "boolean", "description": "The message answers the open question, and is no new request."}
_AS_PLANNED = {"specialist", "reason", "condition", "after_approval", "each", "summary", "review"}
Line = Annotated[str, Field(max_length=500)]
Reply = Literal[
    "greeting", "thanks", "farewell", "about", "confirm", "dispute", "dropped", "general", "remember", "cannot_remember"
]


class Planned(Record):
    specialist: str
    goal: str = Field(max_length=8000)
    reason: Line = "The employee asked for it."
    writes: list[str] = []
    needs: list[int] = []
    shares: list[int] = []
    condition: Line | None = None
    handles: list[str] = []
    follows: bool = False
    replies: bool | None = None
    revises: int | None = None
    after_approval: bool = False
    each: bool = False
    summary: bool = False
    review: Line | None = None


class Planning(Record):
    tasks: list[Planned] = Field(max_length=MAX_TASKS)
    conclude: bool = False
    recalls: bool = False
    language: Language | None = None
    reply: Reply | None = None
    say: Line | None = None
    question: Line | None = None
    topic: str | None = None
    uncovered: list[Line] = Field(default=[], max_length=MAX_TASKS)
    forget: list[int] = []


@dataclass(frozen=True)
class ModelReader:
    service: ChatService

    async def warm(self) -> None:
        return

    async def read(self, situation: Situation) -> Plan:
        planning = await self.service.shaped(
            Planning,
            _instructions(situation.roster),
            _request(situation),
            agent="supervisor",
            schema=_schema(situation),
            check=lambda planning: next(_problems(planning, situation), None),
        )
        return _plan(planning, situation)


def _instructions(roster: Roster) -> str:
    lines = [prompt("planner"), "", "Specialists:"]
    for name, config in roster.specialists.items():
        lines.append(f"- {name}: {config.purpose}" + (f" Writes: {', '.join(config.writes)}." if config.writes else ""))
    lines += [f"- /{name} (a saved workflow): {workflow.purpose}" for name, workflow in roster.workflows.items()]
    if roster.fallback:
        lines.append(f"Any other question about the company goes to {roster.fallback}.")
    for name, topic in roster.sensitive.items():
        lines.append(f"Topic {name}: {'; '.join(topic.examples[:TOPIC_EXAMPLES] or topic.terms[:TOPIC_EXAMPLES])}")
    return "\n".join(lines)


def _request(situation: Situation) -> str:
    turn, conversation = situation.turn, situation.turn.conversation
    question = conversation.question.asked.question if conversation.question else ""
    asking = conversation.asking if situation.asker else None
    recaps = "\n".join(map(_recap, conversation.turns))
    sections = {
        "Employee": turn.profile,
        "Their preferences (put in `forget` those to erase)": _numbered(
            [memory.text for memory in _preferences(situation)]
        ),
        "Earlier turns, oldest first": recaps or "\n".join([*conversation.words, *situation.last]),
        "Carried out": ", ".join(proposal.tool for proposal in turn.done),
        "Handles": "\n".join(f"{name} {handle.label}".strip() for name, handle in _handles(situation).items()),
        "Cards awaiting approval": _numbered([f"{card.tool} {situation.goal_of(card)}" for card in situation.pending]),
        "Open question": asking and f"{situation.asker} asked, about “{asking.goal}”: {question}",
        "Message": situation.text,
    }
    return "\n\n".join(f"{title}:\n{text}" for title, text in sections.items() if text)


def _recap(recap: Recap) -> str:
    work = (f"\n  {one.specialist}: {one.goal} [{one.tool or 'no tool'}: {one.ending}]" for one in recap.work)
    return f"- {recap.message}{''.join(work)}" + ("\n  A card was shown." if recap.proposed else "")


def _numbered(lines: list[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def _preferences(situation: Situation) -> list[Memory]:
    return [memory for memory in situation.turn.memories if memory.kind == "preference"]


def _handles(situation: Situation) -> dict[str, Handle]:
    return {f"{handle.kind}{handle.position}": handle for handle in situation.handles}


def _schema(situation: Situation) -> Schema:
    """Fields that could name nothing are left out."""
    roster = situation.roster
    task = narrow(
        Planned,
        specialist=[*roster.specialists, *(f"/{name}" for name in roster.workflows)],
        reason=None,
        replies=_REPLIES if situation.asker else None,
        writes=list(dict.fromkeys(tool for config in roster.specialists.values() for tool in config.writes)) or None,
        handles=list(_handles(situation)) or None,
        revises=[*range(1, len(situation.pending) + 1), None] if situation.pending else None,
    )
    return narrow(
        Planning,
        tasks=schema_of(Planning)["properties"]["tasks"] | {"items": task},
        topic=[*roster.sensitive, None] if roster.sensitive else None,
        forget=range(1, len(_preferences(situation)) + 1) or None,
    )


def _problems(planning: Planning, situation: Situation) -> Iterator[str]:
    if planning.topic is not None and planning.topic not in situation.roster.sensitive:
        yield f"topic: choose from {', '.join(situation.roster.sensitive) or 'nothing'}, or null."
    if any(not 1 <= number <= len(_preferences(situation)) for number in planning.forget):
        yield "forget: there is no such preference."
    for number, task in enumerate(planning.tasks, 1):
        yield from (f"Task {number}: {problem}" for problem in _task_problems(task, number, situation))


def _task_problems(task: Planned, number: int, situation: Situation) -> Iterator[str]:
    roster = situation.roster
    if (config := roster.specialists.get(task.specialist)) and (foreign := set(task.writes) - set(config.writes)):
        yield f"{task.specialist} has no write tool {min(foreign)}."
    if config is None and task.specialist not in (f"/{name}" for name in roster.workflows):
        yield f"the specialist must be one of {', '.join(roster.specialists)}."
    first = 0 if situation.turn.conversation.answered else 1
    if any(not first <= need < number for need in (*task.needs, *task.shares)):
        yield "it can only need earlier tasks, numbered from 1, or 0 if there is a previous answer."
    if task.condition and not task.needs:
        yield "a condition needs an earlier task that finds what it is about."
    if unknown := set(task.handles) - _handles(situation).keys():
        yield f"there is no handle {min(unknown)}."
    if task.revises is not None and not 1 <= task.revises <= len(situation.pending):
        yield "revises: there is no such card."


def _plan(planning: Planning, situation: Situation) -> Plan:
    tasks, reply = _tasks(planning, situation), planning.reply
    saved = (situation.roster.workflows.get(task.specialist[1:]) for task in planning.tasks if "/" in task.specialist)
    recalls = planning.recalls and situation.turn.conversation.answered is not None
    plan = Plan(
        tasks=tasks,
        conclude=recalls or (planning.conclude and bool(tasks)) or any(one and one.conclude for one in saved),
        recalls=recalls,
        language=planning.language,
        topic=planning.topic,
        uncovered=tuple(part for part in planning.uncovered if mentions(situation.text, part)),
        forget=tuple(_preferences(situation)[number - 1].id for number in planning.forget),
    )
    if reply in ("remember", "cannot_remember"):
        wish = planning.say if planning.say and mentions(situation.text, planning.say) else situation.text
        return plan.model_copy(update={"reply": reply, "preference": wish if reply == "remember" else None})
    if plan.forget:
        return plan.model_copy(update={"reply": "forgotten"})
    if reply == "general":
        return plan.model_copy(update={"general": True} if situation.roster.general_help else {"reply": "outside"})
    if tasks or recalls:
        return plan
    if reply:
        # Small talk is no place for a figure, which nothing would check.
        chat = reply in SMALL_TALK and not any(character.isdigit() for character in planning.say or "")
        return plan.model_copy(update={"reply": reply, "said": planning.say if chat else None})
    asks = planning.question or plan.uncovered or plan.topic
    return plan.model_copy(update={"question": planning.question, "reply": None if asks else "vague"})


def _tasks(planning: Planning, situation: Situation) -> tuple[Task, ...]:
    made: list[tuple[Task, ...]] = []

    def ids(numbers: list[int]) -> tuple[str, ...]:
        groups = ([task.id for task in made[number - 1]] if number else [PREVIOUS] for number in numbers)
        return tuple(dict.fromkeys(task_id for group in groups for task_id in group))

    for number, planned in enumerate(planning.tasks, 1):
        goal, name = planned.goal.strip() or situation.text, planned.specialist
        # A resumed task keeps its earlier id, which no new one may take.
        task_id = f"{made[0][0].id}+{number}" if made and made[0][0].replies else f"t{number}"
        if name.startswith("/"):
            made.append(situation.workflow(name[1:], goal, "It asks for this saved workflow.", f"{task_id}."))
        elif not made and _replies(planned, situation):
            made.append(situation.resumed())
        else:
            card = situation.pending[planned.revises - 1] if planned.revises else None
            named = tuple(_handles(situation)[handle] for handle in planned.handles)
            implied = without_people(situation.handles) if planned.needs or planned.shares else situation.handles
            task = Task(
                **planned.model_dump(include=_AS_PLANNED),
                id=task_id,
                goal=goal,
                writes=tuple(planned.writes),
                needs=ids([*planned.needs, *planned.shares]),
                shares=ids(planned.shares),
                handles=named or (implied if planned.follows else ()),
                follows=planned.follows or card is not None,
                revises=card.id if card else None,
            )
            made.append((task,))
    return tuple(task for group in made for task in group)


def _replies(planned: Planned, situation: Situation) -> bool:
    asking = situation.turn.conversation.asking
    replies = planned.follows if planned.replies is None else planned.replies
    same = replies and planned.specialist == situation.asker and not planned.condition
    return bool(same and asking and set(planned.writes) <= set(asking.writes))
