"""The first plan. It is made from the employee's words and typed state alone, so nothing that is read can shape it."""

from dataclasses import dataclass
from typing import Any, Protocol

from app.core.budget import LimitReached
from app.core.contracts import ENTITLEMENT, Plan, Task
from app.core.roster import Roster
from app.core.turn import Turn
from app.models.chat import ContentFiltered
from app.team.planning.choices import picked
from app.team.planning.situation import Situation
from plugins.base.errors import ConserjeError
from plugins.text.words import words


class Reader(Protocol):
    """Says what a message asks for."""

    async def read(self, situation: Situation) -> Plan: ...

    async def warm(self) -> None: ...


@dataclass(frozen=True)
class Planner:
    roster: Roster
    reader: Reader
    prefix: str = ""

    async def plan(self, turn: Turn, text: str) -> Plan:
        topic = self._named_topic(text)
        situation = Situation(turn, self.roster, self.prefix, text, topic)
        if topic and not self.roster.sensitive[topic].lookup:
            return Plan(topic=topic)
        try:
            plan = self._by_name(situation) or self._by_option(situation) or await self.reader.read(situation)
        except (ConserjeError, LimitReached) as error:
            topic = self._filtered_topic(error.categories, topic) if isinstance(error, ContentFiltered) else topic
            if topic is None:
                raise
            plan = Plan()  # a referral must not depend on any model
        if topic := topic or plan.topic or self._continued_topic(plan, situation):
            return self._referral(Plan(topic=topic, tasks=plan.tasks), situation)
        return self._consulting(self._with_premises(plan), situation)

    def _with_premises(self, plan: Plan) -> Plan:
        premise = {"premise": plan.conclude}
        tasks = (task.model_copy(update=premise) if self._quotes(task) else task for task in plan.tasks)
        return plan.model_copy(update={"tasks": tuple(tasks)})

    def _quotes(self, task: Task) -> bool:
        return self.roster.specialists[task.specialist].plugin == "documents"

    def _by_name(self, situation: Situation) -> Plan | None:
        if not situation.text.startswith("/") or not (parts := situation.text[1:].split(maxsplit=1)):
            return None
        tasks = situation.workflow(parts[0], "".join(parts[1:]), "Asked for by name.")
        return Plan(tasks=tasks, conclude=self.roster.workflows[parts[0]].conclude)

    def _by_option(self, situation: Situation) -> Plan | None:
        conversation = situation.turn.conversation
        readings = () if self.prefix else conversation.readings
        if (index := picked(situation.text, [reading.label for reading in readings])) is not None:
            return Plan(tasks=readings[index].tasks)
        options = conversation.question.options if conversation.question and situation.asker else ()
        if picked(situation.turn.text, [option.label for option in options]) is not None:
            return Plan(tasks=situation.resumed())
        return None

    def _named_topic(self, text: str) -> str | None:
        spoken = " " + " ".join(words(text))
        topics = self.roster.sensitive.items()
        return next(
            (name for name, topic in topics if any(" " + " ".join(words(t)) in spoken for t in topic.terms)), None
        )

    def _continued_topic(self, plan: Plan, situation: Situation) -> str | None:
        """A follow-up to a sensitive matter is as private as the matter."""
        subjects = (recap for recap in situation.turn.conversation.turns if situation.subject in recap.work)
        topic = next((recap.topic for recap in subjects if recap.topic), None)
        follows = any(task.follows and not task.writes and self._quotes(task) for task in plan.tasks)
        return topic if follows and topic in self.roster.sensitive else None

    def _filtered_topic(self, categories: set[str], named: str | None) -> str | None:
        """The first in the team file that either raises. The planner is shown nothing but the employee's words."""
        topics = self.roster.sensitive.items()
        return next((name for name, topic in topics if name == named or categories & {name, *topic.filtered}), None)

    def _referral(self, plan: Plan, situation: Situation) -> Plan:
        """After the referral: the entitlement if there is one, and whatever the employee plainly asked for."""
        fallback, lookup = self.roster.fallback, self.roster.sensitive[plan.topic or ""].lookup
        if not (fallback and lookup):
            return Plan(topic=plan.topic)
        goal, reason = lookup(situation.turn.language), "What the employee is entitled to."
        entitlement = Task(id=ENTITLEMENT, specialist=fallback, goal=goal, reason=reason, optional=True, saved=True)
        # "What do I do?" has had its answer, so finding nothing more is no gap.
        needed = {need for task in plan.tasks for need in task.needs}
        asked = (task.model_copy(update={"optional": not task.writes and task.id not in needed}) for task in plan.tasks)
        return Plan(topic=plan.topic, tasks=(entitlement, *asked))

    def _consulting(self, plan: Plan, situation: Situation) -> Plan:
        """Put the questions that the team file asks before certain writes in front of them."""
        tasks: list[Task] = []
        for task in plan.tasks:
            consult = self.roster.specialists[task.specialist].consult
            covered = consult and any(other.specialist == consult.specialist for other in (*tasks, *plan.tasks))
            if consult and not covered and not task.follows and set(task.writes) & set(consult.before):
                goal = consult.goal(situation.turn.language) if consult.goal else task.goal
                reason = f"The team file consults it before {task.specialist} writes."
                given: dict[str, Any] = {"goal": goal, "reason": reason, "saved": consult.goal is not None}
                tasks.append(Task(id=f"{task.id}c", specialist=consult.specialist, optional=True, **given))
                task = task.model_copy(update={"needs": (*task.needs, tasks[-1].id)})
            tasks.append(task)
        return plan.model_copy(update={"tasks": tuple(tasks)})
