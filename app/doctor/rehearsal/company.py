"""A company of three in memory. It can only be read, and holds nothing of the real one."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import cast

from semantic_kernel.functions import kernel_function

from plugins.base import DECLINE, REPORT, Briefing, Call, Caller, Evidence, Job, Outcome, Plugin, Seen
from plugins.documents.plugin import SEARCH, Documents, Search
from plugins.office.office import Office
from plugins.office.plugin import OfficePlugin
from plugins.office.records import Event, MailQuery, Message, Person, Schedule
from plugins.office.rules import Rules
from plugins.text.words import words

NOW = datetime(2027, 3, 10, 8, tzinfo=UTC)
ASKER = Caller(id="doctor", email="nora@example.com", name="Nora Vidal", groups=frozenset(), timezone="Europe/Madrid")

_MANAGER = Person(email="teo@example.com", name="Teo Marín")
_STAFF = (Person(email=ASKER.email, name=ASKER.name), _MANAGER, Person(email="irene@example.com", name="Irene Soler"))
_TOMORROW = NOW + timedelta(days=1, hours=2)
_REVIEW = Event(
    id="review",
    subject="Supplier review",
    start=_TOMORROW,
    end=_TOMORROW + timedelta(hours=1),
    organizer=_MANAGER,
    mine=False,
)
_POLICIES = {
    "travel.md": "Hotels are refunded up to 135 € a night. Minibar charges are not refunded.",
    "remote.md": "Staff may work from home up to 2 days a week, once their probation has ended.",
    "formacion.md": "Cada persona dispone de 850 € al año para formación. Los cursos de idiomas están incluidos.",
}


class _Handbook(Plugin):
    """Every search finds all of it, so that only the model is tried."""

    async def begin(self, job: Job, call: Call) -> Briefing:
        await call(SEARCH, Search(query="policies"))
        return Briefing(offers=dict.fromkeys((SEARCH, REPORT, DECLINE)))

    @kernel_function(description=Documents.search.__doc__)
    async def search(self, search: Search, job: Job) -> Outcome:
        return Seen(evidence=tuple(Evidence(kind="document", source=name, text=t) for name, t in _POLICIES.items()))


class _Office:
    """The reads of an `Office`. It has no writes, since nothing here is ever approved."""

    async def people(self, caller: Caller, name: str) -> list[Person]:
        return [one for one in _STAFF if words(name) and set(words(name)) <= set(words(one.name))]

    async def person(self, caller: Caller, address: str) -> Person | None:
        return next((one for one in _STAFF if one.email == address.lower()), None)

    async def manager(self, caller: Caller) -> Person:
        return _MANAGER

    async def reports(self, caller: Caller, address: str) -> list[Person]:
        return []

    async def rooms(self, caller: Caller) -> list[Person]:
        return []

    async def messages(self, caller: Caller, query: MailQuery) -> list[Message]:
        return []

    async def events(self, caller: Caller, start: datetime, end: datetime) -> list[Event]:
        return [_REVIEW] if start < _REVIEW.end and _REVIEW.start < end else []

    async def event(self, caller: Caller, event_id: str) -> Event | None:
        return _REVIEW if event_id == _REVIEW.id else None

    async def schedules(
        self, caller: Caller, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, Schedule]:
        return {address: Schedule(timezone=caller.timezone) for address in addresses}


def plugins() -> dict[str, Plugin | None]:
    """By specialist. Requests for the other two are only planned."""
    office = OfficePlugin(cast(Office, _Office()), Rules())
    return {"documents": _Handbook(), "actions": office, "data": None, "leave": None}
