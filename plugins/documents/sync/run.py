"""One sync of one source: the tree is brought up to date, and then the documents are made equal to it.

The second step compares two stored states, so it needs no memory of where an interrupted sync had got to.
"""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from plugins.base.errors import Conflict, Forbidden, InvalidInput, NotFound, Refused, Unavailable
from plugins.documents import formats
from plugins.documents.catalog import Document
from plugins.documents.content import NothingToRead, OcrOutage
from plugins.documents.ingest.folders import is_meant
from plugins.documents.ingest.run import UNKNOWN_KIND, Problem, Summary
from plugins.documents.library import Library
from plugins.documents.shelf import Draft, Shelf
from plugins.documents.sources.graph import Crawler
from plugins.documents.sources.records import Expired, Item, Page, Throttled, drive_path, item_path
from plugins.documents.sources.store import File, Source, Store

MAX_RESTARTS = 2
MAX_READINGS = 3
MAX_FAULTS_IN_A_ROW = 5
HARMLESS = ""
"""Stored as the problem of a picture with no text, which is skipped and has not failed."""
LABELLED = "Its sensitivity label encrypts it. Give it a label without encryption, or leave it out."
_COMPOUND_FILE, _PROTECTED_OFFICE = b"\xd0\xcf\x11\xe0", "DRMEncrypted".encode("utf-16-le")


@dataclass
class Sync:
    source: Source
    store: Store
    crawler: Crawler
    library: Library
    summary: Summary
    _faults: int = 0

    @property
    def shelf(self) -> Shelf:
        return self.library.shelf

    async def run(self) -> None:
        await self._list_changes()
        listed = await self.store.files(self.source)
        if listed is None:
            # Only Graph's own word that it is gone empties a source.
            await self._confirm_deleted()
        files = [file for file in listed or () if all(map(is_meant, file.path.split("/")))]
        stored = {each.key: each for each in await self.shelf.catalog.under(self.source.prefix)}
        for key in stored.keys() - {self._key(file) for file in files if formats.is_document(file.path)}:
            await self._remove(key)
        for done, file in enumerate(files):
            self.library.progress("Syncing documents", done, len(files))
            await self._bring(file, stored.get(self._key(file)))
        await self.shelf.sweep()
        if listed is None:
            raise NotFound("Its folder has been deleted. Restore it, or run `conserje sources remove`.")

    async def _list_changes(self) -> None:
        start = f"{drive_path(self.source.drive)}/root/delta"
        link, restarts, seen = self.source.link or start, 0, 0
        while True:
            self.library.progress(f"Listing changes ({seen:,})")
            try:
                page = await self.crawler.get(link, Page[Item])
            except Refused as error:
                if (restarts := restarts + 1) > MAX_RESTARTS:
                    raise
                link = (error.restart if isinstance(error, Expired) else None) or start
                await self.store.restart(self.source, link)
                continue
            if not (page.next_link or page.delta_link) or page.next_link == link:
                raise Unavailable("SharePoint's list of changes broke off. Try again shortly.")
            await self.store.apply(self.source, page)
            if not page.next_link:
                return
            link, seen = page.next_link, seen + len(page.value)

    async def _confirm_deleted(self) -> None:
        try:
            await self.crawler.get(item_path(self.source.drive, self.source.folder), Item)
        except NotFound:
            return
        await self.store.restart(self.source, f"{drive_path(self.source.drive)}/root/delta")
        raise Unavailable("SharePoint's listing left out the folder itself. Try again shortly.")

    async def _bring(self, file: File, old: Document | None) -> None:
        known = file.taken == file.version
        if not formats.is_document(file.path):
            self.summary.skipped.append(Problem(file.path, UNKNOWN_KIND))
        elif known and file.problem is not None:
            self._report(file, file.problem)
        elif known and old and (old.source, old.readers) == (file.path, self.source.readers):
            self.summary.unchanged += 1
        else:
            current = await self.store.get(self.source.id)
            if current is None or current.removed:
                raise Conflict("The source was removed during its sync.")
            await self._take(file, old, kept=known)

    async def _take(self, file: File, old: Document | None, kept: bool) -> None:
        """With `kept`, only its name, its place or its readers have changed, and nothing is downloaded."""
        await self.shelf.catalog.abandon(self._key(file))
        if kept and old and PurePosixPath(old.source).name == PurePosixPath(file.path).name:
            await self.shelf.redo(old, self.source.readers, file.path)
            self.summary.updated += 1
            return
        try:
            data = await (self.shelf.catalog.original(old) if kept and old else self._download(file))
            draft = None if data is None else await self._read(file, data)
        except OcrOutage as error:
            self._report(file, str(error))
            draft = None
        except InvalidInput as error:
            await self._refuse(file, old, HARMLESS if isinstance(error, NothingToRead) else str(error))
            return
        if draft:
            await self._put(file, replace(draft, replaces=old), kept)
        elif old and old.readers != self.source.readers:
            # The previous version stays, but not for those who have just lost the right to it.
            await self.shelf.redo(old, self.source.readers)

    async def _read(self, file: File, data: bytes) -> Draft | None:
        """A file that kills the process must not do so at every sync."""
        try:
            if await self.store.count_reading(self.source, file, ended=False) > MAX_READINGS:
                raise InvalidInput("Reading it was interrupted several times. Split it, or sync with --retry.")
            return await self.shelf.read(self._key(file), file.path, data, self.source.readers, None)
        finally:
            await self.store.count_reading(self.source, file, ended=True)

    async def _put(self, file: File, draft: Draft, kept: bool) -> None:
        if self.library.sample:
            self.summary.sample_removed |= await self.library.sample.take_out()
        if not kept:  # after a crash, it must not pass for either version
            await self.store.settle(self.source, file, None)
        await self.shelf.put(draft)
        await self.store.settle(self.source, file, file.version)
        self.summary.warnings += [Problem(file.path, warning) for warning in draft.warnings]
        self.summary.count(changed=True, existed=draft.replaces is not None)

    async def _refuse(self, file: File, old: Document | None, problem: str) -> None:
        """Unlike an ingested file's, the previous version goes: it is no longer what the link would open."""
        if old:
            await self._remove(old.key)
        await self.store.settle(self.source, file, file.version, problem)
        self._report(file, problem)

    async def _download(self, file: File) -> bytes | None:
        """None if this file cannot be had now. The others go on, and the next sync tries it again."""
        formats.check_size(file.size)
        try:
            data = await self.crawler.download(f"{item_path(self.source.drive, file.id)}/content")
        except (Forbidden, NotFound, Refused, Unavailable) as error:
            self._faults += isinstance(error, Unavailable)
            if isinstance(error, Throttled) or self._faults >= MAX_FAULTS_IN_A_ROW:
                raise
            self._report(file, str(error))
            return None
        self._faults = 0
        if _is_labelled(data):
            raise InvalidInput(LABELLED)
        return data

    async def _remove(self, key: str) -> None:
        await self.shelf.remove(key)
        self.summary.removed += 1

    def _report(self, file: File, problem: str) -> None:
        if problem == HARMLESS:
            self.summary.skipped.append(Problem(file.path, "It holds no text."))
        else:
            self.summary.failed.append(Problem(file.path, problem))

    def _key(self, file: File) -> str:
        return self.source.prefix + file.id


def _is_labelled(data: bytes) -> bool:
    """Such a PDF opens like any other, and shows only a cover that says it is protected."""
    if data.startswith(b"%PDF"):
        return b"/MicrosoftIRMServices" in data
    return data.startswith(_COMPOUND_FILE) and _PROTECTED_OFFICE in data
