"""The last step, with no tools: it says what follows from the findings, and whether a condition is met."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from pydantic import Field

from app.core.prompts import prompt
from app.core.records import Verdict
from app.core.turn import Turn
from app.kernel.chat_service import ChatService
from app.models.chat import InvalidReply
from app.team.answering import wording
from app.team.answering.listing import Listing
from app.team.checking.judge import ModelJudge
from app.team.checking.sources import Asker, record, usable
from app.team.checking.verifier import Verifier
from plugins.base import Finding, Record, Status
from plugins.language.quantities import is_money, quantities
from plugins.text.phrases import LANGUAGE_NAMES

ATTEMPTS = 3


@dataclass(frozen=True)
class Condition:
    met: bool | None
    """None when the findings do not settle it."""
    finding: Finding | None = None
    """The deciding fact, verified and on the blackboard. There is one unless `met` is None."""
    reason: str = ""
    """Why it cannot be told, for the employee."""


class Writer(Protocol):
    async def answer(
        self, turn: Turn, findings: Sequence[Finding], previous: Sequence[Finding], request: str, *, asked: bool
    ) -> list[Finding]:
        """The sentences that open the answer, verified and on the blackboard. `previous` are the last answer's."""

    async def holds(self, turn: Turn, condition: str, findings: Sequence[Finding]) -> Condition: ...

    async def general(self, turn: Turn, request: str) -> str | None:
        """Help that needs no source. None for anything about the company, and from a model too weak to give it."""


class Sentence(Record):
    uses: list[int] = Field(max_length=24)
    text: Annotated[str, Field(max_length=1500)]
    status: Status = "verified"


class Opening(Record):
    sentences: list[Sentence] = Field(max_length=12)


class ConditionRuling(Record):
    uses: list[int] = Field(max_length=24)
    comparison: Annotated[str, Field(max_length=300)] | None = None
    met: Literal["yes", "no", "unknown"]
    text: Annotated[str, Field(max_length=600)]


class GeneralHelp(Record):
    about_company: bool
    text: Annotated[str, Field(max_length=6000)]


@dataclass(frozen=True)
class ModelWriter:
    service: ChatService
    judge: ChatService

    async def answer(
        self, turn: Turn, findings: Sequence[Finding], previous: Sequence[Finding], request: str, *, asked: bool
    ) -> list[Finding]:
        listing = Listing.of(turn, findings, previous)
        if not asked or not listing.premises:
            return []
        verifier = Verifier.of(turn, ModelJudge(self.judge), request, listing.premises)
        shown = _request(turn, listing, f"Question: {request}" if request != turn.text else "")
        kept: list[Finding] = []
        feedback = ""
        for _ in range(ATTEMPTS):
            try:
                opening = await self.service.shaped(Opening, _instructions("writer"), shown + feedback, agent="writer")
                drafts = [listing.finding(each.text, each.uses, each.status, verifier) for each in opening.sentences]
                verdicts = await verifier.verify(drafts)
            except InvalidReply:
                break
            # A later sentence may only qualify an earlier one, so none is kept beyond a rejection.
            wrong = next((n for n, verdict in enumerate(verdicts) if verdict.rejection), len(verdicts))
            kept = [verdict.finding for verdict in verdicts[:wrong]] or kept
            if wrong == len(verdicts):
                break
            feedback = _feedback(turn, opening, verdicts)
            if obstacle := verdicts[wrong].obstacle:
                kept.append(Finding(statement=obstacle, status="unknown"))
                break
        return [record(turn, finding) for finding in kept]

    async def holds(self, turn: Turn, condition: str, findings: Sequence[Finding]) -> Condition:
        unsettled = Condition(None, reason=wording.UNSETTLED(turn.language))
        if not usable(turn, findings):
            return unsettled
        listing = Listing.of(turn, findings, ())
        verifier = Verifier.of(turn, ModelJudge(self.judge), condition, listing.premises)
        shown, feedback = _request(turn, listing, f"Condition: {condition}"), ""
        numeric = any(is_money(value.unit) or value.unit == "%" for value in quantities(condition))

        def complete(ruling: ConditionRuling) -> str | None:
            return "Give the comparison." if numeric and ruling.met != "unknown" and not ruling.comparison else None

        for _ in range(ATTEMPTS):
            try:
                ruling = await self.service.shaped(
                    ConditionRuling, _instructions("condition"), shown + feedback, agent="writer", check=complete
                )
                if ruling.met == "unknown":
                    missing = verifier.check(Finding(statement=ruling.text, status="unknown", author="model"))
                    return unsettled if missing.rejection else Condition(None, reason=ruling.text)
                met = ruling.met == "yes"
                # Code evaluates the comparison, and a ruling that disagrees with it is rejected.
                test = f" {{{'' if met else 'not '}({ruling.comparison.strip('{} ')})}}" if ruling.comparison else ""
                draft = listing.finding(ruling.text + test, ruling.uses, "verified", verifier)
                implying = f"So the condition “{condition}” is {'met' if met else 'not met'}."
                (verdict,) = await verifier.verify([draft], implying=implying)
            except InvalidReply:
                break
            if not verdict.rejection:
                return Condition(met, record(turn, verdict.finding))
            feedback = _feedback(turn, ruling, [verdict])
            if verdict.obstacle:
                return Condition(None, reason=verdict.obstacle)
        return unsettled

    async def general(self, turn: Turn, request: str) -> str | None:
        task = f"Task: {request}" if request != turn.text else ""
        lines = [str(Asker(Asker.of(turn).words)), _preferences(turn), task]
        lines.append(f"Unless they ask for another language, reply in {LANGUAGE_NAMES[turn.language]}.")
        shown = "\n".join(filter(None, lines))
        reply = await self.service.shaped(GeneralHelp, prompt("general"), shown, agent="writer")
        return None if reply.about_company else reply.text.strip() or None


def _instructions(name: str) -> str:
    return prompt(name).replace("{numbers}", prompt("numbers"))


def _request(turn: Turn, listing: Listing, task: str) -> str:
    lines = [str(Asker.of(turn)), _preferences(turn), task, f"Write in {LANGUAGE_NAMES[turn.language]}."]
    return f"{listing.text}\n\n" + "\n".join(filter(None, lines))


def _preferences(turn: Turn) -> str:
    return "\n".join(f"They prefer: {memory.text}" for memory in turn.memories if memory.kind == "preference")


def _feedback(turn: Turn, reply: Record, verdicts: Sequence[Verdict]) -> str:
    """Record the rejections, and word them for the next attempt."""
    lines = [f"\n\nYou wrote: {reply.model_dump_json()}"]
    for verdict in verdicts:
        if verdict.rejection:
            rejected = verdict.finding
            parents = turn.board.numbers(rejected.derived_from)
            reason = {"statement": rejected.statement, "reason": verdict.rejection}
            turn.board.add("rejection", "verifier", dict(reason), parents)
            lines.append(f"Rejected: “{rejected.statement}” {verdict.rejection}")
    return "\n".join([*lines, "Write all of it again, corrected."])
