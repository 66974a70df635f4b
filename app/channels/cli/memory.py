"""`memory`: what Conserje keeps about you between conversations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, User, run, show

if TYPE_CHECKING:
    from app.core.records import Memory
    from app.wiring.installation import Installation

commands = typer.Typer()
memory = typer.Typer(help="List, add to or erase what is remembered about you.")
commands.add_typer(memory, name="memory")


@memory.callback(invoke_without_command=True)
def listing(context: typer.Context, user: User = None, as_json: Json = False) -> None:
    async def work(installation: Installation) -> tuple[Memory, ...]:
        return await installation.assistant.memories.of((await installation.caller(user)).id)

    if context.invoked_subcommand is None:
        found = run(work, as_json)
        lines = [f"{item.id}  {item.created_at:%Y-%m-%d}  {item.tool or item.kind}: {item.text}" for item in found]
        show(found, as_json, lambda: "\n".join(lines) or "Nothing is remembered.")


@memory.command()
def add(preference: str, user: User = None, as_json: Json = False) -> None:
    """State a standing preference."""

    async def work(installation: Installation) -> None:
        await installation.assistant.prefer(await installation.caller(user), preference)

    run(work, as_json)
    from plugins.office.habits import effects

    found = effects(preference, "en")
    unruled = "Conserje has no rule for this one, so it may not be followed."
    show({"added": 1, "effects": found}, as_json, lambda: f"Remembered. {' '.join(found) or unruled}")


@memory.command()
def erase(
    memory_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Erase every memory of yours.")] = False,
    user: User = None,
    as_json: Json = False,
) -> None:
    """Erase one memory, or all."""
    if everything == bool(memory_id):
        raise typer.BadParameter("give either an ID or --all")

    async def work(installation: Installation) -> int:
        return await installation.assistant.memories.erase((await installation.caller(user)).id, memory_id)

    count = run(work, as_json)
    show({"erased": count}, as_json, lambda: f"Erased {count}.")
