"""Automatic replies on Graph. A mailbox has one setting, so writing it twice changes nothing."""

import lxml.etree
import lxml.html
from msgraph.generated.models.automatic_replies_setting import AutomaticRepliesSetting
from msgraph.generated.models.automatic_replies_status import AutomaticRepliesStatus as Status
from msgraph.generated.models.external_audience_scope import ExternalAudienceScope as Audience
from msgraph.generated.models.mailbox_settings import MailboxSettings

from plugins.base import Caller
from plugins.base.errors import Unavailable
from plugins.office.entra import SETTINGS
from plugins.office.graph import shapes
from plugins.office.graph.connection import GraphPart
from plugins.office.records import Replies


class GraphReplies(GraphPart):
    async def replies(self, caller: Caller) -> Replies | None:
        found = await self.connection.read(caller, SETTINGS, lambda graph: graph.me.mailbox_settings.get())
        if not (setting := found and found.automatic_replies_setting):
            raise Unavailable("Microsoft Graph did not give the automatic replies. Try again shortly.")
        if setting.status not in (Status.Scheduled, Status.AlwaysEnabled):
            return None
        scheduled, outside = setting.status == Status.Scheduled, setting.external_audience != Audience.None_
        return Replies(
            message=_text(setting.internal_reply_message),
            outside_message=_text(setting.external_reply_message) if outside else "",
            start=shapes.from_graph(setting.scheduled_start_date_time) if scheduled else None,
            end=shapes.from_graph(setting.scheduled_end_date_time) if scheduled else None,
        )

    async def set_replies(self, caller: Caller, replies: Replies | None) -> None:
        setting = AutomaticRepliesSetting(status=Status.Disabled)
        if replies:
            setting = AutomaticRepliesSetting(
                status=Status.Scheduled if replies.end else Status.AlwaysEnabled,
                scheduled_start_date_time=shapes.to_graph(replies.start) if replies.start else None,
                scheduled_end_date_time=shapes.to_graph(replies.end) if replies.end else None,
                internal_reply_message=shapes.as_html(replies.message),
                external_reply_message=shapes.as_html(replies.outside_message) or None,
                external_audience=Audience.All if replies.outside_message else Audience.None_,
            )

        async def happened() -> bool:
            return await self.replies(caller) == replies

        change = MailboxSettings(automatic_replies_setting=setting)
        await self.connection.write(caller, SETTINGS, lambda graph: graph.me.mailbox_settings.patch(change), happened)


def _text(markup: str | None) -> str:
    page = lxml.html.document_fromstring(f"<p></p>{markup or ''}")
    lxml.etree.strip_elements(page, "head", "style", "script", with_tail=False)
    for ending in page.iter("br", "p", "div"):
        ending.tail = f"\N{LINE SEPARATOR}{ending.tail or ''}"
    return "\n".join(
        " ".join(line.split()) for line in "".join(map(str, page.itertext())).split("\N{LINE SEPARATOR}")
    ).strip()
