"""Checking that a token was issued by this tenant, for this application, to a person."""

import asyncio
import math
import time
from dataclasses import dataclass, field
from typing import Any

import httpx
import jwt

from plugins.base.errors import SignInRequired, Unavailable

SCOPE = "access_as_user"
LEEWAY_SECONDS = 60
KEYS_SECONDS = 3600
RETRY_SECONDS = 30
"""An unknown key id makes the keys be fetched again, but no more often than this."""
FIRST_RETRY_SECONDS = 2

Claims = dict[str, Any]


class BadToken(SignInRequired):
    def __init__(self, fault: str) -> None:
        super().__init__(f"The token {fault}. Sign in again.")


@dataclass
class Verifier:
    http: httpx.AsyncClient
    authority: str
    """Without the tenant."""
    tenant_id: str
    client_id: str
    retry_seconds: float = RETRY_SECONDS
    _keys: dict[str | None, jwt.PyJWK] = field(default_factory=dict)
    _fetched: float = -math.inf
    _tried: float = -math.inf
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def issuer(self) -> str:
        return f"{self.authority}/{self.tenant_id}/v2.0"

    async def access_claims(self, token: str) -> Claims:
        """An ID token, and an application's own token, have the same audience but not the scope."""
        claims = await self.claims(token)
        if SCOPE not in str(claims.get("scp", "")).split():
            raise BadToken(f"lacks the scope {SCOPE}")
        return claims

    async def claims(self, token: str) -> Claims:
        try:
            claims: Claims = jwt.decode(
                token,
                await self._key(jwt.get_unverified_header(token).get("kid")),
                algorithms=["RS256"],
                audience=[self.client_id, f"api://{self.client_id}", f"api://botid-{self.client_id}"],
                issuer=self.issuer,
                leeway=LEEWAY_SECONDS,
                options={"require": ["exp", "iat", "oid", "tid"]},
            )
        except jwt.ExpiredSignatureError as error:
            raise BadToken("has expired") from error
        except jwt.InvalidAudienceError as error:
            raise BadToken("is for another application") from error
        except jwt.InvalidIssuerError as error:
            raise BadToken("is from another tenant, or is not of version 2") from error
        except (jwt.PyJWTError, ValueError, RecursionError) as error:
            raise BadToken("is not valid") from error
        if claims["tid"] != self.tenant_id:
            raise BadToken("is from another tenant")
        return claims

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        stale = time.monotonic() - self._fetched > KEYS_SECONDS
        if key_id not in self._keys or (stale and not self._lock.locked()):
            async with self._lock:
                if time.monotonic() - self._tried >= (self.retry_seconds if self._keys else FIRST_RETRY_SECONDS):
                    await self._fetch()
        if not self._keys:
            raise Unavailable("Entra ID's signing keys cannot be fetched. Check the network and CONSERJE_TENANT_ID.")
        if key_id not in self._keys:
            raise BadToken("is signed with an unknown key")
        return self._keys[key_id]

    async def _fetch(self) -> None:
        """While Entra cannot be reached, the keys that it last published stay in use."""
        try:
            metadata = (await self.http.get(f"{self.issuer}/.well-known/openid-configuration")).raise_for_status()
            published = (await self.http.get(metadata.json()["jwks_uri"])).raise_for_status()
            self._keys = {key.key_id: key for key in jwt.PyJWKSet.from_dict(published.json()).keys}
            self._fetched = time.monotonic()
        except (httpx.HTTPError, jwt.PyJWTError, ValueError, LookupError):
            pass
        finally:
            self._tried = time.monotonic()
