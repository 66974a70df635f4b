"""The two tools that every specialist has. They turn a model's words into outcomes, for the verifier to check."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from app.core.quotes import QUOTE_BREAK
from app.kernel.task import current_task
from app.settings.team import Profile
from plugins.base import (
    DECLINE,
    REPORT,
    Contradiction,
    Evidence,
    Finding,
    Foreign,
    Job,
    NotFound,
    Outcome,
    Question,
    Record,
    Retry,
    Schema,
    Stated,
    Status,
    Tool,
    narrow,
    one_of,
    schema_of,
)

MAX_QUOTES = 6
Text = Annotated[str, Field(max_length=2000)]


class Quotes(Record):
    """All that a model which may only quote can say."""

    evidence: list[int] = Field(max_length=MAX_QUOTES)


class Support(Record):
    evidence: int
    quote: Text = Field(description="Its exact words, with every number used.")


class Claim(Record):
    statement: Text = Field(
        description="Never calculate or count: put the sum in braces and code fills it in, as in €{(1 + 2) * 80} or "
        "{900 * 5%} €, {weekdays(2031-05-05, 2031-05-16)} (both included), {days(today, 2031-05-05)}, "
        "{weekdays(3 weeks)}, {2031-05-05 - 2 months}, {hours(09:00, 17:30)}. Other numbers and dates are copied "
        "from the quotes or the employee."
    )
    status: Status = Field(
        description="verified: it follows from the quotes and their case, sums included. inferred: a guess, or advice. "
        "Give no advice unless asked. unknown: it names what you could not find."
    )
    support: list[Support] = Field(max_length=8)


class Claims(Record):
    findings: list[Claim] = Field(max_length=16)
    contradictions: list[list[int]] = Field(default=[], max_length=4, description="Sets of evidence that disagree.")
    question: Annotated[str, Field(max_length=300)] | None = Field(
        default=None, description="Only if you must ask the employee."
    )


class Decline(Record):
    to: str | None = None


def closing_tools(profile: Profile, colleagues: dict[str, str]) -> list[Tool[Any]]:
    """`colleagues` are the other specialists' purposes, by name."""
    # Every call pays for this, and a purpose's opening says enough.
    others = " ".join(f"{name}: {re.split('[:,.] ', purpose)[0].rstrip('.')}." for name, purpose in colleagues.items())
    report: Tool[Any] = (
        Tool(REPORT, "End the task, naming the evidence that answers it.", Quotes, _quote)
        if profile == "small"
        else Tool(REPORT, "End the task. First the direct answer for this employee, then details.", Claims, _claim)
    )
    return [report, Tool(DECLINE, f"Pass on a task that is outside your field. {others}".strip(), Decline, _decline)]


def closing_schema(tool: Tool[Any], shown: int, colleagues: Sequence[str]) -> Schema:
    if tool.arguments is Decline:
        return narrow(Decline, to=[*colleagues, None])
    if tool.arguments is not Quotes:
        return schema_of(tool.arguments)
    numbers = {"type": "array", "items": one_of(range(1, max(shown, 1) + 1)), "maxItems": min(shown, MAX_QUOTES)}
    return narrow(Quotes, evidence=numbers)


def quoted(evidence: Evidence) -> Finding:
    return Finding(statement=evidence.quote, status="verified", evidence=(evidence.id,), author="quote")


async def _quote(report: Quotes, job: Job) -> Outcome:
    progress = current_task()
    if problem := _out_of_range(report.evidence):
        return problem
    chosen = {progress.shown[number - 1].id for number in report.evidence} | progress.essential
    findings = tuple(quoted(evidence) for evidence in progress.shown if evidence.id in chosen - progress.cited)
    return Stated(findings=findings) if findings or progress.findings else NotFound()


async def _claim(report: Claims, job: Job) -> Outcome:
    progress = current_task()
    numbers = [support.evidence for claim in report.findings for support in claim.support]
    if problem := _out_of_range(numbers + [number for group in report.contradictions for number in group]):
        return problem
    findings = tuple(_finding(claim, progress.shown) for claim in report.findings)
    groups = (
        tuple(dict.fromkeys(progress.shown[number - 1].id for number in group)) for group in report.contradictions
    )
    contradictions = tuple(Contradiction(evidence=group) for group in groups if len(group) > 1)
    if any(finding.status != "unknown" for finding in findings) or contradictions or progress.findings:
        return Stated(findings=findings, contradictions=contradictions)
    # After reading, a question could be the source's words in disguise, and the reply counts as an order.
    return Question(text=report.question) if report.question and not progress.has_read else NotFound()


def _finding(claim: Claim, shown: Sequence[Evidence]) -> Finding:
    quotes: dict[str, str] = {}
    for support in claim.support:
        evidence_id = shown[support.evidence - 1].id
        quotes[evidence_id] = QUOTE_BREAK.join(filter(None, [quotes.get(evidence_id), support.quote]))
    return Finding(
        statement=claim.statement, status=claim.status, evidence=tuple(quotes), quotes=quotes, author="model"
    )


def _out_of_range(numbers: Sequence[int]) -> Retry | None:
    count = len(current_task().shown)
    wrong = next((number for number in numbers if not 1 <= number <= count), None)
    return None if wrong is None else Retry(reason=f"There is no evidence number {wrong}.")


async def _decline(decline: Decline, job: Job) -> Outcome:
    return Foreign(to=decline.to)
