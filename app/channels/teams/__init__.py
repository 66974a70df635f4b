"""The Teams bot. The SDK takes seconds to import, so only `mount` does that."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI

    from app.wiring.server import Server


async def mount(api: FastAPI, server: Server) -> None:
    from app.channels.teams.assembly import assemble

    await assemble(api, server)
