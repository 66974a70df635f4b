"""The first plan. It is made from the employee's words and typed state alone, so nothing that is read can shape it."""

from dataclasses import dataclass

from app.models.service import ChatService
from app.team import plan_by_examples, plan_by_model
from app.team.clauses import cut
from app.team.contracts import Plan, Task
from app.team.parts import Part
from app.team.roster import Roster, Workflow
from app.team.router import Reading
from app.team.routing import Routing
from app.team.situation import Situation
from app.team.turn import Turn
from plugins.base.errors import NotFound
from plugins.language.words import words

SURE = 0.6
"""The score above which the examples alone decide, whatever the model."""
LIKELY = 0.4
REPLY_WORDS = 5
"""A longer message that plainly belongs elsewhere is a new request, not the reply to a question."""


@dataclass(frozen=True)
class Planner:
    roster: Roster
    routing: Routing
    service: ChatService
    prefix: str = ""
    """What the full names of this team's specialists start with, when it is mounted in another."""

    async def plan(self, turn: Turn, text: str) -> Plan:
        situation = Situation(turn, self.roster, self.prefix, text)
        if text.startswith("/") and (name := text[1:].split()[:1]):
            return self._consulting(self._saved(name[0], situation, "Asked for by name."), situation)
        clauses = cut(text, self.routing.openers) if self.service.profile == "small" else []
        whole, *parts = await self.routing.read([text, *(clause.text for clause in clauses if len(clauses) > 1)])
        read = [Part(clause, reading, self.roster) for clause, reading in zip(clauses, parts or [whole], strict=False)]
        if topic := self._topic(text, whole):
            asked = (
                await self._ordinary(situation, whole, read)
                if "?" in text and self.roster.sensitive[topic].lookup
                else Plan()
            )
            return self._referral(topic, asked, situation)
        plan = self._reply_to_question(situation, whole) or await self._ordinary(situation, whole, read)
        return self._referral(plan.topic, plan, situation) if plan.topic else self._consulting(plan, situation)

    async def _ordinary(self, situation: Situation, whole: Reading, read: list[Part]) -> Plan:
        small = self.service.profile == "small"
        also_writes = any(part.writes for part in read[1:])
        if whole.best.kind == "workflow" and whole.confidence >= (LIKELY if small else SURE) and not also_writes:
            return self._saved(whole.best.name, situation, "It resembles the examples of this saved workflow.")
        if small:
            return await plan_by_examples.plan(situation, read, self.service)
        return await plan_by_model.plan(situation, self.service)

    def _topic(self, text: str, whole: Reading) -> str | None:
        spoken = " " + " ".join(words(text))
        for name, topic in self.roster.sensitive.items():
            if any(" " + " ".join(words(term)) in spoken for term in topic.terms):
                return name
        return whole.best.name if whole.best.kind == "topic" and whole.confidence >= LIKELY else None

    def _referral(self, topic: str, asked: Plan, situation: Situation) -> Plan:
        """The referral, the entitlement if there is one, and the answer to a plain question about the rules."""
        fallback, lookup = self.roster.fallback, self.roster.sensitive[topic].lookup
        if not (fallback and lookup):
            return Plan(topic=topic)
        goals = [lookup[situation.turn.language], *(task.goal for task in asked.tasks if task.specialist == fallback)]
        reason = "What the employee is entitled to."
        tasks = (
            Task(id=f"t{n}", specialist=fallback, goal=goal, reason=reason, optional=True)
            for n, goal in enumerate(goals, 1)
        )
        return Plan(topic=topic, tasks=tuple(tasks))

    def _reply_to_question(self, situation: Situation, whole: Reading) -> Plan | None:
        asked, asker = situation.turn.conversation.asking, situation.asker
        if asked is None or asker is None:
            return None
        elsewhere = whole.best.kind in ("specialist", "workflow") and whole.best.name != asker
        other_tool = whole.best.name == asker and asked.likely and whole.tools(asker)[0] not in asked.likely
        request = len(words(situation.text)) > REPLY_WORDS or situation.text.endswith("?")
        aside = (
            whole.best.kind == "reply"
            and whole.best.name not in ("confirm", "vague")
            and len(words(situation.text)) == 1
        )
        if whole.confidence >= SURE and (aside or (request and (elsewhere or other_tool))):
            return None
        task = Task(
            id="t1",
            specialist=asker,
            goal=situation.text,
            reason="It answers this specialist's question.",
            writes=asked.writes,
            likely=asked.likely,
            follows=True,
        )
        return Plan(tasks=(task,))

    def _saved(self, name: str, situation: Situation, reason: str) -> Plan:
        workflow: Workflow | None = self.roster.workflows.get(name)
        if workflow is None:
            raise NotFound(f"There is no workflow {name!r}. Choose from: {', '.join(self.roster.workflows) or 'none'}.")
        request = situation.text.removeprefix(f"/{name}").strip() or workflow.purpose
        tasks = tuple(
            Task(
                **stage.model_dump(exclude={"goal"}),
                goal=stage.goal[situation.turn.language] if stage.goal else request,
                reason=f"{reason} ({name})",
                saved=stage.goal is not None,
            )
            for stage in workflow.tasks
        )
        return Plan(tasks=tasks, conclude=workflow.conclude)

    def _consulting(self, plan: Plan, situation: Situation) -> Plan:
        """Put the questions that the team file asks before certain writes in front of them."""
        tasks: list[Task] = []
        for task in plan.tasks:
            consult = self.roster.specialists[task.specialist].consult
            covered = consult and any(other.specialist == consult.specialist for other in (*tasks, *plan.tasks))
            if consult and not covered and not task.follows and set(task.writes) & set(consult.before):
                goal = consult.goal[situation.turn.language] if consult.goal else task.goal
                reason = f"The team file consults it before {task.specialist} writes."
                tasks.append(
                    Task(id=f"{task.id}c", specialist=consult.specialist, goal=goal, reason=reason, optional=True)
                )
                task = task.model_copy(update={"needs": (*task.needs, tasks[-1].id)})
            tasks.append(task)
        return plan.model_copy(update={"tasks": tuple(tasks)})
