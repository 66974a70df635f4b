"""Routes for operators and auditors."""

from contextlib import aclosing
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from app.channels.web import bodies
from app.channels.web.asker import Auditor, Operator, Serving
from app.channels.web.sources import Listed
from app.identity.importing import Imported, import_people
from app.store.audit import AuditTrail, Verification
from plugins.base import Record, State
from plugins.base.errors import InvalidInput, NotFound
from plugins.documents.formats import MAX_BYTES
from plugins.documents.ingestion import Summary

PEOPLE_BYTES = 20_000_000

routes = APIRouter(prefix="/api", tags=["operating"])
_FILE: dict[str, Any] = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class AuditQuery(BaseModel):
    proposal: str | None = None
    run: str | None = None
    user: str | None = Field(default=None, description="An address or an id.")
    event: str | None = None
    tool: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    limit: int = Field(default=200, ge=1, le=5000)


class AuditRecords(Record):
    records: list[State]
    truncated: bool


@routes.put("/documents/{name}", response_model=Summary, openapi_extra=_FILE)
async def put_document(
    name: str, request: Request, _: Operator, server: Serving, readers: Annotated[list[str] | None, Query()] = None
) -> Summary | JSONResponse:
    """Add the body as a document, or replace the upload of the same name."""
    async with server.uploading:
        data = await bodies.read(request, MAX_BYTES, bodies.UPLOAD_SECONDS)
        summary = await (await server.library()).upload(name, data, readers)
    for failure in summary.failed:
        return JSONResponse({"error": {"code": InvalidInput.code, "message": failure.reason}, **asdict(summary)}, 422)
    return summary


@routes.delete("/documents/{document_id}")
async def delete_document(document_id: str, _: Operator, server: Serving) -> Listed:
    shelf = (await server.library()).shelf
    if (document := await shelf.catalog.get(document_id)) is None:
        raise NotFound(f"There is no document {document_id!r}. GET /api/documents lists their ids.")
    await shelf.remove(document.key)
    return Listed.of(document)


@routes.put("/people", openapi_extra=_FILE)
async def put_people(request: Request, _: Operator, server: Serving, complete: bool = False) -> Imported:
    """Add or update employees from a CSV or XLSX body. With `complete`, whoever it leaves out is deactivated."""
    async with server.uploading:
        data = await bodies.read(request, PEOPLE_BYTES, bodies.UPLOAD_SECONDS)
        return await import_people(server.resources.pool, "people", data, complete=complete)


@routes.get("/audit")
async def find_audit(query: Annotated[AuditQuery, Query()], _: Auditor, server: Serving) -> AuditRecords:
    """Records that match every given field, oldest first."""
    fields = query.model_dump(exclude={"since", "until", "limit"})
    if query.user and "@" in query.user:
        fields["user"] = (await server.identities.people.find(query.user)).id
    found: Any = AuditTrail(server.resources.pool).find(since=_utc(query.since), until=_utc(query.until), **fields)
    records: list[State] = []
    async with aclosing(found):
        async for record in found:
            if len(records) == query.limit:
                return AuditRecords(records=records, truncated=True)
            records.append(record)
    return AuditRecords(records=records, truncated=False)


@routes.get("/audit/verify")
async def verify_audit(_: Auditor, server: Serving, head: str | None = None) -> Verification:
    """Recompute the hash chain. `head` is one from an earlier check, which must still be in it."""
    return await AuditTrail(server.resources.pool).verify(head)


def _utc(moment: datetime | None) -> datetime | None:
    try:
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except OverflowError as error:
        raise InvalidInput(f"{moment} is out of range. Give a later or an earlier time.") from error
