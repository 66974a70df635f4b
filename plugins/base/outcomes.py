"""What a tool call comes to. All but `Seen`, `Retry` and an unfinished `Stated` end the task."""

from plugins.base.records import Contradiction, Evidence, Finding, Record, State


class Seen(Record):
    """Material for the model, which cites it by number or calls another tool."""

    evidence: tuple[Evidence, ...]
    note: str = ""
    """Shown to the model alone."""
    essential: tuple[str, ...] = ()
    """Evidence that is quoted in any report of a model that may only quote: code is already sure of it."""
    contradictions: tuple[Contradiction, ...] = ()


class Stated(Record):
    """Findings that code has put into words. They are forwarded as they stand."""

    findings: tuple[Finding, ...]
    evidence: tuple[Evidence, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    state: State | None = None
    """Typed values, never retrieved text. They come back as `Job.state` on a follow-up."""
    final: bool = True


class Option(Record):
    """One answer to a question. If the employee picks it, the call is made again with these changes to its draft."""

    label: str
    changes: State = {}
    tool: str | None = None
    """Another tool to call, with `changes` as its whole draft."""


class Question(Record):
    """Only the employee can say. A reply that picks no option goes to the model, with the draft and this question."""

    text: str
    """Code's words and the employee's. The planner reads it, so what was retrieved belongs in the options."""
    options: tuple[Option, ...] = ()
    state: State | None = None
    stated: Stated | None = None
    """What to show before it."""


class Retry(Record):
    """The model's arguments were wrong. It is told why, twice at most."""

    reason: str
    otherwise: Question | None = None
    """What the employee is asked if one correction does not mend it."""


class NotFound(Record):
    """The task is in this specialist's field, and nothing there answers it."""

    reason: str = ""
    """For the employee, in their language; empty for the team's usual sentence."""
    closest: tuple[Evidence, ...] = ()
    """Near misses, which are offered with no tick."""


class Denied(Record):
    """A rule or a lack of access settles it, so no other specialist is tried."""

    reason: str


class Proposed(Record):
    """The write is now a card, and awaits the employee."""


class Foreign(Record):
    """The task is not in this specialist's field."""

    to: str | None = None


class Split(Record):
    """The task covers several things. It runs again for each, side by side, with `Job.focus` set."""

    parts: tuple[str, ...]


Outcome = Seen | Stated | Question | Retry | NotFound | Denied | Proposed | Foreign | Split
