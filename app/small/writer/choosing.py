"""The model makes one closed choice, and code words the sentence. It says nothing rather than something doubtful."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from app.core.turn import Turn
from app.kernel.chat_service import ChatService
from app.small.lessons import lessons
from app.small.writer.amounts import MAX_AMOUNTS, Amount, figures, in_text, rules
from app.small.writer.sums import ROWS, Sum, Sums
from app.small.writer.working import NONE, worked_out
from app.team.answering import wording
from app.team.answering.writer import Condition
from app.team.checking.arithmetic import MIXED, BadSum
from app.team.checking.sources import derived, lacks_rows, record, usable
from app.team.checking.verifier import Verifier
from plugins.base import Finding, one_of
from plugins.text.phrases import Phrase

TEXT_LENGTH = 500
PASSAGE_LENGTH = 1200
LABEL_LENGTH = 70
REPLY_TOKENS = 72
DECISIVE = 0.7
"""The log-odds, either way, below which the model has not made up its mind."""

_TESTS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
_MET = Phrase("I read this as meeting your condition.", "Entiendo que con esto se cumple tu condición.")
_NOT_MET = Phrase("I read this as not meeting your condition.", "Entiendo que con esto no se cumple tu condición.")


@dataclass(frozen=True)
class ChoosingWriter:
    service: ChatService

    async def answer(
        self, turn: Turn, findings: Sequence[Finding], previous: Sequence[Finding], request: str, *, asked: bool
    ) -> list[Finding]:
        new, earlier = usable(turn, findings), usable(turn, previous)
        if turn.proposals or not (new or earlier):
            return []
        if (new or in_text(turn.text)) and (worked := await self._sum(turn, [*new, *earlier], asked=asked)):
            return worked
        return [] if findings else await self._again(turn, earlier)

    async def holds(self, turn: Turn, condition: str, findings: Sequence[Finding]) -> Condition:
        premises = usable(turn, findings)
        said = {each.value for text in turn.words for each in in_text(text)}
        own, measured = in_text(condition), figures(premises, turn.language)
        unsettled = Condition(None, reason=wording.UNSETTLED(turn.language))
        if not premises or any(each.value not in said for each in own):
            return unsettled
        if not (own or measured):
            return await self._read(turn, condition, premises) or unsettled
        compared = await self._compare(turn, condition, premises, own, _deciding(measured, own))
        if measured or (compared and compared.met is None):
            return compared or unsettled
        # A rule may hold below its number or above it, and the model can word that test the wrong way round.
        read = await self._read(turn, condition, premises)
        if compared and read and compared.met != read.met:
            return unsettled
        return compared or read or unsettled

    async def _read(self, turn: Turn, condition: str, premises: Sequence[Finding]) -> Condition | None:
        rows = (", ".join(filter(None, row)) for finding in premises if finding.table for row in finding.table.rows)
        facts = " ".join([*(finding.statement for finding in premises), *rows])
        if len(facts) > PASSAGE_LENGTH:
            return None
        lesson, request = lessons("writer")["fact"], f"Facts: {facts}\nCondition: {condition}"
        odds = await self.service.odds(lesson.instructions, lesson.replies, request, agent="writer", name="Fact")
        if abs(odds) < DECISIVE:
            return None
        # Nothing but the weak model's reading stands behind it.
        statement = (_MET if odds > 0 else _NOT_MET)(turn.language)
        return Condition(odds > 0, record(turn, derived(turn, statement, premises, author="code", status="inferred")))

    async def general(self, turn: Turn, request: str) -> str | None:
        return None

    async def _sum(self, turn: Turn, premises: Sequence[Finding], *, asked: bool) -> list[Finding]:
        tables = [(f, lacks_rows(turn.board.evidence(f.evidence[0]), f.table)) for f in premises if f.table]
        own = in_text(turn.text)
        if len(own) > MAX_AMOUNTS:
            return []
        sums = Sums(turn.language, own, figures(premises, turn.language), rules(premises, turn.board), tables, asked)
        if chosen := await self._chosen(turn, sums):
            return _stated(turn, chosen)
        if not sums.may_combine:
            return []
        finding = await worked_out(self.service, turn, [*own, *sums.figures, *sums.rules], premises)
        return [record(turn, finding)] if finding else []

    async def _chosen(self, turn: Turn, sums: Sums) -> Sum | None:
        try:
            possible = sums.possible()
        except BadSum:
            return None
        if not possible:
            return None
        offered = " ".join(possible)
        quoted = dict.fromkeys(rule.context[:TEXT_LENGTH] for rule in sums.rules if rule.text in offered)
        lines = [f"Rule: {sentence}" for sentence in quoted]
        lines += [f"Figure: {figure.context}: {figure.text}" for figure in sums.figures]
        lines += [f"Table: {finding.statement[:TEXT_LENGTH]}" for finding, _ in sums.tables if ROWS in offered]
        lines.append(f"Question: {turn.text[-TEXT_LENGTH:]}")
        return possible.get(await self._choose("sum", "\n".join(lines), [NONE, *sums.sayable()]) or NONE)

    async def _again(self, turn: Turn, previous: Sequence[Finding]) -> list[Finding]:
        """Code cannot reword. It can show more of the source, or less of the answer."""
        plain = lessons("writer")["again"].recognise(turn.text)
        wish = plain["choice"] if plain else None
        wish = wish or await self._choose("again", turn.text[:TEXT_LENGTH], ["explain", "shorter", NONE])
        if wish == "shorter":
            return [_repeated(turn, previous[0])] if len(previous) > 1 else []
        if wish != "explain":
            return []
        worked = [finding for finding in previous if finding.working]
        shown = [_repeated(turn, f, "\n".join([f.statement, *f.working])) for f in worked]
        for key in dict.fromkeys(key for finding in previous for key in finding.evidence):
            evidence = turn.board.evidence(key)
            if evidence.kind == "document" and len(evidence.text) <= PASSAGE_LENGTH:
                passage = Finding(statement=evidence.text, status="verified", evidence=(key,), author="quote")
                shown.append(record(turn, passage.model_copy(update={"quotes": {key: evidence.text}})))
        return shown

    async def _compare(
        self, turn: Turn, condition: str, premises: Sequence[Finding], own: Sequence[Amount], measured: Sequence[Amount]
    ) -> Condition | None:
        """The model sees what each figure is, and not its value: it words the test, and cannot guess its result."""
        if own:
            others = [*own, *(() if measured else rules(premises, turn.board))]
        else:
            # "If I have days left" names no number. Money is never just compared with nothing.
            zero = [] if any(each.money for each in measured) else [Amount(Decimal(0), "", "0")]
            others = [rule for rule in rules(premises, turn.board) if any(map(rule.comparable, measured))] or zero
        names = _named(measured, others)
        tests = {
            f"{first} {sign} {second}": (left, test, right)
            for first, left in names.items()
            for second, right in names.items()
            for sign, test in _TESTS.items()
            if first != second and (left.finding or right.finding)
        }
        if not tests:
            return None
        quoted = dict.fromkeys(f"Rule: {each.context[:TEXT_LENGTH]}" for each in others if each.finding)
        lines = [*quoted, f"Terms: {' | '.join(names)}"]
        choice = await self._choose("condition", "\n".join([*lines, f"Condition: {condition}"]), [NONE, *tests])
        if choice not in tests:
            return None
        left, test, right = tests[choice]
        if not left.comparable(right):
            return Condition(None, reason=MIXED(turn.language)) if left.unit and right.unit else None
        # A threshold that the employee gave must be a part of the test.
        if own and left not in own and right not in own:
            return None
        stated = _stated(turn, Sums(turn.language).compared(left, right))
        return Condition(test(left.value, right.value), stated[0]) if stated else None

    async def _choose(self, name: str, request: str, choices: Sequence[str]) -> str | None:
        lesson = lessons("writer")[name]
        schema = {"type": "object", "properties": {"choice": one_of(choices)}, "required": ["choice"]}
        examples = [(example.request, example.arguments) for example in lesson.examples]
        reply = await self.service.ask(
            lesson.instructions,
            examples,
            request,
            schema | {"additionalProperties": False},
            REPLY_TOKENS,
            agent="writer",
            name="WriterChoice",
        )
        return str(reply["choice"]) if reply else None


def _deciding(measured: Sequence[Amount], own: Sequence[Amount]) -> list[Amount]:
    """The figures that a condition can be about. The fewer they are, the better the model chooses."""
    if own:
        return [each for each in measured if any(map(each.comparable, own))] or list(measured)
    money = [each for each in measured if each.money]
    if len(money) > 2 and money[0].value == money[1].value - money[2].value:
        return money[1:3]  # a budget and its spend, without what is left
    # A finding's first figure is the one that it is about.
    headlines = {each.finding.id: each for each in reversed(measured) if each.finding}
    return money or list(reversed(headlines.values()))


def _named(measured: Sequence[Amount], others: Sequence[Amount]) -> dict[str, Amount]:
    """With letters in place of words, the model turns "under budget" the wrong way round."""
    labels = [each.context[:LABEL_LENGTH] for each in measured]
    short = [label.partition(",")[0] for label in labels]
    names = short if len(set(short)) == len(short) else labels
    named = [*zip(names, measured, strict=True), *((each.text, each) for each in others)]
    # Two figures of one name cannot be told apart.
    return dict(named[:MAX_AMOUNTS]) if len(set(names)) == len(names) else {}


def _stated(turn: Turn, worked: Sum) -> list[Finding]:
    if not worked.premises:
        return [record(turn, Finding(statement=worked.statement, status="unknown"))]
    finding = derived(turn, worked.statement, worked.premises, author="code", working=worked.working)
    verdict = Verifier.of(turn, premises=worked.premises).check(finding)
    return [] if verdict.rejection else [record(turn, verdict.finding)]


def _repeated(turn: Turn, finding: Finding, statement: str | None = None) -> Finding:
    again = finding.model_dump(exclude={"id"}) | {"statement": statement or finding.statement}
    return record(turn, Finding.model_validate(again))
