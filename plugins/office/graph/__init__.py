"""The office on Microsoft Graph. Importing this imports the SDK, which takes seconds."""

from importlib import import_module

from plugins.base import Caller
from plugins.office.graph.calendar import GraphCalendar
from plugins.office.graph.connection import Connection
from plugins.office.graph.directory import GraphDirectory
from plugins.office.graph.mailbox import GraphMailbox
from plugins.office.graph.replies import GraphReplies

__all__ = ["Connection", "GraphOffice", "warm"]


def warm() -> None:
    """Do the SDK's lazy imports, which would otherwise hold up the first request, and all others, for seconds."""
    import_module("msgraph.generated.users.item.user_item_request_builder")
    import_module("msgraph.generated.models.user").User().get_field_deserializers()


class GraphOffice(GraphDirectory, GraphMailbox, GraphReplies, GraphCalendar):
    keeps_order = True

    async def forget(self, caller: Caller) -> None:
        """Conserje keeps nothing here: mail and meetings stay under the company's own retention."""
