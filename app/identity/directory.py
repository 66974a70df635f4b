"""What Microsoft Graph says of the person who holds a token."""

from dataclasses import dataclass
from typing import Any

import httpx

from plugins.base.errors import SignInRequired, Unavailable

SCOPES = ("User.Read",)
MAX_PAGES = 20
_UNREACHABLE = "Microsoft Graph did not say who you are or which groups you are in. Try again in a moment."


@dataclass(frozen=True)
class Directory:
    http: httpx.AsyncClient
    url: str

    async def profile(self, token: str) -> dict[str, Any]:
        return await self._get(token, f"{self.url}/me?$select=id,displayName,mail,userPrincipalName")

    async def group_ids(self, token: str) -> frozenset[str]:
        """All of them or an error: half a list could let someone off a restriction."""
        found: set[str] = set()
        link: str | None = f"{self.url}/me/transitiveMemberOf?$select=id&$top=999"
        for _ in range(MAX_PAGES):
            if link is None:
                return frozenset(found)
            if not link.startswith(f"{self.url}/"):
                break
            page = await self._get(token, link)
            found.update(str(item["id"]).lower() for item in page.get("value", ()))
            link = page.get("@odata.nextLink")
        raise Unavailable(_UNREACHABLE)

    async def _get(self, token: str, url: str) -> dict[str, Any]:
        try:
            response = await self.http.get(url, headers={"Authorization": f"Bearer {token}"})
            if response.status_code in (401, 403):
                raise SignInRequired("Microsoft Graph refused your token. Sign in again.")
            return dict(response.raise_for_status().json())
        except (httpx.HTTPError, ValueError, TypeError) as error:
            raise Unavailable(_UNREACHABLE) from error
