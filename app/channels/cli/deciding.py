"""Deciding: `approvals`, `approve`, `reject`, `edit` and `settle`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.asking import watcher
from app.channels.cli.shell import Json, User, print_json, run, show
from app.channels.cli.views import print_answer, proposal_text

if TYPE_CHECKING:
    from app.core.results import Decision, Proposal
    from app.wiring.installation import Installation
    from plugins.base import State

commands = typer.Typer()
Id = Annotated[str, typer.Argument(metavar="ID")]


@commands.command()
def approvals(user: User = None, as_json: Json = False) -> None:
    """List the proposals that await your decision."""

    async def work(installation: Installation) -> list[Proposal]:
        return await installation.assistant.approvals.open(await installation.caller(user))

    found = run(work, as_json)
    show(found, as_json, lambda: "\n\n".join(map(proposal_text, found)) or "Nothing awaits your decision.")


@commands.command()
def approve(proposal_id: Id, user: User = None, as_json: Json = False) -> None:
    """Carry out a proposal, exactly as it was shown, once."""

    async def work(installation: Installation) -> Decision:
        caller = await installation.caller(user)
        return await installation.assistant.decide(caller, proposal_id, True, watcher=watcher(installation))

    decision = run(work, as_json)
    if decision.state == "done":
        return _report(decision, as_json)
    error = {"code": decision.state, "message": decision.problem or f"The proposal is {decision.state}."}
    show({"error": error, **decision.model_dump(mode="json")}, as_json, lambda: proposal_text(decision))
    raise typer.Exit(1)


@commands.command()
def reject(proposal_id: Id, user: User = None, as_json: Json = False) -> None:
    """Discard a proposal."""

    async def work(installation: Installation) -> Decision:
        return await installation.assistant.decide(await installation.caller(user), proposal_id, False)

    _report(run(work, as_json), as_json)


@commands.command()
def edit(
    proposal_id: Id,
    changes: Annotated[list[str], typer.Argument(metavar="FIELD=VALUE...", help="Separate a list's items by commas.")],
    user: User = None,
    as_json: Json = False,
) -> None:
    """Change a proposal. That makes a new one, and kills the old."""
    if malformed := [change for change in changes if "=" not in change]:
        raise typer.BadParameter(f"write {malformed[0]!r} as FIELD=VALUE")

    async def work(installation: Installation) -> Proposal:
        caller, held = await installation.caller(user), installation.assistant.approvals
        return await held.edit(caller, proposal_id, typed(changes, await held.proposals.get(caller.id, proposal_id)))

    proposal = run(work, as_json)
    show(proposal, as_json, lambda: proposal_text(proposal))


@commands.command()
def settle(
    proposal_id: Id,
    happened: Annotated[bool, typer.Option("--done/--failed", help="What you found when you checked.")],
    user: User = None,
    as_json: Json = False,
) -> None:
    """Say what became of a write whose outcome is unknown."""

    async def work(installation: Installation) -> Decision:
        return await installation.assistant.settle(await installation.caller(user), proposal_id, happened)

    _report(run(work, as_json), as_json)


def typed(changes: list[str], proposal: Proposal) -> State:
    """`recurrence.count=5` changes one part of a field, and `recurrence=` empties it."""
    values: State = {}
    for name, _, text in (change.partition("=") for change in changes):
        field, _, part = name.partition(".") if name not in proposal.arguments else (name, "", "")
        held = values.get(field, proposal.arguments.get(field))
        if part:
            values[field] = (held if isinstance(held, dict) else {}) | {part: text}
        elif isinstance(held, list):
            values[field] = [item.strip() for item in text.split(",") if item.strip()]
        else:
            values[field] = None if not text and (held is None or isinstance(held, dict)) else text
    return values


def _report(decision: Decision, as_json: bool) -> None:
    if as_json:
        return print_json(decision)
    show(decision, False, lambda: proposal_text(decision))
    if decision.continued:
        print()
        print_answer(decision.continued)
