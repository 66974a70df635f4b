"""An operator's commands: `init`, `writes`, `purge` and `erase`. Access to the database is what authorises them."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, operate, show

if TYPE_CHECKING:
    from app.wiring.operations import Operations

commands = typer.Typer()


class Position(StrEnum):
    on = "on"
    off = "off"


@commands.command()
def init(
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the sample's documents.")] = False,
    as_json: Json = False,
) -> None:
    """Set this home up now, instead of on first use."""

    async def work(operations: Operations) -> dict[str, object]:
        specialists = await operations.set_up(empty=empty)
        return {"home": str(operations.installation.resources.settings.home), "specialists": specialists}

    ready = operate(work, as_json)
    show(ready, as_json, lambda: f"Ready: {ready['home']}")


@commands.command()
def writes(position: Annotated[Position | None, typer.Argument()] = None, as_json: Json = False) -> None:
    """Show the switch that stops every write on every replica, or set it."""

    async def work(operations: Operations) -> bool:
        if position:
            await operations.switch_writes(position is Position.on, "operator")
        return await operations.writes_enabled()

    enabled = operate(work, as_json)
    show({"writes": enabled}, as_json, lambda: f"Writes are {'on' if enabled else 'off'}.")


@commands.command()
def purge(
    days: Annotated[int | None, typer.Option(min=1, help="Instead of CONSERJE_RETENTION_DAYS.")] = None,
    as_json: Json = False,
) -> None:
    """Delete conversations, traces, proposals and memories that are past the retention period."""
    _show_counts(operate(lambda operations: operations.purge(days), as_json), as_json)


@commands.command()
def erase(email: str, as_json: Json = False) -> None:
    """Erase a person from every store, for good."""
    _show_counts(operate(lambda operations: operations.erase(email), as_json), as_json)


def _show_counts(counts: dict[str, int], as_json: bool) -> None:
    show({"deleted": counts}, as_json, lambda: "Deleted: " + ", ".join(f"{n} {kind}" for kind, n in counts.items()))
