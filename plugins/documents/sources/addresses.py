"""From an address, as people copy it from a browser or a sharing dialog, to a drive and a folder in it."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, unquote, urlsplit

from plugins.base.errors import InvalidInput, NotFound
from plugins.documents.sources.graph import Crawler
from plugins.documents.sources.records import Item, Page, Place, drive_path

MAX_URL = 2_000
COLLECTIONS = ("sites", "teams", "personal")
_SHARED = re.compile(r"/:\w+:/(?P<kind>\w)(?P<path>/.*)")
_VIEW = re.compile(r"(/forms)?/[^/]+\.aspx$|/_layouts/.*", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?")


@dataclass(frozen=True)
class Folder:
    drive: str
    id: str
    url: str


def parse(url: str) -> tuple[str, list[str] | None]:
    """The host and the names on the path. A sharing link that hides its path has none."""
    wrong = InvalidInput("That is not the address of a library or folder. Copy it from the browser, with its https://.")
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise wrong from error
    if parts.scheme != "https" or not _HOST.fullmatch(host := parts.hostname or "") or len(url) > MAX_URL:
        raise wrong
    shared = _SHARED.fullmatch(parts.path)
    if shared and shared["kind"] != "r":
        return host, None
    # A view of a library keeps the open folder in its query.
    query = {name.lower(): values[0] for name, values in parse_qs(parts.query).items()}
    opened = query.get("id") or query.get("rootfolder") or ""
    path = opened if opened.startswith("/") else _VIEW.sub("", unquote(shared["path"] if shared else parts.path))
    if {".", ".."} & set(names := _names(path)) or "\0" in path:
        raise wrong
    return host, names


async def locate(crawler: Crawler, url: str) -> Folder:
    host, names = parse(url := url.strip())
    if names is None:
        link = base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
        drive, path = None, f"/shares/u!{link}/driveItem"
    else:
        drive, inside = await _library(crawler, host, names)
        path = f"{drive_path(drive)}/root" + (f":/{quote('/'.join(inside))}" if inside else "")
    try:
        item = await crawler.get(path, Item)
    except NotFound as error:
        raise NotFound("There is no such folder. Open it in a browser, and copy its address again.") from error
    if item.file is not None or not (drive := drive or item.drive):
        raise InvalidInput(f"{item.name} is not a folder. Give the address of the folder that holds it.")
    return Folder(drive, item.id, item.url or url)


async def _library(crawler: Crawler, host: str, names: list[str]) -> tuple[str, list[str]]:
    """The drive, and the path within it. Only trying tells a subsite's name from a library's."""
    first = 2 if names[1:] and names[0].lower() in COLLECTIONS else 0
    wanted, drives = [name.casefold() for name in names], list[Place]()
    with suppress(NotFound):
        for depth in range(first, len(names) + 1):
            site = f"/sites/{host}" + (f":/{quote('/'.join(names[:depth]))}" if depth else "")
            drives = await _drives(crawler, await crawler.get(site, Place))
            for drive in drives:
                # By its address, since a library's name is translated.
                own = _names(unquote(urlsplit(drive.url).path).casefold())
                if own and wanted[: len(own)] == own:
                    return drive.id, names[len(own) :]
    if not drives:
        raise NotFound("There is no such site, or it has no libraries. Copy a library's address from the browser.")
    raise NotFound(f"That address names no library. The site has {', '.join(drive.url for drive in drives)}")


async def _drives(crawler: Crawler, site: Place) -> list[Place]:
    drives: list[Place] = []
    link: str | None = f"/sites/{quote(site.id, safe=',')}/drives"
    while link:
        page = await crawler.get(link, Page[Place])
        drives, link = drives + page.value, page.next_link
    return drives


def _names(path: str) -> list[str]:
    return [name for name in path.split("/") if name]
