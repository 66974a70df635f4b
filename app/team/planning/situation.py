"""The typed state that a planner may see, in the names of its own team, and the tasks that follow from it alone."""

from dataclasses import dataclass

from app.core.contracts import Task, TaskSummary
from app.core.results import Proposal
from app.core.roster import Roster
from app.core.turn import Turn
from plugins.base import Handle
from plugins.base.errors import NotFound


@dataclass(frozen=True)
class Situation:
    turn: Turn
    roster: Roster
    prefix: str
    """What the full names of this team's specialists start with, when it is mounted in another."""
    text: str
    topic: str | None = None
    """A sensitive topic that the team file's terms raise."""

    @property
    def last(self) -> list[str]:
        """Who worked on the previous request, the latest last."""
        return [name for name in map(self.member, self.turn.conversation.last) if name]

    @property
    def subject(self) -> TaskSummary | None:
        """What the conversation is about: the latest task that came to something, or else the latest."""
        work = [one for turn in self.turn.conversation.turns for one in turn.work if self.member(one.specialist)]
        fruitful = [one for one in work if one.ending in ("done", "question")]
        return next(reversed(fruitful or work), None)

    @property
    def asker(self) -> str | None:
        return self.member(self.turn.conversation.asker or "")

    @property
    def pending(self) -> list[Proposal]:
        """The proposals that await a decision, the newest last."""
        return [proposal for proposal in self.turn.pending if self.member(proposal.specialist)]

    @property
    def handles(self) -> tuple[Handle, ...]:
        return tuple(handle for shown in self.turn.conversation.shown.values() for handle in shown.handles)

    def goal_of(self, card: Proposal) -> str:
        """What the employee asked for when that card was made."""
        recaps = (recap for recap in self.turn.conversation.turns if recap.run_id == card.run_id)
        return next((work.goal for recap in recaps for work in recap.work if work.task == card.task_id), "")

    def member(self, full_name: str) -> str | None:
        name = full_name.removeprefix(self.prefix).partition(".")[0]
        return name if full_name.startswith(self.prefix) and name in self.roster.specialists else None

    def resumed(self) -> tuple[Task, ...]:
        """The task that asked a question, now with its reply, and those that waited for it."""
        conversation = self.turn.conversation
        assert conversation.asking and self.asker
        kept = conversation.asking.model_dump(include={"id", "goal", "writes", "likely", "revises", "saved"})
        reason = "It answers this specialist's question."
        task = Task(**kept, specialist=self.asker, reason=reason, follows=True, replies=True)
        return (task, *(() if self.prefix else conversation.afterwards))

    def workflow(self, name: str, request: str, reason: str, prefix: str = "") -> tuple[Task, ...]:
        if (workflow := self.roster.workflows.get(name)) is None:
            raise NotFound(f"There is no workflow {name!r}. Choose from: {', '.join(self.roster.workflows) or 'none'}.")
        return tuple(
            Task(
                **stage.model_dump(exclude={"id", "goal", "needs"}),
                id=prefix + stage.id,
                goal=stage.goal(self.turn.language) if stage.goal else request or workflow.purpose,
                needs=tuple(prefix + need for need in stage.needs),
                reason=f"{reason} ({name})",
                saved=stage.goal is not None,
            )
            for stage in workflow.tasks
        )
