"""`ingest`, `search` and `documents`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.channels.cli.shell import Json, User, reporting_errors, run, show
from app.channels.cli.terminal import note

if TYPE_CHECKING:
    from app.wiring.installation import Installation
    from plugins.documents.catalog import Document
    from plugins.documents.ingest.run import Summary
    from plugins.documents.library import Library, Match, Original

commands = typer.Typer()
documents = typer.Typer(help="List, open and remove documents.", no_args_is_help=True)
commands.add_typer(documents, name="documents")

Name = Annotated[str, typer.Argument(help="A document's id, source or path.")]


@commands.command()
def ingest(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders.", readable=False)],
    readers: Annotated[
        list[str] | None, typer.Option(metavar="GROUP,...", help="Who may read them: groups, addresses or `everyone`.")
    ] = None,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Add documents, update those that changed, and remove those deleted from a folder."""

    async def work(installation: Installation) -> Summary:
        return await (await _library(installation)).ingest(paths, readers)

    report(run(work, as_json), as_json)


def report(summary: Summary, as_json: bool) -> None:
    if summary.sample_removed:
        note("Removed the sample company's documents: only yours will be searched from now on.")
        note("Its made-up figures and leave still answer. CONSERJE_SAMPLE=false switches them off.")
    show(asdict(summary), as_json, lambda: _summary(summary))
    if summary.failed:
        raise typer.Exit(1)


@commands.command()
def search(
    text: str,
    top: Annotated[int, typer.Option(metavar="K", min=1, help="How many passages to show.")] = 5,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Show the passages that match best, among those that you may read."""

    async def work(installation: Installation) -> list[Match]:
        return await (await _library(installation)).search(await installation.caller(user), text, top)

    matches = run(work, as_json)
    show(matches, as_json, lambda: "\n\n".join(map(_match, matches)) or "Nothing matches.")


@documents.command("list")
def list_documents(user: User = None, as_json: Json = False) -> None:
    """List every document, or with --user those that one person may read."""

    async def work(installation: Installation) -> list[Document]:
        return await (await _library(installation)).documents(await installation.caller(user) if user else None)

    found = run(work, as_json)
    show([_fields(each) for each in found], as_json, lambda: _listing(found) or "There are no documents.")


@documents.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Remove a document, or all that came from a folder. The files themselves are not touched."""

    async def work(installation: Installation) -> list[Document]:
        return await (await _library(installation)).remove(name)

    removed = run(work, as_json)
    show([_fields(each) for each in removed], as_json, lambda: f"Removed:\n{_listing(removed)}")


@documents.command("open")
def open_document(
    name: Name,
    to: Annotated[Path, typer.Option(help="The folder or the new file to write.")] = Path(),
    user: User = None,
    as_json: Json = False,
) -> None:
    """Save a copy of a document's original file."""

    async def work(installation: Installation) -> Original:
        return await (await _library(installation)).open(await installation.caller(user), name)

    original = run(work, as_json)
    path = to / original.name if to.is_dir() else to
    with reporting_errors(as_json), path.open("xb") as file:
        file.write(original.data)
    show({"path": str(path), "bytes": len(original.data)}, as_json, lambda: f"Saved {path}")


@documents.command()
def reindex(as_json: Json = False) -> None:
    """Read the documents again after an upgrade, or a change of embedding model or index."""

    async def work(installation: Installation) -> Summary:
        library = await _library(installation)
        summary = await library.reread()
        summary.updated += await library.reindex()
        return summary

    summary = run(work, as_json)
    fields = {name: value for name, value in asdict(summary).items() if name in ("updated", "failed", "warnings")}
    show(fields, as_json, lambda: "\n".join([f"{summary.updated} updated.", *_problems(summary)]))
    if summary.failed:
        raise typer.Exit(1)


async def _library(installation: Installation) -> Library:
    from app.wiring.documents import library

    return await library(installation.resources)


def _summary(summary: Summary) -> str:
    counts = ", ".join(f"{getattr(summary, name)} {name}" for name in ("added", "updated", "removed", "unchanged"))
    return "\n".join([f"{counts}, {len(summary.failed)} failed.", *_problems(summary)])


def _problems(summary: Summary) -> list[str]:
    kinds = (("  ", summary.failed), ("Warning: ", summary.warnings), ("Skipped: ", summary.skipped))
    return [f"{label}{problem.source}: {problem.reason}" for label, problems in kinds for problem in problems]


def _match(match: Match) -> str:
    page = f", page {match.page}" if match.page else ""
    return f"{match.source}{page}{', OCR' * match.ocr} ({match.score:.2f})\n  " + match.text.replace("\n", "\n  ")


def _fields(document: Document) -> dict[str, Any]:
    plain = {name: getattr(document, name) for name in ("id", "source", "title", "dated", "passages")}
    return plain | {"readers": sorted(document.readers), "origin": document.key}


def _listing(found: Sequence[Document]) -> str:
    return "\n".join(
        f"{each.id}  {each.dated or '-'!s:10}  {each.source}  ({', '.join(sorted(each.readers))})" for each in found
    )
