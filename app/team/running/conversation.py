"""What a turn leaves for the next. It never grows, and it takes no model call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from app.core.contracts import ENTITLEMENT, Conversation, Plan, Recap, Report, Shown, Task, TaskSummary
from app.core.turn import Turn
from plugins.base import Handle

T = TypeVar("T")
KEPT_MESSAGES = 6
KEPT_TURNS = 4
KEPT_CHARACTERS = 500


def condensed(
    turn: Turn, plan: Plan, reports: Sequence[Report], handles: Sequence[Handle], stated: bool
) -> Conversation:
    before = turn.conversation.model_copy(update={"language": turn.language})
    if (plan.topic or plan.reply) and all(task.optional for task in plan.tasks):
        # What is said of a sensitive matter goes into no later prompt, and small talk interrupts nothing.
        closed = {"asking": None, "asker": None, "question": None, "readings": (), "afterwards": ()}
        before = before.model_copy(update=closed) if plan.reply in ("dropped", "gone") else before
        return _with_entitlement(before, turn, plan)
    # Of several questions, a reply answers the one that stands just above it.
    asker, asking, state, question = next(reversed(_as_planned(turn.asking, reports)), (None, None, {}, None))
    # Whoever asked a question still needs the whole request when the reply comes.
    messages = [text if asking or plan.question else text[:KEPT_CHARACTERS] for text in turn.words]
    worked = _as_planned(turn.workers, [report for report in reports if report.ending in ("done", "question")])
    return Conversation(
        words=tuple(messages[-KEPT_MESSAGES:]),
        language=turn.language,
        last=tuple(dict.fromkeys(name for name, _ in worked)) or before.last,
        asking=asking,
        asker=asker,
        question=question,
        readings=plan.readings,
        afterwards=_afterwards(plan, asking) if asking else (),
        states=before.states | dict(_as_planned(turn.states, reports)) | ({asker: state} if asker else {}),
        turns=(*before.turns, _recap(turn, reports))[-KEPT_TURNS:],
        answered=turn.run_id if stated else before.answered,
        shown=before.shown | _by_kind(turn.run_id, handles),
    )


def _as_planned(by_task: Mapping[str, T], reports: Sequence[Report]) -> list[T]:
    return [by_task[report.task.id] for report in reports if report.task.id in by_task]


def _with_entitlement(before: Conversation, turn: Turn, plan: Plan) -> Conversation:
    """The team file's question stands in for their words, so that "and for a father-in-law?" has a subject."""
    if not (task := next((task for task in plan.tasks if task.id == ENTITLEMENT), None)):
        return before
    work = TaskSummary(task=task.id, specialist=task.specialist, goal=task.goal, ending="done")
    recap = Recap(run_id=turn.run_id, message=task.goal, work=(work,), topic=plan.topic)
    words, turns = (*before.words, task.goal)[-KEPT_MESSAGES:], (*before.turns, recap)[-KEPT_TURNS:]
    return before.model_copy(update={"words": words, "turns": turns, "last": (task.specialist,)})


def with_receipts(conversation: Conversation, made: Iterable[tuple[str, Handle]]) -> Conversation:
    """What an approved write made, by its run, takes the place of any list of that kind from before it."""
    order, shown = [recap.run_id for recap in conversation.turns], dict(conversation.shown)
    for run_id, handle in made:
        listed = shown.get(handle.kind)
        if not listed or listed.run_id not in order[order.index(run_id) + 1 :]:
            shown |= _by_kind(run_id, [handle.model_copy(update={"position": 1})])
    return conversation.model_copy(update={"shown": shown})


def _by_kind(run_id: str, handles: Sequence[Handle]) -> dict[str, Shown]:
    kinds = dict.fromkeys(handle.kind for handle in handles)
    return {kind: Shown(run_id=run_id, handles=tuple(one for one in handles if one.kind == kind)) for kind in kinds}


def _recap(turn: Turn, reports: Sequence[Report]) -> Recap:
    work = tuple(
        TaskSummary(
            task=report.task.id,
            specialist=name,
            goal=report.task.goal[:KEPT_CHARACTERS],
            tool=tool,
            ending=report.ending,
        )
        for report in reports
        if not report.task.optional
        for name, tool in [turn.workers.get(report.task.id, (report.task.specialist, None))]
    )
    return Recap(run_id=turn.run_id, message=turn.text[:KEPT_CHARACTERS], work=work, proposed=bool(turn.proposals))


def _afterwards(plan: Plan, asking: Task) -> tuple[Task, ...]:
    later: dict[str, Task] = {}
    for task in plan.tasks:
        if task.needs and {*task.needs} <= {asking.id, *later}:
            later[task.id] = task
    return tuple(later.values())
