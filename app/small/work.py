"""What the help for one plugin is given. Each module that is named after a plugin has `begin(work)`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from plugins.base import Action, Call, Job, Plugin, Schema, Tool

AnyPlugin = TypeVar("AnyPlugin", bound=Plugin)


class Ask(Protocol):
    async def __call__(
        self, instructions: str, examples: Sequence[tuple[str, Any]], request: str, schema: Schema, max_tokens: int
    ) -> Any:
        """One metered question to the model. The reply is JSON that fits the schema, or None."""


class Odds(Protocol):
    async def __call__(self, instructions: str, examples: Sequence[tuple[str, Any]], request: str) -> float:
        """One metered yes-or-no question. The reply is the log-odds of yes."""


@dataclass(frozen=True)
class Work(Generic[AnyPlugin]):
    job: Job
    plugin: AnyPlugin
    tools: Mapping[str, Tool[Any] | Action[Any, Any]]
    """Those that this task may use."""
    likely: tuple[str, ...]
    """The tools that the planner settled on, best first. Empty for a task that was handed on or saved."""
    text: str
    """The employee's own words for this task: the message or, where it asks several things, its part."""
    earlier: str
    """The request that this one follows, worded to stand alone, or nothing."""
    optional: bool
    """Nobody asked for this task, so it is not worth a model call."""
    call: Call
    ask: Ask
    odds: Odds
    examples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The team file's example requests, by tool."""
    handed_on: bool = False
    """Another specialist has tried first."""
    checks: bool = False
    """The task finds one premise of a condition or a comparison, and not the whole answer."""

    @property
    def restated(self) -> str | None:
        """For a follow-up or a correction, the whole request as it now stands, if the model has put it so."""
        job = self.job
        return job.goal if job.follows and not job.asked and not job.goal.endswith(self.text) else None
