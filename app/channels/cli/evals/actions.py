"""`eval actions`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.channels.cli.shell import Json, run, show

if TYPE_CHECKING:
    from app.wiring.installation import Installation

commands = typer.Typer()


@commands.command()
def actions(
    cases: Annotated[Path | None, typer.Argument(help="Labelled requests. By default, the forty shipped.")] = None,
    as_json: Json = False,
) -> None:
    """Measure how often a mail or meeting request gives the right proposal. Nothing is sent."""

    async def work(installation: Installation) -> dict[str, Any]:
        from app.evals.actions import evaluate

        return await evaluate(installation, cases)

    report = run(work, as_json)
    show(report, as_json, lambda: "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> list[str]:
    missed = (case for case in report["cases"] if case["verdict"] != "right")
    return [
        f"Right proposal or fitting question: {report['right']} of {report['requests']}",
        f"To a wrong person: {report['wrong_person']}",
        f"Model calls: {report['model_calls']}",
        *(f"{case['number']} {case['verdict']}: {case['text']}" for case in missed),
    ]
