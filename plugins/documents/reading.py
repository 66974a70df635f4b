"""From a request to the quotes that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugins.base import Caller
from plugins.documents import overview
from plugins.documents.catalog import Stored
from plugins.documents.contradictions import rivals_of
from plugins.documents.finder import Found
from plugins.documents.library import Library
from plugins.documents.quotes import Quote, answering, best_sentence, fitted, is_related

WHOLE_PASSAGES = 5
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

    async def select(self, request: str, summary: bool = False, source: str | None = None) -> Selection:
        topic, asked = overview.topic_of(request)
        summary, broadly = summary or asked, summary or overview.asks_broadly(request)
        within = await self._id_of(source) if source else None
        found = await self.library.find(self.caller, topic if broadly else request, within, rerank=False)
        if named := overview.named_document(found, broadly) or (summary and within and _first(found)):
            return await self._overview(named)
        ranked = await answering(found, self.library.ranker)
        if ranked and summary:
            return await self._overview(ranked[0].stored, section=True)
        selection = _answer(found, ranked) if ranked else Selection()
        return self._widened(selection, found) if self.whole_passages else selection

    async def sources(self, request: str) -> list[str]:
        """The documents that bear on a request about each of several."""
        found = await self.library.find(self.caller, overview.topic_of(request)[0], rerank=False)
        hits = [hit for hit in found.hits if is_related(hit) and hit.score >= found.hits[0].score - SOURCE_MARGIN]
        return list(dict.fromkeys(hit.stored.document.source for hit in hits))[:MAX_SOURCES]

    async def _id_of(self, source: str) -> str | None:
        documents = await self.library.documents(self.caller)
        return next((document.id for document in documents if document.source == source), None)

    async def _overview(self, stored: Stored, section: bool = False) -> Selection:
        passages = await self.library.shelf.catalog.passages_of(stored.document, overview.MAX_PASSAGES)
        if section:
            passages = [each for each in passages if each.passage.section.startswith(stored.passage.section)]
        rules = overview.main_rules(passages or [stored])
        return Selection(_one_per_passage(rules) if self.whole_passages else rules)

    def _widened(self, selection: Selection, found: Found) -> Selection:
        sure = _one_per_passage(selection.sure)
        others = [*selection.possible, *(best_sentence(found, hit) for hit in found.hits if is_related(hit))]
        return replace(selection, sure=sure, possible=_one_per_passage([*sure, *others])[len(sure) : WHOLE_PASSAGES])


def _first(found: Found) -> Stored | None:
    return found.hits[0].stored if found.hits else None


def _answer(found: Found, ranked: list[Quote]) -> Selection:
    if rivals := rivals_of(ranked[0], found):
        return Selection([ranked[0], *rivals], disagree=True)
    best, *others = fitted(ranked)
    return Selection([best], others)


def _one_per_passage(quotes: Sequence[Quote]) -> list[Quote]:
    first: dict[tuple[str, int], Quote] = {}
    for quote in quotes:
        first.setdefault((quote.stored.document.id, quote.stored.number), quote)
    return list(first.values())
