"""What an administrator, or the server's schedule, does with sources."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from urllib.parse import unquote

from plugins.base.errors import Conflict, ConserjeError, InvalidInput, NotFound
from plugins.documents.ingest.run import Problem, Summary
from plugins.documents.library import Library
from plugins.documents.readers import EVERYONE, readers_of
from plugins.documents.sources.records import Throttled
from plugins.documents.sources.store import Source, Store, id_of

if TYPE_CHECKING:
    from plugins.documents.sources.graph import Crawler

SYNC_SECONDS = 300
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Status:
    id: str
    url: str
    readers: list[str]
    documents: int
    synced_at: datetime | None
    error: str | None
    failed: list[Problem]


@dataclass(frozen=True)
class Sources:
    store: Store
    library: Library
    crawler: Callable[[], Awaitable[Crawler]]
    """Made when it is first needed: the SDK is slow to import, and listing or removing needs no sign-in."""

    async def add(self, url: str, readers: Iterable[str] | None) -> Status:
        """Adding the same folder again changes its readers."""
        from plugins.documents.sources.addresses import locate, parse

        given, _ = None if readers is None else readers_of(readers), parse(url.strip())
        folder = await locate(await self.crawler(), url)
        old = await self.store.get(id_of(folder.drive, folder.id))
        if not (chosen := given or (old.readers if old else self.library.default_readers)):
            raise InvalidInput(f"Nobody is named to read it. Give --readers: groups, addresses or `{EVERYONE}`.")
        return await self._status(await self.store.add(folder.url, folder.drive, folder.id, chosen))

    async def statuses(self) -> list[Status]:
        return [await self._status(source) for source in await self.store.all()]

    async def sync(self, name: str | None = None, *, retry: bool = False) -> Summary:
        """A source that fails is listed among the failures, and the others go on."""
        summary = Summary()
        for source in [await self._named(name)] if name else await self.store.all():
            await self._sync(source, summary, retry)
        return summary

    async def sync_due(self) -> Summary:
        summary = Summary()
        for source in await self.store.due(SYNC_SECONDS):
            if not source.wait:
                await self._sync(source, summary, retry=False)
        return summary

    async def remove(self, name: str) -> Status:
        """Its documents are hidden at once. A sync that is under way stops at its next file."""
        status = await self._status(source := await self._named(name))
        await self.store.mark_removed(source)
        while True:
            async with self.store.alone(source) as alone:
                if alone:
                    await self._empty(source)
                    return status
            await asyncio.sleep(POLL_SECONDS)

    async def _sync(self, source: Source, summary: Summary, retry: bool) -> None:
        try:
            async with self.store.alone(source) as alone:
                if not alone:
                    raise Conflict("Another process is syncing it now. Wait for that to end.")
                if current := await self.store.get(source.id):
                    await (self._empty(current) if current.removed else self._run(current, summary, retry))
        except ConserjeError as error:
            summary.failed.append(Problem(source.url, str(error)))

    async def _run(self, source: Source, summary: Summary, retry: bool) -> None:
        if source.wait:
            raise Throttled(int(source.wait) + 1)
        if retry:
            await self.store.forget_problems(source)
        try:
            crawler = await self.crawler()
            from plugins.documents.sync.run import Sync

            await Sync(source, self.store, crawler, self.library, summary).run()
        except ConserjeError as error:
            await self.store.finish(source, str(error), error.retry_after if isinstance(error, Throttled) else 0)
            raise
        await self.store.finish(source, None)

    async def _empty(self, source: Source) -> None:
        async for key in self.library.shelf.catalog.keys_under(source.prefix):
            await self.library.shelf.remove(key)
        await self.store.delete(source)

    async def _named(self, name: str) -> Source:
        """By id or address. Any other spelling of the address, or a folder's new one, is put to Graph."""
        sources = await self.store.all()
        for source in sources:
            if _plain(name) in (source.id, _plain(source.url)):
                return source
        if sources and name.startswith("https://"):
            from plugins.documents.sources.addresses import locate

            folder = await locate(await self.crawler(), name)
            if found := await self.store.get(id_of(folder.drive, folder.id)):
                return found
        raise NotFound(f"There is no source {name[:200]!r}. `conserje sources list` shows those there are.")

    async def _status(self, source: Source) -> Status:
        files = await self.store.files(source) or ()
        failed = [Problem(file.path, file.problem) for file in files if file.problem]
        documents = len(await self.library.shelf.catalog.under(source.prefix))
        return Status(source.id, source.url, sorted(source.readers), documents, source.synced_at, source.error, failed)


def _plain(url: str) -> str:
    return unquote(url).strip().rstrip("/").casefold()
