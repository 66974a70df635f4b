"""What a channel hands in, and what it gets back."""

import hashlib
import json
from datetime import datetime
from typing import Annotated, Literal, Protocol, Self

from pydantic import Field

from app.core.failures import for_employee, usual_sentence
from app.core.results import Answer, Decision, Message
from app.core.turn import Step
from plugins.base import Caller, Record, State, new_id
from plugins.base.errors import ConserjeError
from plugins.text.phrases import Language

JobState = Literal["queued", "running", "done", "failed", "stopped"]


class Ask(Record):
    kind: Literal["ask"] = "ask"
    text: str


class Decide(Record):
    kind: Literal["decide"] = "decide"
    proposal_id: str
    approve: bool


class Choose(Record):
    """Take up one of the choices that a message offers."""

    kind: Literal["choose"] = "choose"
    message_id: str
    index: int


Work = Ask | Decide | Choose


class Ticket(Record):
    """Where a job came from, and where its outcome goes."""

    channel: str
    sender: str
    """An employee's id, or their Entra object id."""
    key: str = Field(default_factory=new_id)
    """The sender's second job with the same key is the first one."""
    thread: str | None = None
    """The sender's jobs with the same thread are one conversation."""
    reply_to: State = {}

    @property
    def job_id(self) -> str:
        return _digest("job", self.channel, self.sender, self.key)

    @property
    def conversation_id(self) -> str:
        if self.thread is None:
            return _digest("conversation", self.job_id)
        return _digest("thread", self.channel, self.sender, self.thread)


class Failure(Record):
    """An error that can cross from one replica to another."""

    code: str
    message: str
    kinds: tuple[str, ...] = ()
    """The codes of its class and of that class's ancestors, nearest first."""
    retry_after: int | None = None
    plain: dict[Language, str] = Field(default_factory=lambda given: usual_sentence(given["kinds"]))
    """What an employee is told."""

    @classmethod
    def of(cls, error: ConserjeError) -> Self:
        wait, plain = getattr(error, "retry_after", None), for_employee(error)
        return cls(code=error.code, message=str(error), kinds=error.kinds, retry_after=wait, plain=plain)


class Job(Record):
    id: str
    """Also the id of its run."""
    conversation_id: str
    user_id: str | None
    ticket: Ticket
    work: Annotated[Work, Field(discriminator="kind")]
    state: JobState
    stopping: bool
    attempts: int
    steps: tuple[Step, ...]
    notes: State
    messages: tuple[Message, ...]
    """Those that were handed over with the answer."""
    error: Failure | None
    created_at: datetime
    # Never stored with the job: each is looked up when it is needed, under the permissions of that moment.
    caller: Caller | None = None
    answer: Answer | None = None
    decision: Decision | None = None

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")


class Channel(Protocol):
    """A channel's part in its jobs. All of it runs in a worker, on any replica."""

    async def caller(self, job: Job) -> Caller:
        """Who the sender is now. After `Unavailable` it is asked again; any other error fails the job."""

    async def progress(self, job: Job, step: Step) -> None:
        """The latest step. Calls never overlap, and their errors are ignored."""

    async def deliver(self, job: Job) -> None:
        """Give the sender the answer, decision or error. It is called again if it raises, and after a crash."""


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
