"""What a statement may rest on besides its quotes: who is asking, the cells of a table, and earlier findings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, Self

from app.core.turn import Turn
from plugins.base import Evidence, Finding, Status, Table
from plugins.language.quantities import Quantity, quantities, unit_of
from plugins.text.phrases import Language

SHOWN_ROWS = 40
EARLIER_MESSAGES = 2
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?")


@dataclass(frozen=True)
class Asker:
    """The employee's own case, to which a rule is applied."""

    words: tuple[str, ...] = ()
    profile: str = ""
    language: Language = "en"
    today: date | None = None

    @classmethod
    def of(cls, turn: Turn) -> Self:
        return cls(turn.words[-1 - EARLIER_MESSAGES :], turn.profile, turn.language, turn.now.date())

    def __str__(self) -> str:
        lines = [f"Employee: {self.profile}"] if self.profile else []
        lines += [f"They said earlier: {text}" for text in self.words[:-1]]
        return "\n".join([*lines, *(f"They say: {text}" for text in self.words[-1:])])


def table_of(evidence: Evidence) -> Table | None:
    if not (evidence.columns and evidence.rows):
        return None
    rows = tuple(tuple("" if cell is None else str(cell) for cell in row) for row in evidence.rows)
    return Table(columns=evidence.columns, rows=rows)


def grid(table: Table, *, incomplete: bool = False) -> str:
    """A table as a model reads it."""
    lines = [" | ".join(row) for row in (table.columns, *table.rows[:SHOWN_ROWS])]
    return "\n".join([*lines, "(more rows, not shown)"] if incomplete or len(table.rows) > SHOWN_ROWS else lines)


def lacks_rows(evidence: Evidence, shown: Table | None = None) -> bool:
    """Whether a reader of this evidence, or of the table made from it, sees only a part."""
    return evidence.truncated or len(evidence.rows) > min(len(shown.rows) if shown else SHOWN_ROWS, SHOWN_ROWS)


def cells(evidence: Evidence) -> list[Quantity]:
    found = []
    for cell in (str(cell) for row in evidence.rows for cell in row if cell is not None):
        # A database's "1.250" is not a thousand and a quarter.
        plain = evidence.kind == "query" and _PLAIN_NUMBER.fullmatch(cell)
        found += [Quantity(Decimal(cell))] if plain else quantities(cell)
    return found


def stated(finding: Finding) -> list[Quantity]:
    """The numbers that a finding shows."""
    shown = [cell for row in (finding.table.columns, *finding.table.rows) for cell in row] if finding.table else []
    figures = [Quantity(figure.value, unit_of(figure.unit)) for figure in finding.figures]
    return [*figures, *quantities(";\n".join([finding.statement, *finding.working, *shown]))]


def usable(turn: Turn, findings: Iterable[Finding]) -> list[Finding]:
    """Those that state something, and whose evidence is on the board."""
    known = turn.board.retrieved.keys()
    return [each for each in findings if each.status != "unknown" and each.evidence and {*each.evidence} <= known]


def derived(
    turn: Turn,
    statement: str,
    premises: Sequence[Finding],
    *,
    author: Literal["code", "model"],
    status: Status = "verified",
    working: Sequence[str] = (),
) -> Finding:
    """A statement that cites what its premises cite. Two quotes from one passage become the stretch that holds both."""
    spans: dict[str, tuple[int, int]] = {}
    for premise in premises:
        for key in premise.evidence:
            evidence = turn.board.evidence(key)
            quote = premise.quotes.get(key) or evidence.quote
            start = max(evidence.text.find(quote), 0)
            first, last = spans.get(key, (start, start))
            spans[key] = (min(first, start), max(last, start + len(quote)))
    return Finding(
        statement=statement,
        status=status,
        author=author,
        evidence=tuple(spans),
        quotes={key: turn.board.evidence(key).text[start:end] for key, (start, end) in spans.items()},
        derived_from=tuple(dict.fromkeys(premise.id for premise in premises)),
        working=tuple(working),
    )


def record(turn: Turn, finding: Finding) -> Finding:
    parents = turn.board.numbers([*finding.derived_from, *finding.evidence])
    turn.board.add("finding", "writer", finding, parents, key=finding.id)
    return finding
