"""The office on Microsoft Graph. Importing this imports the SDK, which takes seconds."""

from plugins.base import Caller
from plugins.office.graph.calendar import GraphCalendar
from plugins.office.graph.connection import Connection
from plugins.office.graph.directory import GraphDirectory
from plugins.office.graph.mailbox import GraphMailbox

__all__ = ["Connection", "GraphOffice"]


class GraphOffice(GraphDirectory, GraphMailbox, GraphCalendar):
    async def forget(self, caller: Caller) -> None:
        """Conserje keeps nothing here: mail and meetings stay under the company's own retention."""
