"""From a message to quotes. A tick needs a ranker that is sure, or a model and a ranker that agree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.small.documents.asking import answers, pick, restate
from app.small.documents.candidates import SURE, SURE_LEAD, Candidate, distinct, is_sure, lead, merged, ranked
from app.small.documents.contradictions import rivals_of
from app.small.documents.rows import named_rows
from app.small.documents.stating import Shown, last_quoted, stated
from app.small.documents.summaries import summary
from app.small.work import Work
from plugins.base import NotFound, Outcome
from plugins.documents.finder import MAX_QUESTION, Found
from plugins.documents.library import Library
from plugins.documents.plugin import Documents
from plugins.documents.reading import PassageReader
from plugins.documents.search.quotes import Quote, joined
from plugins.documents.search.tables import is_row, table_around
from plugins.documents.terms import terms

SHOWN = 3
CLOSEST = 2

# Confidences, which hold for the embedded encoders only.
RIVAL = 3.5
"""How far behind the best a candidate may be, and still be offered as close."""
PLAUSIBLE = 0.0
STRONG = SURE / 2
TABLE_RIVAL = 2.0
APPROVED_LEAD = 2.0

# The model's log-odds that a passage answers.
RANKER_WEIGHT = 0.3
"""What one point of the ranker's confidence is worth among them."""
BELIEVED = 0.3
HANDED_ON = 1.0
"""What more it takes when the question was meant for another specialist."""
UNSUPPORTED = 0.7
"""And what more when the ranker sees little in the passage."""
CONVINCED = 1.5
"""From here, the passages that the ranker put behind this one are not read."""

_PARTS = re.compile(r"\? | (?:y|and) ", re.IGNORECASE)


