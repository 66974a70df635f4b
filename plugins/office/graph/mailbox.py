"""Mail on Graph, which has no idempotency key for it.

So a mail is first a draft that carries its proposal's id. The intent to send is committed, and only then is the
draft sent, once. After any doubt the mailbox is searched for that id, and nothing is ever sent on a guess.
"""

import asyncio
from contextlib import suppress

from msgraph.generated.models.message import Message as GraphMessage
from msgraph.generated.users.item.mail_folders.item.messages.messages_request_builder import (
    MessagesRequestBuilder as FolderMessages,
)
from msgraph.generated.users.item.messages.item.create_reply.create_reply_post_request_body import (
    CreateReplyPostRequestBody,
)
from msgraph.generated.users.item.messages.item.message_item_request_builder import MessageItemRequestBuilder
from msgraph.generated.users.item.messages.messages_request_builder import MessagesRequestBuilder

from plugins.base import Attempt, Caller
from plugins.base.errors import ConserjeError, NoEffect, NotFound, Refused, Unavailable
from plugins.language.words import words
from plugins.office.entra import MAILBOX, SENDING
from plugins.office.graph import shapes
from plugins.office.graph.connection import GraphPart, Throttled, configured
from plugins.office.records import MailQuery, Message
from plugins.office.writes import Mail

Listing = FolderMessages.MessagesRequestBuilderGetQueryParameters

PAGE = 50
# The sent copy can appear late.
LOOKS = 4
MAX_SCANNED = 500

_FOLDERS = {"inbox": "inbox", "sent": "sentitems"}
_FIELDS = ["id", "from", "toRecipients", "ccRecipients", "subject", "body", "receivedDateTime", "isRead"]
# An immutable id outlives the move from Drafts to Sent Items.
_PREFER = 'IdType="ImmutableId", outlook.body-content-type="text"'


class GraphMailbox(GraphPart):
    async def messages(self, caller: Caller, query: MailQuery) -> list[Message]:
        folder, found, scanned = _FOLDERS[query.folder], list[Message](), 0
        async for item in self.connection.items(
            caller,
            MAILBOX,
            lambda g: g.me.mail_folders.by_mail_folder_id(folder).messages,
            _listing(query),
            Prefer=_PREFER,
        ):
            scanned += 1
            found += [message] if _fits(message := _message(item), query) else []
            if len(found) == query.limit or scanned == max(MAX_SCANNED, query.limit):
                break
        return sorted(found, key=lambda message: message.at, reverse=True)

    async def message(self, caller: Caller, message_id: str) -> Message | None:
        query = MessageItemRequestBuilder.MessageItemRequestBuilderGetQueryParameters(select=_FIELDS)
        found = await self.connection.read(
            caller, MAILBOX, lambda g: g.me.messages.by_message_id(message_id).get(configured(query, Prefer=_PREFER))
        )
        return _message(found) if found else None

    async def sent(self, attempt: Attempt) -> str | None:
        return (await self._marked(attempt))[0]

    async def send(self, mail: Mail, attempt: Attempt) -> str:
        try:
            sent, draft = await self._marked(attempt)
            if not sent and (draft or not attempt.notes.get("draft")):
                draft = await self._ready(mail, draft, attempt)
        except (Unavailable, NotFound) as error:
            raise NoEffect(f"Nothing was sent. {error}") from error
        if sent:
            return sent
        await attempt.note({"draft": draft or attempt.notes["draft"], "sending": True})
        if draft is None:
            raise Unavailable("The draft of an earlier try has left Drafts, so it may have been sent.")
        return await self._release(draft, attempt)

    async def trace(self, attempt: Attempt) -> str | None:
        if not attempt.notes.get("sending"):
            with suppress(ConserjeError):
                if sent := await self.sent(attempt):
                    return sent
            raise NoEffect("The mail was interrupted before it was sent. Approve it again.")
        for look in range(LOOKS):
            await asyncio.sleep(self.connection.pause if look else 0)
            # A failure to look, even one that is a `NoEffect`, proves nothing about the mail.
            with suppress(ConserjeError):
                if sent := await self.sent(attempt):
                    return sent
        return None

    async def _marked(self, attempt: Attempt) -> tuple[str | None, str | None]:
        """The ids of the proposal's sent mail and of its draft, in any folder."""
        query = MessagesRequestBuilder.MessagesRequestBuilderGetQueryParameters(
            filter=shapes.marked(attempt.key), select=["id", "isDraft"]
        )
        items = self.connection.items(attempt.caller, MAILBOX, lambda graph: graph.me.messages, query, Prefer=_PREFER)
        by_state = {bool(item.is_draft): item.id async for item in items}
        return by_state.get(False), by_state.get(True)

    async def _ready(self, mail: Mail, draft: str | None, attempt: Attempt) -> str:
        """A draft that holds exactly what was approved."""
        caller, once, headers = attempt.caller, self.connection.once, {"Prefer": _PREFER}
        if draft is None and mail.reply_to is None:
            new = _draft(mail, attempt.key)
            return _id(await once(caller, MAILBOX, lambda graph: graph.me.messages.post(new, configured(**headers))))
        if draft is None:
            original, body = mail.reply_to or "", CreateReplyPostRequestBody(message=_draft(mail, attempt.key))
            draft = _id(
                await once(
                    caller,
                    MAILBOX,
                    lambda g: g.me.messages.by_message_id(original).create_reply.post(body, configured(**headers)),
                )
            )
        # Graph addresses a reply to the original's Reply-To, and an old draft may have been edited in Outlook.
        exact, target = _draft(mail, attempt.key), draft
        await once(caller, MAILBOX, lambda g: g.me.messages.by_message_id(target).patch(exact, configured(**headers)))
        return draft

    async def _release(self, draft: str, attempt: Attempt) -> str:
        try:
            await self.connection.once(
                attempt.caller,
                SENDING,
                lambda g: g.me.messages.by_message_id(draft).send.post(configured(Prefer=_PREFER)),
            )
        except (NoEffect, Refused) as error:
            if isinstance(error, Throttled | Refused) and await self._has_left(attempt):
                raise Unavailable("Graph refused the mail, yet its draft has left Drafts.") from error
            await attempt.note({"draft": draft, "sending": False})
            raise
        return draft

    async def _has_left(self, attempt: Attempt) -> bool:
        """If this cannot be seen now, the next try still finds out before it sends."""
        with suppress(ConserjeError):
            sent, draft = await self._marked(attempt)
            return bool(sent) or draft is None
        return False


