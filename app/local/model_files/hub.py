"""Files from a model hub: resumed when interrupted, and used only once their checksum holds."""

import asyncio
import hashlib
import os
import re
import shutil
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import truststore

from app.core.failures import DiskFull
from app.local.files import make_folder
from plugins.base import Progress
from plugins.base.errors import Unavailable

DEFAULT_HUB = "https://huggingface.co"
TIMEOUT = httpx.Timeout(300, connect=20)
ATTEMPTS = 4
PAUSE_SECONDS = 1.0
_CHECKSUM = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class NotServed(Unavailable):
    """The hub answered, and will not give this file."""

    def __init__(self, what: str, status: int) -> None:
        remedy = "Check CONSERJE_MODEL, HF_ENDPOINT and HF_TOKEN."
        super().__init__(f"The model hub does not serve {what} (HTTP {status}). {remedy}")
        self.status = status


@dataclass(frozen=True)
class HubFile:
    name: str
    url: str
    size: int
    checksum: str
    """SHA-256 for a large file; for a small one, its id in Git."""

    def matches(self, path: Path) -> bool:
        digest = hashlib.sha256() if len(self.checksum) == 64 else hashlib.sha1(b"blob %d\0" % self.size)
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest() == self.checksum


class Repository:
    def __init__(self, name: str, client: httpx.AsyncClient, progress: Progress) -> None:
        self.name, self._client, self._progress = name, client, progress

    async def find(self, name: str) -> HubFile:
        url = f"{(os.environ.get('HF_ENDPOINT') or DEFAULT_HUB).rstrip('/')}/{self.name}/resolve/main/{name}"
        response = await self._client.head(url)
        if response.status_code in (401, 403, 404, 410, 451):
            raise NotServed(f"{name} of {self.name}", response.status_code)
        response.raise_for_status()
        # The hub states a large file's checksum in its redirect; the store behind it has tags of its own.
        headers = next((r.headers for r in response.history if "x-linked-etag" in r.headers), response.headers)
        checksum = headers.get("x-linked-etag", headers.get("etag", "")).removeprefix("W/").strip('"')
        size = headers.get("x-linked-size", response.headers.get("content-length", ""))
        if not _CHECKSUM.fullmatch(checksum) or not size.isdecimal():
            raise Unavailable(f"The model hub gave no checksum or size for {name} of {self.name}. Check HF_ENDPOINT.")
        return HubFile(name, url, int(size), checksum)

    async def download(self, files: Sequence[HubFile], folder: Path, *, quietly: bool = False) -> None:
        make_folder(folder)
        total, before = sum(file.size for file in files), 0
        label = f"Downloading {self.name} ({readable(total)})"

        def report(done: int) -> None:
            if not quietly:
                self._progress(label, before + done, total)

        for file in files:
            await self._download(file, folder / Path(file.name).name, report)
            before += file.size

    async def _download(self, file: HubFile, path: Path, report: Callable[[int], None]) -> None:
        if path.exists() and await asyncio.to_thread(file.matches, path):
            return
        part = path.with_name(f"{file.checksum}.part")
        part.touch()
        if shutil.disk_usage(part).free < (needed := file.size - part.stat().st_size):
            raise DiskFull(f"{self.name} needs {readable(needed)} more. Free some space, or move CONSERJE_CACHE.")
        await self._complete(file, part, report)
        if not await asyncio.to_thread(file.matches, part):
            part.unlink()
            raise Unavailable(f"{file.name} of {self.name} arrived damaged, and was discarded. Try again.")
        part.replace(path)

    async def _complete(self, file: HubFile, part: Path, report: Callable[[int], None]) -> None:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                if part.stat().st_size < file.size:
                    await self._resume(file, part, report)
                return
            except httpx.HTTPError:
                if attempt == ATTEMPTS:
                    raise
                await asyncio.sleep(PAUSE_SECONDS * attempt)

    async def _resume(self, file: HubFile, part: Path, report: Callable[[int], None]) -> None:
        start = part.stat().st_size
        async with self._client.stream("GET", file.url, headers={"Range": f"bytes={start}-"} if start else {}) as reply:
            reply.raise_for_status()
            with part.open("ab" if reply.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as target:
                report(target.tell())
                async for chunk in reply.aiter_bytes():
                    target.write(chunk)
                    report(target.tell())
                    if target.tell() > file.size:
                        break
                target.flush()
                await asyncio.to_thread(os.fsync, target.fileno())


@asynccontextmanager
async def open_repository(name: str, progress: Progress) -> AsyncIterator[Repository]:
    headers = {"Accept-Encoding": "identity"}
    if token := os.environ.get("HF_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        async with httpx.AsyncClient(headers=headers, verify=trust, timeout=TIMEOUT, follow_redirects=True) as client:
            yield Repository(name, client, progress)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        status = isinstance(error, httpx.HTTPStatusError) and f"HTTP {error.response.status_code}"
        cause = status or str(error) or type(error).__name__
        raise Unavailable(
            f"Cannot download {name} ({cause}). Check the network and HF_ENDPOINT, then try again: it will resume."
        ) from error


def readable(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
