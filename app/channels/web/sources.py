"""Documents and company data: searching them, and opening what an answer cites."""

from collections.abc import AsyncIterator
from datetime import date
from typing import Annotated, Self
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, JsonValue

from app.channels.web.asker import Asker, Counted, Serving
from app.core.results import Citation
from app.wiring.data import database
from app.wiring.server import Server
from plugins.base import Caller, Record
from plugins.base.errors import InvalidInput, NotFound
from plugins.data.sql.export import Export, Format
from plugins.documents.catalog import Document
from plugins.documents.library import DEFAULT_TOP, Library, Match

SHOWN_PASSAGES = 2000

routes = APIRouter(prefix="/api", tags=["sources"])


class Statement(BaseModel):
    query: str


class Rows(Record):
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    truncated: bool
    partial: bool
    """The caller may see only some rows of a table that it reads."""


class Named(Record):
    id: str
    source: str
    title: str
    dated: date | None


class Listed(Named):
    passages: int

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(**{name: getattr(document, name) for name in cls.model_fields})


class Passage(Record):
    page: int | None
    section: str
    text: str


class Contents(Named):
    url: str | None
    passages: list[Passage]
    truncated: bool


class Source(Record):
    citation: Citation
    document: Contents | None


@routes.get("/search")
async def search(q: str, caller: Counted, server: Serving, top: int = DEFAULT_TOP) -> list[Match]:
    return await (await server.library()).search(caller, q, top)


@routes.post("/sql")
async def sql(body: Statement, caller: Counted, server: Serving) -> Rows:
    """One SELECT, through the data specialist's guard and role."""
    result = await (await database(server.resources)).query(caller, body.query)
    return Rows(
        columns=result.columns, rows=result.plain_rows(caller), truncated=result.truncated, partial=result.partial
    )


@routes.get("/documents")
async def list_documents(caller: Asker, server: Serving) -> list[Listed]:
    """Those that the caller may read."""
    return [Listed.of(document) for document in await (await server.library()).documents(caller)]


@routes.get("/documents/{document_id}")
async def get_document(document_id: str, caller: Counted, server: Serving) -> Contents:
    return await _contents(*await _find(server, caller, document_id))


@routes.get("/documents/{document_id}/original", response_class=Response)
async def get_original(document_id: str, caller: Counted, server: Serving) -> Response:
    library, document = await _find(server, caller, document_id)
    original = await library.open(caller, document.id)
    return Response(original.data, media_type="application/octet-stream", headers=_attachment(original.name))


@routes.get("/runs/{run_id}/citations/{n}")
async def get_citation(run_id: str, n: int, caller: Counted, server: Serving) -> Source:
    """A citation, with its document as that now is."""
    citation = await _citation(server, caller, run_id, n)
    if citation.kind != "document":
        return Source(citation=citation, document=None)
    return Source(citation=citation, document=await _contents(*await _find(server, caller, citation.ref or "")))


@routes.get("/runs/{run_id}/citations/{n}/original", response_class=Response)
async def get_cited_original(run_id: str, n: int, caller: Counted, server: Serving) -> Response:
    return await get_original((await _citation(server, caller, run_id, n)).ref or "", caller, server)


@routes.get("/runs/{run_id}/citations/{n}/export", response_class=StreamingResponse)
async def export_citation(
    run_id: str,
    n: int,
    caller: Counted,
    server: Serving,
    kind: Annotated[Format, Query(alias="format")] = "csv",
    captioned: Annotated[bool, Query(description="Head the columns as the answer does, with their units.")] = False,
) -> StreamingResponse:
    """Every row of a cited query, which runs again as the caller."""
    citation = await _citation(server, caller, run_id, n)
    if not citation.sql:
        raise InvalidInput(f"Citation {n} is not a query, so it has no rows to export.")
    export = Export(
        await database(server.resources), caller, citation.sql, kind, caption=citation.caption if captioned else None
    )
    chunks = await _begun(aiter(export))
    return StreamingResponse(chunks, media_type=export.media_type, headers=_attachment(f"conserje-{run_id}-{n}.{kind}"))


async def _citation(server: Server, caller: Caller, run_id: str, n: int) -> Citation:
    answer = (await server.assistant.archive.exchange(caller, run_id)).answer
    for citation in answer.citations if answer else ():
        if citation.n == n:
            return citation
    raise NotFound(f"That answer has no citation {n}, or you may no longer read it.")


async def _find(server: Server, caller: Caller, document_id: str) -> tuple[Library, Document]:
    async for library in server.libraries():
        if document := await library.readable(caller, document_id):
            return library, document
    raise NotFound("There is no such document, or you may no longer read it.")


async def _contents(library: Library, document: Document) -> Contents:
    stored = await library.shelf.catalog.passages_of(document, limit=SHOWN_PASSAGES)
    return Contents(
        **Listed.of(document).model_dump(exclude={"passages"}),
        url=document.url,
        passages=[Passage(page=s.passage.page, section=s.passage.section, text=s.passage.text) for s in stored],
        truncated=document.passages > len(stored),
    )


async def _begun(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Fetch the first chunk now, while a refusal can still have its status."""
    first = await anext(chunks, b"")

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    return whole()


def _attachment(name: str) -> dict[str, str]:
    plain = "".join(c if c.isascii() and (c.isalnum() or c in ".-") else "_" for c in name)
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"}
