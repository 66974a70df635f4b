"""Signing in from a browser. The browser gets a random cookie; the tokens stay in the vault."""

import hashlib
import secrets
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from app.identity import directory
from app.identity.access import Identity
from app.identity.application import REMEDY, Application, Reply
from app.identity.identities import FRESH_FOR, Identities
from app.identity.tokens import Verifier
from app.identity.vault import Held, Vault
from plugins.base import Caller
from plugins.base.errors import SignInRequired
from plugins.office.entra import SCOPES, access_token

LIFETIME = timedelta(hours=12)
FLOW_SECONDS = 900
_FLOW = "flow"

# A posted response would arrive without the SameSite cookie. PKCE makes a code in the address useless to anyone else.
warnings.filterwarnings("ignore", "response_mode='form_post' is recommended")


@dataclass(frozen=True)
class Sessions:
    """Also the `Credentials` of whoever has a session."""

    application: Application
    verifier: Verifier
    identities: Identities
    vault: Vault

    async def begin(self, redirect_uri: str, destination: str) -> tuple[str, str]:
        """Where to send the browser, and what it must bring back."""
        flow, _ = await self.application.call(lambda client: client.initiate_auth_code_flow(list(SCOPES), redirect_uri))
        return flow.pop("auth_uri"), self.vault.seal.close(_FLOW, [flow, destination]).decode()

    async def complete(self, brought: str, response: Mapping[str, str]) -> tuple[str, str]:
        """The session's cookie, and where its owner was going."""
        flow, destination = self.vault.seal.open(_FLOW, brought.encode(), FLOW_SECONDS) or (None, "")
        if not flow or response.get("state") != flow["state"] or not response.keys() & {"code", "error"}:
            raise SignInRequired(f"This sign-in took too long, or was begun in another browser. {REMEDY}")
        reply, cache = await self.application.call(
            lambda client: client.acquire_token_by_auth_code_flow(flow, dict(response))
        )
        identity, cookie = await self._identify(reply, SCOPES), secrets.token_urlsafe(32)
        await self.vault.put("session", _id(cookie), identity.caller.id, cache, datetime.now(UTC) + LIFETIME)
        return cookie, destination

    async def identity(self, cookie: str) -> Identity:
        """Every few minutes Entra is asked again, so a lost group or a disabled account is noticed."""
        if (held := await self.vault.get(_id(cookie))) is None:
            raise SignInRequired(f"Your session has ended. {REMEDY}")
        if datetime.now(UTC) - held.checked_at < FRESH_FOR:
            return await self.identities.of_user(held.user_id)
        reply, cache = await self._silently(held, directory.SCOPES, refresh=True)
        try:
            identity = await self._identify(reply, directory.SCOPES)
        except SignInRequired:
            await self.vault.remove(held.id)
            raise
        await self.vault.replace(held, cache, checked=True)
        return identity

    async def end(self, cookie: str) -> None:
        await self.vault.remove(_id(cookie))

    async def token(self, caller: Caller, scopes: Sequence[str]) -> str:
        if (held := await self.vault.of_user("session", caller.id)) is None:
            raise SignInRequired("Conserje needs you to sign in before it can use your mailbox. Sign in and try again.")
        reply, cache = await self._silently(held, scopes)
        if reply.get("token_source") == "identity_provider":
            await self.vault.replace(held, cache, checked=False)
        return access_token(reply, scopes, REMEDY)

    async def _silently(self, held: Held, scopes: Sequence[str], *, refresh: bool = False) -> tuple[Reply, str]:
        return await self.application.call(
            lambda client: client.acquire_token_silent_with_error(
                list(scopes), next(iter(client.get_accounts()), None), force_refresh=refresh
            ),
            held.secret,
        )

    async def _identify(self, reply: Reply, scopes: Sequence[str]) -> Identity:
        token = access_token(reply, scopes, REMEDY)
        return await self.identities.of_claims(await self.verifier.claims(reply.get("id_token", "")), token)


def _id(cookie: str) -> str:
    return hashlib.sha256(cookie.encode(errors="replace")).hexdigest()
