"""What comes of a question that found no answer: the offer of a person, and a note for those who keep the documents."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.core.contracts import Plan, Report
from app.core.results import Answer, Offer
from app.core.roster import Roster
from app.core.turn import Turn
from app.store.questions import DocumentQuestion
from plugins.text.phrases import Phrase

SHARED = Phrase(
    "*Unanswered questions are shared, without your name, with whoever keeps the documents. Those about pay, leave or "
    "a personal matter are not.*",
    "*Las preguntas sin respuesta se comparten, sin tu nombre, con quien mantiene los documentos. Las de sueldo, "
    "permisos o asuntos personales, no.*",
)
_FRUITLESS = ("nothing", "declined", "gave_up")


@dataclass(frozen=True)
class Aftermath:
    turn: Turn
    roster: Roster
    plan: Plan
    reports: Sequence[Report]

    def added_to(self, answer: Answer, *, shares: bool) -> tuple[Answer, DocumentQuestion | None]:
        """The question is kept even if it was answered, since a thumb down may follow."""
        if self.plan.topic or any(task.writes for task in self.plan.tasks):
            return answer, None
        asked = [report for report in self.reports if not report.task.optional]
        missed = next(filter(_is_unanswered, asked), None)
        question = None
        if shares and asked and self._for_documents(asked):
            question = DocumentQuestion(text=self._standing_alone(missed or asked[0]), unanswered=missed is not None)
        told = f"{answer.answer}\n\n{SHARED(answer.language)}" if question and missed else answer.answer
        offer = None if answer.escalations else self._offer(missed)
        return answer.model_copy(update={"answer": told, "offer": offer}), question

    def _for_documents(self, asked: Sequence[Report]) -> bool:
        """From plan to end: one that another specialist handed on is about the employee's mail, leave or figures."""
        tasks = [*(task for task in self.plan.tasks if not task.optional), *(report.task for report in asked)]
        configs = [self.roster.specialists.get(task.specialist) for task in tasks]
        return not self.plan.uncovered and all(config and config.searches_company_documents for config in configs)

    def _standing_alone(self, report: Report) -> str:
        whole = sum(not task.optional for task in self.plan.tasks) == 1 and not report.task.follows
        return self.turn.text if whole else report.task.goal

    def _offer(self, missed: Report | None) -> Offer | None:
        roster = self.roster
        if roster.escalator is None or not (missed or self.plan.uncovered):
            return None
        first = missed and roster.specialists.get((*missed.task.tried, missed.task.specialist)[0])
        if first and first.plugin == "office":
            return None  # nobody else can look in their mailbox
        wanted = (first.escalate_to if first else None, roster.escalate_to, *roster.groups)
        group = next(name for name in wanted if name and name in roster.groups)
        text = self._standing_alone(missed) if missed else self.turn.text
        return Offer(group=group, name=roster.groups[group].name(self.turn.language), text=text)


def _is_unanswered(report: Report) -> bool:
    return report.ending in _FRUITLESS or any(finding.status == "unknown" for finding in report.findings)