def _listing(query: MailQuery) -> Listing:
    """Graph refuses a filter or an order beside a search, so `_fits` has the last word."""
    if terms := words(" ".join(query.words)):
        return Listing(search='"' + " AND ".join(terms) + '"', select=_FIELDS, top=PAGE)
    # The property that is sorted on has to lead the filter.
    conditions = [f"receivedDateTime ge {shapes.stamp(query.since) if query.since else '1970-01-01T00:00:00Z'}"]
    conditions += [f"receivedDateTime lt {shapes.stamp(query.until)}"] if query.until else []
    conditions += ["isRead eq false"] if query.unread else []
    if query.senders:
        conditions += [
            "(" + " or ".join(f"from/emailAddress/address eq {shapes.quoted(s)}" for s in query.senders) + ")"
        ]
    top = min(PAGE, query.limit)
    return Listing(filter=" and ".join(conditions), orderby=["receivedDateTime desc"], select=_FIELDS, top=top)


def _fits(message: Message, query: MailQuery) -> bool:
    dated = (not query.since or message.at >= query.since) and (not query.until or message.at < query.until)
    return (
        dated and (message.unread or not query.unread) and (not query.senders or message.sender.email in query.senders)
    )


def _message(item: GraphMessage) -> Message:
    return Message.model_validate(
        {
            "id": item.id,
            "sender": shapes.person(item.from_),
            "to": [shapes.person(one).email for one in item.to_recipients or ()],
            "cc": [shapes.person(one).email for one in item.cc_recipients or ()],
            "subject": item.subject or "",
            "body": (item.body and item.body.content) or "",
            "at": item.received_date_time,
            "unread": item.is_read is False,
        }
    )


def _draft(mail: Mail, key: str) -> GraphMessage:
    return GraphMessage(
        subject=mail.subject,
        body=shapes.plain_body(mail.body),
        to_recipients=shapes.recipients(mail.to),
        cc_recipients=shapes.recipients(mail.cc),
        bcc_recipients=[],
        single_value_extended_properties=shapes.mark(key),
    )


def _id(draft: GraphMessage | None) -> str:
    if draft is None or draft.id is None:
        raise Unavailable("Microsoft Graph did not confirm the draft. Try again shortly.")
    return draft.id
