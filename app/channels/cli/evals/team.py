"""`eval`: the whole team on a file of cases. Its subcommands measure one part each."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.evals import actions, retrieval, sql
from app.channels.cli.shell import Json, run, show

if TYPE_CHECKING:
    from app.evals.cases import Case
    from app.evals.results import Summary
    from app.wiring.installation import Installation

commands = typer.Typer()
evaluation = typer.Typer(help="Measure the team on a file of cases, with the configured model. It writes nothing.")
commands.add_typer(evaluation, name="eval")
for part in (retrieval, sql, actions):
    evaluation.add_typer(part.commands)


class Split(StrEnum):
    all = "all"
    tuning = "tuning"
    held_out = "held-out"


@evaluation.callback(invoke_without_command=True)
def evaluate(
    context: typer.Context,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, the sample's and the approved answers.")
    ] = None,
    split: Annotated[Split, typer.Option(help="Which of them.")] = Split.all,
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many, evenly spread.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Attempts at each case.")] = 1,
    single_agent: Annotated[bool, typer.Option("--single-agent", help="Measure the one-agent baseline.")] = False,
    judge: Annotated[bool, typer.Option("--judge", help="Also ask a model about each step.")] = False,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="For the results and the report.")] = Path("evaluation"),
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="An earlier summary.json.")] = None,
    as_json: Json = False,
) -> None:
    async def work(installation: Installation) -> Summary:
        from app.evals import report, results
        from app.evals.approved import approved_cases
        from app.evals.cases import SHIPPED, read_cases
        from app.evals.suite import Suite

        own = [] if cases else await approved_cases(installation.resources.pool)
        chosen = _chosen([*read_cases(cases or SHIPPED), *own], split, limit)
        earlier = baseline and _read_summary(baseline)
        out.mkdir(parents=True, exist_ok=True)
        attempts = await Suite(installation, single_agent, judge).run(chosen, repeats, out / "unfinished.jsonl")
        summary = results.summarise(attempts)
        summary = results.compared(summary, earlier) if earlier else summary
        (out / "summary.json").write_text(summary.model_dump_json(indent=1), encoding="utf-8")
        (out / "report.html").write_text(report.html(summary, attempts), encoding="utf-8")
        # Only an unfinished evaluation is resumed: a finished one's answers would hide a later change.
        (out / "unfinished.jsonl").replace(out / "attempts.jsonl")
        return summary

    if context.invoked_subcommand is None:
        summary = run(work, as_json)
        error = (
            {"error": {"code": "regression", "message": "; ".join(summary.regressions)}} if summary.regressions else {}
        )
        show(error | summary.model_dump(mode="json"), as_json, lambda: _text(summary, out))
        raise typer.Exit(1 if error else 0)


@evaluation.command()
def feedback(as_json: Json = False) -> None:
    """Print each thumbs-down as a case, for you to add the right answer to."""

    async def work(installation: Installation) -> list[Case]:
        from app.evals.cases import from_feedback

        return [from_feedback(*found) for found in await installation.assistant.runs.thumbed_down()]

    _show_cases(run(work, as_json), as_json)


@evaluation.command()
def approved(as_json: Json = False) -> None:
    """Print the approved answers as cases, which pass while each question still gets its answer."""

    async def work(installation: Installation) -> list[Case]:
        from app.evals.approved import approved_cases

        return await approved_cases(installation.resources.pool)

    _show_cases(run(work, as_json), as_json)


def _show_cases(found: list[Case], as_json: bool) -> None:
    show(found, as_json, lambda: "\n".join(case.model_dump_json(exclude_defaults=True) for case in found))


def _chosen(cases: list[Case], split: Split, limit: int | None) -> list[Case]:
    from plugins.base.errors import InvalidInput

    cases = [case for case in cases if split is Split.all or case.held_out == (split is Split.held_out)]
    if not cases:
        raise InvalidInput(f"No case is in the {split} split. Set `held_out` on some, or use --split all.")
    count = min(limit or len(cases), len(cases))
    return [cases[n * len(cases) // count] for n in range(count)]


def _read_summary(path: Path) -> Summary:
    from pydantic import ValidationError

    from app.evals.results import Summary
    from plugins.base.errors import InvalidInput

    try:
        return Summary.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InvalidInput(
            f"{path} is not an evaluation's summary. Give the summary.json of an earlier one."
        ) from error


def _text(summary: Summary, out: Path) -> str:
    effort = summary.per_attempt
    rates = (
        {"passed": summary.attempts, f"pass^{summary.repeats}": summary.every_repeat} | summary.groups | summary.checks
    )
    return "\n".join(
        [
            summary.system,
            *(f"  {name:16}{rate}" for name, rate in rates.items()),
            "Failures: " + (", ".join(f"{count} {stage}" for stage, count in summary.blame.items()) or "none"),
            f"Per attempt: {effort.calls:.2f} model calls, {effort.tokens:.0f} tokens "
            f"({summary.uncached_tokens:.0f} uncached), median {summary.median_seconds:.1f} s",
            *(f"Regression: {text}" for text in summary.regressions),
            f"Report: {out / 'report.html'}",
        ]
    )
