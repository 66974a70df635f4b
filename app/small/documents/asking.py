"""The closed questions that the model is asked. It reads slowly, so it is shown little."""

import re
from collections.abc import Sequence
from typing import Any

from app.small.documents.candidates import Candidate
from app.small.lessons import lessons
from app.small.work import Work
from plugins.base import one_of
from plugins.documents.search.tables import cells, rows_of

MESSAGE_LENGTH = 400
SHOWN_LENGTH = 280
SHOWN_NAMES = 7
QUESTION_TOKENS = 30

_SECOND_QUESTION = re.compile(r"\? |, (?:and|y) ")


async def restate(work: Work[Any], most: int) -> list[str]:
    """The message in a handbook's words, as one question or up to `most`."""
    question = {"type": "string", "minLength": 1, "maxLength": 120}
    schema = {"type": "array", "items": question, "minItems": 1, "maxItems": most}
    lesson = lessons("documents")["restate"]
    reply = await work.ask(lesson.instructions, lesson.replies, _message(work), schema, most * QUESTION_TOKENS)
    # It sometimes writes two questions as one.
    parts = [part for text in reply or () for part in (_SECOND_QUESTION.split(text) if most > 1 else [text])]
    return [part for part in parts if part.strip()][:most]


async def answers(work: Work[Any], candidate: Candidate, question: str | None = None) -> float:
    """The log-odds that a passage answers. Shown several at once, this model goes by their order."""
    lesson = lessons("documents")["answers"]
    asked = _question(work, question)
    return await work.odds(lesson.instructions, lesson.replies, f"Passage: {_shown(candidate)}\n{asked}")


async def pick(work: Work[Any], candidates: Sequence[Candidate], question: str | None = None) -> Candidate | None:
    lesson, numbers = lessons("documents")["pick"], one_of(range(len(candidates) + 1))
    listing = "\n".join(f"{number}. {_shown(each)}" for number, each in enumerate(candidates, 1))
    asked = _question(work, question)
    number = await work.ask(lesson.instructions, lesson.replies, f"{listing}\n\n{asked}", numbers, 4)
    return candidates[int(number) - 1] if number else None


def _question(work: Work[Any], restated: str | None) -> str:
    return f"Question: {restated}" if restated else _message(work, "Question: ")


def _message(work: Work[Any], label: str = "") -> str:
    """What is asked usually comes last, so a long message loses its start."""
    earlier, text = (" ".join(text.split())[-MESSAGE_LENGTH:] for text in (work.earlier, work.text))
    return (f"Earlier: {earlier}\n" if earlier else "") + label + text


def _shown(candidate: Candidate) -> str:
    stored = candidate.quote.stored
    if candidate.tabular:
        names = [next(iter(cells(row.text).values())) for row in rows_of(stored)]
        names = names if len(names) <= SHOWN_NAMES else [next(iter(cells(candidate.sentence.text).values())), names[-1]]
        columns = [name for name, _ in cells(candidate.sentence.text) if name]
        text = f"{', '.join(columns[1:])} ({', '.join(names)})" if columns[1:] else candidate.sentence.text
    elif len(text := candidate.quote.text) > SHOWN_LENGTH:
        start = text.find(candidate.sentence.text)
        text = text[start:] if start + len(candidate.sentence.text) > SHOWN_LENGTH else text
    text = " ".join(text.split())
    short = text if len(text) <= SHOWN_LENGTH else text[:SHOWN_LENGTH].rpartition(" ")[0]
    return f"{stored.passage.heading or stored.document.title}: {short}"
