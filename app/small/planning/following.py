"""Whether a message goes on from the last one: a reply, a correction, a follow-up, or a word about the answer."""

from dataclasses import dataclass

from app.core.contracts import Plan, TaskSummary
from app.core.results import Proposal
from app.small.planning.parts import STANDS_ALONE
from app.small.planning.restating import Restated
from app.small.planning.router import Label, Scores
from app.small.planning.tasks import REFERS_BACK, planned, task_for
from app.small.planning.voting import PLAIN, Ballot
from plugins.text.phrases import Language
from plugins.text.words import FUNCTION_WORDS, POINTERS, words

FAINT = 0.3
NO_TIE = 0.1
"""With less likeness than this to any follow-up, a plain request stands alone."""
SAME_TOOL = 0.12
REPLY_WORDS = 5
PLAIN_CHANGE_WORDS = 3
RESTATED_FOR = ("data", "leave")
"""A mail or a meeting would lose its wording, and has a form for corrections instead."""
ABOUT_THE_ANSWER: dict[str, Language | None] = {"why": None, "shorter": None, "in_english": "en", "in_spanish": "es"}
ASIDES = ("greeting", "thanks", "farewell", "about", "dispute", "dropped", "outside")


@dataclass(frozen=True)
class Following:
    ballot: Ballot

    @property
    def _scores(self) -> Scores:
        return self.ballot.message.whole.scores

    @property
    def _strength(self) -> float:
        """How much the message, or any part of it, resembles a request that stands alone."""
        return max([self._scores.strength, *(core.scores.strength for core in self.ballot.message.requests())])

    @property
    def _tie(self) -> float:
        pieces = (stretch for stretch in self.ballot.message.stretches.values() if stretch.first == 0)
        return max(self._scores.talk("follow", "correct", "accept"), *(one.scores.talk("correct") for one in pieces))

    async def plan(self) -> Plan | None:
        situation, best = self.ballot.situation, self._scores.ranked[0]
        talk = best.name if best.kind == "talk" else ""
        if talk in ASIDES and self._scores.of[best] >= (PLAIN if situation.asker else FAINT + self._tie):
            return None
        if situation.asker and self._replies():
            return Plan(tasks=situation.resumed())
        card = self._card()
        if talk in ABOUT_THE_ANSWER and situation.turn.conversation.answered and not (card and talk != "why"):
            return Plan(recalls=True, conclude=True, language=ABOUT_THE_ANSWER[talk])
        if (subject := self._subject()) is None:
            return None
        if talk in ("confirm", "accept"):
            return Plan(reply="confirm") if card else self._taken_up(subject)
        if card is None and self._scores.talk("refers") >= max(REFERS_BACK, self._tie):
            return None
        if max(self._tie, self._scores.talk(*ABOUT_THE_ANSWER)) >= self._strength or self._strength < FAINT:
            return await self._continued(subject, card)
        return await self._by_model(subject, card)

    def _replies(self) -> bool:
        """A longer message that plainly asks for something else is no reply."""
        situation, label = self.ballot.situation, self._scores.requests[0]
        asking = situation.turn.conversation.asking
        same = label.name == situation.asker and (not asking or not asking.likely or label.tool in asking.likely)
        request = len(words(situation.text)) > REPLY_WORDS or situation.text.endswith("?")
        return same or not request or self._scores.strength < max(PLAIN, self._tie)

    def _subject(self) -> TaskSummary | None:
        situation = self.ballot.situation
        if situation.subject or not situation.last:
            return situation.subject
        # Format 1 kept only who had worked.
        return TaskSummary(specialist=situation.last[-1], goal=situation.turn.conversation.words[-1], ending="done")

    def _card(self) -> Proposal | None:
        """The pending card of the latest turn that came to anything: of several, the one most like the message."""
        situation = self.ballot.situation
        recaps = [recap for recap in situation.turn.conversation.turns if recap.work and not recap.topic]
        cards = [card for card in situation.pending if not recaps or card.run_id == recaps[-1].run_id]
        said = set(words(situation.text)) - FUNCTION_WORDS

        def likeness(card: Proposal) -> float:
            named = said & set(words(situation.goal_of(card)))
            return len(named) / max(len(said), 1) + self._scores.of.get(self._label(card), 0)

        return max(reversed(cards), key=likeness, default=None)

    def _label(self, work: TaskSummary | Proposal) -> Label:
        name = self.ballot.situation.member(work.specialist) or ""
        own = [label for label in self._scores.requests if label[:2] == ("specialist", name)]
        return next((label for label in own if label.tool == work.tool), own[0])

    def _taken_up(self, subject: TaskSummary) -> Plan | None:
        """At most, "yes please" leads to a card: for the write whose examples are most like what was asked before."""
        situation = self.ballot.situation
        name = situation.member(subject.specialist) or ""
        writes = situation.roster.specialists[name].writes
        if not writes or subject.tool in writes:
            return None
        label = self.ballot.restater.routing.write_after(self._label(subject), self._scores)
        return label and Plan(tasks=(task_for(self.ballot, label, goal=subject.goal, follows=True),))

    async def _continued(self, subject: TaskSummary, card: Proposal | None) -> Plan:
        ballot, text = self.ballot, self.ballot.situation.text
        label, goal = self._label(card or subject), f"{subject.goal[-300:]} {text}"
        own = next(other for other in self._scores.requests if other[:2] == label[:2])
        plainly = self._scores.of[own] >= STANDS_ALONE or not ballot.writes(own)
        if not card and plainly and self._scores.of[own] > self._scores.of[label] + SAME_TOOL:
            label = own
        if self._needs_restating(label, subject) and (whole := await self._completed(subject, label)):
            joins = whole.borrows(text, besides=subject.goal) and whole.borrows(subject.goal, besides=text)
            goal = whole.text if joins else goal
        reason = "It continues this specialist's previous task."
        return Plan(tasks=(task_for(ballot, label, goal=goal, reason=reason, follows=True, revises=card and card.id),))

    def _needs_restating(self, label: Label, subject: TaskSummary) -> bool:
        """A search needs the question whole. So does "June, not May", which names what it takes away."""
        situation = self.ballot.situation
        if label.name == situation.roster.fallback:
            return True
        said = set(words(situation.text)) - FUNCTION_WORDS
        tangled = len(said) > PLAIN_CHANGE_WORDS or said & set(words(subject.goal))
        return bool(tangled) and situation.roster.specialists[label.name].plugin in RESTATED_FOR

    async def _by_model(self, subject: TaskSummary, card: Proposal | None) -> Plan | None:
        """It goes on from the last request if the model needs that one's words to restate it."""
        ballot, last = self.ballot, self._label(card or subject)
        cores = ballot.message.requests() or [ballot.message.whole]
        related = any(core.label.name == last.name for core in cores)
        tied = (
            self._tie >= NO_TIE or ballot.message.opens_with_and or POINTERS.intersection(words(ballot.situation.text))
        )
        if self._strength >= PLAIN and not (tied and related) and not (card and related):
            return None
        if related and len(cores) == 1 and (self._tie >= FAINT or ballot.message.opens_with_and):
            return await self._continued(subject, card)
        if len(cores) > 1:
            return planned(ballot, await ballot.requests(), follows=related and bool(tied))
        whole = await self._completed(subject, last)
        if whole is None or not whole.borrows(subject.goal, besides=ballot.situation.text):
            return None
        requests = await ballot.requests([whole])
        if card and len(requests) == 1 and (requests[0].label == last or related or self._strength < STANDS_ALONE):
            return await self._continued(subject, card)
        # The fallback wins by default, which is no reason to leave the subject.
        if self._strength < PLAIN and [one.label.name for one in requests] == [ballot.situation.roster.fallback]:
            return await self._continued(subject, card)
        return planned(ballot, requests, follows=True)

    async def _completed(self, subject: TaskSummary, label: Label) -> Restated | None:
        situation = self.ballot.situation
        whole = await self.ballot.restater.completed(situation.text, subject.goal, label, situation.turn.language)
        return None if whole and whole.invents(" ".join(situation.turn.words)) else whole
