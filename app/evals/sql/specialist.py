"""The data specialist on its own: the team's real agent and filters, with no supervisor before it."""

from dataclasses import dataclass
from datetime import timedelta

from app.core.budget import Budget
from app.core.contracts import Report, Task
from app.core.roster import Limits
from app.core.turn import TURN, Turn, bound
from app.kernel.chat_service import ChatService
from app.kernel.proposing import Drafting
from app.kernel.specialist import Specialist
from app.kernel.toolbox import Toolbox
from app.models.chat import ChatModel
from app.small.coach import Coach
from app.store.proposals import Proposals
from app.team.running.assignment import Assignment
from app.team.running.schedule import Inputs
from app.wiring.plugins import load_roster
from app.wiring.resources import Resources
from plugins.base import Caller, Evidence, Plugin, new_id
from plugins.base.errors import Misconfigured, Unavailable
from plugins.text.phrases import Language

NAME = "data"
LIMITS = Limits(seconds=900)  # a slow machine must not count as a wrong answer


@dataclass(frozen=True)
class Work:
    report: Report
    evidence: list[Evidence]
    model_calls: int


class Alone:
    def __init__(self, resources: Resources, plugin: Plugin, model: ChatModel) -> None:
        async def build() -> Plugin:
            return plugin

        config = load_roster(resources.settings.model_copy(update={"team": None})).specialists[NAME]
        self._clock, self._service = resources.clock, ChatService.over(model)
        self._coach = Coach() if model.profile == "small" else None
        drafting = Drafting(Proposals(resources.pool), timedelta())
        self._specialist = Specialist.around(Toolbox(NAME, config, build, self._service, drafting, {}))

    async def ask(self, caller: Caller, question: str, language: Language = "en") -> Work:
        turn = Turn(
            run_id=new_id(),
            conversation_id=new_id(),
            caller=caller,
            text=question,
            language=language,
            now=self._clock().astimezone(caller.zone),
            budget=Budget(LIMITS),
        )
        task = Task(id="question", specialist=NAME, goal=question, reason="evaluation")
        with bound(TURN, turn):
            entry = turn.board.add("task", "supervisor", task)
            report = await Assignment(self._specialist, self._service, self._coach, turn, task, Inputs(), entry).run()
        if broken := next((error for error in turn.errors if isinstance(error, Misconfigured | Unavailable)), None):
            raise broken
        cited = [turn.board.evidence(key) for finding in report.findings for key in finding.evidence]
        return Work(report, cited, turn.budget.model_calls)
