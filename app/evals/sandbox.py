"""Whole runs that leave nothing behind: no conversation, no card that could be approved, no escalation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from app.core.budget import Budget
from app.core.contracts import Conversation, Plan, Task
from app.core.failures import explain
from app.core.results import Answer, Entry, Proposal, Usage
from app.core.roster import Roster
from app.core.turn import Turn
from app.store.memory import Memories
from app.store.proposals import Proposals
from app.store.runs import Runs
from app.team.running.recall import Recall
from app.team.running.runner import Runner
from app.wiring import team
from app.wiring.models import Models
from app.wiring.plugins import Plugins
from plugins.base import Caller, new_id
from plugins.base.errors import Misconfigured, Unavailable
from plugins.language.detection import detect


@dataclass(frozen=True)
class Trajectory:
    entries: Sequence[Entry]
    usage: Usage
    answer: Answer | None = None
    error: str | None = None


@dataclass(frozen=True)
class _NoRuns(Runs):
    left: dict[str, Conversation] = field(default_factory=dict)
    traces: dict[str, list[Entry]] = field(default_factory=dict)

    async def finish(self, run_id: str, entries: Sequence[Entry], *_: Any, **stored: Any) -> None:
        self.left[run_id] = stored.get("conversation") or Conversation()
        self.traces[run_id] = list(entries)

    async def trace(self, caller: Caller, run_id: str) -> list[Entry]:
        return self.traces[run_id]


class _NoProposals(Proposals):
    async def add(self, proposal: Proposal, caller: Caller, replaces: str | None = None, *, edit: bool = False) -> None:
        return


class _NoMemories(Memories):
    async def prefer(self, user_id: str, text: str) -> None:
        return


class Sandbox:
    def __init__(self, roster: Roster, plugins: Plugins, models: Models, *, planned: bool = True) -> None:
        """Without `planned`, every request goes whole to the roster's one specialist."""
        pool = plugins.resources.pool
        self._roster, self._planned, self._clock = roster, planned, plugins.resources.clock
        self._runs = _NoRuns(pool)
        built = team.build(roster, plugins, models, _NoProposals(pool))
        self.runner = Runner(built, self._runs, _NoMemories(pool), Recall(self._runs.trace), plugins.employee)

    async def converse(self, caller: Caller, messages: Sequence[str]) -> Trajectory:
        """What came of the last message. A service that is down is no wrong answer, so that error is raised."""
        conversation, pending = Conversation(), tuple[Proposal, ...]()
        self._runs.traces.clear()
        for text in messages:
            turn = self.turn(caller, text, conversation, pending)
            try:
                answer = await self.runner.run(turn, None if self._planned else self._whole(turn))
            except (Unavailable, Misconfigured):
                raise
            except Exception as error:
                return Trajectory(turn.board.entries, turn.budget.usage, error=str(explain(error)))
            finally:
                conversation = self._runs.left.pop(turn.run_id, conversation)
            pending = (*turn.pending, *turn.proposals.values())
        return Trajectory(turn.board.entries, answer.usage, answer)

    def turn(
        self, caller: Caller, text: str, conversation: Conversation | None = None, pending: tuple[Proposal, ...] = ()
    ) -> Turn:
        conversation = conversation or Conversation()
        return Turn(
            run_id=new_id(),
            conversation_id="evaluation",
            caller=caller,
            text=text,
            language=detect(text, conversation.language or caller.language, ongoing=bool(conversation.language)),
            now=self._clock().astimezone(caller.zone),
            budget=Budget(self._roster.limits),
            conversation=conversation,
            pending=pending,
        )

    def _whole(self, turn: Turn) -> Plan:
        ((name, config),) = self._roster.specialists.items()
        conversation = turn.conversation
        task = Task(
            id="t1",
            specialist=name,
            goal=turn.text,
            reason="The only agent.",
            writes=config.writes,
            follows=bool(conversation.words),
            replies=conversation.question is not None,
            handles=tuple(handle for shown in conversation.shown.values() for handle in shown.handles),
        )
        return Plan(tasks=(task,))
