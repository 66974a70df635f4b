"""Evaluation cases: one JSON object a line."""

from pathlib import Path

from pydantic import ValidationError

from app.core.results import RunStatus
from app.core.views import Run
from plugins.base import Record, State
from plugins.base.errors import InvalidInput
from plugins.files.encoding import decode
from plugins.text.phrases import Language

SHIPPED = Path(__file__).parent / "sets" / "team.jsonl"


class Quote(Record):
    source: str
    """How the cited source's name ends."""
    contains: str = ""


class Write(Record):
    tool: str
    arguments: State = {}
    """Those that must match. A string matches any value that starts with it; `{monday+N}` is a day of next week."""


class Case(Record):
    """Whatever is left out is not checked, except that a case with no `proposals` must make none."""

    id: str
    text: str
    language: Language = "en"
    user: str | None = None
    before: tuple[str, ...] = ()
    """Earlier messages of the same conversation."""
    specialists: tuple[str, ...] | None = None
    status: RunStatus | None = None
    figures: tuple[str, ...] = ()
    """Queries, each giving one number that a finding must state, citing a query."""
    quotes: tuple[Quote, ...] = ()
    says: tuple[str, ...] = ()
    proposals: tuple[Write, ...] = ()
    unanswerable: bool = False
    held_out: bool = False
    note: str = ""


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        try:
            case = Case.model_validate_json(line) if line.strip() else None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise InvalidInput(f"{path}, line {number}: {place or 'the case'}: {first['msg']}.") from error
        if case and cases.setdefault(case.id, case) is not case:
            raise InvalidInput(f"{path}, line {number}: the id {case.id!r} is used twice. Give each case its own.")
    if not cases:
        raise InvalidInput(f"{path} has no cases. Write one JSON object a line.")
    return list(cases.values())


def from_feedback(run: Run, email: str, before: list[str]) -> Case:
    """A thumbs-down as a case. It holds what was asked; a person adds what should have been answered."""
    language = run.answer.language if run.answer else "en"
    return Case(
        id=run.id, text=run.question, language=language, user=email, before=tuple(before), note=run.comment or ""
    )
