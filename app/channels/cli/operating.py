"""An operator's commands: `init`, `writes`, `purge` and `erase`. Access to the database is what authorises them."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app.channels.cli.shell import Json, run, show

if TYPE_CHECKING:
    from app.wiring.installation import Installation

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

    async def work(installation: Installation) -> dict[str, object]:
        from app.wiring.operations import set_up

        specialists = await set_up(installation, empty=empty)
        return {"home": str(installation.resources.settings.home), "specialists": specialists}

    ready = run(work, as_json)
    show(ready, as_json, lambda: f"Ready: {ready['home']}")


@commands.command()
def writes(position: Annotated[Position | None, typer.Argument()] = None, as_json: Json = False) -> None:
    """Show the switch that stops every write on every replica, or set it."""

    async def work(installation: Installation) -> bool:
        from app.store.proposals import Proposals

        proposals = Proposals(installation.resources.pool)
        if position:
            await proposals.switch_writes(position is Position.on, "operator")
        return installation.resources.settings.writes and await proposals.writes_enabled()

    enabled = run(work, as_json)
    show({"writes": enabled}, as_json, lambda: f"Writes are {'on' if enabled else 'off'}.")


@commands.command()
def purge(
    days: Annotated[int | None, typer.Option(min=1, help="Instead of CONSERJE_RETENTION_DAYS.")] = None,
    as_json: Json = False,
) -> None:
    """Delete conversations, traces, proposals and memories that are past the retention period."""

    async def work(installation: Installation) -> dict[str, int]:
        from app.wiring import operations

        return await operations.purge(installation, days)

    _show_counts(run(work, as_json), as_json)


@commands.command()
def erase(email: str, as_json: Json = False) -> None:
    """Erase a person from every store, for good."""

    async def work(installation: Installation) -> dict[str, int]:
        from app.wiring import operations

        return await operations.erase(installation, email)

    _show_counts(run(work, as_json), as_json)


def _show_counts(counts: dict[str, int], as_json: bool) -> None:
    show({"deleted": counts}, as_json, lambda: "Deleted: " + ", ".join(f"{n} {kind}" for kind, n in counts.items()))
