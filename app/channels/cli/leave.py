"""`conserje hr`: the HR server that ships with Conserje."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, run, show
from app.channels.cli.terminal import note

if TYPE_CHECKING:
    import socket

    from app.wiring.installation import Installation
    from plugins.leave.hr.importing import Imported

PORT = 8765

commands = typer.Typer()
hr = typer.Typer(no_args_is_help=True, help="Run the HR server, and load its staff and balances.")
commands.add_typer(hr, name="hr")


@hr.command("import")
def import_staff(
    files: Annotated[list[Path], typer.Argument(help="CSV or XLSX files.")],
    year: Annotated[int | None, typer.Option(min=2000, max=2099, help="For balances that name none.")] = None,
    region: Annotated[str | None, typer.Option(help="Holidays for staff with no known office, as in ES-MD.")] = None,
    as_json: Json = False,
) -> None:
    """Add or update staff, managers and balances."""

    async def work(installation: Installation) -> Imported:
        from app.wiring.leave import install
        from plugins.leave.hr.importing import import_files
        from plugins.leave.hr.rules import load_rules

        resources = installation.resources
        rules = load_rules(resources.settings.hr_rules)
        await install(resources)
        return await import_files(resources.pool, files, rules, year=year or resources.clock().year, region=region)

    done = run(work, as_json)
    text = f"Staff: {done.added} added, {done.updated} updated, {done.unchanged} unchanged. Balances: {done.balances}."
    show(done, as_json, lambda: text + (f"\nIgnored: {', '.join(done.ignored)}." if done.ignored else ""))


@hr.command()
def erase(email: str, as_json: Json = False) -> None:
    """Delete one person from the HR server, with their balances and requests."""

    async def work(installation: Installation) -> None:
        from app.wiring.leave import install
        from plugins.base.errors import NotFound
        from plugins.leave.hr.store import Store

        await install(installation.resources)
        async with installation.resources.pool.acquire() as connection:
            if not (email.isprintable() and await Store(connection).erase(email.strip())):
                raise NotFound(f"The HR server has nobody with the address {email!r}. Check it.")

    run(work, as_json)
    show({"erased": email}, as_json, lambda: f"Erased {email} from the HR server.")


@hr.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback, put it behind TLS.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = PORT,
) -> None:
    """Serve the HR tools over MCP to whoever holds CONSERJE_HR_SECRET."""

    async def work(installation: Installation) -> None:
        import uvicorn

        from app.wiring.leave import hr_server, hr_signer
        from plugins.leave.hr.web import PATH, build_app

        signer = hr_signer(installation.resources.settings)
        application = build_app(await hr_server(installation.resources), signer)
        with _listening(host, port) as listener:
            note(f"The HR server is at http://{host}:{listener.getsockname()[1]}{PATH}")
            await uvicorn.Server(uvicorn.Config(application, log_level="warning")).serve([listener])

    run(work, False)


def _listening(host: str, port: int) -> socket.socket:
    import socket

    from plugins.base.errors import Unavailable

    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from error
