"""The first plan. It is made from the employee's words and typed state alone, so nothing that is read can shape it."""

from dataclasses import dataclass

from app.models.service import ChatService
from app.team import plan_by_examples, plan_by_model
from app.team.budget import LimitReached
from app.team.clauses import cut
from app.team.contracts import Plan, Task
from app.team.parts import Part
from app.team.roster import Roster, Workflow
from app.team.router import Reading
from app.team.routing import Routing
from app.team.situation import Situation
from app.team.turn import Turn
from plugins.base.errors import ConserjeError, NotFound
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
        named = self._named_topic(text)
        try:
            plan = await self._planned(situation, named)
        except (ConserjeError, LimitReached):
            if named is None:
                raise
            plan = Plan(topic=named)  # a referral must not depend on any model
        return self._referral(plan, situation) if plan.topic else self._consulting(plan, situation)

    async def _planned(self, situation: Situation, topic: str | None) -> Plan:
        text = situation.text
        clauses = cut(text, self.routing.openers)
        differs = len(clauses) > 1 or clauses[0].gist != clauses[0].text
        separate = clauses if self.service.profile == "small" and differs else []
        whole, *parts = await self.routing.read([text, *(clause.gist for clause in separate)])
        read = [Part(clause, reading, self.roster) for clause, reading in zip(clauses, parts or [whole], strict=False)]
        topic = topic or (whole.best.name if whole.best.kind == "topic" and whole.confidence >= LIKELY else None)
        if topic is None:
            return self._reply_to_question(situation, whole) or await self._ordinary(situation, whole, read)
        requests = self.roster.sensitive[topic].lookup and any(clause.asks or clause.orders for clause in clauses)
        plan = await self._ordinary(situation, whole, read) if requests else Plan()
        return Plan(topic=topic, tasks=plan.tasks)

    async def _ordinary(self, situation: Situation, whole: Reading, read: list[Part]) -> Plan:
        small = self.service.profile == "small"
        also_writes = any(part.writes for part in read[1:])
        if whole.best.kind == "workflow" and whole.confidence >= (LIKELY if small else SURE) and not also_writes:
            return self._saved(whole.best.name, situation, "It resembles the examples of this saved workflow.")
        if small:
            return await plan_by_examples.plan(situation, read, self.service)
        return await plan_by_model.plan(situation, self.service)

    def _named_topic(self, text: str) -> str | None:
        spoken = " " + " ".join(words(text))
        topics = self.roster.sensitive.items()
        return next(
            (name for name, topic in topics if any(" " + " ".join(words(t)) in spoken for t in topic.terms)), None
        )

    def _referral(self, plan: Plan, situation: Situation) -> Plan:
        """After the referral: the entitlement if there is one, and whatever the employee plainly asked for."""
        fallback, lookup = self.roster.fallback, self.roster.sensitive[plan.topic or ""].lookup
        if not (fallback and lookup):
            return Plan(topic=plan.topic)
        goal, reason = lookup[situation.turn.language], "What the employee is entitled to."
        entitlement = Task(id="t0", specialist=fallback, goal=goal, reason=reason, optional=True)
        # "What do I do?" has had its answer, so finding nothing more is no gap.
        asked = (task if task.writes else task.model_copy(update={"optional": True}) for task in plan.tasks)
        return Plan(topic=plan.topic, tasks=(entitlement, *asked))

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
            id=asked.id,
            specialist=asker,
            goal=situation.text,
            reason="It answers this specialist's question.",
            writes=asked.writes,
            likely=asked.likely,
            follows=True,
        )
        return Plan(tasks=(task, *(() if self.prefix else situation.turn.conversation.afterwards)))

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
