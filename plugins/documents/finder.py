"""Search, for one caller at a time. There is no way to ask without naming one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from plugins.base import Caller
from plugins.base.errors import InvalidInput, TooLarge
from plugins.documents.approved import approved_first
from plugins.documents.catalog import ALL, Stored
from plugins.documents.index import Place, Query
from plugins.documents.readers import Readers, identities
from plugins.documents.search.scoring import Hit, Question, question_from, rarity, score
from plugins.documents.search.synonyms import synonyms
from plugins.documents.shelf import Shelf
from plugins.documents.sources.access import Access, is_local
from plugins.documents.terms import terms

MAX_QUESTION = 8_000
MAX_TERMS = 32
CHECKED_AT_ONCE = 10
ENGINE_WEIGHT = 0.4
SAME_PAGE_COST = 0.5


@dataclass(frozen=True)
class Found:
    question: Question
    hits: Sequence[Hit]
    """The best first."""


@dataclass(frozen=True)
class Finder:
    shelf: Shelf
    access: Access

    async def find(self, caller: Caller, text: str, within: str | None, documents: int) -> Found:
        """`within` limits the search to the document with that id. `documents` is how many the caller can use."""
        readers = identities(caller)
        question, query = await self._ask(_checked(text), readers)
        nominated = await (self._all_of(within, readers) if within else self._nominated(query))
        hits = sorted((_judged(score(question, stored), verdict) for stored, verdict in nominated), key=_best_first)
        return Found(question, approved_first(await self._permitted(caller, _without_copies(hits), documents)))

    async def _permitted(self, caller: Caller, hits: list[Hit], enough: int) -> list[Hit]:
        """SharePoint is asked about the best files first, a few at a time. One that is not reached is left out."""
        documents = list({hit.stored.document.id: hit.stored.document for hit in hits}.values())
        allowed, doubt = {each.id: each for each in documents if is_local(each)}, None
        for start in range(0, len(documents), CHECKED_AT_ONCE):
            if doubt or sum(each.id in allowed for each in documents[:start]) >= enough:
                break
            checked = await self.access.check(caller, documents[start : start + CHECKED_AT_ONCE])
            allowed, doubt = allowed | checked.allowed, checked.doubt
        if doubt and not allowed:
            raise doubt  # "nothing was found" would be untrue
        return [
            hit if is_local(document) else replace(hit, stored=replace(hit.stored, document=document))
            for hit in hits
            if (document := allowed.get(hit.stored.document.id))
        ]

    async def _ask(self, text: str, readers: Readers) -> tuple[Question, Query]:
        others = synonyms(text)
        asked = {term: others.get(term, frozenset()) for term in terms(text)}
        frequencies = await self.shelf.catalog.frequencies(set(asked).union(*asked.values()))
        [vector] = await self.shelf.embedder.embed([text])
        known = sorted(frequencies.keys() - {ALL}, key=lambda term: (term not in asked, frequencies[term], term))
        weights = {term: rarity([term], frequencies) for term in known[:MAX_TERMS]}
        query = Query(self.shelf.audience(readers), text, weights, frequencies, vector)
        return question_from(text, vector, asked, frequencies), query

    async def _nominated(self, query: Query) -> list[tuple[Stored, float | None]]:
        if ALL not in query.frequencies:
            return []  # nothing has been stored, so the index may not exist yet
        verdicts: dict[Place, float | None] = {}
        passages: list[Stored] = []
        # A version that is not current means that a document has just been swapped: its successor may be missing.
        for _ in range(2):
            verdicts |= await self.shelf.index.candidates(query)
            passages = await self.shelf.catalog.passages_at(verdicts, query.audience.readers, self.shelf.recipe)
            if len(passages) == len(verdicts):
                break
        return [(stored, verdicts[stored.place]) for stored in passages]

    async def _all_of(self, id: str, readers: Readers) -> list[tuple[Stored, float | None]]:
        document = await self.shelf.catalog.get(id)
        if document is None or not document.readers & readers or document.recipe != self.shelf.recipe:
            return []
        return [(stored, None) for stored in await self.shelf.catalog.passages_of(document)]


def _checked(text: str) -> str:
    if len(text) > MAX_QUESTION:
        raise TooLarge(f"The search is longer than {MAX_QUESTION:,} characters. Shorten it.")
    if not text.strip():
        raise InvalidInput("The search is empty. Type some words to look for.")
    text = " ".join(text.encode(errors="replace").decode().replace("\0", " ").split())
    # The models read capitals as different words.
    return text.lower() if text.isupper() else text


def _judged(hit: Hit, verdict: float | None) -> Hit:
    return hit if verdict is None else replace(hit, score=hit.score + ENGINE_WEIGHT * verdict, verdict=verdict)


def _best_first(hit: Hit) -> tuple[float, str, int]:
    return -hit.score, hit.stored.document.source, hit.stored.number


def _without_copies(hits: list[Hit]) -> list[Hit]:
    """A passage that a document repeats takes one place."""
    best = {(hit.stored.document.id, hit.stored.passage.text): hit for hit in reversed(hits)}
    return sorted(best.values(), key=_best_first)


def varied(hits: Sequence[Hit]) -> list[Hit]:
    """In a list of results, another page tells the reader more than a second passage of the same one."""
    first = {(hit.stored.document.id, hit.stored.passage.page): hit for hit in reversed(hits)}
    again = (
        bool(hit.stored.passage.page) and first[hit.stored.document.id, hit.stored.passage.page] is not hit
        for hit in hits
    )
    costed = (
        replace(hit, score=hit.score - SAME_PAGE_COST * repeated) for hit, repeated in zip(hits, again, strict=True)
    )
    return sorted(costed, key=_best_first)
