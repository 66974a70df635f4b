"""A server's sign-in with Entra ID."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

import httpx

from app.identity.application import Application
from app.identity.credentials import Bearers
from app.identity.directory import Directory
from app.identity.identities import Entra, Identities
from app.identity.sessions import Sessions
from app.identity.tokens import Verifier
from app.identity.vault import Seal, Vault
from app.local.login import authority
from app.wiring.resources import Resources
from plugins.base import Credentials
from plugins.base.errors import Misconfigured
from plugins.office.entra import TIMEOUT_SECONDS, OnBehalfOf


@dataclass(frozen=True)
class SignIn:
    identities: Identities
    sessions: Sessions
    bearers: Bearers
    sources: tuple[Credentials, ...]


def build(resources: Resources, identities: Identities) -> SignIn:
    settings = resources.settings
    url, tenant_id, client_id = authority(settings), str(settings.tenant_id).lower(), str(settings.client_id).lower()
    if settings.token_key is None:
        raise Misconfigured("Sign-in needs a key to encrypt tokens. Set CONSERJE_TOKEN_KEY to 32 random characters.")
    vault = Vault(resources.pool, Seal(settings.token_key.get_secret_value().split(",")))
    application = registration(resources)
    http = httpx.AsyncClient(timeout=TIMEOUT_SECONDS)
    resources.stack.push_async_callback(http.aclose)
    verifier = Verifier(http, settings.authority.rstrip("/"), tenant_id, client_id)
    directory = Directory(http, settings.graph_url.rstrip("/"))
    entra = Entra(verifier, directory, application.directory_token, settings.user_claim, settings.enrol)
    identities = replace(identities, entra=entra)
    sessions, bearers = Sessions(application, verifier, identities, vault), Bearers(identities, vault)
    on_behalf = OnBehalfOf(url, client_id, application.secret, bearers.user_token)
    return SignIn(identities, sessions, bearers, (sessions, on_behalf))


def registration(resources: Resources) -> Application:
    return Application(authority(resources.settings), str(resources.settings.client_id).lower(), _secret(resources))


def _secret(resources: Resources) -> str | Callable[[], str]:
    if secret := resources.settings.client_secret:
        return secret.get_secret_value()

    from app.wiring.azure import client_assertion

    if (assertion := client_assertion(resources)) is None:
        raise Misconfigured("Sign-in needs a credential. Set CONSERJE_CLIENT_SECRET, or run with an Azure identity.")
    loop = asyncio.get_running_loop()

    async def fetch() -> str:
        return await assertion()

    # MSAL asks from a thread of its own.
    return lambda: asyncio.run_coroutine_threadsafe(fetch(), loop).result(TIMEOUT_SECONDS)
