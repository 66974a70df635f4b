"""What the supervisor and the specialists tell each other. Never transcripts."""

from typing import Literal

from plugins.base import Asked, Contradiction, Finding, Handle, Option, Record, State
from plugins.text.phrases import Language

PREVIOUS = "previous"
"""Among a task's needs, the last answer that had findings."""
ENTITLEMENT = "t0"
"""The task that looks up what someone with a sensitive matter is entitled to."""
MAX_PARTS = 6
"""Of a task that is split."""

Reply = Literal[
    "greeting",
    "thanks",
    "farewell",
    "about",
    "vague",
    "confirm",
    "dispute",
    "dropped",
    "outside",
    "remember",
    "cannot_remember",
    "forgotten",
    "which_preference",
    "gone",
]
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
    "denied",
    "unmet",
]


class Task(Record):
    id: str
    specialist: str
    goal: str
    """Worded to stand alone."""
    reason: str
    said: str | None = None
    """The employee's own words for it, where they say more than a weak model's goal."""
    needs: tuple[str, ...] = ()
    shares: tuple[str, ...] | None = None
    """The needs whose findings the employee asked to pass on. By default, all that they asked for."""
    handles: tuple[Handle, ...] = ()
    condition: str | None = None
    """What must be true of the needed findings for the task to run."""
    writes: tuple[str, ...] = ()
    """Only the first plan fills this in: whatever is added later can only read."""
    after_approval: bool = False
    """Wait until the proposals of the needed tasks have been carried out."""
    follows: bool = False
    replies: bool = False
    """The message answers the question that this specialist asked."""
    revises: str | None = None
    """The pending proposal that it corrects."""
    likely: tuple[str, ...] = ()
    each: bool = False
    summary: bool = False
    focus: str | None = None
    review: str | None = None
    """What a critic should check."""
    call: tuple[str, State] | None = None
    """A tool and its arguments that the employee chose with a button, so that no model is needed."""
    saved: bool = False
    """The goal comes from the team file or a button, and counts as the employee's own words."""
    optional: bool = False
    """Nobody asked for this task, so its absence is no gap in the answer."""
    premise: bool = False
    """The writer will say what follows from its findings."""
    tried: tuple[str, ...] = ()
    """Who has already passed it on."""


class Interpretation(Record):
    """One of the things that a message may mean."""

    label: str
    tasks: tuple[Task, ...]


class Plan(Record):
    tasks: tuple[Task, ...] = ()
    conclude: bool = False
    """The findings are not yet the answer: the writer must say what follows from them."""
    recalls: bool = False
    """The writer is also shown the previous answer."""
    language: Language | None = None
    """The language that the employee asked for."""
    reply: Reply | None = None
    """No specialist is needed: code has a sentence for this."""
    said: str | None = None
    """A model's own reply to small talk."""
    general: bool = False
    """It asks for help that needs nothing of the company's."""
    question: str | None = None
    readings: tuple[Interpretation, ...] = ()
    """What the question offers to choose from."""
    topic: str | None = None
    """A sensitive topic that the request raises."""
    uncovered: tuple[str, ...] = ()
    """Parts of the request, in the employee's words, that no specialist can take."""
    preference: str | None = None
    """A standing wish to keep, in the employee's words."""
    forget: tuple[str, ...] = ()
    """The ids of the preferences to erase."""

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(reading.label for reading in self.readings)


class Report(Record):
    task: Task
    ending: Ending
    findings: tuple[Finding, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    open_questions: tuple[str, ...] = ()
    """What only the employee can say."""
    unsupported: tuple[str, ...] = ()
    """The employee's words for what no field of a read could hold."""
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


class TaskSummary(Record):
    """What came of one task, with nothing that it read."""

    task: str = ""
    specialist: str
    """Its full name."""
    goal: str
    tool: str | None = None
    ending: Ending


class Recap(Record):
    run_id: str
    message: str
    work: tuple[TaskSummary, ...] = ()
    topic: str | None = None
    """A sensitive one. `message` is then the team file's question about it."""
    proposed: bool = False


class Shown(Record):
    """The latest list of one kind. It can be named only for as long as its run may be read."""

    run_id: str
    handles: tuple[Handle, ...]


class OpenQuestion(Record):
    """All that a task needs to go on when the reply comes."""

    run_id: str
    asked: Asked
    options: tuple[Option, ...] = ()
    inputs: tuple[Finding, ...] = ()
    shared: tuple[Finding, ...] = ()
    handles: tuple[Handle, ...] = ()


class Conversation(Record):
    """All that one turn knows of the earlier ones. Its size is bounded, and a planner is shown no retrieved text."""

    version: Literal[1] = 1
    words: tuple[str, ...] = ()
    language: Literal["en", "es"] | None = None
    last: tuple[str, ...] = ()
    """The specialists of the latest turn that had any, by full name."""
    asking: Task | None = None
    """The task whose specialist awaits the employee's reply."""
    asker: str | None = None
    question: OpenQuestion | None = None
    readings: tuple[Interpretation, ...] = ()
    """What the supervisor has asked the employee to choose from."""
    afterwards: tuple[Task, ...] = ()
    """The tasks that need only the one that asked."""
    states: dict[str, State] = {}
    turns: tuple[Recap, ...] = ()
    answered: str | None = None
    """The latest run that had findings."""
    shown: dict[str, Shown] = {}


class Rest(Record):
    """The part of a plan that waits for an approval, with all that it needs to go on in another process."""

    version: Literal[1] = 1
    tasks: tuple[Task, ...]
    awaited: tuple[str, ...]
    """The tasks whose proposals must be carried out first."""
    inputs: dict[str, tuple[Finding, ...]]
    """The findings of finished tasks, by task."""
    words: tuple[str, ...]
    language: Literal["en", "es"]
