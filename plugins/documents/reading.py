"""What a model is shown for one search. No score is a bar here: the best passages are shown, and the model judges."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plugins.base import Caller
from plugins.documents.finder import Found, varied
from plugins.documents.library import Library
from plugins.documents.overview import named_document, overview
from plugins.documents.search.quotes import Quote, best_sentence
from plugins.documents.search.scoring import sentence_scores
from plugins.documents.search.tables import DocumentTable, rows_of, table_around

ROOM = 3_000
"""The characters of passages for one search: about 900 tokens with their sources."""
MIN_PASSAGES = 3
MAX_PASSAGES = 7
OVERVIEW_ROOM = 4_500
TABLE_HITS = 10
MAX_SOURCES = 6
SOURCE_SHARE = 0.75


@dataclass(frozen=True)
class PassageReader:
    library: Library
    caller: Caller
    source: str | None = None
    """Read only the document of this name."""

    async def find(self, text: str) -> Found | None:
        within = None
        if self.source:
            documents = await self.library.named(self.caller, self.source)
            within = next((document.id for document in documents if document.source == self.source), None)
            if within is None:
                return None
        found = await self.library.find(self.caller, text, within)
        return found if found.hits else None

    async def passages(self, wordings: Sequence[str]) -> list[Quote]:
        """The best sentence of each passage. The first wording's best comes first, and the rest go by their scores."""
        searches = [found for text in dict.fromkeys(wordings) if (found := await self.find(text))]
        hits = [(hit, found.question) for found in searches for hit in varied(found.hits)[:MAX_PASSAGES]]
        ordered = hits[:1] + sorted(hits[1:], key=lambda pair: -pair[0].score)
        return _fitting((best_sentence(question, hit.stored) for hit, question in ordered), ROOM)[:MAX_PASSAGES]

    async def main_rules(self, text: str) -> list[Quote]:
        if not (found := await self.find(text)):
            return []
        rules = await overview(self.library.shelf.catalog, named_document(found).stored.document)
        kept = _fitting(sorted(rules, key=lambda rule: -rule.score), OVERVIEW_ROOM)
        return [rule for rule in rules if rule in kept]

    async def table(self, text: str) -> DocumentTable | None:
        if not (found := await self.find(text)):
            return None
        for hit in found.hits[:TABLE_HITS]:
            if rows := rows_of(hit.stored):
                scores = sentence_scores(found.question, hit.stored)
                return await table_around(self.library.shelf.catalog, max(rows, key=lambda row: scores[row.first]))
        return None

    async def sources(self, text: str) -> list[str]:
        """The documents that bear on a request about each of several."""
        if not (found := await self.find(text)):
            return []
        hits = [hit for hit in found.hits if hit.score >= SOURCE_SHARE * found.hits[0].score]
        return list(dict.fromkeys(hit.stored.document.source for hit in hits))[:MAX_SOURCES]


def _fitting(quotes: Iterable[Quote], room: int) -> list[Quote]:
    """One quote for each passage, for as many whole passages as there is room."""
    kept: list[Quote] = []
    for quote in quotes:
        size = len(quote.stored.passage.text)
        if all(other.stored.place != quote.stored.place for other in kept) and (
            size <= room or len(kept) < MIN_PASSAGES
        ):
            kept.append(quote)
            room -= size
    return kept
