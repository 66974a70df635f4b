"""Running cases, one attempt at a time, into a results file that an interrupted evaluation resumes from."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from pydantic import ValidationError

from app.core.records import Event
from app.core.turn import TURN, bound
from app.evals.cases import Case
from app.evals.results import Attempt, Effort
from app.evals.sandbox import Sandbox, Trajectory
from app.evals.scoring import Expectation
from app.evals.single import single_agent
from app.store.audit import AuditTrail
from app.team.checking.judge import criticise
from app.wiring.data import database
from app.wiring.installation import Installation
from plugins.base import Caller
from plugins.base.errors import ConserjeError, InvalidInput

_STEP_CRITERIA = "The draft answers this task, directly and completely."


@dataclass(frozen=True)
class Suite:
    installation: Installation
    single: bool = False
    judged: bool = False

    async def run(self, cases: Sequence[Case], repeats: int, results: Path) -> list[Attempt]:
        installation = self.installation
        plugins, models = installation.plugins, installation.models
        sandbox = await single_agent(plugins, models) if self.single else Sandbox(plugins.roster, plugins, models)
        model = (await models.specialist.ready()).model
        system = f"{'single agent' if self.single else 'team'}, {model}, {models.specialist.profile} profile"
        # Cases read as their users and leave no runs, so the audit trail notes the evaluation itself.
        await AuditTrail(installation.resources.pool).add(Event(event="evaluation", user="operator", outcome=system))
        kept = {(attempt.key, attempt.repeat): attempt for attempt in _read(results)}
        wanted = [(case, repeat) for repeat in range(repeats) for case in cases]
        attempts: list[Attempt] = []
        for case, repeat in wanted:
            installation.resources.progress("Evaluating", len(attempts), len(wanted))
            key = hashlib.sha256(f"{system} {self.judged} {case.model_dump_json()}".encode()).hexdigest()[:16]
            if (attempt := kept.get((key, repeat))) is None:
                attempt = await self._attempt(sandbox, case, key=key, repeat=repeat, system=system)
                with results.open("a", encoding="utf-8") as file:
                    file.write(f"\n{attempt.model_dump_json()}")
            attempts.append(attempt)
        return attempts

    async def _attempt(self, sandbox: Sandbox, case: Case, *, key: str, repeat: int, system: str) -> Attempt:
        resources = self.installation.resources
        caller = await self.installation.caller(None if resources.settings.entra else case.user)
        figures = [await self._figure(case, caller, sql) for sql in case.figures]
        expectation = Expectation(case, figures, resources.clock().astimezone(caller.zone).date())
        run = await sandbox.converse(caller, [*case.before, case.text])
        checks = expectation.checks(run, routed=not self.single)
        return Attempt(
            key=key,
            repeat=repeat,
            system=system,
            case=case,
            checks=checks,
            blame=expectation.blame(run, checks),
            answer=run.answer.answer if run.answer else run.error or "",
            usage=run.usage,
            agents=_effort(run),
            steps=await self._steps(sandbox, caller, run) if self.judged else {},
        )

    async def _figure(self, case: Case, caller: Caller, sql: str) -> Decimal:
        try:
            ((value,),) = (await (await database(self.installation.resources)).query(caller, sql)).rows
            return Decimal(str(value))
        except (ConserjeError, ValueError, InvalidOperation) as error:
            cause = error if isinstance(error, ConserjeError) else "It must give exactly one number."
            raise InvalidInput(f"Case {case.id}: the query {sql!r} is no good. {cause}") from error

    async def _steps(self, sandbox: Sandbox, caller: Caller, run: Trajectory) -> dict[str, bool]:
        """A model's opinion of each task's findings, given that task alone."""
        opinions = {}
        for report in (entry for entry in run.entries if entry.type == "report" and entry.parents[1:]):
            task, *findings = (run.entries[n - 1].payload or {} for n in report.parents)
            draft = "\n".join(str(finding["statement"]) for finding in findings)
            with bound(TURN, sandbox.turn(caller, "")):
                notes = await criticise(sandbox.runner.team.judge, str(task["goal"]), _STEP_CRITERIA, draft, 0)
            opinions[f"{report.author} {task['id']}"] = notes is None
        return opinions


def _effort(run: Trajectory) -> dict[str, Effort]:
    """Time in model calls and in tools."""
    agents: dict[str, Effort] = defaultdict(Effort)
    for entry in run.entries:
        if entry.type in ("model_call", "tool_result"):
            cost = (entry.payload or {}).get("cost", 0)
            spent = Effort(calls=entry.type == "model_call", tokens=entry.tokens, seconds=entry.seconds, cost=cost)
            agents[entry.author] += spent
    return agents


def _read(results: Path) -> list[Attempt]:
    attempts = []
    for line in results.read_bytes().split(b"\n") if results.exists() else ():
        try:
            attempts.append(Attempt.model_validate_json(line))
        except ValidationError:  # cut short by an interruption, so that attempt is made again
            continue
    return attempts
