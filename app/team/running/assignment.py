"""One task from start to report. Whatever happens in between, the supervisor gets a report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from pydantic import BaseModel

from app.core.budget import LimitReached
from app.core.contracts import Ending, OpenQuestion, Report, Task
from app.core.failures import explain
from app.core.turn import Turn, bound
from app.kernel.briefing import menu, next_in_sequence
from app.kernel.chat_service import ChatService
from app.kernel.specialist import Specialist
from app.kernel.task import MODE, REJECTIONS, TaskContext, TaskState
from app.kernel.toolbox import Toolbox
from app.models.chat import ContentFiltered
from app.team.checking.judge import ModelJudge, criticise
from app.team.checking.verifier import Verifier
from app.team.planning.choices import numbered, picked
from app.team.running.schedule import Inputs
from app.telemetry.tracing import agent_span
from plugins.base import (
    Asked,
    Briefing,
    Call,
    Denied,
    Draft,
    Foreign,
    Job,
    NotFound,
    Option,
    Outcome,
    Pending,
    Question,
    Retry,
    Seen,
    Split,
    State,
    schema_of,
)
from plugins.base.drafts import phrases
from plugins.base.errors import Misconfigured

SHOWN_SOURCES = 3


class Coach(Protocol):
    """Takes a task's first step in its plugin's place, for a model that needs help."""

    async def begin(self, context: TaskContext, toolbox: Toolbox, call: Call) -> Briefing | Outcome: ...

    def brief(self, context: TaskContext, toolbox: Toolbox, briefing: Briefing) -> Briefing:
        """The same briefing, put so that such a model can follow it."""


@dataclass
class Assignment:
    specialist: Specialist
    judge: ChatService
    coach: Coach | None
    turn: Turn
    task: Task
    inputs: Inputs
    entry: int
    progress: TaskState | None = None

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
        progress = await self._first_attempt()
        for _ in range(self.turn.budget.limits.review_rounds if self.task.review else 0):
            if not (draft := _draft(progress)):
                return
            notes = await criticise(self.judge, self.task.goal, self.task.review or "", draft, self.entry)
            self.turn.board.add("review", "critic", {"accepted": notes is None, "notes": notes}, [self.entry])
            if notes is None:
                return
            earlier, redraft = progress, progress.proposals[-1].id if progress.proposals else None
            try:
                progress = await self._attempt(f"{draft}\n\n{notes}", redraft)
            finally:
                # A second draft that came to nothing must not lose the first.
                if not (self.progress and _draft(self.progress)):
                    progress = self.progress = earlier

    async def _first_attempt(self) -> TaskState:
        question = self._question()
        if question and (chosen := _with_option(question.asked, question.options, self.turn.text)):
            return await self._attempt(asked=chosen, decided=True)
        progress = await self._attempt(asked=question.asked if question else None)
        if not question or question.asked.question or not isinstance(progress.outcome, Question):
            return progress
        # Format 1 kept no options, so the request has just been read again to find them.
        chosen = _with_option(self._asked(progress, progress.outcome), progress.outcome.options, self.turn.text)
        return await self._attempt(asked=chosen, decided=True) if chosen else progress

    async def _attempt(
        self, feedback: str | None = None, redraft: str | None = None, asked: Asked | None = None, decided: bool = False
    ) -> TaskState:
        toolbox = self.specialist.toolbox
        if toolbox.plugin is None or not toolbox.config.tools:
            raise Misconfigured(f"The specialist {toolbox.name} has no tools. Give it some in the team file.")
        progress = self.progress = self._new_state(redraft, asked)
        with bound(MODE, progress):
            if call := ((asked.tool or "", asked.draft) if decided and asked else self.task.call):
                await self._call_as_chosen(progress, *call)
            elif toolbox.config.autonomy == "low" and toolbox.config.sequence:
                await self._open_sequence(progress)
                self._hand_over(progress)
            else:
                await self._begin(progress)
            if not progress.finished:
                await self.specialist.decide(progress, feedback)
        if progress.error:
            raise progress.error
        return progress

    async def _call_as_chosen(self, progress: TaskState, tool: str, arguments: State) -> None:
        """The employee chose this call with a button or an option, so no model is needed."""
        known = progress.context.tools.get(tool)
        outcome = await self.specialist.call(tool, known.arguments.model_validate(arguments)) if known else None
        if not isinstance(outcome, Seen):
            progress.end(progress.outcome or (outcome.otherwise if isinstance(outcome, Retry) else None) or NotFound())

    async def _begin(self, progress: TaskState) -> None:
        toolbox, results = self.specialist.toolbox, list[Outcome]()
        assert toolbox.plugin

        async def call(tool: str, arguments: BaseModel) -> Outcome:
            results.append(await self.specialist.call(tool, arguments))
            return results[-1]

        opening = await (
            self.coach.begin(progress.context, toolbox, call)
            if self.coach
            else toolbox.plugin.begin(progress.context.job, call)
        )
        if isinstance(opening, Briefing):
            return progress.brief(opening)
        if isinstance(opening, Retry):
            opening = opening.otherwise or NotFound()
        if not any(opening is result for result in results):
            await progress.absorb(opening, None, self.entry)
        if not isinstance(opening, Seen) and not (
            progress.context.job.autonomy == "high" and progress.findings and not progress.finished
        ):
            progress.end(opening)
        else:
            self._hand_over(progress)

    def _hand_over(self, progress: TaskState) -> None:
        if self.coach and not progress.finished:
            progress.brief(self.coach.brief(progress.context, self.specialist.toolbox, Briefing()))

    async def _open_sequence(self, progress: TaskState) -> None:
        """Steps that take no arguments need no model."""
        while (name := next_in_sequence(self.specialist.toolbox.config, progress)) and not progress.finished:
            arguments = progress.context.tools[name].arguments
            if schema_of(arguments)["properties"]:
                return
            await self.specialist.call(name, arguments())

    def _new_state(self, redraft: str | None, asked: Asked | None) -> TaskState:
        turn, toolbox = self.turn, self.specialist.toolbox
        config, large = toolbox.config, self.coach is None
        judge = ModelJudge(self.judge, self.entry) if large else None
        sequenced = config.autonomy == "low" and bool(config.sequence)
        context = TaskContext(
            turn=turn,
            name=toolbox.name,
            task=self.task,
            job=self._job(asked),
            entry=self.entry,
            tools=toolbox.tools,
            verify=Verifier.of(turn, judge, self.task.goal).verify,
            quoting=not large,
            persistent=sequenced
            or config.autonomy == "high"
            or (large and bool(self.task.writes) and config.autonomy != "low"),
            redraft=redraft,
        )
        return TaskState(context, partial(menu, config, list(toolbox.colleagues)))

    def _question(self) -> OpenQuestion | None:
        """The question that this task replies to."""
        conversation = self.turn.conversation
        if not self.task.replies:
            return None
        return conversation.question or OpenQuestion(run_id="", asked=Asked(request=self.task.goal, question=""))

    def _job(self, asked: Asked | None) -> Job:
        turn, task, toolbox = self.turn, self.task, self.specialist.toolbox
        own = (proposal for proposal in turn.pending if proposal.specialist == toolbox.name)
        pending = tuple(Pending(id=p.id, tool=p.tool, arguments=p.arguments, origins=p.origins) for p in own)
        given = self._question() or self.inputs
        return Job(
            caller=turn.caller,
            goal=task.goal,
            words=(*(() if task.optional else turn.words), task.goal) if task.saved else turn.words,
            language=turn.language,
            now=turn.now,
            employee=turn.employee,
            autonomy=toolbox.config.autonomy,
            writes=task.writes,
            inputs=given.inputs,
            shared=given.shared,
            handles=given.handles,
            follows=task.follows,
            asked=asked,
            revises=next((card for card in pending if card.id == task.revises), None),
            state=turn.conversation.states.get(toolbox.name, {}),
            pending=pending,
            each=task.each,
            summary=task.summary,
            focus=task.focus,
            preferences=tuple(memory.text for memory in turn.memories if memory.kind == "preference"),
            episodes=tuple((m.tool or "", m.text) for m in turn.memories if m.specialist == toolbox.name),
        )

    def _asked(self, progress: TaskState, question: Question) -> Asked:
        asked = progress.context.job.asked or Asked(request=self.task.said or self.task.goal, question="")
        fields: dict[str, object] = {"question": question.text, "at": progress.context.job.requested_at}
        if progress.draft:
            tool, draft = progress.draft
            given = draft.model_dump(mode="json", by_alias=True, exclude_unset=True)
            fields |= {"tool": tool, "draft": given, "phrases": phrases(draft)}
        return asked.model_copy(update=fields)

    def _ending(self) -> tuple[Ending, str]:
        assert self.progress
        progress = self.progress
        if progress.rejections >= REJECTIONS:
            return "gave_up", ""
        if isinstance(progress.outcome, Question):
            return "question", ""
        if (
            progress.proposals
            or progress.contradictions
            or any(finding.status != "unknown" for finding in progress.findings)
        ):
            return "done", ""
        match progress.outcome:
            case Foreign():
                return "declined", ""
            case Split():
                return "split", ""
            case Denied(reason=reason):
                return "denied", reason
            case NotFound(reason=reason):
                return "nothing", reason
            case _:
                return "nothing", ""

    def _report(self, ending: Ending, note: str) -> Report:
        toolbox, progress = self.specialist.toolbox, self.progress
        report = Report(task=self.task, ending=ending, note=note, escalate_to=toolbox.config.escalate_to)
        if progress is None:
            return report
        outcome = progress.outcome
        self._leave_behind(progress, ending)
        unread = [evidence.id for evidence in progress.shown if evidence.id not in progress.cited]
        sources = unread if ending in ("gave_up", "limit") else []
        if isinstance(outcome, NotFound) and ending == "nothing":
            for evidence in outcome.closest:
                self.turn.board.add_evidence(evidence, self.turn.caller.id, toolbox.name, self.entry)
            sources = [evidence.id for evidence in outcome.closest]
        question = outcome if isinstance(outcome, Question) else None
        draft = progress.draft[1] if progress.draft and ending == "done" and not progress.proposals else None
        return report.model_copy(
            update={
                "findings": tuple(progress.findings),
                "contradictions": tuple(dict.fromkeys(progress.contradictions)),
                "open_questions": (numbered(question.text, [o.label for o in question.options]),) if question else (),
                "unsupported": tuple(draft.unsupported) if isinstance(draft, Draft) else (),
                "handoff": outcome.to if isinstance(outcome, Foreign) else None,
                "parts": outcome.parts if isinstance(outcome, Split) else (),
                "proposals": tuple(proposal.id for proposal in progress.proposals),
                "sources": tuple(sources[:SHOWN_SOURCES]),
            }
        )

    def _leave_behind(self, progress: TaskState, ending: Ending) -> None:
        """What the next turn will know of this task."""
        turn, job, outcome = self.turn, progress.context.job, progress.outcome
        if self.task.optional:
            return
        turn.workers[self.task.id] = progress.context.name, progress.draft[0] if progress.draft else None
        if isinstance(outcome, Question) and ending == "question":
            earlier = self._question()
            question = OpenQuestion(
                # Access to the inputs is checked in the run that read them.
                run_id=earlier.run_id if earlier and earlier.run_id else turn.run_id,
                asked=self._asked(progress, outcome),
                options=outcome.options,
                inputs=job.inputs,
                shared=job.shared,
                handles=job.handles,
            )
            name, state = turn.states.get(self.task.id, (progress.context.name, job.state))
            turn.asking[self.task.id] = name, self.task, state if outcome.state is None else outcome.state, question


def _with_option(asked: Asked, options: Sequence[Option], reply: str) -> Asked | None:
    """The stored call as the picked option changes it. Code made the option, so its values need no tracing."""
    index = picked(reply, [option.label for option in options])
    if index is None or not (tool := options[index].tool or asked.tool):
        return None
    option = options[index]
    draft = option.changes if option.tool else asked.draft | option.changes
    settled = (*asked.phrases, json.dumps(list(option.changes.values()), ensure_ascii=False))
    return asked.model_copy(update={"tool": tool, "draft": draft, "phrases": settled})


def failure(error: Exception, turn: Turn) -> tuple[Ending, str]:
    if isinstance(error, LimitReached):
        return "limit", error.limit
    if isinstance(error, ContentFiltered):
        return "filtered", ""
    turn.errors.append(explain(error))
    return "failed", str(turn.errors[-1])


def _draft(progress: TaskState) -> str:
    """What a model wrote. Code's words and a source's are not for a critic to change."""
    previews = (f"{label}: {value}" for proposal in progress.proposals for label, value in proposal.preview.fields)
    return "\n".join([*previews, *(finding.statement for finding in progress.findings if finding.author == "model")])
