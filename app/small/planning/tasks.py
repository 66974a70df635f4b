"""Requests into tasks: which wait for which, what is passed on, and when to ask instead."""

from collections.abc import Sequence
from dataclasses import replace

from app.core.contracts import PREVIOUS, Interpretation, Plan, Task
from app.core.handles import without_people
from app.small.planning.parts import Stretch
from app.small.planning.router import Label
from app.small.planning.routing import examples_of
from app.small.planning.voting import Ballot, Request
from app.small.writer.amounts import in_text
from plugins.text.phrases import Phrase

REFERS = 0.15
REFERS_BACK = 0.3
CONDITIONAL = 0.35
FINDS_OUT = 0.18
EACH = 0.3
JOINS = 0.2
SELF_CHECKING = ("request_leave",)

_WHICH = Phrase(
    "I'm not sure what you need. Which of these is it?", "No sé bien qué necesitas. ¿Cuál de estas cosas es?"
)
_UNCHECKED = Phrase("I have nothing to check “{condition}” against.", "No tengo con qué comprobar «{condition}».")
_ANYWAY = Phrase("Prepare it anyway", "Prepáralo de todos modos")


def planned(ballot: Ballot, requests: Sequence[Request], follows: bool = False) -> Plan:
    # A saved workflow that writes is about all of the message: "I'm off on Friday, sort it all out".
    if whole := next((one for one in requests if _covers(ballot, one.label, requests)), None):
        requests = [replace(whole, rival=None) if len(requests) > 1 else whole]
    first, *others = requests
    if first.rival and not others and (ballot.writes(first.label) or ballot.writes(first.rival)):
        language = ballot.situation.turn.language
        readings = (
            Interpretation(
                label=ballot.restater.purpose(label, language), tasks=_tasks(ballot, [replace(first, label=label)])
            )
            for label in (first.label, first.rival)
        )
        return Plan(question=_WHICH(language), readings=tuple(readings))
    tasks = _tasks(ballot, requests, follows)
    if unchecked := next((task for task in tasks if task.condition and not task.needs), None):
        anyway = tuple(task.model_copy(update={"condition": None}) if task is unchecked else task for task in tasks)
        reading = Interpretation(label=_ANYWAY(ballot.situation.turn.language), tasks=anyway)
        question = _UNCHECKED(ballot.situation.turn.language, condition=unchecked.condition)
        return Plan(question=question, readings=(reading,))
    workflows = ballot.situation.roster.workflows
    conclude = any(one.label.kind == "workflow" and workflows[one.label.name].conclude for one in requests)
    # Findings are also put together when the message is somewhat like a workflow that does so.
    scores = ballot.message.whole.scores.of
    alike = any(scores.get(Label("workflow", name), 0) >= JOINS for name, its in workflows.items() if its.conclude)
    recalls = alike and not others and ballot.situation.turn.conversation.answered is not None and follows
    return Plan(tasks=tasks, conclude=conclude or alike, recalls=recalls)


def _covers(ballot: Ballot, label: Label, requests: Sequence[Request]) -> bool:
    stages = ballot.situation.roster.workflows[label.name].tasks if label.kind == "workflow" else ()
    writers = {stage.specialist for stage in stages if stage.writes}
    return bool(writers) and all(one.label == label or one.label.name in writers for one in requests)


def task_for(ballot: Ballot, label: Label, **fields: object) -> Task:
    """A write that has no examples of its own cannot be ruled out."""
    situation = ballot.situation
    config = situation.roster.specialists[label.name]
    writes = tuple(tool for tool in config.writes if tool == label.tool or tool not in examples_of(config))
    continues = situation.subject and situation.member(situation.subject.specialist) == label.name
    common = {"id": "t1", "specialist": label.name, "goal": situation.text, "said": situation.text, "writes": writes}
    shown = {"handles": situation.handles if continues else (), "likely": (label.tool,) if label.tool else ()}
    return Task.model_validate({**common, **shown, "reason": "It resembles this specialist's examples.", **fields})


