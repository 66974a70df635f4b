"""Checking one run against its case, and blaming a failure on the stage where it arose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal

from app.core.results import Answer, Entry
from app.evals.cases import Case, Write
from app.evals.sandbox import Trajectory
from plugins.base import Evidence, Finding, Table
from plugins.language.quantities import quantities
from plugins.text.words import mentions

Blame = Literal["routing", "execution", "consolidation"]
CHECKS = ("routing", "status", "figures", "citations", "wording", "abstention", "proposals")


@dataclass(frozen=True)
class Said:
    """A statement with what it cites: each source's kind, name and quote."""

    statement: str
    sources: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Expectation:
    case: Case
    figures: Sequence[Decimal]
    today: date

    def checks(self, run: Trajectory, *, routed: bool = True) -> dict[str, bool]:
        """Only those that the case calls for."""
        case, answer = self.case, run.answer
        made = self._content(
            _answered(answer) if answer else [], [p.model_dump() for p in answer.proposals] if answer else []
        )
        if case.specialists is not None and routed:
            made["routing"] = self._routed(run.entries)
        if case.status or answer is None:
            made["status"] = answer is not None and answer.status == case.status
        if case.says:
            made["wording"] = answer is not None and all(mentions(answer.answer, words) for words in case.says)
        return made

    def blame(self, run: Trajectory, checks: dict[str, bool]) -> Blame | None:
        """Routing if the plan missed a specialist; consolidation if they had it right and the answer does not."""
        if all(checks.values()):
            return None
        if not checks.get("routing", True):
            return "routing"
        proposals = [entry.payload for entry in run.entries if entry.type == "proposal" and entry.payload]
        reported = self._content(_reported(run.entries), proposals)
        lost = any(right and not checks[name] for name, right in reported.items())
        return "consolidation" if run.answer and lost and all(reported.values()) else "execution"

    def _routed(self, entries: Sequence[Entry]) -> bool:
        plan: Any = next((entry.payload for entry in entries if entry.type == "plan"), {})
        everyone = {task["specialist"] for task in plan.get("tasks", ())}
        asked = {task["specialist"] for task in plan.get("tasks", ()) if not task.get("optional")}
        return asked <= set(self.case.specialists or ()) <= everyone

    def _content(self, said: Sequence[Said], proposals: Sequence[dict[str, Any]]) -> dict[str, bool]:
        case, made = self.case, {}
        if self.figures:
            queried = [item for item in said if any(kind == "query" for kind, _, _ in item.sources)]
            stated = {value.value for item in queried for value in quantities(item.statement)}
            made["figures"] = all(figure in stated for figure in self.figures)
        if case.quotes:
            cited = [(source, quote) for item in said for _, source, quote in item.sources]
            made["citations"] = all(
                any(
                    source.endswith(want.source) and (not want.contains or mentions(quote, want.contains))
                    for source, quote in cited
                )
                for want in case.quotes
            )
        if case.unanswerable:
            made["abstention"] = not said
        if case.proposals or proposals:
            matched = all(any(self._matches(want, proposal) for proposal in proposals) for want in case.proposals)
            made["proposals"] = matched and len(proposals) == len(case.proposals)
        return made

    def _matches(self, want: Write, proposal: dict[str, Any]) -> bool:
        monday = self.today + timedelta(days=7 - self.today.weekday())

        def same(expected: object, actual: object) -> bool:
            if isinstance(expected, dict) and isinstance(actual, dict):
                return all(same(value, actual.get(key)) for key, value in expected.items())
            if not isinstance(expected, str):
                return expected == actual
            dated = re.sub(r"\{monday\+(\d+)\}", lambda days: str(monday + timedelta(days=int(days[1]))), expected)
            return str(actual).startswith(dated)

        arguments = proposal.get("arguments", {})
        return proposal["tool"] == want.tool and all(same(v, arguments.get(k)) for k, v in want.arguments.items())


def _answered(answer: Answer) -> list[Said]:
    sources = {c.n: (c.kind, c.source, c.quote or "") for c in answer.citations}
    known = (finding for finding in answer.findings if finding.status != "unknown")
    return [Said(_with_table(found.statement, found.table), [sources[n] for n in found.citations]) for found in known]


def _reported(entries: Sequence[Entry]) -> list[Said]:
    """What the specialists found, before the supervisor put it together."""
    evidence = {e.id: e for e in (Evidence.model_validate(x.payload) for x in entries if x.type == "evidence")}
    findings = (Finding.model_validate(entry.payload) for entry in entries if entry.type == "finding")
    return [
        Said(
            _with_table(finding.statement, finding.table),
            [(evidence[key].kind, evidence[key].source, quote) for key, quote in finding.quotes.items()],
        )
        for finding in findings
        if finding.status != "unknown"
    ]


def _with_table(statement: str, table: Table | None) -> str:
    return "; ".join([statement, *(cell for row in (table.rows if table else ()) for cell in row)])
