"""`audit`: who did what, and whether the record of it is whole. Access to the database is what authorises it."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.channels.cli.shell import Json, operate, show
from app.channels.cli.terminal import note

SHOWN = 200

commands = typer.Typer()
audit = typer.Typer()
commands.add_typer(audit, name="audit")


class Kind(StrEnum):
    tool_call = "tool_call"
    proposal = "proposal"
    run = "run"
    switch = "switch"
    operation = "operation"
    evaluation = "evaluation"
    erasure = "erasure"


class Decision(StrEnum):
    allowed = "allowed"
    held = "held"
    refused = "refused"


@audit.callback(invoke_without_command=True)
def find(
    context: typer.Context,
    user: Annotated[str | None, typer.Option(metavar="EMAIL", help="Whom it is about: an address or an id.")] = None,
    proposal: Annotated[str | None, typer.Option(metavar="ID")] = None,
    run_id: Annotated[str | None, typer.Option("--run", metavar="ID")] = None,
    trace: Annotated[str | None, typer.Option(metavar="ID", help="Application Insights' operation id.")] = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    event: Annotated[Kind | None, typer.Option()] = None,
    decision: Annotated[Decision | None, typer.Option()] = None,
    outcome: Annotated[str | None, typer.Option(help="Such as done, rejected, unknown or limit.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="ISO 8601; UTC unless it says otherwise.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="A day is included whole.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="Show only so many of the latest.")] = SHOWN,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every match to .jsonl or .csv.")] = None,
    as_json: Json = False,
) -> None:
    """Find, export and verify the audit trail."""
    if context.invoked_subcommand:
        return None
    fields = {"proposal": proposal, "run": run_id, "trace": trace, "agent": agent, "tool": tool}
    fields |= {"event": event, "decision": decision, "outcome": outcome}
    fields |= {"user": user, "since": since, "until": until}
    from app.channels.cli.audit_output import describe, latest, save

    if export:
        count = operate(lambda operations: save(operations.audit(**fields), export), as_json)
        return show({"file": str(export), "records": count}, as_json, lambda: f"Wrote {count:,} records to {export}.")
    records, total = operate(lambda operations: latest(operations.audit(**fields), limit), as_json)
    result = {"records": records, "truncated": total > len(records)}
    show(result, as_json, lambda: "\n".join(map(describe, records)) or "No record matches.")
    if total > len(records) and not as_json:
        note(f"These are the latest {len(records):,} of {total:,}. Use --limit, or --export FILE.")


@audit.command()
def verify(
    head: Annotated[str | None, typer.Option(metavar="HASH", help="An earlier check's head, kept elsewhere.")] = None,
    as_json: Json = False,
) -> None:
    """Recompute the hash chain. Exit status 1 if a record was edited, removed or moved."""
    found = operate(lambda operations: operations.verify_audit(head), as_json)
    whole = f"The chain is whole: {found.records:,} records. Head: {found.head or 'none'}"
    show(found, as_json, lambda: whole if found.valid else f"The chain is broken. {found.problem}")
    if not found.valid:
        raise typer.Exit(1)
