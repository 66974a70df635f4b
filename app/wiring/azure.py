"""The application's own identity in Azure, and the services that take its tokens in place of keys."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qs, urlsplit

from app.models.foundry import Foundry, token_provider
from app.settings import Settings
from app.settings.azure import AZURE_CLI
from plugins.base.errors import Misconfigured, Unavailable

if TYPE_CHECKING:
    from azure.core.credentials import AccessToken, TokenCredential
    from azure.core.credentials_async import AsyncTokenCredential

    from app.wiring.resources import Resources

POSTGRES_SCOPE = "https://ossrdbms-aad.database.windows.net/.default"
POSTGRES_HOSTS = (".postgres.database.azure.com",)
"""No other server is given the token: it could use it to sign in to ours."""
FEDERATION_SCOPE = "api://AzureADTokenExchange/.default"
RENEW_SECONDS = 240
"""Under the five minutes before expiry at which azure-identity stops returning its cached token."""
LAST_SECONDS = 30


class AzureIdentity:
    """An async credential over a blocking one, which the telemetry exporters' threads need as it is."""

    def __init__(self, blocking: TokenCredential) -> None:
        self.blocking = blocking
        self._tokens: dict[tuple[str, ...], AccessToken] = {}
        self._locks: dict[tuple[str, ...], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def get_token(self, *scopes: str, **_: Any) -> AccessToken:
        """A token near its end is renewed, but still serves if Entra cannot be reached."""
        from azure.core.exceptions import AzureError

        async with self._locks[scopes]:
            if self._left(scopes) < RENEW_SECONDS:
                try:
                    self._tokens[scopes] = await asyncio.to_thread(self.blocking.get_token, *scopes)
                except AzureError as error:
                    if self._left(scopes) < LAST_SECONDS:
                        raise Unavailable(
                            f"Azure gave no token for {scopes[0]} ({type(error).__name__}). "
                            "Check CONSERJE_AZURE_IDENTITY; if it is cli, run `az login`."
                        ) from error
        return self._tokens[scopes]

    def _left(self, scopes: tuple[str, ...]) -> float:
        return self._tokens[scopes].expires_on - time.time() if scopes in self._tokens else 0

    async def close(self) -> None:
        """The SDKs' clients share this credential, so none of them may end it."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def identity(settings: Settings) -> AzureIdentity | None:
    """Only the one that the setting names: nothing probes for an identity."""
    return AzureIdentity(credential(settings.azure_identity)) if settings.azure_identity else None


def credential(name: str) -> TokenCredential:
    from azure.identity import AzureCliCredential, ManagedIdentityCredential

    return AzureCliCredential() if name == AZURE_CLI else ManagedIdentityCredential(client_id=name)


def foundry(settings: Settings, signer: AsyncTokenCredential | None) -> Foundry | None:
    if not settings.foundry_endpoint:
        return None
    if signer is None:
        raise Misconfigured("Foundry needs an identity. Run `az login`, and set CONSERJE_AZURE_IDENTITY=cli.")
    return Foundry(settings.foundry_endpoint, signer)


def database_password(url: str | None, signer: AsyncTokenCredential | None) -> Callable[[], Awaitable[str]] | None:
    """For a server in Azure whose URL holds no password: a current token, for each new connection."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return None  # connecting reports it
    options = parse_qs(parts.query)
    ours = (parts.hostname or "").endswith(POSTGRES_HOSTS) and "," not in parts.netloc
    if signer is None or not ours or parts.password or options.keys() & {"password", "host"}:
        return None
    return token_provider(signer, POSTGRES_SCOPE)


def client_assertion(resources: Resources) -> Callable[[], Awaitable[str]] | None:
    """What the app registration accepts in place of a secret, since it trusts the managed identity."""
    settings, signer = resources.settings, resources.azure_credential
    if signer is None or settings.client_secret or settings.azure_identity == AZURE_CLI:
        return None
    return token_provider(signer, FEDERATION_SCOPE)
