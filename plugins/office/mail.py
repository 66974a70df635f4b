"""Sending mail and replying to it."""

import re
from typing import TypeVar

from plugins.base import Attempt, Caller, Origin, Prepared, Preview, Receipt
from plugins.base.errors import InvalidInput, Refused
from plugins.language.lengths import plain
from plugins.language.phrases import Language, Phrase
from plugins.office import wording
from plugins.office.addressing import BLIND, Addressing, address
from plugins.office.composing import check_draft, compose
from plugins.office.desk import Desk, OfficeAction, by_code, labelled
from plugins.office.dictation import OPENING, dictated, subject_for
from plugins.office.drafts import MailDraft, ReplyDraft
from plugins.office.finding import LATEST, the_message
from plugins.office.recipients import addresses, names_of
from plugins.office.records import Message, Person
from plugins.office.revising import is_revision, revised
from plugins.office.rules import MAX_SUBJECT
from plugins.office.writes import Mail

SEND = Phrase("Send this mail", "Enviar este correo")
REPLY = Phrase("Send this reply", "Enviar esta respuesta")
LABELS = Phrase("From|To|Cc|Subject|Body", "De|Para|Cc|Asunto|Texto")
WHO = Phrase("Who should I send it to?", "¿A quién se lo envío?")
UNLISTED = Phrase("{address} is not a person in the directory.", "{address} no es una persona del directorio.")
NO_BLIND = Phrase(
    "I cannot send blind copies. Ask for an ordinary copy, or for a separate mail.",
    "No puedo enviar copias ocultas. Pide una copia normal o un correo aparte.",
)
SENT = Phrase("Sent “{subject}” to {people}.", "He enviado «{subject}» a {people}.")
GONE = Phrase(
    "The mail that this answers is no longer in your mailbox. Ask for a new mail instead.",
    "El correo al que responde ya no está en tu buzón. Pide un correo nuevo.",
)

_ALL = re.compile(r"\b(?:reply[ -](?:to )?all|everyone|a todos)\b")


Draft = TypeVar("Draft", MailDraft, ReplyDraft)


class MailAction(OfficeAction[Draft, Mail]):
    exact = Mail
    guarded = ("to", "cc", "reply_to")
    editable = ("to", "cc", "subject", "body")

    def preview(self, arguments: Mail, caller: Caller, language: Language) -> Preview:
        warnings = (*self.warnings(arguments, caller, language), *self._unlisted(arguments, caller, language))
        heading = REPLY if arguments.reply_to else SEND
        return Preview(title=heading(language), fields=_fields(arguments, caller, language), warnings=warnings)

    def _unlisted(self, mail: Mail, caller: Caller, language: Language) -> list[str]:
        known = {*mail.names, *self.rules.outsiders(mail.recipients, caller)}
        return [UNLISTED(language, address=one) for one in mail.recipients if one not in known]

    async def execute(self, arguments: Mail, attempt: Attempt) -> Receipt:
        with self.before_writing():
            if sent := await self.office.sent(attempt):
                return _receipt(arguments, sent, attempt)
            self.recheck(arguments, attempt)
            await self.recheck_people(arguments, attempt)
            if arguments.reply_to and await self.office.message(attempt.caller, arguments.reply_to) is None:
                raise Refused(GONE(attempt.language))
        return _receipt(arguments, await self.office.send(arguments, attempt), attempt)

    async def reconcile(self, arguments: Mail, attempt: Attempt) -> Receipt | None:
        sent = await self.office.trace(attempt)
        return _receipt(arguments, sent, attempt) if sent else None


