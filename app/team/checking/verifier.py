"""The check at every border, cheapest layer first: code, then the source, then a judge."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Self

from app.core.blackboard import Retrieved
from app.core.quotes import locate, same_words
from app.core.records import Verdict
from app.core.turn import Turn
from app.team.checking.arithmetic import BadSum, Calculator, Unworkable
from app.team.checking.dated import Calendar
from app.team.checking.sources import Asker, cells, grid, lacks_rows, stated, table_of
from plugins.base import Evidence, Finding, Table
from plugins.language.days.prose import calendar_days
from plugins.language.quantities import Quantity, quantities


@dataclass(frozen=True)
class Claim:
    statement: str
    sources: Sequence[str]
    working: Sequence[str] = ()


Judge = Callable[[Sequence[Claim], Asker], Awaitable[Sequence[str | None]]]
"""For each claim, why it is not supported, or None."""


class _Rejected(Exception):
    pass


@dataclass(frozen=True)
class Verifier:
    retrieved: Mapping[str, Retrieved]
    caller_id: str
    judge: Judge | None = None
    request: str = ""
    """The task. A model may have worded it, so its numbers can name what is unknown, and prove nothing."""
    premises: Sequence[Finding] = ()
    """Earlier findings, from which one may be derived."""
    asker: Asker = field(default_factory=Asker)

    @classmethod
    def of(cls, turn: Turn, judge: Judge | None = None, request: str = "", premises: Sequence[Finding] = ()) -> Self:
        return cls(turn.board.retrieved, turn.caller.id, judge, request, premises, Asker.of(turn))

    async def verify(self, findings: Sequence[Finding], *, implying: str = "") -> list[Verdict]:
        """`implying` is what will be concluded from them, which the judge must accept too."""
        verdicts = [self.check(finding) for finding in findings]
        doubtful = [n for n, verdict in enumerate(verdicts) if not verdict.rejection and _paraphrase(verdict.finding)]
        if doubtful:
            claims = [self._claim(verdicts[n].finding, implying) for n in doubtful]
            unjudged = ["Only quotes can be verified."] * len(claims)
            reasons = await self.judge(claims, self.asker) if self.judge else unjudged
            for n, reason in zip(doubtful, reasons, strict=True):
                verdicts[n] = Verdict(verdicts[n].finding, reason)
        return verdicts

    def check(self, finding: Finding) -> Verdict:
        """The two layers that need no model."""
        try:
            return Verdict(self._checked(finding))
        except (_Rejected, BadSum) as rejection:
            return Verdict(finding, str(rejection))
        except Unworkable as error:
            return Verdict(finding, f"{error} Give no such figure, and say why.", error.reason(self.asker.language))

    def _checked(self, finding: Finding) -> Finding:
        if not finding.statement.strip():
            raise _Rejected("The statement is empty.")
        if finding.status == "unknown":
            asked = quantities(";\n".join([self.request, *self.asker.words]))
            if finding.author != "code" and _unsupported(finding.statement, asked):
                raise _Rejected("An unknown finding must not give a value.")
            return finding.model_copy(update={"evidence": (), "quotes": {}})
        if not finding.evidence:
            raise _Rejected("It cites no evidence. Cite some, or report it as unknown.")
        quotes = {evidence_id: self._quote(finding, evidence_id) for evidence_id in finding.evidence}
        doubtful = any(premise.status != "verified" for premise in self._premises(finding))
        # A source's own words are shown under its name, so they cite nothing else.
        verbatim = {key: quote for key, quote in quotes.items() if same_words(finding.statement, quote)}
        quotes = verbatim if verbatim and finding.author != "code" else quotes
        if finding.author == "quote" and not verbatim:
            raise _Rejected("The quote is not in the evidence that it cites.")
        finding = finding.model_copy(
            update={
                "evidence": tuple(quotes),
                "quotes": quotes,
                "status": "inferred" if doubtful else finding.status,
                "author": "quote" if verbatim and finding.author == "model" else finding.author,
            }
        )
        return self._worked(finding) if finding.author == "model" else finding

    def _evidence(self, evidence_id: str) -> Evidence:
        retrieved = self.retrieved.get(evidence_id)
        if retrieved is None or retrieved.caller_id != self.caller_id:
            raise _Rejected("It cites evidence that was not retrieved for this request.")
        return retrieved.evidence

    def _quote(self, finding: Finding, evidence_id: str) -> str:
        evidence = self._evidence(evidence_id)
        claimed = finding.quotes.get(evidence_id) or evidence.quote
        if finding.author == "model" and claimed != evidence.quote and not finding.derived_from:
            quote = locate(claimed, evidence.text)
        else:
            quote = claimed if claimed in evidence.text else None
        if quote is None:
            raise _Rejected("The quote is not in the evidence that it cites. Copy it exactly.")
        return quote

    def _premises(self, finding: Finding) -> list[Finding]:
        return [premise for premise in self.premises if premise.id in finding.derived_from]

    def _worked(self, finding: Finding) -> Finding:
        """A model writes no number of its own, whatever the status. Each is in a source, or code works it out."""
        cited, premises = [self._evidence(key) for key in finding.evidence], self._premises(finding)
        quoted = (text for each in cited for text in (each.section or "", finding.quotes[each.id], *each.columns))
        source = ";\n".join([*quoted, *self.asker.words])
        known = [*quantities(source), *(value for premise in premises for value in stated(premise))]
        # A bare cell would match any unit, so it yields to the same number as a finding shows it.
        shown = {value.value for value in known if value.unit}
        known += [cell for each in cited for cell in cells(each) if cell.unit or cell.value not in shown]
        tables = _tables(premises)
        partial = [cell for each in cited if lacks_rows(each, tables.get(each.id)) for cell in cells(each)]
        rows = (str(each.rows) for each in cited)
        dated = ";\n".join([source, self.asker.profile, *rows, *map(_in_full, premises)])
        calendar = Calendar(dated, self.asker.words, self.asker.today)
        worked = Calculator(known, self.asker.language, partial, calendar).work(finding.statement)
        if not worked.text:
            raise _Rejected("The statement is empty.")

        # The profile's date and the number of rows may be named, but neither is an amount.
        counts = [len(each.rows) for each in cited if each.rows and not each.truncated]
        bare = [*quantities(self.asker.profile), *(Quantity(Decimal(count)) for count in counts)]
        if missing := [value for value in _unsupported(worked.prose, known) if value not in bare]:
            raise _Rejected(
                f"The number {missing[0]} is not in the quoted evidence. Quote it, or write its sum in braces."
            )
        if not calendar_days(worked.text) <= calendar_days(dated) | {(day.month, day.day) for day in worked.dates}:
            raise _Rejected("It gives a date that is not in the quoted evidence.")
        return finding.model_copy(update={"statement": worked.text, "working": worked.working})

    def _claim(self, finding: Finding, implying: str) -> Claim:
        """Values must be in the quote itself; a judge also reads what surrounds it."""
        premises = self._premises(finding)
        tabled = _tables(premises)
        sources = [_in_full(premise) for premise in premises if premise.author != "quote" or premise.table]
        for evidence in map(self._evidence, finding.evidence):
            if evidence.id in tabled:
                sources += ["The table lacks rows."] if lacks_rows(evidence, tabled[evidence.id]) else []
                continue
            parts = [evidence.section, None if any(evidence.text in text for text in sources) else evidence.text]
            if (table := table_of(evidence)) and (evidence.truncated or evidence.kind != "document"):
                parts.append(grid(table, incomplete=evidence.truncated))
            sources.append("\n".join(filter(None, parts)))
        return Claim(f"{finding.statement} {implying}".strip(), list(filter(None, sources)), finding.working)


def _paraphrase(finding: Finding) -> bool:
    return finding.author == "model" and finding.status == "verified"


def _tables(premises: Sequence[Finding]) -> dict[str, Table]:
    """By the evidence that each was made from."""
    return {premise.evidence[0]: premise.table for premise in premises if premise.table and premise.evidence}


def _in_full(finding: Finding) -> str:
    return "\n".join([finding.statement, *finding.working, *([grid(finding.table)] if finding.table else [])])


def _unsupported(statement: str, known: Sequence[Quantity]) -> list[Quantity]:
    """A fall of −5% may be called one of 5%."""
    known = [*known, *(Quantity(-value.value, value.unit) for value in known if value.value < 0)]
    return [value for value in quantities(statement) if not any(value.matches(other) for other in known)]
