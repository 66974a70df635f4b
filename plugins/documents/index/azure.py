"""The index in Azure AI Search: one hybrid query, filtered by audience before either half is ranked."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from azure.core import MatchConditions
from azure.core.credentials import AzureKeyCredential
from azure.core.credentials_async import AsyncTokenCredential
from azure.core.exceptions import AzureError, HttpResponseError, ResourceNotFoundError
from azure.search.documents.aio import SearchClient
from azure.search.documents.indexes.aio import SearchIndexClient
from azure.search.documents.indexes.models import SearchField, SearchIndex
from azure.search.documents.models import IndexingResult, VectorizedQuery

from plugins.base.errors import Misconfigured, Unavailable
from plugins.documents.index import CANDIDATES, Audience, Entry, Place, Query

BATCH = 200
TRIES = 4
PAUSE_SECONDS = 0.5
SETTLE_TRIES = 30
TIMEOUT_SECONDS = 30
BEST_VERDICT = 4
PROFILE = "default"

_WORTH_RETRYING = (409, 422, 429, 503)
_CHANGED_MEANWHILE = (409, 412)

Send = Callable[[list[dict[str, Any]]], Awaitable[list[IndexingResult]]]


class AzureIndex:
    def __init__(
        self,
        endpoint: str,
        index: str,
        credential: AzureKeyCredential | AsyncTokenCredential,
        semantic: bool = False,
        on_unranked: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = f"{endpoint.strip().rstrip('/')}/{index}"
        self._index, self._semantic, self._on_unranked = index, semantic, on_unranked
        options: dict[str, Any] = {"retry_total": 3, "connection_timeout": 10, "read_timeout": TIMEOUT_SECONDS}
        self._documents = SearchClient(endpoint, index, credential, **options)
        self._indexes = SearchIndexClient(endpoint, credential, **options)
        self._fields: set[str] = set()

    async def close(self) -> None:
        await self._documents.close()
        await self._indexes.close()

    async def add(self, version: str, audience: Audience, entries: Sequence[Entry]) -> None:
        field = _vector_field(audience.model, len(entries[0].vector))
        with _explained():
            await self._ensure(field, len(entries[0].vector))
            for start in range(0, len(entries), BATCH):
                batch = enumerate(entries[start : start + BATCH], start)
                shared = {"version": version, "audience": audience.tags}
                rows = [{"id": f"{version}-{number}", **shared, **_row(entry, field)} for number, entry in batch]
                await _send(self._documents.upload_documents, rows)

    async def settle(self, version: str, count: int) -> None:
        """The service takes a moment to show a write, and the old version must answer until it does."""
        with _explained():
            for _ in range(SETTLE_TRIES):
                found = await self._documents.search(filter=f"version eq '{version}'", top=0, include_total_count=True)
                if await found.get_count() >= count:
                    return
                await asyncio.sleep(PAUSE_SECONDS)
        raise Unavailable("Azure AI Search is slow to show new passages, so the old version stays. Ingest again later.")

    async def remove(self, version: str, count: int) -> None:
        with _explained():
            for start in range(0, count, BATCH):
                keys = [{"id": f"{version}-{number}"} for number in range(start, min(start + BATCH, count))]
                try:
                    await _send(self._documents.delete_documents, keys)
                except ResourceNotFoundError:
                    return  # the version was stored in another index

    async def candidates(self, query: Query) -> dict[Place, float | None]:
        field = _vector_field(query.audience.model, len(query.vector))
        nearest = VectorizedQuery(vector=query.vector.tolist(), k_nearest_neighbors=CANDIDATES, fields=field)
        ranking = {
            "semantic_query": query.text,
            "semantic_configuration_name": PROFILE,
            "semantic_error_mode": "partial",
        }
        extra: dict[str, Any] = ranking if self._semantic else {}
        with _explained():
            results = await self._documents.search(
                search_text=" ".join(query.weights) or None,  # terms are letters and digits, never query syntax
                search_fields=["terms"],
                filter=f"audience/any(tag: search.in(tag, '{','.join(query.audience.tags)}', ','))",
                vector_queries=[nearest],
                vector_filter_mode="preFilter",
                select=["id"],
                top=2 * CANDIDATES,
                **extra,
            )
            found = {_place(row["id"]): _verdict(row) async for row in results}
        # A ranker that is busy, as Basic's is with two queries, answers without its verdicts.
        if self._semantic and found and all(verdict is None for verdict in found.values()):
            self._on_unranked()
        return found

    async def _ensure(self, field: str, size: int) -> None:
        """Create the index, or add this model's field: an existing field's length can never change."""
        for tries_left in reversed(range(TRIES)) if field not in self._fields else ():
            try:
                await self._define(field, size)
                break
            except HttpResponseError as error:
                if error.status_code not in _CHANGED_MEANWHILE or not tries_left:
                    raise
        self._fields.add(field)

    async def _define(self, field: str, size: int) -> None:
        vector = SearchField(
            name=field,
            type="Collection(Edm.Single)",
            searchable=True,
            retrievable=False,
            vector_search_dimensions=size,
            vector_search_profile_name=PROFILE,
        )
        try:
            index = await self._indexes.get_index(self._index)
        except ResourceNotFoundError:
            index = _definition(self._index)
            index.fields.append(vector)
            await self._indexes.create_index(index)
            return
        names = {each.name for each in index.fields}
        if not names >= {each.name for each in _definition(self._index).fields}:
            raise Misconfigured(f"The index {self._index!r} belongs to something else. Change CONSERJE_SEARCH_INDEX.")
        if field not in names:
            index.fields.append(vector)
            await self._indexes.create_or_update_index(index, match_condition=MatchConditions.IfNotModified)


def _definition(name: str) -> SearchIndex:
    # The service turns on every attribute that is not turned off.
    off = dict.fromkeys(("searchable", "filterable", "sortable", "facetable", "retrievable"), False)
    text = {**off, "type": "Edm.String"}
    priorities = {"titleField": {"fieldName": "title"}, "prioritizedContentFields": [{"fieldName": "text"}]}
    return SearchIndex(
        {
            "name": name,
            "fields": [
                {**text, "name": "id", "key": True, "retrievable": True},
                {**text, "name": "version", "filterable": True},
                {**off, "name": "audience", "type": "Collection(Edm.String)", "filterable": True},
                {**text, "name": "terms", "searchable": True, "analyzer": "whitespace"},
                {**text, "name": "title", "searchable": True, "retrievable": True},
                {**text, "name": "text", "searchable": True, "retrievable": True},
            ],
            "vectorSearch": {
                "algorithms": [{"name": PROFILE, "kind": "hnsw", "hnswParameters": {"metric": "cosine"}}],
                "profiles": [{"name": PROFILE, "algorithm": PROFILE}],
            },
            "semantic": {"configurations": [{"name": PROFILE, "prioritizedFields": priorities}]},
        }
    )


def _vector_field(model: str, size: int) -> str:
    return f"vector_{size}_{hashlib.sha256(model.encode()).hexdigest()[:8]}"


def _row(entry: Entry, field: str) -> dict[str, Any]:
    return {"title": entry.title, "text": entry.text, "terms": " ".join(entry.terms), field: entry.vector.tolist()}


def _place(id: str) -> Place:
    version, _, number = id.rpartition("-")
    return version, int(number)


def _verdict(row: dict[str, Any]) -> float | None:
    score = row.get("@search.reranker_score")
    return None if score is None else score / BEST_VERDICT


async def _send(send: Send, rows: list[dict[str, Any]]) -> None:
    """A batch that partly fails raises nothing, so every result is checked."""
    for attempt in range(TRIES):
        await asyncio.sleep(PAUSE_SECONDS * (2**attempt - 1))
        results = await send(rows)
        if fatal := [each for each in results if not each.succeeded and each.status_code not in _WORTH_RETRYING]:
            cause = f"HTTP {fatal[0].status_code}: {_line(fatal[0].error_message)}"
            raise Unavailable(f"Azure AI Search refused a passage ({cause}). Check the index, then ingest again.")
        done = {result.key for result in results if result.succeeded}
        if not (rows := [row for row in rows if row["id"] not in done]):
            return
    raise Unavailable("Azure AI Search is too busy to take every passage. Ingest again later.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except HttpResponseError as error:
        if error.status_code in (401, 403, None):
            raise Misconfigured("Azure AI Search refused access. Check CONSERJE_SEARCH_KEY or the roles.") from error
        cause = f"HTTP {error.status_code}: {_line(error.message)}"
        raise Unavailable(f"Azure AI Search failed ({cause}). Check the service and its index.") from error
    except AzureError as error:
        raise Unavailable("Azure AI Search cannot be reached. Check CONSERJE_SEARCH_ENDPOINT.") from error


def _line(message: str | None) -> str:
    return (message or "no reason given").splitlines()[0][:200]
