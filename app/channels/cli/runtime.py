"""The command for the background process."""

import typer

from app.channels.cli.shell import Json, reporting_errors, show

commands = typer.Typer()


@commands.command()
def stop(as_json: Json = False) -> None:
    """End this home's background process, with its database and models."""
    import asyncio

    from app.local import lease
    from app.settings import load_settings

    with reporting_errors(as_json):
        stopped = asyncio.run(lease.stop(load_settings().home))
    show({"stopped": stopped}, as_json, lambda: "Stopped." if stopped else "Nothing was running.")
