"""An evaluation's attempts, their summary, and the comparison with a saved one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from statistics import mean, median
from typing import Literal

from app.core.results import Usage
from app.evals.cases import Case
from app.evals.scoring import CHECKS, Blame
from plugins.base import Record

TOKEN_SLACK = 1.2
"""Using this many times the baseline's tokens, on the same cases, is a regression too."""


class Effort(Record):
    calls: float = 0
    tokens: float = 0
    seconds: float = 0
    cost: float = 0

    def __add__(self, other: "Effort") -> "Effort":
        return Effort(**{name: value + getattr(other, name) for name, value in self})


class Attempt(Record):
    key: str
    repeat: int
    system: str
    case: Case
    checks: dict[str, bool]
    blame: Blame | None
    answer: str
    usage: Usage
    agents: dict[str, Effort]
    steps: dict[str, bool] = {}

    @property
    def passed(self) -> bool:
        return all(self.checks.values())

    @property
    def tokens(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens


class Rate(Record):
    passed: int
    of: int

    def __str__(self) -> str:
        return f"{self.passed} of {self.of} ({self.passed / self.of:.0%})"


class CaseResult(Record):
    passed: bool
    """In every repeat."""
    tokens: float


class Summary(Record):
    """Saved, it is the baseline of a later evaluation."""

    version: Literal[1] = 1
    system: str
    repeats: int
    attempts: Rate
    every_repeat: Rate
    """pass^k: the cases that passed in all their repeats."""
    groups: dict[str, Rate]
    checks: dict[str, Rate]
    blame: dict[str, int]
    per_attempt: Effort
    uncached_tokens: float
    median_seconds: float
    agents: dict[str, Effort]
    """Per attempt."""
    cases: dict[str, CaseResult]
    regressions: tuple[str, ...] = ()


def summarise(attempts: Sequence[Attempt]) -> Summary:
    by_case, agents = defaultdict(list), defaultdict[str, Effort](Effort)
    for attempt in attempts:
        by_case[attempt.case.id].append(attempt)
        for name, effort in attempt.agents.items():
            agents[name] += Effort(**{field: value / len(attempts) for field, value in effort})
    cases = {
        name: CaseResult(passed=all(a.passed for a in tries), tokens=mean(a.tokens for a in tries))
        for name, tries in by_case.items()
    }
    checks = {name: [a.checks[name] for a in attempts if name in a.checks] for name in CHECKS}
    checks["judged steps"] = [opinion for attempt in attempts for opinion in attempt.steps.values()]
    return Summary(
        system=attempts[0].system,
        repeats=max(map(len, by_case.values())),
        attempts=_rate([attempt.passed for attempt in attempts]),
        every_repeat=_rate([result.passed for result in cases.values()]),
        groups={
            name: _rate(found)
            for name, member in _GROUPS.items()
            if (found := [a.passed for a in attempts if member(a.case)])
        },
        checks={name: _rate(found) for name, found in checks.items() if found},
        blame=Counter(attempt.blame for attempt in attempts if attempt.blame),
        per_attempt=Effort(
            calls=mean(a.usage.model_calls for a in attempts),
            tokens=mean(a.tokens for a in attempts),
            seconds=mean(a.usage.seconds for a in attempts),
            cost=mean(a.usage.cost or 0 for a in attempts),
        ),
        uncached_tokens=mean(a.tokens - a.usage.cached_tokens for a in attempts),
        median_seconds=median(a.usage.seconds for a in attempts),
        agents=agents,
        cases=cases,
    )


def compared(now: Summary, baseline: Summary) -> Summary:
    """With whatever got worse, on the cases that both ran."""
    shared = [name for name in now.cases if name in baseline.cases]
    worse = [f"{name} passed and now fails" for name in shared if baseline.cases[name].passed > now.cases[name].passed]
    before, after = (sum(summary.cases[name].tokens for name in shared) for summary in (baseline, now))
    if after > before * TOKEN_SLACK:
        worse.append(f"tokens rose from {before:.0f} to {after:.0f}")
    return now.model_copy(update={"regressions": tuple(worse) if shared else ("no case is in the baseline",)})


def _rate(outcomes: Sequence[bool]) -> Rate:
    return Rate(passed=sum(outcomes), of=len(outcomes))


_GROUPS: dict[str, Callable[[Case], bool]] = {
    "held out": lambda case: case.held_out,
    "used for tuning": lambda case: not case.held_out,
    "Spanish": lambda case: case.language == "es",
    "English": lambda case: case.language == "en",
    "compound": lambda case: len(case.specialists or ()) > 1,
    "follow-up": lambda case: bool(case.before),
    "unanswerable": lambda case: case.unanswerable,
}
