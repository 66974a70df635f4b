"""Which of a message's clauses are requests of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from app.team.clauses import Clause
from app.team.roster import Roster
from app.team.router import Reading

CLEAR = 0.45
"""A clause that scores less does not stand alone, and a message that scores less is not small talk."""
PLAIN = 0.6
FULL_QUESTION_WORDS = 5


@dataclass(frozen=True)
class Part:
    clause: Clause
    reading: Reading
    roster: Roster

    @cached_property
    def specialist(self) -> str:
        return self.reading.ranked("specialist")[0][0]

    @cached_property
    def score(self) -> float:
        return self.reading.ranked("specialist")[0][1]

    @cached_property
    def tool(self) -> str:
        return self.reading.tools(self.specialist)[0]

    @property
    def writes(self) -> bool:
        """Whether it most resembles a request to write."""
        return self.score >= CLEAR and self.tool in self.roster.specialists[self.specialist].writes


def joined(clauses: Sequence[Part], last: Sequence[str]) -> list[Part]:
    """`last` is who worked on the previous request."""
    parts = [clauses[0]]
    for part in clauses[1:]:
        before = parts[-1]
        whole = before.clause.through(part.clause)
        if (
            len(parts) == 1
            and before.reading.best.name in ("greeting", "thanks")
            and before.clause.length <= FULL_QUESTION_WORDS
        ):
            parts[-1] = part
        elif len(parts) == 1 and _is_background(before, part, last):
            parts[-1] = replace(part, clause=whole)
        elif _stands_alone(part, before, last):
            parts.append(part)
        else:
            parts[-1] = replace(before, clause=whole)
    return parts


def _is_background(part: Part, following: Part, last: Sequence[str]) -> bool:
    """Such as "I'm going to Lisbon next week", before a question."""
    if part.clause.length == 0:  # "wait,", "ok,"
        return True
    if not following.clause.opens or following.score < part.score:
        return False
    if part.reading.best.kind in ("reply", "follow"):
        return not last and not part.clause.standing
    return not (part.clause.asks or part.clause.orders or following.clause.continues) and part.score < PLAIN


def _stands_alone(part: Part, before: Part, last: Sequence[str]) -> bool:
    clause = part.clause
    if last and not before.writes and (before.reading.best.kind in ("follow", "reply") or _is_bare_order(before)):
        return part.specialist != last[-1] and part.score >= CLEAR
    if not clause.opens:
        return not before.writes and part.specialist != before.specialist and min(part.score, before.score) >= CLEAR
    # Inside a dictated message, only a plain order starts a new task.
    if before.writes and before.clause.dictates and not clause.new_sentence:
        return part.writes and clause.orders and part.score >= PLAIN
    if before.writes and clause.same_person and part.specialist == before.specialist:
        return False
    if part.writes:
        return not before.writes or part.tool != before.tool or before.clause.dictates
    if part.reading.best.kind not in ("specialist", "workflow"):
        return False
    full = clause.length >= FULL_QUESTION_WORDS and not clause.points_back
    differs = (part.specialist, part.tool) != (before.specialist, before.tool)
    return full or (differs and part.score >= CLEAR and clause.length > 2 and not clause.points_back)


def _is_bare_order(part: Part) -> bool:
    return part.clause.orders and part.clause.points_back and part.clause.length <= 2
