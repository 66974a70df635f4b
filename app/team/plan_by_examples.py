"""Planning for a weak model: code points at the employee's own clauses, and the model only settles a close call."""

from collections.abc import Sequence

from app.models.service import ChatService
from app.team.clauses import Clause
from app.team.contracts import Plan, Task
from app.team.prompts import prompt
from app.team.roster import ANY_TOOL
from app.team.router import Reading
from app.team.routing import examples_of
from app.team.situation import Situation
from plugins.base import Record, narrow

CLEAR = 0.45
"""A clause that scores less does not stand alone, and a message that scores less is not small talk."""
NEAR = 0.15
CLOSE_CALL = 0.04
FOLLOW_UP_WORDS = 7
FULL_QUESTION_WORDS = 5

Read = tuple[Clause, Reading]


class Choice(Record):
    specialist: str


async def plan(situation: Situation, read: Sequence[Read], service: ChatService) -> Plan:
    parts = _joined(situation, read)
    clause, reading = parts[0]
    if len(parts) == 1 and clause.standing:
        return Plan(reply="remember")
    if len(parts) == 1 and reading.confidence >= CLEAR:
        kind, name, _ = reading.best
        if kind == "reply" and not (name == "confirm" and _accepts_offer(situation)):
            return Plan.model_validate({"reply": name})
        if kind == "follow" and not situation.last:
            return Plan(reply="vague")
    tasks: list[Task] = []
    for clause, reading in parts:
        task = (None if tasks else _follow_up(situation, clause, reading)) or await _task(
            situation, clause, reading, service
        )
        tasks.append(_linked(task.model_copy(update={"id": f"t{len(tasks) + 1}"}), clause, tasks))
    seconds = (_second_opinion(situation, task, reading) for task, (_, reading) in zip(tasks, parts, strict=True))
    return Plan(tasks=(*tasks, *filter(None, seconds)))


def _second_opinion(situation: Situation, task: Task, reading: Reading) -> Task | None:
    """A question that may be about the rules is also put to the fallback, which says nothing if it finds nothing."""
    scores, fallback = dict(reading.ranked("specialist")), situation.roster.fallback
    if (
        fallback is None
        or fallback == task.specialist
        or task.follows
        or scores[task.specialist] - scores[fallback] > NEAR
    ):
        return None
    return Task(id=f"{task.id}b", specialist=fallback, goal=task.goal, reason="It is nearly as likely.", optional=True)


def writes(situation: Situation, reading: Reading) -> bool:
    """Whether the text most resembles a request to write."""
    name, score = reading.ranked("specialist")[0]
    return score >= CLEAR and reading.tools(name)[0] in situation.roster.specialists[name].writes


def _accepts_offer(situation: Situation) -> bool:
    """A "yes" with nothing pending takes up a suggestion. At most, it leads to a proposal."""
    return bool(
        situation.last and not situation.turn.pending and situation.roster.specialists[situation.last[-1]].writes
    )


def _joined(situation: Situation, read: Sequence[Read]) -> list[Read]:
    parts = [read[0]]
    for clause, reading in read[1:]:
        earlier, its_reading = parts[-1]
        if len(parts) == 1 and _is_preamble(situation, earlier, its_reading):
            parts[-1] = (clause if its_reading.best.kind == "reply" else earlier.through(clause), reading)
        elif _stands_alone(situation, parts[-1], clause, reading):
            parts.append((clause, reading))
        else:
            parts[-1] = (earlier.through(clause), its_reading)
    return parts


def _is_preamble(situation: Situation, clause: Clause, reading: Reading) -> bool:
    """A greeting, or background to the request that follows."""
    if reading.best.kind in ("reply", "follow"):
        return reading.best.name in ("greeting", "thanks", "vague") or not (
            situation.last or reading.best.name == "remember"
        )
    return not clause.opens and reading.confidence < 2 * CLEAR


