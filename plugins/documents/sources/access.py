"""Asking SharePoint, as the employee and each time, whether they may open a file. On any doubt they may not."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from plugins.base import Caller, Credentials
from plugins.base.errors import ConserjeError, Forbidden, NotFound, Unavailable
from plugins.documents.catalog import Document
from plugins.documents.sources import KEY, PERMISSION
from plugins.documents.sources.records import Item, item_path
from plugins.documents.sources.store import Store

if TYPE_CHECKING:
    from plugins.documents.sources.graph import Graph

log = logging.getLogger("conserje")

CHECK_SECONDS = 10
_FIELDS = "$select=id,webUrl,file,deleted"


@dataclass
class Checked:
    allowed: dict[str, Document] = field(default_factory=dict)
    """By id. Those of a source have their `url` as it is now."""
    doubt: ConserjeError | None = None
    """Why some could not be checked."""


@dataclass(frozen=True)
class Access:
    store: Store
    connect: Callable[[], Awaitable[tuple[Graph, Credentials]]]

    async def check(self, caller: Caller, documents: Collection[Document], *, any_version: bool = False) -> Checked:
        """For documents whose readers include the caller. One that has no source passes as it is.

        The stored text must also be the version that the caller would get: it could be a draft, or hold what was
        struck out before they were let in. That does not matter to an answer which they have already had.
        """
        checked = Checked({each.id: each for each in documents if is_local(each)})
        remote = {each.key: each for each in documents if not is_local(each)}
        if not remote or not caller.id:  # a whole group has no access of its own
            return checked
        origins = await self.store.origins(remote)
        try:
            graph, credentials = await self.connect()
            token = await credentials.token(caller, [PERMISSION])
        except ConserjeError as error:
            return _doubted(checked, error)
        replies = await asyncio.gather(*(_open(graph, token, drive, id) for drive, id, _ in origins.values()))
        for (key, (_, id, stored)), reply in zip(origins.items(), replies, strict=True):
            if isinstance(reply, ConserjeError):
                _doubted(checked, reply)
            elif reply and reply.id == id and (any_version or not reply.differs_from(stored)):
                url = reply.url if reply.url.startswith("https://") else None
                checked.allowed[remote[key].id] = replace(remote[key], url=url)
        return checked


def is_local(document: Document) -> bool:
    return not document.key.startswith(KEY)


async def _open(graph: Graph, token: str, drive: str, id: str) -> Item | ConserjeError | None:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            item = await graph.get(token, f"{item_path(drive, id)}?{_FIELDS}", Item)
    except (Forbidden, NotFound):
        return None
    except TimeoutError:
        return Unavailable("SharePoint did not answer in time. Try again shortly.")
    except ConserjeError as error:
        return error
    return item if item.deleted is None else None


def _doubted(checked: Checked, error: ConserjeError) -> Checked:
    if checked.doubt is None:
        log.warning("Access to a file in SharePoint could not be checked, so it was left out: %s", error)
        checked.doubt = error
    return checked
