"""Files that are whole or absent, and locks that keep two commands from making the same one."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import BinaryIO

LOCK_POLL_SECONDS = 0.1
MAX_LOG_BYTES = 5_000_000


def make_folder(folder: Path, mode: int = 0o755) -> None:
    """Create what is missing, whatever the umask. A folder that exists keeps its permissions."""
    if folder.is_dir():
        return
    make_folder(folder.parent)
    try:
        folder.mkdir(mode)
    except FileExistsError:
        if not folder.is_dir():
            raise
    else:
        folder.chmod(mode)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the path's place only once it is complete and on disk. The caller holds a lock."""
    draft = path.with_name(f"{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_secret(path: Path, text: str) -> None:
    with replacing(path) as draft, open(draft, "x", encoding="utf-8", opener=private) as file:
        file.write(text)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def open_log(path: Path) -> BinaryIO:
    """For a process that is about to start. A log that has grown large is set aside first."""
    if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
        path.replace(path.with_suffix(".old"))
    return open(path, "ab", opener=private)


@asynccontextmanager
async def locked(path: Path, waiting: Callable[[], None]) -> AsyncIterator[None]:
    from filelock import FileLock, Timeout

    make_folder(path.parent)
    lock = FileLock(path, blocking=False)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            waiting()
            await asyncio.sleep(LOCK_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()
