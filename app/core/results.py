"""What the façade returns. As JSON, these are the command line's and the API's output."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field, JsonValue

from plugins.base import Awaiting, Caption, Origin, Preview, Receipt, Record, State, Status, Table
from plugins.text.phrases import Language

RunStatus = Literal["answered", "partial", "needs_approval", "needs_input", "not_found", "escalated"]
ProposalState = Literal["pending", "executing", "done", "failed", "unknown", "rejected", "expired", "superseded"]


class Citation(Record):
    n: int
    kind: Literal["document", "query", "record"]
    source: str
    page: int | None = None
    section: str | None = None
    dated: date | None = None
    ocr: bool = False
    approved: bool = False
    url: str | None = None
    quote: str | None = None
    ref: str | None = None
    sql: str | None = None
    columns: tuple[str, ...] | None = None
    rows: tuple[tuple[JsonValue, ...], ...] | None = None
    truncated: bool = False
    caption: Caption | None = None


class Statement(Record):
    statement: str
    status: Status
    citations: tuple[int, ...]
    table: Table | None = None
    entry: int | None = None
    """The trace entry from which its origin can be followed."""
    working: tuple[str, ...] = ()
    """The sums and comparisons that code worked out for it."""


class Usage(Record):
    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = None


class Proposal(Record):
    id: str
    tool: str
    arguments: State
    state: ProposalState = "pending"
    origins: dict[str, Origin]
    preview: Preview
    editable: tuple[str, ...] = ()
    expires_at: datetime
    receipt: Receipt | None = None
    problem: str | None = None
    """Why the last attempt did not succeed."""
    plain_problem: dict[Language, str] = {}
    """The same, as the employee is told it."""
    specialist: str
    run_id: str
    conversation_id: str | None
    language: Language
    user_id: str = Field(default="", exclude=True)
    task_id: str = Field(default="", exclude=True)
    serves: dict[str, str] = Field(default={}, exclude=True)
    version: str = Field(default="", exclude=True)
    notes: State = Field(default={}, exclude=True)


class TeamRequest(Awaiting):
    specialist: str


class Message(Record):
    """News for an employee that arrived outside a conversation."""

    id: str
    text: str
    choices: tuple[tuple[str, State], ...] = ()
    created_at: datetime


class Offer(Record):
    """Whom an unanswered question can be passed to. Nothing is proposed until the employee takes it up."""

    group: str
    name: str
    text: str


class Answer(Record):
    run_id: str
    conversation_id: str
    status: RunStatus
    answer: str
    language: Language
    specialists: tuple[str, ...] = ()
    findings: tuple[Statement, ...] = ()
    citations: tuple[Citation, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    escalations: tuple[str, ...] = ()
    offer: Offer | None = None
    messages: tuple[Message, ...] = ()
    problems: tuple[str, ...] = Field((), exclude_if=lambda causes: not causes)
    """Why a part failed and what mends it, for an operator. `answer` says it in an employee's words."""
    usage: Usage = Usage()


class Decision(Proposal):
    """A proposal after its owner's decision, with the answer to whatever of the plan was waiting for it."""

    continued: Answer | None = None


class Exchange(Record):
    run_id: str
    question: str
    asked_at: datetime
    answer: Answer | None
    """None while the run is under way, or if it failed."""


class Entry(Record):
    """One record of the blackboard."""

    n: int
    type: str
    version: int = 1
    author: str
    parents: tuple[int, ...] = ()
    tokens: int = 0
    at: datetime
    seconds: float = 0
    payload: State | None
    """None when the reader may no longer see it."""
