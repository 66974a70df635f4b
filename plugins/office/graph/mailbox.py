"""Mail on Graph, which has no idempotency key for it.

So a mail is first a draft that carries its proposal's id. The intent to send is committed, and only then is the
draft sent, once. After any doubt the mailbox is searched for that id, and nothing is ever sent on a guess.
"""

import asyncio
import re
from contextlib import suppress

from msgraph.generated.models.attachment import Attachment as GraphAttachment
from msgraph.generated.models.file_attachment import FileAttachment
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
from plugins.office.entra import MAILBOX, SENDING
from plugins.office.graph import shapes
from plugins.office.graph.connection import GraphPart, Request, Throttled, configured
from plugins.office.records import Attachment, MailQuery, Message
from plugins.office.writes import Mail
from plugins.text.words import words

Listing = FolderMessages.MessagesRequestBuilderGetQueryParameters

PAGE = 50
# The sent copy can appear late.
LOOKS = 4
MAX_SCANNED = 500
# So that a search stays within the length of a URL.
SPELLED_WORDS, MAX_SPELLINGS = 4, 16

_ACCENTED = dict(zip("aeiou", "áéíóú", strict=True))
_FOLDERS = {"inbox": "inbox", "sent": "sentitems", "drafts": "drafts"}
_FIELDS = "id from toRecipients ccRecipients bccRecipients subject body receivedDateTime isRead replyTo".split()
# An immutable id outlives the move from Drafts to Sent Items.
_PREFER = 'IdType="ImmutableId", outlook.body-content-type="text"'


class GraphMailbox(GraphPart):
    async def messages(self, caller: Caller, query: MailQuery) -> list[Message]:
        terms = words(" ".join(query.words))
        found = await self._listed(caller, query, _search(_any_spelling(terms)) if terms else _filtered(query))
        # A filter on the sender is known to miss colleagues, whose address Exchange may hold in another form.
        missing = tuple(one for one in query.senders if all(one != mail.sender.email for mail in found))
        if missing and not terms:
            senders = " OR ".join("from:" + re.sub(r'[\s"\\()]', "", one) for one in missing)
            found += await self._listed(caller, query.model_copy(update={"senders": missing}), _search(senders))
        return sorted(found, key=lambda message: message.at, reverse=True)[: query.limit]

    async def _listed(self, caller: Caller, query: MailQuery, listing: Listing) -> list[Message]:
        folder, found, scanned = _FOLDERS[query.folder], list[Message](), 0
        async for item in self.connection.items(
            caller, MAILBOX, lambda g: g.me.mail_folders.by_mail_folder_id(folder).messages, listing, Prefer=_PREFER
        ):
            scanned += 1
            found += [message] if _fits(message := _message(item), query) else []
            if len(found) == query.limit or scanned == max(MAX_SCANNED, query.limit):
                break
        return found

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

    async def saved(self, attempt: Attempt) -> str | None:
        sent, draft = await self._marked(attempt)
        return sent or draft

    async def save(self, mail: Mail, attempt: Attempt) -> str:
        async def happened() -> bool:
            return await self.saved(attempt) is not None

        return _id(await self.connection.write(attempt.caller, MAILBOX, _drafting(mail, attempt.key), happened))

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
        exact, written = _draft(mail, attempt.key), False
        if draft is None and mail.reply_to is None:
            return _id(await once(caller, MAILBOX, _drafting(mail, attempt.key)))
        if draft is None:
            # A comment goes above the thread, which a body would replace. It is read as HTML.
            original, exact.body = mail.reply_to or "", None
            reply = CreateReplyPostRequestBody(message=exact, comment=shapes.as_html(mail.body))
            made = await once(
                caller,
                MAILBOX,
                lambda g: g.me.messages.by_message_id(original).create_reply.post(reply, configured(**headers)),
            )
            draft, written = _id(made), _opens_with(made, mail.body)
        if mail.reply_to and not written:
            exact.body = shapes.plain_body(_above(mail.body, await self.message(caller, mail.reply_to)))
        # Graph adds a reply's recipients itself, and an old draft may have been edited in Outlook.
        target = draft
        await once(caller, MAILBOX, lambda g: g.me.messages.by_message_id(target).patch(exact, configured(**headers)))
        if mail.attachments:
            await self._attach(mail, draft, caller)
        return draft

    async def _attach(self, mail: Mail, draft: str, caller: Caller) -> None:
        """Posting a file again would attach it twice."""
        listed = self.connection.items(
            caller, MAILBOX, lambda g: g.me.messages.by_message_id(draft).attachments, None, Prefer=_PREFER
        )
        present = {one.name async for one in listed}
        for file in (one for one in mail.attachments if one.name not in present):
            await self.connection.once(caller, MAILBOX, _attaching(file, draft))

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


