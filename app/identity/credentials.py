"""Graph tokens for an employee, from whichever way they have signed in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import jwt

from app.identity.access import Identity
from app.identity.identities import Identities
from app.identity.vault import Vault
from plugins.base import Caller, Credentials
from plugins.base.errors import ConserjeError, SignInRequired


@dataclass(frozen=True)
class AnyCredentials:
    sources: list[Credentials] = field(default_factory=list)

    async def token(self, caller: Caller, scopes: Sequence[str]) -> str:
        errors: list[ConserjeError] = []
        for source in self.sources:
            try:
                return await source.token(caller, scopes)
            except ConserjeError as error:
                errors.append(error)
        # Signing in again would not mend missing consent or an outage, so those are told first.
        raise next(
            (error for error in errors if not isinstance(error, SignInRequired)),
            SignInRequired("Conserje needs you to sign in before it can use your mailbox. Sign in and try again."),
        )


@dataclass(frozen=True)
class Bearers:
    """A script's own token, kept until it expires so that a worker on any replica can exchange it."""

    identities: Identities
    vault: Vault

    async def identity(self, token: str) -> Identity:
        identity = await self.identities.of_token(token)
        if await self.user_token(identity.caller) != token:
            user_id, expiry = identity.caller.id, jwt.decode(token, options={"verify_signature": False})["exp"]
            await self.vault.put("bearer", f"bearer {user_id}", user_id, token, datetime.fromtimestamp(expiry, UTC))
        return identity

    async def user_token(self, caller: Caller) -> str | None:
        held = await self.vault.of_user("bearer", caller.id)
        return held.secret if held else None
