"""Routes for operators and auditors."""

import re
import time
from contextlib import aclosing
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from app.channels.web import bodies, errors
from app.channels.web.asker import Auditor, Operator, Serving
from app.channels.web.shapes import UploadReply
from app.channels.web.sources import Listed
from app.core.views import Verification
from app.identity.importing import Imported
from plugins.base import Record, State
from plugins.base.errors import Conflict, InvalidInput, NotFound
from plugins.documents.formats import MAX_BYTES
from plugins.documents.ingest.run import Summary

PEOPLE_BYTES = 20_000_000
REPLY_SECONDS = 200
"""Azure's ingress ends a request at 240 s."""

routes = APIRouter(prefix="/api", tags=["operating"])
_FILE: dict[str, Any] = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class AuditQuery(BaseModel):
    # A misspelt filter would otherwise match every record.
    model_config = ConfigDict(extra="forbid")

    proposal: str | None = None
    run: str | None = None
    trace: str | None = None
    user: str | None = Field(default=None, description="An address or an id.")
    event: str | None = None
    agent: str | None = None
    tool: str | None = None
    decision: str | None = None
    outcome: str | None = None
    since: str | None = Field(default=None, description="A date or a time in ISO 8601; UTC unless it says otherwise.")
    until: str | None = Field(default=None, description="Likewise. A date includes its whole day.")
    limit: int = Field(default=200, ge=1, le=5000)


class AuditRecords(Record):
    records: list[State]
    truncated: bool


@routes.put("/documents/{name}", response_model=Summary, responses={202: {"model": UploadReply}}, openapi_extra=_FILE)
async def put_document(
    name: str,
    request: Request,
    caller: Operator,
    server: Serving,
    readers: Annotated[list[str] | None, Query()] = None,
    replaces: Annotated[str | None, Query(description="The id of a document whose place it takes.")] = None,
    prefer: Annotated[list[str] | None, Header(description="With `respond-async`, the reply is a job.")] = None,
) -> Summary | JSONResponse:
    """Add the body as a document, or replace the upload of the same name. If that takes long, the reply is a job."""
    at_once = "respond-async" in re.split(r"[\s,;]+", ",".join(prefer or ()).lower())
    deadline = time.monotonic() + (0 if at_once else REPLY_SECONDS)
    async with server.uploading:
        id = await server.uploads.submit(
            caller, name, await bodies.read(request, MAX_BYTES, bodies.UPLOAD_SECONDS), readers, replaces
        )
    upload = await server.uploads.wait(
        caller, id, lambda: time.monotonic() < deadline and not server.worker.draining.is_set()
    )
    if at_once or not upload.finished:
        headers = {"Location": f"/api/jobs/{id}"} | ({"Preference-Applied": "respond-async"} if at_once else {})
        return JSONResponse(UploadReply.of(upload).model_dump(mode="json"), 202, headers)
    if upload.summary is None:
        assert upload.error
        return errors.response(upload.error, request)
    for failure in upload.summary.failed:
        return JSONResponse(
            {"error": {"code": InvalidInput.code, "message": failure.reason}, **asdict(upload.summary)}, 422
        )
    return upload.summary


@routes.delete("/documents/{name}")
async def delete_document(name: str, operator: Operator, server: Serving) -> Listed:
    """By id, or by name."""
    library = await server.library()
    found = [document for document in await library.documents(None) if name in (document.id, document.source)]
    if not found:
        raise NotFound(f"There is no document {name!r}. Give its id, or the name that it was uploaded with.")
    if len(found) > 1:
        raise Conflict(f"Several documents are named {name!r}. Give an id: {', '.join(each.id for each in found)}.")
    await server.operations.record(operator, "remove_document", source=found[0].source)
    await library.shelf.remove(found[0].key)
    return Listed.of(found[0])


@routes.put("/people", openapi_extra=_FILE)
async def put_people(request: Request, operator: Operator, server: Serving, complete: bool = False) -> Imported:
    """Add or update employees from a CSV or XLSX body. With `complete`, whoever it leaves out is deactivated."""
    async with server.uploading:
        data = await bodies.read(request, PEOPLE_BYTES, bodies.UPLOAD_SECONDS)
        imported = await server.operations.import_people("people", data, complete=complete)
    await server.operations.record(operator, "import_people", complete=complete)
    return imported


@routes.get("/audit")
async def find_audit(query: Annotated[AuditQuery, Query()], _: Auditor, server: Serving) -> AuditRecords:
    """Records that match every given field, oldest first."""
    records: list[State] = []
    async with aclosing(server.operations.audit(**query.model_dump(exclude={"limit"}))) as found:
        async for record in found:
            if len(records) == query.limit:
                return AuditRecords(records=records, truncated=True)
            records.append(record)
    return AuditRecords(records=records, truncated=False)


@routes.get("/audit/verify")
async def verify_audit(_: Auditor, server: Serving, head: str | None = None) -> Verification:
    """Recompute the hash chain. `head` is one from an earlier check, which must still be in it."""
    return await server.operations.verify_audit(head)
