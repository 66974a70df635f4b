"""Reports with a planted fault, and sound ones, for measuring each layer of the verifier."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from app.core.blackboard import Retrieved
from app.core.budget import Budget
from app.core.roster import Limits
from app.core.turn import TURN, Turn, bound
from app.local.sample.staff import employee
from app.models.chat import InvalidReply
from app.team.checking.judge import ModelJudge
from app.team.checking.verifier import Verifier
from plugins.base import Evidence, Finding

CALLER = "planted"
FAULTS = ("changed number", "wrong source", "invented quote", "negated claim")
SOUND = ("whole quote", "quote, loosely copied", "paraphrase", "translation")


@dataclass(frozen=True)
class Case:
    kind: str
    finding: Finding
    retrieved: dict[str, Retrieved]


def cases(seed: int = 0) -> Iterator[Case]:
    """Fifty of each kind. A passage holds two other rules, whose numbers a changed one may borrow."""
    rows = tomllib.loads(Path(__file__).with_name("claims.toml").read_text(encoding="utf-8"))["claims"]
    chance = random.Random(seed)
    for source, paraphrase, translation, negation in rows:
        before, after, elsewhere = chance.sample([row[0] for row in rows if row[0] != source], 3)
        passage = Evidence(kind="document", source="policy", text=f"{before} {source} {after}")
        other = Evidence(kind="document", source="other", text=elsewhere)
        retrieved = {evidence.id: Retrieved(evidence, CALLER, "documents") for evidence in (passage, other)}
        claims = {
            "whole quote": (source, source, passage),
            "quote, loosely copied": (source, "  ".join(source.lower().split()[1:]).rstrip("."), passage),
            "paraphrase": (paraphrase, source, passage),
            "translation": (translation, source, passage),
            "changed number": (_renumbered(source, after, chance), source, passage),
            "wrong source": (paraphrase, source, other),
            "invented quote": (paraphrase, paraphrase, passage),
            "negated claim": (negation, source, passage),
        }
        for kind, (statement, quote, cited) in claims.items():
            finding = Finding(
                statement=statement, status="verified", evidence=(cited.id,), quotes={cited.id: quote}, author="model"
            )
            yield Case(kind, finding, retrieved)


async def stopped_by(case: Case, judge: ModelJudge) -> Literal["code", "judge", "passed"]:
    verifier = Verifier(case.retrieved, CALLER, judge)
    if verifier.check(case.finding).rejection:
        return "code"
    now, budget = datetime.now(UTC), Budget(Limits())
    turn = Turn(run_id="", conversation_id="", caller=employee().caller, text="", language="en", now=now, budget=budget)
    with bound(TURN, turn):
        try:
            return "judge" if (await verifier.verify([case.finding]))[0].rejection else "passed"
        except InvalidReply:
            return "judge"


def _renumbered(sentence: str, neighbour: str, chance: random.Random) -> str:
    if (number := re.search(r"\d+", sentence)) is None:  # it is spelt out
        return sentence.replace("quince", "veinte")
    borrowed = [found for found in re.findall(r"\d+", neighbour) if int(found) and found not in sentence]
    changed = chance.choice([str(int(number[0]) + 1), f"{int(number[0]) + 3}0", *borrowed])
    return sentence[: number.start()] + changed + sentence[number.end() :]
