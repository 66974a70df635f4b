"""The bot's parts, put together and plugged into the server."""

from pathlib import Path
from urllib.parse import urlsplit

from fastapi import FastAPI

from app.channels.teams.authentication import Door, is_secure
from app.channels.teams.bot import Bot
from app.channels.teams.buttons import Buttons
from app.channels.teams.commands import Courtesies
from app.channels.teams.connector import Connector
from app.channels.teams.context import CHANNEL, Context
from app.channels.teams.credential import bot_token
from app.channels.teams.delivery import Delivery
from app.channels.teams.news import News
from app.channels.teams.posted_cards import Board
from app.channels.teams.signin import SignIn
from app.channels.teams.store import Store
from app.settings import Settings
from app.wiring.server import Server
from plugins.base.errors import Misconfigured
from plugins.base.postgres import migrate

MIGRATIONS = Path(__file__).with_name("migrations")
PUSH_SECONDS = 2
TIDY_SECONDS = 3600


async def assemble(api: FastAPI, server: Server) -> None:
    settings, resources = server.settings, server.resources
    app_id, tenant_id = _ids(settings)
    connector = Connector(app_id, tenant_id, bot_token(resources).get, settings.teams_token_url)
    resources.stack.push_async_callback(connector.close)
    await migrate(resources.pool, "teams", MIGRATIONS)

    context = Context(server, connector, Store(resources.pool, server.jobs.intake.pool))
    sign_in, board = SignIn(context), Board(context)
    delivery = Delivery(context, sign_in, board)
    resources.stack.push_async_callback(delivery.progress_reports.close)
    server.jobs.channels[CHANNEL] = delivery
    server.credentials.sources.append(sign_in)
    server.every(PUSH_SECONDS, "teams news", News(context).push)
    server.every(PUSH_SECONDS * 5, "teams chats", News(context).open_chats)
    server.every(PUSH_SECONDS, "teams cards", board.refresh)
    server.every(TIDY_SECONDS, "teams redeliveries", context.store.forget_handled)

    door = Door(app_id, tenant_id, settings.teams_metadata_url)
    bot = Bot(context, door, sign_in, Buttons(context, sign_in, board), Courtesies(context, sign_in, board))
    api.add_api_route("/api/messages", bot.receive, methods=["POST"], summary="Activities from Microsoft Teams")


def _ids(settings: Settings) -> tuple[str, str]:
    if not (settings.teams_app_id and settings.tenant_id and settings.client_id):
        raise Misconfigured("The Teams bot needs sign-in. Set CONSERJE_TENANT_ID and CONSERJE_CLIENT_ID too.")
    for name, url in {"TOKEN": settings.teams_token_url, "METADATA": settings.teams_metadata_url}.items():
        if not is_secure(url):
            raise Misconfigured(f"CONSERJE_TEAMS_{name}_URL must start with https://.")
    if not urlsplit(settings.teams_metadata_url).path.endswith("/openidconfiguration"):
        raise Misconfigured("CONSERJE_TEAMS_METADATA_URL must end with /openidconfiguration.")
    return settings.teams_app_id.lower(), settings.tenant_id.lower()
