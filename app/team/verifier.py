"""The check at every border, cheapest layer first: code, then the source, then a judge."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from app.team.blackboard import Retrieved
from app.team.quotes import locate, same_words
from plugins.base import Evidence, Finding
from plugins.language.quantities import Quantity, calendar_days, quantities
from plugins.language.words import fold

Claim = tuple[str, Sequence[str]]
"""A statement and the source text that it rests on."""
Judge = Callable[[Sequence[Claim]], Awaitable[Sequence[str | None]]]
"""For each claim, why it is not supported, or None."""

_TOTAL = re.compile(r"\b(?:total(?:s|ling|ing|iza|izan)?|suman?|adds? up to)\b(.*)", re.DOTALL)


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    """With its final status, and its quotes as the source has them."""
    rejection: str | None = None


class _Rejected(Exception):
    pass


@dataclass(frozen=True)
class Verifier:
    retrieved: Mapping[str, Retrieved]
    caller_id: str
    judge: Judge | None = None
    request: str = ""
    premises: Sequence[Finding] = ()
    """Earlier findings, from which one may be derived."""

    async def verify(self, findings: Sequence[Finding]) -> list[Verdict]:
        verdicts = [self.check(finding) for finding in findings]
        doubtful = [n for n, verdict in enumerate(verdicts) if not verdict.rejection and _paraphrase(verdict.finding)]
        if doubtful:
            claims = [(verdicts[n].finding.statement, self._sources(verdicts[n].finding)) for n in doubtful]
            reasons = await self.judge(claims) if self.judge else ["Only quotes can be verified."] * len(claims)
            for n, reason in zip(doubtful, reasons, strict=True):
                verdicts[n] = Verdict(verdicts[n].finding, reason)
        return verdicts

    def check(self, finding: Finding) -> Verdict:
        """The two layers that need no model."""
        try:
            return Verdict(self._checked(finding))
        except _Rejected as rejection:
            return Verdict(finding, str(rejection))

    def _checked(self, finding: Finding) -> Finding:
        if not finding.statement.strip():
            raise _Rejected("The statement is empty.")
        if finding.status == "unknown":
            if finding.author != "code" and _unsupported(finding.statement, self.request):
                raise _Rejected("An unknown finding must not give a value.")
            return finding.model_copy(update={"evidence": (), "quotes": {}})
        if not finding.evidence:
            raise _Rejected("It cites no evidence. Cite some, or report it as unknown.")
        quotes = {evidence_id: self._quote(finding, evidence_id) for evidence_id in finding.evidence}
        doubtful = any(p.status != "verified" for p in self.premises if p.id in finding.derived_from)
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
        if _paraphrase(finding):
            _check_values(finding.statement, "\n".join(self._sources(finding, whole=False)))
        return finding

    def _evidence(self, evidence_id: str) -> Evidence:
        retrieved = self.retrieved.get(evidence_id)
        if retrieved is None or retrieved.caller_id != self.caller_id:
            raise _Rejected("It cites evidence that was not retrieved for this request.")
        return retrieved.evidence

    def _quote(self, finding: Finding, evidence_id: str) -> str:
        evidence = self._evidence(evidence_id)
        claimed = finding.quotes.get(evidence_id) or evidence.quote
        if finding.author == "model" and claimed != evidence.quote:
            quote = locate(claimed, evidence.text)
        else:
            quote = claimed if claimed in evidence.text else None
        if quote is None:
            raise _Rejected("The quote is not in the evidence that it cites. Copy it exactly.")
        return quote

    def _sources(self, finding: Finding, *, whole: bool = True) -> list[str]:
        """Values must be in the quote itself; a judge also reads what surrounds it."""
        cited = [self._evidence(evidence_id) for evidence_id in finding.evidence]
        texts = [
            "\n".join([e.section or "", e.text if whole else finding.quotes[e.id], *map(str, e.rows)]).strip()
            for e in cited
        ]
        return texts + [premise.statement for premise in self.premises if premise.id in finding.derived_from]


def _paraphrase(finding: Finding) -> bool:
    return finding.author == "model" and finding.status == "verified"


def _unsupported(statement: str, source: str) -> list[Quantity]:
    known = quantities(source)
    return [value for value in quantities(statement) if not any(value.matches(other) for other in known)]


def _check_values(statement: str, source: str) -> None:
    derived = _checked_total(statement, source)
    if missing := [value for value in _unsupported(statement, source) if value != derived]:
        raise _Rejected(f"The number {missing[0]} is not in the quoted evidence.")
    if not calendar_days(statement) <= calendar_days(source):
        raise _Rejected("It gives a date that is not in the quoted evidence.")


def _checked_total(statement: str, source: str) -> Quantity | None:
    """A total that the statement works out from its own parts. One that the source states needs no sum."""
    total, stated = _total(statement), _total(source)
    if total is None or (stated and total.matches(stated)):
        return None
    parts = [value.value for value in quantities(statement) if value.unit == total.unit]
    if total.value not in parts or len(parts) < 3:
        return None
    if (added := sum(parts) - total.value) != total.value:
        raise _Rejected(f"The total {total} does not agree with its parts, which add up to {added:f}.")
    return total


def _total(text: str) -> Quantity | None:
    after = _TOTAL.search(fold(text))
    return next(iter(quantities(after[1])), None) if after else None
