"""Between Graph's models and the office's records."""

import html
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

from msgraph.generated.models.body_type import BodyType
from msgraph.generated.models.date_time_time_zone import DateTimeTimeZone
from msgraph.generated.models.email_address import EmailAddress
from msgraph.generated.models.item_body import ItemBody
from msgraph.generated.models.recipient import Recipient
from msgraph.generated.models.single_value_legacy_extended_property import SingleValueLegacyExtendedProperty

from plugins.office.graph import zones
from plugins.office.records import Person

# The extended property that ties a mail or an event to its proposal. Changing it would let old proposals run again.
MARK = "String {6f1d6c0e-53b7-4f0b-9a53-0c5e1f7d2a48} Name ConserjeProposal"


def quoted(text: str) -> str:
    """An OData string."""
    return "'" + text.replace("'", "''") + "'"


def mark(key: str) -> list[SingleValueLegacyExtendedProperty]:
    return [SingleValueLegacyExtendedProperty(id=MARK, value=key)]


def marked(key: str) -> str:
    return f"singleValueExtendedProperties/Any(p: p/id eq {quoted(MARK)} and p/value eq {quoted(key)})"


def person(recipient: Recipient | None) -> Person:
    given = (recipient and recipient.email_address) or EmailAddress()
    address, name = (given.address or "").lower(), given.name or ""
    return Person(email=address, name="" if name.lower() == address else name)


def recipients(addresses: tuple[str, ...]) -> list[Recipient]:
    return [Recipient(email_address=EmailAddress(address=address)) for address in addresses]


def plain_body(text: str) -> ItemBody:
    return ItemBody(content_type=BodyType.Text, content=text)


def as_html(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")


def stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def to_graph(moment: datetime, all_day_in: ZoneInfo | None = None) -> DateTimeTimeZone:
    """In UTC, the one zone name that Graph promises. An all-day event floats: only its date counts."""
    return DateTimeTimeZone(date_time=f"{moment.astimezone(all_day_in or UTC):%Y-%m-%dT%H:%M:%S}", time_zone="UTC")


def from_graph(value: DateTimeTimeZone | None, all_day_in: ZoneInfo | None = None) -> datetime:
    if value is None or not value.date_time:
        raise ValueError("Graph sent an event without a time")
    wall = datetime.fromisoformat(value.date_time)
    if all_day_in:
        return datetime.combine(wall.date(), time(0), all_day_in).astimezone(UTC)
    return wall.replace(tzinfo=ZoneInfo(zones.named(value.time_zone) or "UTC")).astimezone(UTC)
