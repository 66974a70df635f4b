"""`eval retrieval`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.channels.cli.shell import Json, run, show

if TYPE_CHECKING:
    from app.wiring.installation import Installation

commands = typer.Typer()


@commands.command()
def retrieval(
    folder: Annotated[Path, typer.Argument(help="Documents and questions, laid out as docs/retrieval.md says.")],
    limit: Annotated[int | None, typer.Option(min=1, help="Ask only this many of the questions.")] = None,
    answers: Annotated[int, typer.Option(min=0, help="Also check the quotes and refusals for this many.")] = 0,
    as_json: Json = False,
) -> None:
    """Measure search on a set of questions, apart from the company's documents."""

    async def work(installation: Installation) -> dict[str, Any]:
        from app.evals.retrieval import evaluate

        resources = installation.resources
        results = await evaluate(resources, folder, limit, answers)
        return {"embedder": resources.embedder.name, "ranker": resources.ranker is not None, "results": results}

    report = run(work, as_json)
    show(report, as_json, lambda: _text(report))


def _text(report: dict[str, Any]) -> str:
    lines = [f"{report['embedder']}, {'with' if report['ranker'] else 'without'} the ranker"]
    for name, figures in report["results"].items():
        lines.append(f"{name}: " + ", ".join(f"{label} {value:g}" for label, value in figures.items()))
    return "\n".join(lines)
