"""What a run makes or recalls besides its answer: audit events, memories and the verifier's verdicts."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from opentelemetry import trace
from pydantic import Field

from plugins.base import Finding, Record, State


def _trace_id() -> str | None:
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None


class Event(Record):
    event: str
    """`tool_call`, `proposal`, `run`, `switch`, `operation`, `evaluation` or `erasure`."""
    user: str
    """The id of whoever the event is about."""
    actor: str | None = None
    """The id of the person who decided, if one did."""
    agent: str | None = None
    tool: str | None = None
    decision: str | None = None
    """The gate's word: `allowed`, `held` or `refused`."""
    outcome: str | None = None
    limit: str | None = None
    run: str | None = None
    proposal: str | None = None
    seconds: float | None = None
    tokens: int | None = None
    cost: float | None = None
    trace: str | None = Field(default_factory=_trace_id)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    details: State = Field(default={}, exclude=True)
    """Whatever is personal: addresses, arguments, what the approver was shown."""


class Memory(Record):
    id: str
    kind: Literal["preference", "episode"]
    specialist: str | None
    tool: str | None
    text: str
    """The employee's words, or the reference to look up. Never a state, which only the source knows."""
    created_at: datetime


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    """With its final status, its sums worked out, and its quotes as the source has them."""
    rejection: str | None = None
    obstacle: str | None = None
    """For the employee: why the sources allow no such figure."""
