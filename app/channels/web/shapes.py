"""JSON that several routes share. The rest is in `app.core.results`."""

from typing import Self

from pydantic import BaseModel

from app.core.results import Answer
from app.core.turn import Step
from app.jobs import Ask, Job
from app.jobs.records import JobState
from app.jobs.uploads import Upload
from plugins.base import Record
from plugins.documents.ingest.run import Summary
from plugins.text.phrases import Language, Phrase

_STOPPED = Phrase("You stopped this before it was answered.", "Has detenido esto antes de que tuviera respuesta.")


class Problem(Record):
    code: str
    message: str
    """For whoever runs Conserje or calls its API."""
    plain: dict[Language, str] = {}
    """For the employee."""

    @classmethod
    def of(cls, job: Job) -> Self | None:
        if job.state == "stopped":
            return cls(code="stopped", message=_STOPPED("en"), plain=_STOPPED.in_both())
        return cls(code=job.error.code, message=job.error.message, plain=job.error.plain) if job.error else None


class ErrorReply(Record):
    error: Problem


class Text(BaseModel):
    text: str


class JobReply(Record):
    id: str
    conversation_id: str
    text: str
    state: JobState
    steps: tuple[Step, ...]
    answer: Answer | None
    error: Problem | None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(
            id=job.id,
            conversation_id=job.conversation_id,
            text=job.work.text if isinstance(job.work, Ask) else "",
            state=job.state,
            steps=job.steps,
            answer=job.answer,
            error=Problem.of(job),
        )


class UploadReply(Record):
    """The job of an uploaded document."""

    id: str
    name: str
    state: JobState
    progress: float
    summary: Summary | None
    error: Problem | None

    @classmethod
    def of(cls, upload: Upload) -> Self:
        error = Problem(code=upload.error.code, message=upload.error.message) if upload.error else None
        return cls(**{name: getattr(upload, name) for name in cls.model_fields} | {"error": error})
