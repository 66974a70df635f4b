"""Colleagues and rooms, from the basic profiles that every employee may read."""

import re
from collections.abc import AsyncIterator

from msgraph.generated.models.user import User
from msgraph.generated.users.item.direct_reports.direct_reports_request_builder import DirectReportsRequestBuilder
from msgraph.generated.users.item.manager.manager_request_builder import ManagerRequestBuilder
from msgraph.generated.users.users_request_builder import UsersRequestBuilder

from plugins.base import Caller
from plugins.office.entra import DIRECTORY, ConsentMissing
from plugins.office.graph.connection import GraphPart, configured
from plugins.office.graph.shapes import quoted
from plugins.office.records import Person
from plugins.text.words import words

Query = UsersRequestBuilder.UsersRequestBuilderGetQueryParameters

PAGE = 200
# Past this many namesakes the employee is asked for more of the name, so the rest need not be read.
ENOUGH = 50
_PROFILE = ["displayName", "mail"]


class GraphDirectory(GraphPart):
    async def people(self, caller: Caller, name: str) -> list[Person]:
        wanted, found = set(words(name)), []
        if not wanted:
            return []
        # Graph matches the beginnings of words, so "Ana" also finds Anabel.
        search = " AND ".join(f'"displayName:{word}"' for word in re.findall(r"[^\W_]+", name))
        async for one in self._users(caller, Query(search=search, select=_PROFILE, top=PAGE, count=True)):
            if wanted <= set(words(one.name)) and one.email not in self.room_addresses:
                found.append(one)
            if len(found) == ENOUGH:
                break
        return await self._placed(sorted(found, key=lambda one: (words(one.name), one.email)))

    async def person(self, caller: Caller, address: str) -> Person | None:
        query = Query(filter=f"mail eq {quoted(address)}", select=_PROFILE)
        return next(iter(await self._placed([one async for one in self._users(caller, query)])), None)

    async def manager(self, caller: Caller, address: str | None = None) -> Person | None:
        query = configured(ManagerRequestBuilder.ManagerRequestBuilderGetQueryParameters(select=_PROFILE))
        user_id = await self._id_of(caller, address) if address else None
        if address and not user_id:
            return None
        try:
            found = await self.connection.read(
                caller, DIRECTORY, lambda g: (g.users.by_user_id(user_id) if user_id else g.me).manager.get(query)
            )
        except ConsentMissing:
            return None  # Graph may want User.Read.All for this, which is too much to insist on: the employee is asked
        manager = _person(found) if isinstance(found, User) else None
        return (await self._placed([manager]))[0] if manager else None

    async def reports(self, caller: Caller, address: str) -> list[Person]:
        if not (user_id := await self._id_of(caller, address)):
            return []
        listing = DirectReportsRequestBuilder.DirectReportsRequestBuilderGetQueryParameters(select=_PROFILE, top=PAGE)
        items = self.connection.items(caller, DIRECTORY, lambda g: g.users.by_user_id(user_id).direct_reports, listing)
        try:
            found = [person async for one in items if isinstance(one, User) and (person := _person(one))]
        except ConsentMissing:
            return []
        return await self._placed(sorted(found, key=lambda one: (words(one.name), one.email)))

    async def rooms(self, caller: Caller) -> list[Person]:
        return [room for address in sorted(self.room_addresses) if (room := await self.person(caller, address))]

    async def _id_of(self, caller: Caller, address: str) -> str | None:
        query = Query(filter=f"mail eq {quoted(address)}", select=["id"])
        ids = [one.id async for one in self.connection.items(caller, DIRECTORY, lambda graph: graph.users, query)]
        return next(iter(ids), None)

    async def _placed(self, people: list[Person]) -> list[Person]:
        known = await self.placements([one.email for one in people]) if self.placements and people else {}
        return [
            one.model_copy(update={"department": department, "office": office})
            for one in people
            for department, office in [known.get(one.email, ("", ""))]
        ]

    async def _users(self, caller: Caller, query: Query) -> AsyncIterator[Person]:
        headers = {"ConsistencyLevel": "eventual"} if query.search else {}
        async for user in self.connection.items(caller, DIRECTORY, lambda graph: graph.users, query, **headers):
            if one := _person(user):
                yield one


def _person(user: User) -> Person | None:
    return Person(email=user.mail.lower(), name=user.display_name or "") if user.mail else None