@dataclass
class Answering:
    work: Work[Documents]
    _searches: dict[str, Found | None] = field(default_factory=dict)
    _odds: dict[tuple[str, str | None], float] = field(default_factory=dict)

    @property
    def library(self) -> Library:
        return self.work.plugin.library

    async def answer(self) -> Outcome:
        work = self.work
        before = await last_quoted(self.library, work.job) if work.job.follows else []
        if before and (again := await self._same_place(before)):
            return stated(again, work.job)
        for text in (work.text, work.job.goal):
            if (found := await self._find(text)) and (rules := await summary(self.library, found)):
                return stated(rules, work.job)
        return await (self._follow_up(before) if work.earlier else self._question())

    async def _question(self) -> Outcome:
        work = self.work
        candidates = await self._ranked(work.text)
        if not candidates:
            return NotFound()
        single = await self._asks_one_thing(candidates[0])
        if single and self._is_sure(candidates):
            return await self._state(candidates[:1], candidates)
        own = candidates[0]

        def confirmed() -> bool:
            """A restatement can change the meaning, so it only confirms what the employee's words found."""
            return self._is_sure(candidates) and own.same_as(candidates[0])

        if terms(work.job.goal) != terms(work.text):
            candidates = merged([*candidates, *await self._ranked(work.job.goal)])
        if (confirmed() and (single or work.optional)) or self._is_premise(candidates):
            return await self._state(candidates[:1], candidates)
        if work.optional:
            return NotFound()
        # Slang finds only weak passages, and the model may believe one of them, so it is put in other words first.
        strong = self.library.ranker is None or own.confidence >= STRONG or work.handed_on
        if single and strong and (choice := await self._look(distinct([own, *candidates]))):
            return await self._state([choice], candidates)
        questions = [] if work.handed_on and single else await restate(work, 1 if single else 2)
        if len(questions) > 1:
            return await self._each(questions, candidates)
        for question in questions:
            candidates = merged([*candidates, *await self._ranked(question)])
        return await (self._state(candidates[:1], candidates) if confirmed() else self._settle(candidates))

    async def _follow_up(self, before: Sequence[Quote]) -> Outcome:
        """The two messages together find the old answer again, so they never make the ranker sure."""
        work = self.work
        whole = terms(work.job.goal) != terms(work.text)
        questions = [work.job.goal] if whole or work.optional else await restate(work, 1)
        candidates = await self._ranked(questions[0] if questions else f"{work.earlier} {work.text}")
        if not (candidates := await self._on_the_subject(candidates, before)):
            return NotFound(closest=tuple(quote.evidence() for quote in before[:CLOSEST]))
        if self._is_sure(candidates) and await self._covered(candidates[0].quote) > 0.5:
            return await self._state(candidates[:1], candidates)
        if rows := await self._other_rows(candidates[0], before):
            return stated(rows, work.job)
        if work.optional:
            return NotFound()
        # Whatever the scores, the last answer is as likely as any to hold this one.
        kept = [Candidate(quote, quote, candidates[0].confidence) for quote in before[:1]]
        if len(terms(work.text)) > 1:
            candidates = merged([*candidates, *await self._on_the_subject(await self._ranked(work.text), before)])
        return await self._settle(distinct([*kept, *candidates]))

    async def _other_rows(self, best: Candidate, before: Sequence[Quote]) -> list[Shown]:
        """The restated question leads back to the table that was just quoted, and names other rows of it."""
        same = best.tabular and any(quote.stored.place == best.quote.stored.place for quote in before)
        rows = await self._rows(best) if same and self.work.restated else []
        named = [row for row in rows if isinstance(row, Quote)]
        return rows if named and not any(row.text == quote.text for row in named for quote in before) else []

    async def _on_the_subject(self, candidates: list[Candidate], before: Sequence[Quote]) -> list[Candidate]:
        """Where the restated question keeps the last answer's subject, a passage that lacks it is about another."""
        if not self.work.restated or not (found := await self._find(self.work.restated)):
            return candidates
        quoted = {term for quote in before for term in found.question.matches(terms(quote.text))}
        kept = quoted - set(terms(self.work.text))
        subject = max(kept, key=lambda term: found.question.weights[term], default=None)
        return [
            each for each in candidates if not subject or subject in found.question.matches(each.quote.stored.terms)
        ]

    async def _each(self, questions: Sequence[str], whole: Sequence[Candidate]) -> Outcome:
        chosen, seen = [], list(whole)
        for question in questions:
            candidates = await self._ranked(question)
            seen += candidates
            agreed = self._is_sure(candidates) and any(candidates[0].same_as(other) for other in whole)
            if choice := candidates[0] if agreed else await self._look(candidates, question):
                chosen.append(choice)
        if not chosen:
            return self._nothing(merged(seen))
        return await self._state(distinct(chosen), [], partly=len(chosen) < len(questions))

    async def _settle(self, candidates: Sequence[Candidate]) -> Outcome:
        choice = await self._look(candidates, self.work.restated) or await self._second_opinion(candidates)
        return await self._state([choice], candidates) if choice else self._nothing(candidates)

    async def _second_opinion(self, candidates: Sequence[Candidate]) -> Candidate | None:
        """The model also says "false" of a rule that answers with a no. So a strong passage gets one more chance."""
        shown = candidates[:SHOWN]
        strong = [each for each in shown if each.confidence >= STRONG and self._is_rival(each, shown)]
        if self.library.ranker is None or self.work.handed_on or not strong:
            return None
        # In reverse, since it favours whatever comes first.
        choice = await pick(self.work, shown[::-1], self.work.restated)
        return choice if choice in strong else None

    async def _look(self, candidates: Sequence[Candidate], question: str | None = None) -> Candidate | None:
        """The passage that the model and the ranker together believe most, if they believe one."""
        best, highest = None, BELIEVED + HANDED_ON * self.work.handed_on
        for candidate in candidates[:SHOWN]:
            key = (candidate.quote.text, question)
            if key not in self._odds:
                self._odds[key] = await answers(self.work, candidate, question)
            belief = self._odds[key] + self._prior(candidate, candidates)
            if belief > highest:
                best, highest = candidate, belief
            if best and highest >= CONVINCED:
                break
        return best

    def _prior(self, candidate: Candidate, candidates: Sequence[Candidate]) -> float:
        """The ranker orders passages well. A low score says little, though: slang gets one against any passage."""
        if self.library.ranker is None:
            return 0
        behind = max(each.confidence for each in candidates) - candidate.confidence
        doubt = UNSUPPORTED if candidate.confidence < STRONG else 0
        return RANKER_WEIGHT * (max(candidate.confidence - STRONG, 0) - behind) - doubt

    def _is_premise(self, candidates: Sequence[Candidate]) -> bool:
        """A rule that is only half of the answer, which the model would therefore deny."""
        strong = self.library.ranker is not None and candidates[0].confidence >= STRONG
        return self.work.checks and strong and lead(candidates) >= SURE_LEAD

    def _is_sure(self, candidates: Sequence[Candidate]) -> bool:
        """A table just behind the best is no doubt, because it is shown too."""
        others = [each for each in candidates[1:] if candidates[0].tabular or not each.tabular]
        return self.library.ranker is not None and is_sure([*candidates[:1], *others])

    def _outranks(self, approved: Candidate, best: Candidate) -> bool:
        """An approved answer comes before a document that fits only a little better."""
        return approved.confidence >= max(SURE, best.confidence - APPROVED_LEAD)

    def _is_rival(self, one: Candidate, candidates: Sequence[Candidate]) -> bool:
        return self.library.ranker is None or one.confidence >= max(each.confidence for each in candidates) - RIVAL

    def _is_plausible(self, candidate: Candidate) -> bool:
        return self.library.ranker is None or candidate.confidence >= PLAUSIBLE

    def _nothing(self, candidates: Sequence[Candidate]) -> NotFound:
        near = [each for each in candidates if self._is_plausible(each) and self._is_rival(each, candidates)]
        return NotFound(closest=tuple(each.quote.evidence() for each in near[:CLOSEST]))

    async def _asks_one_thing(self, best: Candidate) -> bool:
        """Whether each part of the message, searched for alone, leads to the same passage."""
        parts = [part for part in _PARTS.split(" ".join(self.work.text.split())) if terms(part)]
        for part in parts[-2:] if len(parts) > 1 else ():
            if (found := await self._find(part)) and found.hits[0].stored.place != best.quote.stored.place:
                return False
        return True

    async def _same_place(self, before: Sequence[Quote]) -> list[Shown]:
        """A follow-up that says nothing which the last quote lacks is about that quote, or another row of its table."""
        if not (found := await self._find(self.work.text)):
            return []
        said = found.question.weights.keys()
        for quote in before:
            rest = said - found.question.matches(terms(quote.text)).keys()
            if is_row(quote.text):
                table = await table_around(self.library.shelf.catalog, Quote(quote.stored, quote.first, quote.first))
                named = await named_rows(self.library, table, found.question)
                if named and not rest.difference(*named.values()):
                    return [table.rows[at] for at in named]
            if not rest:
                return await self._rows_again(before) if is_row(quote.text) else [quote]
        return []

    async def _rows_again(self, before: Sequence[Quote]) -> list[Shown]:
        rows = [quote for quote in before if is_row(quote.text)]
        if rows[0].first == rows[0].last:
            return [*rows]
        return [await table_around(self.library.shelf.catalog, Quote(rows[0].stored, rows[0].first, rows[0].first))]

    async def _covered(self, quote: Quote) -> float:
        found = await self._find(self.work.text)
        return found.question.coverage(quote.stored.terms) if found else 0

    async def _state(
        self, chosen: Sequence[Candidate], candidates: Sequence[Candidate], partly: bool = False
    ) -> Outcome:
        job, best = self.work.job, chosen[0]
        approved = (each for each in (*chosen, *candidates) if each.quote.stored.document.approved)
        if len(chosen) == 1 and (first := next((a for a in approved if a is best or self._outranks(a, best)), None)):
            return stated([first.quote], job, partly=partly)
        found = await self._find(job.goal)
        if found and len(chosen) == 1 and (rivals := rivals_of(best.sentence, found, bool(self.library.ranker))):
            return stated([best.sentence, *rivals], job, disagree=True)
        if self.library.ranker and not any(each.tabular for each in chosen):
            # A general rule may have a table of special cases, and neither encoder knows which side Tokyo is on.
            tables = [each for each in candidates if each.tabular and each.confidence >= best.confidence - TABLE_RIVAL]
            chosen = [*tables[:1], *chosen]
        shown: list[Shown] = []
        for each in chosen:
            shown += await self._rows(each) if each.tabular else []
        return stated([*shown, *joined([each.quote for each in chosen if not each.tabular])], job, partly=partly)

    async def _rows(self, candidate: Candidate) -> list[Shown]:
        """The rows that the employee named, or else the whole table."""
        work, first = self.work, candidate.sentence.first
        table = await table_around(self.library.shelf.catalog, Quote(candidate.sentence.stored, first, first))
        for text in (work.restated or work.text, work.text, work.job.goal) if work.earlier else (work.text,):
            if (found := await self._find(text)) and (named := await named_rows(self.library, table, found.question)):
                return [table.rows[at] for at in named]
        return [table] if len(table.rows) > 1 else [*table.rows]

    async def _ranked(self, text: str) -> list[Candidate]:
        found = await self._find(text)
        return await ranked(found, self.library.ranker) if found else []

    async def _find(self, text: str) -> Found | None:
        if text not in self._searches:
            reading = PassageReader(self.library, self.work.job.caller, self.work.job.focus)
            self._searches[text] = await reading.find(text[-MAX_QUESTION:]) if text.strip() else None
        return self._searches[text]
