"""A deployment's commands: `doctor` and `migrate`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from app.channels.cli.shell import Json, reporting_errors, run, show

if TYPE_CHECKING:
    from app.doctor import Check, Diagnosis
    from app.wiring.installation import Installation

commands = typer.Typer()


@commands.command()
def doctor(
    try_model: Annotated[
        bool, typer.Option("--try-model", help="Also put a dozen built-in requests to the model. Nothing is written.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check each configured service and permission, and name the fix. Exit status 1 if any check fails."""
    import asyncio

    from app.channels.cli.progress import TerminalProgress
    from app.doctor import examine
    from app.settings import load_settings

    async def work() -> Diagnosis:
        with TerminalProgress() as progress:
            return await examine(load_settings(), progress, try_model=try_model)

    with reporting_errors(as_json):
        diagnosis = asyncio.run(work())
    show(diagnosis, as_json, lambda: "\n".join(map(_text, diagnosis.checks)))
    if not diagnosis.healthy:
        raise typer.Exit(1)


def _text(check: Check) -> str:
    return f"{check.status:8} {check.name}: {check.detail}" + (f"\n{'':8} Fix: {check.fix}" if check.fix else "")


@commands.command()
def migrate(
    administrator: Annotated[str | None, typer.Option(help="In Azure, the server's Entra administrator.")] = None,
    administrator_identity: Annotated[UUID | None, typer.Option(help="That managed identity's client id.")] = None,
    principal: Annotated[UUID | None, typer.Option(help="The object id of Conserje's managed identity.")] = None,
    as_json: Json = False,
) -> None:
    """Bring the database up to this version. With an administrator, first make the database and its role."""
    import asyncio

    from app.settings import load_settings
    from app.wiring import migrations

    if administrator and administrator_identity and principal:
        with reporting_errors(as_json):
            asyncio.run(migrations.admit(load_settings(), administrator, str(administrator_identity), str(principal)))
    elif administrator or administrator_identity or principal:
        raise typer.BadParameter("give --administrator, --administrator-identity and --principal together")

    async def work(installation: Installation) -> dict[str, int]:
        if installation.resources.settings.teams:
            from app.channels.teams.assembly import MIGRATIONS
            from plugins.base import postgres

            await postgres.migrate(installation.resources.pool, "teams", MIGRATIONS)
        return await migrations.apply(installation)

    versions = run(work, as_json)
    show({"versions": versions}, as_json, lambda: "\n".join(f"{part}: {n}" for part, n in versions.items()))
