"""From a request to the quotes that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass

from plugins.base import Caller
from plugins.documents.contradictions import rivals_of
from plugins.documents.finder import Found
from plugins.documents.library import Library
from plugins.documents.overview import Scope, main_rules, named_scopes
from plugins.documents.quotes import Quote, answering, best_sentence, fitted, is_related
from plugins.documents.requests import compared_rule, understand

WHOLE_PASSAGES = 5
WHOLE_ROOM = 4_500
"""The characters of passages that a strong model is shown for one search."""
OVERVIEW_PASSAGES = 400
MAX_SOURCES = 6
SOURCE_MARGIN = 0.3


@dataclass(frozen=True)
class Selection:
    sure: Sequence[Quote] = ()
    possible: Sequence[Quote] = ()
    """For the model to judge."""
    disagree: bool = False
    """The sure quotes contradict one another."""


@dataclass(frozen=True)
class Reading:
    library: Library
    caller: Caller
    whole_passages: bool
    """The model reads passages and judges them, so it is shown more, and each passage once."""

    async def select(self, text: str, summary: bool = False, source: str | None = None) -> Selection:
        within = await self._id_of(source) if source else None
        if source and not within:
            return Selection()
        selection = await self._select(text, summary, within)
        if not selection.sure and (rule := compared_rule(text)):
            second = await self._select(rule, summary, within)
            return second if second.sure or not selection.possible else selection
        return selection

    async def sources(self, text: str) -> list[str]:
        """The documents that bear on a request about each of several."""
        request = understand(text)
        found = await self.library.find(self.caller, request.topic)
        hits = [hit for hit in found.hits if is_related(hit) and hit.score >= found.hits[0].score - SOURCE_MARGIN]
        return list(dict.fromkeys(hit.stored.document.source for hit in hits))[:MAX_SOURCES]

    async def _select(self, text: str, summary: bool, within: str | None) -> Selection:
        request = understand(text, summary)
        found = await self.library.find(self.caller, request.topic, within)
        if within and request.summary and found.hits:
            return await self._overview([Scope(found.hits[0].stored)])
        if scopes := named_scopes(request, found):
            return await self._overview(scopes)
        ranked, sure = await answering(found, self.library.ranker)
        if sure and request.summary:
            return await self._overview([Scope(ranked[0].stored, section=True)])
        selection = _answer(found, ranked, sure) if ranked else Selection()
        return _widened(selection, found) if self.whole_passages else selection

    async def _id_of(self, source: str) -> str | None:
        documents = await self.library.documents(self.caller)
        return next((document.id for document in documents if document.source == source), None)

    async def _overview(self, scopes: Sequence[Scope]) -> Selection:
        rules: list[Quote] = []
        for scope in scopes:
            first = max(0, scope.stored.number - OVERVIEW_PASSAGES // 2) if scope.section else 0
            passages = await self.library.shelf.catalog.passages_of(scope.stored.document, first, OVERVIEW_PASSAGES)
            rules += main_rules(list(filter(scope.covers, passages)) or [scope.stored], share=len(scopes) ** -0.5)
        if not self.whole_passages:
            return Selection(rules)
        kept = _whole(sorted(rules, key=lambda rule: -rule.score))
        return Selection([rule for rule in rules if rule in kept])


def _answer(found: Found, ranked: list[Quote], sure: bool) -> Selection:
    if rivals := rivals_of(ranked[0], found):
        return Selection([ranked[0], *rivals], disagree=True)
    quotes = fitted(ranked, found)
    own = [quote for quote in quotes if sure and quote.stored is ranked[0].stored]
    return Selection(own, [quote for quote in quotes if quote not in own])


def _widened(selection: Selection, found: Found) -> Selection:
    related = (best_sentence(found, hit) for hit in found.hits[:WHOLE_PASSAGES] if is_related(hit))
    shown = _whole([*selection.sure, *selection.possible, *related])[:WHOLE_PASSAGES]
    sure = [quote for quote in shown if quote in selection.sure]
    return Selection(sure, [quote for quote in shown if quote not in sure], selection.disagree and len(sure) > 1)


def _whole(quotes: Sequence[Quote]) -> list[Quote]:
    """One quote for each passage, for as many passages as there is room."""
    first: dict[tuple[str, int], Quote] = {}
    for quote in quotes:
        if sum(len(each.stored.passage.text) for each in (quote, *first.values())) <= WHOLE_ROOM:
            first.setdefault((quote.stored.document.id, quote.stored.number), quote)
    return list(first.values())
