"""`sources`."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.documents import report
from app.channels.cli.shell import Json, run, show

if TYPE_CHECKING:
    from app.wiring.installation import Installation
    from plugins.documents.ingest.run import Summary
    from plugins.documents.sync.manager import Sources, Status

commands = typer.Typer()
sources = typer.Typer(help="Keep documents in step with SharePoint and OneDrive.", no_args_is_help=True)
commands.add_typer(sources, name="sources")

NAME = "A source's id or address."


@sources.command()
def add(
    url: Annotated[str, typer.Argument(help="A library or a folder, as the browser shows it.")],
    readers: Annotated[
        list[str] | None,
        typer.Option(metavar="GROUP,...", help="Who may search it, if SharePoint also lets them open each file."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add a library or a folder, or change its readers."""

    async def work(installation: Installation) -> Status:
        return await (await _sources(installation)).add(url, readers)

    status = run(work, as_json)
    hint = "A running server syncs it within a minute. To do so now, run `conserje sources sync`."
    show(asdict(status), as_json, lambda: f"{_status(status)}\n{hint}")


@sources.command("list")
def list_sources(as_json: Json = False) -> None:
    """List the sources, how their last sync ended, and the files that cannot be read."""

    async def work(installation: Installation) -> list[Status]:
        return await (await _sources(installation)).statuses()

    found = run(work, as_json)
    show([asdict(each) for each in found], as_json, lambda: "\n".join(map(_status, found)) or "There are no sources.")


@sources.command()
def sync(
    name: Annotated[str | None, typer.Argument(help=f"{NAME} Without it, all are synced.")] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Fetch again the files that could not be read.")] = False,
    as_json: Json = False,
) -> None:
    """Bring in what has changed since the last sync."""

    async def work(installation: Installation) -> Summary:
        return await (await _sources(installation)).sync(name, retry=retry)

    report(run(work, as_json), as_json)


@sources.command()
def remove(name: Annotated[str, typer.Argument(help=NAME)], as_json: Json = False) -> None:
    """Remove a source and its documents. Nothing in SharePoint is touched."""

    async def work(installation: Installation) -> Status:
        return await (await _sources(installation)).remove(name)

    status = run(work, as_json)
    show(asdict(status), as_json, lambda: f"Removed {status.url}. Documents removed with it: {status.documents:,}.")


async def _sources(installation: Installation) -> Sources:
    from app.wiring import documents, sources

    return sources.sources(installation.resources, await documents.library(installation.resources))


def _status(status: Status) -> str:
    when = f"synced {status.synced_at:%Y-%m-%d %H:%M} UTC" if status.synced_at else "not synced yet"
    lines = [f"{status.id}  {status.url}  ({', '.join(status.readers)})", f"  Documents: {status.documents:,}, {when}"]
    lines += [f"  The last sync failed: {status.error}"] if status.error else []
    return "\n".join([*lines, *(f"  {problem.source}: {problem.reason}" for problem in status.failed)])