def _search(kql: str) -> Listing:
    """Graph refuses a filter or an order beside a search, so `_fits` has the last word."""
    return Listing(search=f'"{kql}"', select=_FIELDS, top=PAGE)


def _any_spelling(terms: list[str]) -> str:
    """Nothing promises that a search overlooks accents, and the terms have none."""
    spelled = ["(" + " OR ".join(_spellings(term)) + ")" for term in terms[:SPELLED_WORDS]]
    return " AND ".join([*spelled, *terms[SPELLED_WORDS:]])


def _spellings(term: str) -> list[str]:
    """A Spanish word has one accent at most, and hardly ever a second ñ."""
    stems = [term, *(f"{term[: n.start()]}ñ{term[n.end() :]}" for n in re.finditer("(?<=[aeiou])n(?=[aeiou])", term))]
    accented = (
        stem[:at] + _ACCENTED[letter] + stem[at + 1 :]
        for stem in stems
        for at, letter in enumerate(stem)
        if letter in _ACCENTED
    )
    return [*stems, *accented][:MAX_SPELLINGS]


def _filtered(query: MailQuery) -> Listing:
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
            "bcc": [shapes.person(one).email for one in item.bcc_recipients or ()],
            "subject": item.subject or "",
            "body": (item.body and item.body.content) or "",
            "at": item.received_date_time,
            "unread": item.is_read is False,
            "reply_to": [address for one in item.reply_to or () if (address := shapes.person(one).email)],
        }
    )


def _draft(mail: Mail, key: str) -> GraphMessage:
    return GraphMessage(
        subject=mail.subject,
        body=shapes.plain_body(mail.body),
        to_recipients=shapes.recipients(mail.to),
        cc_recipients=shapes.recipients(mail.cc),
        bcc_recipients=shapes.recipients(mail.bcc),
        single_value_extended_properties=shapes.mark(key),
    )


def _drafting(mail: Mail, key: str) -> Request[GraphMessage | None]:
    """One request, so that a draft never lacks its files."""
    draft = _draft(mail, key)
    if mail.attachments:
        draft.attachments = [_file(one) for one in mail.attachments]
    return lambda graph: graph.me.messages.post(draft, configured(Prefer=_PREFER))


def _attaching(file: Attachment, draft: str) -> Request[GraphAttachment | None]:
    return lambda graph: graph.me.messages.by_message_id(draft).attachments.post(
        _file(file), configured(Prefer=_PREFER)
    )


def _file(file: Attachment) -> GraphAttachment:
    return FileAttachment(name=file.name, content_type="text/csv", content_bytes=file.content)


def _opens_with(draft: GraphMessage | None, text: str) -> bool:
    content = (draft and draft.body and draft.body.content) or ""
    return "".join(content.split()).startswith("".join(text.split()))


def _above(text: str, original: Message | None) -> str:
    return f"{text}\n\n{'_' * 32}\n{original.sender.label}\n\n{original.body}" if original else text


def _id(draft: GraphMessage | None) -> str:
    if draft is None or draft.id is None:
        raise Unavailable("Microsoft Graph did not confirm the draft. Try again shortly.")
    return draft.id
