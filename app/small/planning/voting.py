"""What each part of a message asks for. The examples vote first and, in doubt, so do a search and the model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

from app.small.planning.parts import STANDS_ALONE, Message, Stretch
from app.small.planning.restating import Restated, Restater
from app.small.planning.router import Label
from app.team.planning.situation import Situation
from plugins.text.words import words

SURE = 0.3
"""A lead over the next label from which the examples were right for 19 requests in 20."""
PLAIN = 0.6
CANDIDATES = 4
MODEL_VOTE = 0.2
RESTATED_VOTE = 0.6
SEARCH_VOTE = 0.3
USUAL_SUPPORT = 0.3
FAINT = 0.12
TOO_CLOSE = 0.08


@dataclass(frozen=True)
class Request:
    label: Label
    core: Stretch
    stretch: Stretch
    """The core with its background."""
    restated: Restated | None = None
    rival: Label | None = None
    """Another reading that is about as likely."""


@dataclass(frozen=True)
class Ballot:
    situation: Situation
    message: Message
    restater: Restater
    support: Callable[[str, str], Awaitable[float | None]]
    """How surely a specialist's own sources answer a text, from 0 to 1, where it can tell without a model."""
    _tallies: dict[tuple[int, int], dict[Label, float]] = field(default_factory=dict)

    def writes(self, label: Label) -> bool:
        return label.kind == "specialist" and label.tool in self.situation.roster.specialists[label.name].writes

    async def requests(self, restated: Sequence[Restated] | None = None) -> list[Request]:
        cores = self._cores()
        if restated is None and not await self._sure(cores):
            restated = await self._restate(cores)
        if restated is not None:
            cores = self._confirmed(cores, restated)
            if len(cores) == 1 and (both := self._unfolded(cores[0], restated)):
                return both
            if len(cores) == 1:
                cores = self._parted(restated) or cores
        requests, left = [], list(restated or ())
        for core, stretch in zip(cores, self.message.around(cores), strict=True):
            own = max(left, key=lambda one: _agreement(core, one), default=None)
            left = [one for one in left if one is not own]
            requests.append(await self._decided(Request(core.label, core, stretch, own)))
        return requests

    async def _restate(self, cores: Sequence[Stretch]) -> list[Restated]:
        ranked = [_ranked(_votes(*pair)) for pair in zip(cores, self.message.around(list(cores)), strict=True)]
        each = CANDIDATES if len(cores) == 1 else 2
        among = {label for labels in ranked for label in labels[:each]}
        among |= {Label("specialist", self.situation.roster.fallback or "")}
        listed = [label for label in self.restater.routing.requests if label in among]
        return await self.restater.restate(self.situation.text, listed, self.situation.turn.language)

    def _cores(self) -> list[Stretch]:
        """The clause before "and book it" may be a request too. The model must then confirm it."""
        message = self.message
        cores = self._distinct(message.requests()) or message.after_condition()
        order = cores[0] if cores else message.stretches[len(message.pieces) - 1, len(message.pieces)]
        before = message.joined_before(order)
        if before and self._is_request(before, order):
            return [before, *(cores or [order])]
        return cores or [message.whole]

    def _is_request(self, before: Stretch, after: Stretch) -> bool:
        """A question before an order, or an opening order before a question."""
        if self.writes(after.label):
            return before.scores.ranked[0].requests and not self.writes(before.label)
        return before.first == 0 and self._is_an_order(before)

    def _is_an_order(self, stretch: Stretch) -> bool:
        """Sending and replying share its score between them, so that neither alone looks like a request."""
        writes = [stretch.scores.of[label] for label in stretch.scores.requests if self.writes(label)]
        return self.restater.routing.opens_an_order(stretch.text) and sum(writes[:2]) >= PLAIN

    def _parted(self, restated: Sequence[Restated]) -> list[Stretch]:
        """The model found two requests. They stand if an "and" parts the message into stretches that resemble them."""
        message, labels = self.message, [one.label for one in restated]
        if len(labels) != 2 or labels[0] == labels[1] or message.after_condition():
            return []
        for cut in range(1, end := len(message.pieces)):
            halves = [message.stretches[0, cut], message.stretches[cut, end]]
            if message.joined_before(halves[1]) and [half.label for half in halves] == labels:
                return halves
        return []

    def _unfolded(self, core: Stretch, restated: Sequence[Restated]) -> list[Request]:
        """ "Reply with what Sales spent" is two requests with nowhere to cut, if the examples see both as well."""
        if self.message.after_condition():
            return []
        if len(restated) != 2 or {one.label for one in restated} != set(core.scores.requests[:2]):
            return []
        read, write = restated
        if self.writes(read.label) or not self.writes(write.label) or write.scores.talk("refers") < FAINT:
            return []
        parts = [replace(core, text=one.text, scores=one.scores) for one in restated]
        sound = not any(one.invents(self.situation.text) for one in restated)
        return [Request(one.label, part, part) for one, part in zip(restated, parts, strict=True) if sound]

    def _distinct(self, cores: list[Stretch]) -> list[Stretch]:
        """Two stretches with one label are one request, unless each is plainly whole. A search takes two at once."""
        kept: list[Stretch] = []
        for core in cores:
            if kept and core.label == kept[-1].label:
                whole = min(core.strength, kept[-1].strength) >= PLAIN
                apart = self.writes(core.label) or self.message.opens_sentence(core.first)
                if not (whole and apart) or core.label.name == self.situation.roster.fallback:
                    kept[-1] = self.message.stretches[kept[-1].first, core.stop]
                    continue
            kept.append(core)
        return kept

    async def _sure(self, cores: list[Stretch]) -> bool:
        if len(cores) > 1 and not self._plainly_apart(cores):
            return False
        pairs = zip(cores, self.message.around(cores), strict=True)
        return all([_lead(await self._tally(core, stretch)) >= SURE for core, stretch in pairs])

    async def _tally(self, core: Stretch, stretch: Stretch) -> dict[Label, float]:
        """The votes that need no model. A search can add to a read's, and never to a write's."""
        if (core.first, core.stop) not in self._tallies:
            votes = self._tallies[core.first, core.stop] = _votes(core, self.message.without_condition(core, stretch))
            # What a mail should say often matches some policy.
            order = self.restater.routing.opens_an_order(core.text) and any(map(self.writes, _ranked(votes)[:2]))
            for label in _ranked(votes)[:3] if _lead(votes) < SURE and not order else ():
                reads = label == Label("specialist", label.name) and votes[label] > FAINT
                if reads and (support := await self.support(label.name, stretch.text)) is not None:
                    votes[label] += SEARCH_VOTE * (support - USUAL_SUPPORT)
        return dict(self._tallies[core.first, core.stop])

    def _plainly_apart(self, cores: list[Stretch]) -> bool:
        """Only the model can tell a second order from what a mail should say."""
        dictating = any(self.writes(core.label) for core in cores[:-1])
        return not dictating and all(core.strength >= PLAIN for core in cores)

    def _confirmed(self, cores: list[Stretch], restated: Sequence[Restated]) -> list[Stretch]:
        """A stretch is a request of its own if the model also found it, or if it plainly is one."""
        if len(cores) == 1 or self._plainly_apart(cores):
            return cores
        found = {max(cores, key=lambda core: _agreement(core, one)).first for one in restated}
        # The model may fold two orders into one, which is no reason to lose the first.
        if self._is_an_order(cores[0]) and any(self.writes(one.label) for one in restated):
            found.add(cores[0].first)
        before = [any(self.writes(other.label) for other in cores[:n]) for n in range(len(cores))]
        kept = [
            core
            for core, dictated in zip(cores, before, strict=True)
            if core.first in found or (core.strength >= PLAIN and not dictated)
        ]
        if len(kept) > 1 and not any(self.writes(core.label) for core in kept):
            # One question with its facts, if the whole is more like a request than its parts are.
            whole = self.message.stretches[kept[0].first, kept[-1].stop]
            kept = [whole] if whole.strength >= max(core.strength for core in kept) else kept
        return kept or cores[:1]

    async def _decided(self, request: Request) -> Request:
        votes = await self._tally(request.core, request.stretch)
        if _lead(votes) >= SURE:
            return replace(request, label=_ranked(votes)[0])
        first = _ranked(votes)[0]
        restated = request.restated
        if restated and self.writes(restated.label) and self.restater.routing.opens_an_order(request.core.text):
            clear = _lead(votes) >= TOO_CLOSE
        else:
            clear = votes[first] >= STANDS_ALONE and _lead(votes) >= SURE / 2
        if restated and clear and self.writes(first) and restated.label.name == first.name:
            # Restating often swaps the verb, which is all that tells one specialist's writes apart.
            return replace(request, label=first)
        if restated:
            votes = {label: vote + RESTATED_VOTE * restated.scores.of[label] for label, vote in votes.items()}
            votes[restated.label] += MODEL_VOTE
        fallback = Label("specialist", self.situation.roster.fallback or "")
        best, *others = _ranked(votes)
        if restated and restated.label == best and not self.writes(best):
            return replace(request, label=best)  # a read that both voters want is worth a try
        if fallback in votes and votes[best] < STANDS_ALONE and not self.writes(best):
            return replace(request, label=best if votes[best] - votes[fallback] > 2 * TOO_CLOSE else fallback)
        reads = [label for label in others if not self.writes(label)]
        if restated and reads and self.writes(best) and not self.writes(restated.label) and votes[best] < PLAIN:
            return replace(request, label=best, rival=reads[0])
        doubtful = others and (_lead(votes) < TOO_CLOSE or votes[best] < STANDS_ALONE)
        return replace(request, label=best, rival=others[0] if doubtful else None)


def _votes(core: Stretch, stretch: Stretch) -> dict[Label, float]:
    """Background can mislead, and can also be what makes a few words a request, so both readings count."""
    votes = {label: (core.scores.of[label] + stretch.scores.of[label]) / 2 for label in core.scores.requests}
    # A saved workflow has few examples, and they resemble those of the specialists that it uses.
    return {
        label: vote + 2 * SURE if label.kind == "workflow" and vote >= STANDS_ALONE else vote
        for label, vote in votes.items()
    }


def _ranked(votes: dict[Label, float]) -> list[Label]:
    return sorted(votes, key=lambda label: -votes[label])


def _lead(votes: dict[Label, float]) -> float:
    best, second, *_ = [*sorted(votes.values(), reverse=True), 0]
    return best - second


def _agreement(core: Stretch, restated: Restated) -> float:
    said = set(words(restated.text))
    overlap = len(said & set(words(core.text))) / len(said)
    return core.scores.of[restated.label] + restated.scores.of[core.label] + overlap
