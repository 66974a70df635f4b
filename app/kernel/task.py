"""Why a kernel is being called: for a task, with its context and progress, or to carry out an approved write."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from app.core.contracts import Task
from app.core.records import Event, Verdict
from app.core.results import Proposal
from app.core.turn import Turn
from app.models.chat import Offer
from plugins.base import (
    REPORT,
    Action,
    Attempt,
    Briefing,
    Contradiction,
    Evidence,
    Finding,
    Job,
    NotFound,
    Outcome,
    Question,
    Record,
    Retry,
    Seen,
    State,
    Stated,
    Tool,
)

PLUGIN = "tools"
ARGUMENTS = "request"
"""Each kernel function's one parameter: the model's JSON, untouched, for the gate to validate."""
RETRIES = 2
REJECTIONS = 2
SHOWN_ROWS = 20

AnyTool = Tool[Any] | Action[Any, Any]


class Fault(Record):
    """A call that broke its schema or was not allowed."""

    reason: str


Result = Outcome | Fault | Proposal


@dataclass(frozen=True)
class RecordedCall:
    tool: str
    result: Result
    entry: int


@dataclass(frozen=True, kw_only=True)
class TaskContext:
    turn: Turn
    name: str
    """The specialist's."""
    task: Task
    job: Job
    entry: int
    """The task's place on the blackboard."""
    tools: Mapping[str, AnyTool]
    verify: Callable[[Sequence[Finding]], Awaitable[list[Verdict]]]
    quoting: bool = False
    """The model may only point at evidence, and is shown no more of it than would be quoted."""
    persistent: bool = False
    """Findings do not end the task: only the model's report, a question or a proposal does."""
    redraft: str | None = None
    """The proposal that a critic sent back."""

    def audit(self, tool: str | None, decision: str, outcome: str, **more: Any) -> None:
        caller = self.turn.caller
        details = {"email": caller.email, **more.pop("details")}
        common = {"event": "tool_call", "user": caller.id, "agent": self.name, "run": self.turn.run_id}
        self.turn.audit.append(Event(**common, tool=tool, decision=decision, outcome=outcome, details=details, **more))


