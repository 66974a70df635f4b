"""The gate: a read runs, and any other call becomes a proposal. Only an approval gets a write past it."""

import json
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ValidationError
from semantic_kernel.filters import FunctionInvocationContext
from semantic_kernel.functions import FunctionResult

from app.kernel.origins import doubt
from app.kernel.proposing import Drafting
from app.kernel.task import ARGUMENTS, MODE, AnyTool, ApprovedWrite, Fault, Result, TaskState, complaint
from app.models.strict import without_defaults
from plugins.base import DECLINE, REPORT, Action, Draft, Option, Prepared, Question, Retry, schema_of
from plugins.base.drafts import phrases, untraced
from plugins.base.errors import Refused
from plugins.text.phrases import Phrase

_NOT_UNDERSTOOD = Phrase(
    "I'm not sure that I have the details right. Could you give me the names, dates or amounts again?",
    "No sé si he entendido bien los detalles. ¿Me repites los nombres, las fechas o los importes?",
)
_IS_IT = Phrase("Do you mean “{words}”?", "¿Te refieres a «{words}»?")
_YES = Phrase("Yes", "Sí")
_LEFT_OUT = Phrase("This leaves out “{what}”, which I cannot do.", "Esto no incluye «{what}»: no puedo hacerlo.")


@dataclass(frozen=True)
class Gate:
    specialist: str
    tools: Mapping[str, AnyTool]
    reads: Collection[str]
    drafting: Drafting

    async def __call__(
        self, context: FunctionInvocationContext, next: Callable[[FunctionInvocationContext], Awaitable[None]]
    ) -> None:
        tool, raw = self.tools[context.function.name], context.arguments[ARGUMENTS]
        mode = MODE.get()
        value = self._approved(tool, raw, mode) if isinstance(mode, ApprovedWrite) else self._admitted(tool, raw, mode)
        if isinstance(value, Fault | Retry):
            context.result = FunctionResult(function=context.function.metadata, value=value)
        elif isinstance(mode, ApprovedWrite) or tool.name in self.reads:
            # What was validated is what runs: the kernel would coerce the raw value in its own way.
            context.arguments[ARGUMENTS] = value
            await next(context)
        else:
            assert isinstance(tool, Action)
            context.result = FunctionResult(
                function=context.function.metadata, value=await self._hold(tool, value, mode)
            )

    def _approved(self, tool: AnyTool, raw: str, approval: ApprovedWrite) -> BaseModel:
        proposal = approval.proposal
        same = (self.specialist, tool.name, json.loads(raw)) == (proposal.specialist, proposal.tool, proposal.arguments)
        if not (isinstance(tool, Action) and proposal.state == "executing" and same):
            raise Refused(f"Nobody approved this call to {tool.name}.")
        try:
            exact: BaseModel = tool.exact.model_validate_json(raw)
        except ValidationError as error:
            raise Refused(f"The stored arguments are no longer valid. {complaint(error)} Ask again.") from error
        return exact

    def _admitted(self, tool: AnyTool, raw: str, progress: TaskState) -> BaseModel | Fault | Retry:
        context = progress.context
        if tool.name not in self.reads and tool.name not in context.job.writes:
            return Fault(reason=f"This task may not use {tool.name}.")
        if progress.offered is not None and tool.name not in progress.offered:
            return Fault(reason=f"Choose one of: {', '.join(sorted(progress.offered))}.")
        try:
            given = without_defaults(json.loads(raw), schema_of(tool.arguments))
            if (asked := context.job.asked) and asked.tool == tool.name and isinstance(given, dict):
                given = asked.draft | given
            arguments: BaseModel = tool.arguments.model_validate(given)
        except ValidationError as error:
            return Fault(reason=f"Invalid arguments. {complaint(error)}")
        except (ValueError, RecursionError) as error:
            return Fault(reason=f"The arguments are not valid JSON: {error}")
        besides = _for_a_read(progress) if tool.name in self.reads else ()
        if phrase := untraced(arguments, context.job, has_read=bool(progress.shown), besides=besides):
            reason = f"The employee did not say “{phrase}”. Copy their own words, untranslated and uncompleted."
            return Retry(reason=reason, otherwise=_doubt(tool.name, arguments, progress))
        if tool.name not in (REPORT, DECLINE):
            progress.admit(tool.name, arguments)
        return arguments

    async def _hold(self, action: Action[Any, Any], draft: BaseModel, progress: TaskState) -> Result:
        context = progress.context
        prepared = await action.prepare(draft, context.job)
        if not isinstance(prepared, Prepared):
            return prepared
        *earlier, last = each = (prepared, *prepared.others)
        if question := next(filter(None, (doubt(action, one, context.job, progress.shown) for one in each)), None):
            return Question(text=question)
        await progress.preface(prepared.stated, context.entry)
        unsupported = draft.unsupported if isinstance(draft, Draft) else ()
        left_out = tuple(_LEFT_OUT(context.job.language, what=what) for what in unsupported)
        for one in earlier:
            held = await self.drafting.propose(action, replace(one, omitted=one.omitted + left_out), context)
            await progress.absorb(held, action.name, context.entry)
        return await self.drafting.propose(action, replace(last, omitted=last.omitted + left_out), context)


def _for_a_read(progress: TaskState) -> list[str]:
    """A read changes nothing and states what it read, so it may also take what was found, or a strong model planned."""
    context = progress.context
    found = [finding.statement for finding in context.job.inputs]
    if context.quoting:
        return found
    cells = (cell for finding in progress.findings if finding.table for row in finding.table.rows for cell in row)
    return [*found, *cells, *(finding.typed for finding in progress.findings), context.job.goal]


def _doubt(tool: str, draft: BaseModel, progress: TaskState) -> Question:
    """Where the planner, which has read nothing, put it so, one "yes" makes the words the employee's."""
    job, has_read = progress.context.job, bool(progress.shown)
    if progress.context.quoting or untraced(draft, job, has_read=has_read, besides=[job.goal]):
        return Question(text=_NOT_UNDERSTOOD(job.language))
    given = draft.model_dump(mode="json", by_alias=True, exclude_unset=True)
    yes = Option(label=_YES(job.language), tool=tool, changes=given)
    return Question(text=_IS_IT(job.language, words=", ".join(filter(None, phrases(draft)))), options=(yes,))