class SendMail(MailAction[MailDraft]):
    name = "send_mail"
    description = "Propose a new mail from the employee."
    arguments = MailDraft

    async def propose(self, draft: MailDraft, desk: Desk) -> Prepared[Mail]:
        said, pending = await _addressing(desk), desk.pending()
        if pending and (draft.revises or (draft == MailDraft() and is_revision(said, desk))):
            return await revised(pending, draft, said, desk)
        check_draft(desk, draft.body, draft.subject)
        named = await desk.people.pointed(draft.to) if draft.to else said.to
        to = await desk.people.settle(named)
        while not to:
            to = await desk.people.ask(WHO(desk.language))
        cc = await desk.people.settle(await desk.people.pointed(draft.cc) if draft.to or draft.cc else said.cc)
        own, findings = dictated(said.head, said.rest), desk.talk.thread.inputs
        tone = said.head + said.rest.removesuffix(own.gist)
        body, origin = await compose(desk, draft.body or own.body, _origin(draft.body), findings, to, tone)
        subject = draft.subject or own.subject or subject_for(own.gist if own.gist and not draft.body else body)
        mail = Mail(
            to=addresses(to), cc=addresses(cc, addresses(to)), subject=subject, body=body, names=names_of(to + cc)
        )
        origins = by_code(Mail) | {"to": _source(to, desk), "cc": _source(cc, desk), "body": origin}
        origins["subject"] = "model" if draft.subject else origin
        return Prepared(mail, origins)


class ReplyMail(MailAction[ReplyDraft]):
    name = "reply_mail"
    description = "Propose a reply to a mail in the employee's inbox. Code finds the mail and its sender."
    arguments = ReplyDraft

    async def propose(self, draft: ReplyDraft, desk: Desk) -> Prepared[Mail]:
        said, pending = await _addressing(desk), desk.pending()
        if pending and (draft.revises or (draft == ReplyDraft() and is_revision(said, desk))):
            return await revised(pending, MailDraft(cc=draft.cc, body=draft.body), said, desk)
        check_draft(desk, draft.body)
        head, rest = _split_reply(said.text)
        message = await the_message(draft.mail if draft.mail and desk.talk.source(draft.mail) else head, desk)
        to = [await desk.people.directory.at(message.sender.email)]
        cc = await desk.people.settle(await desk.people.pointed(draft.cc) if draft.cc else said.cc)
        cc += await _others(message, desk) if _ALL.search(plain(head)) else []
        findings = [finding for finding in desk.talk.thread.inputs if not finding.mail]
        body, origin = await compose(
            desk, draft.body or dictated("", rest).body, _origin(draft.body), findings, to, head
        )
        subject = wording.one_line("Re: " + re.sub(r"(?i)^(?:re: ?)+", "", message.subject), MAX_SUBJECT)
        people = {"to": addresses(to), "cc": addresses(cc, addresses(to)), "names": names_of(to + cc)}
        mail = Mail.model_validate({"subject": subject, "body": body, "reply_to": message.id, **people})
        return Prepared(mail, by_code(Mail) | {"body": origin})


def _fields(mail: Mail, caller: Caller, language: Language) -> tuple[tuple[str, str], ...]:
    values = (
        f"{caller.name} <{caller.email}>",
        labelled(mail, mail.to),
        labelled(mail, mail.cc),
        mail.subject,
        mail.body,
    )
    return tuple((label, value) for label, value in zip(LABELS(language).split("|"), values, strict=True) if value)


async def _addressing(desk: Desk) -> Addressing:
    said = await address(desk.talk.said, desk.people)
    if BLIND.search(plain(said.text)):
        raise InvalidInput(NO_BLIND(desk.language))
    return said


def _split_reply(text: str) -> tuple[str, str]:
    """The words for which mail, and the words for the reply."""
    opening = OPENING.search(
        re.sub(r"(?<=\bto )that\b|que (?=(?:me|he) (?:\w+ )?(?:envi|mand|recib|lleg))", _gap, plain(text))
    )
    cut = opening.start() if opening else len(text)
    return text[:cut], text[cut:]


def _gap(match: re.Match[str]) -> str:
    return " " * len(match[0]) if LATEST.search(match.string, 0, match.start()) or match[0] == "that" else match[0]


async def _others(message: Message, desk: Desk) -> list[Person]:
    return [await desk.people.directory.at(one) for one in message.to + message.cc if one != desk.caller.email]


def _origin(drafted: str | None) -> Origin:
    return "model" if drafted else "employee"


def _source(people: list[Person], desk: Desk) -> Origin:
    typed = " ".join(desk.talk.messages).lower()
    return "employee" if all(person.email in typed for person in people) else "directory"


def _receipt(mail: Mail, reference: str, attempt: Attempt) -> Receipt:
    people = wording.listed(mail.recipients, attempt.language)
    return Receipt(reference=reference, summary=SENT(attempt.language, subject=mail.subject, people=people))
