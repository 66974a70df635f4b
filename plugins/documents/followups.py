"""A follow-up such as "¿y en Lisboa?" made into a question that can be searched for."""

import re

from plugins.base import Job
from plugins.documents.terms import terms

WHOLE_QUESTION = 3
"""With this many terms a message has a subject of its own."""

_OPENING = re.compile(
    r"^[\s¿¡]*(?:(?:y|e|and|(?:what|how) about|qu[eé] (?:hay|pasa) (?:de|con))\b[\s,]*)+", re.IGNORECASE
)
_NAME = re.compile(r"(?<=[^.?!¿] )[A-ZÁÉÍÓÚÑ]\w+(?: [A-ZÁÉÍÓÚÑ]\w+)*")
_NUMBER = re.compile(r"\d[\d.,]*")


def question_of(job: Job) -> str:
    earlier = _earlier(job) if job.follows and job.goal.strip() in job.words[-1] else ""
    if not earlier or len(terms(job.goal)) > WHOLE_QUESTION:
        return job.goal
    change = _OPENING.sub("", job.goal).strip(" ?!.")
    return f"{_without_replaced(earlier.strip(' ?!.'), change)} {change}?"


def _earlier(job: Job) -> str:
    """The last message that stood alone or, if it asked several things, the part that this specialist was given."""
    whole = (
        text for text in reversed(job.words[:-1]) if len(terms(text)) >= WHOLE_QUESTION or not _OPENING.match(text)
    )
    message, own = next(whole, ""), job.state.get("question")
    return own if isinstance(own, str) and (own in message or not message) else message


def _without_replaced(question: str, change: str) -> str:
    """A new place, name or number takes the place of the old one, as does a phrase with the same preposition."""
    first, _, rest = change.partition(" ")
    same = re.search(rf"(?i)^(.+) {re.escape(first)} \S+(?: \S+)?$", question) if rest and not terms(first) else None
    if same and len(terms(same[1])) >= WHOLE_QUESTION - 1:
        return same[1]
    for kind in (_NAME, _NUMBER):
        if kind.search(f"x {change}"):
            question = kind.sub("", question)
    return " ".join(question.split())
