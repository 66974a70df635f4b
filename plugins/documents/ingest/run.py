"""One run of ingest: what goes in, for whom, and what comes out."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from plugins.base import Progress, silent
from plugins.base.errors import InvalidInput
from plugins.documents.catalog import Document
from plugins.documents.content import NothingToRead
from plugins.documents.ingest.folders import content_of, files_in, is_gone, printable
from plugins.documents.readers import EVERYONE, READERS_FILE, Readers, declared_readers
from plugins.documents.shelf import Shelf

LABEL = "Reading documents"
UNKNOWN_KIND = "This kind of file is not read."
NO_READERS = f"Nobody is named to read it. Give --readers, or put a {READERS_FILE} file in its folder."


@dataclass(frozen=True)
class Problem:
    source: str
    reason: str


@dataclass
class Summary:
    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    failed: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    """Files that went in, but not whole."""
    skipped: list[Problem] = field(default_factory=list)
    """Files of an unknown kind, and pictures with no text."""
    sample_removed: bool = False

    def count(self, changed: bool, existed: bool) -> None:
        self.added += not existed
        self.updated += existed and changed
        self.unchanged += not changed


@dataclass
class Ingestion:
    shelf: Shelf
    given: Readers | None
    default: Readers | None
    progress: Progress
    take_out_sample: Callable[[], Awaitable[bool]] | None = None
    """Called once a first file has proved readable, and before it is stored."""
    summary: Summary = field(default_factory=Summary)

    async def paths(self, roots: Sequence[Path]) -> None:
        """One file is in memory at a time."""
        roots = [root for root in dict.fromkeys(roots) if not set(root.parents) & set(roots)]
        total = sum(1 for root in roots for _ in files_in(root))
        files = (
            (root, file) for root in roots for file in files_in(root, self._unreadable, partial(self._unknown, root))
        )
        for done, (root, file) in enumerate(files):
            self.progress(LABEL, done, total)
            source = printable(file.relative_to(root if root != file else root.parent))
            await self.file(printable(file), source, file, partial(self._within, done, total))
        for root in filter(Path.is_dir, roots):
            await self._drop_deleted(root)

    async def file(self, key: str, source: str, file: Path, progress: Progress = silent) -> None:
        await self._take(key, source, lambda: content_of(file), lambda: declared_readers(file), progress)

    async def upload(self, name: str, data: bytes, progress: Progress) -> None:
        await self._take(f"upload:{name}", name, lambda: data, lambda: None, progress)

    async def replace(self, old: Document, name: str, data: bytes, progress: Progress) -> None:
        """The file takes the document's place, with its id and its readers. The sample's other documents stay."""
        self.take_out_sample = None
        await self._take(old.key, str(PurePosixPath(old.source).parent / name), lambda: data, lambda: None, progress)

    async def again(self, document: Document) -> None:
        """Read a stored document from its kept original."""
        if data := await self.shelf.catalog.original(document):
            await self._take(document.key, document.source, lambda: data, lambda: None, silent)

    async def _take(
        self,
        key: str,
        source: str,
        data: Callable[[], bytes],
        declared: Callable[[], Readers | None],
        progress: Progress,
    ) -> None:
        old, readers = await self.shelf.current(key), None
        try:
            readers = self._readers(declared(), old.readers if old else None)
            draft = await self.shelf.read(key, source, data(), readers, old)
        except InvalidInput as error:
            harmless = isinstance(error, NothingToRead) and not old and not key.startswith("upload:")
            (self.summary.skipped if harmless else self.summary.failed).append(Problem(source, str(error)))
            if old and readers and readers != old.readers:
                # The previous version stays, but not for those who have just lost the right to it.
                await self.shelf.redo(old, readers)
            return
        if draft:
            await self._make_room()
            await self.shelf.put(draft, progress)
            self.summary.warnings += [Problem(source, warning) for warning in draft.warnings]
        self.summary.count(changed=draft is not None, existed=old is not None)

    def _readers(self, declared: Readers | None, previous: Readers | None) -> Readers:
        """A restriction is never lifted by leaving something out."""
        restricted = declared if declared and EVERYONE not in declared else None
        if readers := restricted or self.given or declared or previous or self.default:
            return readers
        raise InvalidInput(NO_READERS)

    async def _drop_deleted(self, root: Path) -> None:
        # The key of a file whose name is not valid text is not its path.
        odd = {key for file in files_in(root) if (key := printable(file)) != file.as_posix()}
        async for key in self.shelf.catalog.keys_under(printable(root).rstrip("/") + "/"):
            if key not in odd and is_gone(Path(key)):
                await self.shelf.remove(key)
                self.summary.removed += 1

    async def _make_room(self) -> None:
        if take_out := self.take_out_sample:
            self.take_out_sample = None
            self.summary.sample_removed = await take_out()

    def _unknown(self, root: Path, file: Path) -> None:
        self.summary.skipped.append(Problem(printable(file.relative_to(root)), UNKNOWN_KIND))

    def _unreadable(self, error: OSError) -> None:
        reason = f"The folder cannot be opened ({error.strerror}). Check its permissions."
        self.summary.failed.append(Problem(printable(Path(error.filename)), reason))

    def _within(self, file: int, files: int, label: str, done: float = 0, total: float | None = None) -> None:
        self.progress(LABEL, file + done / (total or 1), files)