@dataclass
class TaskState:
    """What a specialist has seen and come to. Others read it, and change it only through its methods."""

    context: TaskContext
    menu: Callable[["TaskState"], Sequence[Offer]]
    briefing: Briefing = field(default_factory=Briefing)
    offered: frozenset[str] | None = None
    """What the model was last offered. None while code is the one calling."""
    shown: list[Evidence] = field(default_factory=list)
    essential: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)
    contradictions: list[Contradiction] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)
    called: list[str] = field(default_factory=list)
    draft: tuple[str, BaseModel] | None = None
    """The latest call that the gate admitted."""
    outcome: Outcome | None = None
    error: Exception | None = None
    faults: int = 0
    retries: int = 0
    rejections: int = 0
    gap: int | None = None
    """Where the first rejected finding would have stood. It may be the direct answer, so its correction goes there."""

    @property
    def finished(self) -> bool:
        return bool(self.outcome or self.proposals or self.error) or self.rejections >= REJECTIONS

    @property
    def has_read(self) -> bool:
        return bool(self.shown or self.context.job.inputs)

    @property
    def cited(self) -> set[str]:
        return {evidence_id for finding in self.findings for evidence_id in finding.evidence}

    def offer(self) -> Sequence[Offer]:
        offers = self.menu(self)
        self.offered = frozenset(offer.name for offer in offers)
        return offers

    def brief(self, briefing: Briefing) -> None:
        """Hand over to the model. Whoever does so has seen what their own calls came to, and wants to go on."""
        self.briefing, self.outcome, self.faults = briefing, None, 0

    def admit(self, tool: str, draft: BaseModel) -> None:
        self.draft = tool, draft

    def end(self, outcome: Outcome) -> None:
        self.outcome = outcome

    def fail(self, error: Exception) -> None:
        self.error = self.error or error

    def reject_reply(self) -> None:
        self.faults += 1
        reason: State = {"reason": "The reply is not a tool call."}
        self.context.turn.board.add("rejection", "verifier", reason, [self.context.entry])

    def lacks(self, tool: str, arguments: str) -> None:
        """Record a call to a tool that this kernel does not hold. No filter sees one."""
        self.faults += 1
        context = self.context
        call: State = {"tool": tool, "arguments": arguments}
        entry = context.turn.board.add("tool_call", context.name, call, [context.entry])
        context.turn.board.add("tool_result", "gate", {"decision": "refused", "outcome": "no_such_tool"}, [entry])
        context.audit(None, "refused", "no_such_tool", details=call)

    async def take(self, call: RecordedCall) -> str:
        if not isinstance(call.result, Fault | Retry):
            self.called.append(call.tool)
        return await self.absorb(call.result, call.tool, call.entry)

    async def absorb(self, result: Result, tool: str | None, parent: int) -> str:
        """Take in what a call came to, and return what the model is told."""
        match result:
            case Proposal():
                self.proposals.append(result)
                self.context.turn.board.add("proposal", "gate", result, [parent], key=result.id)
                return "Held for the employee's approval."
            case Fault():
                self.faults += 1
                return result.reason
            case Retry():
                self.retries += 1
                if result.otherwise and self.retries > 1:
                    return await self.absorb(result.otherwise, tool, parent)
                self.outcome = NotFound() if self.retries > RETRIES else None
                return result.reason
            case Question():
                await self.preface(result.stated, parent)
                self.outcome = result
                return "Noted."
            case Seen():
                self.essential |= set(result.essential)
                self.contradictions += result.contradictions
                return "\n\n".join(filter(None, [self._show(result.evidence, parent), result.note])) or "Nothing found."
            case Stated():
                return await self._take(result, tool, parent)
            case NotFound() if self.context.persistent and tool not in (None, REPORT):
                return result.reason or "Nothing found."
            case _:
                self.outcome = result
                return "Noted."

    async def preface(self, stated: Stated | None, parent: int) -> None:
        """Take in findings that come before a question or a card, and so do not end the task."""
        if stated:
            await self._take(stated.model_copy(update={"final": False}), "", parent)

    async def _take(self, stated: Stated, tool: str | None, parent: int) -> str:
        board = self.context.turn.board
        shown = self._show(stated.evidence, parent)
        self.contradictions += stated.contradictions
        if stated.state is not None:
            self.context.turn.states[self.context.task.id] = self.context.name, stated.state
        rejected, place, self.gap = [], len(self.findings) if self.gap is None else self.gap, None
        for verdict in await self.context.verify(stated.findings):
            finding = verdict.finding
            if verdict.rejection:
                board.add(
                    "rejection", "verifier", {"statement": finding.statement, "reason": verdict.rejection}, [parent]
                )
                self.gap = place if self.gap is None else self.gap
                rejected.append(f"Rejected: “{finding.statement}” {verdict.rejection}")
            elif all((kept.statement, kept.table) != (finding.statement, finding.table) for kept in self.findings):
                self.findings.insert(place, finding)
                place += 1
                board.add(
                    "finding", self.context.name, finding, [parent, *board.numbers(finding.evidence)], key=finding.id
                )
        if rejected:
            # Only a model can do better on a second try.
            self.rejections += 1 if tool == REPORT else REJECTIONS
            return "\n".join([*rejected, "Report these again, corrected or as unknown. The others are kept."])
        if tool in (None, REPORT) or (stated.final and not self.context.persistent):
            self.outcome = stated
        return "\n".join([shown, "Already reported:", *(finding.statement for finding in stated.findings)])

    def _show(self, evidence: Sequence[Evidence], parent: int) -> str:
        fresh = [item for item in evidence if item not in self.shown]
        for item in fresh:
            self.context.turn.board.add_evidence(item, self.context.turn.caller.id, self.context.name, parent)
        self.shown += fresh
        return self.listing(start=len(self.shown) - len(fresh))

    def listing(self, start: int = 0) -> str:
        """The evidence as the model reads it, numbered."""
        if self.context.quoting:
            return "\n".join(f"[{n}] {item.quote}" for n, item in enumerate(self.shown[start:], start + 1))
        return "\n\n".join(f"[{n}] {_in_full(item)}" for n, item in enumerate(self.shown[start:], start + 1))


def _in_full(evidence: Evidence) -> str:
    place = (evidence.source, evidence.section, evidence.page and f"page {evidence.page}", evidence.dated)
    table = (evidence.columns, *evidence.rows[:SHOWN_ROWS]) if evidence.rows else ()
    rows = (" | ".join(map(str, row)) for row in table)
    heading, _, rest = evidence.text.partition("\n")
    text = rest if rest and (evidence.section or "").endswith(heading) else evidence.text
    return "\n".join([", ".join(str(part) for part in place if part), text, *rows])


def complaint(error: ValidationError) -> str:
    """The exact reasons that a message failed its schema."""
    problems = error.errors(include_url=False)[:5]
    return " ".join(f"{'.'.join(map(str, item['loc'])) or 'The value'}: {item['msg']}." for item in problems)


@dataclass(frozen=True)
class ApprovedWrite:
    """A person's approval is being carried out, and no model is running."""

    proposal: Proposal
    attempt: Attempt


MODE: ContextVar[TaskState | ApprovedWrite] = ContextVar("mode")
"""With neither set, no tool can be called."""


def current_task() -> TaskState:
    state = MODE.get()
    assert isinstance(state, TaskState), "An approved write runs no model and no read."
    return state