def _tasks(ballot: Ballot, requests: Sequence[Request], follows: bool = False) -> tuple[Task, ...]:
    situation, tasks = ballot.situation, list[Task]()
    for number, request in enumerate(requests, 1):
        said = request.stretch.text if len(requests) > 1 else situation.text
        if request.label.kind == "workflow":
            tasks += situation.workflow(request.label.name, said, "It resembles this saved workflow.", f"t{number}.")
            continue
        restated = request.restated
        goal = restated.text if restated and not restated.invents(" ".join(situation.turn.words)) else said
        writes = ballot.writes(request.label)
        if restated and len(requests) > 1 and not writes:
            before, _, after = situation.text.partition(said)
            if restated.borrows(after, besides=before + said):
                goal = said  # or the reader of a mail would become a filter
            elif restated.borrows(before, besides=said):
                said = goal  # such as "that day", from another part
        each = request.core.scores.talk("each") >= EACH
        task = task_for(ballot, request.label, id=f"t{number}", goal=goal, said=said, each=each)
        task = task.model_copy(update={"follows": follows and bool(task.handles or _continues(ballot, task))})
        tasks += _linked(ballot, request, task, tasks) if writes else [task]
    return tuple(tasks)


def _continues(ballot: Ballot, task: Task) -> bool:
    subject = ballot.situation.subject
    return bool(subject and ballot.situation.member(subject.specialist) == task.specialist)


def _linked(ballot: Ballot, request: Request, task: Task, earlier: Sequence[Task]) -> list[Task]:
    """A write, with whatever must be found out before it."""
    condition = _condition(ballot, request)
    reads = [other.id for other in earlier if not other.writes]
    if not earlier and ballot.situation.turn.conversation.answered:
        reads = [PREVIOUS]
    if condition and _checks_itself(request.label, condition):
        condition = None
    added, tested = [], condition and condition.text
    if condition and not earlier and (label := _finds_out(ballot, condition, bool(reads))):
        if label.name == ballot.situation.roster.fallback and condition.stop <= request.core.first:
            # A rule is about the case that the employee has just described.
            tested = ballot.message.stretches[request.stretch.first, condition.stop].text
        added = [task_for(ballot, label, id=f"{task.id}i", goal=tested, said=tested, premise=True)]
        reads = [added[0].id]
    likeness = max(request.core.scores.talk("refers"), request.stretch.scores.talk("refers"))
    refers = likeness >= (REFERS if earlier else REFERS_BACK)
    held = [other.id for other in earlier if other.writes and other.specialist != task.specialist]
    waits = bool(held) and request.stretch.scores.talk("afterwards") >= REFERS
    needed = reads if refers or condition or earlier else []
    links: dict[str, object] = {
        "needs": (*needed, *held),
        "shares": tuple(reads) if refers else (),
        "after_approval": waits,
    }
    if needed:
        links["handles"] = without_people(task.handles)
    if condition:
        said, goal = (_without(condition.text, text) for text in (task.said or "", task.goal))
        links |= {"condition": tested, "said": said, "goal": goal}
    return [*added, task.model_copy(update=links)]


def _without(clause: str, text: str) -> str:
    return " ".join(part.strip(" ,") for part in text.split(clause)).strip()


def _condition(ballot: Ballot, request: Request) -> Stretch | None:
    """The clause before an order. After one, "if" may as well mean "whether", so the examples must agree."""
    message = ballot.message
    for piece in range(request.stretch.first, request.stretch.stop):
        clause = message.stretches[piece, piece + 1]
        if piece < request.core.first and message.is_condition(piece):
            return clause
        if piece > request.core.first and clause.scores.talk("condition") >= CONDITIONAL:
            return clause
    return None


def _checks_itself(write: Label, condition: Stretch) -> bool:
    """A request for leave stops anyway if there are not enough days, or not enough colleagues at work."""
    return write.tool in SELF_CHECKING and condition.label.name == write.name and not in_text(condition.text)


def _finds_out(ballot: Ballot, condition: Stretch, answered: bool) -> Label | None:
    """Who can look up what the clause names, unless it just points at the last answer."""
    scores = condition.scores
    label = next((one for one in scores.requests if one.kind == "specialist" and not ballot.writes(one)), None)
    least = scores.talk("condition") if answered else FINDS_OUT
    return label if label and scores.of[label] > least else None
