"""One task from start to report. Whatever happens in between, the supervisor gets a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from app.failures import explain
from app.models.chat import ContentFiltered
from app.models.service import ChatService
from app.team.briefing import menu, next_in_sequence
from app.team.budget import LimitReached
from app.team.contracts import Ending, Report, Task
from app.team.desk import DESK, REJECTIONS, Desk
from app.team.judge import ModelJudge, criticise
from app.team.reporting import Quotes
from app.team.specialist import Specialist
from app.team.turn import Turn, bound
from app.team.verifier import Verifier
from app.tracing import agent_span
from plugins.base import (
    REPORT,
    Briefing,
    Finding,
    Foreign,
    Job,
    Nothing,
    Outcome,
    Pending,
    Question,
    Seen,
    Split,
    schema_of,
)
from plugins.base.errors import Misconfigured

SHOWN_SOURCES = 3


@dataclass
class Assignment:
    specialist: Specialist
    judge: ChatService
    turn: Turn
    task: Task
    inputs: Sequence[Finding]
    entry: int
    desk: Desk | None = None

    async def run(self) -> Report:
        turn, toolbox = self.turn, self.specialist.toolbox
        try:
            with agent_span(toolbox.name, turn.run_id):
                turn.budget.start_task((toolbox.name, self.task.goal, self.task.focus))
                turn.tell(toolbox.name, "started", self.task.id)
                with turn.budget.setting_up():
                    await self.specialist.ready()
                async with turn.budget.in_time():
                    await self._write_and_review()
            return self._report(*self._ending())
        except Exception as error:
            return self._report(*failure(error, turn))
        finally:
            turn.tell(toolbox.name, "finished", self.task.id)

    async def _write_and_review(self) -> None:
        desk = await self._attempt()
        for _ in range(self.turn.budget.limits.review_rounds if self.task.review else 0):
            if not (draft := _draft(desk)):
                return
            notes = await criticise(self.judge, self.task.goal, self.task.review or "", draft, self.entry)
            self.turn.board.add("review", "critic", {"accepted": notes is None, "notes": notes}, [self.entry])
            if notes is None:
                return
            earlier, redraft = desk, desk.proposals[-1].id if desk.proposals else None
            try:
                desk = await self._attempt(f"{draft}\n\n{notes}", redraft)
            finally:
                # A second draft that came to nothing must not lose the first.
                if not (self.desk and _draft(self.desk)):
                    desk = self.desk = earlier

    async def _attempt(self, feedback: str | None = None, redraft: str | None = None) -> Desk:
        toolbox = self.specialist.toolbox
        if toolbox.plugin is None or not toolbox.post.tools:
            raise Misconfigured(f"The specialist {toolbox.name} has no tools. Give it some in the team file.")
        desk = self.desk = self._desk(redraft)
        with bound(DESK, desk):
            if self.task.call:
                tool, arguments = self.task.call
                await self.specialist.call(tool, desk.tools[tool].arguments.model_validate(arguments))
                desk.outcome = desk.outcome or Nothing()
            elif toolbox.post.autonomy == "low" and toolbox.post.sequence:
                await self._open_sequence(desk)
            else:
                await self._begin(desk)
            if not desk.finished and self.task.optional and desk.job.profile == "small":
                # Nobody asked for this, so only what code is sure of is worth showing.
                await self.specialist.call(REPORT, Quotes(evidence=[]))
            elif not desk.finished:
                await self.specialist.decide(desk, feedback)
        if desk.error:
            raise desk.error
        return desk

    async def _begin(self, desk: Desk) -> None:
        plugin, results = self.specialist.toolbox.plugin, list[Outcome | None]()
        assert plugin

        async def call(tool: str, arguments: BaseModel) -> Outcome | None:
            results.append(await self.specialist.call(tool, arguments))
            return results[-1]

        opening = await plugin.begin(desk.job, call)
        if isinstance(opening, Briefing):
            # The plugin has seen what its own calls came to, and wants to go on.
            desk.briefing, desk.outcome, desk.faults = opening, None, 0
            return
        if opening is not None and not any(opening is result for result in results):
            await desk.absorb(opening, None, self.entry)
        if not isinstance(opening, Seen) and not (desk.job.autonomy == "high" and desk.findings and not desk.finished):
            desk.outcome = opening or desk.outcome or Nothing()

    async def _open_sequence(self, desk: Desk) -> None:
        """Steps that take no arguments need no model."""
        while (name := next_in_sequence(self.specialist.toolbox.post, desk)) and not desk.finished:
            arguments = desk.tools[name].arguments
            if schema_of(arguments)["properties"]:
                return
            await self.specialist.call(name, arguments())

    def _desk(self, redraft: str | None) -> Desk:
        turn, toolbox = self.turn, self.specialist.toolbox
        post, large = toolbox.post, toolbox.service.profile == "large"
        judge = ModelJudge(self.judge, self.entry) if large else None
        sequenced = post.autonomy == "low" and bool(post.sequence)
        return Desk(
            turn=turn,
            name=toolbox.name,
            task=self.task,
            job=self._job(),
            entry=self.entry,
            tools=toolbox.tools,
            verifier=Verifier(turn.board.retrieved, turn.caller.id, judge, f"{turn.text}\n{self.task.goal}"),
            menu=partial(menu, post, list(toolbox.colleagues)),
            persistent=sequenced
            or post.autonomy == "high"
            or (large and bool(self.task.writes) and post.autonomy != "low"),
            redraft=redraft,
        )

    def _job(self) -> Job:
        turn, task, toolbox = self.turn, self.task, self.specialist.toolbox
        pending = (proposal for proposal in turn.pending if proposal.specialist == toolbox.name)
        return Job(
            caller=turn.caller,
            goal=task.goal,
            words=(*turn.words, task.goal) if task.saved else turn.words,
            language=turn.language,
            now=turn.now,
            profile=toolbox.service.profile,
            autonomy=toolbox.post.autonomy,
            likely=task.likely,
            writes=task.writes,
            inputs=tuple(self.inputs),
            follows=task.follows,
            state=turn.conversation.states.get(toolbox.name, {}),
            pending=tuple(Pending(id=p.id, tool=p.tool, arguments=p.arguments, origins=p.origins) for p in pending),
            each=task.each,
            focus=task.focus,
            preferences=tuple(memory.text for memory in turn.memories if memory.kind == "preference"),
            episodes=tuple((m.tool or "", m.text) for m in turn.memories if m.specialist == toolbox.name),
        )

    def _ending(self) -> tuple[Ending, str]:
        assert self.desk
        desk = self.desk
        if desk.rejections >= REJECTIONS:
            return "gave_up", ""
        if isinstance(desk.outcome, Question):
            return "question", ""
        if desk.proposals or desk.contradictions or any(finding.status != "unknown" for finding in desk.findings):
            return "done", ""
        match desk.outcome:
            case Foreign():
                return "declined", ""
            case Split():
                return "split", ""
            case Nothing(reason=reason, withdrawn=True):
                return "withdrawn", reason
            case Nothing(reason=reason, final=final):
                return "denied" if final else "nothing", reason
            case _:
                return "nothing", ""

    def _report(self, ending: Ending, note: str) -> Report:
        toolbox, desk = self.specialist.toolbox, self.desk
        report = Report(task=self.task, ending=ending, note=note, escalate_to=toolbox.post.escalate_to)
        if desk is None:
            return report
        outcome = desk.outcome
        if ending in ("done", "question") and not self.task.optional:
            self.turn.worked.append(toolbox.name)
        if isinstance(outcome, Question) and ending == "question" and not self.task.optional:
            self.turn.asking = (toolbox.name, self.task, desk.job.state if outcome.state is None else outcome.state)
        unread = [evidence.id for evidence in desk.shown if evidence.id not in desk.cited]
        return report.model_copy(
            update={
                "findings": tuple(desk.findings),
                "contradictions": tuple(dict.fromkeys(desk.contradictions)),
                "open_questions": (outcome.text,) if isinstance(outcome, Question) else (),
                "handoff": outcome.to if isinstance(outcome, Foreign) else None,
                "parts": outcome.parts if isinstance(outcome, Split) else (),
                "proposals": tuple(proposal.id for proposal in desk.proposals),
                "sources": tuple(unread[:SHOWN_SOURCES]) if ending in ("gave_up", "limit") else (),
            }
        )


def failure(error: Exception, turn: Turn) -> tuple[Ending, str]:
    if isinstance(error, LimitReached):
        return "limit", error.limit
    if isinstance(error, ContentFiltered):
        return "filtered", ""
    turn.errors.append(explain(error))
    return "failed", str(turn.errors[-1])


def _draft(desk: Desk) -> str:
    """What a model wrote. Code's words and a source's are not for a critic to change."""
    previews = (f"{label}: {value}" for proposal in desk.proposals for label, value in proposal.preview.fields)
    return "\n".join([*previews, *(finding.statement for finding in desk.findings if finding.author == "model")])
