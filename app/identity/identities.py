"""Which employee an Entra user is.

The first sign-in is matched by address, and every later one by object id: addresses change, and are given to others.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from app.identity.access import Access, Identity
from app.identity.directory import Directory
from app.identity.tokens import BadToken, Claims, Verifier
from app.store.links import Link, Links
from app.store.people import People, UnknownUser
from plugins.base import Caller
from plugins.base.errors import Misconfigured

FRESH_FOR = timedelta(minutes=5)
"""How long groups that were looked up are believed."""

GraphToken = Callable[[], Awaitable[str]]


@dataclass(frozen=True)
class Entra:
    verifier: Verifier
    directory: Directory
    exchange: Callable[[str], Awaitable[str]]
    """From a user's token for this application to one that reads their groups."""
    claim: str
    enrol: bool


@dataclass(frozen=True)
class _Account:
    object_id: str
    address: str
    name: str
    guest: bool


@dataclass(frozen=True)
class Identities:
    people: People
    links: Links
    access: Access
    entra: Entra | None = None

    async def of_address(self, email: str) -> Identity:
        """Without sign-in, people are who they say they are."""
        return self.access.identity(await self.people.by_email(email))

    async def of_user(self, user_id: str) -> Identity:
        """Someone who signed in earlier, with the groups that Entra last reported."""
        return self.access.identity(await self.people.by_id(user_id), await self._group_ids(user_id))

    async def last_known(self, user_id: str) -> Caller:
        """For housekeeping, which goes on for people who may no longer sign in."""
        return self.access.caller(await self.people.by_id(user_id, inactive=True), await self._group_ids(user_id))

    async def of_token(self, token: str) -> Identity:
        entra = self._entra
        return await self.of_claims(await entra.verifier.access_claims(token), lambda: entra.exchange(token))

    async def of_claims(self, claims: Claims, graph_token: GraphToken) -> Identity:
        """From a token that has been verified. `graph_token` is called if it has too many groups to list."""
        guest = claims.get("acct") == 1 or claims["tid"] not in str(claims.get("idp", claims["tid"]))
        account = _Account(claims["oid"], claims.get(self._entra.claim, ""), claims.get("name", ""), guest)
        link = await self._link(account)
        if "groups" in claims.get("_claim_names", ()) or claims.get("hasgroups"):
            return await self._identity(link if _fresh(link) else await self._look_up(link, await graph_token()))
        groups = frozenset(group.lower() for group in claims.get("groups", ()))
        # A token from before a group was lost does not bring the group back.
        return await self._identity(await self.links.update(link, groups, datetime.fromtimestamp(claims["iat"], UTC)))

    async def of_graph_token(self, token: str, object_id: str) -> Identity:
        if identity := await self.recent(object_id):
            return identity
        profile = await self._entra.directory.profile(token)
        if str(profile.get("id")).lower() != object_id.lower():
            raise BadToken("belongs to someone else")
        principal = profile.get("userPrincipalName") or ""
        address = (profile.get("mail") or "") if self._entra.claim == "email" else principal
        account = _Account(object_id, address, profile.get("displayName") or "", "#EXT#" in principal)
        return await self._identity(await self._look_up(await self._link(account), token))

    async def recent(self, object_id: str) -> Identity | None:
        link = await self.links.of_object(object_id)
        return await self._identity(link) if link and _fresh(link) else None

    async def object_id(self, user_id: str) -> str | None:
        link = await self.links.of_user(user_id)
        return link.object_id if link else None

    @property
    def _entra(self) -> Entra:
        if self.entra is None:
            raise Misconfigured("Sign-in is not configured. Set CONSERJE_TENANT_ID and CONSERJE_CLIENT_ID.")
        return self.entra

    async def _group_ids(self, user_id: str) -> frozenset[str]:
        link = await self.links.of_user(user_id) if self.entra else None
        return link.group_ids if link else frozenset()

    async def _identity(self, link: Link) -> Identity:
        return self.access.identity(await self.people.by_id(link.user_id), link.group_ids)

    async def _look_up(self, link: Link, graph_token: str) -> Link:
        asked_at = datetime.now(UTC)
        return await self.links.update(link, await self._entra.directory.group_ids(graph_token), asked_at)

    async def _link(self, account: _Account) -> Link:
        if link := await self.links.of_object(account.object_id):
            return link
        if account.guest:
            raise UnknownUser("A guest needs an employee record with their object id. Ask an operator to import one.")
        if link := await self.links.add(account.object_id, (await self._record(account)).id):
            return link
        raise UnknownUser(f"{account.address} is linked to another Entra account. Ask an operator to unlink it.")

    async def _record(self, account: _Account) -> Caller:
        address = account.address.lower()
        # A deployment's first operator must be able to get in before anyone has been imported.
        if "@" in address and (self._entra.enrol or address in self.access.holders["operator"]):
            await self.people.add(
                Caller(id=account.object_id, email=address, name=account.name or address, groups=frozenset())
            )
        return await self.people.by_email(address)


def _fresh(link: Link) -> bool:
    return datetime.now(UTC) - link.checked_at < FRESH_FOR
