"""This application's own dealings with Entra ID, through MSAL."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msal

from app.identity import directory
from plugins.office.entra import TIMEOUT_SECONDS, access_token, reaching_entra

REMEDY = "Sign in again."

Reply = dict[str, Any]


@dataclass(frozen=True)
class Application:
    authority: str
    """With the tenant."""
    client_id: str
    secret: str | Callable[[], str] = field(repr=False)
    """A client secret, or a function that returns a federated assertion."""
    _discovery: dict[str, Any] = field(default_factory=dict, repr=False)

    async def call(self, request: Callable[[Any], Reply | None], cache: str = "") -> tuple[Reply, str]:
        """Make a request with one person's token cache. Returns the reply, and the cache as it then is."""
        return await asyncio.to_thread(self._call, request, cache)

    async def directory_token(self, user_token: str) -> str:
        reply, _ = await self.call(lambda client: client.acquire_token_on_behalf_of(user_token, list(directory.SCOPES)))
        return access_token(reply, directory.SCOPES, REMEDY)

    def _call(self, request: Callable[[Any], Reply | None], stored: str) -> tuple[Reply, str]:
        cache = msal.SerializableTokenCache()
        cache.deserialize(stored)
        with reaching_entra():
            client = msal.ConfidentialClientApplication(
                self.client_id,
                self.secret if isinstance(self.secret, str) else {"client_assertion": self.secret},
                authority=self.authority,
                instance_discovery=False,
                token_cache=cache,
                http_cache=self._discovery,
                timeout=TIMEOUT_SECONDS,
            )
            return request(client) or {}, cache.serialize()
