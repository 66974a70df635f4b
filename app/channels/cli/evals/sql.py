"""`eval sql`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.channels.cli.shell import Json, run, show

if TYPE_CHECKING:
    from app.wiring.installation import Installation

commands = typer.Typer()


@commands.command()
def sql(
    folder: Annotated[
        Path | None, typer.Argument(help="Public questions and their databases. Without it: the sample company.")
    ] = None,
    sample: Annotated[int, typer.Option(min=0, help="How many public questions to draw.")] = 40,
    unanswerable: Annotated[int, typer.Option(min=0, help="How many unanswerable ones to draw.")] = 20,
    seed: Annotated[int, typer.Option(help="For the draw.")] = 0,
    replies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the model's replies here, and reuse those already kept.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure how often the data specialist's answers are right."""

    async def work(installation: Installation) -> dict[str, Any]:
        from app.evals.sql.replies import recorded
        from app.evals.sql.run import on_company, on_public

        model = recorded(installation, replies)
        about = {"model": model.name, "profile": model.profile}
        if folder is None:
            return about | await on_company(installation, model)
        return about | await on_public(installation, model, folder, sample, unanswerable, seed)

    report = run(work, as_json)
    lines = _public if folder else _company
    show(report, as_json, lambda: "\n".join([f"{report['model']}, {report['profile']} profile", *lines(report)]))


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "none asked"


def _company(report: dict[str, Any]) -> list[str]:
    return [
        f"Right: {_share(report['right'], report['questions'])}, {report['right_and_verified']} of them verified",
        f"Wrong and verified: {_share(report['wrong_and_verified'], report['questions'])}",
        f"Model calls: {report['model_calls']}",
        *(
            f"{case['id']} {case['verdict']}: {case['answer']}"
            for case in report["cases"]
            if case["verdict"] != "right"
        ),
    ]


def _public(report: dict[str, Any]) -> list[str]:
    lines = [f"Gold queries unchanged by the guard: {_share(report['gold']['same'], report['gold']['queries'])}"]
    for system in ("conserje", "baseline"):
        score = report[system]
        lines.append(
            f"{system}: right {_share(score['right'], score['questions'])}, wrong {score['wrong']}; "
            f"abstained on the unanswerable: {_share(score['abstained'], score['unanswerable'])}"
        )
    return lines
