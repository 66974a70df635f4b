"""The findings as the writer reads them, numbered, and the way back from its numbers to what a sentence cites."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from app.core.handles import handles_of
from app.core.turn import Turn
from app.team.checking.sources import SHOWN_ROWS, derived, grid, lacks_rows, table_of, usable
from app.team.checking.verifier import Verifier
from plugins.base import Evidence, Finding, Handle, Status

PASSAGE_LENGTH = 900


@dataclass
class Listing:
    turn: Turn
    premises: list[Finding] = field(default_factory=list)
    _items: list[tuple[Finding, Handle | None]] = field(default_factory=list)
    """What each number stands for: a finding, or one of the things that it lists."""
    _lines: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, turn: Turn, findings: Sequence[Finding], previous: Sequence[Finding]) -> Self:
        listing = cls(turn)
        new, earlier = usable(turn, findings), usable(turn, previous)
        earlier = [finding for finding in earlier if finding not in new]
        for title, group in (("Earlier findings (the last answer):", earlier), ("New findings:", new)):
            listing._lines += [title] if group else []
            for finding in group:
                # With nothing new, the answer to "why?" is in what surrounds the quote.
                listing._add(finding, whole=not new)
        listing._lines += [f"Not found: {finding.statement}" for finding in findings if finding.status == "unknown"]
        return listing

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def finding(self, statement: str, uses: Sequence[int], status: Status, verifier: Verifier) -> Finding:
        """A sentence with its citations. They grow to whole passages if it draws on more than was quoted."""
        items = [self._items[number - 1] for number in uses if 1 <= number <= len(self._items)]
        premises = [self._narrowed(finding, handle) for finding, handle in items]
        handles = handles_of(premises, self.turn.board)
        quoted = derived(self.turn, statement, premises, author="model", status=status)
        quoted = quoted.model_copy(update={"handles": () if status == "unknown" else handles})
        if not verifier.check(quoted).rejection:
            return quoted
        return quoted.model_copy(update={"quotes": {key: self._evidence(key).text for key in quoted.evidence}})

    def _narrowed(self, finding: Finding, handle: Handle | None) -> Finding:
        if handle is None:
            return finding
        own = tuple(key for key in finding.evidence if self._evidence(key).handle in (None, handle))
        return finding.model_copy(update={"handles": (handle,), "evidence": own or finding.evidence})

    def _evidence(self, key: str) -> Evidence:
        return self.turn.board.evidence(key)

    def _number(self, finding: Finding, handle: Handle | None = None) -> str:
        self._items.append((finding, handle))
        return f"[{len(self._items)}]"

    def _add(self, finding: Finding, *, whole: bool) -> None:
        self.premises.append(finding)
        doubt = " (inferred)" if finding.status == "inferred" else ""
        self._lines += [f"{self._number(finding)} {finding.statement}{doubt}", *finding.working]
        cited = [self._evidence(key) for key in finding.evidence]
        several = len(handles_of([finding], self.turn.board)) > 1
        if finding.table:
            self._table(finding, incomplete=lacks_rows(cited[0], finding.table))
        for evidence in cited:
            text = (evidence.text if whole else finding.quotes.get(evidence.id) or evidence.quote)[:PASSAGE_LENGTH]
            table = None if finding.table else table_of(evidence)
            if table and (evidence.kind == "document" or len(table.rows) > 1):
                text = grid(table, incomplete=evidence.truncated)
            if several and evidence.handle:
                self._lines.append(f"{self._number(finding, evidence.handle)} {text}")
            elif not finding.table and not any(text in line for line in self._lines):
                self._lines.append(f"Source: {text}")

    def _table(self, finding: Finding, *, incomplete: bool) -> None:
        """Where each row is a mail or a person, it has a number of its own, so that the writer can rank them."""
        assert finding.table
        rows = finding.table.rows[:SHOWN_ROWS]
        handles = [handle for handle in finding.handles if handle.kind == finding.handles[0].kind]
        if len(handles) != len(finding.table.rows):
            self._lines.append(grid(finding.table, incomplete=incomplete))
            return
        self._lines.append(" | ".join(finding.table.columns))
        for row, handle in zip(rows, handles, strict=False):
            self._lines.append(f"{self._number(finding, handle)} {' | '.join(row)}")
        self._lines += ["(more rows, not shown)"] if incomplete or len(rows) < len(finding.table.rows) else []
