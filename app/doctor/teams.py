"""The bot's identity, and its OAuth connection."""

from functools import partial

from app.doctor.checks import Context, Problem, Trial
from app.doctor.entra import application_token

BOT_SCOPE = "https://api.botframework.com/.default"


def trials(context: Context) -> dict[str, Trial]:
    return {"Teams bot": partial(_bot, context)} if context.settings.teams else {}


async def _bot(context: Context) -> str:
    settings = context.settings
    response = await context.http.get(
        f"{settings.teams_token_url.rstrip('/')}/api/usertoken/GetTokenStatus",
        params={"userId": "doctor", "channelId": "msteams"},
        headers={"Authorization": f"Bearer {await _token(context)}"},
    )
    if not response.is_success:
        fix = "Check that CONSERJE_TEAMS_APP_ID is the Azure Bot's id, and CONSERJE_TEAMS_TOKEN_URL its region's."
        raise Problem(f"The Bot token service refused it (HTTP {response.status_code}).", fix)
    if settings.teams_connection not in [status.get("connectionName") for status in response.json()]:
        fix = "Run `azd provision`, or correct CONSERJE_TEAMS_CONNECTION."
        raise Problem(f"It has no OAuth connection {settings.teams_connection!r}.", fix)
    return f"It is recognised, and has the OAuth connection {settings.teams_connection}."


async def _token(context: Context) -> str:
    settings = context.settings
    if settings.client_secret and settings.teams_app_id == settings.client_id:
        return await application_token(context, BOT_SCOPE)
    if context.identity is None or settings.azure_identity != settings.teams_app_id:
        fix = "Set CONSERJE_TEAMS_APP_ID to the client id in CONSERJE_AZURE_IDENTITY."
        raise Problem("This process cannot act as the bot.", fix)
    return (await context.identity.get_token(BOT_SCOPE)).token
