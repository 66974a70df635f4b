"""The routes, put together."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from app.channels.web import (
    asking,
    curating,
    deciding,
    errors,
    health,
    history,
    library,
    operating,
    personal,
    sessions,
    sources,
)
from app.channels.web.guard import Guard
from app.channels.web.shapes import ErrorReply
from app.wiring.server import Server

STATIC = Path(__file__).parent / "static"


async def build(server: Server) -> FastAPI:
    api = FastAPI(
        title="Conserje",
        version="1",
        # Their pages load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": ErrorReply}, "5XX": {"model": ErrorReply}},
    )
    api.state.server = server
    api.add_middleware(Guard, settings=server.settings)
    errors.install(api)
    for area in (health, asking, deciding, history, sources, personal, operating, library, curating, sessions):
        api.include_router(area.routes)
    _add_page(api)
    server.jobs.channels[asking.CHANNEL] = asking.Polled(server.identities)
    if server.settings.teams:
        from app.channels.teams import mount

        await mount(api, server)
    return api


def _add_page(api: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # a system's own table may say otherwise, and modules then fail

    @api.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    api.mount("/static", StaticFiles(directory=STATIC))
