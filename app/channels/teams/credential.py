"""The bot's own token. The SDK is handed this, and never chooses an identity itself."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from app.settings import Settings
from app.wiring.resources import Resources
from plugins.base.errors import Misconfigured, Unavailable

log = logging.getLogger("conserje")

SCOPE = "https://api.botframework.com/.default"
SPARE_SECONDS = 240
TIMEOUT_SECONDS = 10

Issue = Callable[[], Awaitable[tuple[str, float]]]
"""Gives a token and the moment at which it expires."""


@dataclass
class BotToken:
    issue: Issue
    _held: tuple[str, float] = field(default=("", 0), repr=False)
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def get(self) -> str:
        async with self._lock:
            if self._held[1] - SPARE_SECONDS < time.time():
                try:
                    self._held = await self.issue()
                except Exception as error:
                    log.warning("The Teams bot got no token: %s", error)
                    raise Unavailable("Entra ID gave the Teams bot no token. Check the bot's identity.") from error
            return self._held[0]


def bot_token(resources: Resources) -> BotToken:
    settings, credential = resources.settings, resources.azure_credential
    if settings.client_secret and (settings.teams_app_id or "").lower() == (settings.client_id or "").lower():
        secret = settings.client_secret.get_secret_value()
        return BotToken(lambda: asyncio.to_thread(_with_secret, settings, secret))
    if credential is None:
        raise Misconfigured(
            "The Teams bot has no identity. Run it under its managed identity, or set CONSERJE_CLIENT_SECRET and give "
            "CONSERJE_TEAMS_APP_ID the value of CONSERJE_CLIENT_ID."
        )

    async def issue() -> tuple[str, float]:
        issued = await credential.get_token(SCOPE)
        return issued.token, issued.expires_on

    return BotToken(issue)


def _with_secret(settings: Settings, secret: str) -> tuple[str, float]:
    import msal

    authority = f"{settings.authority.rstrip('/')}/{settings.tenant_id}"
    client = msal.ConfidentialClientApplication(
        settings.client_id, secret, authority=authority, instance_discovery=False, timeout=TIMEOUT_SECONDS
    )
    reply = client.acquire_token_for_client([SCOPE])
    if "access_token" not in reply:
        raise Misconfigured(f"Entra ID refused CONSERJE_CLIENT_SECRET ({reply.get('error')}).")
    return reply["access_token"], time.time() + int(reply["expires_in"])
