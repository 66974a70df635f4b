"""One task from start to report. Whatever happens in between, the supervisor gets a report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from pydantic import BaseModel

from app.failures import explain
from app.models.chat import ContentFiltered
from app.models.service import ChatService
from app.team.briefing import menu, next_in_sequence
from app.team.budget import LimitReached
from app.team.contracts import Ending, OpenQuestion, Report, Task
from app.team.desk import DESK, REJECTIONS, Desk
from app.team.judge import ModelJudge, criticise
from app.team.planning.choices import numbered, picked
from app.team.schedule import Inputs
from app.team.specialist import Specialist, Toolbox
from app.team.turn import Turn, bound
from app.team.verifier import Verifier
from app.tracing import agent_span
from plugins.base import (
    Asked,
    Briefing,
    Call,
    Draft,
    Foreign,
    Job,
    Nothing,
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

    async def begin(self, desk: Desk, toolbox: Toolbox, call: Call) -> Briefing | Outcome | None: ...

    def brief(self, desk: Desk, toolbox: Toolbox, briefing: Briefing) -> Briefing:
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
        desk = await self._first_attempt()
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

    async def _first_attempt(self) -> Desk:
        question = self._question()
        if question and (chosen := _with_option(question.asked, question.options, self.turn.text)):
            return await self._attempt(asked=chosen, decided=True)
        desk = await self._attempt(asked=question.asked if question else None)
        if not question or question.asked.question or not isinstance(desk.outcome, Question):
            return desk
        # Format 1 kept no options, so the request has just been read again to find them.
        chosen = _with_option(self._asked(desk, desk.outcome), desk.outcome.options, self.turn.text)
        return await self._attempt(asked=chosen, decided=True) if chosen else desk

    async def _attempt(
        self, feedback: str | None = None, redraft: str | None = None, asked: Asked | None = None, decided: bool = False
    ) -> Desk:
        toolbox = self.specialist.toolbox
        if toolbox.plugin is None or not toolbox.post.tools:
            raise Misconfigured(f"The specialist {toolbox.name} has no tools. Give it some in the team file.")
        desk = self.desk = self._desk(redraft, asked)
        with bound(DESK, desk):
            if call := ((asked.tool or "", asked.draft) if decided and asked else self.task.call):
                await self._call_as_chosen(desk, *call)
            elif toolbox.post.autonomy == "low" and toolbox.post.sequence:
                await self._open_sequence(desk)
                desk.briefing = self.coach.brief(desk, toolbox, Briefing()) if self.coach else Briefing()
            else:
                await self._begin(desk)
            if not desk.finished:
                await self.specialist.decide(desk, feedback)
        if desk.error:
            raise desk.error
        return desk

    async def _call_as_chosen(self, desk: Desk, tool: str, arguments: State) -> None:
        """The employee chose this call with a button or an option, so no model is needed."""
        known = desk.tools.get(tool)
        outcome = await self.specialist.call(tool, known.arguments.model_validate(arguments)) if known else None
        if not isinstance(outcome, Seen):
            desk.outcome = desk.outcome or (outcome.otherwise if isinstance(outcome, Retry) else None) or Nothing()

    async def _begin(self, desk: Desk) -> None:
        toolbox, results = self.specialist.toolbox, list[Outcome | None]()
        assert toolbox.plugin

        async def call(tool: str, arguments: BaseModel) -> Outcome | None:
            results.append(await self.specialist.call(tool, arguments))
            return results[-1]

        opening = await (self.coach.begin(desk, toolbox, call) if self.coach else toolbox.plugin.begin(desk.job, call))
        if isinstance(opening, Briefing):
            # The plugin has seen what its own calls came to, and wants to go on.
            desk.briefing, desk.outcome, desk.faults = opening, None, 0
            return
        if isinstance(opening, Retry):
            opening = opening.otherwise or Nothing()
        if opening is not None and not any(opening is result for result in results):
            await desk.absorb(opening, None, self.entry)
        if not isinstance(opening, Seen) and not (desk.job.autonomy == "high" and desk.findings and not desk.finished):
            desk.outcome = opening or desk.outcome or Nothing()
        elif self.coach:
            desk.briefing = self.coach.brief(desk, toolbox, Briefing())

    async def _open_sequence(self, desk: Desk) -> None:
        """Steps that take no arguments need no model."""
        while (name := next_in_sequence(self.specialist.toolbox.post, desk)) and not desk.finished:
            arguments = desk.tools[name].arguments
            if schema_of(arguments)["properties"]:
                return
            await self.specialist.call(name, arguments())

    def _desk(self, redraft: str | None, asked: Asked | None) -> Desk:
        turn, toolbox = self.turn, self.specialist.toolbox
        post, large = toolbox.post, self.coach is None
        judge = ModelJudge(self.judge, self.entry) if large else None
        sequenced = post.autonomy == "low" and bool(post.sequence)
        return Desk(
            turn=turn,
            name=toolbox.name,
            task=self.task,
            job=self._job(asked),
            entry=self.entry,
            tools=toolbox.tools,
            verifier=Verifier.of(turn, judge, self.task.goal),
            menu=partial(menu, post, list(toolbox.colleagues)),
            quoting=not large,
            persistent=sequenced
            or post.autonomy == "high"
            or (large and bool(self.task.writes) and post.autonomy != "low"),
            redraft=redraft,
        )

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
            autonomy=toolbox.post.autonomy,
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
            focus=task.focus,
            preferences=tuple(memory.text for memory in turn.memories if memory.kind == "preference"),
            episodes=tuple((m.tool or "", m.text) for m in turn.memories if m.specialist == toolbox.name),
        )

    def _asked(self, desk: Desk, question: Question) -> Asked:
        asked = desk.job.asked or Asked(request=self.task.said or self.task.goal, question="")
        fields: dict[str, object] = {"question": question.text, "at": desk.job.requested_at}
        if desk.draft:
            tool, draft = desk.draft
            given = draft.model_dump(mode="json", by_alias=True, exclude_unset=True)
            fields |= {"tool": tool, "draft": given, "phrases": phrases(draft)}
        return asked.model_copy(update=fields)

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
        self._leave_behind(desk, ending)
        unread = [evidence.id for evidence in desk.shown if evidence.id not in desk.cited]
        sources = unread if ending in ("gave_up", "limit") else []
        if isinstance(outcome, Nothing) and ending == "nothing":
            for evidence in outcome.closest:
                self.turn.board.add_evidence(evidence, self.turn.caller.id, toolbox.name, self.entry)
            sources = [evidence.id for evidence in outcome.closest]
        question = outcome if isinstance(outcome, Question) else None
        draft = desk.draft[1] if desk.draft and ending == "done" and not desk.proposals else None
        return report.model_copy(
            update={
                "findings": tuple(desk.findings),
                "contradictions": tuple(dict.fromkeys(desk.contradictions)),
                "open_questions": (numbered(question.text, [o.label for o in question.options]),) if question else (),
                "unsupported": tuple(draft.unsupported) if isinstance(draft, Draft) else (),
                "handoff": outcome.to if isinstance(outcome, Foreign) else None,
                "parts": outcome.parts if isinstance(outcome, Split) else (),
                "proposals": tuple(proposal.id for proposal in desk.proposals),
                "sources": tuple(sources[:SHOWN_SOURCES]),
            }
        )

    def _leave_behind(self, desk: Desk, ending: Ending) -> None:
        """What the next turn will know of this task."""
        turn, job, outcome = self.turn, desk.job, desk.outcome
        if self.task.optional:
            return
        turn.workers[self.task.id] = desk.name, desk.draft[0] if desk.draft else None
        if ending in ("done", "question"):
            turn.worked.append(desk.name)
        if isinstance(outcome, Question) and ending == "question":
            earlier = self._question()
            question = OpenQuestion(
                # Access to the inputs is checked in the run that read them.
                run_id=earlier.run_id if earlier and earlier.run_id else turn.run_id,
                asked=self._asked(desk, outcome),
                options=outcome.options,
                inputs=job.inputs,
                shared=job.shared,
                handles=job.handles,
            )
            state = turn.states.get(desk.name, job.state) if outcome.state is None else outcome.state
            turn.asking = (desk.name, self.task, state, question)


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


def _draft(desk: Desk) -> str:
    """What a model wrote. Code's words and a source's are not for a critic to change."""
    previews = (f"{label}: {value}" for proposal in desk.proposals for label, value in proposal.preview.fields)
    return "\n".join([*previews, *(finding.statement for finding in desk.findings if finding.author == "model")])
