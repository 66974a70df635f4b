"""The documents as an operator sees them: all of them, with their readers, and what a group would be told."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.assistant import checked
from app.channels.web.asker import Operator, Serving
from app.channels.web.sources import Listed
from app.core.results import Answer
from app.evals.trial import try_as
from app.jobs.uploads import Upload
from app.wiring.documents import SAMPLE_KEY
from plugins.base import Record
from plugins.base.errors import Unavailable
from plugins.documents.readers import MAX_READERS, readers_of
from plugins.documents.sources.access import is_local
from plugins.documents.sync.manager import Status

routes = APIRouter(prefix="/api/library", tags=["operating"])


class Kept(Listed):
    readers: list[str]
    warnings: list[str]
    stored_at: datetime


class Inventory(Record):
    documents: list[Kept]
    """But for those of `sources`, which are kept in SharePoint."""
    sources: list[Status]
    uploads: list[Upload]
    """The caller's own that are waiting or being read."""
    groups: list[str]
    sample: bool
    """The documents are the sample's, which go when a new one is added."""


class Readers(BaseModel):
    readers: list[str]


class Trial(BaseModel):
    text: str
    groups: list[str] = Field(default=[], max_length=MAX_READERS)


@routes.get("")
async def get_library(operator: Operator, server: Serving) -> Inventory:
    library = await server.library()
    # Uploads first: one that ends between the readings is then in both, and not in neither.
    uploads, documents = (
        await server.uploads.unfinished(operator),
        list(filter(is_local, await library.documents(None))),
    )
    stored = await library.shelf.catalog.stored_at(documents)
    return Inventory(
        documents=[
            Kept(**dict(Listed.of(one)), readers=sorted(one.readers), warnings=list(one.warnings), stored_at=when)
            for one in documents
            if (when := stored.get(one.id))
        ],
        sources=await (await server.sources()).statuses(),
        uploads=uploads,
        groups=await server.operations.groups(),
        sample=any(one.key.startswith(SAMPLE_KEY) for one in documents),
    )


@routes.put("/{id}/readers", status_code=204)
async def set_readers(id: str, body: Readers, operator: Operator, server: Serving) -> None:
    library, readers = await server.library(), readers_of(body.readers)
    document = await library.changeable(id)
    await server.operations.record(operator, "set_readers", source=document.source, readers=", ".join(sorted(readers)))
    await library.shelf.redo(document, readers)


@routes.post("/try")
async def try_question(body: Trial, operator: Operator, server: Serving) -> Answer:
    """What the documents would tell someone who is in these groups and no other."""
    text, allowance = checked(body.text, "question"), server.jobs.allowance
    await allowance.count_request(operator.id)
    await allowance.check_tokens(operator.id)
    await server.operations.record(operator, "try_question", text=text, groups=[*body.groups])
    run = await try_as(server.installation, operator, body.groups, text)
    await allowance.charge(operator.id, run.usage.input_tokens + run.usage.output_tokens)
    if run.answer is None:
        raise Unavailable(run.error)
    return run.answer
