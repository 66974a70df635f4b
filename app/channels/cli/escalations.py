"""`dispute` and `escalations`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, User, run, show
from app.channels.cli.views import proposal_text

if TYPE_CHECKING:
    from app.core.results import Proposal
    from app.core.views import Escalation
    from app.wiring.installation import Installation

commands = typer.Typer()
escalations = typer.Typer(help="List what has been handed to your group or by you; reply; close.")
commands.add_typer(escalations, name="escalations")
Id = Annotated[str, typer.Argument(metavar="ID")]


@commands.command()
def dispute(run_id: str, note: Annotated[str, typer.Argument()] = "", user: User = None, as_json: Json = False) -> None:
    """Hand your question, its answer and your note to the people responsible."""

    async def work(installation: Installation) -> Escalation:
        return await installation.assistant.dispute(await installation.caller(user), run_id, note)

    _show(run(work, as_json), as_json)


@escalations.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    closed: Annotated[bool, typer.Option("--all", help="Include closed ones.")] = False,
    user: User = None,
    as_json: Json = False,
) -> None:
    async def work(installation: Installation) -> list[Escalation]:
        return await installation.assistant.escalations.visible_to(await installation.caller(user), closed=closed)

    if context.invoked_subcommand is None:
        found = run(work, as_json)
        show(found, as_json, lambda: "\n\n".join(map(_text, found)) or "No escalations.")


@escalations.command()
def ask(run_id: str, user: User = None, as_json: Json = False) -> None:
    """Propose passing an unanswered question to a person."""

    async def work(installation: Installation) -> Proposal:
        return await installation.assistant.ask_person(await installation.caller(user), run_id)

    proposal = run(work, as_json)
    show(proposal, as_json, lambda: f"{proposal_text(proposal)}\nconserje approve {proposal.id}   or: reject, edit")


@escalations.command()
def reply(escalation_id: Id, text: str, user: User = None, as_json: Json = False) -> None:
    """Write in its thread: to the employee, or as the employee to the group."""

    async def work(installation: Installation) -> Escalation:

        caller = await installation.caller(user)
        return await installation.assistant.reply(caller, escalation_id, text)

    _show(run(work, as_json), as_json)


@escalations.command()
def close(escalation_id: Id, user: User = None, as_json: Json = False) -> None:
    """Mark it as dealt with."""

    async def work(installation: Installation) -> Escalation:
        return await installation.assistant.escalations.close(await installation.caller(user), escalation_id)

    _show(run(work, as_json), as_json)


def _show(escalation: Escalation, as_json: bool) -> None:
    show(escalation, as_json, lambda: _text(escalation))


def _text(escalation: Escalation) -> str:
    title = f"{escalation.id}  {escalation.state}, {escalation.reason}: {escalation.employee} → {escalation.group}"
    lines = [*escalation.shared.items(), *((reply.by, reply.text) for reply in escalation.replies)]
    return "\n".join([title, *(f"  {label}: " + text.replace("\n", "\n    ") for label, text in lines)])
