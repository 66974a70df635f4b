"""The one object through which commands, the server and the specialist reach the documents."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from plugins.base import Caller, Evidence, Progress, Ranker, Record, silent
from plugins.base.errors import Conflict, InvalidInput, Misconfigured, NotFound
from plugins.documents.catalog import Document, Stored
from plugins.documents.content import tidy
from plugins.documents.finder import Finder, Found, varied
from plugins.documents.formats import EDITION
from plugins.documents.index import Place
from plugins.documents.ingest.folders import located, printable, root_of
from plugins.documents.ingest.run import Ingestion, Summary
from plugins.documents.readers import Readers, identities, readers_of
from plugins.documents.search.scoring import Hit
from plugins.documents.shelf import Shelf
from plugins.documents.sources.access import Access, is_local

DEFAULT_TOP = 5
MAX_TOP = 50
USED_DOCUMENTS = 7
"""No answer draws on more."""
MAX_NAME = 255
MIN_COVERAGE = 0.15
MIN_CLOSENESS = 0.05
MIN_EMBEDDED_CLOSENESS = 0.3
CATCH_UP_PASSAGES = 500
"""After a change of model or index, a search stores this many passages again rather than refuse."""


class Match(Record):
    source: str
    page: int | None
    text: str
    score: float
    section: str
    id: str
    ocr: bool = False
    url: str | None = None


@dataclass(frozen=True)
class Original:
    name: str
    data: bytes


class Sample(Protocol):
    """Documents that stand in until real ones arrive."""

    async def put_in(self) -> None: ...

    async def take_out(self) -> bool:
        """For good. True the first time."""


@dataclass
class Library:
    shelf: Shelf
    access: Access
    ranker: Ranker | None = None
    default_readers: Readers | None = None
    sample: Sample | None = None
    progress: Progress = silent
    _ready: bool = False

    async def search(self, caller: Caller, text: str, top: int = DEFAULT_TOP) -> list[Match]:
        if not 1 <= top <= MAX_TOP:
            raise InvalidInput(f"Ask for between 1 and {MAX_TOP} results.")
        hits = varied(list(filter(self._is_related, (await self.find(caller, text, documents=top)).hits)))
        return [_match(hit.stored, hit.score) for hit in hits][:top]

    async def find(
        self, caller: Caller, text: str, within: str | None = None, documents: int = USED_DOCUMENTS
    ) -> Found:
        await self._get_ready()
        return await Finder(self.shelf, self.access).find(caller, text, within, documents)

    async def ingest(self, paths: Sequence[Path], readers: Iterable[str] | None = None) -> Summary:
        """Bring the library in step with these files and folders. Who may do so is the channel's decision."""
        roots = [root_of(path) for path in paths]
        ingestion = self._ingestion(readers)
        await ingestion.paths(roots)
        ingestion.summary.updated += await self.reindex()
        return ingestion.summary

    async def upload(
        self,
        name: str,
        data: bytes,
        readers: Iterable[str] | None = None,
        progress: Progress = silent,
        replaces: str | None = None,
    ) -> Summary:
        """Add a file, or replace the upload of the same name, or else the document with that id."""
        ingestion = self._ingestion(readers)
        if replaces:
            await ingestion.replace(await self.changeable(replaces), upload_name(name), data, progress)
        else:
            await ingestion.upload(upload_name(name), data, progress)
        return ingestion.summary

    async def changeable(self, id: str) -> Document:
        """A file whose content and readers are set here."""
        if (document := await self.shelf.catalog.get(id)) is None or document.approved:
            raise NotFound(f"There is no document {id[:MAX_NAME]!r}. It may have been removed.")
        if not is_local(document):
            raise Conflict(f"{document.source} is kept in SharePoint. Change it there.")
        return document

    async def reread(self) -> Summary:
        """Read again, from their kept originals, the documents that older readers made or that OCR left unfinished."""
        ingestion = Ingestion(self.shelf, None, None, self.progress)
        outdated = [each for each in await self.shelf.catalog.read_before(EDITION) if not each.approved]
        for done, document in enumerate(outdated):
            self.progress("Reading documents again", done, len(outdated))
            await ingestion.again(document)
        return ingestion.summary

    async def reindex(self) -> int:
        """Store again the documents of another embedding model or index."""
        stale = await self.shelf.catalog.stale(self.shelf.recipe)
        for done, document in enumerate(stale):
            self.progress("Indexing documents again", done, len(stale))
            await self.shelf.redo(document, document.readers)
        await self.shelf.sweep()
        return len(stale)

    async def documents(self, caller: Caller | None) -> list[Document]:
        """The files that the caller may read, less SharePoint's: each would need a check. None lists every file."""
        if self.sample:
            await self.sample.put_in()
        catalog = self.shelf.catalog
        found = filter(is_local, await catalog.readable(identities(caller))) if caller else await catalog.under("")
        return [each for each in found if not each.approved]

    async def named(self, caller: Caller, name: str) -> list[Document]:
        """Those that the caller may read, by their source or its last part."""
        if self.sample:
            await self.sample.put_in()
        readers = identities(caller)
        found = [each for each in await self.shelf.catalog.named(name) if each.readers & readers]
        return list((await self.access.check(caller, found[:MAX_TOP])).allowed.values())

    async def passages_at(self, caller: Caller, places: Collection[Place]) -> list[Stored]:
        """Those that are still current, and that the caller may still read."""
        passages = await self.shelf.catalog.passages_at(places, identities(caller), self.shelf.recipe)
        allowed = (await self.access.check(caller, [each.document for each in passages])).allowed
        return [replace(each, document=allowed[each.document.id]) for each in passages if each.document.id in allowed]

    async def remove(self, name: str) -> list[Document]:
        """Remove a document by id, source or path, or all that came from a folder. For an administrator."""
        documents, path = await self.documents(None), printable(located(Path(name)))
        folder = [each for each in documents if name.strip() and each.key.startswith(path.rstrip("/") + "/")]
        chosen = folder if folder and not _named(documents, name) else [_only(documents, name)]
        for document in chosen:
            await self.shelf.remove(document.key)
        return chosen

    async def open(self, caller: Caller, name: str) -> Original:
        """The file as it was ingested, by id or source. One that the caller may not read does not exist."""
        if (document := await self.readable(caller, name)) is None:
            remote = [each for each in await self.named(caller, name) if not is_local(each)]
            document = _only([*await self.documents(caller), *remote], name)
        if (data := await self.shelf.catalog.original(document)) is None:
            raise NotFound("The document has just been replaced. Try again.")
        return Original(PurePosixPath(document.source).name, data)

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool:
        """Whether a stored citation may still be shown."""
        if caller.groups is None:
            return False
        return await self.readable(caller, evidence.ref or "", any_version=True) is not None

    async def readable(self, caller: Caller, id: str, *, any_version: bool = False) -> Document | None:
        readers = identities(caller)
        document = await self.shelf.catalog.get(id) if id.isascii() and id.isalnum() else None
        if document is None or not document.readers & readers:
            return None
        return (await self.access.check(caller, [document], any_version=any_version)).allowed.get(id)

    def _is_related(self, hit: Hit) -> bool:
        """A low bar, for a list that a person reads. Only the embedded model has a ranker, and a known scale."""
        floor = MIN_EMBEDDED_CLOSENESS if self.ranker else MIN_CLOSENESS
        return hit.closeness >= floor or hit.coverage >= MIN_COVERAGE or hit.verdict > 0

    def _ingestion(self, readers: Iterable[str] | None) -> Ingestion:
        given = None if readers is None else readers_of(readers)
        take_out = self.sample.take_out if self.sample else None
        return Ingestion(self.shelf, given, self.default_readers, self.progress, take_out)

    async def _get_ready(self) -> None:
        if self._ready:
            return
        if self.sample:
            await self.sample.put_in()
        if stale := await self.shelf.catalog.stale(self.shelf.recipe):
            if sum(document.passages for document in stale) > CATCH_UP_PASSAGES:
                raise Misconfigured("The embedding model or the index has changed. Run `conserje documents reindex`.")
            await self.reindex()
        self._ready = True


def upload_name(name: str) -> str:
    name = tidy(PurePosixPath(name.replace("\\", "/")).name)
    if not 0 < len(name) <= MAX_NAME:
        raise InvalidInput(f"The file needs a name of up to {MAX_NAME} characters.")
    return name


def _match(stored: Stored, score: float) -> Match:
    document, passage = stored.document, stored.passage
    return Match(
        source=document.source,
        page=passage.page,
        text=passage.text,
        score=round(score, 4),
        section=passage.section,
        id=document.id,
        ocr=passage.ocr,
        url=document.url,
    )


def _named(documents: list[Document], name: str) -> list[Document]:
    path = printable(located(Path(name))) if "\0" not in name else ""
    exact = [each for each in documents if name in (each.id, each.source) or each.key == path]
    return exact or [
        each for each in documents if f"/{each.key if is_local(each) else each.source}".endswith(f"/{name}")
    ]


def _only(documents: list[Document], name: str) -> Document:
    named = _named(documents, name)
    if not named:
        raise NotFound(f"There is no document {name[:MAX_NAME]!r}. `conserje documents list` shows those there are.")
    if len(named) > 1:
        raise InvalidInput(f"{len(named)} documents are called {name!r}. Give the id from `conserje documents list`.")
    return named[0]
