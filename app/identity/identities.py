"""Which employee an Entra user is.

The first sign-in is matched by address, and every later one by object id: addresses change, and are given to others.
Groups always come from Graph, since a token leaves out Microsoft 365 groups and Teams has no token to read.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from app.core.failures import UnknownUser
from app.identity.access import Access, Identity
from app.identity.directory import Directory
from app.identity.tokens import BadToken, Claims, Verifier
from app.store.links import Link, Links
from app.store.people import People
from plugins.base import Caller
from plugins.base.errors import Misconfigured

FRESH_FOR = timedelta(minutes=5)
"""How long groups that were looked up are believed."""


@dataclass(frozen=True)
class Entra:
    verifier: Verifier
    directory: Directory
    exchange: Callable[[str], Awaitable[str]]
    """From a user's token for this application to one that reads their groups."""
    claim: str
    enrol: bool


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
        claims = await self._entra.verifier.access_claims(token)
        return await self.recent(claims["oid"]) or await self.of_claims(claims, await self._entra.exchange(token))

    async def of_claims(self, claims: Claims, graph_token: str) -> Identity:
        """From a token that has been verified, and the same person's token for Graph."""
        if (link := await self.links.of_object(claims["oid"])) is None:
            guest = claims.get("acct") == 1 or claims["tid"] not in str(claims.get("idp", claims["tid"]))
            link = await self._link(await self._profile(graph_token, claims["oid"]), guest=guest)
        return await self._identity(await self._look_up(link, graph_token))

    async def of_graph_token(self, token: str, object_id: str) -> Identity:
        if identity := await self.recent(object_id):
            return identity
        profile = await self._profile(token, object_id)
        link = await self.links.of_object(object_id) or await self._link(profile)
        return await self._identity(await self._look_up(link, token))

    async def known_as(self, sign_in_name: str | None, mail: str | None) -> Caller:
        """The employee with an account's sign-in name as their address or, failing that, its mailbox's."""
        addresses = self._addresses(sign_in_name, mail)
        return next(iter(await self.people.among(addresses)), None) or await self.people.by_email(addresses[-1])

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

    async def _profile(self, graph_token: str, object_id: str) -> dict[str, Any]:
        profile = await self._entra.directory.profile(graph_token)
        if str(profile.get("id")).lower() != object_id.lower():
            raise BadToken("belongs to someone else")
        return profile

    async def _link(self, profile: dict[str, Any], *, guest: bool = False) -> Link:
        names = profile.get("userPrincipalName"), profile.get("mail")
        if guest or "#EXT#" in str(names[0]):
            raise UnknownUser("A guest needs an employee record with their object id. Ask an operator to import one.")
        await self._enrol(profile, self._addresses(*names))
        person = await self.known_as(*names)
        if link := await self.links.add(profile["id"], person.id):
            return link
        raise UnknownUser(f"{person.email} is linked to another Entra account. Ask an operator to unlink it.")

    async def _enrol(self, profile: dict[str, Any], addresses: list[str]) -> None:
        # A deployment's first operator must be able to get in before anyone has been imported.
        operator = next((one for one in addresses if one in self.access.holders["operator"]), None)
        address = operator or (addresses[-1] if self._entra.enrol else "")
        # A record that was deactivated counts too, or its owner would come back under their other address.
        if "@" in address and not await self.people.any_of(addresses):
            name = profile.get("displayName") or address
            await self.people.add(Caller(id=profile["id"], email=address, name=name, groups=frozenset()))

    def _addresses(self, sign_in_name: str | None, mail: str | None) -> list[str]:
        wanted = (mail,) if self._entra.claim == "email" else (sign_in_name, mail)
        return [address.lower() for address in wanted if address and address.isprintable()] or [""]


def _fresh(link: Link) -> bool:
    return datetime.now(UTC) - link.checked_at < FRESH_FOR
