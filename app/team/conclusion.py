"""A conclusion that needs two sources. The model picks the figure and the limit; code compares them and says so."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

from babel.numbers import format_currency, format_decimal
from pydantic import Field

from app.models.service import ChatService
from app.team.contracts import Report
from app.team.judge import ModelJudge
from app.team.prompts import prompt
from app.team.quotes import sentences
from app.team.turn import Turn
from app.team.verifier import Verifier
from plugins.base import Figure, Finding, Record, narrow
from plugins.language.phrases import Language, Phrase
from plugins.language.quantities import quantities, unit_of
from plugins.language.words import words

MAX_LIMITS = 8
_WITHIN = Phrase(
    "{value} is within the limit of {limit}, with {gap} to spare.",
    "{value} está dentro del límite de {limit}, con un margen de {gap}.",
)
_OVER = Phrase("{value} is over the limit of {limit}, by {gap}.", "{value} supera el límite de {limit} en {gap}.")
_APPLIES = "The limit in “{limit}” is the one that applies to this figure, for the same scope and period: {figure}"


class Conclusion(Record):
    figure: int | None = None
    limit: int | None = None
    statement: Annotated[str, Field(max_length=600)] | None = None


@dataclass(frozen=True)
class Amount:
    finding: Finding
    figure: Figure


async def conclude(turn: Turn, reports: Sequence[Report], service: ChatService, judge: ChatService) -> Finding | None:
    premises = [finding for report in reports for finding in report.findings if finding.status != "unknown"]
    if sum(any(finding in premises for finding in report.findings) for report in reports) < 2:
        return None
    figures = [Amount(finding, figure) for finding in premises for figure in finding.figures]
    amounts = [*figures, *_limits(premises, figures, turn.text)]
    small = service.profile == "small"
    if small and len(amounts) == len(figures):
        return None
    choice = await _choose(turn, premises, figures, amounts, service)
    verifier = Verifier(turn.board.retrieved, turn.caller.id, None if small else ModelJudge(judge), turn.text, premises)
    if pair := _pair(choice, amounts):
        drawn = await _compared(*pair, verifier, turn.language)
    elif choice.statement and not small:
        drawn = _derived(choice.statement, premises, author="model")
    else:
        return None
    (verdict,) = await verifier.verify([drawn])
    parents = turn.board.numbers(drawn.derived_from)
    if verdict.rejection:
        turn.board.add("rejection", "verifier", {"statement": drawn.statement, "reason": verdict.rejection}, parents)
        return None
    turn.board.add("finding", "supervisor", verdict.finding, parents, key=drawn.id)
    return verdict.finding


def _limits(premises: Sequence[Finding], figures: Sequence[Amount], question: str) -> list[Amount]:
    """Amounts in quoted sentences that could bound a figure, those that share most words with the question first."""
    units = {unit_of(amount.figure.unit): amount.figure.unit for amount in figures}
    found = {
        (value.value, value.unit): Amount(finding, Figure(label=sentence, value=value.value, unit=units[value.unit]))
        for finding in premises
        if finding.author != "code"
        for quote in finding.quotes.values()
        for sentence in sentences(quote)
        for value in quantities(sentence)
        if value.unit in units
    }
    asked = {word[:5] for word in words(question) if len(word) > 3}
    ranked = sorted(found.values(), key=lambda amount: -len(asked & {word[:5] for word in words(amount.figure.label)}))
    return ranked[:MAX_LIMITS]


async def _choose(
    turn: Turn, premises: Sequence[Finding], figures: Sequence[Amount], amounts: Sequence[Amount], service: ChatService
) -> Conclusion:
    small = service.profile == "small"
    if small and len(amounts) == 2:
        return Conclusion(figure=1, limit=2)
    listed = [
        f"[{n}] {_said(a.figure.value, a.figure.unit, turn.language)}: {a.figure.label}"
        for n, a in enumerate(amounts, 1)
    ]
    context = [] if small else [f"- {finding.statement}" for finding in premises]
    schema = narrow(Conclusion)
    if small:
        numbers = range(1, len(amounts) + 1)
        schema = narrow(Conclusion, figure=numbers[: len(figures)], limit=numbers[len(figures) :], statement=None)
        schema |= {"required": ["figure", "limit"]}
    request = "\n".join([*context, *listed, f"Question: {turn.text}"])
    return await service.shaped(Conclusion, prompt("conclusion"), request, agent="supervisor", schema=schema)


def _pair(choice: Conclusion, amounts: Sequence[Amount]) -> tuple[Amount, Amount] | None:
    numbered = dict(enumerate(amounts, 1))
    value, limit = numbered.get(choice.figure or 0), numbered.get(choice.limit or 0)
    comparable = value and limit and value.finding is not limit.finding and value.figure.unit == limit.figure.unit
    return (value, limit) if comparable and value and limit else None


async def _compared(value: Amount, limit: Amount, verifier: Verifier, language: Language) -> Finding:
    """The arithmetic is code's. That this limit is the one that applies is a judgement: inferred, unless judged."""
    gap, unit = limit.figure.value - value.figure.value, value.figure.unit
    amounts = {"value": value.figure.value, "limit": limit.figure.value, "gap": abs(gap)}
    statement = (_WITHIN if gap >= 0 else _OVER)(language, **{k: _said(v, unit, language) for k, v in amounts.items()})
    drawn = _derived(statement, [value.finding, limit.finding], author="code")
    claim = _APPLIES.format(limit=limit.figure.label, figure=value.finding.statement)
    sources = [value.finding.statement, limit.finding.statement, *limit.finding.quotes.values()]
    applies = verifier.judge is not None and (await verifier.judge([(claim, sources)]))[0] is None
    return drawn if applies else drawn.model_copy(update={"status": "inferred"})


def _derived(statement: str, premises: Sequence[Finding], **fields: str) -> Finding:
    quotes = {evidence_id: quote for premise in premises for evidence_id, quote in premise.quotes.items()}
    derived_from = tuple(premise.id for premise in premises)
    common = {"statement": statement, "status": "verified", "evidence": tuple(quotes), "quotes": quotes}
    return Finding.model_validate({**common, "derived_from": derived_from, **fields})


def _said(value: Decimal, unit: str, language: Language) -> str:
    if len(unit) == 3 and unit.isupper():
        return format_currency(value, unit, locale=language)
    return f"{format_decimal(value, locale=language)} {unit}".strip()
