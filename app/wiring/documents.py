"""The documents: which index, whose default readers, and the sample's policies."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from app import telemetry
from app.models.embeddings import RemoteEmbedder
from app.wiring import sources
from app.wiring.ocr import ocr_engine
from app.wiring.resources import Resources
from plugins.base import Plugin
from plugins.base.errors import Misconfigured
from plugins.documents.catalog import Catalog
from plugins.documents.index import Index
from plugins.documents.index.postgres import PostgresIndex
from plugins.documents.ingest.folders import files_in, printable
from plugins.documents.ingest.run import Ingestion, Summary
from plugins.documents.library import Library
from plugins.documents.readers import PUBLIC
from plugins.documents.shelf import Pace, Shelf

COMPANY = "company"
POLICIES = Path(__file__).parents[1] / "local" / "sample" / "policies"
SAMPLE_KEY = "sample:"


async def build(resources: Resources) -> Plugin:
    from plugins.documents.plugin import Documents

    documents = await library(resources)
    if documents.sample:
        await documents.sample.put_in()
    return Documents(documents)


async def library(resources: Resources) -> Library:
    """The company's documents. The sample's are put in when something is first read, unless real ones came first."""
    shelf, access = await _shelf(resources, COMPANY), sources.access(resources)
    if not resources.settings.sample:
        return Library(shelf, access, resources.ranker, progress=resources.progress)
    return Library(shelf, access, resources.ranker, PUBLIC, _Sample(resources, shelf), resources.progress)


def giving_way(documents: Library, to_questions: Callable[[], Awaitable[None]]) -> Library:
    """The same library, for work in the background: it waits for this before each batch."""
    pace = documents.shelf.pace

    async def turn() -> None:
        await to_questions()
        await pace.turn()

    return replace(documents, shelf=replace(documents.shelf, pace=Pace(pace.batch, turn)))


async def leave_out_sample(resources: Resources) -> None:
    await _Sample(resources, await _shelf(resources, COMPANY)).take_out()


async def build_from(resources: Resources, folder: Path) -> Plugin:
    from plugins.documents.plugin import Documents

    return Documents(await folder_library(resources, folder))


async def folder_library(resources: Resources, folder: Path) -> Library:
    """A specialist's own folder, apart from the company's documents and open to everyone."""
    if not folder.is_dir():
        raise Misconfigured(f"The documents folder {folder} does not exist. Correct it in the team file.")
    collection = "folder " + hashlib.sha256(printable(folder.resolve()).encode()).hexdigest()[:16]
    shelf = await _shelf(resources, collection)
    documents = Library(shelf, sources.access(resources), resources.ranker, PUBLIC, progress=resources.progress)
    _require(await documents.ingest([folder]))
    return documents


async def library_apart(resources: Resources, collection: str) -> Library:
    """A collection that no employee searches, always in PostgreSQL: for evaluations."""
    shelf = Shelf(
        await Catalog.open(resources.pool, collection), await PostgresIndex.open(resources.pool), resources.embedder
    )
    return Library(shelf, sources.access(resources), resources.ranker, PUBLIC, progress=resources.progress)


async def _shelf(resources: Resources, collection: str) -> Shelf:
    catalog = await Catalog.open(resources.pool, collection)
    return Shelf(catalog, await _index(resources), resources.embedder, ocr_engine(resources), _pace(resources))


def _pace(resources: Resources) -> Pace:
    embedder = resources.embedder
    return Pace(embedder.batch, embedder.spare_quota) if isinstance(embedder, RemoteEmbedder) else Pace()


async def _index(resources: Resources) -> Index:
    settings = resources.settings
    if not settings.search_endpoint:
        return await PostgresIndex.open(resources.pool)

    from azure.core.credentials import AzureKeyCredential

    from plugins.documents.index.azure import AzureIndex

    credential = AzureKeyCredential(settings.search_key) if settings.search_key else resources.azure_credential
    if credential is None:
        raise Misconfigured(
            "Azure AI Search needs a credential. Set CONSERJE_SEARCH_KEY, or run with an Azure identity."
        )
    index = AzureIndex(settings.search_endpoint, settings.search_index, credential, settings.search_semantic, _unranked)
    resources.stack.push_async_callback(index.close)
    return index


def _unranked() -> None:
    telemetry.event("throttled", service="ranker")


def _require(summary: Summary) -> None:
    for failure in summary.failed:
        raise Misconfigured(f"The document {failure.source} cannot be used. {failure.reason}")


@dataclass
class _Sample:
    resources: Resources
    shelf: Shelf

    async def put_in(self) -> None:
        await self.resources.once("sample documents", self._seed)

    async def take_out(self) -> bool:
        removed = False

        async def remove() -> None:
            nonlocal removed
            for document in await self.shelf.catalog.under(SAMPLE_KEY):
                await self.shelf.remove(document.key)
            removed = True

        # Marking the seeding as done waits for one that is under way, and prevents any other.
        await self.resources.once("sample documents", _nothing)
        await self.resources.once("sample documents removed", remove)
        return removed

    async def _seed(self) -> None:
        ingestion = Ingestion(self.shelf, None, PUBLIC, self.resources.progress)
        files = list(files_in(POLICIES))
        for done, file in enumerate(files):
            self.resources.progress("Reading the sample policies", done, len(files))
            await ingestion.file(SAMPLE_KEY + file.name, file.name, file)
        _require(ingestion.summary)


async def _nothing() -> None:
    pass
