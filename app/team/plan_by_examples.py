"""Planning for a weak model: code points at the employee's own clauses, and the model only settles a close call."""

from collections.abc import Sequence

from app.models.service import ChatService
from app.team.contracts import Plan, Task
from app.team.parts import CLEAR, Part, joined
from app.team.prompts import prompt
from app.team.roster import ANY_TOOL
from app.team.routing import examples_of
from app.team.situation import Situation
from plugins.base import Record, narrow

FAINT = 0.3
"""Below this score a text resembles no specialist's examples."""
NEAR = 0.15
CLOSE_CALL = 0.04
FOLLOW_UP_WORDS = 7
FRAGMENT_WORDS = 3


class Choice(Record):
    specialist: str


async def plan(situation: Situation, clauses: Sequence[Part], service: ChatService) -> Plan:
    parts = joined(clauses, situation.last)
    if len(parts) == 1 and (reply := _reply(situation, parts[0])):
        return Plan.model_validate({"reply": reply})
    tasks: list[Task] = []
    for part in parts:
        task = (None if tasks else _follow_up(situation, part)) or await _task(situation, part, service)
        tasks.append(_linked(task.model_copy(update={"id": f"t{len(tasks) + 1}"}), part, tasks))
    seconds = (_second_opinion(situation, task, part) for task, part in zip(tasks, parts, strict=True))
    return Plan(tasks=(*tasks, *filter(None, seconds)))


def _reply(situation: Situation, part: Part) -> str | None:
    """The fixed reply that the message calls for, if it needs no specialist."""
    if part.clause.standing:
        return "remember"
    kind, name, _ = part.reading.best
    spoken = sum(score for _, score in part.reading.ranked("reply") if score > 0)
    if kind == "follow" and part.reading.confidence >= CLEAR and not situation.last:
        return "vague"
    if kind != "reply" or spoken < CLEAR or (name in ("confirm", "vague") and _takes_up_offer(situation, part)):
        return None
    return name


def _takes_up_offer(situation: Situation, part: Part) -> bool:
    """With nothing pending, "yes" or "book it" takes up a suggestion. At most, that leads to a proposal."""
    agrees = part.reading.best.name == "confirm" or (part.clause.orders and part.clause.points_back)
    offered = situation.last and situation.roster.specialists[situation.last[-1]].writes
    return bool(agrees and offered and not situation.turn.pending)


def _follow_up(situation: Situation, part: Part) -> Task | None:
    last, clause = situation.last, part.clause
    elliptical = clause.length <= FOLLOW_UP_WORDS and (clause.continues or clause.points_back)
    fragment = clause.length <= FRAGMENT_WORDS and not clause.opens and part.score < 1.5 * CLEAR
    by_form = (elliptical or fragment) and (part.specialist in last or part.score < CLEAR)
    if not last or not (by_form or part.reading.best.kind in ("follow", "reply")):
        return None
    clear = part.specialist in last and part.score >= CLEAR
    name = part.specialist if clear else last[-1]
    likely = tuple(dict.fromkeys([*(part.reading.tools(name) if clear else ()), *situation.pending(name)]))
    writes = _allowed(situation, name, likely, part)
    if not (clear or likely or clause.asks) and not situation.turn.pending:
        writes = situation.roster.specialists[name].writes
    reason = "It continues this specialist's previous task."
    return Task(
        id="", specialist=name, goal=clause.text, reason=reason, follows=True, likely=_named(likely), writes=writes
    )


async def _task(situation: Situation, part: Part, service: ChatService) -> Task:
    fallback, name = situation.roster.fallback, part.specialist
    close = [other for other, score in part.reading.ranked("specialist") if part.score - score < CLOSE_CALL]
    reason = f"It resembles this specialist's example requests (score {part.score:.2f})."
    if fallback and (part.score < FAINT or (part.score < CLEAR and fallback in close)):
        name, reason = fallback, "It is not plainly anyone's, so the fallback takes it."
    elif len(close) > 1 and fallback not in close:
        name = await _choose(situation, part.clause.text, close, service)
        reason = f"The model chose it among {' and '.join(close)}."
    likely = part.reading.tools(name)
    return Task(
        id="",
        specialist=name,
        goal=part.clause.text,
        reason=reason,
        likely=_named(likely),
        writes=_allowed(situation, name, likely, part),
        each=part.clause.each,
    )


def _second_opinion(situation: Situation, task: Task, part: Part) -> Task | None:
    """A question in doubt also goes to a specialist that only reads, and says nothing if it finds nothing."""
    scores, posts = dict(part.reading.ranked("specialist")), situation.roster.specialists
    other = next((name for name in scores if name != task.specialist and posts[name].read_only), None)
    if other is None or task.follows or (task.writes and not part.clause.asks):
        return None
    second = Task(id=f"{task.id}b", specialist=other, goal=task.goal, reason="It is nearly as likely.", optional=True)
    return second if scores[other] >= FAINT and scores[task.specialist] - scores[other] < NEAR else None


def _named(likely: Sequence[str]) -> tuple[str, ...]:
    return tuple(tool for tool in likely if tool != ANY_TOOL)


def _allowed(situation: Situation, name: str, likely: Sequence[str], part: Part) -> tuple[str, ...]:
    """The writes that the request resembles. One with no examples of its own cannot be ruled out."""
    post = situation.roster.specialists[name]
    only_asks = part.clause.asks and bool(likely) and likely[0] in post.reads
    return tuple(tool for tool in post.writes if (tool in likely and not only_asks) or tool not in examples_of(post))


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


def _linked(task: Task, part: Part, earlier: Sequence[Task]) -> Task:
    """A write that points back uses what was read before it, and later writes know of another specialist's."""
    clause = part.clause
    if not task.writes or (task.likely and task.likely[0] not in task.writes):
        return task
    reads = [other.id for other in earlier if not other.writes and clause.points_back]
    held = [other.id for other in earlier if other.writes and (clause.waits or other.specialist != task.specialist)]
    return task.model_copy(update={"needs": (*reads, *held), "after_approval": bool(held) and clause.waits})
