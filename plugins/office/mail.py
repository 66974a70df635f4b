"""Sending mail and replying to it."""

import re
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from plugins.base import Attempt, Caller, Origin, Pending, Prepared, Preview, Receipt
from plugins.base.errors import InvalidInput, Refused
from plugins.language.lengths import plain
from plugins.language.phrases import Language, Phrase
from plugins.office import wording
from plugins.office.addressing import BLIND, Addressing, address
from plugins.office.composing import FORMAL, as_letter, check_draft, compose
from plugins.office.desk import Desk, OfficeAction, People, Words, labelled
from plugins.office.dictation import OPENING, dictated, subject_for
from plugins.office.finding import LATEST, the_message
from plugins.office.parties import Party
from plugins.office.recipients import addresses, names_of
from plugins.office.records import Message, Person
from plugins.office.rules import MAX_BODY, MAX_SUBJECT
from plugins.office.writes import Mail

SEND = Phrase("Send this mail", "Enviar este correo")
REPLY = Phrase("Send this reply", "Enviar esta respuesta")
LABELS = Phrase("From|To|Cc|Subject|Body", "De|Para|Cc|Asunto|Texto")
WHO = Phrase("Who should I send it to?", "¿A quién se lo envío?")
INSTEAD = Phrase("What should it say instead?", "¿Qué quieres que diga en su lugar?")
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
_ALSO = re.compile(r"\b(?:also|too|as well|add|include|tambien|ademas|anade|agrega|incluye)\b")
_REWORKS = re.compile(
    r"(?:(?:and|y|please|no|actually|mejor),? )*(?:make it|hazlo|change|cambia|add|anade|remove|quita)\b"
)
_RETITLES = re.compile(r"\b(?:subject|asunto)(?: line)?:? (?:(?:to|a|por|should be|is|sea) )?[\"“«']?(.+?)[\"”»']?\.?$")


class ReplyDraft(BaseModel):
    mail: Words | None = Field(None, description="The employee's own words for which mail: 'the last one', 'Ana's'.")
    body: Annotated[str, Field(max_length=MAX_BODY)] | None = Field(None, description="Plain text.")
    cc: People = Field([], description="The employee's own words for each person to copy.")
    revises: bool = Field(False, description="This changes the proposal that awaits approval.")


class MailDraft(BaseModel):
    to: People = Field([], description="The employee's own words for each recipient. When revising: all, or none.")
    cc: People = Field([], description="The same, for each person to copy.")
    subject: Annotated[str, Field(max_length=MAX_SUBJECT)] | None = None
    body: Annotated[str, Field(max_length=MAX_BODY)] | None = Field(None, description="Plain text.")
    revises: bool = Field(False, description="This changes the proposal that awaits approval.")


Draft = TypeVar("Draft", MailDraft, ReplyDraft)


class MailAction(OfficeAction[Draft, Mail]):
    exact = Mail
    guarded = ("to", "cc", "reply_to")
    editable = ("to", "cc", "subject", "body")

    def preview(self, arguments: Mail, caller: Caller, language: Language) -> Preview:
        people = (labelled(arguments, arguments.to), labelled(arguments, arguments.cc))
        values = (f"{caller.name} <{caller.email}>", *people, arguments.subject, arguments.body)
        known = {*arguments.names, *self.rules.outsiders(arguments.recipients, caller)}
        unlisted = [UNLISTED(language, address=one) for one in arguments.recipients if one not in known]
        return Preview(
            title=(REPLY if arguments.reply_to else SEND)(language),
            fields=tuple(
                (label, value) for label, value in zip(LABELS(language).split("|"), values, strict=True) if value
            ),
            warnings=(*self.warnings(arguments, caller, language), *unlisted),
        )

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
        if pending and (draft.revises or (draft == MailDraft() and _is_revision(said, desk))):
            return await _revised(pending, draft, said, desk)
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
        origins = {"to": _source(to, desk), "cc": _source(cc, desk), "names": "directory", "body": origin}
        return Prepared(mail, {**origins, "subject": "model" if draft.subject else origin})


class ReplyMail(MailAction[ReplyDraft]):
    name = "reply_mail"
    description = "Propose a reply to a mail in the employee's inbox. Code finds the mail and its sender."
    arguments = ReplyDraft

    async def propose(self, draft: ReplyDraft, desk: Desk) -> Prepared[Mail]:
        said, pending = await _addressing(desk), desk.pending()
        if pending and (draft.revises or (draft == ReplyDraft() and _is_revision(said, desk))):
            return await _revised(pending, MailDraft(cc=draft.cc, body=draft.body), said, desk)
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
        return Prepared(mail, dict.fromkeys(Mail.model_fields, "code") | {"body": origin})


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


def _is_revision(said: Addressing, desk: Desk) -> bool:
    """A request with both a recipient and a message of its own is a new mail."""
    if _REWORKS.match(plain(said.text)):
        return True
    if said.to:
        return desk.talk.thread.follows and not desk.talk.thread.inputs and not dictated(said.head, said.rest).body
    return desk.talk.thread.follows or bool(said.cc)


async def _revised(pending: Pending, draft: MailDraft, said: Addressing, desk: Desk) -> Prepared[Mail]:
    old, origins = Mail.model_validate(pending.arguments), dict(pending.origins)
    check_draft(desk, draft.body, draft.subject, earlier=f"{old.subject}\n{old.body}")
    to, cc = await _readdressed(old, draft, said, desk)
    people = {"to": addresses(to), "cc": addresses(cc, addresses(to)), "names": names_of(to + cc)}
    flat, own = plain(said.text), dictated(said.head, said.rest).body if OPENING.search(plain(said.rest)) else ""
    retitled = _RETITLES.search(flat)
    subject = draft.subject or (said.text[slice(*retitled.span(1))] if retitled else old.subject)
    body = draft.body or old.body
    if own and not (draft.body or retitled):
        body = f"{body}\n\n{own}" if _ALSO.search(plain(said.head)) else own
    if not draft.body and FORMAL.search(plain(said.text.removesuffix(said.rest if own else ""))):
        body = as_letter(body, to, desk)
    new = old.model_copy(update={**people, "subject": subject, "body": body})
    if new == old and not (said.to or said.cc):
        new = old.model_copy(update={"body": await desk.talk.text(INSTEAD(desk.language))})
    origins |= {name: "directory" for name in people if getattr(new, name) != getattr(old, name)}
    origins |= {name: "model" for name in ("subject", "body") if getattr(draft, name)}
    return Prepared(new, origins, replaces=pending.id)


async def _readdressed(old: Mail, draft: MailDraft, said: Addressing, desk: Desk) -> tuple[list[Person], list[Person]]:
    to, cc = ([Person(email=one, name=old.names.get(one, "")) for one in group] for group in (old.to, old.cc))
    settle, known = desk.people.settle, to + cc
    if draft.to:
        to = await settle(await desk.people.pointed(draft.to, known))
    elif said.to and not old.reply_to:
        to = (to if _ALSO.search(plain(said.text)) else []) + await settle(said.to)
    cc += await settle(await desk.people.pointed(draft.cc, known) if draft.cc else said.cc)
    return _without(to, said.dropped), _without(cc, said.dropped)


def _without(people: list[Person], dropped: list[Party]) -> list[Person]:
    leaving = {person.email for party in dropped for person in party.options}
    return [person for person in people if person.email not in leaving]


def _receipt(mail: Mail, reference: str, attempt: Attempt) -> Receipt:
    people = wording.listed(mail.recipients, attempt.language)
    return Receipt(reference=reference, summary=SENT(attempt.language, subject=mail.subject, people=people))
