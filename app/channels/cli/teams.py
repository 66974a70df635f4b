"""`teams package`."""

from pathlib import Path
from typing import Annotated

import typer

from app.channels.cli.shell import Json, reporting_errors, show

commands = typer.Typer()
group = typer.Typer(help="The Teams app.", no_args_is_help=True)
commands.add_typer(group, name="teams")

_SETTINGS = {"app_id": "CONSERJE_TEAMS_APP_ID", "client_id": "CONSERJE_CLIENT_ID", "url": "CONSERJE_PUBLIC_URL"}


@group.command()
def package(
    url: Annotated[str | None, typer.Option(help="The server's address. By default, CONSERJE_PUBLIC_URL.")] = None,
    app_id: Annotated[str | None, typer.Option(help="The bot's id. By default, CONSERJE_TEAMS_APP_ID.")] = None,
    client_id: Annotated[str | None, typer.Option(help="The sign-in app's id. By default, CONSERJE_CLIENT_ID.")] = None,
    name: Annotated[str, typer.Option(help="The app's name in Teams.")] = "Conserje",
    company: Annotated[str, typer.Option(help="Who publishes it.")] = "Conserje",
    privacy_url: Annotated[str | None, typer.Option(help="Your privacy notice. By default, the server.")] = None,
    terms_url: Annotated[str | None, typer.Option(help="Your terms of use. By default, the server.")] = None,
    version: Annotated[str, typer.Option(help="Raise it to update an app that is installed.")] = "1.0.0",
    output: Annotated[Path, typer.Option(help="The file to write.")] = Path("conserje-teams.zip"),
    as_json: Json = False,
) -> None:
    """Build the app package that an administrator uploads to Teams."""
    from urllib.parse import urlsplit

    from app.channels.teams import package as packaging
    from app.settings import load_settings
    from plugins.base.errors import InvalidInput

    with reporting_errors(as_json):
        settings = load_settings()
        try:
            listing = packaging.Listing(
                app_id=app_id or settings.teams_app_id or "",
                client_id=client_id or settings.client_id or "",
                url=url or settings.public_url or "",
                name=name,
                company=company,
                privacy_url=privacy_url,
                terms_url=terms_url,
                version=version,
            )
        except packaging.InvalidListing as error:
            setting = f" (or {_SETTINGS[error.field]})" if error.field in _SETTINGS else ""
            raise InvalidInput(f"--{error.field.replace('_', '-')}{setting} must be {error.wanted}.") from error
        output.write_bytes(packaging.package(listing, urlsplit(settings.teams_token_url).netloc))
    made = {"path": str(output), "app_id": listing.app_id, "version": version}
    show(made, as_json, lambda: f"Wrote {output}. Upload it in the Teams admin centre, under Teams apps > Manage apps.")
