"""What the stores hold, as a channel is shown it."""

from datetime import datetime
from typing import Literal

from app.core.results import Answer, Message
from plugins.base import Caller, Record

Reason = Literal["unverified", "limit", "disputed", "asked"]


class Run(Record):
    id: str
    conversation_id: str
    groups: frozenset[str] | None
    question: str
    answer: Answer | None
    rating: int | None
    comment: str | None
    asked_at: datetime


class Heading(Record):
    id: str
    title: str
    updated_at: datetime


class Notification(Message):
    delivered: bool
    escalation_id: str | None


class Response(Record):
    by: str
    text: str
    at: datetime


class Escalation(Record):
    id: str
    run_id: str | None
    """None for one that the employee `asked` for."""
    employee: str
    group: str
    reason: Reason
    shared: dict[str, str]
    replies: tuple[Response, ...]
    """Of both sides, the oldest first."""
    state: Literal["open", "closed"]
    created_at: datetime
    awaits_group: bool
    """It is open, and the last word was the employee's."""
    names: dict[str, str]
    """Of those who take part, by address."""


class Account(Caller):
    active: bool


class Verification(Record):
    valid: bool
    records: int
    head: str
    """The last hash. Keep a copy elsewhere: only that exposes someone who rewrites the whole chain."""
    problem: str | None = None
