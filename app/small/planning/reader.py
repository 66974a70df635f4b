"""A message into a plan: small talk, the reply to a question, a follow-up, or new requests."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from app.core.contracts import Plan
from app.kernel.chat_service import ChatService
from app.small.coach import help_for
from app.small.planning.following import Following
from app.small.planning.parts import STANDS_ALONE, Message
from app.small.planning.restating import Restater
from app.small.planning.routing import Routing
from app.small.planning.tasks import planned
from app.small.planning.voting import PLAIN, Ballot
from app.team.planning.situation import Situation
from plugins.base import Job, Plugin
from plugins.base.errors import ConserjeError
from plugins.text.words import words

LIKELY = 0.4
REPLIES = ("greeting", "thanks", "farewell", "about", "vague", "confirm", "dispute", "dropped", "outside")


@dataclass(frozen=True)
class VotingReader:
    routing: Routing
    service: ChatService
    plugin: Callable[[str], Awaitable[Plugin | None]]

    async def warm(self) -> None:
        await self.routing.fitted()

    async def read(self, situation: Situation) -> Plan:
        message = await Message.read(situation.text, self.routing)
        ballot = Ballot(situation, message, Restater(self.routing, self.service), partial(self._support, situation))
        scores = message.whole.scores
        best = scores.ranked[0]
        if topic := situation.topic or (best.name if best.kind == "topic" and scores.of[best] >= LIKELY else None):
            asks = any(core.strength >= PLAIN or ballot.writes(core.label) for core in message.requests())
            return Plan(topic=topic, tasks=planned(ballot, await ballot.requests()).tasks if asks else ())
        if best.kind == "talk" and best.name in ("remember", "forget") and scores.of[best] >= LIKELY:
            return _remembered(situation) if best.name == "remember" else _forgotten(situation)
        plan = await Following(ballot).plan() or await self._talk(ballot)
        return plan or planned(ballot, await ballot.requests())

    async def _talk(self, ballot: Ballot) -> Plan | None:
        scores = ballot.message.whole.scores
        best = scores.ranked[0]
        if best.kind != "talk":
            return None
        if best.name == "outside":
            fallback = ballot.situation.roster.fallback
            answerable = fallback and (await ballot.support(fallback, ballot.situation.text) or 0) > 0.5
            return Plan(reply="outside") if scores.of[best] >= LIKELY and not answerable else None
        if any(core.scores.strength > scores.of[best] for core in ballot.message.requests()):
            return None
        if best.name in REPLIES and scores.talk(*REPLIES) >= STANDS_ALONE:
            return Plan.model_validate({"reply": best.name})
        # It continues something, and there is nothing to continue.
        dangles = best.name not in (*REPLIES, "background", "condition", "refers") and scores.of[best] >= 1.5 * LIKELY
        return Plan(reply="vague") if dangles else None

    async def _support(self, situation: Situation, specialist: str, text: str) -> float | None:
        turn = situation.turn
        job = Job(caller=turn.caller, goal=text, words=(text,), language=turn.language, now=turn.now)
        # A specialist that is down has no vote, and says so itself if it is given the task.
        with suppress(ConserjeError), turn.budget.setting_up():
            plugin = await self.plugin(specialist) if situation.roster.specialists[specialist].plugin else None
            if support := help_for(plugin, "support"):
                return float(await support(plugin, job))
            if (settles := help_for(plugin, "settles")) and await settles(plugin, job):
                return 1
        return None


def _remembered(situation: Situation) -> Plan:
    """With a weak model, only code can be trusted to honour a wish."""
    from plugins.office.habits import honours

    return (
        Plan(reply="remember", preference=situation.text) if honours(situation.text) else Plan(reply="cannot_remember")
    )


def _forgotten(situation: Situation) -> Plan:
    said = {word[:5] for word in words(situation.text) if len(word) > 3 or word.isdigit()}
    wishes = [memory for memory in situation.turn.memories if memory.kind == "preference"]
    shared = [len(said & {word[:5] for word in words(wish.text)}) for wish in wishes]
    meant = [wish for wish, count in zip(wishes, shared, strict=True) if count == max(shared) > 0]
    if len(meant) == 1:
        return Plan(reply="forgotten", forget=(meant[0].id,))
    return Plan(reply="which_preference")
