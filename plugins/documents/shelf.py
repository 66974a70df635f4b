"""Putting one document in, or taking it out, with the catalog and the index kept in step."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from plugins.base import Embedder, Progress, new_id, silent
from plugins.base.postgres import storable
from plugins.documents import formats
from plugins.documents.catalog import Catalog, Document, Stored
from plugins.documents.dating import date_of
from plugins.documents.index import Audience, Entry, Index
from plugins.documents.ocr import Ocr
from plugins.documents.passages import Passage, cut, title_of
from plugins.documents.readers import Readers
from plugins.documents.terms import terms
from plugins.documents.vectors import centre, pack, texts_of, unpack

FORMAT = 1
"""Raise it when a passage's terms would be found differently: documents are then stored again."""


@dataclass(frozen=True)
class Draft:
    """A file that has been read, and is not stored yet."""

    document: Document
    original: bytes
    passages: list[Passage]
    replaces: Document | None
    warnings: Sequence[str]


async def _at_once() -> None:
    pass


@dataclass(frozen=True)
class Pace:
    """How many texts the embedder is given at a time, and what to wait for before each batch."""

    batch: int = 64
    turn: Callable[[], Awaitable[None]] = _at_once


@dataclass(frozen=True)
class Shelf:
    catalog: Catalog
    index: Index
    embedder: Embedder
    ocr: Ocr | None = None
    pace: Pace = field(default_factory=Pace)

    @property
    def recipe(self) -> str:
        return f"{FORMAT}:{self.index.name} {self.embedder.name}"

    def audience(self, readers: Readers) -> Audience:
        return Audience(self.catalog.collection, self.embedder.name, readers)

    async def current(self, key: str) -> Document | None:
        return await self.catalog.get(self.catalog.id_of(key))

    async def read(self, key: str, source: str, data: bytes, readers: Readers, old: Document | None) -> Draft | None:
        """None when nothing has changed. Raises `InvalidInput` for a file that cannot be read."""
        digest = hashlib.sha256(data).hexdigest()
        if old and (old.digest, old.readers, old.recipe, old.edition) == (
            digest,
            readers,
            self.recipe,
            formats.EDITION,
        ):
            return None
        content = await asyncio.to_thread(formats.read, source, data, self.ocr)
        passages = await asyncio.to_thread(cut, content)
        document = Document(
            id=self.catalog.id_of(key),
            key=key,
            source=source,
            title=title_of(PurePath(source).name, content),
            dated=date_of(content),
            readers=readers,
            version=new_id(),
            digest=digest,
            recipe=self.recipe,
            passages=len(passages),
            edition=0 if content.unfinished else formats.EDITION,
            warnings=tuple(map(storable, content.warnings)),
        )
        return Draft(document, data, passages, old, content.warnings)

    async def put(self, draft: Draft, progress: Progress = silent) -> None:
        stored = await self._embedded(
            draft.document, draft.passages, await self._known_vectors(draft.replaces), progress
        )
        await self.store(draft.document, draft.original, stored, replaces=draft.replaces is not None)

    async def store(self, document: Document, original: bytes, passages: list[Stored], replaces: bool) -> None:
        await self.catalog.announce(document)
        await self.index.add(document.version, self.audience(document.readers), [_entry(each) for each in passages])
        if replaces:
            await self.index.settle(document.version, len(passages))
        await self.catalog.publish(document, original, passages)
        await self.sweep()

    async def redo(self, document: Document, readers: Readers, source: str | None = None) -> None:
        """Store its text again, with these readers and today's model. The original is not read: OCR is slow."""
        data = await self.catalog.original(document)
        if data and (passages := [stored.passage for stored in await self.catalog.passages_of(document)]):
            renewed = replace(document, readers=readers, version=new_id(), recipe=self.recipe)
            await self.put(Draft(replace(renewed, source=source or document.source), data, passages, document, ()))

    async def remove(self, key: str) -> None:
        await self.catalog.withdraw(key)
        await self.sweep()

    async def sweep(self) -> None:
        for version, count in (await self.catalog.leftovers()).items():
            await self.index.remove(version, count)
            await self.catalog.forget(version)

    async def _known_vectors(self, old: Document | None) -> dict[str, bytes]:
        """An edit embeds only the sentences that it changed."""
        known: dict[str, bytes] = {}
        if old and old.recipe.partition(" ")[2] == self.embedder.name:
            for stored in await self.catalog.passages_of(old):
                texts = texts_of(old.title, stored.passage)
                size = len(stored.packed) // len(texts)
                known |= {text: stored.packed[at * size : (at + 1) * size] for at, text in enumerate(texts)}
        return known

    async def _embedded(
        self, document: Document, passages: list[Passage], known: dict[str, bytes], progress: Progress
    ) -> list[Stored]:
        texts = [texts_of(document.title, passage) for passage in passages]
        new = list(dict.fromkeys(text for own in texts for text in own if text not in known))
        for start in range(0, len(new), self.pace.batch):
            progress(document.source, start, len(new))
            await self.pace.turn()
            batch = new[start : start + self.pace.batch]
            known |= zip(batch, pack(await self.embedder.embed(batch)), strict=True)
        return [
            Stored(document, number, passage, _terms(document, passage), b"".join(known[text] for text in own))
            for number, (passage, own) in enumerate(zip(passages, texts, strict=True))
        ]


def _terms(document: Document, passage: Passage) -> list[str]:
    """A passage is also about whatever its title, its file's name and its headings say."""
    context = terms(f"{document.title} {PurePath(document.source).stem} {passage.section}")
    return [*dict.fromkeys(context), *terms(passage.text)]


def _entry(stored: Stored) -> Entry:
    title = f"{stored.document.title}. {stored.passage.section}"
    vector = centre(unpack(stored.packed, stored.passage))
    return Entry(title, stored.passage.text, sorted(set(stored.terms)), vector)