def _stands_alone(situation: Situation, before: Read, clause: Clause, reading: Reading) -> bool:
    earlier, its_reading = before
    (name, score), previous = reading.ranked("specialist")[0], its_reading.ranked("specialist")[0][0]
    if its_reading.best.kind == "follow" and situation.last:
        return name != situation.last[-1] and score >= CLEAR
    if (
        writes(situation, its_reading)
        and earlier.dictates
        and not (clause.new_sentence or _orders(situation, clause, reading))
    ):
        return False
    if writes(situation, reading):
        return (
            not writes(situation, its_reading)
            or reading.tools(name)[0] != its_reading.tools(previous)[0]
            or earlier.dictates
        )
    if reading.best.kind not in ("specialist", "workflow"):
        return False
    full = clause.length >= FULL_QUESTION_WORDS and not clause.points_back
    if name != previous:
        self_contained = full or (clause.length > 2 and not clause.points_back)
        return (self_contained and score >= CLEAR) or (full and clause.new_sentence)
    return full or (reading.tools(name)[0] != its_reading.tools(name)[0] and score >= CLEAR and not clause.points_back)


def _orders(situation: Situation, clause: Clause, reading: Reading) -> bool:
    """Inside a dictated message, only a plain order for something else starts a new task."""
    return writes(situation, reading) and reading.confidence >= 1.6 * CLEAR


def _follow_up(situation: Situation, clause: Clause, reading: Reading) -> Task | None:
    if not situation.last:
        return None
    scores = dict(reading.ranked("specialist"))
    top = max(scores, key=lambda name: scores[name])
    elliptical = clause.length <= FOLLOW_UP_WORDS and (clause.continues or clause.points_back)
    if reading.best.kind not in ("follow", "reply") and not (
        elliptical and (top in situation.last or scores[top] < CLEAR)
    ):
        return None
    name = top if top in situation.last and scores[top] >= CLEAR else situation.last[-1]
    own = reading.tools(name) if scores[name] >= CLEAR else ()
    likely = tuple(dict.fromkeys([*own, *situation.pending(name)]))
    allowed = (
        situation.roster.specialists[name].writes
        if reading.best.name == "confirm"
        else _allowed(situation, name, likely)
    )
    reason = "It continues this specialist's previous task."
    return Task(
        id="", specialist=name, goal=clause.text, reason=reason, follows=True, likely=_named(likely), writes=allowed
    )


async def _task(situation: Situation, clause: Clause, reading: Reading, service: ChatService) -> Task:
    ranked, roster = reading.ranked("specialist"), situation.roster
    name, score = ranked[0]
    reason = f"It resembles this specialist's example requests (score {score:.2f})."
    if score < CLEAR / 2 and roster.fallback:
        name, reason = roster.fallback, "It resembles no example, so the fallback takes it."
    elif (
        len(
            close := [
                other for other, its_score in ranked if score - its_score < CLOSE_CALL and other != roster.fallback
            ]
        )
        > 1
    ):
        name = await _choose(situation, clause.text, close, service)
        reason = f"The model chose it among {' and '.join(close)}."
    likely = reading.tools(name)
    allowed = _allowed(situation, name, likely)
    return Task(
        id="", specialist=name, goal=clause.text, reason=reason, likely=_named(likely), writes=allowed, each=clause.each
    )


def _named(likely: Sequence[str]) -> tuple[str, ...]:
    return tuple(tool for tool in likely if tool != ANY_TOOL)


def _allowed(situation: Situation, name: str, likely: Sequence[str]) -> tuple[str, ...]:
    """The writes that the request resembles. One with no examples of its own cannot be ruled out."""
    post = situation.roster.specialists[name]
    return tuple(tool for tool in post.writes if tool in likely or tool not in examples_of(post))


async def _choose(situation: Situation, text: str, names: Sequence[str], service: ChatService) -> str:
    team = (f"{name}: {post.purpose}" for name, post in situation.roster.specialists.items())
    choice = await service.shaped(
        Choice,
        "\n".join([prompt("chooser"), *team]),
        text[:600],
        agent="supervisor",
        schema=narrow(Choice, specialist=names),
        check=lambda choice: None if choice.specialist in names else f"Choose one of: {', '.join(names)}.",
    )
    return choice.specialist


def _linked(task: Task, clause: Clause, earlier: Sequence[Task]) -> Task:
    """A write that points back uses what was read before it, and later writes know of another specialist's."""
    if not task.writes or (task.likely and task.likely[0] not in task.writes):
        return task
    reads = [other.id for other in earlier if not other.writes and clause.points_back]
    proposals = [
        other.id for other in earlier if other.writes and (clause.waits or other.specialist != task.specialist)
    ]
    return task.model_copy(update={"needs": (*reads, *proposals), "after_approval": bool(proposals) and clause.waits})
