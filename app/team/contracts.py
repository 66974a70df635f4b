"""What the supervisor and the specialists tell each other. Never transcripts."""

from typing import Literal

from plugins.base import Contradiction, Finding, Record, State

Reply = Literal["greeting", "thanks", "farewell", "about", "vague", "confirm", "dispute", "remember"]
Ending = Literal[
    "done",
    "nothing",
    "declined",
    "split",
    "question",
    "limit",
    "filtered",
    "failed",
    "gave_up",
    "skipped",
    "withdrawn",
    "denied",
]


class Task(Record):
    id: str
    specialist: str
    goal: str
    reason: str
    needs: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    """Only the first plan fills this in: whatever is added later can only read."""
    after_approval: bool = False
    """Wait until the proposals of the needed tasks have been carried out."""
    follows: bool = False
    likely: tuple[str, ...] = ()
    each: bool = False
    focus: str | None = None
    review: str | None = None
    """What a critic should check."""
    call: tuple[str, State] | None = None
    """A tool and its arguments that the employee chose with a button, so that no model is needed."""
    saved: bool = False
    """The goal comes from the team file or a button, and counts as the employee's own words."""
    optional: bool = False
    """Nobody asked for this task, so its absence is no gap in the answer."""
    tried: tuple[str, ...] = ()
    """Who has already passed it on."""


class Plan(Record):
    tasks: tuple[Task, ...] = ()
    conclude: bool = False
    """The answer needs a conclusion drawn from several tasks' findings."""
    reply: Reply | None = None
    """No specialist is needed: code has a sentence for this."""
    question: str | None = None
    topic: str | None = None
    """A sensitive topic that the request raises."""
    uncovered: tuple[str, ...] = ()
    """Parts of the request, in the employee's words, that no specialist can take."""


class Report(Record):
    task: Task
    ending: Ending
    findings: tuple[Finding, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    open_questions: tuple[str, ...] = ()
    """What only the employee can say."""
    handoff: str | None = None
    parts: tuple[str, ...] = ()
    proposals: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """Evidence that bears on an unfinished task, for the employee to read."""
    note: str = ""
    """Why the task ended as it did, written by code."""
    escalate_to: str | None = None
    inner: tuple["Report", ...] = ()
    """A mounted team's own reports, which stand in for this one."""

    def leaves(self) -> list["Report"]:
        return [leaf for report in self.inner for leaf in report.leaves()] if self.inner else [self]


class Conversation(Record):
    """All that one turn knows of the earlier ones. Its size is bounded, and it holds no retrieved text."""

    version: Literal[1] = 1
    words: tuple[str, ...] = ()
    language: Literal["en", "es"] | None = None
    last: tuple[str, ...] = ()
    """The specialists of the latest turn that had any, by full name."""
    asking: Task | None = None
    """The task whose specialist awaits the employee's reply."""
    asker: str | None = None
    afterwards: tuple[Task, ...] = ()
    """The tasks that need only the one that asked."""
    states: dict[str, State] = {}


class Rest(Record):
    """The part of a plan that waits for an approval, with all that it needs to go on in another process."""

    version: Literal[1] = 1
    tasks: tuple[Task, ...]
    awaited: tuple[str, ...]
    """The tasks whose proposals must be carried out first."""
    inputs: dict[str, tuple[Finding, ...]]
    """The verified findings of finished tasks, by task."""
    words: tuple[str, ...]
    language: Literal["en", "es"]
