"""A sum that is none of code's own. The model sets it out from the amounts at hand, so its result gets no tick."""

import re
from collections.abc import Sequence

from app.core.turn import Turn
from app.kernel.chat_service import ChatService
from app.small.lessons import lessons
from app.small.writer.amounts import Amount
from app.team.checking.sources import derived
from app.team.checking.verifier import Verifier
from plugins.base import Finding
from plugins.text.phrases import Phrase

NONE = "none"
TEXT_LENGTH = 400
MOST_TERMS = 5
REPLY_TOKENS = 48
FACTORS = ("2", "12", "100")
"""Twice, half, a year's months and per cent are seldom written as numbers."""

_RECKONED = Phrase("By my reckoning: {working}.", "Según mis cuentas: {working}.")


async def worked_out(
    service: ChatService, turn: Turn, amounts: Sequence[Amount], premises: Sequence[Finding]
) -> Finding | None:
    lesson = lessons("writer")["working"]
    found = [each for each in amounts if each.finding]
    facts = dict.fromkeys(_fact(each) for each in found)
    request = "\n".join([*facts, f"Question: {turn.text[-TEXT_LENGTH:]}"])
    expression = await service.ask(
        lesson.instructions, lesson.replies, request, _grammar(amounts), REPLY_TOKENS, agent="writer", name="Working"
    )
    terms = set(re.findall(r"[\d.]+%?", expression or ""))
    # A sum of the employee's own numbers applies no rule to them.
    if not any(_term(each) in terms for each in found):
        return None
    draft = derived(turn, f"{{{expression}}}", premises, author="model", status="inferred")
    verdict = Verifier.of(turn, premises=premises).check(draft)
    if verdict.rejection or not verdict.finding.working:
        return None
    statement = _RECKONED(turn.language, working=verdict.finding.working[0])
    return verdict.finding.model_copy(update={"statement": statement, "working": ()})


def _fact(amount: Amount) -> str:
    quoted = amount.finding and amount.finding.author == "quote"
    return f"Rule: {amount.context[:TEXT_LENGTH]}" if quoted else f"Figure: {amount.context}: {_term(amount)}"


def _term(amount: Amount) -> str:
    return f"{amount.value.normalize():f}" + ("%" if amount.unit == "%" else "")


def _grammar(amounts: Sequence[Amount]) -> dict[str, str]:
    numbers = "|".join(dict.fromkeys([*map(_term, amounts), *FACTORS])).replace(".", "[.]")
    term = f"[(]?({numbers})[)]?"
    return {"type": "string", "pattern": f"^({NONE}|{term}( [*/+-] {term}){{1,{MOST_TERMS - 1}}})$"}
